"""The forms in which a map's input comes, behind one interface.

Equal rows are mapped once and share a position. Left in, many copies of a row would fill each
other's neighbour lists and come loose from the map.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from vicinal.arrays import Array, Floats, Indices, as_matrix
from vicinal.neighbors.frame import Frame
from vicinal.neighbors.search import Neighbors, search
from vicinal.parallel import run_blocks

_RECALL = 0.98


class Rows(Protocol):
    """The distinct rows of an input."""

    kept: Array  # the input's row number of each distinct row
    inverse: Array  # the distinct row of each row of the input

    @property
    def points(self) -> Floats | csr_array | None:
        """Coordinates, if the input has any."""

    def neighbors(self, k: int) -> Neighbors:
        """Up to k for each distinct row. A short list is filled with infinite distances."""

    def neighbors_of(self, new: Array | csr_array, k: int) -> Neighbors:
        """The exact nearest distinct rows of each new row, whatever else is in `new`."""


class DenseRows:
    def __init__(self, vectors: Array, metric: str) -> None:
        vectors = as_matrix(vectors, "X", allow_zero_rows=metric != "cosine")
        self.frame = Frame.around(vectors, metric)
        points = self.frame.enter(vectors)
        self.kept, self.inverse = distinct_rows(points)
        # A copy of its own, so that later changes to the input do not move `transform`.
        self.points = points.take(self.kept, axis=0)

    def neighbors(self, k: int) -> Neighbors:
        return search(self.frame, self.points, k, None, _RECALL)

    def neighbors_of(self, new: Array | csr_array, k: int) -> Neighbors:
        dense = new.toarray() if isinstance(new, csr_array) else new
        dense = as_matrix(dense, "X", allow_zero_rows=self.frame.metric != "cosine")
        return search(self.frame, self.points, k, self.frame.enter(dense), 1.0)


class SparseRows:
    def __init__(self, vectors: csr_array, metric: str) -> None:
        self.cosine = metric == "cosine"
        self.unit = float(np.abs(vectors.data.astype(np.float64)).max(initial=0)) or 1.0
        points = self._enter(vectors)
        probes = np.random.default_rng(0).standard_normal((points.shape[1], 2))
        self.kept, self.inverse = _first_of_each((points @ probes).view(np.complex128).ravel())
        self.points = points[self.kept]

    def neighbors(self, k: int) -> Neighbors:
        return self._search(self.points, k, own=True)

    def neighbors_of(self, new: Array | csr_array, k: int) -> Neighbors:
        return self._search(self._enter(csr_array(new)), k, own=False)

    def _enter(self, vectors: csr_array) -> csr_array:
        points = vectors.astype(np.float64)
        points.sum_duplicates()
        largest = abs(points).max(axis=1).toarray().reshape(-1, 1)
        as_matrix(largest, "X", allow_zero_rows=not self.cosine)
        points = points / self.unit
        if self.cosine:
            points.data /= np.repeat(np.sqrt((points * points).sum(axis=1)), np.diff(points.indptr))
        return points

    def _search(self, queries: csr_array, k: int, *, own: bool) -> Neighbors:
        columns = self.points.T.tocsr()
        norms = (self.points * self.points).sum(axis=1)

        def distances(start: int, stop: int) -> Array:
            block = queries[start:stop]
            both = (block * block).sum(axis=1)[:, None] + norms
            squared: Array = both - 2 * (block @ columns).toarray()
            squared[squared < 1e-13 * both] = 0  # rounding
            return squared / 2 if self.cosine else np.sqrt(squared)

        return nearest_in_blocks(distances, (queries.shape[0], len(norms)), k, own=own)


def nearest_in_blocks(
    distances: Callable[[int, int], Array], shape: tuple[int, int], k: int, *, own: bool
) -> Neighbors:
    """The k least entries of each row of a matrix that is read a block at a time."""
    k = min(k, shape[1] - own)
    found = Neighbors(np.empty((shape[0], k), np.int32), np.empty((shape[0], k)))

    def select(start: int, stop: int) -> None:
        block = np.array(distances(start, stop), np.float64)
        if own:
            block[np.arange(stop - start), np.arange(start, stop)] = np.inf
        nearest = np.sort(np.argpartition(block, k - 1, axis=1)[:, :k], axis=1)
        found.indices[start:stop], found.distances[start:stop] = nearest_first(
            nearest, np.take_along_axis(block, nearest, axis=1)
        )

    run_blocks(select, shape[0], 2**19 // shape[1] + 1)
    return found


def nearest_first(indices: Array, distances: Array) -> Neighbors:
    order = np.argsort(distances, axis=1, kind="stable")
    return Neighbors(*(np.take_along_axis(a, order, axis=1) for a in (indices, distances)))


def distinct_rows(matrix: Array) -> tuple[Array, Array]:
    """The first row of each set of equal rows, and each row's place among those."""
    hashes = np.empty(len(matrix), np.uint64)
    factors = np.random.default_rng(0).bit_generator.random_raw(matrix.shape[1])

    def digest(start: int, stop: int) -> None:
        block = matrix[start:stop] + matrix.dtype.type(0)  # makes -0.0 into 0.0
        bits = block.view(f"u{block.itemsize}").astype(np.uint64)
        hashes[start:stop] = (bits ^ (bits >> np.uint64(4 * block.itemsize))) @ factors

    run_blocks(digest, len(matrix), 2**16 // matrix.shape[1] + 1)
    kept, inverse = _first_of_each(hashes)
    owners = kept[inverse]
    copies = np.flatnonzero(owners != np.arange(len(matrix)))
    strays = copies[(matrix[copies] != matrix[owners[copies]]).any(axis=1)]  # equal hashes only
    if len(strays) == 0:
        return kept, inverse
    owners[strays] = strays
    return _first_of_each(owners)


def _first_of_each(keys: Array) -> tuple[Array, Indices]:
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    kept = np.sort(firsts)
    place = np.empty(len(keys), np.int32)
    place[kept] = np.arange(len(kept))
    return kept, place[firsts[inverse]]
