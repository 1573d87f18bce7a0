"""What the neighbour embeddings share as scikit-learn estimators."""

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, TransformerTags, check_random_state
from sklearn.utils.validation import check_is_fitted

from vicinal.arrays import Array, Floats
from vicinal.conventions import validated
from vicinal.errors import VicinalError, require_choice, require_count
from vicinal.maps import start
from vicinal.maps.precomputed import PrecomputedRows, neighbor_matrix
from vicinal.maps.rows import DenseRows, Rows, SparseRows
from vicinal.neighbors.frame import METRICS
from vicinal.neighbors.search import Neighbors
from vicinal.parallel import threads
from vicinal.progress import progress

Callback = Callable[[int, Floats], object]
Seed = int | np.random.RandomState | None
CALLBACK_EVERY = 10  # steps


class NeighborMap(ClassNamePrefixFeaturesOutMixin, BaseEstimator):
    """Reads the input, maps its distinct rows with `_fit`, and gives copies their row's place."""

    _most_components = 3

    n_components: int
    metric: str
    init: str | ArrayLike
    random_state: Seed
    n_jobs: int | None
    verbose: int
    callback: Callback | None

    def fit(self, X: Any, y: object = None) -> Self:
        """Map the rows of `X` (n, d) to `embedding_` (n, n_components)."""
        require_count("n_components", self.n_components)
        if self.n_components > self._most_components:
            raise VicinalError(
                f"n_components must be at most {self._most_components}; got {self.n_components}."
            )
        require_choice("metric", self.metric, (*METRICS, "precomputed"))
        if isinstance(self.init, str):
            require_choice("init", self.init, start.NAMES)
            if self.init == "pca" and self.metric == "precomputed":
                raise VicinalError('init="pca" needs vectors. With distances, use "spectral".')
        if self.callback is not None and not callable(self.callback):
            raise VicinalError(f"callback must be a function; got {self.callback!r}.")
        X = self._validated(X, reset=True)
        self._check(X.shape[0])
        try:
            self._seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        except ValueError as error:
            raise VicinalError(f"{error}; got {self.random_state!r}.") from None
        self._n_features_out, self.n_iter_ = self.n_components, 0
        with threads(self.n_jobs):
            self._rows: Rows
            if self.metric == "precomputed":
                self._rows = PrecomputedRows(X)
            else:
                self._rows = (SparseRows if issparse(X) else DenseRows)(X, self.metric)
            self.embedding_: Floats = self._fit()[self._rows.inverse]
        return self

    def fit_transform(self, X: Any, y: object = None) -> Floats:
        """Map the rows of `X` (n, d), and return their positions (n, n_components)."""
        return self.fit(X, y).embedding_

    def _check(self, count: int) -> None:
        """Refuse a bad option, or too many rows, before any work."""
        raise NotImplementedError

    def _fit(self) -> Floats:
        raise NotImplementedError

    def _validated(self, X: Any, *, reset: bool) -> Any:
        if isinstance(X, Neighbors):
            if self.metric != "precomputed":
                raise VicinalError('A neighbour graph needs metric="precomputed".')
            X = neighbor_matrix(X, len(X.indices) if reset else self.n_features_in_)
        return validated(self, X, reset=reset, sparse=True)

    def _start(self, graph: csr_array, spread: float, widest: float | None = None) -> Array:
        """A start of the given `spread`. The user's own is only shrunk, to `widest` if given."""
        rows, shape = self._rows, (len(self._rows.kept), self.n_components)
        noise = np.random.default_rng(self._seed).standard_normal(shape)
        if not isinstance(self.init, str):
            given = start.given_start(self.init, (len(rows.inverse), shape[1]), widest or spread)[
                rows.kept
            ]
            # Points that start at one spot, or on one line, would stay there.
            return given + noise * 1e-5 * (given.std() or 1)
        if self.init == "random":
            return noise * spread
        if self.init == "spectral" or rows.points is None:
            return (start.spectral_start(graph, shape[1]) + 0.01 * noise) * spread
        return (start.pca_start(rows.points, shape[1]) + 0.01 * noise) * spread

    def _follow(
        self, steps: Iterator[int], count: int, coordinates: Callable[[], Floats]
    ) -> Floats:
        """Run an optimiser's steps, with the bar and the callback, and return where it ends."""
        with progress(type(self).__name__, count, show=bool(self.verbose)) as advance:
            for self.n_iter_ in steps:
                advance(1)
                if self.callback is None or self.n_iter_ % CALLBACK_EVERY:
                    continue
                if self.callback(self.n_iter_, coordinates()[self._rows.inverse]):
                    break
        return coordinates()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "embedding_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags


class PlacingMap(TransformerMixin, NeighborMap):
    """A map in which `_place` can put new rows, given their `_placing_neighbors` nearest."""

    def fit_transform(self, X: Any, y: object = None) -> Floats:
        """Map the rows of `X` (n, d), and return their positions (n, n_components)."""
        return NeighborMap.fit_transform(self, X, y)

    def transform(self, X: Any) -> Floats:
        """Place the rows of `X` (m, d) in the fitted map, which does not move."""
        check_is_fitted(self)
        X = self._validated(X, reset=False)
        with threads(self.n_jobs):
            neighbors = self._rows.neighbors_of(X, self._placing_neighbors)
            fitted = self.embedding_[self._rows.kept]
            placed: Floats = fitted[neighbors.indices[:, 0]]
            new = neighbors.distances[:, 0] > 0  # a row that the map has seen keeps its place
            if new.any() and len(fitted) > 1:
                placed[new] = self._place(Neighbors(*(part[new] for part in neighbors)), fitted)
        return placed

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags(preserves_dtype=["float32"])
        return tags

    @property
    def _placing_neighbors(self) -> int:
        raise NotImplementedError

    def _place(self, neighbors: Neighbors, fitted: Floats) -> Floats:
        raise NotImplementedError
