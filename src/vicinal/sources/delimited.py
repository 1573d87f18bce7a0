"""CSV and TSV as people save them: any usual separator, titles above the header, empty rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from vicinal.errors import VicinalError
from vicinal.sources.numbers import NUMERIC_LOOK

_SEPARATORS = "\t;,|"  # in a tie the earlier wins: it is less likely to be part of a value
_NO_SEPARATOR = "\x1f"
_HEAD = 130_000  # characters in which to find the layout, below the csv module's longest field
_MOST_TITLE_ROWS = 30


class _Layout(NamedTuple):
    separator: str
    skipped_lines: int
    names: list[str]
    score: tuple[bool, float]  # whether the header has a known name, and the share of regular rows
    has_header: bool = True


def read_delimited(path: Path, known_names: Collection[str]) -> tuple[pa.Table, str]:
    """The table, all as strings, and its separator. `known_names` help to find the header."""
    text = read_text(path)
    layouts = (_layout(text[:_HEAD], each, known_names) for each in _SEPARATORS + _NO_SEPARATOR)
    layout = max(filter(None, layouts), key=lambda layout: layout.score, default=None)
    if layout is None:
        raise VicinalError(f"{path.name} has no rows.")
    quoted = _quotes_are_regular(text, layout.separator, path)
    body = "".join(text.split("\n", layout.skipped_lines)[layout.skipped_lines :])
    if not body.strip():
        raise VicinalError(f"{path.name} has a header and no rows.")
    irregular: list[pyarrow.csv.InvalidRow] = []

    def judge(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(f' \t"{layout.separator}'):
            irregular.append(row)
        return "skip"

    keys = [str(number) for number in range(len(layout.names))]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(f"{body}\n".encode()),
        pyarrow.csv.ReadOptions(column_names=keys, block_size=2**26, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=layout.separator,
            quote_char=quoted and '"',
            newlines_in_values=True,
            invalid_row_handler=judge,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
    )
    if irregular:
        row = irregular[0]
        raise VicinalError(
            f"The header of {path.name} has {len(keys)} cells, and the row {row.text[:80]!r} has "
            f"{row.actual_columns}. Mend or remove that row, or quote a cell that holds "
            f"{layout.separator!r}."
        )
    trimmed = (pc.utf8_trim_whitespace(column) for column in table.columns)
    columns = [pc.if_else(pc.equal(column, ""), None, column) for column in trimmed]
    filled = reduce(pc.or_, (column.is_valid() for column in columns))
    table = pa.table(columns, layout.names).filter(filled)
    _refuse_totals(table, path)
    if not layout.has_header and not all(
        _is_number(cell[0].as_py() or "0") for cell in table.columns
    ):
        raise VicinalError(
            f"The first row of {path.name} holds numbers, as the others do, and also text. Add a "
            "header above it or, if it is one, give its columns names that are not numbers."
        )
    return table, layout.separator


def _refuse_totals(table: pa.Table, path: Path) -> None:
    first, *rest = ((column[-1].as_py() if len(table) else "") or "" for column in table.columns)
    figures = any(map(_is_number, rest))
    if figures and re.fullmatch("(grand )?totals?:?", first, re.IGNORECASE):
        raise VicinalError(f"The last row of {path.name} holds totals, and is no item. Remove it.")


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise VicinalError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None


def _layout(head: str, separator: str, known_names: Collection[str]) -> _Layout | None:
    """How the start of a file reads with `separator`, or None if that does not divide it."""
    reader = csv.reader(io.StringIO(head), delimiter=separator)
    rows, starts, start = [], [], 0
    for cells in reader:
        if any(cell.strip(f" \t{_SEPARATORS}") for cell in cells):
            rows.append([cell.strip() for cell in cells])
            starts.append((start, reader.line_num))
        start = reader.line_num
    if len(head) == _HEAD and len(rows) > 1:
        rows.pop()  # it may be cut short
    if not rows:
        return None
    # Of widths that are equally common, the later is the body's and the earlier a title's.
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    if width == 1 and separator != _NO_SEPARATOR:
        return None
    filled = [sum(map(bool, row)) if len(row) == width else 0 for row in rows]
    top = range(min(len(rows), _MOST_TITLE_ROWS))
    # A title has one cell, or few beside the header's. A known name settles it.
    full = [at for at in top if filled[at] >= min(2, max(filled)) and 2 * filled[at] > max(filled)]
    if not full:
        return None
    named = [at for at in full if any(cell.casefold() in known_names for cell in rows[at])]
    unsure = width == 1 or filled[full[0]] < max(filled) - 1
    at = named[0] if named and unsure else full[0]
    regular = sum(len(row) == width for row in rows[at:]) / len(rows[at:])
    # Any file is one regular column, so that reading must lose to a fair one with more.
    score = (at in named, regular if width > 1 else 0.6)
    if width > 1 and at > 0 and at not in named:
        above = rows[at - 1]
        touching = starts[at - 1][1] == starts[at][0]
        known = any(cell.casefold() in known_names for cell in above)
        if sum(map(bool, above)) > 1 and (known or (touching and abs(len(above) - width) == 1)):
            # This is the header, of another width than the rows. Unless the difference is only
            # empty cells at the ends of lines, the first row will be refused.
            if not any(above[width:]) and not any(any(row[len(above) :]) for row in rows[at:]):
                above = [*above, *[""] * width][:width]
            return _Layout(separator, starts[at - 1][1], above, (known, score[1]))
    if at not in named and _is_data(rows[at], [row for row in rows[at + 1 :] if len(row) == width]):
        return _Layout(separator, starts[at][0], [str(n) for n in range(width)], score, False)
    return _Layout(separator, starts[at][1], rows[at], score)


def _is_data(first: list[str], body: list[list[str]]) -> bool:
    """Whether a row has numbers wherever those below it do, and is no count such as 0, 1, 2."""
    places = [
        at for at in range(len(first)) if all(_is_number(row[at]) for row in body[:20] or [first])
    ]
    cells = [first[at] for at in places if first[at]]
    counting = (
        len(cells) > 1
        and cells[0].isdecimal()
        and cells == [str(int(cells[0]) + n) for n in range(len(cells))]
    )
    if counting and (cells[0] == "0" or len(places) < len(first)):
        return False
    return len(cells) >= min(2, len(first)) and all(map(_is_number, cells))


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(NUMERIC_LOOK, cell))


def _quotes_are_regular(text: str, separator: str, path: Path) -> bool:
    """A quote that opens a cell and does not close it would swallow the rows after it."""
    inside = f"[^{re.escape(separator)}\\n]"
    for cell in re.finditer(f'"(?<!{inside}")(?:[^"]++|"")*+("(?! *+{inside}))?', text):
        if cell[1] is None:
            if separator == "\t":  # in plain TSV, quotes are just text
                return False
            line = text.count("\n", 0, cell.start()) + 1
            raise VicinalError(
                f"On line {line} of {path.name}, a quote opens a cell and does not close it. "
                "Put the whole cell in quotes, and double the quotes within."
            )
    return True
