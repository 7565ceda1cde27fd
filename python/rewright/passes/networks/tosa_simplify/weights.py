"""Computes the folds that `scales` has planned. It imports numpy, so it is imported only when there are some."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rewright.dialects import tosa
from rewright.ir import Type, Value, after, before, bf16, f16, f32, f64, from_numpy, i8, number, tensor_type
from rewright.passes.networks._graph import erase_unused, replace
from rewright.passes.networks.tosa_simplify.constants import Constant, Remarks, constant_of
from rewright.passes.networks.tosa_simplify.folding import read
from rewright.passes.networks.tosa_simplify.scales import Fold, Layer, Step, factor, refusal

Array = NDArray[Any]
_NORMAL_RANGES = {
    f16: (2.0**-14, 65504.0),
    bf16: (2.0**-126, (2 - 2.0**-7) * 2.0**127),
    f32: (2.0**-126, (2 - 2.0**-23) * 2.0**127),
    f64: (sys.float_info.min, sys.float_info.max),
}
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


def _known(value: Value) -> Constant:
    constant = constant_of(value, True)
    assert constant is not None
    return constant


def _constant(array: Array, type: Type) -> Value:
    return tosa.Const(from_numpy(array, type)).result


def _function(step: Step) -> Affine:
    numbers = read(_known(factor(step))).astype(np.float64)
    ones, zeros = np.ones_like(numbers), np.zeros_like(numbers)
    if isinstance(step.op, tosa.Sub):
        return Affine(-ones, numbers) if step.position else Affine(ones, -numbers)
    return Affine(ones, numbers) if isinstance(step.op, tosa.Add) else Affine(numbers, zeros)


def _are_finite(numbers: Array, element: Type) -> bool:
    return bool((np.abs(numbers) <= _NORMAL_RANGES[element][1]).all())


def _are_normal(numbers: Array, element: Type) -> bool:
    """Or else 0."""
    return _are_finite(numbers, element) and bool(((numbers == 0) | (abs(numbers) >= _NORMAL_RANGES[element][0])).all())


def _scaled_weights(layer: Layer, scale: Array) -> Value | None:
    """None if they would not fit the type that they are stored in."""
    value = layer.op.operands[layer.position]
    weights, shape = _known(value), value.type.shape
    element = (weights.literal.type or value.type).element
    scale = scale.reshape([size if axis in layer.axes else 1 for axis, size in enumerate(shape)])
    array, rest = read(weights), tuple(axis for axis in range(len(shape)) if axis not in layer.axes)
    peaks = np.maximum(array.max(rest, keepdims=True), -array.min(rest, keepdims=True))
    if not _are_normal(peaks * scale, element):
        return None
    # Writing straight into the weights' own type spares a copy of them in f64.
    array = np.multiply(array, scale, out=np.empty(shape, array.dtype), casting="unsafe")
    stored = _constant(array, value.type.with_element(element))
    return stored if stored.type == value.type else tosa.Cast(stored, type=value.type).result


def _new_operands(layer: Layer, function: Affine, built: list[Value]) -> dict[int, Value] | str:
    """The weights and the bias that do `function` too, by position, or why there are none. They join `built`."""
    op, element, operands = layer.op, layer.op.type.element, {}
    if isinstance(op, tosa.Convolution):
        function = Affine(*(part[layer.first : layer.first + op.type.shape[-1]] for part in function))
        function = Affine(np.ones(1), read(_known(op.bias)).astype(np.float64)).then(function)
    if function.shift.any() and not _are_finite(function.shift, element):
        return f"the bias would not fit {element}"
    if function.scales:
        if (weights := _scaled_weights(layer, function.scale)) is None:
            return f"the weights would not fit {(_known(op.operands[layer.position]).literal.type or element).element}"
        operands[layer.position] = weights
    if isinstance(op, tosa.Convolution):
        operands[2] = _constant(function.shift, tensor_type(function.shift.shape, element))
    built += operands.values()
    return operands


@np.errstate(all="ignore")
def fold_scale(fold: Fold, remarks: Remarks) -> bool:
    """Makes the layers do the steps too: all of them, or none."""
    function = Affine(np.ones(fold.channels), np.zeros(fold.channels))
    for step in fold.steps:
        function = function.then(Affine(*map(np.ravel, _function(step))))
    changes, built = [], list[Value]()
    for layer in fold.layers:
        with before(layer.op):
            operands = _new_operands(layer, function, built)
        if isinstance(operands, str):
            remarks[layer.op] = refusal(operands)
            erase_unused([value.op for value in built])
            return False
        changes += [(layer.op, position, value) for position, value in operands.items()]
    for op, position, value in changes:
        old = op.operands[position].op
        op.set_operand(position, value)
        erase_unused([old])
    op, _, axes, _ = fold.layers[0]
    if isinstance(op, tosa.MatMul) and function.shift.any():
        shape = [fold.channels if axis in axes else 1 for axis in range(3)]
        with after(op):
            op.result.replace_uses(tosa.Add(op, _constant(function.shift, op.type.with_shape(shape)), type=op.type))
    for step in fold.steps:
        replace(step.op, step.op.operands[step.position])
    return True


def _joined(chain: Sequence[Step], first: int) -> tuple[int, Affine]:
    """Where the steps end that can be done at once with the first, with constants no larger than one of theirs."""
    function, element = _function(chain[first]), chain[first].op.type.element
    for end in range(first + 1, len(chain)):
        following = _function(chain[end])
        shapes = function.scale.shape, following.scale.shape
        if np.broadcast_shapes(*shapes) not in shapes:
            return end, function
        joined = function.then(following)
        moderate = all((np.abs(part.shift) <= _LARGEST_SHIFT).all() for part in (function, joined))
        if not moderate or not _are_normal(joined.scale, element):
            return end, function
        function = joined
    return len(chain), function


@np.errstate(all="ignore")
def shorten_chain(chain: Sequence[Step]) -> bool:
    """Does as many steps as it can with one `mul` and one `add`."""
    first, changed = 0, False
    while first < len(chain):
        end, function = _joined(chain, first)
        if end - first <= max(function.scales + bool(function.shift.any()), 1):
            first += 1
            continue
        value, last = chain[first].op.operands[chain[first].position], chain[end - 1].op
        factor_type = value.type.with_shape(function.scale.shape)
        with before(last):
            if function.scales:
                no_shift = tosa.Const(number(0, tensor_type([1], i8)))
                value = tosa.Mul(value, _constant(function.scale, factor_type), no_shift, type=value.type).result
            if function.shift.any():
                value = tosa.Add(value, _constant(function.shift, factor_type), type=value.type).result
        replace(last, value)
        first, changed = end, True
    return changed
