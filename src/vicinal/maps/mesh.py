"""Repulsion through a mesh, in time linear in the number of points.

The sum of w over all points is a potential, and the repulsion is half its downhill slope. Points
are spread on a mesh with cubic B-splines, one FFT convolution gives the potential's own spline
coefficients, and each point reads the value and the slope there.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import fft

from vicinal.arrays import Array, Floats
from vicinal.compiled.jit import inline, kernel
from vicinal.compiled.lanes import Lanes, load4, store, total
from vicinal.maps.kernel import similarity
from vicinal.parallel import run_blocks

FEWEST_NODES = 24  # along the map's longer side
MOST_CELLS = 2**21  # on a map that would need more, the spacing widens
_MARGIN = 3  # nodes around the points: two for the spline, one for rounding
_PLACES = 32  # along a cell, in the table of own errors
_POINTS_PER_TASK = 2**15
_CELLS_PER_TASK = 2**16
# Half the FFT lengths in use: quick ones, about a tenth apart, so that a growing map seldom needs
# a new spectrum.
_SIDES = sorted(base << shift for base in (8, 9, 10, 12, 14) for shift in range(17))
# Row p holds the coefficients of t**p in the weights of a point's four nodes.
_SPLINE = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]], np.float32) / 6


@dataclass(frozen=True)
class Field:
    """The potential of a set of points in one or two dimensions."""

    corner: tuple[np.float32, np.float32]
    spacing: float
    coefficients: Floats
    offset: float
    own_errors: Floats

    @classmethod
    def of(
        cls, points: Floats, dof: float, spacing: float, border: tuple[float, float] = (0, 0)
    ) -> "Field":
        """The field of `points` (n, 2), valid up to `border` outside their bounding box."""
        left, bottom, right, top = _bounds(points)
        widths = (right - left + 2 * border[0], top - bottom + 2 * border[1])
        longest = max(*widths, 1e-12)
        spacing = min(spacing, 2.0 ** math.floor(math.log2(longest / FEWEST_NODES)))
        while math.prod(width / spacing + 2 * _MARGIN for width in widths) > MOST_CELLS:
            spacing *= 2
        rows, columns = (int(width / spacing) + 2 * _MARGIN for width in widths)
        inset = (_MARGIN - 1) * spacing
        corner = (np.float32(left - border[0] - inset), np.float32(bottom - border[1] - inset))
        masses = np.zeros((rows, columns), np.float32)
        _spread(points, *corner, np.float32(1 / spacing), masses)
        sides = (next(side for side in _SIDES if side >= nodes) for nodes in masses.shape)
        spectrum, offset, own_errors = _spectrum(*sides, spacing, dof)
        return cls(corner, spacing, _convolve(masses, spectrum), offset * len(points), own_errors)

    def push(self, points: Floats, out: Floats, *, own: bool) -> Array:
        """Write the repulsion at `points` (m, 2) to `out`, and return the potential there.

        `own` says that these are the points that made the field.
        """
        errors = self.own_errors if own else np.zeros_like(self.own_errors)
        values = np.empty(len(points), np.float32)
        arrays = (*self.corner, np.float32(1 / self.spacing), self.coefficients, errors)
        run_blocks(
            lambda a, b: _read(points[a:b], *arrays, out[a:b], values[a:b]),
            len(points),
            _POINTS_PER_TASK,
        )
        return values + np.float32(self.offset)


@lru_cache(maxsize=4)
def _spectrum(rows: int, columns: int, spacing: float, dof: float) -> tuple[Floats, float, Floats]:
    """The kernel's spectrum on a mesh of twice this size, over the splines' own response."""
    x, y = np.arange(rows + 1), np.arange(columns + 1)
    values = similarity((x[:, None] ** 2 + y**2) * spacing**2, dof)
    # A constant exerts no force, and on a small map it would drown the rest in float32.
    offset = float(values[-1, -1])
    quarter = fft.dctn((values - offset).astype(np.float32), type=1)  # the kernel is even
    quarter *= (3 / (2 + np.cos(np.pi * x / rows)))[:, None] ** 2
    quarter *= (3 / (2 + np.cos(np.pi * y / columns))) ** 2
    spectrum = np.concatenate([quarter, quarter[-2:0:-1]])
    return spectrum, offset, _own_errors(fft.idctn(quarter, type=1)[:4, :4], 1 - offset)


def _own_errors(near: Floats, true_value: float) -> Floats:
    """What a point wrongly reads of itself, by its place in a cell: a value and two slopes.

    Where a map is sparse, this would outweigh all that the point reads of the others.
    `near` is the mesh's kernel at offsets of 0 to 3 nodes.
    """
    t = (np.arange(_PLACES)[:, None] + 0.5) / _PLACES
    weights = t ** np.arange(4) @ _SPLINE
    slopes = t ** np.arange(3) * np.arange(1, 4) @ _SPLINE[1:]
    apart = np.abs(np.arange(4)[:, None] - np.arange(4))[..., None] == np.arange(4)
    level, slope = (np.einsum("ta,tb,abd->td", read, weights, apart) for read in (weights, slopes))
    errors = (level @ near @ level.T - true_value, slope @ near @ level.T, level @ near @ slope.T)
    return np.stack(errors, axis=2).astype(np.float32)


def _convolve(masses: Floats, spectrum: Floats) -> Floats:
    """A zero-padded convolution that transforms no row of padding."""
    rows, columns = masses.shape
    height, width = len(spectrum), 2 * (spectrum.shape[1] - 1)
    waves = fft.rfft(masses, width)

    def filter_columns(start: int, stop: int) -> None:
        part = fft.fft(waves[:, start:stop], height, axis=0)
        part *= spectrum[:, start:stop]
        waves[:, start:stop] = fft.ifft(part, axis=0, overwrite_x=True)[:rows]

    run_blocks(filter_columns, waves.shape[1], max(16, _CELLS_PER_TASK // height // 16 * 16))
    return np.ascontiguousarray(fft.irfft(waves, width)[:, :columns])


@kernel
def _bounds(points: Floats) -> tuple[float, float, float, float]:
    left, bottom = right, top = points[0, 0], points[0, 1]
    for i in range(len(points)):
        left, right = min(left, points[i, 0]), max(right, points[i, 0])
        bottom, top = min(bottom, points[i, 1]), max(top, points[i, 1])
    return left, bottom, right, top


@inline
def _stencil(place: np.float32, nodes: int) -> tuple[int, Lanes, Lanes]:
    """The first of the four nodes around `place`, their weights, and the weights' slopes."""
    node = max(1, min(nodes - 3, int(place)))
    t = place - np.float32(node)
    constant, linear = load4(_SPLINE, 0), load4(_SPLINE, 4)
    square, cube = load4(_SPLINE, 8), load4(_SPLINE, 12)
    weights = constant + t * (linear + t * (square + t * cube))
    return node - 1, weights, linear + t * (2 * square + t * (3 * cube))


