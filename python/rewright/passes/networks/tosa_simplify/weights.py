"""Carries out what `scales` has planned."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from types import MappingProxyType
from typing import NamedTuple

from rewright.dialects import tosa
from rewright.ir import Attribute, Op, Type, Value, after, before, bf16, dense, f16, f32, f64, i8, number, tensor_type
from rewright.passes.networks._graph import erase_unused, replace
from rewright.passes.networks.tosa_simplify.constants import Remarks, constant_of
from rewright.passes.networks.tosa_simplify.scales import Fold, Layer, Step, factor, plan_chains, plan_scales, refusal
from rewright.passes.networks.tosa_simplify.small_constants import broadcast_positions
from rewright.rewrite import Scope

NORMAL_RANGES = MappingProxyType(
    {
        f16: (2.0**-14, 65504.0),
        bf16: (2.0**-126, (2 - 2.0**-7) * 2.0**127),
        f32: (2.0**-126, (2 - 2.0**-23) * 2.0**127),
        f64: (sys.float_info.min, sys.float_info.max),
    }
)
_LARGEST_SHIFT = 1024
"""A chain with a larger shift may rely on cancelling it exactly, as the mask `(1 - m) * -1e38 + c` does."""
_MOST_WITHOUT_NUMPY = 1 << 14
"""Up to here, scaling weights one by one takes far less time than starting Python."""


class Affine(NamedTuple):
    """`x * scale + shift`, in f64. Both are row-major lanes of `shape`."""

    shape: tuple[int, ...]
    scale: Sequence[float]
    shift: Sequence[float]

    def stretched(self, shape: tuple[int, ...]) -> Affine:
        if shape == self.shape:
            return self
        positions = broadcast_positions(self.shape, shape)
        return Affine(shape, [self.scale[i] for i in positions], [self.shift[i] for i in positions])

    def then(self, other: Affine) -> Affine:
        shape = tuple([max(sizes) for sizes in zip(self.shape, other.shape)])
        first, second = self.stretched(shape), other.stretched(shape)
        scale = [a * b for a, b in zip(first.scale, second.scale)]
        return Affine(shape, scale, [a * b + c for a, b, c in zip(first.shift, second.scale, second.shift)])

    @property
    def scales(self) -> bool:
        return any(x != 1 for x in self.scale)

    @property
    def shifts(self) -> bool:
        return any(x != 0 for x in self.shift)


def _lanes(value: Value) -> Sequence[float]:
    assert value.literal is not None
    return value.literal.elements or ()


def _constant(lanes: Sequence[float], type: Type) -> Value:
    return tosa.Const(dense(lanes, type)).result


def _function(step: Step) -> Affine:
    shape, numbers = factor(step).type.shape, _lanes(factor(step))
    if isinstance(step.op, tosa.Mul):
        return Affine(shape, numbers, [0.0] * len(numbers))
    if isinstance(step.op, tosa.Sub) and step.position:
        return Affine(shape, [-1.0] * len(numbers), numbers)
    return Affine(shape, [1.0] * len(numbers), [-x for x in numbers] if isinstance(step.op, tosa.Sub) else numbers)


def _are_within(numbers: Sequence[float], bound: float) -> bool:
    return all(abs(x) <= bound for x in numbers)


def _are_normal(numbers: Sequence[float], element: Type) -> bool:
    """Or else 0."""
    least, greatest = NORMAL_RANGES[element]
    return all(x == 0 or least <= abs(x) <= greatest for x in numbers)


def _scaled(
    lanes: Sequence[float], scale: Sequence[float], shape: Sequence[int], type: Type
) -> tuple[list[float], Attribute]:
    """As `Constant.scaled`."""
    channels, peaks = broadcast_positions(shape, type.shape), [0.0] * len(scale)
    products = [x * scale[channel] for x, channel in zip(lanes, channels)]
    for x, channel in zip(products, channels):
        if abs(x) > peaks[channel] or x != x:
            peaks[channel] = abs(x)
    return peaks, dense(products, type)


def _new_weights(layer: Layer, scale: Sequence[float]) -> Value | str:
    value = layer.op.operands[layer.position]
    weights = constant_of(value, True)
    assert weights is not None and weights.literal.type is not None
    type = value.type.with_element(weights.literal.type.element)
    shape = [size if axis in layer.axes else 1 for axis, size in enumerate(type.shape)]
    if weights.moves or (type.count or 0) > _MOST_WITHOUT_NUMPY:
        peaks, values = weights.scaled(scale, shape, type)
    else:
        peaks, values = _scaled(weights.literal.elements or (), scale, shape, type)
    if not _are_normal(peaks, type.element):
        return f"the weights would not fit {type.element}"
    stored = tosa.Const(values).result
    return stored if type == value.type else tosa.Cast(stored, type=value.type).result


def _new_operands(layer: Layer, function: Affine) -> dict[int, Value] | str:
    """The weights and the bias that do `function` too, by position, or why there are none."""
    op, element = layer.op, layer.op.type.element
    if isinstance(op, tosa.Convolution):
        first, count, bias = layer.first, op.type.shape[-1], _lanes(op.bias)
        own = Affine((count,), function.scale[first : first + count], function.shift[first : first + count])
        function = Affine((len(bias),), [1.0] * len(bias), bias).then(own)
    if function.shifts and not _are_within(function.shift, NORMAL_RANGES[element][1]):
        return f"the bias would not fit {element}"
    operands: dict[int, Value] = {}
    if function.scales:
        weights = _new_weights(layer, function.scale)
        if isinstance(weights, str):
            return weights
        operands[layer.position] = weights
    if isinstance(op, tosa.Convolution):
        operands[2] = _constant(function.shift, tensor_type(function.shape, element))
    return operands


def _fold(fold: Fold, remarks: Remarks) -> bool:
    """Makes the layers do the steps too: all of them, or none."""
    function = Affine((fold.channels,), [1.0] * fold.channels, [0.0] * fold.channels)
    for step in fold.steps:
        _, scale, shift = _function(step)
        function = function.then(Affine((len(scale),), scale, shift))
    changes: list[tuple[Op, int, Value]] = []
    for layer in fold.layers:
        with before(layer.op):
            operands = _new_operands(layer, function)
        if isinstance(operands, str):
            remarks[layer.op] = refusal(operands)
            erase_unused([value.op for _, _, value in changes])
            return False
        changes += [(layer.op, position, value) for position, value in operands.items()]
    for op, position, value in changes:
        old = op.operands[position].op
        op.set_operand(position, value)
        erase_unused([old])
    op, _, axes, _ = fold.layers[0]
    if isinstance(op, tosa.MatMul) and function.shifts:
        shape = [fold.channels if axis in axes else 1 for axis in range(3)]
        with after(op):
            op.result.replace_uses(tosa.Add(op, _constant(function.shift, op.type.with_shape(shape)), type=op.type))
    for step in fold.steps:
        replace(step.op, step.op.operands[step.position])
    return True


def _joined(chain: Sequence[Step], first: int) -> tuple[int, Affine]:
    """Where the steps end that can be done at once with the first, with constants no larger than one of theirs."""
    function, end = _function(chain[first]), first + 1
    while end < len(chain):
        shapes = function.shape, factor(chain[end]).type.shape
        if tuple([max(sizes) for sizes in zip(shapes[0], shapes[1])]) not in shapes:
            break
        joined = function.then(_function(chain[end]))
        is_moderate = _are_within(function.shift, _LARGEST_SHIFT) and _are_within(joined.shift, _LARGEST_SHIFT)
        if not is_moderate or not _are_normal(joined.scale, chain[end].op.type.element):
            break
        function, end = joined, end + 1
    return end, function


def _shorten(chain: Sequence[Step]) -> bool:
    """Does as many steps as it can with one `mul` and one `add`."""
    first, changed = 0, False
    while first < len(chain):
        end, function = _joined(chain, first)
        if end - first <= max(function.scales + function.shifts, 1):
            first += 1
            continue
        value, last = chain[first].op.operands[chain[first].position], chain[end - 1].op
        factor_type = value.type.with_shape(function.shape)
        with before(last):
            if function.scales:
                no_shift = tosa.Const(number(0, tensor_type([1], i8)))
                value = tosa.Mul(value, _constant(function.scale, factor_type), no_shift, type=value.type).result
            if function.shifts:
                value = tosa.Add(value, _constant(function.shift, factor_type), type=value.type).result
        replace(last, value)
        first, changed = end, True
    return changed


def fold_scales(scope: Scope, remarks: Remarks) -> bool:
    changes = []
    for _, (folds, refusals) in scope.each(plan_scales):
        remarks.update(refusals)
        changes += [_fold(fold, remarks) for fold in folds]
    return any(changes)


def shorten_chains(root: Op) -> bool:
    changes = [_shorten(chain) for chain in plan_chains(root)]
    return any(changes)
