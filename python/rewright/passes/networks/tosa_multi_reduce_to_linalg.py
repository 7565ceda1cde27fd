"""`tosa-multi-reduce-to-linalg`: each chain of TOSA reductions becomes one `linalg.generic`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rewright.dialects import arith, linalg, tensor, tosa
from rewright.ir import DYNAMIC, Attribute, Op, Type, Value, at_end, attribute, f32, f64, number, tensor_type
from rewright.rewrite import Scope, define_pass
from rewright.staging import Replacement, require, rule

UNIT = -1
"""Stands for a dimension of size 1 that is none of the source's."""

Kind = type
"""The class of a reduction."""


# What depends only on types is cached, since a network has many reductions and few shapes.
@lru_cache
def _obstacle(kind: Kind, source: Type, result: Type) -> str:
    """Why arith and linalg cannot express such a reduction, or an empty string."""
    if not source.is_ranked:
        return "its input has no rank"
    if source.encoding is not None or result.encoding is not None:
        return "its tensors have an encoding"
    element = source.element
    if element.is_signless or (element.is_float and kind not in (tosa.ReduceAll, tosa.ReduceAny)):
        return ""
    return f"arith has no such operation on {element}"


@lru_cache
def _can_continue(kind: Kind, source: Type, axis: int, result: Type) -> bool:
    """Whether the result's type says exactly what the source's does, so that its axes can be traced back."""
    return not _obstacle(kind, source, result) and result.shape == (*source.shape[:axis], 1, *source.shape[axis + 1 :])


@lru_cache
def _moves_only_units(source: Type, result: Type) -> bool:
    if not source.is_ranked or not result.is_ranked or result.encoding is not None:
        return False
    sizes = [size for size in source.shape if size != 1]
    # With two dynamic sizes, the same types could hide another split of the elements.
    return sizes == [size for size in result.shape if size != 1] and sizes.count(DYNAMIC) <= 1


def _ignores_nan(op: Op) -> bool:
    return isinstance(op, tosa.ExtremeReduction) and op.nan_mode == "IGNORE" and op.type.element.is_float


def _next_link(link: tosa.Reduction) -> Op | None:
    """The next reduction of the same chain. One in another block is not, since that might be a loop's."""
    value = link.result
    kind: Kind = type(link)
    while value.has_one_use:
        user = value.users[0]
        if type(user) is type(link):
            agree = user.block == link.block and _ignores_nan(user) == _ignores_nan(link)
            traceable = _can_continue(kind, link.input.type, link.axis, link.type)
            return user if agree and traceable and not _obstacle(kind, value.type, user.type) else None
        if not isinstance(user, tosa.Reshape) or not _moves_only_units(value.type, user.type):
            break
        value = user.result
    return None


def _steps_up_to(last: tosa.Reduction) -> list[Op]:
    """The links of a chain and the reshapes between them, from the last to the first."""
    steps: list[Op] = [last]
    length = 1
    op = last.input.op
    while op is not None:
        if isinstance(op, tosa.Reduction) and _next_link(op) is not None:
            length = len(steps) + 1
        elif not isinstance(op, tosa.Reshape) or not op.result.has_one_use:
            break
        steps.append(op)
        op = op.operands[0].op
    return steps[:length]


def _trace_axes(steps: Sequence[Op], rank: int) -> tuple[int, ...]:
    """For each dimension of a chain's result, the source's that it is, or `UNIT`. The others are reduced."""
    axes = list(range(rank))
    for step in reversed(steps):
        if isinstance(step, tosa.Reduction):
            axes[step.axis] = UNIT
        else:
            others = [axis for axis, size in zip(axes, step.operands[0].type.shape) if size != 1]
            axes = [UNIT if size == 1 else others.pop(0) for size in step.type.shape]
    return tuple(axes)


def _accumulator(kind: Kind, element: Type, wide: bool) -> Type:
    if not element.is_float:
        return element
    if issubclass(kind, tosa.ExtremeReduction):
        # The 8-bit floats may have no infinity to start from.
        return f32 if element.width < 16 else element
    return f64 if wide and element.width < 64 else f32 if element.width < 32 else element


def _monoid(kind: Kind, type: Type, ignores_nan: bool) -> tuple[type[Op], float]:
    """The op that combines two elements, and its identity."""
    greatest = kind is tosa.ReduceMax
    if kind is tosa.ReduceSum:
        return arith.AddF if type.is_float else arith.AddI, 0
    if kind is tosa.ReduceProduct:
        return arith.MulF if type.is_float else arith.MulI, 1
    if kind in (tosa.ReduceAll, tosa.ReduceAny):
        return (arith.AndI, -1) if kind is tosa.ReduceAll else (arith.OrI, 0)
    if not type.is_float:
        return (arith.MaxSI, arith.signed_min(type.width)) if greatest else (arith.MinSI, arith.signed_max(type.width))
    if ignores_nan:
        # NaN gives way to any number, and stays only where there is none.
        return arith.MaxNumF if greatest else arith.MinNumF, math.nan
    return (arith.MaximumF, -math.inf) if greatest else (arith.MinimumF, math.inf)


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


