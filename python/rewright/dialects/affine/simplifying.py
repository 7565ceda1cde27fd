"""Brings a map and its operands to a normal form, without changing a result even where sums and products wrap."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rewright.dialects import arith
from rewright.dialects.affine.control import For
from rewright.dialects.affine.expressions import LEAVES, compute, input_position
from rewright.dialects.affine.indices import Apply
from rewright.dialects.affine.operands import is_only_dim, is_top_level
from rewright.ir import DYNAMIC, AffineExpr, AffineMap, Value, affine_constant, affine_dim, affine_map, affine_symbol

_LARGEST_COMPOSITION = 100
"""In operators. Composing a chain of maps that each use their input twice would double the size at every link."""
_NO_WRAP = 1 << 62

Terms = dict[AffineExpr, int]
"""A sum: the factor of each part that is neither a sum nor a multiple. The constant is a multiple of 1."""


class _Inputs(NamedTuple):
    """The operands of the map that is being made."""

    dims: list[Value]
    symbols: list[Value]

    def value(self, leaf: AffineExpr) -> Value | None:
        values = self.dims if leaf.kind == "dim" else self.symbols
        return values[int(leaf.value)] if values else None

    def leaf(self, value: Value, as_symbol: bool) -> AffineExpr:
        if value.splat is not None and value.splat != DYNAMIC:
            return affine_constant(value.splat)
        as_symbol = as_symbol or is_top_level(value)
        values = self.symbols if as_symbol else self.dims
        if value not in values:
            values.append(value)
        return affine_symbol(values.index(value)) if as_symbol else affine_dim(values.index(value))


def _nodes(exprs: Sequence[AffineExpr]) -> list[AffineExpr]:
    nodes = list(exprs)
    position = 0
    while position < len(nodes):
        if nodes[position].kind not in LEAVES:
            nodes += [nodes[position].lhs, nodes[position].rhs]
        position += 1
    return nodes


def _has_dims(expr: AffineExpr) -> bool:
    return any(node.kind == "dim" for node in _nodes([expr]))


def _magnitude(expr: AffineExpr, inputs: _Inputs) -> int:
    """A bound on the absolute value of an expression and of all its parts. `_NO_WRAP` stands for unknown."""
    if expr.kind == "constant":
        return max(1, abs(int(expr.value)))
    if expr.kind not in LEAVES:
        lhs, rhs = _magnitude(expr.lhs, inputs), _magnitude(expr.rhs, inputs)
        return min(_NO_WRAP, lhs + rhs if expr.kind == "add" else lhs * rhs if expr.kind == "mul" else max(lhs, rhs))
    value = inputs.value(expr)
    if value is not None and value.op is None and value.index == 0 and isinstance(loop := value.block.parent, For):
        first, limit, _ = loop.bounds()
        if isinstance(first, int) and isinstance(limit, int):
            return max(1, abs(first), abs(limit))
    return _NO_WRAP


def _divide(kind: str, lhs: AffineExpr, rhs: AffineExpr, inputs: _Inputs) -> AffineExpr | None:
    divisor = int(rhs.value) if rhs.kind == "constant" else None
    if (divisor is not None and divisor <= 0) or _has_dims(rhs):
        return None
    if divisor is not None and lhs.kind == "constant":
        return affine_constant(compute(kind, lhs.value, divisor) or 0)
    result = lhs % rhs if kind == "mod" else lhs // rhs if kind == "floordiv" else lhs.ceildiv(rhs)
    if divisor is None or divisor == 1 or (result.kind == kind and result.lhs == lhs):
        return result
    # The operators have cancelled a factor, as in `(x * 4) floordiv 4`, which only holds if nothing wraps.
    survives_wrapping = kind == "mod" and divisor & (divisor - 1) == 0
    return result if survives_wrapping or _magnitude(lhs, inputs) < _NO_WRAP else None


def _collect(expr: AffineExpr, factor: int, terms: Terms) -> None:
    if expr.kind == "add":
        _collect(expr.lhs, factor, terms)
        _collect(expr.rhs, factor, terms)
    elif expr.kind == "mul" and expr.rhs.kind == "constant":
        _collect(expr.lhs, factor * expr.rhs.value, terms)
    else:
        part = affine_constant(1) if expr.kind == "constant" else expr
        amount = factor * expr.value if expr.kind == "constant" else factor
        terms[part] = arith.as_signed(terms.get(part, 0) + amount, 64)


def _sum(parts: Sequence[AffineExpr]) -> AffineExpr:
    """The sum with like terms joined: dimensions, symbols, anything else, and then the constant."""
    terms: Terms = {}
    for part in parts:
        _collect(part, 1, terms)
    dims = [affine_dim(position) for position in sorted(part.value for part in terms if part.kind == "dim")]
    symbols = [affine_symbol(position) for position in sorted(p.value for p in terms if p.kind == "symbol_ref")]
    total = affine_constant(0)
    for part in [*dims, *symbols, *[part for part in terms if part.kind not in LEAVES]]:
        total = total + part * terms[part]
    return total + terms.get(affine_constant(1), 0)


def _rewrite(expr: AffineExpr, dims: int, leaves: Sequence[AffineExpr], inputs: _Inputs) -> AffineExpr | None:
    """An expression on other leaves. None if that would not be affine, or could give another value."""
    if expr.kind in LEAVES:
        return expr if expr.kind == "constant" else leaves[input_position(expr, dims)]
    summands = []
    while expr.kind == "add":
        summands.append(expr.rhs)
        expr = expr.lhs
    if summands:
        parts = [_rewrite(part, dims, leaves, inputs) for part in [expr, *reversed(summands)]]
        return None if None in parts else _sum([part for part in parts if part is not None])
    lhs, rhs = _rewrite(expr.lhs, dims, leaves, inputs), _rewrite(expr.rhs, dims, leaves, inputs)
    if lhs is None or rhs is None:
        return None
    if expr.kind != "mul":
        return _divide(expr.kind, lhs, rhs, inputs)
    if lhs.kind == "constant" and rhs.kind == "constant":
        return affine_constant(compute("mul", lhs.value, rhs.value) or 0)
    return None if _has_dims(rhs) and _has_dims(lhs) else _sum([lhs * rhs])


def _substitute(
    map: AffineMap, operands: Sequence[Value], inputs: _Inputs, symbols: Sequence[bool], compose: bool
) -> list[AffineExpr] | None:
    """A map's results on `inputs`. `symbols` tells which operands must stay symbols."""
    leaves = [affine_constant(0) for _ in operands]
    for position in [*range(map.dims, len(operands)), *range(map.dims)]:
        value, as_symbol = operands[position], symbols[position]
        source = value.op
        if compose and isinstance(source, Apply) and not (as_symbol and any(is_only_dim(v) for v in source.operands)):
            inner = [as_symbol or place >= source.map.dims for place in range(len(source.operands))]
            results = _substitute(source.map, source.operands, inputs, inner, False)
            if results is None:
                return None
            leaves[position] = results[0]
        else:
            leaves[position] = inputs.leaf(value, as_symbol)
    rewritten = [_rewrite(expr, map.dims, leaves, inputs) for expr in map.results]
    return None if None in rewritten else [expr for expr in rewritten if expr is not None]


