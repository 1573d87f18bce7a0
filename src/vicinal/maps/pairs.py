"""Exact repulsion, summed over all pairs."""

import numpy as np

from vicinal.arrays import Array, Floats
from vicinal.compiled.jit import kernel
from vicinal.compiled.lanes import WIDTH, load, padded, splat, total
from vicinal.maps.kernel import decay, similarity_from
from vicinal.parallel import run_blocks

_PAIRS_PER_TASK = 2**20


def push_exactly(positions: Floats, sources: Floats, dof: float, out: Floats) -> Array:
    """Write each point's sum of w * decay * (y_i - source_j) to `out`, and return its sum of w."""
    planes, count, _ = sources.shape
    columns = np.zeros((4, padded(count)), np.float32)
    columns[:2, :count] = sources[0].T
    columns[2, :count] = sources[1, :, 0] if planes == 2 else 0
    columns[3, :count] = 1  # the padding has no mass
    sums = np.empty(positions.shape[1], np.float32)
    arrays = (positions, columns, np.float32(dof), out, sums)
    run_blocks(lambda a, b: _push(*arrays, a, b), len(sums), _PAIRS_PER_TASK // count + 1)
    return sums


@kernel
def _push(
    positions: Floats,
    columns: Floats,
    dof: np.float32,
    out: Floats,
    sums: Floats,
    start: int,
    stop: int,
) -> None:
    solid, length = len(positions) == 2, columns.shape[1]
    for i in range(start, stop):
        own_x, own_y, own_z = positions[0, i, 0], positions[0, i, 1], positions[-1, i, 0]
        x, y, z, mass = splat(0), splat(0), splat(0), splat(0)
        for at in range(0, length, WIDTH):
            dx, dy, dz = own_x - load(columns, at), own_y - load(columns, length + at), splat(0)
            squared = dx * dx + dy * dy
            if solid:
                dz = own_z - load(columns, 2 * length + at)
                squared += dz * dz
            decays = decay(squared, dof)
            w = similarity_from(decays, dof) * load(columns, 3 * length + at)
            strength = w * decays
            x, y, mass = x + strength * dx, y + strength * dy, mass + w
            if solid:
                z += strength * dz
        out[0, i, 0], out[0, i, 1], sums[i] = total(x), total(y), total(mass)
        if solid:
            out[1, i, 0] = total(z)
