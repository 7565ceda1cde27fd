"""Identities of integer arithmetic. A new op carries an overflow flag only where the old ones imply it."""

from __future__ import annotations

from rewright.dialects.arith.casts import Extension, ExtSI
from rewright.dialects.arith.comparisons import CmpI
from rewright.dialects.arith.constants import as_signed, as_unsigned, constant, filled, signed_max, signed_min
from rewright.dialects.arith.flags import common_flags
from rewright.dialects.arith.integers import (
    AddI,
    AddUIExtended,
    AndI,
    CeilDivSI,
    CeilDivUI,
    DivSI,
    DivUI,
    ExtendedProduct,
    FloorDivSI,
    IntBinary,
    IntExtremum,
    MulI,
    OrI,
    RemSI,
    RemUI,
    RightShift,
    ShLI,
    SubI,
    XOrI,
)
from rewright.ir import Value
from rewright.staging import Replacement, require, rule


def _other_operand(op: IntBinary, value: Value) -> Value:
    """A guard: `value` is an operand of the op. Gives the other one."""
    if op.rhs == value:
        return op.lhs
    require(op.lhs == value)
    return op.rhs


def _regrouped_flags(outer: AddI | MulI, inner: AddI | MulI, merged: int) -> tuple[str, ...]:
    """The flags that still hold once the constants of two ops are merged into one."""
    if not outer.overflow:
        return ()
    fits = as_signed(merged, outer.type.width) == merged
    return tuple(flag for flag in common_flags(outer.overflow, inner.overflow) if flag == "nuw" or fits)


@rule(canonical=True, benefit=2)
def neutral_zero(op: AddI | SubI | OrI | XOrI | ShLI | RightShift) -> Replacement:
    """x + 0 = x, and likewise for -, |, ^ and shifts"""
    require(op.rhs.constant() == 0)
    return op.lhs


@rule(canonical=True, benefit=2)
def neutral_one(op: MulI | DivSI | DivUI | CeilDivSI | CeilDivUI | FloorDivSI) -> Replacement:
    """x * 1 = x, and x / 1 = x"""
    factor = op.rhs.constant()
    require(factor == 1 or (factor == -1 and op.type.width == 1))
    return op.lhs


@rule(canonical=True, benefit=2)
def absorbing_zero(op: MulI | AndI) -> Replacement:
    """x * 0 = 0, and x & 0 = 0"""
    require(op.rhs.constant() == 0)
    return op.rhs


@rule(canonical=True, benefit=2)
def all_ones(op: AndI | OrI) -> Replacement:
    """x & -1 = x, and x | -1 = -1"""
    require(op.rhs.constant() == -1)
    return op.lhs if isinstance(op, AndI) else op.rhs


@rule(canonical=True)
def shift_of_zero(op: ShLI | RightShift) -> Replacement:
    """0 << x = 0, and 0 >> x = 0"""
    require(op.lhs.constant() == 0)
    return op.lhs


@rule(canonical=True)
def remainder_by_one(op: RemSI | RemUI) -> Replacement:
    """x % 1 = 0, and if signed x % -1 = 0"""
    divisor = op.rhs.constant()
    require(as_unsigned(divisor, op.type.width) == 1 or (op.signed and divisor == -1))
    return constant(0, op.type)


@rule(canonical=True, benefit=2)
def extremum_with_limit(op: IntExtremum) -> Replacement:
    """max(x, least) = x, and max(x, greatest) = greatest; likewise for min"""
    bound = op.rhs.constant()
    if bound == (signed_min(op.type.width) if op.signed else 0):
        return op.lhs if op.greatest else op.rhs
    require(bound == (signed_max(op.type.width) if op.signed else -1))
    return op.rhs if op.greatest else op.lhs


@rule(canonical=True)
def idempotent(op: AndI | OrI | IntExtremum) -> Replacement:
    """x & x = x, and likewise for |, min and max"""
    require(op.lhs == op.rhs)
    return op.lhs


@rule(canonical=True)
def self_inverse(op: SubI | XOrI) -> Replacement:
    """x - x = 0, and x ^ x = 0"""
    require(op.lhs == op.rhs)
    return filled(0, op.type)


@rule(canonical=True, commute=True)
def add_back(op: AddI) -> Replacement:
    """(x - y) + y = x"""
    difference = op.lhs.match(SubI)
    require(difference.rhs == op.rhs)
    return difference.lhs


@rule(canonical=True)
def subtract_term(op: SubI) -> Replacement:
    """(x + y) - y = x"""
    return _other_operand(op.lhs.match(AddI), op.rhs)


@rule(canonical=True)
def subtract_minuend(op: SubI) -> Replacement:
    """(x - y) - x = 0 - y"""
    difference = op.lhs.match(SubI)
    require(difference.lhs == op.rhs)
    return SubI(filled(0, op.type), difference.rhs)


@rule(canonical=True)
def subtract_own_difference(op: SubI) -> Replacement:
    """x - (x - y) = y"""
    difference = op.rhs.match(SubI)
    require(difference.lhs == op.lhs)
    return difference.rhs


@rule(canonical=True, commute=True)
def add_negated(op: AddI) -> Replacement:
    """x + y * -1 = x - y"""
    product = op.rhs.match(MulI)
    require(product.rhs.constant() == -1)
    return SubI(op.lhs, product.lhs)


@rule(canonical=True)
def add_to_sum(op: AddI) -> Replacement:
    """(x + a) + b = x + (a + b)"""
    b = op.rhs.constant()
    inner = op.lhs.match(AddI)
    total = inner.rhs.constant() + b
    return AddI(inner.lhs, constant(total, op.type), _regrouped_flags(op, inner, total))


