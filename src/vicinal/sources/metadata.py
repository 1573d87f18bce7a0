"""Joins a second table to a source's items, by id or by row."""

import os
from collections import Counter
from collections.abc import Callable
from pathlib import PurePosixPath

import pyarrow as pa

from vicinal.errors import VicinalError
from vicinal.progress import notice
from vicinal.sources import columns
from vicinal.sources.source import numbered_items, require_distinct_ids
from vicinal.sources.table import with_columns
from vicinal.sources.table_files import as_strings


def joined(items: pa.Table, table: pa.Table, label: str | None, below: str | None) -> pa.Table:
    """For a folder of images, `below` is its path as seen from the table's folder."""
    key = columns.find(table, *columns.ID)
    rows: list[int | None] | None = None
    if below is not None:
        key, rows = _match_files(items["id"].to_pylist(), table, below)
    elif key:
        ids = require_distinct_ids(as_strings(table[key]))
        places = {name: row for row, name in enumerate(ids.to_pylist())}
        own = items["id"].to_pylist()
        if places.keys() <= set(own) or not items["id"].equals(numbered_items(len(items))["id"]):
            rows = [places.get(name) for name in own]
        elif len(table) == len(items):  # the rows had only their numbers, and take these ids
            items = items.set_column(0, "id", ids)
    if rows is not None:
        if all(row is None for row in rows):
            raise VicinalError(f"No id in the metadata is an item's id, such as {own[0]!r}.")
        if missing := rows.count(None):
            notice(f"{missing:,} of {len(items):,} items have no row in the metadata.")
        table = table.take(pa.array(rows, pa.int64()))
    elif len(table) != len(items):
        raise VicinalError(
            f"The metadata has {len(table):,} rows and the source {len(items):,}. Give it one row "
            "for each, under a header, or an id column."
        )
    rest = table.drop_columns([key] if key else [])
    if label:
        name = (
            None
            if columns.find(items, label) and not columns.find(rest, label)
            else columns.require(rest, label)
        )
    else:
        name = columns.find(rest, *columns.LABELS) or (
            rest.column_names[0] if rest.num_columns == 1 else None
        )
        if name is None and items["label"].null_count == len(items) and rest.num_columns:
            notice(f"To colour by one of {columns.listed(rest)}, name it with --label.")
    return with_columns(
        items, rest[name] if name else None, rest.drop_columns([name] if name else [])
    )


def _match_files(ids: list[str], table: pa.Table, below: str) -> tuple[str, list[int | None]]:
    """The column that names the most files, and each file's row. People write a file as its
    path from the folder or from the table, or by its bare name, with or without the suffix.
    """
    spellings: list[Callable[[str], str]] = [
        lambda name: name,
        lambda name: os.path.normpath(f"{below}/{name}").replace("\\", "/"),
        lambda name: name.rpartition("/")[2],
        lambda name: PurePosixPath(name).stem,
    ]
    spelt = [list(map(spell, ids)) for spell in spellings]
    # A spelling that two files share would give one of them the other's row.
    spelt = [names for names in spelt if len(set(names)) == len(names)]
    best: tuple[int, str, list[str], list[str]] = (0, "", [], [])
    for column in table.column_names:
        if table[column].type == pa.string():
            values = [
                (v or "").replace("\\", "/").removeprefix("./") for v in table[column].to_pylist()
            ]
            for names in spelt:
                if (count := len(set(names).intersection(values))) > best[0]:
                    best = (count, column, names, values)
    count, column, names, values = best
    if count == 0:
        raise VicinalError(
            f"No column of the metadata ({columns.listed(table)}) names the files, "
            f"such as {ids[0]!r}."
        )
    times = Counter(values)
    if repeated := next((name for name in names if times[name] > 1), None):
        raise VicinalError(f"The metadata has more than one row for {repeated!r}. Keep one.")
    places = {value: row for row, value in enumerate(values)}
    return column, [places.get(name) for name in names]
