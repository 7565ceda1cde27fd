"""Canonical rules for data movement, shapes, windows and branches.

MLIR's verifier lets some of these ops claim a shape that they do not give, so a rule checks what it relies on.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from rewright.dialects._shapes import fit_64_bits
from rewright.dialects.tosa.base import ChecksConstants, known
from rewright.dialects.tosa.constants import Const, const_shape
from rewright.dialects.tosa.control import If
from rewright.dialects.tosa.convolutions import Conv2D, DepthwiseConv2D, MaxPool2D
from rewright.dialects.tosa.elementwise_rules import same_type, splat
from rewright.dialects.tosa.movement import INFERRED, Concat, Identity, Pad, Reshape, Reverse, Slice, Tile, Transpose
from rewright.dialects.tosa.reductions import ArgMax, ReduceSum, Reduction
from rewright.dialects.tosa.shapes import Dim, ShapeFunction
from rewright.dialects.tosa.signals import Resize
from rewright.ir import DYNAMIC, Op, Value, before
from rewright.staging import Replacement, require, rule

COPY_LIMIT = 4096
"""The most elements in a constant that a rule may duplicate."""

# The limits of TOSA's level 8K, which `--tosa-validate` checks.
_LONGEST_LIST = 64
_LARGEST_PAD = 8192


def _integers(value: Value) -> Sequence[int]:
    """A guard: `known`, which must not be None."""
    sizes = known(value)
    require(sizes is not None)
    return sizes or ()


def reshaped(value: Value, shape: Sequence[int]) -> Value:
    """Builds a reshape, unless the value has this shape. At most one size may be `DYNAMIC`."""
    type = value.type.with_shape(shape)
    if type == value.type:
        return value
    return Reshape(value, const_shape([INFERRED if size == DYNAMIC else size for size in shape]), type=type).result


def keeps_order(shape: Sequence[int], perms: Sequence[int]) -> bool:
    """Whether a transpose moves only axes of size 1, so that a reshape can do the same."""
    moved = [axis for axis in perms if shape[axis] != 1]
    return moved == sorted(moved) and shape.count(DYNAMIC) <= 1


@rule(canonical=True)
def drop_identity(op: Identity) -> Replacement:
    """identity(x) = x"""
    number = op.input1.splat
    for user, position in () if number is None else op.result.uses:
        if isinstance(user, ChecksConstants) and (back := position - len(user.operands)) >= -user.checked:
            require(not user.objection(back, number))
    return same_type(op, op.input1)


@rule(canonical=True, repairs=True)
def hide_refused_constants(op: ChecksConstants) -> Replacement:
    """An operand that has become a constant that the op may not have goes through an identity, and stays valid."""
    for position, _ in op.objections():
        value = op.operands[position]
        op.set_operand(position, Identity(value, type=value.type))
    return None


@rule(canonical=True, benefit=2)
def move_splat(op: Reshape | Transpose | Reverse | Slice | Tile) -> Replacement:
    """Rearranging equal elements gives equal elements."""
    op.input1.constant()
    return _relabel(op)


@rule(canonical=True)
def reshape_constant(op: Reshape) -> Replacement:
    """A constant takes the new shape itself, unless that would put a second copy of a large one in the file."""
    op.input1.match(Const)
    require(op.input1.has_one_use or (op.type.count or 0) <= COPY_LIMIT)
    return _relabel(op)


def _relabel(op: Op) -> Op:
    values = op.operands[0].match(Const).values
    require(op.type.is_static and (values.splat is not None or values.type.count == op.type.count))
    require(op.type.element == op.operands[0].type.element)
    relabelled = values.reshape(values.type.with_shape(op.type.shape))
    require(relabelled is not None)
    return Const(relabelled, type=op.type)


@rule(canonical=True, benefit=2)
def drop_reshape(op: Reshape) -> Replacement:
    """reshape(x) = x, where the type stays and leaves no choice"""
    require(op.type.is_ranked and op.type.shape.count(DYNAMIC) <= 1)
    return same_type(op, op.input1)


@rule(canonical=True)
def merge_reshapes(op: Reshape) -> Replacement:
    """reshape(reshape(x)) = reshape(x)"""
    source = op.input1.match(Reshape).input1
    require(source.type.count is None or _fits(op, source.type.count))
    return op.rebuild([source, op.shape], op.type)


def _fits(op: Reshape, count: int) -> bool:
    """Whether a reshape can take this many elements."""
    sizes = known(op.shape) or (INFERRED,)
    given = math.prod([size for size in sizes if size > 0])
    return op.type.count in (None, count) and (count % given == 0 if INFERRED in sizes else count == given)


@rule(canonical=True, benefit=2)
def merge_transposes(op: Transpose) -> Replacement:
    """transpose(transpose(x, p), q) = transpose(x, p[q])"""
    inner = op.input1.match(Transpose)
    require(len(inner.perms) == len(op.perms) and _is_exact(inner))
    return Transpose(inner.input1, [inner.perms[axis] for axis in op.perms], type=op.type)


def _is_exact(op: Transpose) -> bool:
    source = op.input1.type
    return op.type == (source.with_shape([source.shape[axis] for axis in op.perms]) if source.is_ranked else source)


@rule(canonical=True)
def transpose_units(op: Transpose) -> Replacement:
    """A transpose that moves no axis is nothing, and one that moves only axes of size 1 is a reshape."""
    if op.perms == tuple(range(len(op.perms))):
        return same_type(op, op.input1)
    require(op.type.is_ranked and op.input1.type.is_ranked and keeps_order(op.input1.type.shape, op.perms))
    require(_is_exact(op))
    return reshaped(op.input1, op.type.shape)


def _has_unit_axis(value: Value, axis: int) -> bool:
    return value.type.is_ranked and value.type.shape[axis] == 1


@rule(canonical=True)
def drop_reverse(op: Reverse) -> Replacement:
    """reverse(x) = x along an axis of size 1, and reverse(reverse(x)) = x"""
    if _has_unit_axis(op.input1, op.axis):
        return same_type(op, op.input1)
    inner = op.input1.match(Reverse)
    require(inner.axis == op.axis)
    return same_type(op, inner.input1)


@rule(canonical=True)
def reduce_unit_axis(op: Reduction) -> Replacement:
    """reduce(x) = x along an axis of size 1, except that a sum turns -0.0 into 0.0"""
    require(_has_unit_axis(op.input, op.axis) and not (isinstance(op, ReduceSum) and op.type.element.is_float))
    return same_type(op, op.input)


@rule(canonical=True)
def argmax_unit_axis(op: ArgMax) -> Replacement:
    """argmax(x) = 0 along an axis of size 1"""
    require(_has_unit_axis(op.input, op.axis))
    return splat(op, 0)


@rule(canonical=True)
def flatten_concat(op: Concat) -> Replacement:
    """concat(x) = x, and concat(concat(a, b), c) = concat(a, b, c)"""
    if len(op.input1) == 1:
        return same_type(op, op.input1[0])
    parts: list[Value] = []
    room = _LONGEST_LIST - len(op.input1)
    require(room > 0)
    for part in op.input1:
        inner = _joined_along(part, op.axis)
        inner = inner if len(inner) - 1 <= room else (part,)
        parts += inner
        room -= len(inner) - 1
    require(len(parts) > len(op.input1))
    return op.rebuild(parts, op.type)


def _joined_along(value: Value, axis: int) -> Sequence[Value]:
    """The operands of the concat that gives a value, if they can take its place, or else the value."""
    inner = value.op
    if not isinstance(inner, Concat) or not value.has_one_use or inner.axis != axis:
        return (value,)
    return inner.input1 if value.type.is_static and all(part.type.is_static for part in inner.input1) else (value,)


@rule(canonical=True)
def drop_padding(op: Pad | Tile) -> Replacement:
    """pad(x, 0) = tile(x, 1) = x"""
    require(op.operands[1].constant() == (0 if isinstance(op, Pad) else 1))
    return same_type(op, op.input1)


def _known_box(op: Slice) -> tuple[Sequence[int], Sequence[int]] | None:
    """The start and the size of a slice, if it is known to lie inside its operand."""
    start, size, source = known(op.start), known(op.size), op.input1.type
    if start is None or size is None or not (source.is_ranked and op.type.is_ranked):
        return None
    for first, count, limit, result in zip(start, size, source.shape, op.type.shape):
        is_inside = first >= 0 and (count > 0 or count == INFERRED) and (limit == DYNAMIC or first + count <= limit)
        if not is_inside or not (result == count or (result == DYNAMIC and count == INFERRED)):
            return None
    return (start, size) if len(start) == len(size) == op.type.rank else None


def _box(op: Slice) -> tuple[Sequence[int], Sequence[int]]:
    """A guard: `_known_box`, which must not be None."""
    box = _known_box(op)
    require(box is not None)
    return box or ((), ())


@rule(canonical=True, benefit=2)
def drop_slice(op: Slice) -> Replacement:
    """A slice of everything is its operand."""
    require(op.start.constant() == 0 and op.input1.type == op.type)
    _box(op)
    return op.input1


@rule(canonical=True)
def merge_slices(op: Slice) -> Replacement:
    """slice(slice(x, a), b) = slice(x, a + b)"""
    inner = op.input1.match(Slice)
    (start, size), (inner_start, inner_size) = _box(op), _box(inner)
    require(all(count != INFERRED or whole == INFERRED for count, whole in zip(size, inner_size)))
    firsts = [a + b for a, b in zip(start, inner_start)]
    require(fit_64_bits(firsts))
    return Slice(inner.input1, const_shape(firsts), op.size, type=op.type)


def _last_at_most(limit: int, ascending: Sequence[int]) -> int:
    """The position of the last number that is no greater than `limit`, which the first is not."""
    low, high = 0, len(ascending)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if ascending[middle] <= limit else (low, middle)
    return low


@rule(canonical=True)
def slices_of_concat(op: Concat) -> Replacement:
    """A slice that lies within one operand of a concat is a slice of that operand."""
    # All slices go at once, so that the operands of a wide concat are measured once.
    slices = [user for user in op.result.users if isinstance(user, Slice)]
    require(slices)
    axis, parts, starts = op.axis, op.input1, [0]
    for part in parts:
        if not part.type.is_static or part.type.element != op.type.element:
            break
        starts.append(starts[-1] + part.type.shape[axis])
    for user in slices:
        if (box := _known_box(user)) is None or user.type.element != op.type.element:
            continue
        start, size = box
        at = _last_at_most(start[axis], starts)
        if size[axis] > 0 and at + 1 < len(starts) and start[axis] + size[axis] <= starts[at + 1]:
            with before(user):
                first = const_shape([*start[:axis], start[axis] - starts[at], *start[axis + 1 :]])
            user.set_operand(0, parts[at])
            user.set_operand(1, first)
    return None


@rule(canonical=True)
def slice_of_pad(op: Slice) -> Replacement:
    """A slice of a padded tensor is a slice of it if it takes no padding, and a pad of it if it takes all of it."""
    padded = op.input1.match(Pad)
    (start, size), amounts, source = _box(op), _integers(padded.padding), padded.input1
    require(source.type.is_ranked and min(amounts) >= 0)
    firsts, margins = [], []
    for axis, whole in enumerate(source.type.shape):
        firsts.append(start[axis] - amounts[2 * axis])
        if size[axis] == INFERRED or whole == DYNAMIC:
            require(size[axis] == INFERRED and not any([start[axis], amounts[2 * axis], amounts[2 * axis + 1]]))
            margins += [0, 0]
        else:
            margins += [-firsts[axis], firsts[axis] + size[axis] - whole]
    if max(margins) <= 0:
        return Slice(source, const_shape(firsts), op.size, type=op.type)
    require(min(margins) >= 0)
    return Pad(source, const_shape(margins), padded.pad_const, type=op.type)


@rule(canonical=True)
def pad_in_convolution(op: Conv2D | DepthwiseConv2D) -> Replacement:
    """A convolution pads with its input's zero point by itself."""
    padded = op.input.match(Pad)
    amounts = _integers(padded.padding)
    require(padded.pad_const.constant() == op.input_zp.constant() and padded.input1.type.rank == 4)
    require(len(amounts) == 8 and min(amounts) >= 0 and not any([*amounts[:2], *amounts[6:]]))
    require(all(a != DYNAMIC or b == DYNAMIC for a, b in zip(padded.type.shape, padded.input1.type.shape)))
    require(padded.type.is_ranked and op.weight.type.is_static)
    pad = tuple([a + b for a, b in zip(op.pad, amounts[2:6])])
    require(max(pad) <= _LARGEST_PAD)
    op.pad = pad
    op.input = padded.input1
    return None


