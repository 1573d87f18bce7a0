"""The pull along the edges of the affinity graph."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from vicinal.arrays import Array, Floats, Indices
from vicinal.compiled.jit import inline, kernel
from vicinal.compiled.lanes import WIDTH, gather_pairs, load, padded, splat, total
from vicinal.maps.kernel import decay
from vicinal.parallel import Task, blocks, run_blocks

_EDGES_PER_TASK = 2**18


@dataclass(frozen=True)
class Edges:
    """A graph laid out for the kernel: each row is padded with weights of 0 to whole vectors."""

    starts: Array
    ends: Indices
    weights: Floats

    @classmethod
    def of(cls, graph: csr_array, order: Indices, detail: float = np.inf, seed: int = 0) -> "Edges":
        """Lay out `graph` with point `order[i]` as row i.

        An edge that holds less than 1 / `detail` of both its points' weight is kept by lot, with
        its weight raised to match. Every pull then keeps its expected value, from far fewer edges.
        """
        count = len(order)
        rank = np.empty(count, np.int32)
        rank[order] = np.arange(count, dtype=np.int32)
        floors = (graph @ np.ones(count, np.float32) / np.float32(detail)).astype(np.float32)
        starts = np.zeros(count + 1, np.int64)
        ends, weights = np.empty(0, np.int32), np.empty(0, np.float32)
        source = (graph.indptr, graph.indices, graph.data, floors, seed, rank)
        block = _EDGES_PER_TASK * count // max(graph.nnz, 1) + 1
        run_blocks(lambda a, b: _select(*source, starts, ends, weights, a, b), count, block)
        np.cumsum(starts, out=starts)
        ends, weights = np.zeros(starts[-1] + 1, np.int32), np.zeros(starts[-1] + 1, np.float32)
        run_blocks(lambda a, b: _select(*source, starts, ends, weights, a, b), count, block)
        return cls(starts, ends, weights)

    @classmethod
    def from_lists(cls, indices: Indices, weights: Floats) -> "Edges":
        """Lay out neighbour lists of shape (n, k)."""
        count, k = indices.shape
        padding = ((0, 0), (0, padded(k) - k))
        starts = np.arange(count + 1, dtype=np.int64) * padded(k)
        return cls(starts, np.pad(indices, padding).ravel(), np.pad(weights, padding).ravel())

    def pull(self, positions: Floats, anchors: Floats, dof: float, out: Floats) -> list[Task]:
        """Tasks that write each position's sum of p_ij * decay_ij * (anchor_j - y_i) to `out`."""
        arrays = (self.starts, self.ends, self.weights, positions, anchors, np.float32(dof), out)
        count = len(self.starts) - 1
        size = _EDGES_PER_TASK * count // len(self.ends) + 1
        return blocks(partial(_pull, *arrays), count, size)


@inline
def _lot(i: int, j: int, seed: int) -> np.float32:
    """A number in [0, 1) that is the same from both ends of an edge."""
    mixed = np.uint32(np.uint32(min(i, j) * 0x9E3779B1 + seed) ^ np.uint32(max(i, j) * 0x85EBCA6B))
    mixed = np.uint32(np.uint32(mixed ^ (mixed >> 15)) * 0x2C1B3C6D)
    return np.float32(np.int32(mixed >> 8)) * np.float32(2.0**-24)


@kernel
def _select(
    indptr: Array,
    columns: Indices,
    values: Floats,
    floors: Floats,
    seed: int,
    rank: Indices,
    starts: Array,
    ends: Indices,
    weights: Floats,
    start: int,
    stop: int,
) -> None:
    """With `ends` empty, write each row's padded length to `starts`. Otherwise fill the rows."""
    longest = 0
    for i in range(start, stop):
        longest = max(longest, indptr[i + 1] - indptr[i])
    kept_ends, kept_weights = np.empty(longest + 1, np.int32), np.empty(longest + 1, np.float32)
    for i in range(start, stop):
        kept = 0
        for edge in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            j = np.uint32(columns[edge])
            floor = min(floors[i], floors[j])
            kept_ends[np.uint64(kept)] = j
            kept_weights[np.uint64(kept)] = max(values[edge], floor)
            kept += values[edge] > floor * _lot(i, columns[edge], seed)
        if len(ends) == 0:
            starts[rank[i] + 1] = (kept + WIDTH - 1) // WIDTH * WIDTH
        else:
            first = starts[rank[i]]
            for slot in range(kept):
                ends[np.uint64(first + slot)] = rank[np.uint32(kept_ends[slot])]
                weights[np.uint64(first + slot)] = kept_weights[slot]


@kernel
def _pull(
    starts: Array,
    ends: Indices,
    weights: Floats,
    positions: Floats,
    anchors: Floats,
    dof: np.float32,
    out: Floats,
    start: int,
    stop: int,
) -> None:
    solid = len(positions) == 2
    plane, depth = anchors[0], anchors[-1]
    for i in range(start, stop):
        x, y, z = splat(0), splat(0), splat(0)
        for at in range(starts[i], starts[i + 1], WIDTH):
            dx, dy = gather_pairs(plane, ends, at)
            dx, dy, dz = dx - positions[0, i, 0], dy - positions[0, i, 1], splat(0)
            squared = dx * dx + dy * dy
            if solid:
                dz = gather_pairs(depth, ends, at)[0] - positions[1, i, 0]
                squared += dz * dz
            strength = load(weights, at) * decay(squared, dof)
            x, y, z = x + strength * dx, y + strength * dy, z + strength * dz
        out[0, i, 0], out[0, i, 1] = total(x), total(y)
        if solid:
            out[1, i, 0] = total(z)
