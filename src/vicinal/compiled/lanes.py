"""`Lanes`: a short vector of float32 for use inside kernels, with + - * and /.

The hot loops here are short or read scattered memory, and LLVM's automatic vectoriser gives up on
those. This type says what is meant instead. It is plain LLVM vector code, which LLVM lowers to
whatever the CPU has. Nothing here checks bounds: arrays are C-contiguous, offsets count elements
from the array's start, and callers pad.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from vicinal.arrays import Floats
from vicinal.compiled.jit import FAST_MATH, inline

WIDTH = 16
Lanes = Any  # a value of LanesType; it exists only in compiled code

_FLOAT, _INT, _LONG = ir.FloatType(), ir.IntType(32), ir.IntType(64)


class LanesType(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        self.llvm = ir.VectorType(_FLOAT, width)
        super().__init__(f"Lanes{width}")


@register_model(LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, kind.llvm)


_WIDE, _QUAD = LanesType(WIDTH), LanesType(4)


class _Emitter:
    """The few LLVM phrases that the operations share."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.ir, self.kinds, self.values = context, builder, signature.args, values

    def number(self, argument: int, kind: Any) -> Any:
        return self.context.cast(self.ir, self.values[argument], self.kinds[argument], kind)

    def pointer(self, array: int, offset: Any, to: Any) -> Any:
        fields = self.context.make_array(self.kinds[array])(
            self.context, self.ir, self.values[array]
        )
        return self.ir.bitcast(self.ir.gep(fields.data, [offset]), to.as_pointer())

    def shuffle(self, vector: Any, order: Any) -> Any:
        picks = ir.Constant(ir.VectorType(_INT, len(order)), list(order))
        return self.ir.shuffle_vector(vector, vector, picks)

    def lanes(self, argument: int, kind: LanesType) -> Any:
        """The argument itself, or a number repeated in each lane."""
        if isinstance(self.kinds[argument], LanesType):
            return self.values[argument]
        first = self.ir.insert_element(
            kind.llvm(None), self.number(argument, types.float32), _INT(0)
        )
        return self.shuffle(first, [0] * kind.width)


def _emits(result: Any, arguments: tuple[Any, ...], body: Callable[[_Emitter], Any]) -> Any:
    return result(*arguments), lambda *state: body(_Emitter(*state))


def _loader(kind: LanesType) -> Any:
    def load(_: Any, array: Any, at: Any) -> Any:
        def body(e: _Emitter) -> Any:
            return e.ir.load(e.pointer(0, e.number(1, types.int64), kind.llvm), align=4)

        return _emits(kind, (array, at), body)

    return intrinsic(load)


load, load4 = _loader(_WIDE), _loader(_QUAD)


@intrinsic
def store(_: Any, array: Any, at: Any, value: Any) -> Any:
    def body(e: _Emitter) -> None:
        e.ir.store(e.values[2], e.pointer(0, e.number(1, types.int64), value.llvm), align=4)

    return _emits(types.void, (array, at, value), body)


@intrinsic
def splat(_: Any, number: Any) -> Any:
    return _emits(_WIDE, (number,), lambda e: e.lanes(0, _WIDE))


@intrinsic
def total(_: Any, value: Any) -> Any:
    def body(e: _Emitter) -> Any:
        rest, width = e.values[0], value.width
        while width := width // 2:
            rest = e.ir.fadd(
                e.shuffle(rest, range(width)), e.shuffle(rest, range(width, 2 * width))
            )
        return e.ir.extract_element(rest, _INT(0))

    return _emits(types.float32, (value,), body)


@intrinsic
def gather_pairs(_: Any, pairs: Any, indices: Any, at: Any) -> Any:
    """Both columns of `pairs[indices[at : at + WIDTH]]`, by one 8-byte load a row."""

    def body(e: _Emitter) -> Any:
        rows = ir.VectorType(ir.DoubleType(), WIDTH)(None)
        first = e.pointer(0, _LONG(0), ir.DoubleType())
        picks = e.pointer(1, e.number(2, types.int64), _INT)
        for lane in range(WIDTH):
            row = e.ir.zext(e.ir.load(e.ir.gep(picks, [_INT(lane)])), _LONG)
            rows = e.ir.insert_element(rows, e.ir.load(e.ir.gep(first, [row]), align=4), _INT(lane))
        flat = e.ir.bitcast(rows, ir.VectorType(_FLOAT, 2 * WIDTH))
        return cgutils.pack_array(e.ir, [e.shuffle(flat, range(c, 2 * WIDTH, 2)) for c in (0, 1)])

    return _emits(types.UniTuple(_WIDE, 2), (pairs, indices, at), body)


