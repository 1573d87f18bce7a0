"""What the items of a source hold: images, texts or vectors."""

import hashlib
import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from vicinal.arrays import Array
from vicinal.errors import UnreadableItem

if TYPE_CHECKING:
    from PIL.Image import Image

LARGEST_FILE = 2**30  # bytes


class Unreachable(UnreadableItem):
    """A file or folder cannot be opened now, and may well be back on the next run."""


def digest(data: bytes | memoryview) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def stamp(path: Path) -> str:
    """What changes whenever a file does. Copying tools restore the mtime, but not the ctime."""
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def read_file(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableItem("not an ordinary file")
        if status.st_size > LARGEST_FILE:
            raise UnreadableItem(f"larger than {LARGEST_FILE >> 30} GiB")
        return path.read_bytes()
    except OSError as error:
        raise Unreachable(error.strerror or os.strerror(error.errno or 0)) from None


@dataclass(frozen=True)
class Images:
    """Each value is a file, a file's bytes, a picture, or the reason why there is none."""

    kind: ClassVar = "image"
    values: Sequence["Path | bytes | Image | UnreadableItem"]

    def stamps(self) -> list[str | None]:
        def of(value: object) -> str | None:
            try:
                return stamp(value) if isinstance(value, Path) else None
            except OSError:
                return None

        return [of(value) for value in self.values]

    def read(self, row: int) -> tuple["bytes | Image", str]:
        """The picture and its digest."""
        value = self.values[row]
        if isinstance(value, UnreadableItem):
            raise value
        if isinstance(value, Path | bytes):
            data = read_file(value) if isinstance(value, Path) else value
            return data, digest(data)
        from vicinal.sources.decoding import decode

        shown = decode(value)
        return value, digest(repr(shown.size).encode() + shown.tobytes())

    def digest(self, row: int) -> str:
        return self.read(row)[1]


@dataclass(frozen=True)
class Texts:
    kind: ClassVar = "text"
    values: Sequence[str | None]

    def stamps(self) -> list[str | None]:
        return [None] * len(self.values)

    def digest(self, row: int) -> str:
        text = self.values[row]
        if text is None or not text.strip():
            raise UnreadableItem("the text is empty")
        return digest(text.encode())


@dataclass(frozen=True)
class Vectors:
    """`file_stamp` spares a second look at the rows of an unchanged file."""

    kind: ClassVar = "vector"
    values: Array
    file_stamp: str | None = None

    @property
    def dtype(self) -> np.dtype[np.floating]:
        """float32, unless that would round the values."""
        return np.dtype(np.float32 if np.can_cast(self.values.dtype, np.float32) else np.float64)

    def stamps(self) -> list[str | None]:
        return [self.file_stamp] * len(self.values)

    def digest(self, row: int) -> str:
        return digest(np.ascontiguousarray(self.values[row], self.dtype).data)


Contents = Images | Texts | Vectors
