"""The Lance tables of one collection.

Vectors are filed under the digest of what they were made from, and items point at digests. So each
commit leaves a whole collection: an item is in it exactly when its digest has a vector.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import lance
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock, Timeout

from vicinal.arrays import Array
from vicinal.errors import VicinalError
from vicinal.progress import notice
from vicinal.store.location import LOCK_NAME
from vicinal.store.manifest import FILE_NAME, Manifest, Space, short_key

_LANCE_FORMAT = "2.1"  # fixed, so that a newer Lance does not write what an older cannot read
_FRAGMENT_BYTES, _MOST_SMALL_FRAGMENTS = 2**23, 16


def vector_column(vectors: Array) -> pa.FixedSizeListArray:
    return pa.FixedSizeListArray.from_arrays(pa.array(vectors.reshape(-1)), vectors.shape[1])


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @contextmanager
    def writing(self) -> Iterator[Manifest]:
        """Be the only writer, waiting for any other, and yield the manifest as it then stands."""
        names = {path.name for path in self.folder.glob("[!.]*")}
        if self.folder.is_file() or (names and not names & {LOCK_NAME, FILE_NAME}):
            raise VicinalError(
                f"{self.folder} holds other files. Give a collection its own folder."
            )
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / LOCK_NAME)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            notice(f"Waiting for another process that is writing to {self.folder}.")
            lock.acquire()
        try:
            yield Manifest.read(self.folder)
        finally:
            lock.release()

    def items(self, space: Space) -> pa.Table | None:
        table = self._open(self._items_path(space))
        return None if table is None else table.to_table()

    def replace_items(self, space: Space, items: pa.Table) -> None:
        self._write(items, self._items_path(space), "overwrite")

    def digests(self, space: Space) -> pa.Array:
        table = self._open(self._space_path(space))
        return pa.array([], pa.string()) if table is None else _digests(table)

    def append(
        self, space: Space, digests: pa.Array, vectors: Array, thumbnails: Sequence[bytes] | None
    ) -> None:
        columns = {"digest": digests, "vector": vector_column(vectors)}
        if thumbnails is not None:
            columns["thumbnail"] = pa.array(thumbnails, pa.large_binary())
        self._write(pa.table(columns), self._space_path(space), "append")

    def vectors(self, space: Space, digests: pa.ChunkedArray) -> Array:
        """The vector of each of `digests`, all of which must be stored."""
        table, places = self._find(space, digests)
        kind = table.schema.field("vector").type
        vectors = np.empty((len(places), kind.list_size), kind.value_type.to_pandas_dtype())
        order = np.argsort(places, kind="stable")
        ordered, start = places[order], 0
        for batch in table.to_batches(["vector"], batch_size=2**21 // kind.list_size + 1):
            first, last = np.searchsorted(ordered, [start, start + len(batch)])
            block = batch[0].flatten().to_numpy().reshape(len(batch), -1)
            vectors[order[first:last]] = block[ordered[first:last] - start]
            start += len(batch)
        return vectors

    def thumbnail_reader(
        self, space: Space, digests: pa.ChunkedArray
    ) -> Callable[[Sequence[int]], list[bytes]]:
        """A function from places in `digests` to their JPEGs."""
        table, places = self._find(space, digests)
        return lambda rows: table.take(places[list(rows)], ["thumbnail"])[0].to_pylist()

    def forget_all_but(self, space: Space, digests: pa.ChunkedArray) -> None:
        table = self._open(self._space_path(space))
        if table is not None:
            stored = _digests(table)
            unused = stored.filter(pc.invert(pc.is_in(stored, digests.combine_chunks())))
            if len(unused):
                table.delete(pc.field("digest").isin(unused))

    def tidy(self, space: Space) -> None:
        """Merge small commits, and free the disk that old versions hold."""
        for table in map(self._open, (self._items_path(space), self._space_path(space))):
            if table is None or len(table.versions()) == 1:
                continue
            fragments = table.get_fragments()
            deleted = sum(fragment.num_deletions for fragment in fragments)
            rows, full = table.count_rows(), _FRAGMENT_BYTES // _row_bytes(table.schema) + 1
            # Full fragments are left alone, so that neither time nor memory grows with the table.
            if len(fragments) > _MOST_SMALL_FRAGMENTS + rows // full or deleted > rows / 10:
                table.optimize.compact_files(target_rows_per_fragment=full, num_threads=1)
            # No other writer is at work, so files of no version are from a killed run.
            table.cleanup_old_versions(timedelta(0), delete_unverified=True)

    def _find(self, space: Space, digests: pa.ChunkedArray) -> tuple[lance.LanceDataset, Array]:
        table = lance.dataset(self._space_path(space))
        places = pc.index_in(digests, _digests(table))
        if places.null_count:
            raise VicinalError(f"Another process has changed {self.folder}. Open it again.")
        return table, places.to_numpy()

    def _items_path(self, space: Space) -> Path:
        return self.folder / f"items-{short_key(space.input, space.column)}.lance"

    def _space_path(self, space: Space) -> Path:
        return self.folder / f"space-{space.key}.lance"

    @staticmethod
    def _open(path: Path) -> lance.LanceDataset | None:
        committed = any(path.glob("_versions/*.manifest"))
        return lance.dataset(path) if committed else None

    def _write(self, table: pa.Table, path: Path, mode: str) -> None:
        mode = mode if self._open(path) is not None else "create"
        try:
            lance.write_dataset(table, path, mode=mode, data_storage_version=_LANCE_FORMAT)
        except OSError as error:
            raise VicinalError(
                f"Could not write to {self.folder}: {str(error).split(', /')[0]}. What was "
                "committed is safe, and the next run goes on from there."
            ) from None


def _digests(table: lance.LanceDataset) -> pa.Array:
    return table.to_table(["digest"])[0].combine_chunks()


def _row_bytes(schema: pa.Schema) -> int:
    vector = schema.field("vector").type.list_size * 4 if "vector" in schema.names else 0
    return 100 + vector + 5000 * ("thumbnail" in schema.names)
