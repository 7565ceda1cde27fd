"""Casts to and from quantized types."""

from __future__ import annotations

from typing import cast

from rewright.define import Evaluator, Lanes, Operand, Pure, Result
from rewright.dialects._quantized import is_quantized, storage
from rewright.dialects.quant.types import QuantizedType, UniformType
from rewright.ir import DYNAMIC, Invalid, Type, f64
from rewright.staging import Replacement, require, rule


def _is_scalar_or_tensor(type: Type) -> bool:
    return type.is_tensor or not type.is_shaped


def float_or_tensor_of_them(type: Type) -> bool:
    return _is_scalar_or_tensor(type) and type.element.is_float


def quantized_or_tensor_of_them(type: Type) -> bool:
    return _is_scalar_or_tensor(type) and isinstance(type.element, QuantizedType)


def _verify_blocks(blocks: tuple[tuple[int, int], ...], quantized: Type) -> None:
    if not quantized.is_ranked:
        raise Invalid(f"needs a ranked tensor, since {quantized.element} has a scale for each block")
    for axis, size in blocks:
        if axis >= quantized.rank or (quantized.shape[axis] != DYNAMIC and quantized.shape[axis] % size):
            raise Invalid(f"needs whole blocks of {size} along axis {axis} of {quantized}")


def _verify_shapes(plain: Type, quantized: Type) -> None:
    if (plain.is_tensor, plain.is_ranked, plain.shape) != (quantized.is_tensor, quantized.is_ranked, quantized.shape):
        raise Invalid(f"needs one shape for {plain} and {quantized}")
    element = quantized.element
    if not isinstance(element, UniformType):
        return
    axis, blocks = element.axis, element.blocks
    if (axis is not None or blocks is not None) and not quantized.is_tensor:
        raise Invalid(f"needs a tensor, since {quantized} has several scales")
    if blocks is not None:
        _verify_blocks(blocks, quantized)
    elif axis is not None and quantized.is_ranked:
        count = len(element.scales)
        if axis >= quantized.rank or quantized.shape[axis] not in (count, DYNAMIC):
            raise Invalid(f"needs {count} elements along axis {axis} of {quantized}, one for each scale")


def _verify_expresses(floats: Type, quantized: Type) -> None:
    _verify_shapes(floats, quantized)
    if cast(QuantizedType, quantized.element).expressed != floats.element:
        raise Invalid(f"has {floats.element}, which {quantized.element} does not express")


def _scales_and_zero_points(run: Evaluator, quantized: Type, floats: Type, shape: tuple[int, ...]) -> list[Lanes]:
    """Both as floats that broadcast to `shape`."""
    element = quantized.element
    if not isinstance(element, UniformType) or element.blocks is not None:
        run.unsupported(f"has {element}, whose scales are not for the whole or for one axis")
    axis, columns = element.axis, (element.scales, element.zero_points)
    if not is_quantized(quantized):
        run.unsupported(f"has {quantized.element}, whose storage type cannot be run")
    if axis is not None and shape[axis : axis + 1] != (len(element.scales),):
        run.undefined(f"has {len(element.scales)} scales for axis {axis} of the shape {list(shape)}")
    sizes = [size if position == axis else 1 for position, size in enumerate(shape)]
    return [run.lanes([float(number) for number in column], floats).reshape(sizes) for column in columns]


class _Cast(Pure):
    syntax = "$input attr-dict `:` type($input) `to` type($result)"


class DequantizeCast(_Cast, name="quant.dcast"):
    """(stored - zero point) * scale."""

    input = Operand(quantized_or_tensor_of_them)
    result = Result(float_or_tensor_of_them)

    def verify(self) -> None:
        _verify_expresses(self.type, self.input.type)

    def meaning(self, input: Lanes, *, run: Evaluator) -> Lanes:
        scale, zero = _scales_and_zero_points(run, self.input.type, self.type, input.shape)
        return (input.cast(self.type.element, not storage(self.input.type).is_unsigned) - zero) * scale


class QuantizeCast(_Cast, name="quant.qcast"):
    """x / scale + zero point, rounded toward zero as MLIR's lowering does, and clamped to the type's limits."""

    input = Operand(float_or_tensor_of_them)
    result = Result(quantized_or_tensor_of_them)

    def verify(self) -> None:
        _verify_expresses(self.input.type, self.type)

    def meaning(self, input: Lanes, *, run: Evaluator) -> Lanes:
        scale, zero = _scales_and_zero_points(run, self.type, self.input.type, input.shape)
        stored = storage(self.type)
        low, high = (run.lanes(float(limit), f64) for limit in cast(UniformType, self.type.element).limits)
        exact = (input / scale + zero).cast(f64)
        return exact.lt(low).select(low, high.lt(exact).select(high, exact)).cast(stored, not stored.is_unsigned)


def integer_or_quantized(type: Type) -> bool:
    return quantized_or_tensor_of_them(type) or (_is_scalar_or_tensor(type) and type.element.is_signless)


class StorageCast(_Cast, name="quant.scast"):
    """The same bits, as a quantized type or as the integer that stores it."""

    input = Operand(integer_or_quantized)
    result = Result(integer_or_quantized)

    def verify(self) -> None:
        source, target = self.input.type, self.type
        if source.element.is_signless == target.element.is_signless:
            raise Invalid(f"needs an integer type and a quantized one, but has {source} and {target}")
        integers, quantized = (source, target) if source.element.is_signless else (target, source)
        _verify_shapes(integers, quantized)
        if cast(QuantizedType, quantized.element).storage_width != integers.width:
            raise Invalid(f"has {integers.element}, which does not store {quantized.element}")

    def meaning(self, input: Lanes, *, run: Evaluator) -> Lanes:
        if not storage(self.type).width:
            run.unsupported(f"has {self.type.element}, whose storage type cannot be run")
        return input.bitcast(storage(self.type))


# dcast(qcast(x)) and qcast(dcast(q)) stay, since both round.
@rule(canonical=True)
def storage_cast_and_back(op: StorageCast) -> Replacement:
    """scast(scast(x)) = x"""
    origin = op.input.match(StorageCast).input
    require(origin.type == op.type)
    return origin
