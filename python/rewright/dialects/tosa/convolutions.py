"""Convolutions, pooling and matrix products. Images are `[batch, height, width, channel]`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from rewright.define import BoolAttr, Evaluator, Lanes, Operand, Result, TypeAttr, optional
from rewright.dialects._quantized import is_quantized, storage
from rewright.dialects.tosa.base import (
    HasZeroPoints,
    Operator,
    agree,
    dims,
    nan_mode_field,
    require_at_least,
    require_carried_element,
    require_same_storage,
    sizes_field,
)
from rewright.dialects.tosa.types import FP8, i48, tensor_1d, tensor_3d, tensor_4d, tensor_5d, zero_point
from rewright.ir import DYNAMIC, Invalid, Type, Value, bf16, f16, f32, i32


def _accumulator_type(type: Type) -> bool:
    return type in (i32, i48, f16, f32)


def _require_accumulator(element: Type, accumulator: Type, allowed: Sequence[Type]) -> None:
    if allowed and accumulator not in allowed:
        raise Invalid(f"cannot accumulate {element} in {accumulator}")


def _float_accumulators(element: Type) -> Sequence[Type]:
    return (f16, f32) if element == f16 else (f32,) if element in (bf16, f32) else ()


def _verify_windows(
    result: Value, source: Value, spans: Sequence[int], pad: Sequence[int], stride: Sequence[int]
) -> None:
    """Windows of these spans must tile the padded image exactly, and give the size of the result."""
    if not result.type.is_ranked or not source.type.is_ranked:
        return
    for axis, span in enumerate(spans):
        size = source.type.shape[axis + 1]
        if size == DYNAMIC or span == DYNAMIC:
            continue
        travel = size + pad[2 * axis] + pad[2 * axis + 1] - span
        if travel % stride[axis]:
            raise Invalid(
                f"has a stride of {stride[axis]}, which does not divide the {travel} steps of axis {axis + 1}"
            )
        agree(f"dimension {axis + 1} of the result", travel // stride[axis] + 1, result.type.shape[axis + 1])


class Convolution(HasZeroPoints):
    """Sums products of `input - input_zp` and `weight - weight_zp`, and adds a bias for each channel or for all."""

    input = Operand(tensor_4d)
    weight = Operand(tensor_4d)
    bias = Operand(tensor_1d)
    input_zp = Operand(zero_point)
    weight_zp = Operand(zero_point)
    stride = sizes_field(2)
    acc_type = TypeAttr(check=_accumulator_type)
    local_bound = optional(BoolAttr())
    first_clauses = ("out_pad", "pad", "stride", "dilation")
    result = Result(tensor_4d)

    def verify(self) -> None:
        source, weight, bias, result = [storage(v.type) for v in (self.input, self.weight, self.bias, self.result)]
        if bias.is_float and result.is_float and bias != result:
            raise Invalid(f"has a bias of {bias} for a result of {result}")
        if source.is_float != weight.is_float or (source != weight and (source in FP8 or weight in FP8)):
            raise Invalid(f"cannot convolve {source} with weights of {weight}")
        require_same_storage(self.input, self.input_zp, "the input and its zero point")
        require_same_storage(self.weight, self.weight_zp, "the weights and their zero point")
        allowed = (f16,) if source in FP8 else _float_accumulators(source)
        if source.is_integer and source.width in (8, 16):
            allowed = (i32,) if source.width == 8 else (i48,)
        _require_accumulator(source, self.acc_type, allowed)
        require_at_least(1, self.stride, "stride")
        if self.type.is_ranked and dims(self.bias, 1) != (1,):
            agree("the channels of the bias and the result", dims(self.bias, 1)[0], self.type.shape[-1])


class DirectConvolution(Convolution):
    """Slides the weights over the padded input."""

    pad = sizes_field(4)
    dilation = sizes_field(2)
    depthwise: ClassVar[bool] = False

    def verify(self) -> None:
        require_at_least(0, self.pad, "pad")
        require_at_least(1, self.dilation, "dilation")
        kernel = dims(self.weight, len(self.stride) + 2)[0 if self.depthwise else 1 :]
        spans = [DYNAMIC if size == DYNAMIC else (size - 1) * step + 1 for size, step in zip(kernel, self.dilation)]
        _verify_windows(self.result, self.input, spans, self.pad, self.stride)

    def meaning(self, x: Lanes, weight: Lanes, bias: Lanes, x_zp: Lanes, weight_zp: Lanes, *, run: Evaluator) -> Lanes:
        from rewright.dialects.tosa import kernels

        image, weights = kernels.factors(x, x_zp, weight, weight_zp, len(self.stride) + 2, run)
        total = kernels.convolve(image, weights, self.pad, self.stride, self.dilation, self.depthwise, run)
        return kernels.finish(total, bias, x.type, self.type, run)


class Conv2D(DirectConvolution, name="tosa.conv2d"):
    """A convolution with weights `[output channel, height, width, input channel]`."""


class Conv3D(DirectConvolution, name="tosa.conv3d"):
    """A convolution over depth, height and width."""

    input = Operand(tensor_5d)
    weight = Operand(tensor_5d)
    stride = sizes_field(3)
    pad = sizes_field(6)
    dilation = sizes_field(3)
    result = Result(tensor_5d)


class DepthwiseConv2D(DirectConvolution, name="tosa.depthwise_conv2d"):
    """Convolves each channel by itself, with weights `[height, width, channel, multiplier]`."""

    depthwise = True


class TransposeConv2D(Convolution, name="tosa.transpose_conv2d"):
    """Adds a copy of the weights to the result for each input element, `stride` apart."""

    out_pad = sizes_field(4)

    def verify(self) -> None:
        sizes, kernel, result = dims(self.input, 4), dims(self.weight, 4), dims(self.result, 4)
        for axis in (1, 2):
            before, after = self.out_pad[2 * axis - 2 : 2 * axis]
            if kernel[axis] == DYNAMIC:
                continue
            require_at_least(1 - kernel[axis], (before, after), f"out_pad of axis {axis}")
            if sizes[axis] != DYNAMIC:
                size = (sizes[axis] - 1) * self.stride[axis - 1] + before + after + kernel[axis]
                agree(f"dimension {axis} of the result", size, result[axis])

    def meaning(self, x: Lanes, weight: Lanes, bias: Lanes, x_zp: Lanes, weight_zp: Lanes, *, run: Evaluator) -> Lanes:
        from rewright.dialects.tosa import kernels

        image, weights = kernels.factors(x, x_zp, weight, weight_zp, 4, run)
        total = kernels.convolve_transposed(image, weights, self.out_pad, self.stride, run)
        return kernels.finish(total, bias, x.type, self.type, run)


class MatMul(HasZeroPoints, name="tosa.matmul"):
    """The products of a batch of matrices, less their zero points."""

    a = Operand(tensor_3d)
    b = Operand(tensor_3d)
    a_zp = Operand(zero_point)
    b_zp = Operand(zero_point)
    result = Result(tensor_3d)

    def verify(self) -> None:
        a, b = self.a.type, self.b.type
        if is_quantized(a) != is_quantized(b) or (is_quantized(a) and storage(a).width != storage(b).width):
            raise Invalid(f"cannot multiply {a.element} by {b.element}")
        require_same_storage(self.a, self.a_zp, "a and its zero point")
        require_same_storage(self.b, self.b_zp, "b and its zero point")

    def meaning(self, a: Lanes, b: Lanes, a_zp: Lanes, b_zp: Lanes, *, run: Evaluator) -> Lanes:
        from rewright.dialects.tosa import kernels

        left, right = kernels.factors(a, a_zp, b, b_zp, 3, run)
        if (left.shape[0], left.shape[2]) != right.shape[:2]:
            run.undefined(f"cannot multiply the shapes {left.shape} and {right.shape}")
        run.reserve((*left.shape[:2], right.shape[2]))
        return kernels.finish(left @ right, None, a.type, self.type, run)


class Pool(Operator):
    """Combines the elements in each window. Padding takes no part."""

    input = Operand(tensor_4d)
    kernel = sizes_field(2)
    stride = sizes_field(2)
    pad = sizes_field(4)
    result = Result(tensor_4d)

    def verify(self) -> None:
        require_at_least(1, [*self.kernel, *self.stride], "kernel size and stride")
        require_at_least(0, self.pad, "pad")
        if any(amount >= self.kernel[side // 2] for side, amount in enumerate(self.pad)):
            raise Invalid("needs each pad to be smaller than the kernel")
        _verify_windows(self.result, self.input, self.kernel, self.pad, self.stride)


class MaxPool2D(Pool, name="tosa.max_pool2d"):
    """The greatest element of each window."""

    nan_mode = nan_mode_field()

    def verify(self) -> None:
        require_carried_element([self.input, self.result])

    def meaning(self, x: Lanes, *, run: Evaluator) -> Lanes:
        from rewright.dialects.tosa import kernels

        return kernels.max_pool(x, self.kernel, self.pad, self.stride, self.nan_mode, run)


class AvgPool2D(Pool, HasZeroPoints, name="tosa.avg_pool2d"):
    """The mean of each window."""

    input_zp = Operand(zero_point)
    output_zp = Operand(zero_point)
    acc_type = TypeAttr(check=_accumulator_type)

    def verify(self) -> None:
        element = storage(self.input.type)
        _require_accumulator(element, self.acc_type, (i32,) if element.is_integer else _float_accumulators(element))
        require_same_storage(self.input, self.input_zp, "the input and its zero point")
        require_same_storage(self.result, self.output_zp, "the result and its zero point")

    def meaning(self, x: Lanes, input_zp: Lanes, output_zp: Lanes, *, run: Evaluator) -> Lanes:
        from rewright.dialects.tosa import kernels

        return kernels.average_pool(x, input_zp, output_zp, self.kernel, self.pad, self.stride, run)
