"""A transformer's matrix products, in floating point or in 8-bit integers.

A few channels of a token are far larger than the rest, and scaled to fit those, 8 bits leave
nothing for the others. So each group of 64 channels is first turned by a Hadamard matrix, which
spreads the large values over the group, and the weights are turned to match (as in QuaRot,
Ashkboos et al., 2024). Each token then gets a scale of its own. Nothing is calibrated on data.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np

from vicinal.arrays import Array
from vicinal.encoders.nodes import Node, constant, ints, ops

# From a matrix (out, in) and a bias to their product with one input (n, tokens, in).
Product = Callable[[Array, Array], Node]

_HADAMARD = reduce(np.kron, [np.array([[1, 1], [1, -1]], np.float32)] * 6) / 8


def in_floats(x: Node) -> Product:
    return lambda matrix, bias: (
        ops.matmul(x, constant(matrix), False, True) + constant(bias[None, None])
    )


def in_integers(x: Node) -> Product:
    width, group = x.get_output_partial_shape(0)[2].get_length(), len(_HADAMARD)
    grouped = ops.reshape(x, ints(0, -1, group), True)
    turned = ops.reshape(
        ops.matmul(grouped, constant(_HADAMARD), False, True), ints(0, -1, width), True
    )
    scales = ops.maximum(ops.reduce_max(ops.abs(turned), ints(2), True), constant(1e-9))
    low, high = constant(-128 / 127), constant(1)
    rounded = ops.fake_quantize(turned / scales, low, high, low, high, 256)

    def product(matrix: Array, bias: Array) -> Node:
        matrix = (matrix.reshape(-1, group) @ _HADAMARD).reshape(matrix.shape)
        steps = np.abs(matrix).max(axis=1, keepdims=True) / 127 + 1e-12
        whole = ops.convert(ops.constant(np.rint(matrix / steps).astype(np.int8)), np.float32)
        return ops.matmul(rounded, whole * constant(steps), False, True) * scales + constant(
            bias[None, None]
        )

    return product