@rule(canonical=True)
def subtract_from_sum(op: SubI) -> Replacement:
    """(x + a) - b = x + (a - b)"""
    b = op.rhs.constant()
    inner = op.lhs.match(AddI)
    return AddI(inner.lhs, constant(inner.rhs.constant() - b, op.type))


@rule(canonical=True)
def offset_difference(op: AddI | SubI) -> Replacement:
    """(a - x) + b = (a + b) - x, and (x - a) + b = x + (b - a); likewise for - b"""
    b = op.rhs.constant()
    inner = op.lhs.match(SubI)
    offset = b if isinstance(op, AddI) else -b
    if inner.lhs.splat is not None:
        return SubI(constant(inner.lhs.constant() + offset, op.type), inner.rhs)
    a = inner.rhs.constant()
    if isinstance(op, AddI):
        return AddI(inner.lhs, constant(b - a, op.type))
    return SubI(inner.lhs, constant(a + b, op.type))


@rule(canonical=True)
def subtract_sum(op: SubI) -> Replacement:
    """b - (x + a) = (b - a) - x"""
    b = op.lhs.constant()
    inner = op.rhs.match(AddI)
    return SubI(constant(b - inner.rhs.constant(), op.type), inner.lhs)


@rule(canonical=True)
def subtract_difference(op: SubI) -> Replacement:
    """b - (a - x) = x + (b - a), and b - (x - a) = (b + a) - x"""
    b = op.lhs.constant()
    inner = op.rhs.match(SubI)
    if inner.lhs.splat is not None:
        return AddI(inner.rhs, constant(b - inner.lhs.constant(), op.type))
    return SubI(constant(b + inner.rhs.constant(), op.type), inner.lhs)


@rule(canonical=True)
def scale_product(op: MulI) -> Replacement:
    """(x * a) * b = x * (a * b)"""
    b = op.rhs.constant()
    inner = op.lhs.match(MulI)
    product = inner.rhs.constant() * b
    return MulI(inner.lhs, constant(product, op.type), _regrouped_flags(op, inner, product))


@rule(canonical=True)
def regroup_constants(op: AndI | OrI | XOrI | IntExtremum) -> Replacement:
    """(x & a) & b = x & (a & b), and likewise for |, ^, min and max"""
    op.rhs.constant()
    kind = type(op)
    inner = op.lhs.match(kind)
    inner.rhs.constant()
    return kind(inner.lhs, kind(inner.rhs, op.rhs))


@rule(canonical=True)
def divide_product(op: DivSI | DivUI) -> Replacement:
    """(x * y) / y = x, if the product does not wrap"""
    product = op.lhs.match(MulI)
    require(("nsw" if op.signed else "nuw") in product.overflow)
    return _other_operand(product, op.rhs)


@rule(canonical=True, commute=True)
def xor_twice(op: XOrI) -> Replacement:
    """(x ^ y) ^ y = x"""
    return _other_operand(op.lhs.match(XOrI), op.rhs)


@rule(canonical=True, commute=True)
def with_complement(op: AndI | OrI) -> Replacement:
    """x & ~x = 0, and x | ~x = -1"""
    complement = op.rhs.match(XOrI)
    require(complement.lhs == op.lhs and complement.rhs.constant() == -1)
    return constant(0 if isinstance(op, AndI) else -1, op.type)


@rule(canonical=True, commute=True)
def absorb_conjunction(op: AndI | OrI) -> Replacement:
    """x & (x & y) = x & y, and x | (x & y) = x"""
    _other_operand(op.rhs.match(AndI), op.lhs)
    return op.rhs if isinstance(op, AndI) else op.lhs


@rule(canonical=True, commute=True)
def absorb_disjunction(op: AndI | OrI) -> Replacement:
    """x | (x | y) = x | y, and x & (x | y) = x"""
    _other_operand(op.rhs.match(OrI), op.lhs)
    return op.rhs if isinstance(op, OrI) else op.lhs


@rule(canonical=True)
def bitwise_before_extension(op: AndI | OrI | XOrI) -> Replacement:
    """ext(x) & ext(y) = ext(x & y), and likewise for | and ^, where that adds no op"""
    left = op.lhs.match(Extension)
    right = op.rhs.match(Extension)
    require(left.signed == right.signed and left.operand.type == right.operand.type)
    require(op.lhs.has_one_use or op.rhs.has_one_use)
    return type(left)(type(op)(left.operand, right.operand), type=op.type)


@rule(canonical=True)
def add_zero_extended(op: AddUIExtended) -> Replacement:
    """x + 0 = x, with no carry"""
    require(op.rhs.constant() == 0)
    return op.lhs, constant(0, op.overflow.type)


@rule(canonical=True)
def multiply_extended_by_constant(op: ExtendedProduct) -> Replacement:
    """x * 0 = (0, 0), and x * 1 = (x, the extension of x)"""
    factor = op.rhs.constant()
    if factor == 0:
        return op.rhs, op.rhs
    type = op.lhs.type
    require(factor == 1 if op.signed else as_unsigned(factor, type.width) == 1)
    zero = constant(0, type)
    if not op.signed:
        return op.lhs, zero
    require(not type.element.is_index)
    return op.lhs, ExtSI(CmpI("slt", op.lhs, zero), type=type)


@rule(canonical=True)
def drop_high_half(op: AddUIExtended | ExtendedProduct) -> Replacement:
    """An extended sum or product whose second result is unused is a plain one."""
    low, high = op.results
    require(low.is_used and not high.is_used)
    low.replace_uses(AddI(op.lhs, op.rhs) if isinstance(op, AddUIExtended) else MulI(op.lhs, op.rhs))
    return None


CONSTANT_RULES = (neutral_zero, neutral_one, add_to_sum)
"""The rules that drop a neutral constant or merge two added ones, for a pass that does not run all canonical rules."""
