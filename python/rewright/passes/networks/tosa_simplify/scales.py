"""Folds chains of `add`, `sub` and `mul` with constants, such as batch norm, into a convolution or into two ops."""

from __future__ import annotations

from typing import Any, NamedTuple

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from rewright.dialects import tosa
from rewright.ir import DYNAMIC, Op, Value, before, bf16, f16, f32, f64, i8, number, tensor_type
from rewright.passes.networks.tosa_simplify.constants import COMPUTE_LIMIT, Constant, constant
from rewright.passes.networks.tosa_simplify.graph import (
    UNIFORM,
    Period,
    Remarks,
    erase_unused,
    is_plain_reshape,
    is_plain_transpose,
    live_ops,
    only_user,
    replace,
)
from rewright.rewrite import Scope

Array = NDArray[Any]
_FLOATS = {f16: np.float16, bf16: ml_dtypes.bfloat16, f32: np.float32, f64: np.float64}
_LARGEST_SHIFT = 1024
"""A chain with a larger shift may rely on cancelling it exactly, as the mask `(1 - m) * -1e38 + c` does."""


class Affine(NamedTuple):
    """`x * scale + shift`, in f64."""

    scale: Array
    shift: Array

    def then(self, other: Affine) -> Affine:
        return Affine(self.scale * other.scale, self.shift * other.scale + other.shift)

    @property
    def scales(self) -> bool:
        return bool((self.scale != 1).any())


class Step(NamedTuple):
    """An op that applies an affine function to one of its operands."""

    op: Op
    position: int
    function: Affine

    def remove(self) -> None:
        replace(self.op, self.op.operands[self.position])


def _step(op: Op | None, value: Value) -> Step | None:
    if not isinstance(op, tosa.Add | tosa.Sub | tosa.Mul) or op.type != value.type or op.type.element not in _FLOATS:
        return None
    position = op.operands.index(value)
    other = op.operands[1 - position]
    factor = Constant(other)
    if (
        not op.type.is_ranked
        or not factor.is_readable
        or not factor.is_cheap
        or (other.type.count or 0) > COMPUTE_LIMIT
    ):
        return None
    if any(size not in (1, whole) for size, whole in zip(other.type.shape, op.type.shape)):
        return None
    numbers = factor.read().astype(np.float64)
    ones, zeros = np.ones_like(numbers), np.zeros_like(numbers)
    if isinstance(op, tosa.Sub):
        return Step(op, position, Affine(-ones, numbers) if position else Affine(ones, -numbers))
    return Step(op, position, Affine(ones, numbers) if isinstance(op, tosa.Add) else Affine(numbers, zeros))


def _fits(scaled: Array, shift: Array, dtype: Any) -> bool:
    """Whether these magnitudes are 0 or normal numbers of a type, and the shifts are finite in it."""
    limits, sizes = ml_dtypes.finfo(dtype), np.abs(scaled)  # type: ignore[no-untyped-call]
    normal = (sizes == 0) | ((sizes >= float(limits.tiny)) & (sizes <= float(limits.max)))
    return bool(normal.all() and (np.abs(shift) <= float(limits.max)).all())


def _channel_steps(conv: tosa.Convolution, channels: int) -> list[Step]:
    """The steps that follow a convolution and treat each channel as a whole, through transposes and reshapes."""
    steps, value, period = [], conv.result, Period(channels, 1)
    while (user := only_user(value)) is not None:
        if step := _step(user, value):
            if Period.of(step.function.scale.shape, value.type.shape) not in (UNIFORM, period):
                break
            steps.append(step._replace(function=Affine(*map(np.ravel, step.function))))
        elif isinstance(user, tosa.Transpose) and is_plain_transpose(user):
            sizes = period.shape_in(value.type.shape)
            if sizes is None or channels not in sizes:
                break
            moved = Period.of([sizes[axis] for axis in user.perms], user.type.shape)
            if moved is None:
                break
            period = moved
        elif not is_plain_reshape(user):
            break
        value = user.result
    return steps


