"""The primitives that an op's `meaning` is written in."""

from __future__ import annotations

from typing import NoReturn

from rewright.ir import Type
from rewright.ir.primitive import primitive


class Lanes:
    """The elements of a scalar, vector or tensor: bit-vectors or floats, each of which may be poison.

    One meaning is read three ways: by the VM to fold constants, by numpy to run programs, and by z3 to
    prove rules. It may branch on the op's types and attributes, but never on lanes: use `select`.
    Integers wrap, floats round to nearest even, and conditions are lanes of i1. A Python number on the
    right of an operator takes the type of the left side. Poison spreads from operands to results.
    """

    @property
    @primitive
    def type(self) -> Type:
        """The element type."""

    @property
    @primitive
    def width(self) -> int:
        """The element type's width."""

    @primitive
    def like(self, value: float, type: Type | None = None) -> Lanes:
        """A constant of this element type, or of `type`."""

    @primitive
    def __add__(self, other: Lanes | float) -> Lanes:
        """The sum."""

    @primitive
    def __sub__(self, other: Lanes | float) -> Lanes:
        """The difference."""

    @primitive
    def __mul__(self, other: Lanes | float) -> Lanes:
        """The product."""

    @primitive
    def __truediv__(self, other: Lanes | float) -> Lanes:
        """The quotient of floats."""

    @primitive
    def __neg__(self) -> Lanes:
        """The negation."""

    @primitive
    def __and__(self, other: Lanes | float) -> Lanes:
        """Bitwise and."""

    @primitive
    def __or__(self, other: Lanes | float) -> Lanes:
        """Bitwise or."""

    @primitive
    def __xor__(self, other: Lanes | float) -> Lanes:
        """Bitwise exclusive or."""

    @primitive
    def __invert__(self) -> Lanes:
        """Bitwise not."""

    @primitive
    def __lshift__(self, other: Lanes | float) -> Lanes:
        """A left shift. The amount is unsigned, and from the width up gives 0."""

    @primitive
    def shr(self, other: Lanes | float, signed: bool) -> Lanes:
        """A right shift. The amount is unsigned, and from the width up shifts everything out."""

    @primitive
    def div(self, other: Lanes | float, signed: bool) -> Lanes:
        """The integer quotient, rounded toward zero. It wraps, and is 0 for a divisor of 0."""

    @primitive
    def rem(self, other: Lanes | float, signed: bool = True) -> Lanes:
        """The remainder, with the dividend's sign. For integers it is 0 for a divisor of 0."""

    @primitive
    def eq(self, other: Lanes | float) -> Lanes:
        """Whether they are equal. NaN equals nothing."""

    @primitive
    def lt(self, other: Lanes | float, signed: bool = True) -> Lanes:
        """Whether this is less. NaN is neither less nor greater."""

    @primitive
    def select(self, then: Lanes, otherwise: Lanes) -> Lanes:
        """Chooses by this condition. Poison in the side not chosen does not spread."""

    @primitive
    def cast(self, type: Type, signed: bool = True) -> Lanes:
        """Converts to another element type, with integers read or made as `signed` says.

        Integers extend or truncate. A float becomes an integer by rounding toward zero, and gives
        poison where that does not fit.
        """

    @primitive
    def bitcast(self, type: Type) -> Lanes:
        """The same bits as another type of the same width."""

    @primitive
    def apply(self, function: str, *others: Lanes) -> Lanes:
        """A named function.

        Of integers: ctlz, cttz, ctpop. Of floats, computed in f64 and rounded: abs, ceil, floor, trunc,
        round, roundeven, sqrt, cbrt, exp, exp2, expm1, log, log2, log10, log1p, sin, cos, tan, asin,
        acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, erf, erfc, pow, atan2, copysign, fma.
        """

    @primitive
    def poison_if(self, condition: Lanes) -> Lanes:
        """These lanes, poison where the condition holds."""

    @primitive
    def undefined_if(self, condition: Lanes) -> Lanes:
        """These lanes. The program's behaviour is undefined if the condition holds, or is poison, anywhere."""

    def __bool__(self) -> NoReturn:
        raise TypeError("a meaning cannot branch on lanes; use condition.select(a, b)")
