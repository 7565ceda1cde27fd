"""Finds the chains of `add`, `sub` and `mul` with constants, such as batch norms, that weights can take in."""

from __future__ import annotations

import math
from typing import NamedTuple

from rewright.dialects import tosa
from rewright.ir import Op, Value
from rewright.passes.networks._graph import only_user, own_ops
from rewright.passes.networks.tosa_simplify.constants import (
    COMPUTE_LIMIT,
    FLOATS,
    MOST_MOVES,
    Remarks,
    constant_of,
    is_cheap_constant,
    is_readable,
    widens_floats,
)
from rewright.passes.networks.tosa_simplify.views import UNIFORM, Period, period_after, period_along, period_of

_LEAST_ATTENTION_SCALE = 2.0**-8
"""A scale moves ahead of a product of two activations only from here to 1, where it cannot make a factor overflow."""


class Step(NamedTuple):
    """An op that applies an affine function to the operand at `position`. The other operand is constant."""

    op: Op
    position: int


class Layer(NamedTuple):
    """A convolution or a matmul whose operand at `position` is to be scaled along `axes`."""

    op: Op
    position: int
    axes: tuple[int, ...]
    first: int
    """Where its channels start among those of the steps."""


class Fold(NamedTuple):
    layers: list[Layer]
    steps: list[Step]
    channels: int
    precision: int
    """The bits of the narrowest float on the way, to which the weights may be rounded as well."""


def _step(op: Op | None, value: Value) -> Step | None:
    if not isinstance(op, (tosa.Add, tosa.Sub, tosa.Mul)) or op.type != value.type or op.type.element not in FLOATS:
        return None
    position = op.operands.index(value)
    other = op.operands[1 - position]
    if (
        not op.type.is_ranked
        or other.literal is None
        or not is_cheap_constant(other)
        or (other.type.count or 0) > COMPUTE_LIMIT
    ):
        return None
    fits = all(size in (1, whole) for size, whole in zip(other.type.shape, op.type.shape))
    return Step(op, position) if fits else None


def _first_step(op: Op) -> Step | None:
    return _step(op, op.operands[0]) or _step(op, op.operands[1])


def factor(step: Step) -> Value:
    return step.op.operands[1 - step.position]


def _period(step: Step) -> Period | None:
    return period_of(factor(step).type.shape, step.op.type.shape)


def _is_attention_scale(step: Step) -> bool:
    scale = factor(step).splat
    return isinstance(step.op, tosa.Mul) and _period(step) == UNIFORM and _LEAST_ATTENTION_SCALE <= abs(scale or 0) <= 1


def _multiplies_activations(op: Op, value: Value) -> bool:
    if not isinstance(op, tosa.MatMul) or op.type.element != value.type.element or value not in (op.a, op.b):
        return False
    return constant_of(op.b if op.a == value else op.a, True) is None


def _after(layers: list[Layer], value: Value, axis: int, taken: set[Op]) -> Fold | None:
    """The steps that follow a value and treat each channel as a whole.

    Steps in a wider type count only once their result is narrowed again, since it may not fit before.
    """
    period = period_along(axis, value.type.shape) if value.type.is_ranked else None
    if period is None or period.size > COMPUTE_LIMIT or value.type.element not in FLOATS:
        return None
    steps: list[Step] = []
    channels, narrowest, is_past_product = period.size, value.type.element, False
    count = precision = 0
    while period is not None and (user := only_user(value)) is not None and user not in taken:
        if step := _step(user, value):
            if not (_is_attention_scale(step) if is_past_product else _period(step) in (UNIFORM, period)):
                break
            steps.append(step)
        elif isinstance(user, tosa.Cast) and user.type.element in FLOATS and user.type.shape == value.type.shape:
            if user.type.width == narrowest.width and user.type.element != narrowest:
                break
            narrowest = user.type.element if user.type.width < narrowest.width else narrowest
        elif not is_past_product and _multiplies_activations(user, value):
            if not all(_is_attention_scale(pending) for pending in steps[count:]):
                break
            period, is_past_product = UNIFORM, True
        elif (period := period_after(user, period)) is None:
            break
        value = user.result
        if value.type.element == narrowest:
            count, precision = len(steps), narrowest.width
    return Fold(layers, steps[:count], channels, precision) if count else None


def _convolution(op: Op, first: int) -> Layer:
    return Layer(op, 1, (2, 3) if isinstance(op, tosa.DepthwiseConv2D) else (0,), first)


def _after_groups(op: tosa.Concat, taken: set[Op]) -> Fold | None:
    """TOSA has no grouped convolution, so exporters join the channels of several."""
    layers, channels = [], 0
    for part in op.input1:
        if not isinstance(part.op, tosa.Convolution) or not part.has_one_use or op.axis != part.type.rank - 1:
            return None
        if part.type.shape[-1] < 0:
            return None
        layers.append(_convolution(part.op, channels))
        channels += part.type.shape[-1]
    return _after(layers, op.result, op.axis, taken)


