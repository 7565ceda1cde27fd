"""Removing and merging rotations. HEIR accepts a vector or tensor as a shift but gives it no meaning, so those stay."""

from __future__ import annotations

from rewright.define import ConstantLike
from rewright.dialects import arith, tensor
from rewright.dialects.tensor_ext.ops import Rotate
from rewright.ir import DYNAMIC, Op, Type, Value, index
from rewright.staging import Replacement, require, rule

_LARGEST_ROTATED_CONSTANT = 1 << 20
_LONGEST_CHAIN = 2


def _rotated(source: Value, amount: int, like: Rotate) -> Value | Op:
    """A rotation by a constant, reduced modulo the length. The shift has the type of `like`'s if it fits there."""
    length = like.length
    if length > 0:
        amount %= length
    if amount == 0:
        return source
    type: Type = like.shift.type
    if (type.width < 8 or not 0 < amount < 128) and arith.as_signed(amount, type.width) != amount:
        require(arith.as_signed(amount, index.width) == amount)
        type = index
    return Rotate(source, arith.constant(amount, type), attributes=like.attributes)


def rotated_constant(value: Value, amount: int) -> Value:
    """A guard: a constant tensor, rotated now."""
    elements, count = value.literal, value.type.count or 0
    require(0 < count <= _LARGEST_ROTATED_CONSTANT)
    length = value.type.shape[-1]
    positions = [row + (slot + amount) % length for row in range(0, count, length) for slot in range(length)]
    rotated = None if elements is None else elements.gather(value.type, positions)
    require(rotated is not None)
    return arith.Constant(rotated).result


def is_uniform(value: Value) -> bool:
    """Whether every rotation of a tensor equals it."""
    return (
        value.splat is not None or isinstance(value.op, (tensor.Splat, tensor.Empty)) or 0 <= value.type.shape[-1] <= 1
    )


@rule(canonical=True, benefit=3)
def combine_rotations(op: Rotate) -> Replacement:
    """rotate(rotate(t, a), b) = rotate(t, (a + b) mod n)"""
    inner = op.tensor.match(Rotate)
    b = op.shift.constant()
    a = inner.shift.constant()
    require(not op.shift.type.is_shaped and not inner.shift.type.is_shaped)
    return _rotated(inner.tensor, a + b, op)


@rule(canonical=True, benefit=2)
def normalize_rotation(op: Rotate) -> Replacement:
    """rotate(t, 0) = t, and rotate(t, k) = rotate(t, k mod n)"""
    length, amount = op.type.shape[-1], op.shift.splat
    require(amount is None or amount <= 0 or amount >= length)
    if 0 <= length <= 1:
        return op.tensor
    amount = op.shift.constant()
    require((amount == 0 or length > 0) and not op.shift.type.is_shaped)
    return _rotated(op.tensor, amount, op)


@rule(canonical=True)
def rotate_known_tensor(op: Rotate) -> Replacement:
    """rotate(splat, k) = splat, and rotate(constant, k) = a constant"""
    op.tensor.match(ConstantLike | tensor.Splat | tensor.Empty)
    if is_uniform(op.tensor):
        return op.tensor
    require(op.tensor.literal is not None and not op.shift.type.is_shaped)
    return rotated_constant(op.tensor, op.shift.constant())


def _congruent_offset(op: Rotate, length: Value) -> Value:
    """An index that equals the shift modulo the length, and whose sum with a slot's index is still right, unsigned."""
    shift, size = op.shift, op.length
    if size != DYNAMIC and shift.splat is not None:
        return arith.constant(shift.constant() % size, index)
    if size != DYNAMIC and size & (size - 1) == 0:
        return arith.to_index(shift)  # Wrapping keeps the low bits.
    if shift.type.width > index.width:
        shift = arith.RemSI(shift, arith.IndexCast(length, type=shift.type)).result
    return arith.AddI(arith.RemSI(arith.to_index(shift), length), length).result


def _may_bypass(rotation: Rotate) -> bool:
    """Whether a user may look through a rotation. If all did so along a chain, the work would be quadratic."""
    source = rotation.tensor
    for _ in range(_LONGEST_CHAIN):
        inner = source.op
        if not isinstance(inner, Rotate):
            return True
        source = inner.tensor
    return rotation.result.has_one_use


@rule(canonical=True)
def extract_from_rotation(op: tensor.Extract) -> Replacement:
    """rotate(t, k)[i] = t[(i + k) mod n]"""
    rotation = op.tensor.match(Rotate)
    require(rotation.length != 0 and not rotation.shift.type.is_shaped and _may_bypass(rotation))
    length = tensor.dimension(rotation.tensor, -1)
    slot = arith.RemUI(arith.AddI(op.indices[-1], _congruent_offset(rotation, length)), length)
    return tensor.Extract(rotation.tensor, [*op.indices[:-1], slot])


@rule(canonical=True)
def dimension_of_rotation(op: tensor.Dim) -> Replacement:
    """dim(rotate(t, k), i) = dim(t, i)"""
    rotation = op.source.match(Rotate)
    require(_may_bypass(rotation))
    return tensor.Dim(rotation.tensor, op.index)
