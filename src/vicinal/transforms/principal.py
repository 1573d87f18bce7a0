"""Principal axes, found a block of rows at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vicinal.arrays import Array
from vicinal.errors import VicinalError
from vicinal.progress import notice

_BLOCK_VALUES = 2**22
_LARGEST_EXACT = 4096  # the side of a matrix that is decomposed whole


class Principal(NamedTuple):
    mean: Array
    axes: Array  # (count, columns)
    deviations: Array  # along each axis, largest first


def row_blocks(vectors: Array) -> Iterator[slice]:
    step = max(256, _BLOCK_VALUES // vectors.shape[1])
    return (slice(start, start + step) for start in range(0, len(vectors), step))


def column_means(vectors: Array) -> Array:
    means: Array = vectors.mean(axis=0, dtype=np.float64)
    return means


def principal(vectors: Array, count: int | None) -> Principal:
    """The leading `count` axes, or all. Those along which the rows do not vary are dropped."""
    rows, columns = vectors.shape
    mean = column_means(vectors)

    def centred() -> Iterator[Array]:
        return (vectors[block] - mean for block in row_blocks(vectors))

    if columns <= min(rows, _LARGEST_EXACT):
        basis = None
    elif rows <= _LARGEST_EXACT:  # the rows span all that matters
        basis = np.linalg.qr((vectors - mean).T)[0]
    elif count is None or count > _LARGEST_EXACT // 2:
        raise VicinalError(
            f"For {rows:,} rows of {columns:,} columns, ask for at most {_LARGEST_EXACT // 2:,} "
            "components."
        )
    else:  # subspace iteration
        basis = np.random.default_rng(0).standard_normal((columns, 2 * count + 20))
        for _ in range(4):
            basis = np.linalg.qr(sum(block.T @ (block @ basis) for block in centred()))[0]
    reduced = centred() if basis is None else (block @ basis for block in centred())
    variances, axes = np.linalg.eigh(sum(b.T @ b for b in reduced) / np.float64(max(rows - 1, 1)))
    # Below this, a variance is rounding: of the decomposition, or of the input's own values.
    precision = 1.2e-7 if vectors.dtype.itemsize <= 4 else 1e-13
    floor = max(1e-12 * variances[-1], (precision * np.abs(mean).max()) ** 2)
    found = min(int((variances > floor).sum()), count or columns)
    if found == 0:
        raise VicinalError(f"There is nothing to fit: the {rows} sample(s) are all the same.")
    if found < (count or columns):
        notice(f"The {rows:,} rows vary in only {found} directions, not {count or columns}.")
    axes = axes[:, ::-1][:, :found]
    axes = (axes if basis is None else basis @ axes).T
    axes = axes * np.sign(axes[np.arange(found), np.abs(axes).argmax(axis=1)])[:, None]
    return Principal(mean, axes, np.sqrt(variances[::-1][:found]))
