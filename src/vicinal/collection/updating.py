"""One change to a collection, under its lock: choose the space, sync it, fit it, adopt it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from vicinal.arrays import as_matrix
from vicinal.collection.collection import Collection
from vicinal.collection.fitting import vocabulary_from, with_transform
from vicinal.collection.results import SyncReport
from vicinal.collection.spaces import ModelChoice, choose_space, encoder_of
from vicinal.collection.sync import sync
from vicinal.collection.view import View
from vicinal.encoders.aggregation import METHODS, Vocabulary
from vicinal.errors import VicinalError
from vicinal.progress import notice
from vicinal.sources.contents import Vectors
from vicinal.sources.options import Reading
from vicinal.sources.source import Source
from vicinal.store.fitted import drop_unused_arrays, load_arrays
from vicinal.store.manifest import Manifest, Space
from vicinal.store.tables import Store
from vicinal.transforms.chain import Chain

_LISTED = 10


@dataclass(frozen=True)
class Request:
    model: ModelChoice
    metric: str | None
    chain: Chain | None
    held_out: Source | None


def update(
    store: Store, path: Path | None, reading: Reading, source: Source, request: Request
) -> Collection:
    origin = str(path) if path else None

    def learn(model: str, earlier: Space | None) -> Vocabulary:
        if earlier and request.held_out is None:
            return load_arrays(store.folder, earlier.options["vocabulary"])
        return vocabulary_from(request.held_out or source, model)

    with store.writing() as manifest:
        if manifest.spaces and manifest.source != origin:
            raise VicinalError(
                f"The collection in {store.folder} belongs to "
                f"{manifest.source or 'data in memory'}. Give this source a folder of its own."
            )
        space, encoder = choose_space(store, manifest, source, request.model, learn)
        in_use = manifest.spaces.get(manifest.active or "")
        if in_use and space.key not in manifest.spaces and request.model.model is None:
            space = replace(
                space, metric=in_use.metric if in_use.input == space.input else space.metric
            )
            if in_use.transform != space.transform and request.chain is None:
                notice(f"This is a new space, without the last one's transform ({in_use}).")
        space = manifest.spaces.get(space.key, space)
        if request.held_out and request.chain is None and space.model not in METHODS:
            raise VicinalError("There is nothing to fit. Give --transform with --fit-on.")
        wanted = replace(space, metric=request.metric or space.metric)
        if isinstance(source.contents, Vectors) and wanted.metric == "cosine":
            as_matrix(source.contents.values, "the vectors", allow_zero_rows=False)
        others = [
            other
            for other in manifest.spaces.values()
            if other.key != space.key and (other.input, other.column) == (space.input, space.column)
        ]
        # Until the new space is complete, the one in use stays in use.
        during = replace(manifest, source=origin, spaces=manifest.spaces | {space.key: space})
        if not (manifest.active and len(store.digests(manifest.spaces[manifest.active]))):
            during = replace(during, active=space.key, reading=reading.remembered())
        if during != manifest:
            during.write(store.folder)
        report = sync(store, source, space, encoder, others)
        if request.chain is not None:
            wanted = with_transform(store, wanted, request.chain, request.held_out, encoder)
        _adopt(store, during, wanted, reading.remembered())
        view = View(store, wanted, _read_files(origin, reading.remembered()))
    _list_skipped(report)
    return Collection(view, lambda: encoder or encoder_of(store, wanted), report)


def reopen(store: Store, request: Request) -> Collection:
    """A collection without its source. Only a new metric or transform writes to it."""
    choice = request.model
    own = None if isinstance(choice.model, str) else choice.model

    def find(manifest: Manifest) -> Space:
        said = choice.said.items()
        space = choice.stored(
            manifest, lambda s: all(s.options.get(k) == (v or None) for k, v in said)
        )
        if space is None:
            held = "; ".join(map(str, manifest.spaces.values()))
            raise VicinalError(
                f"This collection holds {held}. For another space, embed its source."
            )
        return space

    if request.held_out and request.chain is None:
        raise VicinalError("There is nothing to fit. Give --transform with --fit-on.")
    manifest = Manifest.read(store.folder)
    space = find(manifest)
    if request.metric or request.chain is not None:
        with store.writing() as manifest:
            space = find(manifest)
            space = replace(space, metric=request.metric or space.metric)
            if request.chain is not None:
                encoder = (
                    encoder_of(store, space, own) if request.held_out and space.model else None
                )
                space = with_transform(store, space, request.chain, request.held_out, encoder)
            _adopt(store, manifest, space, manifest.reading)
    # The user's own model is opened at once, so that another than the space's is refused.
    opened = None if own is None else encoder_of(store, space, own)
    view = View(store, space, _read_files(manifest.source, manifest.reading))
    report = SyncReport(0, len(view.items), 0, view.skipped, 0)
    return Collection(view, lambda: opened or encoder_of(store, space), report)


def _adopt(store: Store, manifest: Manifest, space: Space, reading: dict[str, Any]) -> None:
    spaces = manifest.spaces | {space.key: space}
    adopted = replace(manifest, spaces=spaces, active=space.key, reading=reading)
    if adopted != manifest:
        adopted.write(store.folder)
        drop_unused_arrays(store.folder, adopted)


def _read_files(source: str | None, reading: dict[str, Any]) -> tuple[Path | None, ...]:
    return tuple(Path(str(name)) if name else None for name in (source, reading.get("metadata")))


def _list_skipped(report: SyncReport) -> None:
    for skipped in report.skipped[:_LISTED]:
        notice(f"Skipped {skipped.id}: {skipped.reason}")
    if len(report.skipped) > _LISTED:
        notice(f"Skipped {len(report.skipped) - _LISTED:,} more; `vicinal embed` lists them all.")
