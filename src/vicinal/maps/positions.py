"""How the kernels hold a map: as (planes, n, 2) float32, so that one load reads two coordinates.

Each plane holds two dimensions. With an odd number of them, the last coordinate is 0.
"""

import numpy as np

from vicinal.arrays import Array, Floats, Indices


def pack(coordinates: Array) -> Floats:
    count, dimensions = coordinates.shape
    wide = np.zeros((count, dimensions + dimensions % 2), np.float32)
    wide[:, :dimensions] = coordinates
    return np.ascontiguousarray(wide.reshape(count, -1, 2).transpose(1, 0, 2))


def unpack(positions: Floats, dimensions: int) -> Floats:
    return np.ascontiguousarray(np.concatenate(list(positions), axis=1)[:, :dimensions])


def strip_order(positions: Floats) -> Indices:
    """An order in which points that are near on the map are near in memory."""
    x, y = (
        ((axis - axis.min()) / (np.ptp(axis) + 1e-30) * 255).astype(np.uint16)
        for axis in positions[0].T
    )
    return np.argsort(x // 4 * 256 + y, kind="stable").astype(np.int32)
