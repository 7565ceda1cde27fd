"""A dialect of complex numbers, and a pass that turns each into two floats, through calls, branches and loops.

rewright optimize --load examples/complex_numbers.py input.mlir -p lower-cplx --check
"""

import math
from collections.abc import Sequence

from rewright.define import DialectType, Evaluator, FloatAttr, Lanes, Operand, Parameter, Pure, Result, TypeVariable
from rewright.dialects import arith
from rewright.ir import Invalid, Type, Value, f64
from rewright.rewrite import Scope, convert, define_pass, lowering
from rewright.staging import Replacement, require, rule

# The dialect


class Complex(DialectType, name="cplx.complex"):
    """`!cplx.complex<f32>`. In a run, a value of it is a `Pair`."""

    real = Parameter("type")


Pair = tuple[Lanes, Lanes]


def complex_of_floats(type: Type) -> bool:
    return isinstance(type, Complex) and type.real.is_float


def real_of(type: Type) -> Type:
    assert isinstance(type, Complex)
    return type.real


C = TypeVariable(complex_of_floats)


class Constant(Pure, name="cplx.constant"):
    """A number whose parts are rounded to its type."""

    re = FloatAttr(f64)
    im = FloatAttr(f64)
    result = Result(C)
    syntax = "$re `,` $im attr-dict `:` type($result)"

    def verify(self) -> None:
        if math.isnan(self.re) or math.isnan(self.im):
            raise Invalid("has a part that is not a number")

    def meaning(self, *, run: Evaluator) -> Pair:
        real = real_of(self.type)
        return run.lanes(self.re, real), run.lanes(self.im, real)


class Create(Pure, name="cplx.create"):
    """The number with these parts."""

    re = Operand(C.map(real_of))
    im = Operand(C.map(real_of))
    result = Result(C)
    syntax = "$re `,` $im attr-dict `:` type($result)"

    def result_types(self) -> list[Type]:
        return [Complex(self.re.type)]

    def meaning(self, re: Lanes, im: Lanes) -> Pair:
        return re, im


class Part(Pure):
    operand = Operand(C)
    result = Result(C.map(real_of))
    syntax = "$operand attr-dict `:` type($operand)"


class Re(Part, name="cplx.re"):
    """The real part."""

    def meaning(self, operand: Pair) -> Lanes:
        return operand[0]


class Im(Part, name="cplx.im"):
    """The imaginary part."""

    def meaning(self, operand: Pair) -> Lanes:
        return operand[1]


class Binary(Pure):
    lhs = Operand(C)
    rhs = Operand(C)
    result = Result(C)
    syntax = "$lhs `,` $rhs attr-dict `:` type($result)"


class Add(Binary, name="cplx.add"):
    """The sum."""

    def meaning(self, lhs: Pair, rhs: Pair) -> Pair:
        return lhs[0] + rhs[0], lhs[1] + rhs[1]


class Mul(Binary, name="cplx.mul"):
    """The product, by the schoolbook formula."""

    def meaning(self, lhs: Pair, rhs: Pair) -> Pair:
        (a, b), (c, d) = lhs, rhs
        return a * c - b * d, a * d + b * c


@rule(canonical=True)
def part_of_created(op: Re | Im) -> Replacement:
    """re(create(a, b)) = a, and im(create(a, b)) = b"""
    created = op.operand.match(Create)
    return created.re if isinstance(op, Re) else created.im


@rule(canonical=True)
def created_of_parts(op: Create) -> Replacement:
    """create(re(z), im(z)) = z"""
    whole = op.re.match(Re).operand
    require(op.im.match(Im).operand == whole)
    return whole


# The lowering. Each function gets the converted values of each operand, which for a complex number are its two parts.

Parts = Sequence[Value]


def parts(type: Type) -> list[Type] | None:
    return [type.real, type.real] if isinstance(type, Complex) else None


@lowering
def lower_constant(op: Constant) -> Replacement:
    return [arith.constant(part, real_of(op.type)) for part in (op.re, op.im)]


@lowering
def lower_create(op: Create, re: Parts, im: Parts) -> Replacement:
    return [*re, *im]


@lowering
def lower_part(op: Re | Im, z: Parts) -> Replacement:
    return z[0] if isinstance(op, Re) else z[1]


@lowering
def lower_add(op: Add, lhs: Parts, rhs: Parts) -> Replacement:
    return [arith.AddF(x, y) for x, y in zip(lhs, rhs)]


@lowering
def lower_mul(op: Mul, lhs: Parts, rhs: Parts) -> Replacement:
    (a, b), (c, d) = lhs, rhs
    return [arith.SubF(arith.MulF(a, c), arith.MulF(b, d)), arith.AddF(arith.MulF(a, d), arith.MulF(b, c))]


@lowering
def lower_select(op: arith.Select, condition: Parts, yes: Parts, no: Parts) -> Replacement:
    require(isinstance(op.type, Complex))
    return [arith.Select(condition[0], x, y) for x, y in zip(yes, no)]


LOWERINGS = (lower_constant, lower_create, lower_part, lower_add, lower_mul, lower_select)


@define_pass("lower-cplx", rules=LOWERINGS)
def lower_cplx(scope: Scope) -> None:
    """Expresses complex numbers as pairs of floats."""
    convert(scope, LOWERINGS, types=parts)
