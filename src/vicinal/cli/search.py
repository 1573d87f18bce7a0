from typing import Annotated

from cyclopts import Parameter

from vicinal.cli.options import DEFAULTS, Json, SourceOptions, SourcePath, print_json
from vicinal.errors import VicinalError, require_count


def search(
    source: SourcePath,
    query: str | None = None,
    /,
    *,
    k: Annotated[int, Parameter(name="-k")] = 10,
    id: str | None = None,
    as_json: Json = False,
    options: SourceOptions = DEFAULTS,
) -> None:
    """Find the items most like an image or words.

    Args:
        query: An image file, or words.
        k: How many items to list.
        id: Search by this item instead of a query.
    """
    from vicinal.render.tables import as_text

    require_count("-k", k)
    if (query is None) == (id is None):
        raise VicinalError("Give either a QUERY (an image file or words) or --id.")
    hits = options.open(source).search(query, k, id=id)
    if as_json:
        print_json([{"id": hit.id, "score": hit.score} for hit in hits])
    else:
        print(as_text(hits.to_arrow(), k))
