"""t-SNE (van der Maaten and Hinton, 2008) as an estimator."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.utils.validation import check_is_fitted

from vicinal.arrays import Floats
from vicinal.errors import VicinalError, require_count, require_positive
from vicinal.maps import placing
from vicinal.maps.affinities import joint_affinities, usable_perplexities
from vicinal.maps.descent import Descent
from vicinal.maps.estimator import Callback, PlacingMap, Seed
from vicinal.maps.repulsion import Repulsion
from vicinal.maps.schedule import Schedule, Step, usual_steps
from vicinal.neighbors.search import Neighbors
from vicinal.parallel import threads

_START_SPREAD = 0.1
_STEPS_AT_GIVEN_RATE = 1000  # the short schedule relies on its own high rate


class TSNE(PlacingMap):
    """A t-SNE map, with the parameter names of scikit-learn's `TSNE`.

    Args:
        n_components: 1, 2 or 3. Three dimensions use exact repulsion, up to 50,000 rows.
        perplexity: The effective number of neighbours, or several such numbers to be averaged.
            Higher shows larger structure, and costs more.
        early_exaggeration: The factor on attraction at the start.
        exaggeration: The factor on attraction at the end. Near 4 the map is like UMAP's; below 1
            clusters swell.
        dof: The kernel's degrees of freedom. Below 1, heavier tails split clusters more finely.
        learning_rate: "auto", or a fixed rate on scikit-learn's scale.
        max_iter: The number of steps: by default 300, rising above 100,000 rows to 450 at a
            million; or 1,000 with a fixed learning rate.
        metric: "euclidean", "cosine", or "precomputed" for a square matrix of distances, a sparse
            neighbour graph, or the result of `vicinal.knn`.
        init: "pca", "spectral", "random", or positions (n, n_components). "auto" is "pca" for
            vectors and "spectral" for distances.
        method: The repulsion: "exact", "mesh", or "auto" for the quicker.
        callback: Called as `callback(step, positions)` every 10 steps. A true result stops the fit.
        verbose: Show a progress bar.
        random_state: A seed. One seed gives one map, whatever the number of threads.
        n_jobs: Threads. By default, all cores.

    Attributes:
        embedding_: The positions, (n, n_components) float32. Equal rows share a position.
        kl_divergence_: The cost that remains.
        n_iter_: Steps taken.

    >>> TSNE(perplexity=5, random_state=0).fit_transform(np.eye(20)).shape
    (20, 2)
    """

    _steps: list[Step]

    def __init__(
        self,
        n_components: int = 2,
        *,
        perplexity: float | Sequence[float] = 30.0,
        early_exaggeration: float = 12.0,
        exaggeration: float = 1.0,
        dof: float = 1.0,
        learning_rate: float | str = "auto",
        max_iter: int | None = None,
        metric: str = "euclidean",
        init: str | ArrayLike = "auto",
        method: str = "auto",
        callback: Callback | None = None,
        verbose: int = 0,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.perplexity = perplexity
        self.early_exaggeration = early_exaggeration
        self.exaggeration = exaggeration
        self.dof = dof
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.metric = metric
        self.init = init
        self.method = method
        self.callback = callback
        self.verbose = verbose
        self.random_state = random_state
        self.n_jobs = n_jobs

    def resume(self, steps: int | None = None) -> Self:
        """Finish a fit that the callback stopped or, given `steps`, refine the map further.

        Further steps use the current `exaggeration` and `learning_rate`; see `set_params`.
        """
        check_is_fitted(self)
        if steps is not None:
            require_count("steps", steps)
            self._check(len(self.embedding_))
            self._steps = self._steps[: self.n_iter_] + self._schedule().steps(
                steps, from_start=False
            )
        with threads(self.n_jobs):
            self.embedding_ = self._descend()[self._rows.inverse]
        return self

    @property
    def kl_divergence_(self) -> float:
        check_is_fitted(self)
        with threads(self.n_jobs):
            return self._descent.divergence() if len(self._rows.kept) > 1 else 0.0

    def _check(self, count: int) -> None:
        if np.size(self.perplexity) == 0:
            raise VicinalError("perplexity must be a number, or a list of at least one.")
        for perplexity in np.ravel(self.perplexity).tolist():
            require_positive("perplexity", perplexity)
        for name in ("early_exaggeration", "exaggeration", "dof"):
            require_positive(name, getattr(self, name))
        if self.learning_rate != "auto":
            require_positive("learning_rate", self.learning_rate)
        if self.max_iter is not None:
            require_count("max_iter", self.max_iter)
        self._repulsion(count)

    def _repulsion(self, count: int) -> Repulsion:
        return Repulsion.choose(self.method, count, self.n_components, float(self.dof))

    def _schedule(self) -> Schedule:
        # scikit-learn's gradient has a factor of 4, and its affinities sum to 1.
        auto = isinstance(self.learning_rate, str)
        rate = None if auto else 4 * float(self.learning_rate) / len(self._rows.kept)
        return Schedule(self.early_exaggeration, self.exaggeration, rate)

    def _fit(self) -> Floats:
        count = len(self._rows.kept)
        self._steps = []
        affinities, start = csr_array((1, 1)), np.zeros((1, self.n_components))
        if count > 1:
            wanted = np.ravel(self.perplexity).tolist()
            neighbors = self._rows.neighbors(max(3, int(3 * max(wanted))))
            affinities = joint_affinities(neighbors, usable_perplexities(wanted, neighbors))
            del neighbors
            # Without an exaggerated phase, a given start may be as wide as a finished map.
            refining = self.early_exaggeration <= self.exaggeration
            start = self._start(
                affinities, _START_SPREAD, 30 + count**0.5 / 4 if refining else None
            )
            usual = usual_steps(count) if self.learning_rate == "auto" else _STEPS_AT_GIVEN_RATE
            self._steps = self._schedule().steps(self.max_iter or usual)
        self._descent = Descent(affinities, start, self._repulsion(count), self._seed)
        return self._descend()

    def _descend(self) -> Floats:
        steps = self._steps[self.n_iter_ :] if len(self._rows.kept) > 1 else []
        return self._follow(self._descent.take(steps), len(steps), self._descent.coordinates)

    @property
    def _placing_neighbors(self) -> int:
        return placing.NEIGHBORS

    def _place(self, neighbors: Neighbors, fitted: Floats) -> Floats:
        return placing.place(neighbors, fitted, self._descent.repulsion, self.exaggeration)
