"""A vector instruction that Numba does not emit by itself for sums this short."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def weighted_sum(lanes: int) -> Any:
    """Make a function, callable from Numba, that does this in vector registers::

        def f(out, at, source, base, offsets, weights):
            out[at : at + lanes] = sum(
                weight * source[base + offset : base + offset + lanes]
                for offset, weight in zip(offsets, weights)
            )

    Arrays are contiguous and one-dimensional; all but `offsets` are float32. Bounds are unchecked.
    """
    vector = ir.VectorType(ir.FloatType(), lanes)
    int32 = ir.IntType(32)
    first_lane = ir.Constant(ir.VectorType(int32, lanes), None)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        out, source, offsets, weights = (
            context.make_array(signature.args[i])(context, builder, arguments[i])
            for i in (0, 2, 4, 5)
        )

        def vector_at(array: Any, index: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [index]), vector.as_pointer())

        zero = ir.Constant(vector, None)
        total = cgutils.alloca_once_value(builder, zero)
        with cgutils.for_range(builder, offsets.nitems) as loop:
            offset = builder.load(builder.gep(offsets.data, [loop.index]))
            weight = builder.load(builder.gep(weights.data, [loop.index]))
            weight = builder.insert_element(zero, weight, int32(0))
            weight = builder.shuffle_vector(weight, zero, first_lane)
            values = builder.load(vector_at(source, builder.add(arguments[3], offset)), align=4)
            product = builder.fmul(weight, values, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        builder.store(builder.load(total), vector_at(out, arguments[1]), align=4)

    @intrinsic
    def typed(_: Any, out: Any, at: Any, source: Any, base: Any, offsets: Any, weights: Any) -> Any:
        return types.void(out, types.intp, source, types.intp, offsets, weights), generate

    return typed
