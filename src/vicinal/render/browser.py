"""Shows a page in the user's browser."""

import os
import sys
import webbrowser
from pathlib import Path

from vicinal.progress import notice


def show(page: Path) -> None:
    # Where there is no desktop, Python would start a text browser and wait for it.
    desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ)
    if not (desktop and webbrowser.open(page.resolve().as_uri())):
        notice(f"There is no browser here. Open {page} in one; it needs no other file.")
