"""Each transform as the arrays that it learns and one function that applies them.

The estimators and a collection's stored chain are both made of these.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from vicinal.arrays import Array, Floats, signed_power, unit_rows
from vicinal.transforms.principal import column_means, principal, row_blocks

Fitted = dict[str, Array]  # any of mean and matrix


class Step(NamedTuple):
    fit: Callable[[Array, Any], Fitted]  # from the rows and the step's one setting
    finish: Callable[[Array, Any], Array]  # after the mean is subtracted and the matrix applied

    def apply(self, vectors: Array, setting: Any, fitted: Fitted) -> Floats:
        width = fitted["matrix"].shape[1] if "matrix" in fitted else vectors.shape[1]
        result = np.empty((len(vectors), width), np.float32)
        for rows in row_blocks(vectors):
            block = vectors[rows] - fitted["mean"] if "mean" in fitted else vectors[rows]
            if "matrix" in fitted:
                block = block.astype(np.float32) @ fitted["matrix"]
            result[rows] = self.finish(block, setting)
        return result


def _nothing(_vectors: Array, _setting: Any) -> Fitted:
    return {}


def _center(vectors: Array, _setting: Any) -> Fitted:
    return {"mean": column_means(vectors)}


def _pca(vectors: Array, count: int | None, power: int = 0) -> Fitted:
    mean, axes, deviations = principal(vectors, count)
    return {"mean": mean, "matrix": np.ascontiguousarray(axes.T / deviations**power, np.float32)}


def _binary(vectors: Array, bits: int | None) -> Fitted:
    """Signs about the mean or, for a number of bits, iterative quantisation (Gong and Lazebnik)."""
    if bits is None:
        return _center(vectors, None)
    fitted, rng = _pca(vectors, bits), np.random.default_rng(0)
    sample = vectors[np.sort(rng.permutation(len(vectors))[:10_000])]
    scores = STEPS["pca"].apply(sample, bits, fitted)
    rotation = np.linalg.qr(rng.standard_normal((scores.shape[1],) * 2, np.float32))[0]
    for _ in range(30):
        left, _, right = np.linalg.svd(scores.T @ np.sign(scores @ rotation))
        rotation = left @ right
    return {"mean": fitted["mean"], "matrix": fitted["matrix"] @ rotation}


STEPS = {
    "l2": Step(_nothing, lambda block, _: unit_rows(block)),
    "center": Step(_center, lambda block, _: block),
    "pca": Step(_pca, lambda block, _: block),
    "whiten": Step(
        lambda vectors, count: _pca(vectors, count, 1), lambda block, _: unit_rows(block)
    ),
    "power": Step(_nothing, signed_power),
    "binary": Step(_binary, lambda block, _: np.where(block > 0, 1, -1)),
}
