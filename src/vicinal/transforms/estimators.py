"""The transforms as scikit-learn estimators. All work in blocks, so a memmap may exceed RAM."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, TransformerTags
from sklearn.utils.validation import check_is_fitted

from vicinal.arrays import Array
from vicinal.conventions import validated
from vicinal.errors import require_count, require_positive
from vicinal.transforms.steps import STEPS


class _Transform(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    _step: ClassVar[str]

    def fit(self, X: Any, y: object = None) -> Self:
        """Learn from the rows of `X` (n, d), at best other rows than those to be searched."""
        X = validated(self, X, reset=True, sparse=False)
        self.fitted_ = STEPS[self._step].fit(X, self._setting())
        self._n_features_out = self._apply(X[:1]).shape[1]
        return self

    def transform(self, X: Any) -> Array:
        """The rows of `X` (m, d), transformed, as float32."""
        check_is_fitted(self)
        return self._apply(validated(self, X, reset=False, sparse=False))

    def _apply(self, vectors: Array) -> Array:
        return STEPS[self._step].apply(vectors, self._setting(), self.fitted_)

    def _setting(self) -> float | None:
        return None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags(preserves_dtype=["float32"])
        return tags


def _count(name: str, value: int | None) -> int | None:
    if value is not None:
        require_count(name, value)
    return value


class L2(_Transform):
    """Scales each row to length 1."""

    _step = "l2"


class Centering(_Transform):
    """Subtracts the mean of the fitted rows."""

    _step = "center"


class PCA(_Transform):
    """Projects on the leading principal axes: `n_components`, or all in which the rows vary."""

    _step = "pca"

    def __init__(self, n_components: int | None = None) -> None:
        self.n_components = n_components

    def _setting(self) -> int | None:
        return _count("n_components", self.n_components)


class Whitening(PCA):
    """PCA, then equal variance along each axis, then length 1 (Jégou and Chum, 2012).

    >>> rows = np.random.default_rng(0).normal(size=(200, 16))
    >>> Whitening(n_components=4).fit(rows[:150]).transform(rows[150:]).shape
    (50, 4)
    """

    _step = "whiten"


class SignedPower(_Transform):
    """Turns each value x into sign(x) * |x| ** `exponent`."""

    _step = "power"

    def __init__(self, exponent: float = 0.5) -> None:
        self.exponent = exponent

    def _setting(self) -> float:
        require_positive("exponent", self.exponent)
        return self.exponent


class BinaryCodes(_Transform):
    """One bit for each column's side of its mean, or `n_bits` by iterative quantisation.

    Bits come as -1 and 1, so that cosine and Euclidean distance rank as Hamming distance does.
    With `packed`, they come eight to a uint8.
    """

    _step = "binary"

    def __init__(self, n_bits: int | None = None, *, packed: bool = False) -> None:
        self.n_bits = n_bits
        self.packed = packed

    def _setting(self) -> int | None:
        return _count("n_bits", self.n_bits)

    def _apply(self, vectors: Array) -> Array:
        signs = super()._apply(vectors)
        return np.packbits(signs > 0, axis=1) if self.packed else signs
