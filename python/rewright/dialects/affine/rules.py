"""Canonical rules of affine, beside those that it shares with scf."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from rewright.define.directives import split_mixed
from rewright.dialects import _choice_rules, arith  # noqa: F401
from rewright.dialects.affine.access import Access
from rewright.dialects.affine.control import For, If, Parallel
from rewright.dialects.affine.expressions import LEAVES, conditions, evaluate, expand, input_position
from rewright.dialects.affine.indices import Apply, DelinearizeIndex, Extremum, LinearizeIndex, Mapping
from rewright.dialects.affine.operands import is_only_dim
from rewright.dialects.affine.simplifying import simplified
from rewright.ir import AffineExpr, AffineMap, Value, affine_map, affine_set, index
from rewright.staging import Replacement, require, rule


@rule(canonical=True, benefit=2)
def fold_map(op: Mapping) -> Replacement:
    """A map of constants is a constant, and a map that gives one of its operands is that operand."""
    map = op.map
    if numbers := evaluate(map, [value.splat for value in op.operands]):
        return arith.constant(max(numbers) if isinstance(op, Extremum) and op.greatest else min(numbers), index)
    require(len(map.results) == 1 and map.results[0].kind in LEAVES)
    return op.operands[input_position(map.results[0], map.dims)]


@rule(canonical=True)
def simplify_apply(op: Apply) -> Replacement:
    """apply f(apply g(x), 3) = apply h(x), where h(x) = f(g(x), 3)"""
    simpler = simplified(op.map, op.operands)
    return None if simpler is None else Apply(*simpler, attributes=op.attributes)


@rule(canonical=True, repairs=True, benefit=3)
def demote_symbols(op: Apply) -> Replacement:
    """A symbol that has come to depend on a counter is a dimension. If that is not affine, the map is arithmetic."""
    require(op.map.symbols and any(is_only_dim(value) for value in op.operands[op.map.dims :]))
    if simpler := simplified(op.map, op.operands, demote=True):
        return Apply(*simpler, attributes=op.attributes)
    require(op.has_changing_symbol())
    return expand(op.map, op.operands)


@lru_cache
def _without_repeats(map: AffineMap, greatest: bool) -> AffineMap:
    """A map with the same greatest or least result, each result once, and at most one constant."""
    numbers = [expr.value for expr in map.results if expr.kind == "constant"]
    results: list[AffineExpr] = []
    for expr in map.results:
        if expr not in results and (expr.kind != "constant" or expr.value == (max if greatest else min)(numbers)):
            results.append(expr)
    return affine_map(map.dims, map.symbols, results)


def _simplified_extremum(
    map: AffineMap, operands: Sequence[Value], greatest: bool
) -> tuple[AffineMap, Sequence[Value]] | None:
    shorter = _without_repeats(map, greatest)
    return simplified(shorter, operands) or (None if shorter == map else (shorter, operands))


@rule(canonical=True)
def simplify_extremum(op: Extremum) -> Replacement:
    """min(a, a, 3, 5) = min(a, 3), and min(a) = a"""
    if simpler := _simplified_extremum(op.map, op.operands, op.greatest):
        return type(op)(*simpler, attributes=op.attributes)
    require(len(op.map.results) == 1 and not any(is_only_dim(value) for value in op.operands[op.map.dims :]))
    return Apply(op.map, op.operands)


@lru_cache(maxsize=1024)
def _are_numbers(lower: AffineMap, upper: AffineMap) -> bool:
    return all(len(map.results) == 1 and map.results[0].kind == "constant" for map in (lower, upper))


@rule(canonical=True)
def simplify_bounds(op: For) -> Replacement:
    """A loop's bounds take in their constants and applies."""
    require(op.operands or not _are_numbers(op.lower_bound_map, op.upper_bound_map))
    if lower := _simplified_extremum(op.lower_bound_map, op.lower_bound_operands, True):
        op.lower_bound_map = lower[0]
        op.lower_bound_operands = lower[1]
    if upper := _simplified_extremum(op.upper_bound_map, op.upper_bound_operands, False):
        op.upper_bound_map = upper[0]
        op.upper_bound_operands = upper[1]
    return None


@rule(canonical=True)
def simplify_parallel_bounds(op: Parallel) -> Replacement:
    """A parallel loop's bounds take in their constants and applies."""
    split = op.lower_operand_count
    if lower := simplified(op.lower_bounds_map, op.operands[:split]):
        op.lower_bounds_map = lower[0]
        op.operands = [*lower[1], *op.operands[split:]]
    elif upper := simplified(op.upper_bounds_map, op.operands[split:]):
        op.upper_bounds_map = upper[0]
        op.operands = [*op.operands[:split], *upper[1]]
    return None


@rule(canonical=True)
def simplify_condition(op: If) -> Replacement:
    """A condition takes in its constants and applies."""
    if simpler := simplified(conditions(op.condition), op.operands):
        map, equalities = simpler[0], [is_equality for _, is_equality in op.condition.constraints]
        op.condition = affine_set(map.dims, map.symbols, list(zip(map.results, equalities)))
        op.operands = simpler[1]
    return None


@rule(canonical=True)
def simplify_subscripts(op: Access) -> Replacement:
    """Subscripts take in their constants and applies, and need no cast of their memref."""
    if simpler := simplified(op.map, op.indices):
        op.map = simpler[0]
        op.indices = simpler[1]
    cast = op.memref.op
    if cast is not None and cast.name == "memref.cast" and cast.operands[0].type.is_ranked:
        op.memref = cast.operands[0]
    return None


@rule(canonical=True)
def constant_basis(op: DelinearizeIndex | LinearizeIndex) -> Replacement:
    """A basis takes in its constants."""
    require(any((value.splat or 0) > 0 for value in op.dynamic_basis))
    basis = [size.splat if isinstance(size, Value) and (size.splat or 0) > 0 else size for size in op.basis]
    dynamic, static = split_mixed(basis)
    op.dynamic_basis = dynamic
    op.static_basis = static
    return None


@rule(canonical=True)
def fold_delinearize(op: DelinearizeIndex) -> Replacement:
    """The digits of a constant are constants, and delinearize(linearize disjoint xs) = xs"""
    sizes, source = op.inner_basis(len(op.results)), op.linear_index.op
    if len(op.results) == 1:
        return op.linear_index
    if isinstance(source, LinearizeIndex):
        require(source.is_disjoint and len(source.multi_index) == len(op.results))
        require(source.inner_basis(len(op.results)) == sizes)
        return source.multi_index
    rest, digits = op.linear_index.constant(), []
    for size in reversed(sizes):
        if isinstance(size, Value):
            return None
        rest, digit = divmod(rest, size)
        digits.append(digit)
    return [arith.constant(digit, index) for digit in [rest, *reversed(digits)]][: len(op.results)]


@rule(canonical=True)
def fold_linearize(op: LinearizeIndex) -> Replacement:
    """The index of constant digits is a constant, and linearize(delinearize x) = x"""
    digits = op.multi_index
    require(digits)
    sizes, source = op.inner_basis(len(digits)), digits[0].op
    if len(digits) == 1:
        return digits[0]
    if isinstance(source, DelinearizeIndex):
        require(source.results == digits and source.inner_basis(len(digits)) == sizes)
        return source.linear_index
    total = digits[0].constant()
    for digit, size in zip(digits[1:], sizes):
        total = total * (size.constant() if isinstance(size, Value) else size) + digit.constant()
    return arith.constant(total, index)
