"""`Map`: the positions of a collection's items, ready to be saved."""

import os
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from vicinal.arrays import Floats
from vicinal.collection import exporting
from vicinal.collection.results import Tabular
from vicinal.collection.view import View
from vicinal.errors import require_suffix
from vicinal.outputs import MAP_SUFFIXES

_SHOWN_NEIGHBORS = 12
_MOST_FOR_EXACT_NEIGHBORS = 50_000


@dataclass(frozen=True, repr=False, eq=False)
class Map(Tabular):
    """`positions` (n, dimensions) are in the order of the collection's items."""

    positions: Floats
    method: str
    _view: View

    def to_arrow(self) -> pa.Table:
        return exporting.with_items(self._view, dict(zip("xyz", self.positions.T, strict=False)))

    def save(self, output: str | os.PathLike[str]) -> Path:
        """Write the explorer (`.html`) or the positions (`.csv`, `.parquet`, `.npy`)."""
        path = Path(output).expanduser()
        suffix = require_suffix(path, MAP_SUFFIXES)
        if suffix == ".npy":
            exporting.write_matrix(self._view, self.positions, path)
        elif suffix == ".html":
            with exporting.creating(self._view, path) as temporary:
                self._write_page(temporary)
        else:
            exporting.write_table(self._view, self.to_arrow(), path)
        return path

    def _write_page(self, path: Path) -> None:
        from vicinal.neighbors import knn
        from vicinal.render.page import Page, write_page

        view, space = self._view, self._view.space
        exact = len(view.items) <= _MOST_FOR_EXACT_NEIGHBORS
        rows, distances = knn(view.vectors, _SHOWN_NEIGHBORS, metric=space.metric, exact=exact)
        made_by = Path(space.model).name or f"{view.vectors.shape[1]} dimensions"
        page = Page(
            title=view.title,
            about=f"{len(view.items):,} {space.input}s · {made_by} · {self.method}",
            metric=space.metric,
            ids=view.items["id"].to_pylist(),
            labels=view.items["label"].to_pylist(),
            texts=view.items[space.column].to_pylist() if space.input == "text" else None,
            positions=self.positions,
            neighbors=rows,
            scores=view.scores(distances),
            exact=exact,
            thumbnails=view.thumbnails(),
        )
        write_page(page, path)
