"""Where a source's collection lives."""

import os
import re
from pathlib import Path

import platformdirs

from vicinal.store.manifest import FILE_NAME, short_key

LOCK_NAME = "writer.lock"


def home() -> Path:
    moved = os.environ.get("VICINAL_HOME")
    return Path(moved).expanduser() if moved else platformdirs.user_data_path("vicinal", False)


def default_folder(source: Path) -> Path:
    readable = re.sub(r"[^A-Za-z0-9]+", "-", "-".join(source.parts[-2:]))[-40:].strip("-")
    return home() / "collections" / f"{readable}-{short_key(str(source))}"


def is_collection(folder: Path) -> bool:
    # Photo folders hold files named collection.json too, so the name alone does not decide.
    return (folder / FILE_NAME).is_file() and any(folder.glob("items-*.lance"))
