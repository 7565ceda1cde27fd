"""Unsigned integers whose sums stop at the largest value instead of wrapping.

From the repository's root:

    rewright-opt --load examples/plugin/plugin.py examples/plugin/input.mlir --canonicalize
    rewright-opt --load examples/plugin/plugin.py examples/plugin/input.mlir --lower-sat --check
    rewright analyze --load examples/plugin/plugin.py examples/plugin/input.mlir sat-ceiling
    rewright prove --load examples/plugin/plugin.py
"""

from __future__ import annotations

from typing import NamedTuple

from rewright.define import (
    Commutative,
    DialectType,
    Lanes,
    Operand,
    Parameter,
    Pure,
    Result,
    TypeVariable,
)
from rewright.dialects import arith
from rewright.ir import Invalid, Type, Value, from_numpy
from rewright.rewrite import ForwardAnalysis, Scope, define_pass, transfer
from rewright.staging import Replacement, pattern, require, rule

# The dialect


class Sat(DialectType, name="sat.uint"):
    """`!sat.uint<i8>`, or `!sat.uint<vector<4xi8>>`: pixels or samples, of up to 16 bits."""

    bits = Parameter("type")

    def verify(self) -> None:
        if not self.bits.element.is_integer or self.bits.width > 16 or self.bits.is_tensor:
            raise Invalid(f"needs integers of at most 16 bits, but has {self.bits}")

    @property
    def runs_as(self) -> Type:
        return self.bits


def saturating_integer(type: Type) -> bool:
    return isinstance(type, Sat)


def bits_of(type: Type) -> Type:
    return type.bits if isinstance(type, Sat) else type


def largest(bits: Type) -> int:
    return (1 << bits.width) - 1


T = TypeVariable(saturating_integer)


class Wrap(Pure, name="sat.wrap"):
    """Reads an integer's bits as a saturating one."""

    operand = Operand(T.map(bits_of))
    result = Result(T)
    syntax = "$operand attr-dict `:` qualified(type($result))"

    def meaning(self, operand: Lanes) -> Lanes:
        return operand


class Unwrap(Pure, name="sat.unwrap"):
    """The bits of a saturating integer."""

    operand = Operand(T)
    result = Result(T.map(bits_of))
    syntax = "$operand attr-dict `:` qualified(type($operand))"

    def meaning(self, operand: Lanes) -> Lanes:
        return operand


class Add(Pure, Commutative, name="sat.add"):
    """The sum, or the largest value if the sum does not fit."""

    lhs = Operand(T)
    rhs = Operand(T)
    result = Result(T)
    syntax = "$lhs `+` $rhs attr-dict `:` qualified(type($result))"

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        total = lhs + rhs
        return total.lt(lhs, signed=False).select(lhs.like(-1), total)


# Canonical rules. These are staged: they and their helpers run in Rust.


def amount(value: Value) -> int:
    """A guard: the number in a wrapped constant."""
    bits = value.match(Wrap).operand
    number: int = bits.constant()
    return number & largest(bits.type)


@rule(canonical=True)
def unwrap_wrapped(op: Unwrap) -> Replacement:
    """unwrap(wrap(x)) = x"""
    return op.operand.match(Wrap).operand


@rule(canonical=True, commute=True)
def add_nothing(op: Add) -> Replacement:
    """x + 0 = x"""
    require(amount(op.rhs) == 0)
    return op.lhs


@rule(canonical=True, commute=True)
def add_twice(op: Add) -> Replacement:
    """(x + a) + b = x + min(a + b, largest)"""
    inner = op.lhs.match(Add)
    bits = bits_of(op.type)
    total = min(amount(inner.rhs) + amount(op.rhs), largest(bits))
    return Add(inner.lhs, Wrap(arith.constant(total, bits), type=op.type))


# A pattern runs as plain Python, so it can use any library.


@pattern(canonical=True)
def add_tables(op: Add) -> Replacement:
    """Adds two constant vectors."""
    tables = [require(operand.match(Wrap).operand.literal) for operand in op.operands]
    bits = bits_of(op.type)
    require(bits.is_shaped and bits.width in (8, 16))
    import numpy as np

    lhs, rhs = (table.to_numpy().view(f"uint{bits.width}") for table in tables)
    return Wrap(arith.Constant(from_numpy(lhs + np.minimum(rhs, ~lhs), bits)), type=op.type)


# An analysis. The solver takes it through loops and branches.


class AtMost(NamedTuple):
    """No lane is above `limit`, read as unsigned."""

    width: int
    limit: int

    @classmethod
    def unknown(cls, value: Value) -> AtMost:
        bits = bits_of(value.type)
        return AtMost(bits.width, largest(bits))

    def join(self, other: AtMost) -> AtMost:
        return AtMost(self.width, max(self.limit, other.limit))

    def widen(self, newer: AtMost) -> AtMost:
        return AtMost(self.width, (1 << self.width) - 1)

    def holds(self, number: int) -> bool:
        """What the fact claims. `rewright prove` checks the transfer functions against it."""
        return number % (1 << self.width) <= self.limit

    def __str__(self) -> str:
        return "any" if self.limit == (1 << self.width) - 1 else f"at most {self.limit}"


class Ceiling(ForwardAnalysis[AtMost], name="sat-ceiling", lattice=AtMost):
    """An upper limit for each unsigned value."""

    @transfer
    def literal(op: arith.Constant) -> AtMost:
        require(op.type.element.is_integer)
        return AtMost(op.type.width, op.result.constant() & largest(op.type))

    @transfer
    def mask(op: arith.AndI, lhs: AtMost, rhs: AtMost) -> AtMost:
        return AtMost(lhs.width, min(lhs.limit, rhs.limit))

    @transfer
    def same_bits(op: Wrap | Unwrap, operand: AtMost) -> AtMost:
        return operand

    @transfer
    def add(op: Add, lhs: AtMost, rhs: AtMost) -> AtMost:
        return AtMost(lhs.width, min(lhs.limit + rhs.limit, largest(bits_of(op.type))))


# A pass


@rule
def lower_add(op: Add) -> Replacement:
    """x + y = x + min(y, largest - x), in arith"""
    lhs, rhs = Unwrap(op.lhs), Unwrap(op.rhs)
    room = arith.XOrI(lhs, arith.constant(-1, lhs.type))
    return Wrap(arith.AddI(lhs, arith.MinUI(rhs, room)), type=op.type)


@define_pass("lower-sat", rules=[lower_add, unwrap_wrapped])
def lower_sat(scope: Scope, *, canonicalize: bool = False) -> None:
    """Expresses saturating sums in arith."""
    scope.apply([lower_add, unwrap_wrapped], canonical=canonicalize)
