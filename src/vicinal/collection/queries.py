"""Turns what a user searches by into a vector of the collection's space."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL.Image import Image

from vicinal.arrays import Array
from vicinal.encoders.protocol import Encoder
from vicinal.errors import UnreadableItem, VicinalError
from vicinal.sources.contents import read_file
from vicinal.sources.folder import IMAGE_SUFFIXES
from vicinal.store.manifest import Space


def query_vector(query: Any, space: Space, encoder: Callable[[], Encoder]) -> tuple[str, Array]:
    """What kind of query this is, "image", "text" or "vector", and its raw vector."""
    if not isinstance(query, str | os.PathLike | Image):
        vector = np.asarray(query)
        if vector.ndim == 0 or vector.size != vector.shape[-1]:
            raise VicinalError(f"A query must be an image, words or one vector; got {query!r:.80}.")
        return "vector", vector.reshape(-1)
    if not space.model:
        raise VicinalError(
            "These are given vectors, with no model to read a query. Search by an item's id "
            "(--id), or from Python by a vector."
        )
    model = encoder()
    if isinstance(query, str) and not ("image" in model.inputs and _names_image(query)):
        if not query.strip():
            raise VicinalError("The query is empty.")
        if "text" not in model.inputs:
            raise VicinalError(
                f"{query!r} is not an image file, and {model.name} does not read words. "
                "To search by words, use the model siglip."
            )
        return "text", np.ravel(model.encode_texts([query], query=True))
    if "image" not in model.inputs:
        raise VicinalError(f"{model.name} does not read images.")
    from vicinal.sources.decoding import decode

    try:
        picture = query if isinstance(query, Image) else read_file(Path(query).expanduser())
        image = decode(picture, model.image_side)
    except UnreadableItem as error:
        raise VicinalError(f"The query image {query} cannot be read: {error}.") from None
    return "image", np.ravel(model.encode_images([image]))


def _names_image(query: str) -> bool:
    """A mistyped file name must not be searched for as words, nor a word as a stray file."""
    in_folder = "/" in query or os.sep in query
    return query.lower().endswith(IMAGE_SUFFIXES) or (in_folder and os.path.isfile(query))  # noqa: PTH113
