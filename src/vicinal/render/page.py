"""Fills the built explorer with one map's data. web/src/data.ts reads what this writes."""

import base64
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np

from vicinal.arrays import Array, Floats, Indices
from vicinal.parallel import core_count, stream
from vicinal.progress import progress
from vicinal.render.palette import UNLABELLED, label_colours

_SLOT = "<!-- data -->"
THUMBNAIL_BUDGET = 60_000_000  # bytes; thumbnails shrink to fit, down to the smallest side
_SMALLEST_SIDE = 24
_LONGEST_TEXT = 300


@dataclass(frozen=True)
class Page:
    title: str
    about: str
    metric: str
    ids: list[str]
    labels: list[str | None]
    texts: list[str] | None
    positions: Floats
    neighbors: Indices
    scores: Array
    exact: bool
    thumbnails: Iterable[bytes] | None


def write_page(page: Page, path: Path) -> None:
    colours = label_colours(page.labels)
    classes: dict[str | None, str] = {name: colours[name] for name in colours}
    if None in page.labels:
        classes[None] = UNLABELLED
    numbers = {name: number for number, name in enumerate(classes)}
    data = {
        "title": page.title,
        "about": page.about,
        "metric": page.metric,
        "exact": page.exact,
        "ids": page.ids,
        "texts": page.texts and [text[:_LONGEST_TEXT] for text in page.texts],
        "classes": [{"name": name, "colour": colour} for name, colour in classes.items()],
        "classOf": _packed(np.array([numbers[label] for label in page.labels]), "<i4"),
        "positions": _packed(page.positions, "<f4"),
        "neighbors": _packed(page.neighbors, "<i4"),
        "scores": _packed(page.scores, "<f4"),
    }
    head, tail = files(__package__).joinpath("explorer.html").read_text("utf-8").split(_SLOT)
    with path.open("w", encoding="utf-8") as file:
        # With no "<" in it, nothing in the data can end the script element.
        file.write(f'{head}<script type="application/json" id="data">')
        file.write(json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"))
        file.write('</script><script type="text/plain" id="thumbnails">')
        for jpeg in _fitted(page.thumbnails or (), len(page.ids)):
            file.write(f"{base64.b64encode(jpeg).decode()} ")
        file.write(f"</script>{tail}")


def _packed(values: Array, kind: str) -> str:
    return base64.b64encode(values.astype(kind).tobytes()).decode()


def _fitted(thumbnails: Iterable[bytes], count: int) -> Iterator[bytes]:
    share = THUMBNAIL_BUDGET * 3 // 4 // count  # base64 takes four bytes for three
    if share > 8_000:
        yield from thumbnails
        return
    from vicinal.sources.decoding import decode, thumbnail

    # A JPEG takes about 300 bytes, and a quarter of a byte a pixel.
    side = max(_SMALLEST_SIDE, int((4 * max(share - 300, 0)) ** 0.5))

    def shrink(jpeg: bytes) -> bytes:
        return jpeg if len(jpeg) <= share else thumbnail(decode(jpeg, side), side, quality=65)

    with progress("Shrinking thumbnails", count) as advance:
        for jpeg in stream(shrink, thumbnails, core_count()):
            advance(1)
            yield jpeg