def _renumbered(values: Sequence[Value], kind: str, nodes: set[AffineExpr]) -> tuple[list[Value], list[AffineExpr]]:
    """The values that are used, and the new leaf for each old one."""
    leaf = affine_dim if kind == "dim" else affine_symbol
    used: list[Value] = []
    leaves = []
    for position, value in enumerate(values):
        leaves.append(leaf(len(used)))
        if leaf(position) in nodes:
            used.append(value)
    return used, leaves


@lru_cache
def _is_normal(map: AffineMap) -> bool:
    """Whether a map stays as it is on any operands that it cannot take in."""
    leaves = [*[affine_dim(at) for at in range(map.dims)], *[affine_symbol(at) for at in range(map.symbols)]]
    used = set(_nodes(map.results))
    return all(leaf in used for leaf in leaves) and all(
        _rewrite(expr, map.dims, leaves, _Inputs([], [])) == expr for expr in map.results
    )


def _are_opaque(operands: Sequence[Value], dims: int, demote: bool) -> bool:
    """Whether the operands are all different, neither constants nor applies, and in the right roles."""
    for place, value in enumerate(operands):
        is_misplaced = is_top_level(value) if place < dims else demote and is_only_dim(value)
        if is_misplaced or value.splat is not None or isinstance(value.op, Apply):
            return False
    return len(operands) < 2 or len(set(operands)) == len(operands)


def simplified(
    map: AffineMap, operands: Sequence[Value], demote: bool = False
) -> tuple[AffineMap, Sequence[Value]] | None:
    """An equal map that has taken in its constant operands and the `affine.apply`s that feed it, or else None.

    Repeated and unused operands go, and those defined outside all loops become symbols. With `demote`, symbols
    that have come to depend on a loop's counter become dimensions.
    """
    if _are_opaque(operands, map.dims, demote) and _is_normal(map):
        return None
    symbols = [place >= map.dims and not (demote and is_only_dim(value)) for place, value in enumerate(operands)]
    for compose in (True, False) if any(isinstance(value.op, Apply) for value in operands) else (False,):
        inputs = _Inputs([], [])
        results = _substitute(map, operands, inputs, symbols, compose)
        if results is None:
            continue
        nodes = _nodes(results)
        # MLIR cannot read the least integer in an expression.
        if (compose and len(nodes) > 2 * _LARGEST_COMPOSITION) or affine_constant(DYNAMIC) in nodes:
            continue
        dims, dim_leaves = _renumbered(inputs.dims, "dim", set(nodes))
        kept, symbol_leaves = _renumbered(inputs.symbols, "symbol_ref", set(nodes))
        new = affine_map(len(dims), len(kept), [expr.substitute(dim_leaves, symbol_leaves) for expr in results])
        return None if new == map and [*dims, *kept] == list(operands) else (new, [*dims, *kept])
    return None
