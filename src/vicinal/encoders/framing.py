"""Resizes and crops a picture as a model's own processor does."""

import numpy as np
from PIL import Image

from vicinal.arrays import Array
from vicinal.encoders.tower import Framing


def frame(image: Image.Image, framing: Framing) -> Array:
    """The model's input, (side, side, 3) uint8."""
    side, box = framing.side, (0.0, 0.0, float(image.width), float(image.height))
    if framing.shorter_side:
        # Resizing only the part that the crop keeps gives the same pixels, even of a panorama.
        resized = [framing.shorter_side * length // min(image.size) for length in image.size]
        (left, right), (top, bottom) = (
            [min(old, ((new - side) // 2 + at) * old / new) for at in (0, side)]
            for old, new in zip(image.size, resized, strict=True)
        )
        box = (left, top, right, bottom)
    return np.array(image.resize((side, side), framing.resample, box))
