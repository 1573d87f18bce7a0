"""Learns the fitted parts of a space, from its own items or from a held-out source."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from vicinal.arrays import Array, Floats
from vicinal.collection.sync import sync
from vicinal.collection.view import View
from vicinal.encoders.aggregation import Vocabulary, learn_vocabulary
from vicinal.encoders.protocol import Encoder
from vicinal.errors import UnreadableItem, VicinalError
from vicinal.keypoints.sift import LONGEST_SIDE, root_sift
from vicinal.parallel import core_count, stream
from vicinal.progress import progress
from vicinal.sources.contents import Images, Vectors
from vicinal.sources.source import Source
from vicinal.store.fitted import save_arrays
from vicinal.store.manifest import Space
from vicinal.store.tables import Store
from vicinal.transforms.chain import Chain

_MOST_PICTURES, _MOST_DESCRIPTORS = 1000, 200_000


def vocabulary_from(source: Source, model: str) -> Vocabulary:
    contents = source.contents
    if not isinstance(contents, Images):
        raise VicinalError(f"{model} works on images, and these are {contents.kind}s.")
    rows = np.random.default_rng(0).permutation(len(source.items))[:_MOST_PICTURES].tolist()

    def describe(row: int) -> Floats:
        try:
            descriptors = root_sift(contents.load(row, LONGEST_SIDE)[0])
        except UnreadableItem:  # the sync lists it
            return np.empty((0, 128), np.float32)
        return (
            np.random.default_rng(row)
            .permutation(descriptors)[: _MOST_DESCRIPTORS // len(rows)]
            .copy()
        )

    pictures = []
    with progress("Learning a vocabulary", len(rows)) as advance:
        for descriptors in stream(describe, rows, core_count()):
            pictures.append(descriptors)
            advance(1)
    return learn_vocabulary(model, pictures)


def with_transform(
    store: Store, space: Space, chain: Chain, held_out: Source | None, encoder: Encoder | None
) -> Space:
    """`space` with `chain` fitted to the held-out source or, without one, to its own vectors."""
    # Under cosine a vector's length means nothing, so it must not sway what is fitted.
    if space.metric == "cosine" and chain.steps and chain.steps[0][0] != "l2":
        chain = Chain((("l2", None), *chain.steps))
    own = View(store, space, ()).vectors
    vectors = own if held_out is None else _vectors_of(held_out, space, encoder)
    if vectors.shape[1] != own.shape[1]:
        raise VicinalError(
            f"The vectors to fit on have {vectors.shape[1]} columns, and the items' {own.shape[1]}."
        )
    learned = chain.fit(vectors)
    return replace(
        space, transform=str(chain), fitted=save_arrays(store.folder, learned) if learned else ""
    )


def _vectors_of(source: Source, space: Space, encoder: Encoder | None) -> Array:
    if isinstance(source.contents, Vectors):
        return source.contents.values
    if source.contents.kind != space.input:
        raise VicinalError(
            f"The items are {space.input}s, and those to fit on {source.contents.kind}s."
        )
    with tempfile.TemporaryDirectory(prefix="vicinal-") as folder:
        sync(Store(Path(folder)), source, space, encoder, ())
        return View(Store(Path(folder)), space, ()).vectors
