"""Functions of floats that `Lanes.apply` knows by name."""

from __future__ import annotations

from typing import ClassVar

from rewright.define import Lanes, Speculatable
from rewright.dialects import arith


class _OfOne(arith.FloatUnary, Speculatable):
    function: ClassVar[str]

    def meaning(self, operand: Lanes) -> Lanes:
        return self.checked(operand.apply(self.function), operand)


class _OfTwo(arith.FloatBinary, Speculatable):
    function: ClassVar[str]

    def meaning(self, lhs: Lanes, rhs: Lanes) -> Lanes:
        return self.checked(lhs.apply(self.function, rhs), lhs, rhs)


class Rounding(_OfOne):
    """Gives a nearby integer, as a float."""


class AbsF(_OfOne, name="math.absf"):
    """The magnitude."""

    function = "abs"


class Ceil(Rounding, name="math.ceil"):
    """Rounds up to an integer."""

    function = "ceil"


class Floor(Rounding, name="math.floor"):
    """Rounds down to an integer."""

    function = "floor"


class Trunc(Rounding, name="math.trunc"):
    """Rounds toward zero."""

    function = "trunc"


class Round(Rounding, name="math.round"):
    """Rounds to the nearest integer, and halves away from zero."""

    function = "round"


class RoundEven(Rounding, name="math.roundeven"):
    """Rounds to the nearest integer, and halves to the even one."""

    function = "roundeven"


class Sqrt(_OfOne, name="math.sqrt"):
    """The square root."""

    function = "sqrt"


class Cbrt(_OfOne, name="math.cbrt"):
    """The cube root."""

    function = "cbrt"


class Exp(_OfOne, name="math.exp"):
    """e to the power of x."""

    function = "exp"


class Exp2(_OfOne, name="math.exp2"):
    """2 to the power of x."""

    function = "exp2"


class ExpM1(_OfOne, name="math.expm1"):
    """exp(x) - 1, accurate near 0."""

    function = "expm1"


class Log(_OfOne, name="math.log"):
    """The natural logarithm."""

    function = "log"


class Log2(_OfOne, name="math.log2"):
    """The logarithm to base 2."""

    function = "log2"


class Log10(_OfOne, name="math.log10"):
    """The logarithm to base 10."""

    function = "log10"


class Log1p(_OfOne, name="math.log1p"):
    """log(1 + x), accurate near 0."""

    function = "log1p"


class Sin(_OfOne, name="math.sin"):
    """The sine."""

    function = "sin"


class Cos(_OfOne, name="math.cos"):
    """The cosine."""

    function = "cos"


class Tan(_OfOne, name="math.tan"):
    """The tangent."""

    function = "tan"


class Asin(_OfOne, name="math.asin"):
    """The inverse sine."""

    function = "asin"


class Acos(_OfOne, name="math.acos"):
    """The inverse cosine."""

    function = "acos"


class Atan(_OfOne, name="math.atan"):
    """The inverse tangent."""

    function = "atan"


class Sinh(_OfOne, name="math.sinh"):
    """The hyperbolic sine."""

    function = "sinh"


class Cosh(_OfOne, name="math.cosh"):
    """The hyperbolic cosine."""

    function = "cosh"


class Tanh(_OfOne, name="math.tanh"):
    """The hyperbolic tangent."""

    function = "tanh"


class Asinh(_OfOne, name="math.asinh"):
    """The inverse hyperbolic sine."""

    function = "asinh"


class Acosh(_OfOne, name="math.acosh"):
    """The inverse hyperbolic cosine."""

    function = "acosh"


class Atanh(_OfOne, name="math.atanh"):
    """The inverse hyperbolic tangent."""

    function = "atanh"


class Erf(_OfOne, name="math.erf"):
    """The error function."""

    function = "erf"


class Erfc(_OfOne, name="math.erfc"):
    """1 - erf(x), accurate for large x."""

    function = "erfc"


class Atan2(_OfTwo, name="math.atan2"):
    """The angle of the point (rhs, lhs)."""

    function = "atan2"


class CopySign(_OfTwo, name="math.copysign"):
    """The magnitude of `lhs` with the sign of `rhs`."""

    function = "copysign"


class PowF(_OfTwo, name="math.powf"):
    """`lhs` to the power of `rhs`."""

    function = "pow"
