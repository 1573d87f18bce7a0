"""The options that every command shares."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from vicinal.progress import notice, printable

if TYPE_CHECKING:
    from vicinal.collection import Collection

SourcePath = Annotated[Path, Parameter(help="A folder of images, a .npy matrix or a collection.")]
Json = Annotated[bool, Parameter(name="--json", help="Print the result as JSON.")]
Seed = Annotated[int, Parameter(help="The same seed gives the same map.")]


@Parameter(name="*", group="Source options")
@dataclass(frozen=True, kw_only=True)
class SourceOptions:
    model: str | None = None
    """A built-in model (see `embed --help`), a hub name or a folder. Default: the last used."""
    metric: Literal["cosine", "euclidean"] | None = None
    """Default: the last used; at first, cosine for a model and euclidean for given vectors."""
    collection: Annotated[Path | None, Parameter(alias="-c")] = None
    """Keep the collection in this folder, instead of your data folder."""

    def open(self, source: Path) -> "Collection":
        from vicinal.collection import embed

        collection = embed(source, **vars(self))
        notice(f"{len(collection):,} {collection.space.input}s ({collection.space})")
        return collection


DEFAULTS = SourceOptions()


def print_json(value: object) -> None:
    print(json.dumps(value))


def print_written(path: Path, collection: "Collection", as_json: bool) -> None:
    if as_json:
        print_json({"output": str(path), "items": len(collection)})
    else:
        print(printable(str(path)))
