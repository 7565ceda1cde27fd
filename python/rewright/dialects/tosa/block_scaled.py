"""Microscaling formats: narrow numbers, of which each block along the last axis shares a power of two."""

from __future__ import annotations

from rewright.define import EnumAttr, Evaluator, Lanes, Operand, Result
from rewright.dialects.tosa.base import (
    Operator,
    agree,
    dims,
    require_carried_element,
    require_same_shape,
    require_shape,
)
from rewright.dialects.tosa.scalars import lane_type
from rewright.dialects.tosa.types import BLOCK_SCALE, BLOCK_SIZE, block_data, block_scales, tensor_3d, tensor_with_axes
from rewright.ir import DYNAMIC, Invalid, Type, Value, f64, i8

BLOCK = 32
_MXINT8_UNIT = 1 / 64
_LARGEST = {"f8E4M3FN": 448, "f8E5M2": 57344, "f4E2M1FN": 6, "f6E2M3FN": 7.5, "f6E3M2FN": 28, "!tosa.mxint8": 127 / 64}


def _verify_blocks(size: int, blocks: int) -> None:
    if size != DYNAMIC and size % BLOCK:
        raise Invalid(f"has a last dimension of {size}, which is no multiple of {BLOCK}")
    if size != DYNAMIC:
        agree("the number of blocks", size // BLOCK, blocks)


def _verify_cast(plain: Value, data: Value, scales: Value, given: Type) -> None:
    require_same_shape([plain, data])
    if given.is_ranked:
        _verify_blocks(given.shape[-1], DYNAMIC)
    if data.type.is_ranked and scales.type.is_ranked:
        require_shape(scales.type, [*data.type.shape[:-1], DYNAMIC])
        _verify_blocks(data.type.shape[-1], scales.type.shape[-1])


def _expand(data: Lanes, scales: Lanes, run: Evaluator) -> Lanes:
    """The numbers that blocks stand for, as f64."""
    if data.shape != (*scales.shape[:-1], scales.shape[-1] * BLOCK):
        run.undefined(f"has scales of shape {scales.shape} for data of shape {data.shape}")
    values = data.cast(f64) if data.type.is_float else data.cast(f64) * _MXINT8_UNIT
    return values * scales.cast(f64).move(lambda array: array.repeat(BLOCK, -1))


class CastFromBlockScaled(Operator, name="tosa.cast_from_block_scaled"):
    """Multiplies each block by its scale."""

    input_data = Operand(block_data)
    input_scale = Operand(block_scales)
    block_size = EnumAttr(BLOCK_SIZE)
    result = Result(tensor_with_axes)

    def verify(self) -> None:
        _verify_cast(self.result, self.input_data, self.input_scale, self.input_data.type)

    def meaning(self, data: Lanes, scales: Lanes, *, run: Evaluator) -> Lanes:
        return _expand(data, scales, run).cast(lane_type(self.type))


class CastToBlockScaled(Operator, name="tosa.cast_to_block_scaled"):
    """Scales each block so that its largest magnitude has the format's largest exponent."""

    input_data = Operand(tensor_with_axes)
    block_size = EnumAttr(BLOCK_SIZE)
    output_data = Result(block_data)
    output_scale = Result(block_scales)

    def result_name(self) -> tuple[str, str]:
        return "output_data", "output_scale"

    def verify(self) -> None:
        _verify_cast(self.input_data, self.output_data, self.output_scale, self.input_data.type)

    def meaning(self, x: Lanes, *, run: Evaluator) -> tuple[Lanes, Lanes]:
        import numpy as np

        if x.shape[-1] % BLOCK:
            run.undefined(f"has a last dimension of {x.shape[-1]}, which is no multiple of {BLOCK}")
        element = self.output_data.type.element
        largest = _LARGEST[str(element)]
        blocks = x.cast(f64).to_numpy().reshape(*x.shape[:-1], -1, BLOCK)
        peak = np.abs(blocks).max(-1)
        exponent = np.where(peak > 0, np.frexp(peak)[1] - np.frexp(largest)[1], -127)
        scales = np.where(np.isfinite(peak), np.exp2(exponent.clip(-127, 127)), np.nan)
        data = np.nan_to_num(blocks / scales[..., None]).clip(-largest, largest).reshape(x.shape)
        if element.is_float:
            return run.lanes(data, element), run.lanes(scales, BLOCK_SCALE)
        return run.lanes(np.rint(data / _MXINT8_UNIT).astype(np.int64), i8), run.lanes(scales, BLOCK_SCALE)


class MatMulTBlockScaled(Operator, name="tosa.matmul_t_block_scaled"):
    """The products of matrices `a` with the transposes of matrices `b`, or of a single `b`."""

    a_data = Operand(block_data)
    a_scale = Operand(block_scales)
    b_data = Operand(block_data)
    b_scale = Operand(block_scales)
    block_size = EnumAttr(BLOCK_SIZE)
    result = Result(tensor_3d)

    def verify(self) -> None:
        agree("the rank", 3, *[operand.type.rank for operand in self.operands if operand.type.is_ranked])
        require_carried_element([self.a_data, self.b_data])
        a, a_scale, b, b_scale = [dims(operand, 3) for operand in self.operands]
        batch, other_batch = agree("the batch of a", a[0], a_scale[0]), agree("the batch of b", b[0], b_scale[0])
        if other_batch != 1:
            agree("the batch", batch, other_batch)
        _verify_blocks(agree("the inner dimension", a[2], b[2]), agree("the number of blocks", a_scale[2], b_scale[2]))
        require_shape(self.type, [batch, agree("the rows", a[1], a_scale[1]), agree("the columns", b[1], b_scale[1])])

    def meaning(self, a_data: Lanes, a_scale: Lanes, b_data: Lanes, b_scale: Lanes, *, run: Evaluator) -> Lanes:
        a, b = _expand(a_data, a_scale, run).to_numpy(), _expand(b_data, b_scale, run).to_numpy()
        if a.shape[2] != b.shape[2] or b.shape[0] not in (1, a.shape[0]):
            run.undefined(f"cannot multiply the shapes {a.shape} and {b.shape}")
        run.reserve((*a.shape[:2], b.shape[1]))
        return run.lanes(a @ b.transpose(0, 2, 1), f64).cast(lane_type(self.type))
