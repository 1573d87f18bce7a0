"""Builds a `Tower` as an OpenVINO graph, straight from its published weights."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vicinal.arrays import Floats
from vicinal.encoders.linear import Product, in_floats, in_integers
from vicinal.encoders.nodes import Node, constant, ints, ops
from vicinal.encoders.runtime import openvino
from vicinal.encoders.tower import Patches, Tokens, Tower
from vicinal.encoders.weights import Weights, resized_grid

_ACTIVATIONS: dict[str, Callable[[Node], Node]] = {
    "gelu": lambda x: ops.gelu(x, "erf"),
    "gelu_new": lambda x: ops.gelu(x, "tanh"),
    "gelu_pytorch_tanh": lambda x: ops.gelu(x, "tanh"),
    "quick_gelu": lambda x: ops.swish(x, ops.constant(1.702, np.float32)),
    "relu": ops.relu,
}
# The first blocks settle which patches become attention sinks. In 8 bits, about one picture in a
# thousand settles on others, and its vector moves by more than is allowed.
_SENSITIVE_BLOCKS = 3
_HIDDEN = -1e9  # added to the score of a token that must not be seen


def build(tower: Tower, weights: Weights, integers: bool) -> Any:
    """For images the input is one picture, (1, side, side, 3) uint8.

    For texts it is token numbers (n, length) and, unless the length is fixed, a mask of 1 and 0.
    """
    return _Builder(tower, weights, in_integers if integers else in_floats).model()


class _Builder:
    def __init__(self, tower: Tower, weights: Weights, product: Callable[[Node], Product]) -> None:
        self.tower, self.weights = tower, weights
        self.product = product  # within the blocks; the entry and the head are too sensitive
        self.inputs: list[Node] = []
        self.mask: Node = None  # (n, length), for texts of unequal length
        self.hidden: Node = None  # the same, as a term of the attention scores

    def model(self) -> Any:
        tower, entry = self.tower, self.tower.entry
        x = self._patches(entry) if isinstance(entry, Patches) else self._tokens(entry)
        x = self._norm(x, tower.entry_norm)
        for layer in range(tower.layers):
            # Where pooling keeps one token, the last block need compute no other.
            only = (
                {"first": 0, "last": -1}.get(tower.pooling) if layer == tower.layers - 1 else None
            )
            early = isinstance(entry, Patches) and layer < _SENSITIVE_BLOCKS
            x = self._block(
                x, tower.prefix.format(layer), only, in_floats if early else self.product
            )
        x = self._pool(self._norm(x, tower.exit_norm))
        if tower.projection:
            x = in_floats(x)(*self.weights.linear(tower.projection))
        x = ops.reshape(x, ints(0, -1), True)
        if tower.unit_length:
            x = ops.normalize_l2(x, ints(1), 1e-12, "max")
        return openvino().Model([x], self.inputs)

    def _patches(self, entry: Patches) -> Node:
        kernel = self.weights[f"{entry.projection}.weight"]
        width, _, patch, _ = kernel.shape
        side, framing = entry.framing.side // patch, entry.framing
        self.inputs.append(ops.parameter([1, framing.side, framing.side, 3], np.uint8))
        # Whole numbers are exact in bf16, so the picture is only centred here. The rest of its
        # normalisation is folded into the projection.
        x = ops.convert(self.inputs[0], np.float32) - constant(128)
        x = ops.slice(x, ints(0, 0), ints(side * patch, side * patch), ints(1, 1), ints(1, 2))
        x = ops.transpose(
            ops.reshape(x, ints(side, patch, side, 3 * patch), False), ints(0, 2, 1, 3)
        )
        kernel = kernel.transpose(0, 2, 3, 1) / np.array(framing.deviation)
        shift = (kernel * (128 - np.array(framing.mean))).sum(axis=(1, 2, 3))
        bias = self.weights.linear(entry.projection)[1] + shift
        x = ops.reshape(x, ints(1, side * side, -1), False)
        x = in_floats(x)(kernel.reshape(width, -1), bias)
        positions = self.weights[entry.positions].reshape(-1, width)
        if entry.class_token is None:
            return x + constant(resized_grid(positions, side, entry.smooth_positions)[None])
        leading = [self.weights[entry.class_token].reshape(1, width) + positions[:1]]
        if entry.registers:
            leading.append(self.weights[entry.registers].reshape(-1, width))
        x = x + constant(resized_grid(positions[1:], side, entry.smooth_positions)[None])
        return ops.concat([constant(np.concatenate(leading)[None]), x], 1)

    def _tokens(self, entry: Tokens) -> Node:
        shape = [-1, entry.length if entry.fixed_length else -1]
        self.inputs.append(ops.parameter(shape, np.int32))
        x = ops.gather(constant(self.weights[entry.embeddings]), self.inputs[0], 0)
        positions = self.weights[entry.positions]
        if entry.segments:
            positions = positions + self.weights[entry.segments][0]
        length = ops.gather(ops.shape_of(self.inputs[0]), ints(1), 0)
        x = x + ops.slice(constant(positions[None]), ints(0), length, ints(1), ints(1))
        if not entry.fixed_length:
            self.mask = ops.parameter(shape, np.float32)
            self.inputs.append(self.mask)
            if not entry.causal:  # a causal model never looks ahead to the padding
                self.hidden = ops.unsqueeze(
                    (constant(1) - self.mask) * constant(_HIDDEN), ints(1, 2)
                )
        return x

    def _block(
        self, x: Node, prefix: str, only: int | None, product: Callable[[Node], Product]
    ) -> Node:
        names, norm_first = self.tower.block, self.tower.norm_first

        def layer(name: str, scale: str | None = None) -> tuple[Floats, Floats]:
            matrix, bias = self.weights.linear(prefix + name)
            if scale is None:
                return matrix, bias
            factors = self.weights[prefix + scale]
            return matrix * factors[:, None], bias * factors

        def before(x: Node, norm: str) -> Node:
            return self._norm(x, prefix + norm) if norm_first else x

        def after(x: Node, norm: str) -> Node:
            return x if norm_first else self._norm(x, prefix + norm)

        seen = before(x, names.attention_norm)
        asking = offering = product(seen)
        if only is not None:
            x, product = ops.gather(x, ints(only), 1), in_floats
            asking = product(ops.gather(seen, ints(only), 1))
        query, key, value = (
            asking(*layer(names.query)),
            offering(*layer(names.key)),
            offering(*layer(names.value)),
        )
        x = x + product(self._attend(query, key, value))(
            *layer(names.output, names.attention_scale)
        )
        x = after(x, names.attention_norm)
        wide = self._activate(product(before(x, names.mlp_norm))(*layer(names.widen)))
        return after(x + product(wide)(*layer(names.narrow, names.mlp_scale)), names.mlp_norm)

    def _attend(self, query: Node, key: Node, value: Node) -> Node:
        width = query.get_output_partial_shape(0)[2].get_length()
        heads, swap = ints(0, 0, self.tower.heads, width // self.tower.heads), ints(0, 2, 1, 3)
        split = (ops.transpose(ops.reshape(x, heads, True), swap) for x in (query, key, value))
        causal = isinstance(self.tower.entry, Tokens) and self.tower.entry.causal
        mixed = ops.scaled_dot_product_attention(*split, self.hidden, causal=causal)
        return ops.reshape(ops.transpose(mixed, swap), ints(0, 0, width), True)

    def _activate(self, x: Node) -> Node:
        return _ACTIVATIONS[self.tower.activation](x)

    def _pool(self, x: Node) -> Node:
        pooling = self.tower.pooling
        if pooling == "attention":
            return self._attention_pool(x, f"{self.tower.attention_head}.")
        if pooling == "mean":
            shares = self.mask / ops.reduce_sum(self.mask, ints(1), True)
            return ops.matmul(ops.unsqueeze(shares, 1), x, False, False)
        if pooling == "end":
            count = ops.reduce_sum(ops.convert(self.mask, np.int32), ints(1), True)
            return ops.gather(x, ops.subtract(count, ops.constant(1, np.int32)), 1, batch_dims=1)
        return x

    def _attention_pool(self, x: Node, prefix: str) -> Node:
        """SigLIP's head: one learned query attends to all patches."""
        weights = self.weights
        matrices, biases = (
            np.split(weights[f"{prefix}attention.in_proj_{p}"], 3) for p in ("weight", "bias")
        )
        inputs = (constant(weights[f"{prefix}probe"]), x, x)
        x = self._attend(
            *(in_floats(i)(m, b) for i, m, b in zip(inputs, matrices, biases, strict=True))
        )
        x = in_floats(x)(*weights.linear(f"{prefix}attention.out_proj"))
        wide = in_floats(self._norm(x, f"{prefix}layernorm"))(*weights.linear(f"{prefix}mlp.fc1"))
        return x + in_floats(self._activate(wide))(*weights.linear(f"{prefix}mlp.fc2"))

    def _norm(self, x: Node, name: str | None) -> Node:
        if name is None:
            return x
        gain, shift = (
            constant(self.weights[f"{name}.{p}"][None, None]) for p in ("weight", "bias")
        )
        return ops.mvn(x, ints(2), True, self.tower.epsilon, "inside_sqrt") * gain + shift
