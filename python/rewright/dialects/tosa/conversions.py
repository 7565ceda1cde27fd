"""Ops that change the element type: casts, rescaling and look-up tables."""

from __future__ import annotations

from rewright.define import (
    BoolAttr,
    Directive,
    Elementwise,
    EnumAttr,
    Evaluator,
    Lanes,
    Operand,
    Parser,
    Printer,
    Result,
)
from rewright.dialects._quantized import storage
from rewright.dialects.tosa.base import (
    ENDING,
    ChecksConstants,
    Operator,
    integer_range,
    is_signed,
    require_same_rank,
    require_same_shape,
)
from rewright.dialects.tosa.elementwise import Lanewise
from rewright.dialects.tosa.scalars import integers, lane_type, saturate, scale
from rewright.dialects.tosa.types import (
    ROUNDING_MODE,
    integer,
    list_of_i8,
    list_of_i16_or_i32,
    tensor,
    tensor_1d,
    zero_point,
)
from rewright.ir import DYNAMIC, Invalid, Type, Value, f64, i1, i8, i16, i32, i64


class SignedInput(Directive):
    """The clause by which later versions say how a cast reads integers. MLIR 22 always reads them as signed."""

    @staticmethod
    def parse(p: Parser) -> tuple[()]:
        p.expect("input_unsigned", "(")
        if p.peek("true"):
            p.fail("MLIR 22 has no cast that reads its input as unsigned; use 'tosa.rescale'")
        p.expect("false", ")")
        return ()

    @staticmethod
    def print(p: Printer) -> None:
        p.write("input_unsigned(false)")


class Cast(Lanewise, name="tosa.cast"):
    """Converts. A float becomes the nearest integer, ties to even, and saturates; i1 says whether it is not 0."""

    input = Operand(tensor)
    result = Result(tensor)
    later_syntax = (f"operands {ENDING}", f"operands custom<SignedInput>() {ENDING}")
    directives = (SignedInput,)

    def verify(self) -> None:
        require_same_shape([self.input, self.result])

    def meaning(self, x: Lanes) -> Lanes:
        target = lane_type(self.type)
        if target == i1:
            return ~x.eq(0)
        if not x.type.is_float or target.is_float:
            return x.cast(target, x.type != i1 and is_signed(x.type))
        least, greatest = integer_range(target.width, is_signed(target))
        rounded = x.cast(f64).apply("roundeven")
        clipped = rounded.lt(least).select(x.like(least, target), rounded.cast(target, is_signed(target)))
        return rounded.lt(greatest + 1).select(clipped, x.like(greatest, target)).poison_if(~x.eq(x))


def _integers(type: Type) -> bool:
    return (
        not type.is_memref and integer(type.element) and 0 not in type.shape and (type.rank > 0 or not type.is_vector)
    )


def _i8_like(type: Type) -> bool:
    return _integers(type) and type.element == i8


class ApplyScale(Operator, Elementwise, name="tosa.apply_scale"):
    """`value * multiplier >> shift`, with rounding. It is what a lowered `tosa.rescale` does to each element."""

    value = Operand(_integers)
    multiplier = Operand(_integers)
    shift = Operand(_i8_like)
    rounding_mode = EnumAttr(ROUNDING_MODE)
    result = Result(_integers)

    def verify(self) -> None:
        shaped = [operand for operand in self.operands if operand.type.is_shaped]
        if self.type.is_shaped != bool(shaped) or any(operand.type.kind != self.type.kind for operand in shaped):
            raise Invalid("needs a result that is shaped like its operands")
        require_same_shape([*shaped, self.result])

    def meaning(self, value: Lanes, multiplier: Lanes, shift: Lanes) -> Lanes:
        return scale(value, multiplier, shift, self.rounding_mode == "DOUBLE_ROUND").cast(lane_type(self.type))


def _verify_rescaled(value: Value, zero: Value, side: str) -> None:
    element = storage(value.type)
    if not element.is_integer or not zero.type.element.is_integer or zero.type.width != element.width:
        raise Invalid(f"needs integers of one width for the {side} and its zero point")


class Rescale(ChecksConstants, name="tosa.rescale"):
    """Moves integers to another scale and zero point, with one multiplier and shift for all or for each channel."""

    input = Operand(tensor)
    multiplier = Operand(list_of_i16_or_i32)
    shift = Operand(list_of_i8)
    input_zp = Operand(zero_point)
    output_zp = Operand(zero_point)
    scale32 = BoolAttr()
    rounding_mode = EnumAttr(ROUNDING_MODE)
    per_channel = BoolAttr()
    input_unsigned = BoolAttr()
    output_unsigned = BoolAttr()
    result = Result(tensor)

    def objection(self, position: int, number: float) -> str:
        is_input = position == -2
        element = storage(self.input.type if is_input else self.type)
        unsigned = self.input_unsigned if is_input else self.output_unsigned
        if not number or element.width == 8 or (unsigned and element.width == 16 and abs(number) == 32768):
            return ""
        return f"has a zero point of {number} for an {'input' if is_input else 'output'} of {element}"

    def verify(self) -> None:
        _verify_rescaled(self.input, self.input_zp, "input")
        _verify_rescaled(self.result, self.output_zp, "output")
        if self.multiplier.type.element != (i32 if self.scale32 else i16):
            raise Invalid("needs a multiplier of i32 with scale32, and of i16 without")
        source = self.input.type
        if not source.is_ranked:
            return
        if self.per_channel and source.rank == 0:
            raise Invalid("is per_channel, but its input has no channels")
        channels = source.shape[-1] if self.per_channel else 1
        for operand in (self.multiplier, self.shift):
            if operand.type.shape[0] not in (DYNAMIC, channels):
                raise Invalid(f"needs one multiplier and shift for each channel or for all, but has {operand.type}")

    def meaning(
        self, x: Lanes, multiplier: Lanes, shift: Lanes, input_zp: Lanes, output_zp: Lanes, *, run: Evaluator
    ) -> Lanes:
        channels = x.shape[-1:] if self.per_channel else (1,)
        if multiplier.shape != channels or shift.shape != channels:
            run.undefined("has not one multiplier and shift for each channel")
        centred = x.cast(i64, not self.input_unsigned) - input_zp.cast(i64, not self.input_unsigned)
        scaled = scale(centred, multiplier, shift, self.rounding_mode == "DOUBLE_ROUND").cast(i32)
        moved = scaled + output_zp.cast(i32, not self.output_unsigned)
        return saturate(moved, lane_type(self.type), not self.output_unsigned).reshape(x.shape)


class Table(Operator, name="tosa.table"):
    """Looks up i8 in 256 entries, or interpolates i16 between 513 entries, giving 7 more bits."""

    input1 = Operand(tensor)
    table = Operand(tensor_1d)
    result = Result(tensor)

    def verify(self) -> None:
        require_same_rank([self.input1, self.result])
        for given, size in zip(self.input1.type.shape, self.type.shape):
            if size not in (DYNAMIC, given):
                raise Invalid(f"cannot give {self.type} from {self.input1.type}")

    def meaning(self, x: Lanes, table: Lanes, *, run: Evaluator) -> Lanes:
        if x.width not in (8, 16):
            run.unsupported(f"looks up {x.type}, where TOSA has only i8 and i16")
        position = integers(x).cast(i32) + (1 << x.width - 1)
        if x.width == 8:
            return integers(table).take([position]).cast(lane_type(self.type))
        entries, entry = integers(table).cast(i32), position.shr(7, False)
        base, following = entries.take([entry]), entries.take([entry + 1])
        return ((base << 7) + (following - base) * (position & 127)).cast(lane_type(self.type))
