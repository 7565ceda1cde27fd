"""Identities of comparisons and selects."""

from __future__ import annotations

import math
from functools import lru_cache
from types import MappingProxyType

from rewright.dialects.arith.casts import Extension, ExtUI, IntToFloat
from rewright.dialects.arith.comparisons import CmpF, CmpI, Select
from rewright.dialects.arith.constants import as_unsigned, constant, filled, is_exactly, signed_max, signed_min
from rewright.dialects.arith.floats import fraction_bits
from rewright.dialects.arith.integers import MaxSI, MaxUI, MinSI, MinUI, XOrI
from rewright.ir import Value
from rewright.staging import Replacement, require, rule

_MIRRORED = MappingProxyType({"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"})
_NEGATED = MappingProxyType({"eq": "ne", "ne": "eq", "lt": "ge", "le": "gt", "gt": "le", "ge": "lt"})
_REFLEXIVE = ("eq", "le", "ge")


def _not(condition: Value) -> Value:
    return XOrI(condition, filled(1, condition.type)).result


@rule(canonical=True)
def compare_with_itself(op: CmpI) -> Replacement:
    """x == x is true, x < x is false, and so on"""
    require(op.lhs == op.rhs)
    return filled(int(op.predicate[-2:] in _REFLEXIVE), op.type)


@rule(canonical=True)
def compare_constant_last(op: CmpI) -> Replacement:
    """(k < x) = (x > k), and so on"""
    op.lhs.constant()
    require(op.rhs.literal is None)
    return CmpI(op.predicate[:-2] + _MIRRORED[op.predicate[-2:]], op.rhs, op.lhs)


@lru_cache
def _deciding_bound(predicate: str, width: int) -> int | None:
    """The right side with which a comparison does not depend on its left."""
    relation, signed = predicate[-2:], predicate.startswith("s")
    if relation in ("lt", "ge"):
        return signed_min(width) if signed else 0
    return None if relation not in ("gt", "le") else signed_max(width) if signed else -1


@rule(canonical=True)
def compare_with_limit(op: CmpI) -> Replacement:
    """x < least is false, x <= greatest is true, and so on"""
    bound = op.rhs.constant()
    require(bound == _deciding_bound(op.predicate, op.lhs.type.width))
    return constant(int(op.predicate[-2:] in _REFLEXIVE), op.type)


@rule(canonical=True)
def compare_condition(op: CmpI) -> Replacement:
    """(c != false) = (c == true) = c"""
    truth = op.rhs.constant()
    require(op.lhs.type == op.type and op.predicate == ("ne" if truth == 0 else "eq"))
    return op.lhs


@rule(canonical=True)
def compare_extended_condition(op: CmpI) -> Replacement:
    """(ext(c) != 0) = c"""
    extension = op.lhs.match(Extension)
    require(op.rhs.constant() == 0)
    require(op.predicate == "ne" and extension.operand.type == op.type)
    return extension.operand


@rule(canonical=True)
def compare_extensions(op: CmpI) -> Replacement:
    """(ext(x) < ext(y)) = (x < y), and so on; what zeros extend is never negative"""
    left = op.lhs.match(Extension)
    right = op.rhs.match(Extension)
    require(left.signed == right.signed and left.operand.type == right.operand.type)
    predicate = op.predicate if left.signed else op.predicate.replace("s", "u")
    return CmpI(predicate, left.operand, right.operand)


@rule(canonical=True)
def negate_comparison(op: XOrI) -> Replacement:
    """not (x < y) = (x >= y), and so on"""
    test = op.lhs.match(CmpI)
    require(op.rhs.constant() == -1)
    return CmpI(test.predicate[:-2] + _NEGATED[test.predicate[-2:]], test.lhs, test.rhs)


@rule(canonical=True)
def compare_floats_in_vain(op: CmpF) -> Replacement:
    """The predicates `true` and `false`, and any comparison with NaN, have a known result."""
    left, right = op.lhs.splat, op.rhs.splat
    with_nan = (left is not None and math.isnan(left)) or (right is not None and math.isnan(right))
    require(with_nan or op.predicate in ("true", "false"))
    return filled(int(op.predicate[0] in ("u", "t")), op.type)


