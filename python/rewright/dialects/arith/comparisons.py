"""Comparisons, and choosing by their results."""

from __future__ import annotations

from typing import Self

from rewright.define import (
    Elementwise,
    FlagsAttr,
    IntEnumAttr,
    Lanes,
    Operand,
    Parser,
    Printer,
    Pure,
    Result,
    Speculatable,
    TypeVariable,
)
from rewright.define.constraints import bool_like, bools_of, float_like, integer_like
from rewright.dialects.arith.flags import FASTMATH, FASTMATH_SYNTAX, FastMath, is_nan
from rewright.ir import Invalid, i1

INT_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
_RELATIONS = ("eq", "gt", "ge", "lt", "le", "ne")
FLOAT_PREDICATES = ("false", *(f"o{r}" for r in _RELATIONS), "ord", *(f"u{r}" for r in _RELATIONS), "uno", "true")

Integers = TypeVariable(integer_like)
Floats = TypeVariable(float_like)
T = TypeVariable()


def related(relation: str, lhs: Lanes, rhs: Lanes, signed: bool = True) -> Lanes:
    if relation == "eq":
        return lhs.eq(rhs)
    if relation == "ne":
        return ~lhs.eq(rhs)
    strictly = lhs.lt(rhs, signed) if relation.startswith("l") else rhs.lt(lhs, signed)
    return strictly if relation.endswith("t") else strictly | lhs.eq(rhs)


class CmpI(Pure, Elementwise, Speculatable, name="arith.cmpi"):
    """Compares integers. A predicate that starts with `s` reads them as signed, and with `u` as unsigned."""

    predicate = IntEnumAttr(INT_PREDICATES)
    lhs = Operand(Integers)
    rhs = Operand(Integers)
    result = Result(Integers.map(bools_of))
    syntax = "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)"

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return related(self.predicate[-2:], lhs, rhs, self.predicate.startswith("s"))


class CmpF(Pure, Elementwise, FastMath, Speculatable, name="arith.cmpf"):
    """Compares floats. On NaN, a predicate that starts with `o` is false, and with `u` true."""

    predicate = IntEnumAttr(FLOAT_PREDICATES)
    lhs = Operand(Floats)
    rhs = Operand(Floats)
    fastmath = FlagsAttr(FASTMATH, default=())
    result = Result(Floats.map(bools_of))
    syntax = f"$predicate `,` $lhs `,` $rhs {FASTMATH_SYNTAX} attr-dict `:` type($lhs)"

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        predicate = self.predicate
        unordered = is_nan(lhs) | is_nan(rhs)
        if predicate in ("false", "uno"):
            holds = unordered & 0
        elif predicate in ("true", "ord"):
            holds = unordered | 1
        else:
            holds = related(predicate[1:], lhs, rhs)
        result = holds | unordered if predicate[0] in ("u", "t") else holds & ~unordered
        return self.checked(result, lhs, rhs)


class Select(Pure, Elementwise, Speculatable, name="arith.select"):
    """Chooses lane by lane, or between whole values of any type if the condition is a scalar."""

    condition = Operand(bool_like)
    true_value = Operand(T)
    false_value = Operand(T)
    result = Result(T)

    def is_speculatable(self) -> bool:
        """What has no lanes cannot be poison, so it needs a condition that is not."""
        return bool(self.type.width) and not self.type.is_memref and Speculatable.is_speculatable(self)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        names = p.operands()
        attributes = p.attributes()
        p.expect(":")
        type = p.type()
        condition = i1
        if p.accept(","):
            condition, type = type, p.type()
        return cls(*p.resolve_all(names, (condition, type, type)), attributes=attributes)

    def print(self, p: Printer) -> None:
        p.write(" ", self.operands)
        p.attributes(self)
        p.write(" : ", (self.condition.type, self.type) if self.condition.type.is_shaped else self.type)

    def verify(self) -> None:
        condition = self.condition.type
        if condition != i1 and (self.type.is_memref or condition != bools_of(self.type)):
            raise Invalid(f"needs a condition that is i1 or has the shape of {self.type}, but has {condition}")

    def meaning(self, condition: Lanes, true_value: Lanes, false_value: Lanes) -> Lanes:
        if self.type.is_memref or not self.type.width:  # Such values are not lanes.
            return true_value if condition.to_int() else false_value
        return condition.select(true_value, false_value)
