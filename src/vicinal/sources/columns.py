"""Works out what each column of a table is for."""

import fnmatch
import re
from typing import NamedTuple

import pyarrow as pa

from vicinal.errors import VicinalError
from vicinal.sources.folder import IMAGE_SUFFIXES
from vicinal.sources.numbers import NUMERIC_LOOK, holds_vectors, is_numeric, share_matching

ID = ("id",)
LABELS = ("label", "class", "category", "target")
TEXTS = ("text", "sentence", "caption")
FILES = ("file", "filename", "file_name", "path", "filepath", "image", "image_path")
NEVER_NUMBERS = (*ID, *LABELS, *TEXTS, *FILES)
USUAL = (*NEVER_NUMBERS, "vector", "embedding")

_IMAGE_NAME = f"(?i)({'|'.join(map(re.escape, IMAGE_SUFFIXES))})$"
_NUMBER_OR_GAP = f"^({NUMERIC_LOOK}|(?i:#?n/?a|nan|null|[-?]))$"
_SAMPLE = 1000
_FEWEST_BESIDE_OTHERS = 8  # numeric columns; fewer, beside a text or an image, are its metadata


class Choice(NamedTuple):
    kind: str  # "text", "image" or "vector"
    names: list[str]

    @property
    def title(self) -> str:
        names = self.names
        return ",".join(names) if len(names) <= 4 else f"{names[0]}..{names[-1]}"


def find(table: pa.Table, *wanted: str) -> str | None:
    """The first of `wanted` that the table has, in any letter case."""
    for name in wanted:
        alike = [each for each in table.column_names if each.casefold() == name.strip().casefold()]
        if len(alike) > 1 and name not in alike:
            raise VicinalError(f"Both {alike[0]!r} and {alike[1]!r} could be {name!r}. Rename one.")
        if alike:
            return name if name in alike else alike[0]
    return None


def require(table: pa.Table, name: str) -> str:
    found = find(table, name)
    if found is None:
        raise VicinalError(f"There is no column {name!r}. The columns are {listed(table)}.")
    return found


def listed(table: pa.Table) -> str:
    return ", ".join(table.column_names[:20]) + (", ..." if table.num_columns > 20 else "")


def holds_image_data(kind: pa.DataType) -> bool:
    if pa.types.is_struct(kind):
        return {field.name for field in kind} == {"bytes", "path"}
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view())


def expand(table: pa.Table, spec: str | list[str]) -> list[str]:
    """The columns of "a,b", "pixel_*", "first..last", or a list of names."""
    if isinstance(spec, list):
        return [require(table, str(name)) for name in spec]
    if found := find(table, spec):
        return [found]
    names = table.column_names
    chosen: list[str] = []
    for part in spec.split(","):
        if ".." in part and not find(table, part):
            first, last = (names.index(require(table, end)) for end in part.split("..", 1))
            matches = names[first : last + 1]
        else:
            pattern = part.strip().casefold()
            matches = [
                n for n in names if "*" in part and fnmatch.fnmatchcase(n.casefold(), pattern)
            ]
        chosen += matches or [require(table, part)]
    return chosen


def choose(table: pa.Table, others: set[str | None]) -> Choice:
    """The one thing in the table that could be embedded. `others` have a use already."""
    choices, numeric, words = [], [], []
    for name in table.column_names:
        sample = table[name].drop_null().slice(0, _SAMPLE)
        if name in others or name == "Unnamed: 0" or len(sample) == 0:
            continue
        if holds_vectors(sample):
            choices.append(Choice("vector", [name]))
        elif holds_image_data(sample.type):
            choices.append(Choice("image", [name]))
        elif is_numeric(sample.type):
            numeric.append(name)
        elif sample.type != pa.string():
            continue
        elif share_matching(sample, _IMAGE_NAME) > 0.5:
            choices.append(Choice("image", [name]))
        elif name.casefold() not in TEXTS and share_matching(sample, _NUMBER_OR_GAP) >= 0.5:
            numeric.append(name)  # it has a bad cell, which must be named and not passed over
        elif name.casefold() in TEXTS or share_matching(sample, r"\S\s+\S+\s+\S|\p{Han}.{4}") > 0.5:
            choices.append(Choice("text", [name]))
        else:
            words.append(Choice("text", [name]))
    if len(numeric) >= (_FEWEST_BESIDE_OTHERS if choices else 2):
        choices.append(Choice("vector", numeric))
    choices = choices or words
    if len(choices) == 1:
        if choices[0].kind == "text" and len(choices[0].title.split()) > 4:
            raise VicinalError(
                f"The first row, {choices[0].title[:60]!r}, does not look like a header. Add one, "
                "or name the column with --text."
            )
        return choices[0]
    if choices:
        options = ", ".join(f"--{choice.kind} {choice.title!r}" for choice in choices)
        raise VicinalError(f"More than one thing here could be embedded. Choose from: {options}.")
    raise VicinalError(
        f"Found nothing to embed among the columns {listed(table)}. Name one with --text, --image "
        "or --vector."
    )
