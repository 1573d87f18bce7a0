"""One transformer encoder, described as data. The recipes fill it in and `graph` builds it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Block:
    """The names of a block's weights, below its prefix."""

    query: str
    key: str
    value: str
    output: str
    attention_norm: str
    widen: str
    narrow: str
    mlp_norm: str
    attention_scale: str | None = None
    mlp_scale: str | None = None


@dataclass(frozen=True)
class Framing:
    """How a picture becomes the model's square input."""

    side: int
    shorter_side: int | None  # resize to this and crop the centre; None squashes the whole picture
    resample: int
    mean: tuple[float, ...]  # on the scale 0 to 255
    deviation: tuple[float, ...]


@dataclass(frozen=True)
class Patches:
    projection: str
    positions: str
    framing: Framing
    class_token: str | None = None
    registers: str | None = None
    smooth_positions: bool = False  # antialias the position embeddings when resizing them


@dataclass(frozen=True)
class Tokens:
    embeddings: str
    positions: str
    length: int
    fixed_length: bool = False  # pad every text to `length`, and attend to the padding
    lower_case: bool = False
    drop_punctuation: bool = False
    causal: bool = False
    segments: str | None = None
    prompts: tuple[str, str] = ("", "")  # before a text to be found, and before a query


Pooling = Literal["first", "last", "end", "mean", "attention"]


@dataclass(frozen=True)
class Tower:
    entry: Patches | Tokens
    prefix: str  # of a block's weights, with {} for its number
    block: Block
    layers: int
    heads: int
    activation: str
    epsilon: float
    pooling: Pooling  # "last" is the last position; "end", the text's own last token
    entry_norm: str | None = None
    exit_norm: str | None = None
    norm_first: bool = True  # BERT normalises after each sum instead
    attention_head: str | None = None
    projection: str | None = None
    unit_length: bool = False
