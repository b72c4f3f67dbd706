"""Vector instructions on matrix rows, for use in kernels.

Rows of a few dozen tags are too short for LLVM's loop vectoriser, which leaves them to its scalar
remainder. These take C-ordered matrices of one float type, whose width is a multiple of LANES.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


def _row(context: Any, builder: Any, kind: Any, matrix: Any, row: Any) -> tuple[Any, Any]:
    """A pointer to a row's vectors, and their number."""
    array = context.make_array(kind)(context, builder, matrix)
    width = builder.extract_value(array.shape, 1)
    vector = ir.VectorType(context.get_value_type(kind.dtype), LANES)
    start = builder.gep(array.data, [builder.mul(row, width)])
    return builder.bitcast(start, vector.as_pointer()), builder.udiv(width, width.type(LANES))


def _alike(first: Any, second: Any) -> bool:
    return first.dtype == second.dtype and all(
        matrix.ndim == 2 and matrix.layout == "C" for matrix in (first, second)
    )


@intrinsic  # type: ignore[untyped-decorator]
def add_row(typing: Any, target: Any, i: Any, source: Any, j: Any, scale: Any) -> Any:
    """target[i] += scale * source[j]"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        into, count = _row(context, builder, target, values[0], values[1])
        out_of, _ = _row(context, builder, source, values[2], values[3])
        scales = ir.VectorType(values[4].type, LANES)(ir.Undefined)
        for lane in range(LANES):
            scales = builder.insert_element(scales, values[4], ir.IntType(32)(lane))
        with cgutils.for_range(builder, count) as loop:
            place = builder.gep(into, [loop.index])
            term = builder.fmul(scales, builder.load(builder.gep(out_of, [loop.index]), align=4))
            builder.store(builder.fadd(builder.load(place, align=4), term), place, align=4)

    if _alike(target, source):
        return types.void(target, types.intp, source, types.intp, target.dtype), generate
    return None


@intrinsic  # type: ignore[untyped-decorator]
def dot_rows(typing: Any, first: Any, i: Any, second: Any, j: Any) -> Any:
    """first[i] @ second[j], summed in the same order on every processor"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, count = _row(context, builder, first, values[0], values[1])
        right, _ = _row(context, builder, second, values[2], values[3])
        vector = ir.VectorType(context.get_value_type(first.dtype), LANES)
        total = cgutils.alloca_once_value(builder, vector([0.0] * LANES))
        with cgutils.for_range(builder, count) as loop:
            pair = (builder.load(builder.gep(row, [loop.index]), align=4) for row in (left, right))
            builder.store(builder.fadd(builder.load(total), builder.fmul(*pair)), total)
        sums = [
            builder.extract_element(builder.load(total), ir.IntType(32)(lane))
            for lane in range(LANES)
        ]
        while len(sums) > 1:
            sums = [builder.fadd(a, b) for a, b in zip(sums[::2], sums[1::2], strict=True)]
        return sums[0]

    if _alike(first, second):
        return first.dtype(first, types.intp, second, types.intp), generate
    return None
