"""What the rest of Vicinal needs of an encoder."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from vicinal.arrays import Floats
from vicinal.errors import VicinalError

if TYPE_CHECKING:
    from PIL.Image import Image


@runtime_checkable
class Encoder(Protocol):
    """Both methods return raw vectors (n, d), and may be called from several threads at once.

    Vectors are comparable if, and only if, `name`, `revision` and `preprocessing` are all equal.
    """

    name: str
    revision: str
    preprocessing: str
    inputs: tuple[str, ...] = ("image",)  # "image", "text", or both for a joint space
    image_side: int | None = None  # decoding may shrink a picture's shorter side to this
    image_batch: int = 1  # pictures a call

    def encode_images(self, images: Sequence["Image"]) -> Floats:
        """Encode upright RGB pictures."""
        raise VicinalError(f"{self.name} does not read images.")

    def encode_texts(self, texts: Sequence[str], *, query: bool = False) -> Floats:
        """Encode texts. Some models mark a `query` differently from a text to be found."""
        raise VicinalError(f"{self.name} does not read words.")