@rule(canonical=True)
def drop_max_pool(op: MaxPool2D) -> Replacement:
    """The greatest of each single element is that element."""
    require(op.kernel == (1, 1) and op.stride == (1, 1))
    return same_type(op, op.input)


@rule(canonical=True)
def drop_resize(op: Resize) -> Replacement:
    """The nearest sample on the same grid is the element itself."""
    require(op.offset.constant() == 0 and op.border.constant() == 0 and op.mode == "NEAREST_NEIGHBOR")
    scale = _integers(op.scale)
    require(scale[0] == scale[1] and scale[2] == scale[3])
    return same_type(op, op.input)


@rule(canonical=True)
def fold_shape(op: ShapeFunction) -> Replacement:
    """Arithmetic on constant shapes is a constant shape."""
    sizes = op.compute([_integers(operand) for operand in op.operands])
    return None if sizes is None else same_type(op, const_shape(sizes))


@rule(canonical=True)
def fold_dim(op: Dim) -> Replacement:
    """A static size is a constant shape."""
    require(op.input1.type.is_ranked and op.input1.type.shape[op.axis] != DYNAMIC)
    return const_shape([op.input1.type.shape[op.axis]])


@rule(canonical=True)
def inline_known_branch(op: If) -> Replacement:
    """A branch on a constant is the region that it takes."""
    block = (op.then_graph if op.condition.constant() else op.else_graph).entry
    end = block.terminator
    require(all(a.type == b.type for a, b in zip([*block.arguments, *end.operands], [*op.input_list, *op.results])))
    block.inline_before(op, op.input_list)
    results = end.operands
    end.erase()
    return results
