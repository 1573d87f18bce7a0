"""Small results that print well, show in a notebook and turn into an Arrow table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from vicinal.render.tables import as_html, as_text


class Tabular:
    def to_arrow(self) -> pa.Table:
        raise NotImplementedError

    def __repr__(self) -> str:
        return as_text(self.to_arrow())

    def _repr_html_(self) -> str:
        return as_html(self.to_arrow())


class Skipped(NamedTuple):
    id: str
    reason: str


@dataclass(frozen=True)
class SyncReport:
    """What bringing a collection up to date did. A changed item counts as added."""

    added: int
    unchanged: int
    removed: int
    skipped: tuple[Skipped, ...]
    encoded: int  # fewer than `added` where items are copies or have moved

    def __str__(self) -> str:
        counts = (self.added, self.unchanged, self.removed, len(self.skipped))
        return "{:,} added, {:,} unchanged, {:,} removed, {:,} skipped".format(*counts)


class Hit(NamedTuple):
    id: str
    score: float  # higher is better: the cosine, or minus the Euclidean distance
    label: str | None


@dataclass(frozen=True, repr=False)
class Hits(Tabular):
    """A sequence of `Hit`, best first."""

    hits: tuple[Hit, ...]

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, place: int) -> Hit:
        return self.hits[place]

    def to_arrow(self) -> pa.Table:
        schema = pa.schema({"id": pa.string(), "score": pa.float64(), "label": pa.string()})
        return pa.Table.from_pylist([hit._asdict() for hit in self.hits], schema)
