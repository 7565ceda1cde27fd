"""The ops of the index dialect.

An index has 32 or 64 bits, as the target decides. The meanings are those of 64. So only ops whose low bits depend on
low bits alone are `Elementwise`, which folds them; rules fold the others where both widths agree.
"""

from __future__ import annotations

from typing import ClassVar, Self

from rewright.define import (
    Associative,
    Attr,
    BoolAttr,
    Commutative,
    ConstantLike,
    DialectAttribute,
    Elementwise,
    Evaluator,
    IntAttr,
    Lanes,
    Operand,
    Parameter,
    Parser,
    Printer,
    Pure,
    Result,
    Speculatable,
)
from rewright.dialects import arith
from rewright.dialects.arith.comparisons import INT_PREDICATES, related
from rewright.dialects.arith.integers import is_safe_divisor, is_undefined_division
from rewright.ir import Attribute, Invalid, Op, Type, i1, index


class Constant(ConstantLike, name="index.constant"):
    """A number. A target with 32 bits takes the low ones."""

    value = IntAttr(index)
    result = Result(index)
    syntax = "attr-dict $value"

    def result_name(self) -> str:
        return f"idx{self.value}"


class BoolConstant(ConstantLike, name="index.bool.constant"):
    """True or false."""

    value = BoolAttr()
    result = Result(i1)
    syntax = "attr-dict $value"

    def result_name(self) -> str:
        return "true" if self.value else "false"


class SizeOf(Pure, Speculatable, name="index.sizeof"):
    """The number of bits in an index, which is never folded."""

    result = Result(index)
    syntax = "attr-dict"

    def meaning(self, *, run: Evaluator) -> Lanes:
        return run.lanes(index.width, index)


class Binary(Pure):
    """A function of two indices."""

    lhs = Operand(index)
    rhs = Operand(index)
    result = Result(index)
    syntax = "$lhs `,` $rhs attr-dict"

    identity: ClassVar[int | None] = None
    """The right operand that leaves the left one as it is."""


class _AnyWidth(Binary, Elementwise, Speculatable):
    def materialize(self, value: Attribute) -> Op:
        return Constant(value.splat)


class Add(_AnyWidth, Commutative, Associative, name="index.add"):
    """The sum, which wraps."""

    identity = 0

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return lhs + rhs


class Sub(_AnyWidth, name="index.sub"):
    """The difference, which wraps."""

    identity = 0

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return lhs - rhs


class Mul(_AnyWidth, Commutative, Associative, name="index.mul"):
    """The product, which wraps."""

    identity = 1

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return lhs * rhs


class And(_AnyWidth, Commutative, Associative, name="index.and"):
    """Bitwise and."""

    identity = -1

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return lhs & rhs


class Or(_AnyWidth, Commutative, Associative, name="index.or"):
    """Bitwise or."""

    identity = 0

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return lhs | rhs


class XOr(_AnyWidth, Commutative, Associative, name="index.xor"):
    """Bitwise exclusive or."""

    identity = 0

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return lhs ^ rhs


class WidthDependent(Binary):
    """Its result may differ between the two widths in more than the high bits."""

    signed: ClassVar[bool] = True
    counterpart: ClassVar[type[arith.IntBinary]]
    """The op of arith that does the same on a known width."""


class _Dividing(WidthDependent, Speculatable):
    def is_speculatable(self) -> bool:
        return is_safe_divisor(self.rhs, self.signed)


class _Division(_Dividing):
    identity: ClassVar[int | None] = 1

    def defined(self, result: Lanes, lhs: Lanes, rhs: Lanes) -> Lanes:
        return result.undefined_if(is_undefined_division(lhs, rhs, self.signed))

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return self.defined(lhs.div(rhs, self.signed), lhs, rhs)


class DivS(_Division, name="index.divs"):
    """The signed quotient, rounded toward zero."""

    counterpart = arith.DivSI


class DivU(_Division, name="index.divu"):
    """The unsigned quotient, rounded down."""

    counterpart = arith.DivUI
    signed = False


class _CeilDivision(_Division):
    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        quotient, is_short = lhs.div(rhs, self.signed), ~lhs.rem(rhs, self.signed).eq(0)
        if self.signed:
            is_short = is_short & ~(lhs ^ rhs).lt(0)
        return self.defined(is_short.select(quotient + 1, quotient), lhs, rhs)


class CeilDivS(_CeilDivision, name="index.ceildivs"):
    """The signed quotient, rounded up."""

    counterpart = arith.CeilDivSI


