"""`vicinal.embed`: finds a source's collection, settles on a space, and syncs it."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from vicinal.arrays import as_matrix
from vicinal.collection.collection import Collection
from vicinal.collection.sync import sync
from vicinal.encoders.catalogue import DEFAULTS
from vicinal.encoders.opening import full_name, open_encoder
from vicinal.encoders.protocol import Encoder
from vicinal.errors import VicinalError, require_choice
from vicinal.progress import notice
from vicinal.sources.contents import Vectors
from vicinal.sources.reading import read_source
from vicinal.sources.source import Source
from vicinal.store.location import default_folder, is_collection
from vicinal.store.manifest import Manifest, Space
from vicinal.store.tables import Store

PathLike = str | os.PathLike[str]
_METRICS = ("cosine", "euclidean")
_LISTED = 10


def embed(
    source: Any,
    *,
    model: str | Encoder | None = None,
    metric: str | None = None,
    collection: PathLike | None = None,
) -> Collection:
    """Embed whatever is new or changed in `source`, and return its collection.

    Args:
        source: A folder of images, a `.npy` matrix, an array, or a collection's folder.
        model: A built-in model, a name on the Hugging Face hub, or a model's folder. By default,
            the one last used with this source.
        metric: "cosine" or "euclidean". The space remembers it. At first it is cosine for a
            model's vectors and euclidean for your own.
        collection: The folder to keep the collection in. By default, a file's or folder's
            collection is in your data folder, and that of data in memory is temporary.

    >>> len(embed([[0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]))
    3
    """
    if metric is not None:
        require_choice("metric", metric, _METRICS)
    path = Path(source).expanduser().resolve() if isinstance(source, str | os.PathLike) else None
    if path and is_collection(path):
        if collection is not None:
            raise VicinalError(f"{path} is a collection already, so it takes no other.")
        return _reopen(Store(path), model, metric)
    items = read_source(path or source)
    if collection is not None or path:
        folder = default_folder(path) if collection is None and path else Path(collection or "")
        return _update(Store(folder.expanduser().resolve()), path, items, model, metric)
    store = Store(Path(tempfile.mkdtemp(prefix="vicinal-")))
    weakref.finalize(store, shutil.rmtree, store.folder, ignore_errors=True)
    return _update(store, None, items, model, metric)


def _update(
    store: Store, path: Path | None, source: Source, model: str | Encoder | None, metric: str | None
) -> Collection:
    origin = str(path) if path else None
    with store.writing() as manifest:
        if manifest.spaces and manifest.source != origin:
            raise VicinalError(
                f"The collection in {store.folder} belongs to "
                f"{manifest.source or 'data in memory'}. Give this source a folder of its own."
            )
        space, encoder = _choose_space(manifest, source, model)
        space = replace(space, metric=metric or manifest.spaces.get(space.key, space).metric)
        if isinstance(source.contents, Vectors) and space.metric == "cosine":
            as_matrix(source.contents.values, "the vectors", allow_zero_rows=False)
        others = [
            other
            for other in manifest.spaces.values()
            if other.key != space.key and (other.input, other.column) == (space.input, space.column)
        ]
        # Until the new space is complete, the one in use stays in use.
        usable = manifest.active and len(store.digests(manifest.spaces[manifest.active])) > 0
        spaces = manifest.spaces | {space.key: space}
        during = Manifest(origin, spaces, manifest.active if usable else space.key)
        if during != manifest:
            during.write(store.folder)
        report = sync(store, source, space, encoder, others)
        if during.active != space.key:
            replace(during, active=space.key).write(store.folder)
    for skipped in report.skipped[:_LISTED]:
        notice(f"Skipped {skipped.id}: {skipped.reason}")
    if len(report.skipped) > _LISTED:
        notice(f"Skipped {len(report.skipped) - _LISTED:,} more; `vicinal embed` lists them all.")
    return Collection(store, space, path, encoder, report)


def _choose_space(
    manifest: Manifest, source: Source, model: str | Encoder | None
) -> tuple[Space, Encoder | None]:
    kind = source.contents.kind
    if isinstance(source.contents, Vectors):
        if model is not None:
            raise VicinalError("These are vectors already, so they take no model.")
        form = f"{source.contents.values.shape[1]} x {source.contents.dtype}"
        return Space(kind, source.column, "", "", form, "euclidean"), None
    if model is None or isinstance(model, str):
        earlier = _stored_space(
            manifest, model, lambda s: (s.input, s.column) == (kind, source.column)
        )
        if earlier:
            encoder = open_encoder(earlier.model, earlier.revision)
        else:
            encoder = open_encoder(model or DEFAULTS[kind])
    else:
        encoder = model
    if kind not in encoder.inputs:
        raise VicinalError(f"{encoder.name} does not read {kind}s. Try {DEFAULTS[kind]}.")
    made_by = (encoder.name, encoder.revision, encoder.preprocessing)
    return Space(kind, source.column, *made_by, "cosine"), encoder


def _stored_space(
    manifest: Manifest, model: str | None, fits: Callable[[Space], bool]
) -> Space | None:
    """The space in use if it fits and is of `model`, or else the newest that does and is."""
    spaces = sorted(manifest.spaces.values(), key=lambda space: space.key == manifest.active)
    name = model and full_name(model)
    return next((s for s in reversed(spaces) if fits(s) and name in (None, s.model)), None)


def _reopen(store: Store, model: str | Encoder | None, metric: str | None) -> Collection:
    manifest = Manifest.read(store.folder)
    name = model if model is None or isinstance(model, str) else model.name
    space = _stored_space(manifest, name, lambda _: True)
    if space is None:
        held = "; ".join(map(str, manifest.spaces.values()))
        raise VicinalError(f"This collection holds {held}. To add {name}, embed its source again.")
    source = Path(manifest.source) if manifest.source else None
    encoder = None if isinstance(model, str) else model
    return Collection(store, replace(space, metric=metric or space.metric), source, encoder, None)
