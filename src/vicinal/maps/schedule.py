"""What t-SNE's descent does at each step.

The large-scale arrangement settles first and needs little precision, so the early stages use a
thinned graph and a coarse mesh. Exaggeration fades out instead of ending at once, and the rate is
three times the usual one; together they do in about 350 steps what usually takes 750 or 1,000.
"""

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
    _Stage(60, (1, 1), 1.0, 0.9, 24, 1.0),
    _Stage(60, (1, 0), 1.0, 0.9, 24, 1.0),
    _Stage(100, (0, 0), 3.0, 0.9, 64, 1.0),
    _Stage(100, (0, 0), 3.0, 0.9, 192, 1.0),
    _Stage(30, (0, 0), 1.5, 0.7, 192, 0.5),
)
DEFAULT_STEPS = sum(stage.steps for stage in _STAGES)


class Step(NamedTuple):
    exaggeration: float
    rate: float
    momentum: float
    detail: float
    spacing: float


@dataclass(frozen=True)
class Schedule:
    """`rate`, if given, replaces the stages' own. 1 moves a point to the mean of its neighbours."""

    early_exaggeration: float = 12.0
    exaggeration: float = 1.0
    rate: float | None = None

    def steps(self, count: int = DEFAULT_STEPS, *, from_start: bool = True) -> list[Step]:
        """The stages stretched to `count` steps; on a finished map, only the last two stages."""
        stages = _STAGES if from_start else _STAGES[-2:]
        ends = np.cumsum([0] + [stage.steps for stage in stages])
        steps = []
        for stage, length in zip(stages, np.diff(np.rint(ends * count / ends[-1])), strict=True):
            for early in np.linspace(*stage.early, int(length)).tolist():
                factor = self.early_exaggeration**early * self.exaggeration ** (1 - early)
                rate = stage.rate / factor if self.rate is None else self.rate
                steps.append(Step(factor, rate, stage.momentum, stage.detail, stage.spacing))
        return steps
