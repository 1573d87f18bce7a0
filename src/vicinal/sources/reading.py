"""Tells what kind of source something is, and reads it."""

from pathlib import Path
from typing import Any

from vicinal.errors import VicinalError
from vicinal.sources.folder import read_folder
from vicinal.sources.matrix import from_matrix, read_matrix
from vicinal.sources.source import Source


def read_source(source: Any) -> Source:
    if not isinstance(source, Path):
        return from_matrix(source)
    if not source.exists():
        raise VicinalError(
            f"{source} does not exist. Check the path, and that its drive is mounted."
        )
    if source.is_dir():
        return read_folder(source)
    if source.suffix.lower() == ".npy":
        return read_matrix(source)
    raise VicinalError(f"{source} is not a folder of images, a .npy matrix or a collection.")
