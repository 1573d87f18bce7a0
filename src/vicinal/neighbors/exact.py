"""Exact search: every query against every row, a tile at a time."""

import numpy as np

from vicinal.arrays import Floats, Indices
from vicinal.neighbors.shortlist import TILE, Shortlist, lower_norms
from vicinal.parallel import run_blocks

_WORK_PER_BLOCK = 2**35  # multiplications; Ctrl-C is seen between blocks


def exact_search(
    points: Floats, queries: Floats, k: int, own_rows: Indices | None
) -> tuple[Indices, Floats]:
    """Rows and squared distances of each query's k nearest points, `own_rows` left out."""
    indices = np.empty((len(queries), k), np.int32)
    squared = np.empty((len(queries), k), np.float32)
    norms = lower_norms(points)
    rows = np.arange(len(points), dtype=np.int32)

    def search(start: int, stop: int) -> None:
        shortlist = Shortlist(
            queries[start:stop], k, None if own_rows is None else own_rows[start:stop]
        )
        for first in range(0, len(points), TILE):
            tile = slice(first, first + TILE)
            shortlist.consider(points[tile], norms[tile], rows[tile])
        indices[start:stop], squared[start:stop] = shortlist.result()

    # Long vectors need more queries a product to pay for reading the tile.
    block = min(512 if points.shape[1] > 128 else 128, _WORK_PER_BLOCK // points.size)
    run_blocks(search, len(queries), max(block, 32))
    return indices, squared
