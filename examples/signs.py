"""An analysis and a rule that uses it: signed division becomes unsigned where nothing is negative.

rewright analyze --load examples/signs.py input.mlir signs
rewright optimize --load examples/signs.py input.mlir -p use-signs --check
rewright prove --load examples/signs.py
"""

from __future__ import annotations

from typing import NamedTuple

from rewright.dialects import arith
from rewright.ir import Value
from rewright.rewrite import ForwardAnalysis, Scope, define_pass, transfer
from rewright.staging import Replacement, require, rule


def sign(number: int) -> int:
    return max(-1, min(number, 1))


class Sign(NamedTuple):
    """The least and the greatest sign of an integer, each of them -1, 0 or 1."""

    low: int
    high: int

    @classmethod
    def unknown(cls, value: Value) -> Sign:
        return Sign(-1, 1)

    def join(self, other: Sign) -> Sign:
        return Sign(min(self.low, other.low), max(self.high, other.high))

    # These two are for the prover.

    def is_valid(self) -> bool:
        return -1 <= self.low <= self.high <= 1

    def holds(self, number: int) -> bool:
        return self.low <= sign(number) <= self.high

    def __str__(self) -> str:
        return "-0+"[self.low + 1 : self.high + 2]


class Signs(ForwardAnalysis[Sign], name="signs", lattice=Sign):
    """Whether an integer can be negative, zero or positive."""

    @transfer
    def literal(op: arith.Constant) -> Sign:
        require(not op.type.element.is_float)
        known = sign(op.result.constant())
        return Sign(known, known)

    @transfer
    def zero_extension(op: arith.ExtUI, operand: Sign) -> Sign:
        return Sign(0, 1)

    @transfer
    def maximum(op: arith.MaxSI, lhs: Sign, rhs: Sign) -> Sign:
        return Sign(max(lhs.low, rhs.low), max(lhs.high, rhs.high))

    @transfer
    def add(op: arith.AddI, lhs: Sign, rhs: Sign) -> Sign:
        require("nsw" in op.overflow)  # A sum that may wrap can have any sign.
        low = -1 if min(lhs.low, rhs.low) < 0 else max(lhs.low, rhs.low)
        high = 1 if max(lhs.high, rhs.high) > 0 else min(lhs.high, rhs.high)
        return Sign(low, high)

    @transfer
    def multiply(op: arith.MulI, lhs: Sign, rhs: Sign) -> Sign:
        require("nsw" in op.overflow)
        corners = [a * b for a in lhs for b in rhs]
        return Sign(min(corners), max(corners))


@rule
def divide_unsigned(op: arith.DivSI | arith.RemSI) -> Replacement:
    """Signed and unsigned division agree on numbers that are not negative."""
    require(Signs.known(op.lhs).low >= 0 and Signs.known(op.rhs).low >= 0)
    return arith.DivUI(op.lhs, op.rhs) if isinstance(op, arith.DivSI) else arith.RemUI(op.lhs, op.rhs)


@define_pass("use-signs", rules=[divide_unsigned])
def use_signs(scope: Scope) -> None:
    """Makes signed division unsigned where neither operand is negative."""
    scope.apply([divide_unsigned])
