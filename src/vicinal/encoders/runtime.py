"""Runs graphs on the CPU with OpenVINO."""

import os
import sys
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from vicinal.arrays import Array, Floats
from vicinal.errors import require_choice
from vicinal.parallel import core_count


@cache
def openvino() -> Any:
    """Import OpenVINO without its usage reporting, which otherwise sends an event on import."""
    name = "openvino_telemetry"
    loaded = sys.modules.get(name)
    sys.modules[name] = None  # type: ignore[assignment]  # the import fails; a silent stub serves
    try:
        import openvino as module
    finally:
        del sys.modules[name]
        if loaded:
            sys.modules[name] = loaded
    return module


@cache
def _core() -> Any:
    return openvino().Core()


def precision() -> str:
    """bf16 where the CPU computes in it, and otherwise f32. Arm's default of f16 can overflow."""
    native = "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    chosen = os.environ.get("VICINAL_PRECISION", "bf16" if native else "f32")
    require_choice("VICINAL_PRECISION", chosen, ("bf16", "f32") if native else ("f32",))
    return chosen


class Network:
    """A graph that is built and compiled on first use. Each core runs calls of its own."""

    def __init__(self, build: Callable[[], Any]) -> None:
        self._build = build
        self._lock = threading.Lock()
        self._compiled: Any = None
        self._idle: list[Any] = []

    def __call__(self, *inputs: Array) -> Floats:
        with self._lock:
            self._compiled = self._compiled or self._compile()
            request = self._idle.pop() if self._idle else self._compiled.create_infer_request()
        vectors: Floats = np.array(request.infer(inputs, share_inputs=True, share_outputs=True)[0])
        self._idle.append(request)
        return vectors

    def _compile(self) -> Any:
        settings = {
            "INFERENCE_PRECISION_HINT": precision(),
            "PERFORMANCE_HINT": "THROUGHPUT",
            "NUM_STREAMS": core_count(),
            "ENABLE_CPU_PINNING": False,
        }
        return _core().compile_model(self._build(), "CPU", settings)
