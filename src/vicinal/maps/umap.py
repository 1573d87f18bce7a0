"""UMAP (McInnes, Healy and Melville, 2018) as an estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from vicinal.arrays import Floats
from vicinal.errors import VicinalError, require_count, require_positive
from vicinal.maps.affinities import fuzzy_weights
from vicinal.maps.attraction import Edges
from vicinal.maps.estimator import Callback, PlacingMap, Seed
from vicinal.maps.graph import symmetric_graph
from vicinal.maps.placing import most_central
from vicinal.maps.positions import pack, strip_order, unpack
from vicinal.maps.sampling import Sampling, fit_curve
from vicinal.neighbors.search import Neighbors
from vicinal.progress import notice

_START_SPREAD = 3.0
_EPOCHS = 500
_PLACING_EPOCHS = 60


class UMAP(PlacingMap):
    """A UMAP map, with the parameter names of umap-learn's `UMAP`.

    Args:
        n_neighbors: The size of a neighbourhood, the point included. Higher shows larger structure.
        n_components: Up to 100.
        min_dist: How closely points may pack.
        spread: The scale of the map; at least `min_dist`.
        a: With `b`, sets the map's similarity directly, in place of `min_dist` and `spread`.
        b: See `a`.
        metric: "euclidean", "cosine", or "precomputed" for a square matrix of distances, a sparse
            neighbour graph, or the result of `vicinal.knn`.
        n_epochs: 500 by default.
        learning_rate: The rate at the start. It falls to 0.
        init: "pca", "spectral", "random", or positions (n, n_components). "auto" is "pca" for
            vectors and "spectral" for distances.
        repulsion_strength: The weight of a negative sample.
        negative_sample_rate: Negative samples for each unit of edge weight.
        callback: Called as `callback(epoch, positions)` every 10 epochs. A true result stops it.
        verbose: Show a progress bar.
        random_state: A seed. One seed gives one map, whatever the number of threads.
        n_jobs: Threads. By default, all cores.

    Attributes:
        embedding_: The positions, (n, n_components) float32. Equal rows share a position.
        n_iter_: Epochs run.

    >>> UMAP(n_neighbors=5, random_state=0).fit_transform(np.eye(20)).shape
    (20, 2)
    """

    _most_components = 100

    def __init__(
        self,
        n_neighbors: int = 15,
        n_components: int = 2,
        *,
        min_dist: float = 0.1,
        spread: float = 1.0,
        a: float | None = None,
        b: float | None = None,
        metric: str = "euclidean",
        n_epochs: int | None = None,
        learning_rate: float = 1.0,
        init: str | ArrayLike = "auto",
        repulsion_strength: float = 1.0,
        negative_sample_rate: int = 5,
        callback: Callback | None = None,
        verbose: int = 0,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_components = n_components
        self.min_dist = min_dist
        self.spread = spread
        self.a = a
        self.b = b
        self.metric = metric
        self.n_epochs = n_epochs
        self.learning_rate = learning_rate
        self.init = init
        self.repulsion_strength = repulsion_strength
        self.negative_sample_rate = negative_sample_rate
        self.callback = callback
        self.verbose = verbose
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: object = None) -> Self:
        """Map the rows of `X` (n, d) to `embedding_` (n, n_components)."""
        if y is not None:  # pipelines pass labels, and umap-learn would draw by them
            notice("This UMAP is unsupervised: the labels do not shape the map.")
        return super().fit(X)

    def _check(self, count: int) -> None:
        require_count("n_neighbors", self.n_neighbors, least=2)
        require_count("negative_sample_rate", self.negative_sample_rate, least=0)
        if self.n_epochs is not None:
            require_count("n_epochs", self.n_epochs)
        for name in ("spread", "learning_rate", *(() if self.a is self.b is None else "ab")):
            require_positive(name, getattr(self, name))
        for name in ("min_dist", "repulsion_strength"):
            require_positive(name, getattr(self, name), or_zero=True)
        if self.min_dist > self.spread:
            raise VicinalError(
                f"min_dist must not exceed spread ({self.spread}); got {self.min_dist}."
            )

    def _fit(self) -> Floats:
        count = len(self._rows.kept)
        curve = (self.a, self.b) if self.a and self.b else fit_curve(self.spread, self.min_dist)
        self._sampling = Sampling(
            *curve, self.repulsion_strength, self.negative_sample_rate, self._seed
        )
        if count == 1:
            return np.zeros((1, self.n_components), np.float32)
        indices, distances = self._rows.neighbors(self.n_neighbors - 1)
        size = indices.shape[1] + 1
        if size < self.n_neighbors:
            notice(f"n_neighbors={self.n_neighbors} is more than the input has; using {size}.")
        graph = symmetric_graph(indices, fuzzy_weights(distances, size), overlap=1)
        start = pack(self._start(graph, _START_SPREAD))
        order = strip_order(start)
        positions, rank = start.take(order, axis=1), np.argsort(order)
        length = self.n_epochs or _EPOCHS
        edges, keys = Edges.of(graph, order), np.arange(count)
        epochs = self._sampling.epochs(edges, positions, keys, length, self.learning_rate)
        return self._follow(epochs, length, lambda: unpack(positions, self.n_components)[rank])

    def _place(self, neighbors: Neighbors, fitted: Floats) -> Floats:
        weights = fuzzy_weights(neighbors.distances, neighbors.indices.shape[1])
        positions = pack(most_central(neighbors, weights, fitted))
        edges = Edges.from_lists(neighbors.indices, weights)
        rate = self.learning_rate / 20
        keys = neighbors.indices[:, 0].astype(np.int64)  # the same alone and in a batch
        for _ in self._sampling.epochs(edges, positions, keys, _PLACING_EPOCHS, rate, pack(fitted)):
            pass
        return unpack(positions, self.n_components)

    @property
    def _placing_neighbors(self) -> int:
        return self.n_neighbors
