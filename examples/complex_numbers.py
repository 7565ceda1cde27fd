"""A dialect of complex numbers, and a pass that turns each into two floats, in signatures and loops too.

rewright optimize --load examples/complex_numbers.py input.mlir -p lower-cplx --check
"""

import math
from collections.abc import Sequence

from rewright.define import DialectType, Evaluator, FloatAttr, Lanes, Operand, Parameter, Pure, Result, TypeVariable
from rewright.dialects import arith, func, scf
from rewright.ir import Block, Invalid, Op, Type, Value, at_start, before, f64, function_type
from rewright.rewrite import Scope, define_pass
from rewright.staging import Replacement, require, rule

# The dialect


class Complex(DialectType, name="cplx.complex"):
    """`!cplx.complex<f32>`. In a run, a value of it is a `Pair`."""

    real = Parameter("type")


Pair = tuple[Lanes, Lanes]


def complex_of_floats(type: Type) -> bool:
    return isinstance(type, Complex) and type.real.is_float


def real_of(type: Complex) -> Type:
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
        real = parts(self.type)[0]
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


# The lowering. Each rule takes its operands apart and puts its results together again, so every step keeps the
# types of the values around it. `part_of_created` then cancels the seams.


def parts(*types: Type) -> list[Type]:
    return [part for type in types for part in ([type.real] * 2 if isinstance(type, Complex) else [type])]


def types_of(values: Sequence[Value]) -> list[Type]:
    return [value.type for value in values]


def has_complex(*types: Type) -> bool:
    return any(isinstance(type, Complex) for type in types)


def split(values: Sequence[Value]) -> list[Value]:
    return [part for z in values for part in ([Re(z).result, Im(z).result] if has_complex(z.type) else [z])]


def join(values: Sequence[Value], types: Sequence[Type]) -> list[Value]:
    rest = list(reversed(values))
    return [Create(rest.pop(), rest.pop()).result if has_complex(type) else rest.pop() for type in types]


def split_arguments(block: Block) -> None:
    old = block.arguments
    new = [block.add_argument(type) for type in parts(*types_of(old))]
    with at_start(block):
        for argument, joined in zip(old, join(new, types_of(old))):
            argument.replace_uses(joined)
    block.erase_arguments(old)


def forget_argument_attributes(op: Op) -> None:
    """They describe the old signature."""
    op.set_attribute("arg_attrs", None)
    op.set_attribute("res_attrs", None)


@rule
def lower_constant(op: Constant) -> Replacement:
    real = parts(op.type)[0]
    return Create(arith.constant(op.re, real), arith.constant(op.im, real))


@rule
def lower_add(op: Add) -> Replacement:
    a, b, c, d = split(op.operands)
    return Create(arith.AddF(a, c), arith.AddF(b, d))


@rule
def lower_mul(op: Mul) -> Replacement:
    a, b, c, d = split(op.operands)
    return Create(arith.SubF(arith.MulF(a, c), arith.MulF(b, d)), arith.AddF(arith.MulF(a, d), arith.MulF(b, c)))


@rule
def lower_flow(op: func.Call | func.Return | scf.For | scf.If) -> Replacement:
    results = types_of(op.results)
    require(has_complex(*types_of(op.operands), *results))
    new = op.rebuild(split(op.operands), parts(*results))
    forget_argument_attributes(new)
    for region, old in zip(new.regions, op.regions):
        region.take_blocks(old)
        split_arguments(region.entry)
        end = region.entry.terminator
        with before(end):
            end.replace(end.rebuild(split(end.operands)))
    return join(new.results, results)


@rule
def lower_signature(op: func.Func) -> None:
    old = op.function_type
    require(has_complex(*old.inputs, *old.results))
    op.function_type = function_type(parts(*old.inputs), parts(*old.results))
    forget_argument_attributes(op)
    if not op.body.is_empty:
        split_arguments(op.body.entry)


RULES = (lower_constant, lower_add, lower_mul, lower_flow, lower_signature, part_of_created)


@define_pass("lower-cplx", rules=RULES)
def lower_cplx(scope: Scope) -> None:
    """Expresses complex numbers as pairs of floats."""
    scope.apply(RULES)
