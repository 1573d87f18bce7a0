"""Finds a Chromium for the page's tests. Run as a script, it gets Playwright's if there is none."""

import os
import shutil
import subprocess
import sys

NAMES = ("chromium", "chromium-browser", "google-chrome")


def installed():
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)


if __name__ == "__main__" and not installed():
    subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)
