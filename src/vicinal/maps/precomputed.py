"""Inputs that are distances already: a full matrix, or a graph of each row's neighbours."""

import numpy as np
from scipy.sparse import csr_array

from vicinal.arrays import Array, as_matrix
from vicinal.errors import VicinalError
from vicinal.maps.rows import distinct_rows, nearest_first, nearest_in_blocks
from vicinal.neighbors.search import Neighbors


class PrecomputedRows:
    """`Rows` for a square matrix of distances. In a sparse one, only stored entries count."""

    points = None

    def __init__(self, distances: Array | csr_array) -> None:
        self._distances: Array | csr_array | None = _checked(distances)
        if distances.shape[0] != distances.shape[1]:
            raise VicinalError(f"Precomputed distances must be square; got {distances.shape}.")
        if isinstance(distances, csr_array):
            self.kept = self.inverse = np.arange(distances.shape[0])
        else:
            self.kept, self.inverse = distinct_rows(distances)

    def neighbors(self, k: int) -> Neighbors:
        """Works once: the fitted map then lets go of the matrix, which may be very large."""
        distances, self._distances = self._distances, None
        assert distances is not None
        return self._nearest(distances, self.kept, k, own=True)

    def neighbors_of(self, new: Array | csr_array, k: int) -> Neighbors:
        return self._nearest(_checked(new), np.arange(new.shape[0]), k, own=False)

    def _nearest(
        self, distances: Array | csr_array, rows: Array, k: int, *, own: bool
    ) -> Neighbors:
        if isinstance(distances, csr_array):
            return _stored_neighbors(distances[:, self.kept], k, own=own)
        shape = (len(rows), len(self.kept))
        return nearest_in_blocks(lambda a, b: distances[rows[a:b]][:, self.kept], shape, k, own=own)


def neighbor_matrix(neighbors: Neighbors, columns: int) -> csr_array:
    """The result of `knn` as a sparse matrix of distances."""
    indices, distances = np.asarray(neighbors[0]), np.asarray(neighbors[1])
    if indices.ndim != 2 or indices.shape != distances.shape or indices.dtype.kind not in "iu":
        raise VicinalError("Neighbours must be row numbers and distances, both of shape (rows, k).")
    if indices.size == 0 or indices.min() < 0 or indices.max() >= columns:
        raise VicinalError(f"Neighbours must be row numbers from 0 to {columns - 1}.")
    starts = np.arange(len(indices) + 1) * indices.shape[1]
    return csr_array((distances.flatten(), indices.flatten(), starts), (len(indices), columns))


def _checked(distances: Array | csr_array) -> Array | csr_array:
    if isinstance(distances, csr_array):
        invalid = ~np.isfinite(distances.data) | (distances.data < 0)
        rows = np.searchsorted(distances.indptr, np.flatnonzero(invalid), side="right") - 1
    else:
        rows = np.flatnonzero(as_matrix(distances, "X").min(axis=1) < 0)
    if len(rows):
        raise VicinalError(
            f"Negative values in data, NaN or infinity: row {rows[0]} does not hold distances."
        )
    return distances


def _stored_neighbors(graph: csr_array, k: int, *, own: bool) -> Neighbors:
    count = graph.shape[0]
    rows = np.repeat(np.arange(count), np.diff(graph.indptr))
    wanted = graph.indices != rows if own else np.ones(len(rows), bool)
    rows, columns, values = rows[wanted], graph.indices[wanted], graph.data[wanted]
    sizes = np.bincount(rows, minlength=count)
    if sizes.min() == 0:
        raise VicinalError(f"Row {sizes.argmin()} of the neighbour graph has no neighbour.")
    k = min(k, int(sizes.max()))
    slots = np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[rows]
    if sizes.max() > k:  # the nearest k must come first
        order = np.lexsort((values, rows))
        columns, values = columns[order], values[order]
    # An unused slot points at a row that exists, and gets no weight.
    indices = np.repeat(np.arange(count, dtype=np.int32) * own, k).reshape(count, k)
    distances = np.full((count, k), np.inf)
    fits = slots < k
    indices[rows[fits], slots[fits]], distances[rows[fits], slots[fits]] = (
        columns[fits],
        values[fits],
    )
    return nearest_first(indices, distances)
