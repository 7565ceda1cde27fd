"""`tosa-multi-reduce-to-linalg`: each chain of TOSA reductions becomes one `linalg.generic`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from rewright.dialects import arith, linalg, tensor, tosa
from rewright.ir import DYNAMIC, Op, Type, Value, at_end, f32, f64, tensor_type
from rewright.rewrite import Scope, define_pass
from rewright.staging import Replacement, require, rule

UNIT = -1
"""Stands for a dimension of size 1 that is none of the source's."""


class Chain(NamedTuple):
    """What a run of reductions does to its source."""

    source: Value
    axes: Sequence[int]
    """For each dimension of the result, the source's that it is, or `UNIT`. The source's others are reduced."""


def _obstacle(op: tosa.Reduction) -> str:
    """Why arith and linalg cannot express this reduction, or an empty string."""
    type = op.input.type
    if not type.is_ranked:
        return "its input has no rank"
    if type.encoding is not None or op.type.encoding is not None:
        return "its tensors have an encoding"
    if isinstance(op, (tosa.ReduceAll, tosa.ReduceAny)):
        return "" if type.element.is_signless else f"arith has no logic on {type.element}"
    return "" if type.element.is_signless or type.element.is_float else f"arith does not compute on {type.element}"


def _ignores_nan(op: Op) -> bool:
    return isinstance(op, tosa.ExtremeReduction) and op.type.element.is_float and op.nan_mode == "IGNORE"


def _moves_only_units(op: tosa.Reshape) -> bool:
    source, target = op.input1.type, op.type
    sizes = [size for size in source.shape if size != 1]
    # With two dynamic sizes, the same types could hide another split of the elements.
    return (
        target.is_ranked
        and target.encoding is None
        and source.is_ranked
        and sizes == [size for size in target.shape if size != 1]
        and sizes.count(DYNAMIC) <= 1
    )


def _sole_user(op: Op) -> Op | None:
    """Another block's op does not count: merging into it could repeat the work in a loop."""
    if not op.result.has_one_use:
        return None
    user = op.result.users[0]
    return user if user.block == op.block else None


def _continues(link: tosa.Reduction) -> bool:
    """Whether another link of the same chain follows."""
    user = _sole_user(link)
    while isinstance(user, tosa.Reshape) and _moves_only_units(user):
        user = _sole_user(user)
    if not isinstance(user, tosa.Reduction) or type(user) is not type(link) or _obstacle(link) or _obstacle(user):
        return False
    shape = list(link.input.type.shape)
    shape[link.axis] = 1
    return list(link.type.shape) == shape and _ignores_nan(link) == _ignores_nan(user)


def _chain_up_to(last: tosa.Reduction) -> Chain:
    steps: list[Op] = [last]
    length = 1
    while (op := steps[-1].operands[0].op) is not None and _sole_user(op) is not None:
        if isinstance(op, tosa.Reduction) and _continues(op):
            length = len(steps) + 1
        elif not isinstance(op, tosa.Reshape) or not _moves_only_units(op):
            break
        steps.append(op)
    source = steps[length - 1].operands[0]
    axes = list(range(source.type.rank))
    for step in reversed(steps[:length]):
        if isinstance(step, tosa.Reduction):
            axes[step.axis] = UNIT
        else:
            others = [axis for axis, size in zip(axes, step.operands[0].type.shape) if size != 1]
            axes = [UNIT if size == 1 else others.pop(0) for size in step.type.shape]
    return Chain(source, axes)


def _accumulator(op: tosa.Reduction, wide: bool) -> Type:
    element = op.type.element
    if not element.is_float:
        return element
    if isinstance(op, tosa.ExtremeReduction):
        # The 8-bit floats may have no infinity to start from.
        return f32 if element.width < 16 else element
    return f64 if wide and element.width < 64 else f32 if element.width < 32 else element


def _identity(op: tosa.Reduction, type: Type) -> float:
    if not isinstance(op, tosa.ExtremeReduction):
        return -1 if isinstance(op, tosa.ReduceAll) else 1 if isinstance(op, tosa.ReduceProduct) else 0
    if not type.is_float:
        return arith.signed_min(type.width) if op.greatest else arith.signed_max(type.width)
    # NaN gives way to any number, and stays only where there is none.
    return math.nan if _ignores_nan(op) else -math.inf if op.greatest else math.inf


