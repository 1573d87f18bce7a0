"""Gradient steps with momentum and a gain for each coordinate (Jacobs' delta-bar-delta)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vicinal.arrays import Floats, Indices
from vicinal.compiled.jit import kernel

_LONGEST_STEP = np.float32(5)  # map units; keeps an unstable point from flying off


@dataclass(frozen=True)
class Motion:
    """Positions under descent. The arrays change in place."""

    positions: Floats
    velocities: Floats
    gains: Floats

    @classmethod
    def at_rest(cls, positions: Floats) -> "Motion":
        return cls(positions, np.zeros_like(positions), np.ones_like(positions))

    def reordered(self, order: Indices) -> "Motion":
        return Motion(
            *(a.take(order, axis=1) for a in (self.positions, self.velocities, self.gains))
        )

    def step(self, pull: Floats, push: Floats, rates: tuple[float, float], momentum: float) -> None:
        """Move along `rates[0] * pull + rates[1] * push`."""
        arrays = (self.positions, self.velocities, self.gains, pull, push)
        flat: list[Any] = [array.reshape(-1) for array in arrays]
        _step(*flat, *np.array([*rates, momentum], np.float32))


@kernel
def _step(
    positions: Floats,
    velocities: Floats,
    gains: Floats,
    pull: Floats,
    push: Floats,
    pull_rate: np.float32,
    push_rate: np.float32,
    momentum: np.float32,
) -> None:
    for i in range(len(positions)):
        force = pull_rate * pull[i] + push_rate * push[i]
        raised, lowered = gains[i] + np.float32(0.2), gains[i] * np.float32(0.8) + np.float32(0.01)
        gains[i] = raised if force * velocities[i] > 0 else lowered
        velocity = momentum * velocities[i] + gains[i] * force
        velocities[i] = min(max(velocity, -_LONGEST_STEP), _LONGEST_STEP)
        positions[i] += velocities[i]
