"""Ops that work element by element. Their operands have one rank, and dimensions of 1 are broadcast."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import ClassVar

from rewright.define import Associative, Attr, BoolAttr, Commutative, Elementwise, Lanes, Operand, Result
from rewright.dialects._quantized import storage
from rewright.dialects.tosa.base import (
    ChecksConstants,
    HasZeroPoints,
    Operator,
    is_signed,
    nan_mode_field,
    require_carried_element,
    require_same_element,
    require_same_rank,
    require_same_shape,
    require_same_storage,
    require_shape,
)
from rewright.dialects.tosa.constants import Const
from rewright.dialects.tosa.scalars import extremum, floats, integers, lane_type, less, saturate, scale
from rewright.dialects.tosa.types import bool_tensor, float_tensor, single_i8, tensor, wide_integer_tensor, zero_point
from rewright.ir import DYNAMIC, Attribute, Invalid, Op, Value, f64, i64


def broadcast_shape(values: Sequence[Value]) -> list[int] | None:
    """The shape that the ranked ones among these tensors broadcast to, if there are any."""
    shapes = [value.type.shape for value in values if value.type.is_ranked]
    if not shapes:
        return None
    common = list(shapes[0])
    for shape in shapes[1:]:
        for axis, size in enumerate(shape):
            if common[axis] == 1 or (common[axis] == DYNAMIC and size != 1):
                common[axis] = size
            elif size not in (1, DYNAMIC, common[axis]):
                raise Invalid(f"cannot broadcast {common[axis]} and {size} in dimension {axis}")
    return common


class Lanewise(Operator, Elementwise):
    """The first `lane_operands` operands are broadcast together. Any others hold one number for all elements."""

    lane_operands: ClassVar[int] = 1

    def materialize(self, value: Attribute) -> Op:
        return Const(value)


class Broadcasting(Lanewise):
    def verify(self) -> None:
        require_same_rank([*self.operands, self.result])
        shape = broadcast_shape(self.operands)
        if shape is not None:
            require_shape(self.type, shape)


class Unary(Lanewise):
    input1 = Operand(tensor)
    result = Result(tensor)

    def verify(self) -> None:
        require_same_element([self.input1, self.result])
        require_same_shape([self.input1, self.result])


class FloatFunction(Unary):
    function: ClassVar[str]

    def meaning(self, x: Lanes) -> Lanes:
        return floats(x).apply(self.function)


class Binary(Broadcasting):
    input1 = Operand(tensor)
    input2 = Operand(tensor)
    result = Result(tensor)
    lane_operands = 2

    def verify(self) -> None:
        require_same_element([self.input1, self.input2, self.result])


class Logical(Binary, Commutative, Associative):
    input1 = Operand(bool_tensor)


class Comparison(Broadcasting):
    input1 = Operand(tensor)
    input2 = Operand(tensor)
    result = Result(bool_tensor)
    lane_operands = 2

    def verify(self) -> None:
        require_same_element(self.operands)


class Extremum(Binary, Commutative, Associative):
    """Chooses the greater or the lesser operand."""

    nan_mode = nan_mode_field()
    greatest: ClassVar[bool]

    def meaning(self, a: Lanes, b: Lanes) -> Lanes:
        return extremum(a, b, self.greatest, self.nan_mode)


def _within_width(shifted: Lanes, amount: Lanes) -> Lanes:
    return shifted.poison_if(amount.like(amount.width - 1).lt(amount, False))


class Add(Binary, Commutative, Associative, name="tosa.add"):
    """The sum. Integers wrap."""

    def meaning(self, a: Lanes, b: Lanes) -> Lanes:
        return a + b


class Sub(Binary, name="tosa.sub"):
    """The difference. Integers wrap."""

    def meaning(self, a: Lanes, b: Lanes) -> Lanes:
        return a - b


class Mul(Lanewise, ChecksConstants, Commutative, name="tosa.mul"):
    """The product. That of integers may be wider than they are, and is shifted right with rounding."""

    input1 = Operand(tensor)
    input2 = Operand(tensor)
    shift = Operand(single_i8)
    result = Result(tensor)
    lane_operands, checked = 2, 1

    def objection(self, position: int, number: float) -> str:
        return "needs a shift of 0 unless it multiplies integers" if number and not self.type.element.is_integer else ""

    def verify(self) -> None:
        factor, product = self.input1.type.element, self.type.element
        if product.is_integer:
            require_same_element([self.input1, self.input2])
            if not factor.is_integer or factor.width > product.width:
                raise Invalid(f"cannot give {product} from factors of {factor}")
        else:
            require_same_element([self.input1, self.input2, self.result])
        require_same_rank([self.input1, self.input2, self.result])
        broadcast_shape([self.input1, self.input2])

    def meaning(self, a: Lanes, b: Lanes, shift: Lanes) -> Lanes:
        if a.type.is_float:
            return a * b
        element = lane_type(self.type)
        a, b = a.cast(element, is_signed(a.type)), b.cast(element, is_signed(b.type))
        if element.width > 32:
            return (a * b).poison_if(~shift.eq(0))
        return scale(a, b, shift).cast(element)


class IntDiv(Binary, name="tosa.intdiv", aliases=("tosa.int_div", "tosa.div")):
    """The quotient, rounded toward zero."""

    input1 = Operand(wide_integer_tensor)

    def meaning(self, a: Lanes, b: Lanes) -> Lanes:
        overflows = a.eq(a.like(1) << a.width - 1) & b.eq(-1)
        return a.div(b, True).undefined_if(b.eq(0) | overflows)


class Pow(Binary, name="tosa.pow"):
    """`input1` to the power of `input2`."""

    def meaning(self, a: Lanes, b: Lanes) -> Lanes:
        return floats(a).apply("pow", b)


class Maximum(Extremum, name="tosa.maximum"):
    """The greater operand."""

    greatest = True


class Minimum(Extremum, name="tosa.minimum"):
    """The lesser operand."""

    greatest = False


class BitwiseAnd(Binary, Commutative, Associative, name="tosa.bitwise_and"):
    """Bitwise and."""

    def meaning(self, a: Lanes, b: Lanes) -> Lanes:
        return integers(a) & b


class BitwiseOr(Binary, Commutative, Associative, name="tosa.bitwise_or"):
    """Bitwise or."""

    def meaning(self, a: Lanes, b: Lanes) -> Lanes:
        return integers(a) | b


class BitwiseXor(Binary, Commutative, Associative, name="tosa.bitwise_xor"):
    """Bitwise exclusive or."""

    def meaning(self, a: Lanes, b: Lanes) -> Lanes:
        return integers(a) ^ b


class LogicalAnd(Logical, name="tosa.logical_and"):
    """Whether both hold."""

    def meaning(self, a: Lanes, b: Lanes) -> Lanes:
        return a & b


class LogicalOr(Logical, name="tosa.logical_or"):
    """Whether either holds."""

    def meaning(self, a: Lanes, b: Lanes) -> Lanes:
        return a | b


class LogicalXor(Logical, name="tosa.logical_xor"):
    """Whether exactly one holds."""

    def meaning(self, a: Lanes, b: Lanes) -> Lanes:
        return a ^ b


class LogicalLeftShift(Binary, name="tosa.logical_left_shift"):
    """A left shift by less than the width."""

    def meaning(self, a: Lanes, b: Lanes) -> Lanes:
        return _within_width(integers(a) << b, b)


class LogicalRightShift(Binary, name="tosa.logical_right_shift"):
    """A right shift by less than the width, which fills with zeros."""

    def meaning(self, a: Lanes, b: Lanes) -> Lanes:
        return _within_width(integers(a).shr(b, False), b)


class ArithmeticRightShift(Binary, name="tosa.arithmetic_right_shift"):
    """A right shift that keeps the sign. With `round`, the last bit shifted out is added."""

    round = BoolAttr()

    def meaning(self, a: Lanes, b: Lanes) -> Lanes:
        shifted = integers(a).shr(b, True)
        if self.round:
            shifted = b.eq(0).select(shifted, shifted + (a.shr(b - 1, True) & 1))
        return _within_width(shifted, b)


class Equal(Comparison, Commutative, name="tosa.equal"):
    """Whether they are equal."""

    def meaning(self, a: Lanes, b: Lanes) -> Lanes:
        return a.eq(b)


class Greater(Comparison, name="tosa.greater"):
    """Whether the first is greater."""

    def meaning(self, a: Lanes, b: Lanes) -> Lanes:
        return less(b, a)


class GreaterEqual(Comparison, name="tosa.greater_equal"):
    """Whether the first is greater or equal."""

    def meaning(self, a: Lanes, b: Lanes) -> Lanes:
        return less(b, a) | a.eq(b)


class Select(Broadcasting, name="tosa.select"):
    """`input2` where `input1` holds, and `input3` elsewhere."""

    input1 = Operand(bool_tensor)
    input2 = Operand(tensor)
    input3 = Operand(tensor)
    result = Result(tensor)
    lane_operands = 3

    def verify(self) -> None:
        require_carried_element([self.input2, self.input3, self.result])

    def meaning(self, condition: Lanes, a: Lanes, b: Lanes) -> Lanes:
        return condition.select(a, b)


class Abs(Unary, name="tosa.abs"):
    """The magnitude. The least integer stays as it is."""

    def meaning(self, x: Lanes) -> Lanes:
        return x.apply("abs") if x.type.is_float else less(x, x.like(0)).select(-x, x)


class BitwiseNot(Unary, name="tosa.bitwise_not"):
    """Flips every bit."""

    def meaning(self, x: Lanes) -> Lanes:
        return ~integers(x)


class LogicalNot(Unary, name="tosa.logical_not"):
    """Whether it does not hold."""

    input1 = Operand(bool_tensor)

    def meaning(self, x: Lanes) -> Lanes:
        return ~x


class Clz(Unary, name="tosa.clz"):
    """The number of leading zero bits."""

    def meaning(self, x: Lanes) -> Lanes:
        return integers(x).apply("ctlz")


class Ceil(FloatFunction, name="tosa.ceil"):
    """Rounds up."""

    function = "ceil"


class Floor(FloatFunction, name="tosa.floor"):
    """Rounds down."""

    function = "floor"


class Exp(FloatFunction, name="tosa.exp"):
    """e to this power."""

    function = "exp"


class Log(FloatFunction, name="tosa.log"):
    """The natural logarithm."""

    function = "log"


class Erf(FloatFunction, name="tosa.erf"):
    """The error function."""

    function = "erf"


class Tanh(FloatFunction, name="tosa.tanh"):
    """The hyperbolic tangent."""

    function = "tanh"


class Sin(FloatFunction, name="tosa.sin"):
    """The sine."""

    input1 = Operand(float_tensor)
    function = "sin"


class Cos(FloatFunction, name="tosa.cos"):
    """The cosine."""

    input1 = Operand(float_tensor)
    function = "cos"


class Reciprocal(Unary, name="tosa.reciprocal"):
    """1 / x."""

    def meaning(self, x: Lanes) -> Lanes:
        return floats(x).like(1) / x


class Rsqrt(Unary, name="tosa.rsqrt"):
    """1 / sqrt(x)."""

    def meaning(self, x: Lanes) -> Lanes:
        wide = floats(x).cast(f64)
        return (wide.like(1) / wide.apply("sqrt")).cast(x.type)


class Sigmoid(Unary, name="tosa.sigmoid"):
    """1 / (1 + exp(-x))."""

    def meaning(self, x: Lanes) -> Lanes:
        wide = floats(x).cast(f64)
        return (wide.like(1) / ((-wide).apply("exp") + 1)).cast(x.type)


class Negate(Lanewise, HasZeroPoints, name="tosa.negate"):
    """The negation. Integers are taken about their zero points, and saturate."""

    input1 = Operand(tensor)
    input1_zp = Operand(zero_point)
    output_zp = Operand(zero_point)
    result = Result(tensor)

    def verify(self) -> None:
        require_carried_element([self.input1, self.result])
        require_same_shape([self.input1, self.result])
        require_same_storage(self.input1, self.input1_zp, "the input and its zero point")
        require_same_storage(self.result, self.output_zp, "the result and its zero point")

    def meaning(self, x: Lanes, input_zp: Lanes, output_zp: Lanes) -> Lanes:
        if x.type.is_float:
            return -x
        signed = is_signed(x.type)
        wide = input_zp.cast(i64, signed) - x.cast(i64, signed) + output_zp.cast(i64, signed)
        return saturate(wide, x.type, signed)


class Clamp(Lanewise, name="tosa.clamp"):
    """Clips to `min_val` and `max_val`. A NaN that is ignored gives `min_val`."""

    input = Operand(tensor)
    min_val = Attr("integer", "float")
    max_val = Attr("integer", "float")
    nan_mode = nan_mode_field()
    result = Result(tensor)

    def verify(self) -> None:
        require_same_element([self.input, self.result])
        require_same_shape([self.input, self.result])
        element = storage(self.type)
        if self.min_val.type != element or self.max_val.type != element:
            raise Invalid(f"needs bounds of type {element}")
        if element.is_float and (math.isnan(self.min_val.value) or math.isnan(self.max_val.value)):
            raise Invalid("has a bound that is NaN")
        if self.min_val.value > self.max_val.value:
            raise Invalid(f"has min_val {self.min_val} above max_val {self.max_val}")

    def meaning(self, x: Lanes) -> Lanes:
        least = x.like(self.min_val.splat)
        clipped = extremum(extremum(x, x.like(self.max_val.splat), False, "PROPAGATE"), least, True, "PROPAGATE")
        return x.eq(x).select(clipped, least) if self.nan_mode == "IGNORE" else clipped
