from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from vicinal.cli.options import DEFAULTS, Json, Seed, SourceOptions, SourcePath, print_written
from vicinal.errors import require_suffix
from vicinal.outputs import MAP_SUFFIXES


def map(
    source: SourcePath,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    perplexity: float | None = None,
    seed: Seed = 0,
    as_json: Json = False,
    options: SourceOptions = DEFAULTS,
) -> None:
    """Draw a map and save it.

    Args:
        output: The explorer (.html), or the positions (.csv, .parquet, .npy).
        perplexity: The effective number of neighbours. Default: 30.
    """
    require_suffix(output, MAP_SUFFIXES)
    collection = options.open(source)
    print_written(
        collection.map(perplexity=perplexity, seed=seed).save(output), collection, as_json
    )
