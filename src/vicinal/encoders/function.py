"""The user's own function as an encoder."""

import hashlib
from collections.abc import Callable, Sequence
from threading import Lock
from typing import Any

import numpy as np
from PIL import Image

from vicinal.arrays import Floats
from vicinal.encoders.protocol import Encoder


def probe_picture() -> Image.Image:
    """A fixed picture with detail at every scale."""
    coarse, fine = (
        np.random.RandomState(0).randint(0, 256, (n, n + 3, 3), np.uint8) for n in (6, 253)
    )
    return Image.blend(Image.fromarray(coarse).resize((256, 253)), Image.fromarray(fine), 0.3)


class FunctionEncoder(Encoder):
    """`function` takes a list of pictures, or of texts, and returns their vectors (n, d).

    Its revision is a digest of its code and of what it makes of a fixed input. So vectors are
    made again when the function changes, or the weights behind it.
    """

    preprocessing, image_batch = "a function", 16

    def __init__(self, function: Callable[[list[Any]], Any], kind: str) -> None:
        self.name = getattr(function, "__qualname__", type(function).__qualname__)
        self.inputs, self._function, self._lock = (kind,), function, Lock()
        probe = probe_picture() if kind == "image" else "The quick brown fox paid 3 euros."
        code = getattr(getattr(function, "__code__", None), "co_code", b"")
        self.revision = hashlib.sha256(code + self._call([probe]).tobytes()).hexdigest()[:16]

    def encode_images(self, images: Sequence[Image.Image]) -> Floats:
        return self._call(list(images))

    def encode_texts(self, texts: Sequence[str], *, query: bool = False) -> Floats:
        return self._call(list(texts))

    def _call(self, batch: list[Any]) -> Floats:
        with self._lock:  # the function may not be safe under threads
            vectors = self._function(batch)
        if hasattr(vectors, "detach"):
            vectors = vectors.detach().float().cpu()
        return np.asarray(vectors).astype(np.float32)
