"""`Collection`: the embedded items of one source, with each command as a method."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from vicinal.arrays import Array
from vicinal.collection import exporting
from vicinal.collection.map import Map
from vicinal.collection.queries import query_vector
from vicinal.collection.results import Hit, Hits, SyncReport
from vicinal.collection.view import View
from vicinal.encoders.opening import open_encoder
from vicinal.encoders.protocol import Encoder
from vicinal.errors import VicinalError, require_count, require_suffix
from vicinal.render.browser import show
from vicinal.store.manifest import Space
from vicinal.store.tables import Store


class Collection:
    """The items of a source with their vectors in one space. `vicinal.embed` returns it.

    Attributes:
        space: The model, revision, preprocessing and metric of the vectors.
        folder: Where the collection is kept.
        report: What the sync that opened it added, removed and skipped.
    """

    def __init__(
        self,
        store: Store,
        space: Space,
        source: Path | None,
        encoder: Encoder | None,
        report: SyncReport | None,
    ) -> None:
        self.space, self.folder = space, store.folder
        self._view = View(store, space, source)
        self._given_encoder = encoder
        self.report = report or SyncReport(0, len(self), 0, self._view.skipped, 0)

    def __len__(self) -> int:
        return len(self._view.items)

    def __repr__(self) -> str:
        return f"<Collection of {len(self):,} {self.space.input}s: {self.space}>"

    @property
    def ids(self) -> list[str]:
        """In the source's order, as are `labels` and `vectors`."""
        ids: list[str] = self._view.items["id"].to_pylist()
        return ids

    @property
    def labels(self) -> list[str | None]:
        labels: list[str | None] = self._view.items["label"].to_pylist()
        return labels

    @property
    def vectors(self) -> Array:
        """The raw vectors (n, d), read-only."""
        return self._view.vectors

    def search(self, query: Any = None, k: int = 10, *, id: str | int | None = None) -> Hits:
        """The `k` items most like an image (a file or a PIL image), words, or a vector.

        With `id` instead, the items most like that one, which is itself left out.
        """
        from vicinal.neighbors import knn

        require_count("k", k)
        if (query is None) == (id is None):
            raise VicinalError("Give either a query or an id to search by.")
        own = None if id is None else self._view.row_of(str(id))
        if own is None:
            vector = query_vector(query, self.space, lambda: self._encoder)
        else:
            vector = self.vectors[own]
        rows, distances = knn(self.vectors, k + 1, vector[None], self.space.metric)
        places = np.flatnonzero(rows[0] != own)[:k]
        found = self._view.items.take(rows[0, places])
        scores = self._view.scores(distances[0, places]).tolist()
        return Hits(tuple(map(Hit, found["id"].to_pylist(), scores, found["label"].to_pylist())))

    def map(
        self,
        method: str = "tsne",
        *,
        dimensions: int = 2,
        perplexity: float | Sequence[float] | None = None,
        exaggeration: float | None = None,
        n_neighbors: int | None = None,
        min_dist: float | None = None,
        seed: int = 0,
    ) -> Map:
        """Draw a map by tsne, umap, sne, pca, mds, isomap, lle or laplacian.

        The options are those of `vicinal.TSNE` and `vicinal.UMAP`; one that the method lacks is
        refused. The same seed gives the same map.
        """
        from vicinal.maps.methods import METHODS, prepare

        draw = prepare(
            method,
            dimensions,
            seed,
            perplexity=perplexity,
            exaggeration=exaggeration,
            n_neighbors=n_neighbors,
            min_dist=min_dist,
        )
        return Map(draw(self.vectors, self.space.metric), METHODS[method].title, self._view)

    def explore(self, output: str | os.PathLike[str] | None = None, *, seed: int = 0) -> Path:
        """Write the explorer's page to `output` or, without one, open it in the browser."""
        path = Path(output).expanduser() if output else self.folder / "explorer.html"
        require_suffix(path, (".html",))
        self.map(seed=seed).save(path)
        if output is None:
            show(path)
        return path

    def export(self, output: str | os.PathLike[str]) -> Path:
        """Write ids, raw vectors and metadata to a `.parquet`, `.csv` or `.npy` file."""
        return exporting.export(self._view, Path(output).expanduser())

    def to_arrow(self) -> pa.Table:
        """The columns id, vector, label and the metadata, with the space in the schema."""
        return exporting.vector_table(self._view)

    @cached_property
    def _encoder(self) -> Encoder:
        space = self.space
        encoder = self._given_encoder or open_encoder(space.model, space.revision)
        theirs = (encoder.name, encoder.revision, encoder.preprocessing)
        if theirs != (ours := (space.model, space.revision, space.preprocessing)):
            raise VicinalError(
                f"The items were embedded by {ours}, and the query would be by {theirs}. "
                "Embed the source again."
            )
        return encoder
