"""Numbers and vectors that were saved as text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vicinal.arrays import Array
from vicinal.errors import VicinalError

# Whatever a person might mean as a number, with or without a grouping, a currency or a unit sign.
NUMERIC_LOOK = "[-+\u2212(]?[$€£]? ?[.,]?[0-9][0-9.,' \xa0\u202f]*([eE][-+]?[0-9]+)? ?[-%$€£)]?"
_GROUPED = r"^[-+]?[1-9]\d{0,2}[MARK]\d{3}$"


def is_numeric(kind: pa.DataType) -> bool:
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


def share_matching(column: pa.ChunkedArray, pattern: str) -> float:
    return float(pc.mean(pc.match_substring_regex(column, pattern)).as_py() or 0)


def with_numbers(table: pa.Table, separator: str, keep: set[str]) -> pa.Table:
    """Turn columns of numbers, other than those in `keep`, from strings into numbers.

    A decimal comma is read as one where the file shows that it is: by semicolons between the
    cells, or by a value such as 1,5. A column in doubt, as of 1,234 alone, stays text.
    """
    free = {n: c for n, c in zip(table.column_names, table.columns, strict=True) if n not in keep}

    def shows(mark: str) -> bool:
        decimals, grouped = rf"^[-+]?\d*[{mark}]\d+([eE][-+]?\d+)?$", _GROUPED.replace("MARK", mark)
        return any(share_matching(c, decimals) > share_matching(c, grouped) for c in free.values())

    commas = shows(",") or (separator == ";" and not shows("."))
    columns = dict(zip(table.column_names, table.columns, strict=True))
    for name, column in free.items():
        if share_matching(column.slice(0, 1000), r"^0\d|^\d{19}") and not share_matching(
            column, "[.,]"
        ):
            continue  # codes such as 007, or too long to be held exactly
        if commas and share_matching(column, _GROUPED.replace("MARK", ".")) and not shows("."):
            continue
        plain = pc.replace_substring(column, ",", ".") if commas else column
        for kind in (pa.int64(), pa.float64()):
            try:
                columns[name] = plain.cast(kind)
                break
            except pa.ArrowInvalid:
                continue
    return pa.table(columns)


def holds_vectors(column: pa.ChunkedArray) -> bool:
    if column.type == pa.string():
        return share_matching(column.slice(0, 100), r"^\[[-+.,\deE\s]*\d[-+.,\deE\s]*\]$") > 0.5
    return hasattr(column.type, "value_type") and is_numeric(column.type.value_type)


def list_matrix(column: pa.ChunkedArray, name: str) -> Array:
    """A column of lists, or of text such as "[0.1, 0.2]", as a matrix."""
    if column.type == pa.string():
        column = pc.split_pattern_regex(pc.utf8_trim(column, "[] \n"), r"\s*,\s*|\s+")
    lengths = pc.list_value_length(column).fill_null(0).to_numpy()
    usual = np.bincount(lengths).argmax()
    if (lengths != usual).any():
        row = (lengths != usual).argmax()
        raise VicinalError(
            f"Row {row} of column {name!r} holds {lengths[row]} numbers, and the others {usual}. "
            "Mend or remove that row."
        )
    return _numbers(pc.list_flatten(column), name, int(usual)).reshape(len(column), usual)


def column_matrix(table: pa.Table, names: list[str]) -> Array:
    for name in names:
        column = table[name]
        if column.type == pa.string() and all(map(_is_number, column.slice(0, 1000).to_pylist())):
            grouped = column.filter(pc.match_substring_regex(column, _GROUPED.replace("MARK", ".")))
            if len(grouped):
                raise VicinalError(
                    f"In column {name!r}, the point in {grouped[0]} may mark decimals or "
                    "thousands. Save all numbers in one form, without grouping."
                )
    return np.stack([_numbers(table[name], name, 1) for name in names], axis=1)


def _numbers(column: pa.ChunkedArray, name: str, per_row: int) -> Array:
    if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        try:
            column = column.cast(pa.float64())
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            at, value = next(
                pair for pair in enumerate(column.to_pylist()) if not _is_number(pair[1])
            )
            raise VicinalError(
                f"Row {at // per_row} of column {name!r} holds {str(value)[:40]!r}, which is not a "
                "plain number such as 1234.5. Mend it, or name the columns to use with --vector."
            ) from None
    values: Array = column.to_numpy()  # an empty cell becomes NaN, which is refused later
    return values


def _is_number(value: object) -> bool:
    try:
        pa.scalar(value).cast(pa.float64())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return False
    return True