class CeilDivU(_CeilDivision, name="index.ceildivu"):
    """The unsigned quotient, rounded up."""

    counterpart = arith.CeilDivUI
    signed = False


class FloorDivS(_Division, name="index.floordivs"):
    """The signed quotient, rounded down."""

    counterpart = arith.FloorDivSI

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        quotient, is_over = lhs.div(rhs, True), ~lhs.rem(rhs).eq(0) & (lhs ^ rhs).lt(0)
        return self.defined(is_over.select(quotient - 1, quotient), lhs, rhs)


class _Remainder(_Dividing):
    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return lhs.rem(rhs, self.signed).undefined_if(rhs.eq(0))


class RemS(_Remainder, name="index.rems"):
    """The signed remainder, with the dividend's sign."""

    counterpart = arith.RemSI


class RemU(_Remainder, name="index.remu"):
    """The unsigned remainder."""

    counterpart = arith.RemUI
    signed = False


class _Extremum(WidthDependent, Commutative, Speculatable):
    greatest: ClassVar[bool] = True

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        less = lhs.lt(rhs, self.signed)
        return less.select(rhs, lhs) if self.greatest else less.select(lhs, rhs)


class MaxS(_Extremum, name="index.maxs"):
    """The greater in the signed reading."""

    counterpart = arith.MaxSI


class MaxU(_Extremum, name="index.maxu"):
    """The greater in the unsigned reading."""

    counterpart = arith.MaxUI
    signed = False
    identity = 0


class MinS(_Extremum, name="index.mins"):
    """The lesser in the signed reading."""

    counterpart = arith.MinSI
    greatest = False


class MinU(_Extremum, name="index.minu"):
    """The lesser in the unsigned reading."""

    counterpart = arith.MinUI
    greatest = False
    signed = False
    identity = -1


class Shl(WidthDependent, Speculatable, name="index.shl"):
    """A left shift. An amount from the width up gives poison."""

    counterpart = arith.ShLI
    identity = 0

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return (lhs << rhs).poison_if(~rhs.lt(lhs.width, False))


class _RightShift(WidthDependent, Speculatable):
    identity = 0

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return lhs.shr(rhs, self.signed).poison_if(~rhs.lt(lhs.width, False))


class ShrS(_RightShift, name="index.shrs"):
    """A right shift that copies the sign. An amount from the width up gives poison."""

    counterpart = arith.ShRSI


class ShrU(_RightShift, name="index.shru"):
    """A right shift that brings in zeros. An amount from the width up gives poison."""

    counterpart = arith.ShRUI
    signed = False


def any_integer_or_index(type: Type) -> bool:
    return type.is_integer or type.is_index


class Cast(Pure, Speculatable):
    """Truncates or extends an integer to an index, or the other way."""

    input = Operand(any_integer_or_index)
    output = Result(any_integer_or_index)
    syntax = "$input attr-dict `:` type($input) `to` type($output)"

    signed: ClassVar[bool] = True

    def verify(self) -> None:
        if self.input.type.is_index == self.type.is_index:
            raise Invalid(f"needs an index and an integer, but has {self.input.type} and {self.type}")

    def meaning(self, input: Lanes) -> Lanes:
        return input.cast(self.type, self.signed)


class CastS(Cast, name="index.casts"):
    """A cast that extends with the sign."""


class CastU(Cast, name="index.castu"):
    """A cast that extends with zeros."""

    signed = False


class Predicate(DialectAttribute, name="index.cmp_predicate"):
    """The relation that a comparison asks for, such as `slt`."""

    case = Parameter("keyword")
    syntax = "$case"


def comparison_predicate(value: Attribute) -> bool:
    return isinstance(value, Predicate) and value.case in INT_PREDICATES


class Cmp(Pure, Speculatable, name="index.cmp"):
    """Compares indices, with the predicates of `arith.cmpi`."""

    pred = Attr(check=comparison_predicate)
    lhs = Operand(index)
    rhs = Operand(index)
    result = Result(i1)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        if p.peek_keyword() not in INT_PREDICATES:
            p.fail(f"expected one of {', '.join(INT_PREDICATES)}")
        predicate = Predicate(p.keyword())
        p.expect("(")
        lhs = p.resolve(p.operand(), index)
        p.expect(",")
        rhs = p.resolve(p.operand(), index)
        p.expect(")")
        return cls(predicate, lhs, rhs, attributes=p.attributes())

    def print(self, p: Printer) -> None:
        p.write(" ", self.pred.case, "(", self.operands, ")")
        p.attributes(self, ("pred",))

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return related(self.pred.case[-2:], lhs, rhs, self.pred.case.startswith("s"))
