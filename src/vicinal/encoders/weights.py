"""A model's published weights, read as they are needed."""

import numpy as np
from safetensors import SafetensorError, safe_open

from vicinal.arrays import Array, Floats
from vicinal.encoders.hub import ModelFiles
from vicinal.errors import VicinalError


class Weights:
    def __init__(self, files: ModelFiles) -> None:
        self._model = files.name
        path = files.path("model.safetensors")
        try:
            self._file = safe_open(path, "numpy")
        except SafetensorError as error:
            raise VicinalError(
                f"{path} is damaged ({error}). Delete it and get it again."
            ) from None
        self._names = set(self._file.keys())

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> Floats:
        if name not in self._names:
            raise VicinalError(f"The weights of {self._model} lack {name}.")
        kind = self._file.get_slice(name).get_dtype()
        if kind not in ("F16", "F32", "F64"):
            raise VicinalError(f"The weights of {self._model} are {kind}. Save them as float32.")
        return np.asarray(self._file.get_tensor(name), np.float32)

    def linear(self, name: str) -> tuple[Floats, Floats]:
        """A layer's matrix (out, in) and its bias, which is 0 if it has none."""
        matrix = self[f"{name}.weight"]
        biased = f"{name}.bias" in self
        bias = self[f"{name}.bias"] if biased else np.zeros(len(matrix), np.float32)
        return matrix.reshape(len(matrix), -1), bias


def resized_grid(positions: Floats, side: int, antialias: bool) -> Floats:
    """Position embeddings (s * s, d) on a grid of another side, by PyTorch's bicubic rules."""
    old = round(len(positions) ** 0.5)
    if old == side:
        return positions
    # The antialiased rule has another cubic, widened, and drops the taps beyond the edge.
    a, reach = (-0.5, max(1, old / side)) if antialias else (-0.75, 1)
    taps = np.arange(old) if antialias else np.arange(-2, old + 2)
    t = np.minimum(np.abs((np.arange(side)[:, None] + 0.5) * old / side - 0.5 - taps) / reach, 2)
    shares = np.where(t <= 1, ((a + 2) * t - (a + 3)) * t * t + 1, a * (((t - 5) * t + 8) * t - 4))
    blend = shares / shares.sum(axis=1, keepdims=True) @ np.eye(old)[taps.clip(0, old - 1)]
    rows: Array = (blend @ positions.reshape(old, -1)).reshape(side, old, -1)
    resized: Floats = (blend @ rows).reshape(side * side, -1).astype(np.float32)
    return resized