def _combiner(op: tosa.Reduction) -> type[Op]:
    floats = op.type.element.is_float
    if isinstance(op, tosa.ReduceSum):
        return arith.AddF if floats else arith.AddI
    if isinstance(op, tosa.ReduceProduct):
        return arith.MulF if floats else arith.MulI
    if not isinstance(op, tosa.ExtremeReduction):
        return arith.AndI if isinstance(op, tosa.ReduceAll) else arith.OrI
    if not floats:
        return arith.MaxSI if op.greatest else arith.MinSI
    if _ignores_nan(op):
        return arith.MaxNumF if op.greatest else arith.MinNumF
    return arith.MaximumF if op.greatest else arith.MinimumF


def _loop_over(source: Value, kept: Sequence[int], destination: Value) -> linalg.Generic:
    """A generic with an empty body, which reduces the dimensions that are not kept."""
    rank = source.type.rank
    maps = [linalg.projection(rank, range(rank)), linalg.projection(rank, kept)]
    kinds = [linalg.PARALLEL if axis in kept else linalg.REDUCTION for axis in range(rank)]
    return linalg.Generic([source], [destination], maps, kinds, type=destination.type)


def _reduce(op: tosa.Reduction, source: Value, kept: Sequence[int], empty: Value) -> Value:
    type = empty.type.element
    start = linalg.Fill([arith.constant(_identity(op, type), type)], [empty], type=empty.type).complete()
    loop = _loop_over(source, kept, start.result)
    body = loop.add_body()
    element, total = body.arguments
    with at_end(body):
        if element.type != type:
            element = arith.ExtF(element, type=type).result
        linalg.Yield([_combiner(op)(element, total).result])
    return loop.result


def _round(totals: Value, empty: Value) -> Value:
    loop = _loop_over(totals, range(totals.type.rank), empty)
    body = loop.add_body()
    with at_end(body):
        linalg.Yield([arith.TruncF(body.arguments[0], type=empty.type.element).result])
    return loop.result


def _groups(axes: Sequence[int]) -> list[list[int]]:
    """A unit dimension goes with the next kept one, and trailing ones with the last."""
    groups: list[list[int]] = []
    units: list[int] = []
    for position, axis in enumerate(axes):
        units.append(position)
        if axis != UNIT:
            groups.append(units)
            units = []
    if groups:
        groups[-1].extend(units)
    return groups


@rule
def lower_reduction_chain(op: tosa.Reduction, wide_accumulator: bool) -> Replacement:
    """reduce(reduce(x, a), b) = expand_shape(generic(x, fill(identity, empty)))"""
    require(not _obstacle(op) and not _continues(op))
    source, axes = _chain_up_to(op)
    sizes, element = source.type.shape, op.type.element
    kept = [axis for axis in axes if axis != UNIT]
    kept_shape = [sizes[axis] for axis in kept]
    dynamic = [tensor.dimension(source, axis) for axis in kept if sizes[axis] == DYNAMIC]
    accumulator = _accumulator(op, wide_accumulator)
    result = _reduce(op, source, kept, tensor.Empty(dynamic, type=tensor_type(kept_shape, accumulator)).result)
    if accumulator != element:
        result = _round(result, tensor.Empty(dynamic, type=tensor_type(kept_shape, element)).result)
    shape = [1 if axis == UNIT else sizes[axis] for axis in axes]
    expanded = tensor.ExpandShape(result, _groups(axes), dynamic, shape, type=tensor_type(shape, element))
    return expanded if expanded.type == op.type else tensor.Cast(expanded, type=op.type)


@define_pass("tosa-multi-reduce-to-linalg", rules=(lower_reduction_chain,), reassociates=True)
def tosa_multi_reduce_to_linalg(scope: Scope, *, wide_accumulator: bool = False) -> None:
    """Turns each chain of TOSA reductions into one linalg.generic, which reorders float sums and products.

    With `wide-accumulator` those are accumulated in f64.
    """
    scope.apply([lower_reduction_chain], wide_accumulator=wide_accumulator)
    for op in scope.walk(tosa.Reduction):
        op.remark(f"'{op.name}' is left as it is, since {_obstacle(op)}")
