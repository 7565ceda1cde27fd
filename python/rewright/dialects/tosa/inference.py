"""The type that each TOSA operator gives, from what is known of its operands."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from rewright.dialects.tosa.conversions import Cast, Rescale, Table
from rewright.dialects.tosa.convolutions import Convolution, DepthwiseConv2D, MatMul, Pool, TransposeConv2D
from rewright.dialects.tosa.elementwise import Comparison, Lanewise, Mul, Select
from rewright.dialects.tosa.movement import (
    Concat,
    Gather,
    Identity,
    Pad,
    Reshape,
    Reverse,
    Scatter,
    Slice,
    Tile,
    Transpose,
)
from rewright.dialects.tosa.reductions import ArgMax, Reduction
from rewright.dialects.tosa.signals import FFT2D, RFFT2D, Resize
from rewright.ir import DYNAMIC, Invalid, Op, Type, Value, i1, i32, integer_type, tensor_type

Shape = Sequence[int]
_INFERRED = -1
_CONFLICT = 0
"""Stands for a size that the operands contradict. No tensor of TOSA is empty."""
_INVALID = (_CONFLICT,)

_KEEPING = (Identity, Reverse, Rescale, Table, Scatter, FFT2D)
_ALONG_AXES = (Reduction, ArgMax, Transpose, Slice, Pad, Tile)
_OF_FIXED_RANK = (Convolution, Pool, Resize, MatMul, Gather, RFFT2D)
_INFERABLE = (Lanewise, Reshape, Concat, *_KEEPING, *_ALONG_AXES, *_OF_FIXED_RANK)


class ShapeInference(NamedTuple):
    """Finds the shapes of results. It reads an operand's type from `types` if it is there, and else from the IR."""

    types: dict[Value, Type]
    lists: dict[Value, Sequence[int] | None]
    """What computed `!tosa.shape` values hold."""

    def type_of(self, value: Value) -> Type:
        """The type that a value is taken to have."""
        return self.types.get(value, value.type)

    def list_of(self, value: Value) -> Sequence[int] | None:
        """The integers of a `!tosa.shape`, if they are known."""
        return self.lists.get(value) if value.literal is None else value.literal.elements

    def sizes_of(self, value: Value, rank: int) -> Shape:
        """The shape of an operand that must have this rank."""
        type = self.type_of(value)
        return type.shape if type.rank == rank else [_CONFLICT if type.is_ranked else DYNAMIC] * rank

    @staticmethod
    def covers(op: Op) -> bool:
        """Whether the shapes of an op's results follow from its operands and attributes."""
        return isinstance(op, _INFERABLE)

    @staticmethod
    def common(sizes: Sequence[int]) -> int:
        """The size that all of these must be, or 0 if they contradict each other."""
        return _common(sizes)

    def result_shape(self, op: Op) -> Shape | None:
        """The shape of each result, or None if not even its rank is known. A size of 0 marks a contradiction."""
        return _result_shape(op, self)

    def result_types(self, op: Op) -> list[Type]:
        """The types of the results. Raises `Invalid` if they do not follow."""
        element = _result_element(op) if self.covers(op) else None
        if element is None:
            raise Invalid("needs `type=`, since its result type does not follow from its operands")
        shape = self.result_shape(op)
        if shape is not None and _CONFLICT in shape:
            raise Invalid(f"cannot take operands of the types {', '.join([str(item.type) for item in op.operands])}")
        return [tensor_type(shape, element)] * (2 if isinstance(op, FFT2D | RFFT2D) else 1)


def _result_element(op: Op) -> Type | None:
    """The element type that the specification gives, or of several the usual one. None if it is a free choice."""
    element = op.operands[1 if isinstance(op, Select) else 0].type.element
    if isinstance(op, Comparison | ArgMax):
        return i1 if isinstance(op, Comparison) else i32
    if isinstance(op, Rescale):
        return op.output_zp.type.element
    if isinstance(op, Table):
        return i32 if element.width == 16 else element
    if isinstance(op, Mul) and element.is_integer:
        return i32 if element.width < 32 else element
    if isinstance(op, Convolution | MatMul) or (isinstance(op, Resize) and op.mode == "BILINEAR"):
        if element.is_integer:
            return integer_type(48) if element.width == 16 else i32
        return element if element.is_float and element.width >= 16 else None
    return None if isinstance(op, Cast) else element


def _common(sizes: Sequence[int]) -> int:
    static = sorted({size for size in sizes if size != DYNAMIC})
    return _CONFLICT if len(static) > 1 else static[0] if static else DYNAMIC


def _total(sizes: Sequence[int]) -> int:
    return DYNAMIC if DYNAMIC in sizes else sum(sizes)


def _product(sizes: Sequence[int]) -> int:
    return DYNAMIC if DYNAMIC in sizes else math.prod(sizes)


def _steps(travel: Sequence[int], stride: int) -> int:
    """The positions of a window that has the sum of `travel` to go."""
    length = _total(travel)
    return DYNAMIC if length == DYNAMIC else _CONFLICT if length < 0 or length % stride else length // stride + 1


def _broadcast(shapes: Sequence[Shape]) -> Shape:
    stretched = [[shape[axis] for shape in shapes if shape[axis] != 1] for axis in range(len(shapes[0]))]
    return [_common(sizes) if sizes else 1 for sizes in stretched]


