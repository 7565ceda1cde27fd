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
from rewright.ir import Type, i32, index, number
from rewright.staging import Replacement, require, rule


def _read(value: int, width: int, signed: bool) -> int:
    return arith.as_signed(value, width) if signed else arith.as_unsigned(value, width)


def _on_constants(op: WidthDependent | Cmp, lhs: int, rhs: int, type: Type) -> int:
    """A guard: the result that arith gives on integers of this type."""
    a, b = arith.constant(lhs, type), arith.constant(rhs, type)
    trial = arith.CmpI(op.pred.case, a, b) if isinstance(op, Cmp) else op.counterpart(a, b)
    results = trial.evaluate([number(lhs, type), number(rhs, type)]) or ()
    trial.erase()
    require(len(results) == 1)
    return int(results[0].splat)


@rule(canonical=True)
def fold_index_op(op: WidthDependent | Cmp) -> Replacement:
    """An op on constants is its result, if the low half of that is the result on 32 bits."""
    lhs, rhs = op.lhs.constant(), op.rhs.constant()
    wide = _on_constants(op, lhs, rhs, index)
    require(arith.as_signed(wide, 32) == _on_constants(op, lhs, rhs, i32))
    return BoolConstant(wide != 0) if isinstance(op, Cmp) else Constant(wide)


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
    return BoolConstant(op.pred.case in ("eq", "sle", "sge", "ule", "uge"))


@rule(canonical=True)
def merge_index_constants(op: Add | Mul | And | Or | XOr) -> Replacement:
    """(x + a) + b = x + (a + b), and their like"""
    inner = op.lhs.match(Binary)
    op.rhs.constant()
    inner.rhs.constant()
    require(inner.name == op.name)
    return op.rebuild([inner.lhs, op.rebuild([inner.rhs, op.rhs])])
