"""Shorthand for writing OpenVINO graphs."""

from typing import Any

import numpy as np

from vicinal.arrays import Array
from vicinal.encoders.runtime import openvino

Node = Any
ops = openvino().opset13


def constant(values: Array | float) -> Node:
    return ops.constant(np.ascontiguousarray(values, np.float32), shared_memory=True)


def ints(*values: int) -> Array:
    return np.array(values, np.int64)