@rule(canonical=True)
def compare_converted_integer(op: CmpF) -> Replacement:
    """(float(x) < 2.5) = (x <= 2), and so on, where the conversion is exact"""
    conversion = op.lhs.match(IntToFloat)
    bound = op.rhs.constant()
    source, relation = conversion.operand, op.predicate[1:]
    width = source.type.width
    require(op.lhs.type.width >= 16 and 0 < width <= fraction_bits(op.lhs.type) and is_exactly(op.rhs, bound))
    if op.predicate in ("ord", "uno"):
        return constant(int(op.predicate == "ord"), op.type)
    require(relation in _NEGATED)
    least, greatest = (signed_min(width), signed_max(width)) if conversion.signed else (0, as_unsigned(-1, width))
    if bound < least or bound > greatest:
        holding = ("ne", "gt", "ge") if bound < least else ("ne", "lt", "le")
        return constant(int(relation in holding), op.type)
    floor = int(bound) - int(int(bound) > bound)
    if floor != bound:
        if relation in ("eq", "ne"):
            return constant(int(relation == "ne"), op.type)
        relation = "le" if relation.startswith("l") else "gt"
    reading = "" if relation in ("eq", "ne") else "s" if conversion.signed else "u"
    return CmpI(reading + relation, source, constant(floor, source.type))


@rule(canonical=True, benefit=2)
def select_by_constant(op: Select) -> Replacement:
    """select(true, x, y) = x, and select(false, x, y) = y"""
    return op.true_value if op.condition.constant() != 0 else op.false_value


@rule(canonical=True, benefit=2)
def select_between_equals(op: Select) -> Replacement:
    """select(c, x, x) = x"""
    require(op.true_value == op.false_value)
    return op.true_value


@rule(canonical=True)
def select_by_equality(op: Select) -> Replacement:
    """select(x == y, x, y) = y, and select(x != y, x, y) = x"""
    test = op.condition.match(CmpI)
    require(test.predicate in ("eq", "ne"))
    require((op.true_value, op.false_value) in ((test.lhs, test.rhs), (test.rhs, test.lhs)))
    return op.false_value if test.predicate == "eq" else op.true_value


@rule(canonical=True)
def select_extremum(op: Select) -> Replacement:
    """select(x > y, x, y) = max(x, y), and so on"""
    test = op.condition.match(CmpI)
    require((op.true_value, op.false_value) in ((test.lhs, test.rhs), (test.rhs, test.lhs)))
    require(test.predicate not in ("eq", "ne"))
    greatest = (test.predicate[1] == "g") == (op.true_value == test.lhs)
    if test.predicate.startswith("s"):
        return (MaxSI if greatest else MinSI)(test.lhs, test.rhs)
    return (MaxUI if greatest else MinUI)(test.lhs, test.rhs)


@rule(canonical=True)
def select_by_negation(op: Select) -> Replacement:
    """select(not c, x, y) = select(c, y, x)"""
    negation = op.condition.match(XOrI)
    require(negation.rhs.constant() == -1)
    return Select(negation.lhs, op.false_value, op.true_value)


@rule(canonical=True)
def select_again_if_true(op: Select) -> Replacement:
    """select(c, select(c, x, y), z) = select(c, x, z)"""
    inner = op.true_value.match(Select)
    require(inner.condition == op.condition)
    return Select(op.condition, inner.true_value, op.false_value)


@rule(canonical=True)
def select_again_if_false(op: Select) -> Replacement:
    """select(c, x, select(c, y, z)) = select(c, x, z)"""
    inner = op.false_value.match(Select)
    require(inner.condition == op.condition)
    return Select(op.condition, op.true_value, inner.false_value)


@rule(canonical=True)
def select_one_or_zero(op: Select) -> Replacement:
    """select(c, 1, 0) = extui(c), and select(c, 0, 1) = extui(not c)"""
    if_true = op.true_value.constant()
    if_false = op.false_value.constant()
    type = op.type
    require(type.element.is_signless and op.condition.type.kind == type.kind)
    require(if_true == 0 or if_false == 0)
    require(as_unsigned(if_true + if_false, type.width) == 1)
    truth = op.condition if if_false == 0 else _not(op.condition)
    return truth if type.width == 1 else ExtUI(truth, type=type)
