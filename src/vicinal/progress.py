"""What Vicinal tells the user while it works. All of it goes to standard error."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("vicinal")


def printable(text: str) -> str:
    """Spell out control characters, so that a file name cannot drive the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def notice(message: str) -> None:
    """Say something that the user should know. The `vicinal` logger silences or redirects it."""
    log.warning("%s", printable(message))


@contextmanager
def progress(title: str, total: int, *, show: bool = True) -> Iterator[Callable[[int], object]]:
    """Yield a function that advances a bar, which shows in terminals and notebooks."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not (show and watched and log.isEnabledFor(logging.WARNING)):
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(desc=title, total=total, delay=0.3, leave=False, unit="", smoothing=0.1) as bar:
        yield bar.update
