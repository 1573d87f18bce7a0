"""The user's own PyTorch module as an encoder."""

import copy
import hashlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from PIL.Image import Image

from vicinal.arrays import Floats
from vicinal.encoders.catalogue import POOLINGS
from vicinal.encoders.framing import frame
from vicinal.encoders.function import probe_picture
from vicinal.encoders.protocol import Encoder
from vicinal.encoders.pytorch.tapping import Tapped, best_device
from vicinal.encoders.tower import Framing
from vicinal.errors import require_choice

_IMAGENET = Framing(224, 256, 2, (123.675, 116.28, 103.53), (58.395, 57.12, 57.375))


class TorchEncoder(Encoder):
    """Encodes pictures with a copy of `module`, so that yours keeps its mode and device.

    Args:
        module: Takes a batch of pictures (n, 3, height, width).
        preprocess: From a PIL picture to one tensor of that batch. By default, ImageNet's: resize
            to 256, crop to 224, normalise.
        layer: The name of a submodule, or "output". By default, the penultimate layer: the input
            of a final `Linear`, or the output if there is none.
        pooling: "cls", "avg", "max" or "gem", for a layer that gives tokens or a map.
    """

    image_batch = 16

    def __init__(
        self,
        module: torch.nn.Module,
        preprocess: Callable[[Image], torch.Tensor] | None = None,
        *,
        layer: str | None = None,
        pooling: str | None = None,
    ) -> None:
        if pooling is not None:
            require_choice("pooling", pooling, POOLINGS)
        self.name = type(module).__qualname__
        self.image_side = None if preprocess else 512
        self._layer, self._pooling = "" if layer == "output" else layer, pooling
        prepare = preprocess or _imagenet
        own = copy.deepcopy(module).eval().to(best_device())
        self._tapped = Tapped(
            own,
            lambda images: {"x": torch.stack([prepare(image) for image in images])},
            lambda x: _penultimate(own, x),
            lambda x: _last_map(own, x),
        )
        weights = hashlib.sha256(repr(own).encode())
        for tensor in own.state_dict().values():
            weights.update(tensor.detach().cpu().double().numpy().tobytes())
        self.revision = weights.hexdigest()[:16]
        prepared = hashlib.sha256(prepare(probe_picture()).numpy().tobytes()).hexdigest()[:8]
        self.preprocessing = (
            f"input {prepared}; {layer or 'penultimate'}; {pooling or 'own'} pooling"
        )

    def encode_images(self, images: Sequence[Image]) -> Floats:
        return self._tapped.encode(images, self._layer, self._pooling)


def _imagenet(image: Image) -> torch.Tensor:
    pixels = (frame(image, _IMAGENET) - np.array(_IMAGENET.mean)) / _IMAGENET.deviation
    return torch.from_numpy(pixels).permute(2, 0, 1).float()


def _traced(module: torch.nn.Module, x: torch.Tensor, watch: Callable[..., None]) -> Any:
    """The module's output, with `watch(part, inputs, output)` called after each of its parts."""
    hooks = [part.register_forward_hook(watch) for part in module.modules()]
    try:
        return module(x)
    finally:
        for hook in hooks:
            hook.remove()


def _penultimate(module: torch.nn.Module, x: torch.Tensor) -> Any:
    last: list[Any] = [None, None]  # the input and the output of the final layer so far

    def watch(part: torch.nn.Module, inputs: Any, output: Any) -> None:
        if isinstance(part, torch.nn.Linear):
            last[:] = inputs[0], output
        elif isinstance(part, torch.nn.Softmax | torch.nn.LogSoftmax) and inputs[0] is last[1]:
            last[1] = output

    output = _traced(module, x, watch)
    return last[0] if output is last[1] else output


def _last_map(module: torch.nn.Module, x: torch.Tensor) -> Any:
    last = [x]

    def watch(_part: torch.nn.Module, _inputs: Any, output: Any) -> None:
        if isinstance(output, torch.Tensor) and output.ndim > 2 and output.shape[-2] > 1:
            last[0] = output

    _traced(module, x, watch)
    return last[0]
