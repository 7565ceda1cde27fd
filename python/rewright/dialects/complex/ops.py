"""The ops of the complex dialect. In a run, a complex number is a pair of lanes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from rewright.define import (
    ArrayAttr,
    Evaluator,
    FlagsAttr,
    Lanes,
    Operand,
    Pure,
    Result,
    Speculatable,
    TypeVariable,
    optional,
)
from rewright.define.constraints import signless_integer
from rewright.dialects.arith.flags import FASTMATH, FASTMATH_SYNTAX
from rewright.ir import Invalid, Type, i1, integer_type, parse_type

Pair = tuple[Lanes, Lanes]


def any_complex(type: Type) -> bool:
    return type.kind == "complex_type"


def complex_of_floats(type: Type) -> bool:
    return any_complex(type) and type.part.is_float


def _part(type: Type) -> Type:
    return type.part


C = TypeVariable(complex_of_floats)
Part = C.map(_part)


def _to_numpy(number: Pair) -> Any:
    import numpy as np

    array = np.array(number[0].to_numpy(), np.complex128)
    array.imag = number[1].to_numpy()
    return array


def _through_numpy(run: Evaluator, function: Any, type: Type, *operands: Any) -> Any:
    """Computes in 128 bits and rounds. `function` gets numpy before the operands."""
    import numpy as np

    with np.errstate(all="ignore"):
        result = function(np, *operands)
    if any_complex(type):
        return run.lanes(result.real, type.part), run.lanes(result.imag, type.part)
    return run.lanes(result, type)


class Constant(Pure, Speculatable, name="complex.constant"):
    """A number, given as its two parts."""

    value = ArrayAttr()
    result = Result(any_complex)
    syntax = "$value attr-dict `:` type($result)"

    def result_types(self) -> Sequence[Type]:
        if len(self.value) != 2:
            raise Invalid(f"needs two parts, but has {len(self.value)}")
        return (parse_type(f"complex<{self.value[0].type}>"),)

    def result_name(self) -> str:
        return "cst"

    def verify(self) -> None:
        if [part.type for part in self.value if part.kind in ("integer", "float")] != [self.type.part] * 2:
            raise Invalid(f"needs two numbers of type {self.type.part}")
        if len(self.value) != 2:
            raise Invalid(f"needs two parts, but has {len(self.value)}")

    def meaning(self, *, run: Evaluator) -> Pair:
        return run.constant(self.value[0]), run.constant(self.value[1])


class Create(Pure, Speculatable, name="complex.create"):
    """The number with these parts."""

    real = Operand(Part)
    imaginary = Operand(Part)
    result = Result(C)
    syntax = "$real `,` $imaginary attr-dict `:` type($result)"

    def result_types(self) -> list[Type]:
        return [parse_type(f"complex<{self.real.type}>")]

    def meaning(self, real: Lanes, imaginary: Lanes) -> Pair:
        return real, imaginary


def _bits(type: Type) -> int:
    return 2 * type.part.width if any_complex(type) else type.width


def any_number(type: Type) -> bool:
    return any_complex(type) or type.is_integer or type.is_float


class Bitcast(Pure, Speculatable, name="complex.bitcast"):
    """The same bits as another type. The real part has the low ones."""

    operand = Operand(any_number)
    result = Result(any_number)
    syntax = "$operand attr-dict `:` type($operand) `to` type($result)"

    def verify(self) -> None:
        source = self.operand.type
        if source != self.type and (any_complex(source) == any_complex(self.type) or _bits(source) != _bits(self.type)):
            raise Invalid(f"needs a complex type and a real one of its width, but has {source} and {self.type}")

    def meaning(self, operand: Any) -> Any:
        if self.operand.type == self.type:
            return operand
        width = _bits(self.type) // 2
        half, whole = integer_type(width), integer_type(2 * width)
        if any_complex(self.type):
            bits = operand.bitcast(whole)
            return tuple(part.cast(half).bitcast(self.type.part) for part in (bits, bits.shr(width, False)))
        low, high = (part.bitcast(half).cast(whole, False) for part in operand)
        return (low | high << width).bitcast(self.type)


class _Unary(Pure, Speculatable):
    operand = Operand(C)
    fastmath = FlagsAttr(FASTMATH, default=())
    result = Result(C)
    syntax = f"$operand {FASTMATH_SYNTAX} attr-dict `:` type($operand)"

    function: ClassVar[Any]

    def meaning(self, operand: Pair, *, run: Evaluator) -> Any:
        return _through_numpy(run, type(self).function, self.type, _to_numpy(operand))


class _ToReal(_Unary):
    result = Result(Part)


class Re(_ToReal, name="complex.re"):
    """The real part."""

    def meaning(self, operand: Pair, *, run: Evaluator) -> Lanes:
        return operand[0]


class Im(_ToReal, name="complex.im"):
    """The imaginary part."""

    def meaning(self, operand: Pair, *, run: Evaluator) -> Lanes:
        return operand[1]


class Neg(_Unary, name="complex.neg"):
    """The negation."""

    def meaning(self, operand: Pair, *, run: Evaluator) -> Pair:
        return -operand[0], -operand[1]


class Conj(_Unary, name="complex.conj"):
    """The conjugate."""

    def meaning(self, operand: Pair, *, run: Evaluator) -> Pair:
        return operand[0], -operand[1]


class Abs(_ToReal, name="complex.abs"):
    """The distance from zero."""

    function = staticmethod(lambda np, z: np.abs(z))


class Angle(_ToReal, name="complex.angle"):
    """The angle to the positive real axis, from -pi to pi."""

    function = staticmethod(lambda np, z: np.angle(z))


class Sign(_Unary, name="complex.sign"):
    """z / |z|, and 0 for 0."""

    function = staticmethod(lambda np, z: np.where(z == 0, z, z / np.abs(z)))


class Exp(_Unary, name="complex.exp"):
    """The exponential."""

    function = staticmethod(lambda np, z: np.exp(z))


class Expm1(_Unary, name="complex.expm1"):
    """exp(z) - 1."""

    function = staticmethod(lambda np, z: np.expm1(z))


class Log(_Unary, name="complex.log"):
    """The principal value of the natural logarithm."""

    function = staticmethod(lambda np, z: np.log(z))


class Log1p(_Unary, name="complex.log1p"):
    """log(1 + z)."""

    function = staticmethod(lambda np, z: np.log1p(z))


class Sqrt(_Unary, name="complex.sqrt"):
    """The square root whose real part is not negative."""

    function = staticmethod(lambda np, z: np.sqrt(z))


class Rsqrt(_Unary, name="complex.rsqrt"):
    """1 / sqrt(z)."""

    function = staticmethod(lambda np, z: 1 / np.sqrt(z))


class Sin(_Unary, name="complex.sin"):
    """The sine."""

    function = staticmethod(lambda np, z: np.sin(z))


class Cos(_Unary, name="complex.cos"):
    """The cosine."""

    function = staticmethod(lambda np, z: np.cos(z))


class Tan(_Unary, name="complex.tan"):
    """The tangent."""

    function = staticmethod(lambda np, z: np.tan(z))


class Tanh(_Unary, name="complex.tanh"):
    """The hyperbolic tangent."""

    function = staticmethod(lambda np, z: np.tanh(z))


class _Binary(Pure, Speculatable):
    lhs = Operand(C)
    rhs = Operand(C)
    fastmath = FlagsAttr(FASTMATH, default=())
    result = Result(C)
    syntax = f"$lhs `,` $rhs {FASTMATH_SYNTAX} attr-dict `:` type($result)"


class Add(_Binary, name="complex.add"):
    """The sum."""

    def meaning(self, lhs: Pair, rhs: Pair) -> Pair:
        return lhs[0] + rhs[0], lhs[1] + rhs[1]


class Sub(_Binary, name="complex.sub"):
    """The difference."""

    def meaning(self, lhs: Pair, rhs: Pair) -> Pair:
        return lhs[0] - rhs[0], lhs[1] - rhs[1]


class Mul(_Binary, name="complex.mul"):
    """The product, by the schoolbook formula."""

    def meaning(self, lhs: Pair, rhs: Pair) -> Pair:
        return lhs[0] * rhs[0] - lhs[1] * rhs[1], lhs[1] * rhs[0] + lhs[0] * rhs[1]


class _BinaryFunction(_Binary):
    function: ClassVar[Any]

    def meaning(self, lhs: Pair, rhs: Pair, *, run: Evaluator) -> Any:
        return _through_numpy(run, type(self).function, self.type, _to_numpy(lhs), _to_numpy(rhs))


class Div(_BinaryFunction, name="complex.div"):
    """The quotient."""

    function = staticmethod(lambda np, z, w: z / w)


class Pow(_BinaryFunction, name="complex.pow"):
    """The principal value of a power."""

    function = staticmethod(lambda np, z, w: z**w)


class Atan2(_BinaryFunction, name="complex.atan2"):
    """The angle of the point whose ordinate is `lhs`, continued to complex coordinates."""

    function = staticmethod(lambda np, y, x: -1j * np.log((x + 1j * y) / np.sqrt(x * x + y * y)))


class PowI(Pure, Speculatable, name="complex.powi"):
    """A power with a signed integer as its exponent."""

    lhs = Operand(C)
    rhs = Operand(signless_integer)
    fastmath = optional(FlagsAttr(FASTMATH))
    result = Result(C)
    syntax = f"$lhs `,` $rhs {FASTMATH_SYNTAX} attr-dict `:` type($result) `,` type($rhs)"

    def meaning(self, lhs: Pair, rhs: Lanes, *, run: Evaluator) -> Any:
        return _through_numpy(run, lambda np, z, n: z ** float(n), self.type, _to_numpy(lhs), rhs.to_numpy())


class _Comparison(Pure, Speculatable):
    lhs = Operand(C)
    rhs = Operand(C)
    result = Result(i1)
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs)"


class Equal(_Comparison, name="complex.eq"):
    """Whether both parts are equal. NaN equals nothing."""

    def meaning(self, lhs: Pair, rhs: Pair) -> Lanes:
        return lhs[0].eq(rhs[0]) & lhs[1].eq(rhs[1])


class NotEqual(_Comparison, name="complex.neq"):
    """The opposite of `complex.eq`."""

    def meaning(self, lhs: Pair, rhs: Pair) -> Lanes:
        return ~(lhs[0].eq(rhs[0]) & lhs[1].eq(rhs[1]))
