"""Array types, and the check that every matrix passes at the public edge."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vicinal.errors import VicinalError

Array = NDArray[Any]
Floats = NDArray[np.float32]
Indices = NDArray[np.int32]

_CHECKED_AT_ONCE = 1 << 20  # values


def as_matrix(values: ArrayLike, name: str = "vectors", *, allow_zero_rows: bool = True) -> Array:
    """Return `values` as a finite, real, two-dimensional array, without copying where possible."""
    try:
        matrix = np.asarray(values)
        if matrix.dtype == object:
            matrix = matrix.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise VicinalError(f"{name} must be numbers in rows of one length: {error}") from None
    if matrix.dtype.kind not in "biuf":
        raise VicinalError(f"{name} must hold real numbers, not {matrix.dtype}.")
    if matrix.ndim != 2:
        raise VicinalError(f"{name} must have the shape (rows, columns); got {matrix.shape}.")
    if 0 in matrix.shape:
        raise VicinalError(f"{name} has no {'columns' if len(matrix) else 'rows'}.")
    step = max(1, _CHECKED_AT_ONCE // matrix.shape[1])
    for start in range(0, len(matrix), step):
        block = matrix[start : start + step]
        if block.dtype.kind == "f" and not np.isfinite(block).all():
            row = start + np.isfinite(block).all(axis=1).argmin()
            raise VicinalError(f"Row {row} of {name} holds NaN or infinity. Mend or remove it.")
        if not allow_zero_rows and not (directed := block.any(axis=1)).all():
            raise VicinalError(
                f"Row {start + directed.argmin()} of {name} is all zeros, so it has no cosine "
                "with anything. Remove it, or use the euclidean metric."
            )
    return matrix


def unit_rows(matrix: Array) -> Floats:
    """Scale each row to length 1. A row of zeros stays as it is."""
    unit = np.empty(matrix.shape, np.float32)
    step = max(1, _CHECKED_AT_ONCE // 16 // matrix.shape[1])
    for start in range(0, len(matrix), step):
        block = matrix[start : start + step].astype(np.float64, order="C")
        if matrix.dtype.itemsize > 4:  # squares of doubles can overflow
            block /= np.maximum(np.abs(block).max(axis=1, keepdims=True), 1e-300)
        lengths = np.sqrt(np.einsum("ij,ij->i", block, block))
        unit[start : start + step] = block / np.maximum(lengths, 1e-300)[:, None]
    return unit


def signed_power(values: Array, exponent: float = 0.5) -> Array:
    """Damps the few large values that would otherwise decide every comparison."""
    floats = values * np.float32(1)  # abs() overflows on the lowest integer
    result: Array = np.sign(floats) * np.abs(floats) ** exponent
    return result
