"""Encoders that learn nothing: a picture's pixels, and its GIST."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import Image

from vicinal.arrays import Array, Floats
from vicinal.encoders.protocol import Encoder


class Pixels(Encoder):
    name, revision, preprocessing = "pixels", "1", "sRGB, resize 32 square"
    image_side, image_batch = 32, 32

    def encode_images(self, images: Sequence[Image.Image]) -> Floats:
        small = np.array([image.resize((32, 32), Image.Resampling.BOX) for image in images])
        # About mid-grey, so that a black picture has a direction too.
        vectors: Floats = small.reshape(len(images), -1) / np.float32(127.5) - 1
        return vectors


_SIDE, _BORDER, _CELLS = 64, 8, 4
_ORIENTATIONS = (8, 8, 4)  # at each scale, finest first


class Gist(Encoder):
    """The energy of 20 Gabor filters in each colour, on a 4 x 4 grid (Oliva and Torralba, 2001)."""

    name, revision, preprocessing = "gist", "1", f"sRGB, resize {_SIDE} square"
    image_side, image_batch = 2 * _SIDE, 8

    def encode_images(self, images: Sequence[Image.Image]) -> Floats:
        return np.stack([_gist(image) for image in images])


def _gist(image: Image.Image) -> Array:
    from scipy import fft

    blur, gabors = _filters()
    light = np.log1p(np.asarray(image.resize((_SIDE, _SIDE)), np.float32)).transpose(2, 0, 1)
    light = np.pad(light, [(0, 0), (_BORDER, _BORDER), (_BORDER, _BORDER)], "symmetric")
    # Take away the slow changes of light, then even out the local contrast.
    detail = light - fft.ifft2(fft.fft2(light) * blur).real
    detail /= 0.2 + np.sqrt(np.abs(fft.ifft2(fft.fft2(detail.mean(axis=0) ** 2) * blur)))
    energy = np.abs(
        fft.ifft2(fft.fft2(detail)[:, None] * gabors)[..., _BORDER:-_BORDER, _BORDER:-_BORDER]
    )
    cells = energy.reshape(-1, _CELLS, _SIDE // _CELLS, _CELLS, _SIDE // _CELLS)
    means: Array = cells.sum(axis=2).sum(axis=3).ravel() / (_SIDE // _CELLS) ** 2
    return means.round(5)  # a flat picture has no energy, only rounding


@cache
def _filters() -> tuple[Array, Array]:
    """A blur and the Gabor bank, as gains by frequency."""
    frequencies = np.fft.fftfreq(_SIDE + 2 * _BORDER)
    plane = frequencies + 1j * frequencies[:, None]
    radius = np.abs(plane)
    gabors = [
        np.exp(
            -3.5 * (radius / (0.3 / 1.85**scale) - 1) ** 2
            - np.pi * count**2 / 32 * np.angle(plane * np.exp(1j * np.pi * turn / count)) ** 2
        )
        for scale, count in enumerate(_ORIENTATIONS)
        for turn in range(count)
    ]
    blur = 0.5 ** ((radius * _SIDE / 4) ** 2)  # half gain at four cycles a picture
    return blur.astype(np.float32), np.array(gabors, np.float32)
