"""The cost and forces of SNE, whose map kernel is the Gaussian exp(-d²), over all pairs."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import logsumexp, xlogy

from vicinal.arrays import Array, Floats
from vicinal.compiled.jit import inline, kernel
from vicinal.compiled.lanes import WIDTH, Lanes, exp, load, minimum, padded, splat, store, total
from vicinal.parallel import run_blocks

_FAR = 1e9  # where the padding lies
_PAIRS_PER_TASK = 2**18


@dataclass(frozen=True)
class GaussianCost:
    """The mean over points of KL(p(.|i) || q(.|i)) or, if `symmetric`, the one KL(P || Q)."""

    both_ways: Floats  # p(j|i) + p(i|j), with the columns padded
    symmetric: bool
    constant: float  # the part of the cost that the map does not change

    @classmethod
    def of(cls, conditional: Floats, *, symmetric: bool) -> "GaussianCost":
        count = len(conditional)
        both_ways = np.zeros((count, padded(count)), np.float32)
        np.add(conditional, conditional.T, out=both_ways[:, :count])
        rows = (row / 2 for row in both_ways) if symmetric else conditional
        return cls(both_ways, symmetric, float(np.mean([xlogy(row, row).sum() for row in rows])))

    def evaluate(self, coordinates: Array) -> tuple[float, Floats]:
        """The cost, and minus its gradient times n / 2."""
        count, dimensions = coordinates.shape
        columns = np.zeros((3, padded(count)), np.float32)
        columns[0, count:] = _FAR
        columns[:dimensions, :count] = coordinates.T
        logs = np.zeros(padded(count), np.float32)
        block = _PAIRS_PER_TASK // count + 1
        run_blocks(partial(_log_normalisers, columns, logs), count, block)
        if self.symmetric:  # every row then shares the mean normaliser
            logs[:count] = logsumexp(logs[:count]) - np.log(count)
        results = np.empty((count, 4), np.float32)
        run_blocks(partial(_forces, columns, logs, self.both_ways, results), count, block)
        cost = self.constant + np.mean(results[:, 3] / 2 + logs[:count], dtype=np.float64)
        return float(cost), results[:, :dimensions]


@inline
def _offsets(columns: Floats, i: int, at: int) -> tuple[Lanes, Lanes, Lanes]:
    length = columns.shape[1]
    x, y, z = load(columns, at), load(columns, length + at), load(columns, 2 * length + at)
    return x - columns[0, i], y - columns[1, i], z - columns[2, i]


@kernel
def _log_normalisers(columns: Floats, logs: Floats, start: int, stop: int) -> None:
    squared = np.empty(columns.shape[1], np.float32)
    lanes = np.empty(WIDTH, np.float32)
    for i in range(start, stop):
        for at in range(0, len(squared), WIDTH):
            x, y, z = _offsets(columns, i, at)
            store(squared, at, x * x + y * y + z * z)
        squared[i] = _FAR
        least, mass = splat(np.inf), splat(0)
        for at in range(0, len(squared), WIDTH):
            least = minimum(least, load(squared, at))
        store(lanes, 0, least)
        nearest = lanes[0]  # subtracted, so that a far point's sum does not underflow
        for lane in range(WIDTH):
            nearest = min(nearest, lanes[lane])
        for at in range(0, len(squared), WIDTH):
            mass += exp(nearest - load(squared, at))
        logs[i] = np.log(total(mass)) - nearest


@kernel
def _forces(
    columns: Floats, logs: Floats, both_ways: Floats, results: Floats, start: int, stop: int
) -> None:
    length = columns.shape[1]
    for i in range(start, stop):
        fx, fy, fz, stretch = splat(0), splat(0), splat(0), splat(0)
        for at in range(0, length, WIDTH):
            x, y, z = _offsets(columns, i, at)
            squared, p = x * x + y * y + z * z, load(both_ways, i * length + at)
            # The cap touches only a point's term with itself, whose offset is 0.
            q = exp(minimum(-logs[i] - squared, 20)) + exp(
                minimum(0 - load(logs, at) - squared, 20)
            )
            fx, fy, fz = fx + (p - q) * x, fy + (p - q) * y, fz + (p - q) * z
            stretch += p * squared
        results[i, 0], results[i, 1], results[i, 2] = total(fx), total(fy), total(fz)
        results[i, 3] = total(stretch)
