"""A source after reading: a table of items, and their contents."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from vicinal.sources.contents import Contents


@dataclass(frozen=True)
class Source:
    items: pa.Table  # id and label, both strings, then any metadata
    contents: Contents
    column: str = ""  # of a table, where the contents came from


def numbered_items(count: int) -> pa.Table:
    ids = pa.array(np.arange(count)).cast(pa.string())
    return pa.table({"id": ids, "label": pa.nulls(count, pa.string())})
