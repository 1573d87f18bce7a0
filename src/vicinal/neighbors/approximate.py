"""Approximate search: each k-means cell of queries against the cells near it.

How far "near" must reach depends on the data, so it is measured: a sample of the queries is
searched exactly, and the reach is the least that would have found enough of their neighbours.
"""

import numpy as np

from vicinal.arrays import Array, Floats, Indices
from vicinal.neighbors.exact import exact_search
from vicinal.neighbors.shortlist import TILE, Shortlist, lower_norms
from vicinal.parallel import run_blocks

RECALL = 0.97  # sought on the sample, which leaves a margin above the promised 0.95
_SAMPLE = 600
_QUERY_BLOCK = 512


def approximate_search(
    points: Floats, queries: Floats, k: int, own_rows: Indices | None, recall: float = RECALL
) -> tuple[Indices, Floats]:
    """As `exact_search`, but finds about the share `recall` of the true neighbours."""
    rng = np.random.default_rng(0)
    centres = _centres(points, rng)
    cell_of_point = _nearest_centre(points, centres)
    cell_of_query = cell_of_point if queries is points else _nearest_centre(queries, centres)
    members, starts = _group(cell_of_point, len(centres))
    askers, asker_starts = _group(cell_of_query, len(centres))
    gaps = _gaps(queries, askers, asker_starts, centres)

    sample = rng.permutation(len(queries))[: _SAMPLE + 2000 // k]
    truth, _ = exact_search(
        points, queries[sample], k, None if own_rows is None else own_rows[sample]
    )
    reach = np.quantile(
        gaps[cell_of_query[sample, None], cell_of_point[truth]], recall, method="higher"
    )

    indices = np.empty((len(queries), k), np.int32)
    squared = np.empty((len(queries), k), np.float32)
    grouped = points[members]
    norms, sizes = lower_norms(grouped), np.diff(starts)
    # A cell too large for one block, as of many equal rows, is shared among several.
    blocks = [
        (cell, askers[first : min(first + _QUERY_BLOCK, asker_starts[cell + 1])])
        for cell in range(len(centres))
        for first in range(asker_starts[cell], asker_starts[cell + 1], _QUERY_BLOCK)
    ]

    def search(number: int, _: int) -> None:
        cell, asking = blocks[number]
        near = np.argsort(gaps[cell], kind="stable")
        enough = np.searchsorted(np.cumsum(sizes[near]), 4 * (k + 1)) + 1
        near = near[: max(enough, np.count_nonzero(gaps[cell] <= reach))]
        ends = np.cumsum(sizes[near])
        places = np.arange(ends[-1]) + np.repeat(starts[near + 1] - ends, sizes[near])
        shortlist = Shortlist(queries[asking], k, None if own_rows is None else own_rows[asking])
        for first in range(0, len(places), TILE):
            tile = places[first : first + TILE]
            shortlist.consider(grouped.take(tile, axis=0), norms[tile], members[tile])
        indices[asking], squared[asking] = shortlist.result()

    run_blocks(search, len(blocks), 1)
    return indices, squared


def _centres(points: Floats, rng: np.random.Generator) -> Floats:
    """A few rounds of k-means on a sample."""
    count = max(1, min(len(points) // 128, int(3 * len(points) ** 0.5)))
    sample = points[rng.permutation(len(points))[: 32 * count]]
    centres = sample[:count]
    for _ in range(4):
        members, starts = _group(_nearest_centre(sample, centres), len(centres))
        sizes = np.diff(starts)
        sums = np.add.reduceat(sample[members], starts[:-1][sizes > 0])
        centres = (sums / sizes[sizes > 0, None]).astype(np.float32)
    return centres


def _nearest_centre(points: Floats, centres: Floats) -> Indices:
    return exact_search(centres, points, 1, None)[0][:, 0]


def _group(cells: Indices, count: int) -> tuple[Indices, Array]:
    """The rows sorted by cell, and where each cell starts among them."""
    starts = np.concatenate([[0], np.cumsum(np.bincount(cells, minlength=count))])
    return np.argsort(cells, kind="stable").astype(np.int32), starts


def _gaps(queries: Floats, askers: Indices, starts: Array, centres: Floats) -> Floats:
    """For cells a and b: how near a's queries come to the border with b, in units of a's size."""
    gaps = np.zeros((len(centres), len(centres)), np.float32)

    def measure(cell: int, _: int) -> None:
        offsets = queries[askers[starts[cell] : starts[cell + 1]][:1024]] - centres[cell]
        if len(offsets):
            others = centres - centres[cell]
            apart = np.sqrt(np.einsum("ij,ij->i", others, others)) + np.float32(1e-18)
            size = np.sqrt(np.einsum("ij,ij->i", offsets, offsets).mean()) + np.float32(1e-18)
            gaps[cell] = (apart / 2 - (offsets @ others.T).max(axis=0) / apart) / size
            gaps[cell, cell] = -1

    run_blocks(measure, len(centres), 1)
    return gaps