class Loops(NamedTuple):
    """The attributes of a generic with one input."""

    maps: Attribute
    kinds: Attribute


def _loops(rank: int, kept: Sequence[int]) -> Loops:
    maps = [linalg.projection(rank, range(rank)), linalg.projection(rank, kept)]
    kinds = [linalg.PARALLEL if axis in kept else linalg.REDUCTION for axis in range(rank)]
    return Loops(attribute(maps), attribute(kinds))


class Plan(NamedTuple):
    """All that the lowering of a chain needs, beside its source."""

    combiner: type[Op]
    identity: Attribute
    loops: Loops
    dynamic_axes: tuple[int, ...]
    totals: Type
    groups: Attribute
    expanded: Type


@lru_cache
def _plan(kind: Kind, ignores_nan: bool, source: Type, axes: tuple[int, ...], wide: bool) -> Plan:
    sizes, kept = source.shape, [axis for axis in axes if axis != UNIT]
    accumulator = _accumulator(kind, source.element, wide)
    combiner, identity = _monoid(kind, accumulator, ignores_nan)
    return Plan(
        combiner=combiner,
        identity=number(identity, accumulator),
        loops=_loops(source.rank, kept),
        dynamic_axes=tuple(axis for axis in kept if sizes[axis] == DYNAMIC),
        totals=tensor_type([sizes[axis] for axis in kept], accumulator),
        groups=attribute(_groups(axes)),
        expanded=source.with_shape([1 if axis == UNIT else sizes[axis] for axis in axes]),
    )


def _reduce(source: Value, plan: Plan, sizes: Sequence[Value]) -> Value:
    type = plan.totals
    start = linalg.fill(arith.Constant(plan.identity, type=type.element).result, tensor.Empty(sizes, type=type).result)
    loop = linalg.Generic(source, start, plan.loops.maps, plan.loops.kinds, type=type)
    body = loop.body.add_block((source.type.element, type.element))
    element, total = body.arguments
    with at_end(body):
        if element.type != total.type:
            element = arith.ExtF(element, type=total.type).result
        linalg.Yield(plan.combiner(element, total))
    return loop.result


def _round(totals: Value, element: Type, sizes: Sequence[Value]) -> Value:
    type = totals.type.with_element(element)
    maps, kinds = _loops(type.rank, range(type.rank))
    loop = linalg.Generic(totals, tensor.Empty(sizes, type=type), maps, kinds, type=type)
    body = loop.add_body()
    with at_end(body):
        linalg.Yield(arith.TruncF(body.arguments[0], type=element))
    return loop.result


@rule
def lower_reduction_chain(op: tosa.Reduction, wide_accumulator: bool) -> Replacement:
    """reduce(reduce(x, a), b) = expand_shape(generic(x, fill(identity, empty)))"""
    kind: Kind = type(op)
    require(_next_link(op) is None and not _obstacle(kind, op.input.type, op.type))
    steps = _steps_up_to(op)
    source = steps[-1].operands[0]
    plan = _plan(kind, _ignores_nan(op), source.type, _trace_axes(steps, source.type.rank), wide_accumulator)
    sizes = [tensor.dimension(source, axis) for axis in plan.dynamic_axes]
    totals, expanded = _reduce(source, plan, sizes), plan.expanded
    if totals.type.element != expanded.element:
        totals = _round(totals, expanded.element, sizes)
    result = tensor.ExpandShape(totals, plan.groups, sizes, expanded.shape, type=expanded)
    return result if expanded == op.type else tensor.Cast(result, type=op.type)


@define_pass("tosa-multi-reduce-to-linalg", rules=(lower_reduction_chain,), reassociates=True)
def tosa_multi_reduce_to_linalg(scope: Scope, *, wide_accumulator: bool = False) -> None:
    """Turns each chain of TOSA reductions into one linalg.generic, which reorders float sums and products.

    With `wide-accumulator` those are accumulated in f64.
    """
    scope.apply([lower_reduction_chain], wide_accumulator=wide_accumulator)
    for op in scope.walk(tosa.Reduction):
        kind: Kind = type(op)
        op.remark(f"'{op.name}' is left as it is, since {_obstacle(kind, op.input.type, op.type)}")
