"""Places new points in a finished t-SNE map, each on its own and without moving the map."""

import numpy as np

from vicinal.arrays import Floats
from vicinal.maps.affinities import gaussian_weights
from vicinal.maps.attraction import Edges
from vicinal.maps.optimiser import Motion
from vicinal.maps.positions import pack, unpack
from vicinal.maps.repulsion import Repulsion
from vicinal.neighbors.search import Neighbors
from vicinal.parallel import run

NEIGHBORS = 16
_PERPLEXITY = 5.0  # low, because a point between two clusters must choose one
_STEPS = 60
_BORDER = 8.0  # how far outside the map a new point may go


def place(
    neighbors: Neighbors, fitted: Floats, repulsion: Repulsion, exaggeration: float
) -> Floats:
    """Minimise each new point's own KL divergence over the `fitted` points."""
    weights = gaussian_weights(neighbors.distances, [min(_PERPLEXITY, len(fitted) / 2)])
    anchors = pack(fitted)
    motion = Motion.at_rest(pack(most_central(neighbors, weights, fitted)))
    positions = motion.positions
    pull, push = np.zeros_like(positions), np.zeros_like(positions)
    pulling = Edges.from_lists(neighbors.indices, weights).pull(
        positions, anchors, repulsion.dof, pull
    )
    repel = repulsion.from_points(anchors, 0.5, _BORDER)
    low, high = (pack(edge[None]) for edge in (fitted.min(0) - _BORDER, fitted.max(0) + _BORDER))
    for _ in range(_STEPS):
        run(pulling)
        push /= np.maximum(repel(positions, push), 1e-3)[:, None]
        motion.step(pull, push, (0.2, 0.2 / exaggeration), 0.6)
        positions.clip(low, high, out=positions)
    return unpack(positions, repulsion.dimensions)


def most_central(neighbors: Neighbors, weights: Floats, fitted: Floats) -> Floats:
    """The place of the neighbour nearest to the others. A mean could fall between clusters."""
    places = fitted[neighbors.indices[:, :NEIGHBORS]]
    costs = np.where(np.isfinite(neighbors.distances[:, :NEIGHBORS]), 0, np.inf)
    for other in range(places.shape[1]):
        squared = ((places - places[:, other, None]) ** 2).sum(axis=2)
        costs += weights[:, other, None] * np.log1p(squared)
    central: Floats = places[np.arange(len(places)), costs.argmin(axis=1)]
    return central
