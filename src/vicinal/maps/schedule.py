"""What t-SNE's descent does at each step.

Three things do in 300 steps what usually takes 750 or 1,000. Exaggeration fades out instead of
ending at once. While it fades, the whole map is stretched, where the gradient would have to shove
each cluster outward a little at a time. And the main stages use four times the usual rate.
The large-scale arrangement settles first and needs little precision, so the early stages also use
a thinned graph, and all but the last a coarse mesh.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class _Stage(NamedTuple):
    steps: int
    early: tuple[float, float]  # from the first step to the last; 1 is early exaggeration, 0 final
    rate: float
    momentum: float
    detail: float  # see Edges.of
    spacing: float  # of the mesh, in map units


_STAGES = (
    _Stage(85, (1, 1), 1.0, 0.8, 40, 1.0),
    _Stage(25, (1, 0), 1.0, 0.8, 40, 1.0),
    _Stage(60, (0, 0), 4.0, 0.9, 64, 1.0),
    _Stage(110, (0, 0), 4.0, 0.9, 256, 1.0),
    _Stage(20, (0, 0), 1.5, 0.7, 256, 0.5),
)
DEFAULT_STEPS = sum(stage.steps for stage in _STAGES)
# The stretch over the whole fade is the fall in exaggeration to this power, and at most 9. More
# throws loosely tied clusters too far out; less lets large clusters swell into the gaps.
_STRETCH_POWER, _MOST_STRETCH = 0.885, 9.0


def usual_steps(rows: int) -> int:
    """A very large map has further to spread: 300 steps up to 100,000 rows, 450 at a million."""
    return round(DEFAULT_STEPS * (1 + max(0.0, math.log10(rows / 100_000)) / 2))


class Step(NamedTuple):
    exaggeration: float
    rate: float
    momentum: float
    stretch: float
    detail: float
    spacing: float


@dataclass(frozen=True)
class Schedule:
    """A rate of 1 moves a point to the mean of its neighbours.

    A given `rate` replaces the stages' own, and the map is then left to grow by itself.
    """

    early_exaggeration: float = 12.0
    exaggeration: float = 1.0
    rate: float | None = None

    def steps(self, count: int = DEFAULT_STEPS, *, from_start: bool = True) -> list[Step]:
        """The stages fitted into `count` steps; on a finished map, only the last two stages."""
        stages = _STAGES if from_start else _STAGES[-2:]
        ends = np.cumsum([0] + [stage.steps for stage in stages])
        fall = max(1.0, self.early_exaggeration / self.exaggeration) if self.rate is None else 1.0
        whole_stretch = min(fall**_STRETCH_POWER, _MOST_STRETCH)
        steps = []
        for stage, length in zip(stages, np.diff(np.rint(ends * count / ends[-1])), strict=True):
            first, last = stage.early
            for early in np.linspace(first, last, int(length)).tolist():
                factor = self.early_exaggeration**early * self.exaggeration ** (1 - early)
                rate = stage.rate / factor if self.rate is None else self.rate
                stretch = whole_stretch ** ((first - last) / length)
                steps.append(
                    Step(factor, rate, stage.momentum, stretch, stage.detail, stage.spacing)
                )
        return steps
