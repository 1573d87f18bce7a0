"""Chooses between exact and mesh repulsion."""

from collections.abc import Callable
from dataclasses import dataclass

from vicinal.arrays import Array, Floats
from vicinal.errors import VicinalError, require_choice
from vicinal.maps.mesh import Field
from vicinal.maps.pairs import push_exactly

METHODS = ("auto", "exact", "mesh")
MOST_EXACT = 50_000
_FEWEST_FOR_MESH = 3_000  # below this, all pairs are quicker


@dataclass(frozen=True)
class Repulsion:
    dimensions: int
    dof: float
    exact: bool

    @classmethod
    def choose(cls, method: str, count: int, dimensions: int, dof: float) -> "Repulsion":
        require_choice("method", method, METHODS)
        if method == "mesh" and dimensions == 3:
            raise VicinalError('The mesh has at most two dimensions. Use method="auto".')
        exact = method == "exact" or dimensions == 3
        if exact and count > MOST_EXACT:
            raise VicinalError(
                f"Exact repulsion, which three dimensions need, takes at most {MOST_EXACT:,} rows; "
                f'got {count:,}. Map a sample, or use two dimensions with method="auto".'
            )
        return cls(dimensions, dof, exact or (method == "auto" and count < _FEWEST_FOR_MESH))

    def from_points(
        self, sources: Floats, spacing: float, border: float = 0.0
    ) -> Callable[[Floats, Floats], Array]:
        """A function that writes the push of `sources` on positions and returns their sums of w."""
        if self.exact:
            return lambda positions, out: push_exactly(positions, sources, self.dof, out)
        # A heavy tail comes with a narrow peak, and a line of nodes costs next to nothing.
        spacing *= min(1.0, self.dof) ** 0.5 / (4 if self.dimensions == 1 else 1)
        field = Field.of(sources[0], self.dof, spacing, (border, border * (self.dimensions - 1)))

        def push(positions: Floats, out: Floats) -> Array:
            sums = field.push(positions[0], out[0])
            out[0, :, self.dimensions :] = 0  # rounding must not lift points off their line
            return sums

        return push
