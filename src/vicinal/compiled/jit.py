"""The decorator of every kernel."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from vicinal.progress import notice

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that loops vectorise. Infinity keeps its meaning.
FAST_MATH = ("reassoc", "contract", "arcp", "nsz", "afn")
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": set(FAST_MATH),
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and keep the machine code for later processes."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # with no writable folder, each process compiles for itself
        compiled.enable_caching()
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """A piece of a kernel, which becomes part of the kernels that call it."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(**_OPTIONS, **options)(function))


class _CompileNotice(event.Listener):
    given = False

    def on_start(self, event: Any) -> None:
        if not self.given and event.data["dispatcher"].__module__.startswith("vicinal."):
            self.given = True
            notice("Compiling for this machine. This takes some seconds, and only the first time.")

    def on_end(self, event: Any) -> None:
        """Numba requires this method."""


event.register("numba:compile", _CompileNotice())
