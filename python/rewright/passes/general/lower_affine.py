"""Lowers the affine dialect to scf, arith, memref and vector."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from types import MappingProxyType

from rewright.dialects import affine, arith, memref, scf, ub, vector
from rewright.ir import (
    Attribute,
    Invalid,
    Op,
    Type,
    Value,
    affine_dim,
    affine_map,
    at_end,
    attribute,
    before,
    i1,
    index,
    number,
)
from rewright.rewrite import Scope, convert, define_pass
from rewright.staging import Replacement, require, rule

_REDUCTIONS = MappingProxyType(
    {
        "addf": (arith.AddF, 0.0),
        "mulf": (arith.MulF, 1.0),
        "maximumf": (arith.MaximumF, -math.inf),
        "minimumf": (arith.MinimumF, math.inf),
        "maxnumf": (arith.MaxNumF, math.nan),
        "minnumf": (arith.MinNumF, math.nan),
        "addi": (arith.AddI, 0),
        "muli": (arith.MulI, 1),
        "andi": (arith.AndI, -1),
        "ori": (arith.OrI, 0),
        "xori": (arith.XOrI, 0),
    }
)
"""The op that combines two values, and the value to start from."""

_INHERENT = ("unsignedCmp", "alignment", "nontemporal", "operandSegmentSizes")


def _kept(op: Op) -> Attribute:
    """Its attributes, without those that mean nothing on it but would change what the new op does."""
    attributes = op.attributes
    if not attributes.value:
        return attributes
    return attribute({name: value for name, value in attributes.value.items() if name not in _INHERENT})


def _value(bound: Value | int) -> Value:
    return bound if isinstance(bound, Value) else arith.Constant(_literal(bound), type=index).result


@lru_cache(maxsize=1024)
def _literal(bound: int) -> Attribute:
    return number(bound, index)


def _extremum(values: Sequence[Value], greatest: bool) -> Value:
    best = values[0]
    for value in values[1:]:
        best = (arith.MaxSI(best, value) if greatest else arith.MinSI(best, value)).result
    return best


@rule
def lower_map(op: affine.Apply | affine.Min | affine.Max) -> Replacement:
    """A map is arithmetic on its operands."""
    greatest = isinstance(op, affine.Max)
    if numbers := affine.evaluate(op.map, [value.splat for value in op.operands]):
        return _value(max(numbers) if greatest else min(numbers))
    return _extremum(affine.expand(op.map, op.operands), greatest)


@rule
def lower_yield(op: affine.Yield) -> Replacement:
    """affine.yield = scf.yield, once the op around it is lowered"""
    require(isinstance(op.parent, scf.For | scf.If))
    return scf.Yield(op.operands)


@rule
def lower_for(op: affine.For) -> Replacement:
    """A loop runs from the greatest of its lower bounds to the least of its upper ones."""
    first, limit, step = op.bounds()
    if first is None:
        first = _extremum(affine.expand(op.lower_bound_map, op.lower_bound_operands), True)
    if limit is None:
        limit = _extremum(affine.expand(op.upper_bound_map, op.upper_bound_operands), False)
    types = [value.type for value in op.results]
    return scf.For(_value(first), _value(limit), _value(step), op.inits, type=types, body=op.body, attributes=_kept(op))


@rule
def lower_if(op: affine.If) -> Replacement:
    """A condition holds if all constraints of its set do."""
    set, holds = op.condition, None
    for expr, is_equality in set.constraints:
        [value] = affine.expand(affine_map(set.dims, set.symbols, [expr]), op.operands)
        test = arith.CmpI("eq" if is_equality else "sge", value, arith.constant(0, index)).result
        holds = test if holds is None else arith.AndI(holds, test).result
    return scf.If(
        arith.constant(1, i1) if holds is None else holds,
        type=[value.type for value in op.results],
        then_region=op.then_region,
        else_region=op.else_region,
        attributes=_kept(op),
    )


def _neutral(kind: str, type: Type) -> Value:
    """What a reduction starts from."""
    if kind == "assign":
        is_number = type.is_signless or type.is_index or type.is_float
        return arith.constant(0, type) if is_number else ub.Poison(type=type).result
    if type.is_integer and not type.is_signless:
        raise Invalid(f"'affine.parallel' op cannot be lowered, since arith has no ops that reduce {type}")
    start = arith.constant(_REDUCTIONS[kind][1], type)
    # Some small floats have no infinity, which then turns into a NaN that would swallow every value.
    if kind in ("maximumf", "minimumf") and math.isnan(start.splat):
        raise Invalid(f"'affine.parallel' op cannot be lowered, since {type} has no infinity to start '{kind}' from")
    return start


@rule
def lower_parallel(op: affine.Parallel) -> Replacement:
    """Each reduction starts from its neutral value, and becomes a region that combines two values."""
    kinds, types = op.reduction_kinds, [value.type for value in op.results]
    initial = [_neutral(kind, type) for kind, type in zip(kinds, types)]
    groups = op.bound_groups(affine.expand, op.operands)
    first, limit = [_extremum(lower, True) for lower, _ in groups], [_extremum(upper, False) for _, upper in groups]
    steps = [arith.constant(step, index) for step in op.steps]
    if not steps:
        # A grid without dimensions has one point, and scf needs a counter for it.
        first, limit, steps = [[arith.constant(bound, index)] for bound in (0, 1, 1)]
        op.body.entry.add_argument(index)
    end = op.body.entry.terminator
    with before(end):
        reduce = scf.Reduce(end.operands, reductions=len(kinds))
    end.erase()
    for region, kind, type in zip(reduce.regions, kinds, types):
        lhs, rhs = region.add_block([type, type]).arguments
        with at_end(region.entry):
            scf.ReduceReturn(rhs if kind == "assign" else _REDUCTIONS[kind][0](lhs, rhs))
    return scf.Parallel(first, limit, steps, initial, type=types, body=op.body, attributes=_kept(op))


@rule
def lower_load(op: affine.Load) -> Replacement:
    """affine.load m[f(i)] = memref.load m[j], where j = f(i)"""
    return memref.Load(memref=op.memref, indices=affine.expand(op.map, op.indices), attributes=_kept(op))


@rule
def lower_store(op: affine.Store) -> Replacement:
    """affine.store x, m[f(i)] = memref.store x, m[j], where j = f(i)"""
    indices = affine.expand(op.map, op.indices)
    return memref.Store(value=op.value, memref=op.memref, indices=indices, attributes=_kept(op))


@rule
def lower_vector_load(op: affine.VectorLoad) -> Replacement:
    """affine.vector_load m[f(i)] = vector.load m[j], where j = f(i)"""
    return vector.Load(base=op.memref, indices=affine.expand(op.map, op.indices), type=op.type, attributes=_kept(op))


@rule
def lower_vector_store(op: affine.VectorStore) -> Replacement:
    """affine.vector_store x, m[f(i)] = vector.store x, m[j], where j = f(i)"""
    indices = affine.expand(op.map, op.indices)
    return vector.Store(value_to_store=op.value, base=op.memref, indices=indices, attributes=_kept(op))


@rule
def lower_prefetch(op: affine.Prefetch) -> Replacement:
    """affine.prefetch m[f(i)] = memref.prefetch m[j], where j = f(i)"""
    return memref.Prefetch(
        memref=op.memref,
        indices=affine.expand(op.map, op.indices),
        is_write=op.is_write,
        locality_hint=op.locality_hint,
        is_data_cache=op.is_data_cache,
        attributes=_kept(op),
    )


@rule
def lower_dma(op: affine.DmaStart | affine.DmaWait) -> Replacement:
    """A transfer takes the results of its maps as indices."""
    parts, counts = op.parts()
    places = [[buffer, *affine.expand(map, indices)] for buffer, map, indices in parts]
    if isinstance(op, affine.DmaWait):
        return memref.DmaWait(memref=places[0][0], indices=places[0][1:], num_elements=counts[0])
    source, target, tag = places
    return memref.DmaStart([*source, *target, counts[0], *tag, *counts[1:]])


@rule
def lower_linearize(op: affine.LinearizeIndex) -> Replacement:
    """[a, b, c] by (n, m) = (a * n + b) * m + c"""
    digits = op.multi_index
    total = digits[0] if digits else arith.constant(0, index)
    for digit, size in zip(digits[1:], op.inner_basis(len(digits))):
        total = arith.AddI(arith.MulI(total, _value(size)), digit).result
    return total


@rule
def lower_delinearize(op: affine.DelinearizeIndex) -> Replacement:
    """x into (n, m) = (x floordiv m floordiv n, x floordiv m mod n, x mod m)"""
    rest, digits = op.linear_index, []
    for size in reversed(op.inner_basis(len(op.results))):
        if isinstance(size, int) and size.bit_count() == 1:
            digit, rest = affine.expand(affine_map(1, 0, [affine_dim(0) % size, affine_dim(0) // size]), [rest])
        else:
            quotient = arith.FloorDivSI(rest, _value(size)).result
            digit, rest = arith.SubI(rest, arith.MulI(quotient, _value(size))).result, quotient
        digits.append(digit)
    return [rest, *reversed(digits)][: len(op.results)]


RULES = (
    lower_map,
    lower_yield,
    lower_for,
    lower_if,
    lower_parallel,
    lower_load,
    lower_store,
    lower_vector_load,
    lower_vector_store,
    lower_prefetch,
    lower_dma,
    lower_linearize,
    lower_delinearize,
)


@define_pass("lower-affine", rules=RULES)
def lower_affine(scope: Scope) -> None:
    """Lowers affine loops and conditionals to scf, maps to arith, and accesses to memref and vector."""
    convert(scope, RULES)