@kernel
def _spread(
    points: Floats, left: np.float32, bottom: np.float32, density: np.float32, masses: Floats
) -> None:
    rows, columns = masses.shape
    shares = np.empty(4, np.float32)
    for i in range(len(points)):
        row, across, _ = _stencil((points[i, 0] - left) * density, rows)
        column, along, _ = _stencil((points[i, 1] - bottom) * density, columns)
        store(shares, 0, across)
        for step in range(4):
            at = (row + step) * columns + column
            store(masses, at, load4(masses, at) + along * shares[step])


@kernel
def _read(
    points: Floats,
    left: np.float32,
    bottom: np.float32,
    density: np.float32,
    coefficients: Floats,
    errors: Floats,
    out: Floats,
    values: Floats,
) -> None:
    rows, columns = coefficients.shape
    shares = np.empty(8, np.float32)
    for i in range(len(points)):
        x, y = (points[i, 0] - left) * density, (points[i, 1] - bottom) * density
        row, across, across_slopes = _stencil(x, rows)
        column, along, along_slopes = _stencil(y, columns)
        store(shares, 0, across)
        store(shares, 4, across_slopes)
        level = slope = along * 0
        for step in range(4):
            line = load4(coefficients, (row + step) * columns + column)
            level, slope = level + line * shares[step], slope + line * shares[4 + step]
        u, v = np.uint32(x * _PLACES) % _PLACES, np.uint32(y * _PLACES) % _PLACES
        values[i] = total(level * along) - errors[u, v, 0]
        out[i, 0] = np.float32(-0.5) * density * (total(slope * along) - errors[u, v, 1])
        out[i, 1] = np.float32(-0.5) * density * (total(level * along_slopes) - errors[u, v, 2])
