"""Casts to and from quantized types. The types themselves are kept as written, and read from their text."""

from __future__ import annotations

import re
from typing import NamedTuple

from rewright.define import Evaluator, Lanes, Operand, Pure, Result
from rewright.dialects._quant_bytecode import ENCODINGS
from rewright.dialects._quantized import is_quantized, storage
from rewright.ir import DYNAMIC, Invalid, Type, f64, registry
from rewright.staging import Replacement, require, rule

__all__ = ["DequantizeCast", "QuantizeCast", "StorageCast"]

registry.bytecode_encodings["quant"] = ENCODINGS


class _Parts(NamedTuple):
    """The pieces of `!quant.uniform<i8<-127:127>:f32:1, {0.5:3, 0.25}>`, as text. Those left out are empty."""

    stored: str
    limits: str
    expressed: str
    axis: str
    scales: str

    @staticmethod
    def of(type: Type) -> _Parts:
        name, _, body = "".join(str(type.element).split())[:-1].partition("<")
        if name == "!quant.calibrated":
            return _Parts("", "", body.partition("<")[0], "", "")
        limits = ""
        if "<" in body:
            stored, _, rest = body.partition("<")
            limits, _, rest = rest.partition(">")
            body = stored + rest
        if ":{" in body:  # Blocks along several axes, as in `:{0:2, 1:4},`.
            head, _, scales = body.partition("},")
            head += "}"
        else:
            head, _, scales = body.partition(",")
        stored, _, rest = head.partition(":")
        expressed, _, axis = rest.partition(":")
        return _Parts(stored, limits, expressed, axis, scales)

    @property
    def width(self) -> int:
        return _natural(self.stored.lstrip("siu")) or 0


def _natural(text: str) -> int | None:
    return int(text) if 0 < len(text) < 19 and all(letter in "0123456789" for letter in text) else None


def _is_scalar_or_tensor(type: Type) -> bool:
    return type.is_tensor or not type.is_shaped


def float_or_tensor_of_them(type: Type) -> bool:
    return _is_scalar_or_tensor(type) and type.element.is_float


def quantized_or_tensor_of_them(type: Type) -> bool:
    return _is_scalar_or_tensor(type) and str(type.element).startswith("!quant.")


def _verify_blocks(entries: list[str], quantized: Type) -> None:
    if not quantized.is_ranked:
        raise Invalid(f"needs a ranked tensor, since {quantized.element} has a scale for each block")
    for entry in entries:
        axis, size = _natural(entry.partition(":")[0]), _natural(entry.partition(":")[2])
        if axis is None or not size:
            continue
        if axis >= quantized.rank or (quantized.shape[axis] != DYNAMIC and quantized.shape[axis] % size):
            raise Invalid(f"needs whole blocks of {size} along axis {axis} of {quantized}")


def _verify_shapes(plain: Type, quantized: Type) -> None:
    if (plain.is_tensor, plain.is_ranked, plain.shape) != (quantized.is_tensor, quantized.is_ranked, quantized.shape):
        raise Invalid(f"needs one shape for {plain} and {quantized}")
    parts = _Parts.of(quantized)
    if parts.axis and not quantized.is_tensor:
        raise Invalid(f"needs a tensor, since {quantized} has several scales")
    if parts.axis.startswith("{"):
        _verify_blocks(parts.axis[1:-1].split(","), quantized)
    elif (axis := _natural(parts.axis)) is not None and quantized.is_ranked:
        count = parts.scales.count(",") + 1
        if axis >= quantized.rank or quantized.shape[axis] not in (count, DYNAMIC):
            raise Invalid(f"needs {count} elements along axis {axis} of {quantized}, one for each scale")


def _verify_expresses(floats: Type, quantized: Type) -> None:
    _verify_shapes(floats, quantized)
    if _Parts.of(quantized).expressed != str(floats.element):
        raise Invalid(f"has {floats.element}, which {quantized.element} does not express")


def _scales_and_zero_points(run: Evaluator, quantized: Type, floats: Type, shape: tuple[int, ...]) -> list[Lanes]:
    """Both as floats that broadcast to `shape`."""
    parts = _Parts.of(quantized)
    try:
        entries = [entry.partition(":") for entry in parts.scales.strip("{}").split(",")]
        columns = [float(scale) for scale, _, _ in entries], [int(zero or 0) for _, _, zero in entries]
        axis = int(parts.axis or -1)
    except ValueError:
        run.unsupported(f"has {quantized.element}, whose scales are not decimal numbers for the whole or for one axis")
    if not is_quantized(quantized):
        run.unsupported(f"has {quantized.element}, whose storage type cannot be run")
    if parts.axis and shape[axis : axis + 1] != (len(entries),):
        run.undefined(f"has {len(entries)} scales for axis {axis} of the shape {list(shape)}")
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
        least = 0 if stored.is_unsigned else -(2 ** (stored.width - 1))
        limits = _Parts.of(self.type).limits or f"{least}:{least + 2**stored.width - 1}"
        if not re.fullmatch(r"-?[0-9]{1,10}:-?[0-9]{1,10}", limits):
            run.unsupported(f"has {self.type.element}, whose limits are not decimal numbers")
        low, high = (run.lanes(float(limit), f64) for limit in limits.split(":"))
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
        if _Parts.of(quantized).width != integers.width:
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
