"""The public face of neighbour search."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vicinal.arrays import Array, Floats, Indices, as_matrix
from vicinal.errors import VicinalError, require_choice, require_count
from vicinal.neighbors.approximate import RECALL, approximate_search
from vicinal.neighbors.exact import exact_search
from vicinal.neighbors.frame import METRICS, Frame
from vicinal.parallel import threads

# With fewer rows or queries than these, building cells costs more than it saves.
_FEWEST_ROWS, _FEWEST_QUERIES = 8_000, 3_000


class Neighbors(NamedTuple):
    """Row numbers and distances, both of shape (queries, k), nearest first."""

    indices: Indices
    distances: Array


def knn(
    vectors: ArrayLike,
    k: int = 10,
    queries: ArrayLike | None = None,
    metric: str = "euclidean",
    exact: bool = True,
    n_jobs: int | None = None,
) -> Neighbors:
    """Find the `k` rows of `vectors` (n, d) nearest to each of `queries` (m, d).

    Without `queries`, each row is a query and is left out of its own list. Ties go to the lower
    row number, and a `k` above the number of rows gives all of them. `metric` is "euclidean" or
    "cosine" (1 - cosine). `exact=False` is faster on large inputs and finds at least 95% of the
    true neighbours, by a check on a sample; its distances are still exact.

    >>> knn([[0.0], [1.0], [3.0]], k=1).indices.ravel().tolist()
    [1, 0, 1]
    """
    require_count("k", k)
    require_choice("metric", metric, METRICS)
    vectors = as_matrix(vectors, allow_zero_rows=metric != "cosine")
    if queries is not None:
        queries = as_matrix(queries, "queries", allow_zero_rows=metric != "cosine")
        if queries.shape[1] != vectors.shape[1]:
            raise VicinalError(
                f"The queries have {queries.shape[1]} columns and the vectors {vectors.shape[1]}. "
                "Both must come from one space."
            )
    with threads(n_jobs):
        frame = Frame.around(vectors, metric, queries)
        asking = None if queries is None else frame.enter(queries)
        indices, distances = search(
            frame, frame.enter(vectors), k, asking, 1.0 if exact else RECALL
        )
    if frame.scale == 1:
        return Neighbors(indices, distances)
    return Neighbors(indices, distances / np.float64(frame.scale))


def search(
    frame: Frame, points: Floats, k: int, queries: Floats | None, recall: float
) -> Neighbors:
    """`knn` for checked points that have entered `frame`. Distances are in the frame's units."""
    own_rows = np.arange(len(points), dtype=np.int32) if queries is None else None
    k = min(int(k), len(points) - (queries is None))
    queries = points if queries is None else queries
    if k == 0:
        return Neighbors(np.empty((1, 0), np.int32), np.empty((1, 0), np.float32))
    if recall == 1 or len(points) < max(_FEWEST_ROWS, 40 * k) or len(queries) < _FEWEST_QUERIES:
        indices, squared = exact_search(points, queries, k, own_rows)
    else:
        indices, squared = approximate_search(points, queries, k, own_rows, recall)
    return Neighbors(indices, frame.distances(squared))