def _fold_into(conv: tosa.Convolution, steps: list[Step]) -> str | None:
    """Makes a convolution do the steps too, or else says why it cannot."""
    channels, element = conv.type.shape[-1], conv.type.element
    if channels > COMPUTE_LIMIT:
        return f"it has more than {COMPUTE_LIMIT:,} channels"
    function = Affine(np.ones(channels), np.zeros(channels))
    for step in steps:
        function = function.then(step.function)
    bias, weights, dtype = Constant(conv.bias), Constant(conv.weight), _FLOATS[element]
    if not bias.is_readable or conv.bias.type.element != element:
        return "its bias is not a readable constant"
    shift = bias.read().astype(np.float64) * function.scale + function.shift
    if not _fits(np.zeros(()), shift, dtype):
        return f"the bias would not fit {element}"
    old = [conv.weight.op, conv.bias.op]
    if function.scales:
        shape = conv.weight.type.shape
        axes = (2, 3) if isinstance(conv, tosa.DepthwiseConv2D) else (0,)
        if not weights.is_readable or conv.weight.type.element != element:
            return f"its weights are not a readable constant of {element}"
        if not weights.is_cheap:
            return "its large weights have other users, so the file would grow"
        if weights.is_splat and (conv.weight.type.count or 0) > 64 * COMPUTE_LIMIT:
            return "its weights are a huge splat, so the file would grow"
        if np.prod([shape[axis] for axis in axes]) != channels:
            return "its weights do not match its channels"
        scale = function.scale.reshape([size if axis in axes else 1 for axis, size in enumerate(shape)])
        array, rest = weights.read(), tuple(axis for axis in range(len(shape)) if axis not in axes)
        peaks = np.maximum(array.max(rest, keepdims=True), -array.min(rest, keepdims=True))
        if not _fits(peaks * scale, shift, dtype):
            return f"the weights would not fit {element}"
        # Writing straight into the weights' own type spares a copy of them in f64.
        array = np.multiply(array, scale, out=np.empty(shape, dtype), casting="unsafe")
        conv.weight = constant(array, conv.weight.type)
    conv.bias = constant(shift, tensor_type([channels], element))
    erase_unused(old)
    for step in steps:
        step.remove()
    return None


def fold_into_convolutions(scope: Scope, remarks: Remarks) -> bool:
    changed = False
    for conv in live_ops(scope, tosa.Convolution):
        channels = conv.type.shape[-1] if conv.type.is_ranked else DYNAMIC
        if 0 < channels <= COMPUTE_LIMIT and (steps := _channel_steps(conv, channels)):
            with before(conv), np.errstate(all="ignore"):
                obstacle = _fold_into(conv, steps)
            if obstacle:
                remarks[conv] = f"does not take in the scale and shift after it: {obstacle}"
            changed |= obstacle is None
    return changed


def _chain(first: Step) -> tuple[list[Step], Affine]:
    """The steps from this one on that can be done at once, with constants no larger than one of theirs."""
    steps, function = [first], first.function
    while step := _step(only_user(result := steps[-1].op.result), result):
        shapes = function.scale.shape, step.function.scale.shape
        if np.broadcast_shapes(*shapes) not in shapes:
            break
        joined = function.then(step.function)
        moderate = all((np.abs(part.shift) <= _LARGEST_SHIFT).all() for part in (function, joined))
        if not moderate or not _fits(*joined, _FLOATS[result.type.element]):
            break
        steps.append(step)
        function = joined
    return steps, function


def shorten_chains(scope: Scope) -> bool:
    """Rewrites each chain of steps that is longer than a `mul` and an `add` need to be."""
    changed = False
    for op in live_ops(scope, tosa.Lanewise):
        # Only the start of a chain of two or more is worth decoding.
        if not isinstance(only_user(op.result), tosa.Add | tosa.Sub | tosa.Mul) or len(op.operands) < 2:
            continue
        first = _step(op, op.operands[0]) or _step(op, op.operands[1])
        if first is None:
            continue
        with np.errstate(all="ignore"):
            steps, function = _chain(first)
        if len(steps) <= max(function.scales + bool(function.shift.any()), 1):
            continue
        value, last = op.operands[first.position], steps[-1].op
        factor_type = value.type.with_shape(function.scale.shape)
        with before(last):
            if function.scales:
                no_shift = tosa.Const(number(0, tensor_type([1], i8)))
                value = tosa.Mul(value, constant(function.scale, factor_type), no_shift, type=value.type).result
            if function.shift.any():
                value = tosa.Add(value, constant(function.shift, factor_type), type=value.type).result
        replace(last, value)
        changed = True
    return changed
