"""Canonical rules for the ops that work element by element. Each is exact, for NaN and -0.0 too."""

from __future__ import annotations

import math

from rewright.dialects.tosa.base import integer_range, is_signed
from rewright.dialects.tosa.constants import Const
from rewright.dialects.tosa.conversions import Cast
from rewright.dialects.tosa.elementwise import (
    Abs,
    Add,
    ArithmeticRightShift,
    BitwiseAnd,
    BitwiseNot,
    BitwiseOr,
    BitwiseXor,
    Ceil,
    Clamp,
    Comparison,
    Extremum,
    Floor,
    Greater,
    IntDiv,
    LogicalAnd,
    LogicalLeftShift,
    LogicalNot,
    LogicalOr,
    LogicalRightShift,
    LogicalXor,
    Mul,
    Negate,
    Select,
    Sub,
)
from rewright.ir import DYNAMIC, Op, Type, Value, bf16, f16, f32, f64, i1, number
from rewright.staging import Replacement, require, rule


def same_type(op: Op, value: Value) -> Value:
    """A guard: a value that is to replace an op must have its type."""
    require(value.type == op.type)
    return value


def splat(op: Op, value: float) -> Op:
    """A guard: the constant that is to replace an op must be possible."""
    require(op.type.is_static and op.type.width > 0)
    return Const(number(value, op.type))


def _unbroadcast(op: Op, value: Value) -> Value:
    """`same_type`, where a dynamic size of `value` may be a 1 that another operand stretches."""
    require(value.type == op.type and op.type.is_ranked and op.type.width > 0)
    for other in op.operands:
        if other != value and not op.type.is_static:
            require(other.type.is_ranked)
            require(all(size != DYNAMIC or given == 1 for size, given in zip(op.type.shape, other.type.shape)))
    return value


def _is_negative(value: float) -> bool:
    return math.copysign(1.0, value) < 0


@rule(canonical=True)
def add_zero(op: Add | Sub) -> Replacement:
    """x + -0.0 = x - 0.0 = x"""
    zero = op.input2.constant()
    require(zero == 0 and (not op.type.element.is_float or _is_negative(zero) == isinstance(op, Add)))
    return _unbroadcast(op, op.input1)


@rule(canonical=True)
def multiply_by_one(op: Mul) -> Replacement:
    """x * 2**shift >> shift = x"""
    factor, shift = op.input2.constant(), op.shift.constant()
    require(0 <= shift < 31 and factor == 1 << shift)
    return _unbroadcast(op, op.input1)


@rule(canonical=True)
def multiply_by_zero(op: Mul) -> Replacement:
    """x * 0 = 0, for integers"""
    require(op.input2.constant() == 0 and op.type.element.is_integer)
    return splat(op, 0)


@rule(canonical=True)
def divide_by_one(op: IntDiv) -> Replacement:
    """x / 1 = x"""
    require(op.input2.constant() == 1)
    return _unbroadcast(op, op.input1)


@rule(canonical=True)
def combine_with_no_bits(
    op: BitwiseOr | BitwiseXor | LogicalOr | LogicalXor | LogicalLeftShift | LogicalRightShift | ArithmeticRightShift,
) -> Replacement:
    """x | 0 = x ^ 0 = x << 0 = x >> 0 = x"""
    require(op.input2.constant() == 0 and op.type.element.is_integer)
    return _unbroadcast(op, op.input1)


@rule(canonical=True)
def and_constant(op: BitwiseAnd | LogicalAnd) -> Replacement:
    """x & -1 = x, x & 0 = 0"""
    mask = op.input2.constant()
    require(mask in (0, -1) and op.type.element.is_integer)
    return _unbroadcast(op, op.input1) if mask else splat(op, 0)


@rule(canonical=True)
def combine_with_itself(op: BitwiseAnd | BitwiseOr | LogicalAnd | LogicalOr | Extremum) -> Replacement:
    """x & x = x | x = max(x, x) = min(x, x) = x"""
    require(op.input1 == op.input2)
    return same_type(op, op.input1)


@rule(canonical=True)
def cancel_itself(op: Sub | BitwiseXor | LogicalXor) -> Replacement:
    """x - x = x ^ x = 0, for integers"""
    require(op.input1 == op.input2 and op.type.element.is_integer)
    return splat(op, 0)


