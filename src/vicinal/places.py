"""The folders in which Vicinal keeps things. `VICINAL_HOME` moves both."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    moved = os.environ.get("VICINAL_HOME")
    return Path(moved).expanduser() if moved else platformdirs.user_data_path("vicinal", False)


def cache_folder() -> Path:
    """For what can be made again."""
    moved = os.environ.get("VICINAL_HOME")
    return data_folder() / "cache" if moved else platformdirs.user_cache_path("vicinal", False)
