"""Vectors of 64 bytes for compiled code, with + - * / and the functions below.

numba vectorises long loops by itself, but neither short ones nor sums held in registers.
Each lane follows IEEE 754 as a scalar would, so results do not depend on the processor.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from driftlab.arrays import Singles

DOUBLES = 8  # lanes of float64
SINGLES = 16  # lanes of float32

_INT32 = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype, self.count = dtype, 512 // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


@intrinsic
def load(_typing: Any, array: Any, start: Any) -> Any:
    """The lanes from `array[start]` on. The array is flat, contiguous and long enough."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=1)

    return Lanes(array.dtype)(array, types.intp), build


@intrinsic
def store(_typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=1)

    return types.void(array, types.intp, Lanes(array.dtype)), build


@intrinsic
def broadcast(_typing: Any, value: Any) -> Any:
    """One float in every lane."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        first = builder.insert_element(vector(None), arguments[0], _INT32(0))
        everywhere = ir.VectorType(_INT32, vector.count)(None)
        return builder.shuffle_vector(first, first, everywhere)

    return Lanes(value)(value), build


@intrinsic
def fused(_typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded once."""

    return a(a, a, a), _calling("fma", a)


@intrinsic
def root(_typing: Any, a: Any) -> Any:
    return a(a), _calling("sqrt", a)


@intrinsic
def at_most(_typing: Any, a: Any, b: Any) -> Any:
    """An integer whose bit n says whether a <= b in lane n."""

    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<=", *arguments), ir.IntType(a.count))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(a, a), build


@intrinsic
def set_bits(_typing: Any, mask: Any) -> Any:
    """In how many lanes a comparison held."""
    return mask(mask), lambda _context, builder, _signature, arguments: builder.ctpop(*arguments)


@intrinsic
def trailing_zeros(_typing: Any, mask: Any) -> Any:
    """The first lane in which a comparison held."""

    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return mask(mask), build


@intrinsic
def all_zero(_typing: Any, lanes: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        bits = ir.IntType(lanes.count)
        others = builder.fcmp_unordered("!=", arguments[0], arguments[0].type(None))
        return builder.icmp_unsigned("==", builder.bitcast(others, bits), bits(0))

    return types.boolean(lanes), build


def aligned_zeros(count: int) -> Singles:
    """Zeros of float32 that start on a cache line, so that no load straddles two."""
    room = np.zeros(count + SINGLES, np.float32)
    return room[-room.ctypes.data // room.itemsize % SINGLES :][:count]


def _calling(operation: str, lanes: Lanes) -> Callable[..., Any]:
    """Builds a call of one of LLVM's own functions on vectors."""

    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        vector = arguments[0].type
        name = f"llvm.{operation}.v{lanes.count}f{lanes.dtype.bitwidth}"
        declared = ir.FunctionType(vector, [vector] * len(arguments))
        function = builder.module.globals.get(name) or ir.Function(builder.module, declared, name)
        return builder.call(function, arguments)

    return build


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = signature.args[0]
    data = context.make_array(array)(context, builder, arguments[0]).data
    vector = context.get_value_type(Lanes(array.dtype))
    return builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer())


def _lanewise(instruction: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def apply(_typing: Any, a: Any, b: Any) -> Any:
        return a(a, a), lambda _context, builder, _signature, pair: instruction(builder, *pair)

    return apply


def _across_lanes(instruction: Callable[[Any, Any, Any], Any]) -> Any:
    """Combines all lanes in pairs, in a fixed order."""

    @intrinsic
    def apply(_typing: Any, lanes: Any) -> Any:
        def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            vector, positions = arguments[0], ir.VectorType(_INT32, lanes.count)
            for step in (1 << n for n in range(lanes.count.bit_length() - 1)):
                partners = positions([lane ^ step for lane in range(lanes.count)])
                vector = instruction(
                    builder, vector, builder.shuffle_vector(vector, vector, partners)
                )
            return builder.extract_element(vector, _INT32(0))

        return lanes.dtype(lanes), build

    return apply


def _define(symbol: Any, instruction: Callable[[Any, Any, Any], Any]) -> None:
    apply = _lanewise(instruction)

    @overload(symbol)
    def _(a: Any, b: Any) -> Any:
        def implementation(a: Any, b: Any) -> Any:
            return apply(a, b)

        return implementation if isinstance(a, Lanes) and a == b else None


least_lane = _across_lanes(_lesser)  # none may be NaN
sum_of_lanes = _across_lanes(ir.IRBuilder.fadd)
lesser = _lanewise(_lesser)
greater = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))

_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
