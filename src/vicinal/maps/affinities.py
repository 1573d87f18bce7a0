"""From distances to the weights with which a point picks each of its neighbours."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from vicinal.arrays import Array, Floats
from vicinal.compiled.jit import inline, kernel
from vicinal.compiled.lanes import WIDTH, exp, load, padded, splat, store, total
from vicinal.maps.graph import symmetric_graph
from vicinal.neighbors.search import Neighbors
from vicinal.parallel import run_blocks
from vicinal.progress import notice

_ABSENT = 1e12  # the cost of a missing neighbour, whose weight is 0 at any usable precision
_TOLERANCE = 1e-4  # on the logarithm of the target


def joint_affinities(neighbors: Neighbors, perplexities: Sequence[float]) -> csr_array:
    """t-SNE's P: the mean of p(j|i) and p(i|j), over the number of points, so that it sums to 1."""
    weights = gaussian_weights(neighbors.distances, perplexities)
    weights *= np.float32(0.5 / len(weights))
    return symmetric_graph(neighbors.indices, weights)


def usable_perplexities(wanted: Sequence[float], neighbors: Neighbors) -> list[float]:
    """Clamp to what the neighbour lists can carry; beyond that, all weights would be equal."""
    count, k = neighbors.indices.shape
    most = max(1.0, min((count - 1) / 3, k / 1.5))
    if max(wanted) > most:
        cause = f"{count} distinct rows" if k == count - 1 else f"{k} neighbours a row"
        notice(f"A perplexity of {max(wanted):g} is too high for {cause}; using {most:.3g}.")
    return [min(perplexity, most) for perplexity in wanted]


def gaussian_weights(distances: Array, perplexities: Sequence[float]) -> Floats:
    """p(j|i) for sorted neighbour `distances` (n, k): Gaussians of the given perplexity.

    With several perplexities, each is calibrated on its own and the rows are averaged.
    An infinite distance marks a missing neighbour.
    """
    weights = np.zeros(distances.shape, np.float32)

    def fill(start: int, stop: int) -> None:
        costs = _costs(distances[start:stop], squared=True)
        for perplexity in perplexities:
            rows = _calibrated(costs, perplexity, by_entropy=True)
            weights[start:stop] += rows / (len(perplexities) * rows.sum(axis=1, keepdims=True))

    run_blocks(fill, len(distances), 2**16 // distances.shape[1] + 1)
    return weights


def fuzzy_weights(distances: Array, n_neighbors: int) -> Floats:
    """UMAP's memberships: 1 at the nearest neighbour, and log2(n_neighbors) in all."""
    weights = np.empty(distances.shape, np.float32)

    def fill(start: int, stop: int) -> None:
        costs = _costs(distances[start:stop], squared=False)
        weights[start:stop] = _calibrated(costs, math.log2(n_neighbors), by_entropy=False)

    run_blocks(fill, len(distances), 2**16 // distances.shape[1] + 1)
    return weights


def _costs(distances: Array, *, squared: bool) -> Floats:
    """Each row less its minimum, in units of its middle value.

    Neither changes the calibrated weights, and no magnitude can then overflow or underflow exp().
    """
    counts = np.isfinite(distances).sum(axis=1)
    rows = np.arange(len(distances))
    middle, last = distances[rows, counts // 2, None], distances[rows, counts - 1, None]
    nearest = distances[:, :1]
    unit = np.where(middle > nearest, middle, np.where(last > nearest, last, 2 * nearest + 1))
    with np.errstate(over="ignore"):
        costs = (distances - nearest) / (unit - nearest)
        if squared:
            costs *= (distances + nearest) / (unit + nearest)
    bounded: Floats = costs.clip(max=_ABSENT).astype(np.float32, copy=False)
    return bounded


def _calibrated(costs: Floats, target: float, *, by_entropy: bool) -> Floats:
    rows = np.full((len(costs), padded(costs.shape[1])), _ABSENT, np.float32)
    rows[:, : costs.shape[1]] = costs
    _calibrate(rows, math.log(target), by_entropy)
    return rows[:, : costs.shape[1]]


@inline
def _moments(costs: Floats, precision: float) -> tuple[float, float, float]:
    """The sum of the weights exp(-e), e = precision * cost, and e's weighted mean and variance."""
    mass, first, second = splat(0), splat(0), splat(0)
    for at in range(0, len(costs), WIDTH):
        energy = load(costs, at) * precision
        weight = exp(0 - energy)
        mass += weight
        first += weight * energy
        second += weight * energy * energy
    mean = total(first) / total(mass)
    return total(mass), mean, total(second) / total(mass) - mean * mean


@kernel
def _calibrate(rows: Floats, log_target: float, by_entropy: bool) -> None:
    """Replace each row of costs by exp(-precision * cost), with the target perplexity or sum."""
    for costs in rows:
        # Newton's steps on the log precision; where one leaves the bracket, bisection.
        low, guess, high = -16.0, 1.5, 55.0
        for _ in range(40):
            mass, mean, variance = _moments(costs, math.exp(guess))
            excess = math.log(mass) + (mean if by_entropy else 0.0) - log_target
            if abs(excess) < _TOLERANCE:
                break
            low, high = (guess, high) if excess > 0 else (low, guess)
            slope = max(variance if by_entropy else mean, 1e-9)
            guess += max(-3.0, min(3.0, excess / slope))
            if not low < guess < high:
                guess = (low + high) / 2
        for at in range(0, len(costs), WIDTH):
            store(costs, at, exp(load(costs, at) * -math.exp(guess)))
