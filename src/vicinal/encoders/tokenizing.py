"""Turns texts into the token numbers that a model's own tokenizer gives."""

import string
from collections.abc import Iterator, Sequence

import numpy as np
from tokenizers import Tokenizer

from vicinal.arrays import Array
from vicinal.encoders.hub import ModelFiles
from vicinal.encoders.tower import Tokens

_TOKENS_PER_BATCH = 512
_CHARACTERS_PER_TOKEN = 100  # no token is longer, so the rest of a book need not be read
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


class Tokenizing:
    def __init__(self, files: ModelFiles, entry: Tokens) -> None:
        self.entry = entry
        self.tokenizer = Tokenizer.from_file(str(files.path("tokenizer.json")))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(entry.length)
        self.padding: int | None = 0
        if entry.fixed_length:  # here the padding is seen, so it must be the model's own
            token = files.json("tokenizer_config.json")["pad_token"]
            self.padding = self.tokenizer.token_to_id(
                token["content"] if isinstance(token, dict) else token
            )

    def batches(self, texts: Sequence[str]) -> Iterator[tuple[list[int], tuple[Array, ...]]]:
        """Rows of `texts` with the network's inputs for them, texts of like length together."""
        entry = self.entry
        tokens = [self._tokens(text) for text in texts]
        rows = sorted(range(len(tokens)), key=lambda row: -len(tokens[row]))
        while rows:
            length = entry.length if entry.fixed_length else len(tokens[rows[0]])
            count = max(1, _TOKENS_PER_BATCH // length)
            batch, rows = rows[:count], rows[count:]
            numbers = np.full((len(batch), length), self.padding, np.int32)
            mask = np.zeros(numbers.shape, np.float32)
            for place, row in enumerate(batch):
                numbers[place, : len(tokens[row])] = tokens[row]
                mask[place, : len(tokens[row])] = 1
            yield batch, (numbers,) if entry.fixed_length else (numbers, mask)

    def _tokens(self, text: str) -> list[int]:
        text = text[: self.entry.length * _CHARACTERS_PER_TOKEN]
        if self.entry.drop_punctuation:
            text = text.translate(_NO_PUNCTUATION)
        tokens: list[int] = self.tokenizer.encode(
            text.lower() if self.entry.lower_case else text
        ).ids
        # A causal model is read at the first end token, and a text can spell one out.
        return tokens[: tokens.index(tokens[-1]) + 1] if self.entry.causal else tokens
