"""The stored items that have a vector in one space, read when first needed."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from vicinal.arrays import Array
from vicinal.collection.results import Skipped
from vicinal.errors import VicinalError
from vicinal.sources.contents import well_formed
from vicinal.store.fitted import load_arrays
from vicinal.store.manifest import Space
from vicinal.store.tables import Store
from vicinal.transforms.chain import Chain

if TYPE_CHECKING:
    from PIL.Image import Image


class View:
    def __init__(self, store: Store, space: Space, inputs: Sequence[Path | None]) -> None:
        """`inputs` are the source's path and then its metadata's, where there are such."""
        self.store, self.space, self.inputs = store, space, inputs
        self._learned = load_arrays(store.folder, space.fitted)
        listed, stored = store.items(space), store.digests(space)
        embedded = None if listed is None else pc.is_in(listed["digest"], stored)
        if listed is None or not pc.any(embedded).as_py():
            raise VicinalError(f"{store.folder} holds no vectors yet. Embed its source again.")
        problems = listed.filter(listed["problem"].is_valid())
        self.skipped = tuple(
            map(Skipped, problems["id"].to_pylist(), problems["problem"].to_pylist())
        )
        listed = listed.filter(embedded)
        self._digests = listed["digest"]
        self.items: pa.Table = listed.select(["id", "label"])
        if "metadata" in listed.column_names:
            fields = listed["metadata"].type
            for field, column in zip(fields, listed["metadata"].flatten(), strict=True):
                self.items = self.items.append_column(field.name, column)

    @property
    def title(self) -> str:
        source = self.inputs[0]
        if source is None:
            return "Vicinal"
        vague = source.stem.lower() in ("images", "img", "data", "train", "test", "vectors")
        title = "/".join(source.parts[-2 if vague else -1 :])
        return well_formed(title)

    @cached_property
    def vectors(self) -> Array:
        vectors = self.store.vectors(self.space, self._digests)
        vectors.flags.writeable = False
        return vectors

    @cached_property
    def points(self) -> Array:
        """The vectors that commands compare: the raw ones after the space's transform."""
        return self.transformed(self.vectors)

    def transformed(self, vectors: Array) -> Array:
        if (self.space.transform, self.space.metric) == ("l2", "cosine"):
            return vectors  # the cosine takes no notice of length
        return Chain.parse(self.space.transform).apply(vectors, self._learned)

    def thumbnails(self) -> Iterator[bytes]:
        rows = range(len(self.items))
        for start in rows[::4096]:
            yield from self._thumbnail_reader(rows[start : start + 4096])

    @cached_property
    def _thumbnail_reader(self) -> Callable[[Sequence[int]], list[bytes]]:
        return self.store.thumbnail_reader(self.space, self._digests)

    def picture(self, row: int) -> "Image":
        from vicinal.sources.decoding import decode

        if self.space.input != "image":
            raise VicinalError(f"These items are {self.space.input}s, so they have no thumbnails.")
        return decode(self._thumbnail_reader([row])[0])

    def row_of(self, id: str) -> int:
        row: int = pc.index(self.items["id"], id).as_py()
        if row < 0:
            example = self.items["id"][0].as_py()
            raise VicinalError(f"No item has the id {id!r}. Ids here look like {example!r}.")
        return row


def scores(distances: Array, metric: str) -> Array:
    """Higher is better, under either metric."""
    return (1 if metric == "cosine" else 0) - distances