@intrinsic
def at_most(_: Any, value: Any, limit: Any) -> Any:
    """An integer with one bit set for each lane that does not exceed `limit`."""

    def body(e: _Emitter) -> Any:
        flags = e.ir.fcmp_ordered("<=", e.values[0], e.lanes(1, value))
        return e.ir.zext(e.ir.bitcast(flags, ir.IntType(value.width)), _LONG)

    return _emits(types.int64, (value, limit), body)


def _binary(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def apply(_: Any, a: Any, b: Any) -> Any:
        kind = a if isinstance(a, LanesType) else b
        return _emits(kind, (a, b), lambda e: combine(e.ir, e.lanes(0, kind), e.lanes(1, kind)))

    return intrinsic(apply)


minimum = _binary(lambda ir, a, b: ir.select(ir.fcmp_ordered("<", a, b), a, b))
maximum = _binary(lambda ir, a, b: ir.select(ir.fcmp_ordered(">", a, b), a, b))


def _define(instruction: str, *operators: Any) -> None:
    flags = [flag for flag in FAST_MATH if flag != "reassoc"]
    apply = _binary(lambda ir, a, b: getattr(ir, instruction)(a, b, flags=flags))

    def choose(a, b):  # type: ignore[no-untyped-def]  # numba matches it to the lambda's signature
        if isinstance(a, LanesType) or isinstance(b, LanesType):
            return lambda a, b: apply(a, b)
        return None

    for each in operators:
        overload(each, jit_options={"forceinline": True, "no_cfunc_wrapper": True})(choose)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)
_define("fdiv", operator.truediv, operator.itruediv)

_WHOLE = ir.VectorType(_INT, WIDTH)
_LN2 = math.log(2)


@intrinsic
def _split_float(_: Any, value: Any) -> Any:
    """(e, m) with value = m * 2**e and m between the square roots of 1/2 and 2."""

    def body(e: _Emitter) -> Any:
        bits = e.ir.bitcast(e.values[0], _WHOLE)
        lowest = int(np.float32(0.5**0.5).view(np.int32))
        exponent = e.ir.ashr(e.ir.sub(bits, _WHOLE(lowest)), _WHOLE(23))
        mantissa = e.ir.bitcast(e.ir.sub(bits, e.ir.shl(exponent, _WHOLE(23))), _WIDE.llvm)
        return cgutils.pack_array(e.ir, [e.ir.sitofp(exponent, _WIDE.llvm), mantissa])

    return _emits(types.UniTuple(_WIDE, 2), (value,), body)


@intrinsic
def _whole_power(_: Any, value: Any) -> Any:
    """(n, 2**n) for the whole number n nearest to value. Below -126.5 the power is 0."""

    def body(e: _Emitter) -> Any:
        biased = e.ir.fptosi(e.ir.fadd(e.values[0], _WIDE.llvm(127.5)), _WHOLE)
        whole = e.ir.sitofp(e.ir.sub(biased, _WHOLE(127)), _WIDE.llvm)
        power = e.ir.bitcast(e.ir.shl(biased, _WHOLE(23)), _WIDE.llvm)
        return cgutils.pack_array(e.ir, [whole, power])

    return _emits(types.UniTuple(_WIDE, 2), (value,), body)


@inline
def exp(value: Lanes) -> Lanes:
    """e**value for value < 88, to 4e-6. It is 0 below -64, which keeps slow denormals away."""
    octaves = value * (1 / _LN2)
    octaves = maximum(minimum(octaves, (octaves + 92) * 1e6), -127)
    whole, power = _whole_power(octaves)
    t = (octaves - whole) * _LN2
    return power * (1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120))))))


@inline
def log(value: Lanes) -> Lanes:
    """The natural logarithm of a positive value, by the series of 2 artanh."""
    exponent, mantissa = _split_float(value)
    t = (mantissa - 1) / (mantissa + 1)
    s = t * t
    return exponent * _LN2 + t * (2 + s * (2 / 3 + s * (2 / 5 + s * (2 / 7))))


def padded(count: int, to: int = WIDTH) -> int:
    return -(-count // to) * to


def aligned_zeros(*shape: int) -> Floats:
    """An array whose vectors do not straddle cache lines, which would slow each store."""
    size = math.prod(shape)
    spare = np.zeros(size + WIDTH, np.float32)
    skipped = -spare.__array_interface__["data"][0] // 4 % WIDTH
    return spare[skipped : skipped + size].reshape(shape)
