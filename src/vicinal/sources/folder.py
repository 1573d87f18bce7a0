"""A folder of images. An id is the path below the folder; a label, the folder the file is in."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import pyarrow as pa

from vicinal.errors import UnreadableItem, VicinalError
from vicinal.sources.contents import Images, Unreachable
from vicinal.sources.source import Source

IMAGE_SUFFIXES = tuple(
    f".{name}"
    for names in (
        "jpg jpeg jpe jfif mpo png apng gif webp avif avifs",
        "heic heif hif bmp tif tiff",
    )
    for name in f"{names} ppm pgm pbm pnm jp2".split()
)
# Pictures that Vicinal cannot read. They are listed, so that nobody takes them for embedded.
_OTHER_SUFFIXES = (".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".raf", ".rw2", ".jxl", ".svg")

_Found = Iterator[tuple[str, Path | UnreadableItem]]


def read_folder(folder: Path) -> Source:
    found = sorted(_walk(folder, "", ()), key=lambda pair: pair[0])
    if not any(isinstance(value, Path) for _, value in found):
        detail = f" ({found[0][0] or folder.name}: {found[0][1]})" if found else ""
        raise VicinalError(
            f"{folder} holds no images{detail}. Check the path, and that its drive is mounted."
        )
    ids = [name for name, _ in found]
    labels = [PurePosixPath(name).parent.name or None for name in ids]
    items = pa.table({"id": ids, "label": pa.array(labels, pa.string())})
    return Source(items, Images([value for _, value in found]))


def _walk(folder: Path, prefix: str, above: tuple[Path, ...]) -> _Found:
    real = folder.resolve()
    if any(place.is_relative_to(real) for place in above):
        yield prefix, UnreadableItem("a link that leads back to a folder above it")
        return
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        yield prefix, Unreachable(error.strerror)
        return
    for entry in entries:
        name = prefix + os.fsencode(entry.name).decode(errors="backslashreplace")
        try:
            if entry.is_symlink():
                entry.stat()
        except OSError as error:
            yield name, Unreachable(f"a broken link: {error.strerror}")
            continue
        if entry.is_dir():
            if not entry.name.startswith("."):
                yield from _walk(folder / entry.name, f"{name}/", (*above, real))
        elif name.lower().endswith(_OTHER_SUFFIXES):
            yield name, UnreadableItem("this format is not read; convert it to JPEG or PNG")
        elif name.lower().endswith(IMAGE_SUFFIXES):
            side_file = entry.name.startswith("._")
            yield name, UnreadableItem("a macOS side file") if side_file else folder / entry.name
