"""Add eight numbers in one instruction. numba vectorises long loops itself, but not so short a one."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 8


def _add_lanes(typing: Any, target: Any, to: Any, source: Any, start: Any) -> Any:
    """In a kernel, target.flat[to : to + LANES] += source.flat[start : start + LANES], for float32."""
    if not all(array.dtype == types.float32 and array.layout == "C" for array in (target, source)):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), LANES)

        def address(slot: int) -> Any:
            array = context.make_array(signature.args[slot])(context, builder, arguments[slot])
            return builder.bitcast(builder.gep(array.data, [arguments[slot + 1]]), vector.as_pointer())

        total = builder.fadd(builder.load(address(0), align=4), builder.load(address(2), align=4))
        builder.store(total, address(0), align=4)

    return types.void(target, types.intp, source, types.intp), generate


add_lanes: Callable[..., None] = intrinsic(_add_lanes)
