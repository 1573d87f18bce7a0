"""Where the points of a map begin."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse

from vicinal.arrays import Array, Floats, as_matrix
from vicinal.errors import VicinalError

NAMES = ("auto", "pca", "spectral", "random")
_SAMPLE_VALUES = 2**21  # enough rows to find three axes


def pca_start(points: Floats | csr_array, dimensions: int) -> Array:
    """The leading principal components, with far rows drawn in so that they cannot set the axes."""
    count, columns = points.shape
    rng = np.random.default_rng(0)
    sample = points[rng.permutation(count)[: max(2_000, _SAMPLE_VALUES // max(columns, 200))]]
    if not issparse(sample):
        sample = sample - np.median(sample[:255], axis=0)
    lengths = np.sqrt((sample * sample).sum(axis=1)).astype(np.float64)
    longest = 3 * np.quantile(lengths, 0.9, method="higher") + 1e-30
    sample = sample * (1 / np.maximum(lengths, longest)).astype(sample.dtype)[:, None]
    mean = sample.mean(axis=0)
    axes = rng.standard_normal((columns, min(columns, dimensions + 13))).astype(sample.dtype)
    for _ in range(5):  # subspace iteration; centring only the product keeps sparse rows sparse
        axes = np.linalg.qr(sample.T @ (sample @ axes - mean @ axes))[0]
    scores = sample @ axes - mean @ axes
    axes = axes @ np.linalg.eigh(scores.T @ scores)[1][:, ::-1][:, :dimensions]
    return _standardised(points @ axes, dimensions)


def spectral_start(graph: csr_array, dimensions: int) -> Array:
    """Laplacian eigenmaps: the slowest modes of a random walk on the symmetric `graph`."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    count = graph.shape[0]
    if count <= dimensions + 1:
        return _standardised(np.eye(count, dimensions), dimensions)
    degrees = graph @ np.ones(count, np.float32)
    scale = 1 / np.sqrt(degrees + 1e-6 * degrees.mean())
    constant = 1 / scale / np.linalg.norm(1 / scale)

    def walk(vector: Array) -> Array:  # with the constant mode sent to the far end
        stepped: Array = scale * (graph @ (scale * vector).astype(np.float32))
        stepped -= 2 * constant * (constant @ vector)
        return stepped

    operator = LinearOperator(graph.shape, walk, dtype=np.float64)
    first = np.random.default_rng(0).standard_normal(count)
    values, modes = eigsh(operator, dimensions, which="LA", tol=1e-4, v0=first, rng=0)
    return _standardised(modes[:, np.argsort(-values)] * scale[:, None], dimensions)


def given_start(start: ArrayLike, shape: tuple[int, int], spread: float) -> Array:
    """The user's start, centred, and shrunk if its standard deviation is above `spread`."""
    given = as_matrix(start, "init").astype(np.float64)
    if given.shape != shape:
        raise VicinalError(f"init must have the shape {shape}; got {given.shape}.")
    given -= np.median(given, axis=0)
    given *= spread / max(spread, float(given.std(axis=0).max()))
    return given


def _standardised(coordinates: Array, dimensions: int) -> Array:
    """Spread 1 along the widest axis, far points drawn in, and each axis's sign fixed."""
    start = np.zeros((len(coordinates), dimensions))
    for axis, values in zip(start.T, coordinates.T, strict=False):
        sample = np.sort(values[:: len(values) // 4096 + 1]).astype(np.float64)
        low, high = sample[[len(sample) // 20, -1 - len(sample) // 20]]
        axis[:] = values.clip(2 * low - high, 2 * high - low) if high > low else values
        axis -= axis.mean()
        axis *= 1 if axis[np.abs(axis).argmax()] > 0 else -1
    start /= start.std(axis=0).max() or 1
    return start