@rule(canonical=True)
def compare_with_itself(op: Comparison) -> Replacement:
    """x > x never holds. x == x and x >= x hold of integers."""
    require(op.input1 == op.input2 and (isinstance(op, Greater) or op.input1.type.element.is_integer))
    return splat(op, 0 if isinstance(op, Greater) else 1)


@rule(canonical=True)
def repeat_idempotent(op: Abs | Ceil | Floor) -> Replacement:
    """f(f(x)) = f(x)"""
    require(isinstance(op.input1.op, type(op)))
    return same_type(op, op.input1)


@rule(canonical=True)
def invert_twice(op: BitwiseNot | LogicalNot | Negate) -> Replacement:
    """f(f(x)) = x. The negation of integers saturates, and so does not cancel."""
    inner = op.input1.op
    if inner is None or not isinstance(inner, type(op)):
        return None
    require(op.type.element.is_float or not isinstance(op, Negate))
    return same_type(op, inner.operands[0])


@rule(canonical=True)
def select_known(op: Select) -> Replacement:
    """select(true, a, b) = select(c, a, a) = a, select(false, a, b) = b"""
    condition = op.input1.splat
    require(condition is not None or op.input2 == op.input3)
    return _unbroadcast(op, op.input2 if condition else op.input3)


@rule(canonical=True)
def select_on_negation(op: Select) -> Replacement:
    """select(not c, a, b) = select(c, b, a)"""
    condition = op.input1.match(LogicalNot).input1
    require(condition.type == op.input1.type)
    return op.rebuild([condition, op.input3, op.input2], op.type)


@rule(canonical=True)
def cast_to_itself(op: Cast) -> Replacement:
    """cast(x) = x, where the type stays"""
    return same_type(op, op.input)


def _holds_all_of(wide: Type, narrow: Type) -> bool:
    if wide.is_signless and narrow.is_signless:
        return wide.width >= narrow.width
    return (wide == f32 and narrow in (f16, bf16)) or (wide == f64 and narrow in (f16, bf16, f32))


@rule(canonical=True)
def cast_after_widening(op: Cast) -> Replacement:
    """cast(cast(x)) = cast(x), where the first cast loses nothing"""
    source = op.input.match(Cast).input
    require(_holds_all_of(op.input.type.element, source.type.element))
    require(source.type.with_element(op.type.element) == op.type and op.type.width > 0)
    # TOSA has no casts between booleans and floats, nor from one 16-bit float to the other.
    require(source.type.element == op.type.element or (source.type.element.is_signless and op.type.element.is_signless))
    return Cast(source, type=op.type)


def _has_bounds(element: Type) -> bool:
    """Whether Python's numbers hold all the values of a type, in their order."""
    return (element.is_integer and element != i1) or element in (f16, bf16, f32, f64)


def value_range(element: Type) -> tuple[float, float]:
    """A guard: the least and the greatest value of a type."""
    require(_has_bounds(element))
    return (-math.inf, math.inf) if element.is_float else integer_range(element.width, is_signed(element))


@rule(canonical=True)
def clamp_to_everything(op: Clamp) -> Replacement:
    """clamp(x, least, greatest) = x, unless it replaces NaN"""
    require((op.min_val.value, op.max_val.value) == value_range(op.type.element))
    require(op.nan_mode == "PROPAGATE" or op.type.element.is_integer)
    return same_type(op, op.input)


def _is_below(a: float, b: float) -> bool:
    return a < b or (a == 0 and b == 0 and _is_negative(a) and not _is_negative(b))


def _clip(value: float, op: Clamp) -> float:
    capped = op.max_val.value if _is_below(op.max_val.value, value) else value
    return op.min_val.value if _is_below(capped, op.min_val.value) else capped


@rule(canonical=True)
def merge_clamps(op: Clamp) -> Replacement:
    """clamp(clamp(x, a, b), c, d) = clamp(x, clamp(a, c, d), clamp(b, c, d))"""
    inner, element = op.input.match(Clamp), op.type.element
    require(_has_bounds(element) and inner.input.type == inner.type)
    least, greatest = number(_clip(inner.min_val.value, op), element), number(_clip(inner.max_val.value, op), element)
    mode = inner.nan_mode
    if mode == "PROPAGATE" and op.nan_mode == "IGNORE" and element.is_float:
        require(least == op.min_val)
        mode = "IGNORE"
    return Clamp(inner.input, least, greatest, mode, type=op.type)