def _after_matmul(op: tosa.MatMul, taken: set[Op]) -> Fold | None:
    """Only a scale is worth it, since a matmul has no bias."""
    for position in (1, 0):
        if op.operands[position].literal is not None or constant_of(op.operands[position], True) is not None:
            fold = _after([Layer(op, position, (position + 1,), 0)], op.result, position + 1, taken)
            return fold if fold is not None and any(isinstance(step.op, tosa.Mul) for step in fold.steps) else None
    return None


def _readers(value: Value, period: Period | None, layers: list[Layer], depth: int) -> bool:
    """Whether all that reads a value are matmuls with weights that sum along its period. They join `layers`."""
    if period is None or depth > MOST_MOVES or not value.is_used:
        return False
    for user, position in value.uses:
        if isinstance(user, tosa.MatMul) and position < 2 and value.type.is_ranked:
            if period not in (UNIFORM, period_along(2 - position, value.type.shape)):
                return False
            if constant_of(user.operands[1 - position], True) is None:
                return False
            layers.append(Layer(user, 1 - position, () if period == UNIFORM else (position + 1,), 0))
        else:
            following = period if widens_floats(user) else period_after(user, period)
            if following is None or not _readers(user.result, following, layers, depth + 1):
                return False
    return True


def _before_matmuls(op: tosa.Mul, taken: set[Op]) -> Fold | None:
    step = None if op in taken else _first_step(op)
    period = None if step is None else _period(step)
    layers: list[Layer] = []
    if step is None or period is None or not _readers(op.result, period, layers, 0):
        return None
    return Fold(layers, [step], period.size, op.type.width)


def _obstacle(layer: Layer, fold: Fold) -> str:
    op, value = layer.op, layer.op.operands[layer.position]
    if isinstance(op, tosa.Convolution) and (
        not is_readable(op.bias.literal) or op.bias.type.element != op.type.element
    ):
        return "its bias is not a readable constant"
    if not any(
        isinstance(step.op, tosa.Mul) or (isinstance(step.op, tosa.Sub) and step.position) for step in fold.steps
    ):
        return ""
    weights = constant_of(value, True)
    if weights is None or weights.literal.type is None or weights.literal.type.element not in FLOATS:
        return "its weights are not a readable constant of floats"
    if weights.literal.type.width < fold.precision:
        return "its weights are less precise than its result"
    if not weights.is_cheap:
        return "its large weights have other users, so the file would grow"
    if weights.literal.splat is not None and (value.type.count or 0) > 64 * COMPUTE_LIMIT:
        return "its weights are a huge splat, so the file would grow"
    channels = math.prod([value.type.shape[axis] for axis in layer.axes])
    if channels != (op.type.shape[-1] if isinstance(op, tosa.Convolution) else fold.channels):
        return "its weights do not match its channels"
    return ""


def refusal(obstacle: str) -> str:
    return f"does not take in the scale and shift beside it: {obstacle}"


def plan_scales(root: Op) -> tuple[list[Fold], Remarks]:
    """Each step is in one fold at most."""
    folds: list[Fold] = []
    remarks: Remarks = {}
    taken: set[Op] = set()
    for op in own_ops(root, tosa.Operator):
        fold = None
        if isinstance(op, tosa.Convolution):
            fold = _after([_convolution(op, 0)], op.result, op.type.rank - 1, taken)
        elif isinstance(op, tosa.MatMul):
            fold = _after_matmul(op, taken)
        elif isinstance(op, tosa.Concat):
            fold = _after_groups(op, taken)
        elif isinstance(op, tosa.Mul):
            fold = _before_matmuls(op, taken)
        if fold is not None:
            obstacles = {layer.op: refusal(why) for layer in fold.layers if (why := _obstacle(layer, fold))}
            remarks.update(obstacles)
            if not obstacles:
                folds.append(fold)
                taken.update([step.op for step in fold.steps])
    return folds, remarks


def plan_chains(root: Op) -> list[list[Step]]:
    """The chains of steps that may be longer than a `mul` and an `add` need to be."""
    chains: list[list[Step]] = []
    seen: set[Op] = set()
    for op in own_ops(root, tosa.Lanewise):
        if op in seen or not isinstance(op, (tosa.Add, tosa.Sub, tosa.Mul)):
            continue
        chain, step = [], _first_step(op)
        while step is not None and step.op not in seen:
            chain.append(step)
            seen.add(step.op)
            step = _step(only_user(step.op.result), step.op.result)
        products = len([step for step in chain if isinstance(step.op, tosa.Mul)])
        if products > 1 or len(chain) - products > 1:
            chains.append(chain)
    return chains
