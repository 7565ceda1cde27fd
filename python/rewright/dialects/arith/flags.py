"""The flags by which an op promises more than its operands' types do. A broken promise gives poison."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import Enum, FlagsAttr, Lanes
from rewright.ir import Op

_FAST = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")

OVERFLOW = Enum("arith.overflow", ("nsw", "nuw"), flags=True, groups={"none": ()})
FASTMATH = Enum("arith.fastmath", _FAST, flags=True, groups={"none": (), "fast": _FAST}, separator=",")
"""The fast-math flags, such as `nnan` and `reassoc`."""

OVERFLOW_SYNTAX = "(`overflow` `` $overflow^)?"
FASTMATH_SYNTAX = "(`fastmath` `` $fastmath^)?"


class Overflowing(Op):
    """May promise not to wrap in the signed reading (`nsw`), or in the unsigned one (`nuw`)."""

    overflow: FlagsAttr

    def wraps(self, signed: bool, result: Lanes, *operands: Lanes) -> Lanes:
        """Where the result differs from that on unbounded integers."""
        raise NotImplementedError

    def checked(self, result: Lanes, *operands: Lanes) -> Lanes:
        """The result, poison where the flags do not hold."""
        for flag in self.overflow:
            result = result.poison_if(self.wraps(flag == "nsw", result, *operands))
        return result


class FastMath(Op):
    """May promise that no operand or result is NaN or infinite, and may allow rewrites that round differently."""

    fastmath: FlagsAttr

    def checked(self, result: Lanes, *operands: Lanes) -> Lanes:
        """The result, poison where the flags do not hold."""
        return check_fastmath(self.fastmath, result, operands)


def check_fastmath(flags: Sequence[str] | None, result: Lanes, operands: Sequence[Lanes]) -> Lanes:
    if not flags:
        return result
    for lanes in (result, *operands):
        if lanes.type.is_float and "nnan" in flags:
            result = result.poison_if(is_nan(lanes))
        if lanes.type.is_float and "ninf" in flags:
            result = result.poison_if(is_infinite(lanes))
    return result


def is_nan(x: Lanes) -> Lanes:
    return ~x.eq(x)


def is_infinite(x: Lanes) -> Lanes:
    # Some float types have no infinity to compare with.
    return x.eq(x) & is_nan(x - x)


def common_flags(first: Sequence[str], second: Sequence[str]) -> tuple[str, ...]:
    return tuple(flag for flag in first if flag in second)
