"""The shape that each TOSA operator gives, from what is known of its operands."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from rewright.dialects import tensor, tosa
from rewright.ir import DYNAMIC, Op, Type, Value

Shape = Sequence[int]
_INFERRED = -1
CONFLICT = 0
"""Stands for a size that the operands contradict. No tensor of TOSA is empty."""
_INVALID = (CONFLICT,)

_KEEPING = (tosa.Identity, tosa.Reverse, tosa.Rescale, tosa.Table, tosa.Scatter, tosa.FFT2D, tensor.Cast)
_ALONG_AXES = (tosa.Reduction, tosa.ArgMax, tosa.Transpose, tosa.Slice, tosa.Pad, tosa.Tile)
_OF_FIXED_RANK = (tosa.Convolution, tosa.Pool, tosa.Resize, tosa.MatMul, tosa.Gather, tosa.RFFT2D)
INFERABLE = (tosa.Lanewise, tosa.Reshape, tosa.Concat, *_KEEPING, *_ALONG_AXES, *_OF_FIXED_RANK)


class Facts(NamedTuple):
    """What has been found out, before the program is changed."""

    types: dict[Value, Type]
    lists: dict[Value, Sequence[int] | None]
    """What computed `!tosa.shape` values hold."""

    def type_of(self, value: Value) -> Type:
        return self.types.get(value, value.type)

    def list_of(self, value: Value) -> Sequence[int] | None:
        return self.lists.get(value) if value.literal is None else value.literal.elements

    def sizes_of(self, value: Value, rank: int) -> Shape:
        """For an operand that must have this rank."""
        type = self.type_of(value)
        return type.shape if type.rank == rank else [CONFLICT if type.is_ranked else DYNAMIC] * rank


def common(sizes: Sequence[int]) -> int:
    """The size that all of these must be."""
    static = sorted({size for size in sizes if size != DYNAMIC})
    return CONFLICT if len(static) > 1 else static[0] if static else DYNAMIC


def _total(sizes: Sequence[int]) -> int:
    return DYNAMIC if DYNAMIC in sizes else sum(sizes)


def _product(sizes: Sequence[int]) -> int:
    return DYNAMIC if DYNAMIC in sizes else math.prod(sizes)


def _steps(travel: Sequence[int], stride: int) -> int:
    """The positions of a window that has the sum of `travel` to go."""
    length = _total(travel)
    return DYNAMIC if length == DYNAMIC else CONFLICT if length < 0 or length % stride else length // stride + 1


def _broadcast(shapes: Sequence[Shape]) -> Shape:
    stretched = [[shape[axis] for shape in shapes if shape[axis] != 1] for axis in range(len(shapes[0]))]
    return [common(sizes) if sizes else 1 for sizes in stretched]


def _joined(shapes: Sequence[Shape], axis: int) -> Shape:
    columns = [[shape[i] for shape in shapes] for i in range(len(shapes[0]))]
    joined = [_total(sizes) if i == axis else common(sizes) for i, sizes in enumerate(columns)]
    return joined if axis < len(joined) else _INVALID


def _reshaped(count: int | None, wanted: Sequence[int]) -> Shape:
    given = math.prod([size for size in wanted if size >= 0])
    if count is None:
        return [DYNAMIC if size < 0 else size for size in wanted]
    sizes = [size if size >= 0 else count // (given or 1) for size in wanted]
    return sizes if math.prod(sizes) == count else _INVALID


def _sliced(whole: int, first: int, count: int) -> int:
    if whole == DYNAMIC:
        return DYNAMIC if count == _INFERRED else count
    return whole - first if count == _INFERRED else count if first + count <= whole else CONFLICT


def _along_axes(op: Op, shape: Shape, facts: Facts) -> Shape | None:
    if isinstance(op, (tosa.Reduction, tosa.ArgMax)):
        kept = [1] if isinstance(op, tosa.Reduction) else []
        return [*shape[: op.axis], *kept, *shape[op.axis + 1 :]] if op.axis < len(shape) else _INVALID
    if isinstance(op, tosa.Transpose):
        return [shape[axis] for axis in op.perms] if len(op.perms) == len(shape) else _INVALID
    amounts = facts.list_of(op.operands[1])
    if amounts is None:
        return None
    if len(amounts) != len(shape) * (2 if isinstance(op, tosa.Pad) else 1):
        return _INVALID
    if isinstance(op, tosa.Slice):
        counts = facts.list_of(op.size)
        return None if counts is None else [_sliced(*sizes) for sizes in zip(shape, amounts, counts)]
    amounts = [DYNAMIC if amount < 0 else amount for amount in amounts]
    if isinstance(op, tosa.Tile):
        return [_product(sizes) for sizes in zip(shape, amounts)]
    return [_total([size, amounts[2 * axis], amounts[2 * axis + 1]]) for axis, size in enumerate(shape)]


def _convolved(op: tosa.Convolution, facts: Facts) -> Shape:
    rank, is_depthwise = len(op.stride) + 2, isinstance(op, tosa.DepthwiseConv2D)
    image, weight = facts.sizes_of(op.input, rank), facts.sizes_of(op.weight, rank)
    read = common([image[-1], weight[2 if is_depthwise else -1]])
    sizes = []
    for axis, stride in enumerate(op.stride):
        size, kernel = image[axis + 1], weight[axis if is_depthwise else axis + 1]
        if DYNAMIC in (size, kernel):
            sizes.append(DYNAMIC)
        elif isinstance(op, tosa.TransposeConv2D):
            sizes.append((size - 1) * stride + kernel + sum(op.out_pad[2 * axis : 2 * axis + 2]))
        else:
            span = (kernel - 1) * op.get("dilation")[axis] + 1
            sizes.append(_steps([size, -span, *op.get("pad")[2 * axis : 2 * axis + 2]], stride))
    bias = facts.sizes_of(op.bias, 1)[0]
    channels = common([_product([read, weight[3]]) if is_depthwise else weight[0], DYNAMIC if bias == 1 else bias])
    return _INVALID if read == CONFLICT else [image[0], *sizes, channels]


def _resized(op: tosa.Resize, facts: Facts) -> Shape:
    image, sizes = facts.sizes_of(op.input, 4), [DYNAMIC, DYNAMIC]
    scale, offset, border = facts.list_of(op.scale), facts.list_of(op.offset), facts.list_of(op.border)
    for axis in (0, 1):
        # MLIR lets a single row or column be stretched to any size.
        if scale and offset and border and min(scale) > 0 and image[axis + 1] not in (DYNAMIC, 1):
            travel = [(image[axis + 1] - 1) * scale[2 * axis], -offset[axis], border[axis]]
            sizes[axis] = _steps(travel, scale[2 * axis + 1])
    return [image[0], *sizes, image[3]]


def _of_fixed_rank(op: Op, facts: Facts) -> Shape:
    if isinstance(op, tosa.Convolution):
        return _convolved(op, facts)
    if isinstance(op, tosa.Resize):
        return _resized(op, facts)
    if isinstance(op, tosa.Pool):
        image = facts.sizes_of(op.input, 4)
        sizes = [_steps([image[i + 1], -op.kernel[i], *op.pad[2 * i : 2 * i + 2]], op.stride[i]) for i in (0, 1)]
        return [image[0], *sizes, image[3]]
    batch, rows, columns = facts.sizes_of(op.operands[0], 3)
    if isinstance(op, tosa.MatMul):
        other = facts.sizes_of(op.b, 3)
        return _INVALID if common([columns, other[1]]) == CONFLICT else [common([batch, other[0]]), rows, other[2]]
    if isinstance(op, tosa.Gather):
        indices = facts.sizes_of(op.indices, 2)
        return [common([batch, indices[0]]), indices[1], columns]
    return [batch, rows, DYNAMIC if columns == DYNAMIC else columns // 2 + 1]


def result_shape(op: Op, facts: Facts) -> Shape | None:
    """That of each result of an `INFERABLE` op, or None if not even its rank is known."""
    if isinstance(op, _OF_FIXED_RANK):
        return _of_fixed_rank(op, facts)
    if isinstance(op, tosa.Reshape):
        wanted = facts.list_of(op.shape)
        return None if wanted is None else _reshaped(facts.type_of(op.input1).count, wanted)
    count = (
        op.lane_operands if isinstance(op, tosa.Lanewise) else len(op.operands) if isinstance(op, tosa.Concat) else 1
    )
    types = [facts.type_of(value) for value in op.operands[:count]]
    ranks = sorted({type.rank for type in types if type.is_ranked})
    if len(ranks) != 1:
        return _INVALID if ranks else None
    shapes = [facts.sizes_of(value, ranks[0]) for value in op.operands[:count]]
    if isinstance(op, tosa.Concat):
        return _joined(shapes, op.axis)
    return _along_axes(op, shapes[0], facts) if isinstance(op, _ALONG_AXES) else _broadcast(shapes)
