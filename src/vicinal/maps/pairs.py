"""Exact repulsion, summed over all pairs: each point's sum of w * decay * (y_i - y_j)."""

from functools import partial
from typing import Any

import numpy as np

from vicinal.arrays import Array, Floats
from vicinal.compiled.jit import inline, kernel
from vicinal.compiled.lanes import WIDTH, Lanes, aligned_zeros, load, padded, splat, store, total
from vicinal.maps.kernel import decay, similarity_from
from vicinal.parallel import run, run_blocks

_PAIRS_PER_TASK = 2**20
_MOST_TASKS = 32


def push_from(sources: Floats, positions: Floats, dof: float, out: Floats) -> Array:
    """Write the push of `sources` on `positions` to `out`, and return each one's sum of w."""
    sums = np.empty(positions.shape[1], np.float32)
    no_reactions = np.empty((0, 0), np.float32)
    push = partial(_push, positions, _columns(sources), np.float32(dof), out, sums, no_reactions, 1)
    run_blocks(push, len(sums), _PAIRS_PER_TASK // sources.shape[1] + 1)
    return sums


def push_among(positions: Floats, dof: float, out: Floats) -> float:
    """Write the points' push on each other to `out`, and return the sum of w over all i != j.

    Each pair is visited once. Every task gathers the opposite pushes in an array of its own.
    """
    planes, count, _ = positions.shape
    tasks = min(2 * (count * count // 4 // _PAIRS_PER_TASK + 1), _MOST_TASKS) if count > 500 else 1
    sums, reactions = np.empty(count, np.float32), aligned_zeros(tasks, planes + 1, padded(count))
    push = partial(_push, positions, _columns(positions), np.float32(dof), out, sums)
    run([partial(push, reactions[first], tasks, first, count) for first in range(tasks)])
    for axis, reaction in enumerate(reactions.sum(axis=0)):
        out[axis // 2, :, axis % 2] -= reaction[:count]
    return float(sums.sum(dtype=np.float64) - count)


def _columns(points: Floats) -> Floats:
    """Rows of x, y, z and mass. The padding has no mass."""
    planes, count, _ = points.shape
    columns = aligned_zeros(4, padded(count))
    for axis in range(planes + 1):
        columns[axis, :count] = points[axis // 2, :, axis % 2]
    columns[3, :count] = 1
    return columns


@inline
def _row(
    own: tuple[Any, Any, Any],
    columns: Floats,
    dof: np.float32,
    solid: bool,
    first: int,
    last: int,
    reactions: Floats | None,
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The push on one point from columns `first` to `last`, and its sum of w."""
    length = columns.shape[1]
    x, y, z, mass = splat(0), splat(0), splat(0), splat(0)
    for at in range(first, last, WIDTH):
        dx, dy, dz = own[0] - load(columns, at), own[1] - load(columns, length + at), splat(0)
        squared = dx * dx + dy * dy
        if solid:
            dz = own[2] - load(columns, 2 * length + at)
            squared += dz * dz
        decays = decay(squared, dof)
        w = similarity_from(decays, dof) * load(columns, 3 * length + at)
        strength = w * decays
        x, y, z, mass = x + strength * dx, y + strength * dy, z + strength * dz, mass + w
        if reactions is not None:
            store(reactions, at, load(reactions, at) + strength * dx)
            store(reactions, length + at, load(reactions, length + at) + strength * dy)
            if solid:
                store(reactions, 2 * length + at, load(reactions, 2 * length + at) + strength * dz)
    return x, y, z, mass


@kernel
def _push(
    positions: Floats,
    columns: Floats,
    dof: np.float32,
    out: Floats,
    sums: Floats,
    reactions: Floats,
    stride: int,
    start: int,
    stop: int,
) -> None:
    solid, length = len(positions) == 2, columns.shape[1]
    for i in range(start, stop, stride):
        own = (positions[0, i, 0], positions[0, i, 1], positions[-1, i, 0])
        # With reactions, only the points that share i's vector are visited from both sides.
        first = i // WIDTH * WIDTH if len(reactions) else 0
        rest = first + WIDTH if len(reactions) else length
        near = _row(own, columns, dof, solid, first, rest, None)
        if dof == 1 and not solid:  # as constants, these give the usual case a tighter loop
            far = _row(own, columns, np.float32(1), solid, rest, length, reactions)
        else:
            far = _row(own, columns, dof, solid, rest, length, reactions)
        out[0, i, 0], out[0, i, 1] = total(near[0] + far[0]), total(near[1] + far[1])
        if solid:
            out[1, i, 0] = total(near[2] + far[2])
        sums[i] = total(near[3] + 2 * far[3])
