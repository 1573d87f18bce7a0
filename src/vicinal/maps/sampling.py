"""UMAP's descent: attraction along the fuzzy graph, repulsion from negative samples.

In an epoch every point moves once, against where the others stood when the epoch began, and its
samples come from a hash of (seed, epoch, point). No thread reads what another writes, so the
result is the same on any number of them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from vicinal.arrays import Array, Floats, Indices
from vicinal.compiled.jit import inline, kernel
from vicinal.compiled.lanes import (
    WIDTH,
    Lanes,
    exp,
    gather_pairs,
    load,
    log,
    maximum,
    minimum,
    splat,
    store,
    total,
)
from vicinal.maps.attraction import Edges
from vicinal.parallel import run_blocks

_POINTS_PER_TASK = 2048


@dataclass(frozen=True)
class Sampling:
    """The map's similarity is 1 / (1 + a * d ** (2 * b))."""

    a: float
    b: float
    repulsion_strength: float
    negative_sample_rate: float
    seed: int

    def epochs(
        self,
        edges: Edges,
        positions: Floats,
        keys: Array,
        count_of_epochs: int,
        rate: float,
        fixed: Floats | None = None,
    ) -> Iterator[int]:
        """Move `positions` in place, yielding the count of epochs after each.

        The edges lead to `fixed` points or, without those, among the positions themselves.
        `keys` are the points' own part of the hash.
        """
        anchors = positions.copy() if fixed is None else fixed
        count = anchors.shape[1]
        # A run of this shuffled order is a vector of random samples, at the cost of one load.
        shuffle = np.resize(np.random.default_rng(self.seed).permutation(count), count + WIDTH)
        pool = np.empty((2 * len(anchors), len(shuffle)), np.float32)
        # Within a map, each end of an edge is also pulled when the other end takes its turn.
        ends = 2 if fixed is None else 1
        forces = (self.a, self.b, self.repulsion_strength, self.negative_sample_rate, ends)
        velocities = np.zeros_like(positions)
        arrays = (
            edges.starts,
            edges.ends,
            edges.weights,
            anchors,
            pool,
            keys,
            positions,
            velocities,
        )
        for epoch in range(count_of_epochs):
            if fixed is None or epoch == 0:
                _fill_pool(anchors, shuffle, pool)
            # Momentum lets whole clusters travel, as they do when edges are sampled one by one.
            left = 1 - epoch / count_of_epochs
            numbers = np.array([*forces, rate * left**2, 0.95 * left**0.2], np.float32)
            move = partial(_move, *arrays, self.seed + epoch * 0x9E3779B1, numbers)
            run_blocks(move, len(keys), _POINTS_PER_TASK)
            if fixed is None:
                anchors[:] = positions
            yield epoch + 1


def fit_curve(spread: float, min_dist: float) -> tuple[float, float]:
    """The a and b whose similarity is nearest to 1 up to `min_dist`, and exponential beyond."""
    from scipy.optimize import curve_fit

    d = np.linspace(0, 3, 300)[1:]  # in units of `spread`
    wanted = np.minimum(1, np.exp(min_dist / spread - d))
    (a, b), _ = curve_fit(lambda d, a, b: 1 / (1 + a * d ** (2 * b)), d, wanted)
    return float(a / spread ** (2 * b)), float(b)


@kernel
def _fill_pool(anchors: Floats, shuffle: Array, pool: Floats) -> None:
    for plane in range(len(anchors)):
        for at in range(len(shuffle)):
            pool[2 * plane, at] = anchors[plane, shuffle[at], 0]
            pool[2 * plane + 1, at] = anchors[plane, shuffle[at], 1]


@inline
def _draw(key: int, count: int) -> int:
    """A place below `count`, by the finaliser of SplitMix64."""
    mixed = np.uint64(key)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(((mixed >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32))


@inline
def _odds(squared: Lanes, a: np.float32, b: np.float32) -> Lanes:
    return a * exp(minimum(log(squared) * b, 80))


@kernel
def _move(
    starts: Array,
    ends: Indices,
    weights: Floats,
    anchors: Floats,
    pool: Floats,
    keys: Array,
    positions: Floats,
    velocities: Floats,
    salt: int,
    numbers: Floats,
    start: int,
    stop: int,
) -> None:
    a, b, strength, sample_rate, pulls, rate, momentum = numbers
    axes, length = pool.shape
    own = np.empty(axes, np.float32)
    offsets, forces = np.empty(axes * WIDTH, np.float32), np.empty(axes * WIDTH, np.float32)
    for i in range(start, stop):
        for axis in range(axes):
            own[axis] = positions[axis // 2, i, axis % 2]
            store(forces, axis * WIDTH, splat(0))
        degree, stiffness = splat(0), splat(0)
        for at in range(starts[i], starts[i + 1], WIDTH):
            squared = splat(1e-12)
            for axis in range(0, axes, 2):
                x, y = gather_pairs(anchors[axis // 2], ends, at)
                x, y = x - own[axis], y - own[axis + 1]
                store(offsets, axis * WIDTH, x)
                store(offsets, (axis + 1) * WIDTH, y)
                squared += x * x + y * y
            odds = _odds(squared, a, b)
            pull = load(weights, at) * (2 * b * pulls) * (odds / (1 + odds)) / squared
            degree, stiffness = degree + load(weights, at), stiffness + pull
            for lane in range(0, axes * WIDTH, WIDTH):
                store(forces, lane, load(forces, lane) + pull * load(offsets, lane))
        samples = sample_rate * total(degree)
        draws = int(samples / WIDTH + 0.5) if samples > WIDTH else 1
        for draw in range(draws):
            at = _draw(_draw(salt, 2**32) + (keys[i] << 32) + draw, length - WIDTH)
            squared = splat(1e-12)
            for axis in range(axes):
                away = own[axis] - load(pool, axis * length + at)
                store(offsets, axis * WIDTH, away)
                squared += away * away
            push = 2 * b * strength / (0.001 + squared) / (1 + _odds(squared, a, b))
            for lane in range(0, axes * WIDTH, WIDTH):
                clipped = maximum(minimum(push * load(offsets, lane), 4), -4)
                store(forces, lane, load(forces, lane) + clipped * (samples / (draws * WIDTH)))
        # All of a point's edges act at once, so a plain step would overshoot. This implicit one
        # takes the point at most to the weighted mean of its neighbours.
        step = rate / (1 + rate * total(stiffness))
        for axis in range(axes):
            place = (axis // 2, i, axis % 2)
            velocities[place] = momentum * velocities[place] + step * total(
                load(forces, axis * WIDTH)
            )
            positions[place] = own[axis] + velocities[place]
