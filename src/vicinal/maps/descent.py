"""t-SNE's descent: attraction, repulsion and the optimiser, step after step."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from vicinal.arrays import Array, Floats
from vicinal.maps.attraction import Edges
from vicinal.maps.kernel import similarity
from vicinal.maps.optimiser import Motion
from vicinal.maps.positions import pack, strip_order, unpack
from vicinal.maps.repulsion import Repulsion
from vicinal.maps.schedule import Step
from vicinal.parallel import run

_SMALLEST_SPREAD = 0.01
_JITTER = 1e-3


class Descent:
    """A map on its way down the KL divergence from `affinities`, which are symmetric and sum to 1.

    It can stop after any step, be pickled, and go on to the same result.
    """

    def __init__(
        self, affinities: csr_array, start: Array, repulsion: Repulsion, seed: int
    ) -> None:
        self.affinities, self.repulsion, self.seed = affinities, repulsion, seed
        self.motion = Motion.at_rest(pack(start))
        self.order = np.arange(len(start), dtype=np.int32)  # the point in each row of `motion`
        self.detail = 0.0
        self.steps_taken = 0

    def coordinates(self) -> Floats:
        coordinates = np.empty((len(self.order), self.repulsion.dimensions), np.float32)
        coordinates[self.order] = unpack(self.motion.positions, self.repulsion.dimensions)
        return coordinates

    def take(self, steps: Sequence[Step]) -> Iterator[int]:
        """Take the steps, yielding the count so far after each."""
        for detail, stage in itertools.groupby(steps, lambda step: step.detail):
            if detail != self.detail:
                self._begin_stage(detail)
            edges = Edges.of(self.affinities, self.order, detail, self.seed)
            positions = self.motion.positions
            pull, push = np.zeros_like(positions), np.zeros_like(positions)
            pulling = edges.pull(positions, positions, self.repulsion.dof, pull)
            for step in stage:
                # The FFT does not split well, so it goes first and the attraction runs beside it.
                run([partial(self._repel, step.spacing, push), *pulling])
                rate = step.rate * len(self.order)
                rates = (rate * step.exaggeration, rate / self._normaliser)
                self.motion.step(pull, push, rates, step.momentum)
                if step.stretch != 1:
                    positions *= np.float32(step.stretch)
                self.steps_taken += 1
                if self.steps_taken % 10 == 0:
                    self._hold_open()
                yield self.steps_taken
            del edges, pulling  # before the next stage's are made

    def divergence(self) -> float:
        """KL(P || Q), from every edge of the graph."""
        graph, xy = self.affinities, self.coordinates().astype(np.float64)
        self._repel(0.25, np.empty_like(self.motion.positions))
        divergence = np.log(self._normaliser)
        for start in range(0, len(xy), 4096):
            part = graph[start : start + 4096].tocoo()
            squared = ((xy[part.row + start] - xy[part.col]) ** 2).sum(axis=1)
            w = similarity(squared, self.repulsion.dof)
            divergence += part.data @ np.log(np.maximum(part.data, 1e-30) / np.maximum(w, 1e-300))
        return float(divergence)

    def _repel(self, spacing: float, out: Floats) -> None:
        normaliser = self.repulsion.among(self.motion.positions, spacing, out)
        self._normaliser = max(normaliser, 1e-4 * len(self.order))  # less is lost in rounding

    def _begin_stage(self, detail: float) -> None:
        self.detail = detail
        order = strip_order(self.motion.positions)
        self.order, self.motion = self.order[order], self.motion.reordered(order)
        if self.steps_taken:
            # Exaggeration can press a cluster into one float32 value, which no force would part.
            rng = np.random.default_rng([self.seed, self.steps_taken])
            noise = rng.standard_normal((len(order), self.repulsion.dimensions), np.float32)
            self.motion.positions[:] += pack(noise * _JITTER * min(1, self.motion.positions.std()))

    def _hold_open(self) -> None:
        """Centre the map. Exaggeration shrinks a small one without end; keep its shape instead."""
        positions = self.motion.positions
        for plane in positions:
            for axis in plane.T:
                axis -= axis.mean()
        reach = max(float(positions.max()), 1e-20)
        if reach < _SMALLEST_SPREAD:
            positions *= _SMALLEST_SPREAD / reach
