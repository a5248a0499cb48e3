"""Short vectors of float32 for Numba, which by itself keeps no such sums in registers.

A vector has ``+``, ``-`` and ``*``, with another or with a number on the right. All is written in
LLVM's portable instructions, which become AVX-512, AVX2 or NEON as the processor allows.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from llvmlite.binding import get_host_cpu_features
from numba import config, njit, types, uint64
from numba.core import cgutils
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    register_jitable,
    register_model,
    type_callable,
)

_ARITHMETIC = {"fastmath": {"contract", "reassoc", "nsz"}, "error_model": "numpy"}
kernel = njit(cache=True, nogil=True, **_ARITHMETIC)  # is called from Python
# Is called from a kernel. It can make no arrays, and so does not count references to them.
step = register_jitable(_nrt=False, **_ARITHMETIC)

_FEATURES = config.CPU_FEATURES
_FEATURES = get_host_cpu_features().flatten() if _FEATURES is None else _FEATURES
LANES = 32 if "+avx512f" in _FEATURES else 16  # two registers
MARKS = 64  # the most lanes that `lanes_from` takes

_FLOAT, _INT32 = ir.FloatType(), ir.IntType(32)


class Vector(types.Type):
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"Vector{lanes}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(_FLOAT, kind.lanes))


def _spread(context: Any, builder: Any, value: Any, kind: Any, lanes: int) -> Any:
    """A vector as it is, and a number in every lane."""
    if isinstance(kind, Vector):
        return value
    zeros = ir.Constant(ir.VectorType(_FLOAT, lanes), None)
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(zeros, number, _INT32(0))
    return builder.shuffle_vector(first, zeros, ir.Constant(ir.VectorType(_INT32, lanes), None))


def _operands(context: Any, builder: Any, signature: Any, values: Any) -> tuple[Any, Any]:
    left, right = signature.args
    return values[0], _spread(context, builder, values[1], right, left.lanes)


def _address(context: Any, builder: Any, signature: Any, values: Any, lanes: int) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    element = context.get_data_type(signature.args[0].dtype)
    pointer = ir.VectorType(element, lanes).as_pointer()
    return builder.bitcast(builder.gep(data, [values[1]]), pointer)


def _add_operator(symbol: Callable[..., Any], instruction: str) -> None:
    @type_callable(symbol)
    def typing(_: Any) -> Any:
        return lambda left, right: left if isinstance(left, Vector) else None

    @lower_builtin(symbol, Vector, types.Any)
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = _operands(context, builder, signature, values)
        return getattr(builder, instruction)(*operands, flags=["contract"])


_add_operator(operator.add, "fadd")
_add_operator(operator.iadd, "fadd")
_add_operator(operator.sub, "fsub")
_add_operator(operator.mul, "fmul")


@intrinsic(prefer_literal=True)
def zeros(_: Any, lanes: Any) -> Any:
    vector = ir.Constant(ir.VectorType(_FLOAT, lanes.literal_value), None)
    return Vector(lanes.literal_value)(lanes), lambda *_: vector


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    """``array.flat[at : at + lanes]``, of a contiguous float32 array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, lanes.literal_value)
        return builder.load(address, align=4)

    return Vector(lanes.literal_value)(array, types.intp, lanes), generate


@intrinsic
def item(_: Any, array: Any, at: Any) -> Any:
    """``array.flat[at]``, with no test for a negative index."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        return builder.load(builder.gep(data, [values[1]]))

    return array.dtype(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    """``array.flat[at : at + lanes] = vector``, for a contiguous float32 or uint8 array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        value = values[2]
        if array.dtype == types.uint8:
            whole = builder.fptosi(value, ir.VectorType(_INT32, vector.lanes))
            value = builder.trunc(whole, ir.VectorType(ir.IntType(8), vector.lanes))
        builder.store(value, _address(context, builder, signature, values, vector.lanes), align=1)

    return types.void(array, types.intp, vector), generate


def _chooser(comparison: str) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = _operands(context, builder, signature, values)
        return builder.select(builder.fcmp_ordered(comparison, left, right), left, right)

    return intrinsic(lambda _, left, right: (left(left, right), generate))


minimum, maximum = _chooser("<"), _chooser(">")  # lane by lane


def _reducer(name: str, start: list[Any], flags: list[str]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = [*start, values[0]]
        function = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(_FLOAT, [argument.type for argument in arguments]),
            f"llvm.vector.reduce.{name}.v{signature.args[0].lanes}f32",
        )
        return builder.call(function, arguments, fastmath=["reassoc", "nsz", *flags])

    return intrinsic(lambda _, vector: (types.float32(vector), generate))


total = _reducer("fadd", [_FLOAT(0)], [])
largest = _reducer("fmax", [], ["nnan"])  # with NaN in a lane, it may be any number


@intrinsic
def lanes_from(_: Any, vector: Any, floor: Any) -> Any:
    """A whole number whose bit i is set if lane i is `floor` or more."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        marks = builder.fcmp_ordered(">=", *_operands(context, builder, signature, values))
        return builder.zext(builder.bitcast(marks, ir.IntType(vector.lanes)), ir.IntType(64))

    return types.int64(vector, floor), generate


@intrinsic
def _lowest_bit(_: Any, bits: Any) -> Any:
    return bits(bits), lambda _, builder, __, values: builder.cttz(values[0], cgutils.false_bit)


@step
def highest_in(rows: Any, row: int) -> Any:
    """The greatest value that each lane has, along one row of a matrix."""
    width = rows.shape[1]
    highest = load(rows, row * width, LANES)
    for at in range(row * width + LANES, (row + 1) * width, LANES):
        highest = maximum(highest, load(rows, at, LANES))
    return highest


@step
def columns_from(rows: Any, row: int, floor: float, columns: Any) -> int:
    """List where a row, of a multiple of MARKS values, is `floor` or more. Returns how many."""
    width, found = rows.shape[1], 0
    for first in range(0, width, MARKS):
        hits = lanes_from(load(rows, row * width + first, MARKS), floor)
        while True:  # the first is written even if there is none, which spares a branch
            columns[uint64(found)] = first + _lowest_bit(hits)
            found += hits != 0
            hits &= hits - 1
            if not hits:
                break
    return found


@step
def first_lane_from(vector: Any, floor: float) -> int:
    """The first of LANES lanes that is `floor` or more, or else the last."""
    return _lowest_bit(lanes_from(vector, floor) | 1 << LANES - 1)