def _joined(shapes: Sequence[Shape], axis: int) -> Shape:
    columns = [[shape[i] for shape in shapes] for i in range(len(shapes[0]))]
    joined = [_total(sizes) if i == axis else _common(sizes) for i, sizes in enumerate(columns)]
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
    return whole - first if count == _INFERRED else count if first + count <= whole else _CONFLICT


def _along_axes(op: Op, shape: Shape, facts: ShapeInference) -> Shape | None:
    if isinstance(op, (Reduction, ArgMax)):
        kept = [1] if isinstance(op, Reduction) else []
        return [*shape[: op.axis], *kept, *shape[op.axis + 1 :]] if op.axis < len(shape) else _INVALID
    if isinstance(op, Transpose):
        return [shape[axis] for axis in op.perms] if len(op.perms) == len(shape) else _INVALID
    amounts = facts.list_of(op.operands[1])
    if amounts is None:
        return None
    if len(amounts) != len(shape) * (2 if isinstance(op, Pad) else 1):
        return _INVALID
    if isinstance(op, Slice):
        counts = facts.list_of(op.size)
        return None if counts is None else [_sliced(*sizes) for sizes in zip(shape, amounts, counts)]
    amounts = [DYNAMIC if amount < 0 else amount for amount in amounts]
    if isinstance(op, Tile):
        return [_product(sizes) for sizes in zip(shape, amounts)]
    return [_total([size, amounts[2 * axis], amounts[2 * axis + 1]]) for axis, size in enumerate(shape)]


def _convolved(op: Convolution, facts: ShapeInference) -> Shape:
    rank, is_depthwise = len(op.stride) + 2, isinstance(op, DepthwiseConv2D)
    image, weight = facts.sizes_of(op.input, rank), facts.sizes_of(op.weight, rank)
    read = _common([image[-1], weight[2 if is_depthwise else -1]])
    sizes = []
    for axis, stride in enumerate(op.stride):
        size, kernel = image[axis + 1], weight[axis if is_depthwise else axis + 1]
        if DYNAMIC in (size, kernel):
            sizes.append(DYNAMIC)
        elif isinstance(op, TransposeConv2D):
            sizes.append((size - 1) * stride + kernel + sum(op.out_pad[2 * axis : 2 * axis + 2]))
        else:
            span = (kernel - 1) * op.get("dilation")[axis] + 1
            sizes.append(_steps([size, -span, *op.get("pad")[2 * axis : 2 * axis + 2]], stride))
    bias = facts.sizes_of(op.bias, 1)[0]
    channels = _common([_product([read, weight[3]]) if is_depthwise else weight[0], DYNAMIC if bias == 1 else bias])
    return _INVALID if read == _CONFLICT else [image[0], *sizes, channels]


def _resized(op: Resize, facts: ShapeInference) -> Shape:
    image, sizes = facts.sizes_of(op.input, 4), [DYNAMIC, DYNAMIC]
    scale, offset, border = facts.list_of(op.scale), facts.list_of(op.offset), facts.list_of(op.border)
    for axis in (0, 1):
        # MLIR lets a single row or column be stretched to any size.
        if scale and offset and border and min(scale) > 0 and image[axis + 1] not in (DYNAMIC, 1):
            travel = [(image[axis + 1] - 1) * scale[2 * axis], -offset[axis], border[axis]]
            sizes[axis] = _steps(travel, scale[2 * axis + 1])
    return [image[0], *sizes, image[3]]


def _of_fixed_rank(op: Op, facts: ShapeInference) -> Shape:
    if isinstance(op, Convolution):
        return _convolved(op, facts)
    if isinstance(op, Resize):
        return _resized(op, facts)
    if isinstance(op, Pool):
        image = facts.sizes_of(op.input, 4)
        sizes = [_steps([image[i + 1], -op.kernel[i], *op.pad[2 * i : 2 * i + 2]], op.stride[i]) for i in (0, 1)]
        return [image[0], *sizes, image[3]]
    batch, rows, columns = facts.sizes_of(op.operands[0], 3)
    if isinstance(op, MatMul):
        other = facts.sizes_of(op.b, 3)
        return _INVALID if _common([columns, other[1]]) == _CONFLICT else [_common([batch, other[0]]), rows, other[2]]
    if isinstance(op, Gather):
        indices = facts.sizes_of(op.indices, 2)
        return [_common([batch, indices[0]]), indices[1], columns]
    return [batch, rows, DYNAMIC if columns == DYNAMIC else columns // 2 + 1]


def _result_shape(op: Op, facts: ShapeInference) -> Shape | None:
    if isinstance(op, _OF_FIXED_RANK):
        return _of_fixed_rank(op, facts)
    if isinstance(op, Reshape):
        wanted = facts.list_of(op.shape)
        return None if wanted is None else _reshaped(facts.type_of(op.input1).count, wanted)
    count = op.lane_operands if isinstance(op, Lanewise) else len(op.operands) if isinstance(op, Concat) else 1
    types = [facts.type_of(value) for value in op.operands[:count]]
    ranks = sorted({type.rank for type in types if type.is_ranked})
    if len(ranks) != 1:
        return _INVALID if ranks else None
    shapes = [facts.sizes_of(value, ranks[0]) for value in op.operands[:count]]
    if isinstance(op, Concat):
        return _joined(shapes, op.axis)
    return _along_axes(op, shapes[0], facts) if isinstance(op, _ALONG_AXES) else _broadcast(shapes)
