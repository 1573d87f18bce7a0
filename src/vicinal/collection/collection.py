"""`Collection`: the embedded items of one source, with each command as a method."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from vicinal.arrays import Array, as_matrix, unit_rows
from vicinal.collection import exporting
from vicinal.collection.map import Map
from vicinal.collection.queries import query_vector
from vicinal.collection.results import Hit, Hits, SyncReport
from vicinal.collection.view import View, scores
from vicinal.encoders.protocol import Encoder
from vicinal.errors import VicinalError, require_count, require_suffix
from vicinal.render.browser import show


class Collection:
    """The items of a source with their vectors in one space. `vicinal.embed` returns it.

    Attributes:
        space: The model, revision, preprocessing and metric of the vectors.
        folder: Where the collection is kept.
        report: What the sync that opened it added, removed and skipped.
    """

    def __init__(self, view: View, encoder: Callable[[], Encoder], report: SyncReport) -> None:
        self.space, self.folder, self.report = view.space, view.store.folder, report
        self._view, self._encoder = view, cache(encoder)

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

    @property
    def transformed(self) -> Array:
        """The vectors after the space's transform, as searches and maps use them."""
        plain = self.space.transform == "l2"
        return unit_rows(self.vectors) if plain else self._view.points.copy()

    def search(self, query: Any = None, k: int = 10, *, id: str | int | None = None) -> Hits:
        """The `k` items most like an image (a file or a PIL image), words, or a vector.

        With `id` instead, the items most like that one, which is itself left out.
        """
        from vicinal.neighbors import knn

        require_count("k", k)
        if (query is None) == (id is None):
            raise VicinalError("Give either a query or an id to search by.")
        view, metric = self._view, self.space.metric
        own = None if id is None else view.row_of(str(id))
        if own is not None:
            points, point = view.points, view.points[own, None]
        else:
            kind, vector = query_vector(query, self.space, self._encoder)
            point = as_matrix(vector[None], "the query")
            if point.shape[1] != self.vectors.shape[1]:
                raise VicinalError(
                    f"The query has {point.shape[1]} numbers, and the items' raw vectors "
                    f"{self.vectors.shape[1]}. Both must come from one space."
                )
            # A transform fitted to pictures tears them away from the words that describe them.
            if kind == "text" or kind not in ("vector", self.space.input):
                points, metric = view.vectors, "cosine"
            else:
                points, point = view.points, view.transformed(point)
        rows, distances = knn(points, k + 1, point, metric)
        places = np.flatnonzero(rows[0] != own)[:k]
        found = self._view.items.take(rows[0, places])
        figures = scores(distances[0, places], metric).tolist()
        return Hits(tuple(map(Hit, found["id"].to_pylist(), figures, found["label"].to_pylist())))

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
        return Map(draw(self._view.points, self.space.metric), METHODS[method].title, self._view)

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
