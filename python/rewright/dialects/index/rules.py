"""Canonical rules of the index dialect. Each holds whether an index has 32 bits or 64."""

from __future__ import annotations

from rewright.dialects import arith
from rewright.dialects.index.ops import (
    Add,
    And,
    Binary,
    BoolConstant,
    Cast,
    Cmp,
    Constant,
    MaxS,
    MaxU,
    MinS,
    MinU,
    Mul,
    Or,
    Sub,
    WidthDependent,
    XOr,
)
from rewright.staging import Replacement, require, rule


def _read(value: int, width: int, signed: bool) -> int:
    return arith.as_signed(value, width) if signed else arith.as_unsigned(value, width)


def _holds(predicate: str, lhs: int, rhs: int, width: int) -> bool:
    lhs, rhs = _read(lhs, width, predicate.startswith("s")), _read(rhs, width, predicate.startswith("s"))
    if lhs == rhs:
        return predicate in ("eq", "sle", "sge", "ule", "uge")
    return predicate == "ne" or predicate[1] == ("l" if lhs < rhs else "g")


@rule(canonical=True)
def fold_index_op(op: WidthDependent) -> Replacement:
    """An op on constants is its result, if the low half of that is the result on 32 bits."""
    lhs, rhs = op.lhs.constant(), op.rhs.constant()
    wide = op.compute(_read(lhs, 64, op.signed), _read(rhs, 64, op.signed))
    narrow = op.compute(_read(lhs, 32, op.signed), _read(rhs, 32, op.signed))
    if wide is None or narrow is None or arith.as_unsigned(wide - narrow, 32):
        return None
    return Constant(arith.as_signed(wide, 64))


@rule(canonical=True)
def fold_index_comparison(op: Cmp) -> Replacement:
    """A comparison of constants is its result, if both widths give the same."""
    lhs, rhs = op.lhs.constant(), op.rhs.constant()
    holds = _holds(op.pred.case, lhs, rhs, 64)
    require(holds == _holds(op.pred.case, lhs, rhs, 32))
    return BoolConstant(holds)


@rule(canonical=True)
def fold_index_cast(op: Cast) -> Replacement:
    """A cast of a constant is a constant, unless it would show the width."""
    value = op.input.constant()
    wide = _read(value, op.input.type.width, op.signed)
    if op.type.is_index:
        return Constant(arith.as_signed(wide, 64))
    require(op.type.is_signless and not arith.as_unsigned(wide - _read(value, 32, op.signed), op.type.width))
    return arith.constant(wide, op.type)


@rule(canonical=True)
def index_identity(op: Binary) -> Replacement:
    """x + 0 = x * 1 = x, and their like"""
    require(op.rhs.constant() == op.identity)
    return op.lhs


@rule(canonical=True)
def index_times_zero(op: Mul | And) -> Replacement:
    """x * 0 = x & 0 = 0"""
    require(op.rhs.constant() == 0)
    return op.rhs


@rule(canonical=True)
def index_with_itself(op: Sub | XOr | And | Or | MaxS | MaxU | MinS | MinU) -> Replacement:
    """x - x = x ^ x = 0, and x & x = max(x, x) = x"""
    require(op.lhs == op.rhs)
    return Constant(0) if isinstance(op, Sub | XOr) else op.lhs


@rule(canonical=True)
def index_compared_with_itself(op: Cmp) -> Replacement:
    """x <= x, and not x < x"""
    require(op.lhs == op.rhs)
    return BoolConstant(_holds(op.pred.case, 0, 0, 64))


@rule(canonical=True)
def merge_index_constants(op: Add | Mul | And | Or | XOr) -> Replacement:
    """(x + a) + b = x + (a + b), and their like"""
    inner = op.lhs.match(Binary)
    op.rhs.constant()
    inner.rhs.constant()
    require(inner.name == op.name)
    return op.rebuild([inner.lhs, op.rebuild([inner.rhs, op.rhs])])
