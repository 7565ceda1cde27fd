"""Brings a map and its operands to a normal form, without changing a result even where sums and products wrap."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rewright.define import ConstantLike, Isolated
from rewright.dialects import arith
from rewright.dialects.affine.control import For
from rewright.dialects.affine.expressions import LEAVES, compute, input_position
from rewright.dialects.affine.indices import Apply
from rewright.dialects.affine.operands import is_only_dim, is_top_level
from rewright.ir import DYNAMIC, AffineExpr, AffineMap, Value, affine_constant, affine_dim, affine_map, affine_symbol

_LARGEST_COMPOSITION = 100
"""In operators. Composing a chain of maps that each use their input twice would double the size at every link."""
_NO_WRAP = 1 << 62
_TAKEN_IN = (ConstantLike, Apply)
_REMEMBERED = 4096
"""A real program has thousands of ops on a handful of maps, so the algebra is kept apart from the IR, and cached."""

Limits = tuple[int, ...]
"""A bound on the absolute value of each dimension. `_NO_WRAP` stands for unknown."""

Terms = dict[AffineExpr, int]
"""A sum: the factor of each part that is neither a sum nor a multiple. The constant is a multiple of 1."""


class _Inputs(NamedTuple):
    """The operands of the map that is being made."""

    dims: list[Value]
    symbols: list[Value]

    def leaf(self, value: Value, as_symbol: bool) -> AffineExpr:
        if (number := value.splat) is not None and number != DYNAMIC:
            return affine_constant(number)
        as_symbol = as_symbol or is_top_level(value)
        values = self.symbols if as_symbol else self.dims
        if value not in values:
            values.append(value)
        return affine_symbol(values.index(value)) if as_symbol else affine_dim(values.index(value))

    def limits(self, map: AffineMap) -> Limits:
        """Only a map that divides has a use for them, and without them more ops share one answer."""
        return tuple([_limit(value) for value in self.dims]) if _divides(map) else ()


def _limit(value: Value) -> int:
    if value.op is None and value.index == 0 and isinstance(loop := value.block.parent, For):
        first, limit, _ = loop.bounds()
        if isinstance(first, int) and isinstance(limit, int):
            return max(1, abs(first), abs(limit))
    return _NO_WRAP


@lru_cache(maxsize=_REMEMBERED)
def _divides(map: AffineMap) -> bool:
    return any(part.kind in ("mod", "floordiv", "ceildiv") for expr in map.results for part in expr.parts)


def _has_dims(expr: AffineExpr) -> bool:
    return any(part.kind == "dim" for part in expr.parts)


def _at_least_one(number: int) -> int:
    return max(1, abs(number))


def _combined_limit(kind: str, lhs: int, rhs: int) -> int:
    return min(_NO_WRAP, lhs + rhs if kind == "add" else lhs * rhs if kind == "mul" else max(lhs, rhs))


def _cannot_wrap(expr: AffineExpr, limits: Limits) -> bool:
    """Whether an expression and all its parts stay far from the ends of 64 bits."""
    if any(part.kind == "symbol_ref" or (part.kind == "dim" and part.value >= len(limits)) for part in expr.parts):
        return False
    return expr.fold(len(limits), limits, _combined_limit, _at_least_one) < _NO_WRAP


def _divide(kind: str, lhs: AffineExpr, rhs: AffineExpr, limits: Limits) -> AffineExpr | None:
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
    return result if survives_wrapping or _cannot_wrap(lhs, limits) else None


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


def _rewrite(expr: AffineExpr, dims: int, leaves: Sequence[AffineExpr], limits: Limits) -> AffineExpr | None:
    """An expression on other leaves. None if that would not be affine, or could give another value."""
    if expr.kind in LEAVES:
        return expr if expr.kind == "constant" else leaves[input_position(expr, dims)]
    summands = []
    while expr.kind == "add":
        summands.append(expr.rhs)
        expr = expr.lhs
    if summands:
        parts = [_rewrite(part, dims, leaves, limits) for part in [expr, *reversed(summands)]]
        return None if None in parts else _sum([part for part in parts if part is not None])
    lhs, rhs = _rewrite(expr.lhs, dims, leaves, limits), _rewrite(expr.rhs, dims, leaves, limits)
    if lhs is None or rhs is None:
        return None
    if expr.kind != "mul":
        return _divide(expr.kind, lhs, rhs, limits)
    if lhs.kind == "constant" and rhs.kind == "constant":
        return affine_constant(compute("mul", lhs.value, rhs.value) or 0)
    return None if _has_dims(rhs) and _has_dims(lhs) else _sum([lhs * rhs])


@lru_cache(maxsize=_REMEMBERED)
def _rewritten(map: AffineMap, leaves: tuple[AffineExpr, ...], limits: Limits) -> tuple[AffineExpr, ...] | None:
    results = [_rewrite(expr, map.dims, leaves, limits) for expr in map.results]
    return None if None in results else tuple([expr for expr in results if expr is not None])


def _leaves(
    map: AffineMap, operands: Sequence[Value], inputs: _Inputs, symbols: Sequence[Value], compose: bool
) -> tuple[AffineExpr, ...] | None:
    """What each operand of a map is on `inputs`. Those among `symbols` must stay symbols."""
    dims, leaves = map.dims, []
    for value in operands if dims == len(operands) else [*operands[dims:], *operands[:dims]]:
        as_symbol = value in symbols
        source = value.op if compose else None
        if isinstance(source, Apply) and not (as_symbol and any(is_only_dim(v) for v in source.operands)):
            inner, given = source.map, source.operands
            below = _leaves(inner, given, inputs, given if as_symbol else given[inner.dims :], False)
            if below is None or (results := _rewritten(inner, below, inputs.limits(inner))) is None:
                return None
            leaves.append(results[0])
        else:
            leaves.append(inputs.leaf(value, as_symbol))
    split = len(operands) - dims
    return (*leaves[split:], *leaves[:split]) if split else tuple(leaves)


def _renumbered(kind: str, parts: Sequence[AffineExpr]) -> tuple[tuple[int, ...], list[AffineExpr]]:
    """The positions of the dimensions or symbols that are used, and the new leaf for each old one."""
    used = sorted({part.value for part in parts if part.kind == kind})
    leaves = [affine_constant(0) for _ in range(max(used, default=-1) + 1)]
    for new, old in enumerate(used):
        leaves[old] = affine_dim(new) if kind == "dim" else affine_symbol(new)
    return tuple(used), leaves


@lru_cache(maxsize=_REMEMBERED)
def _normal_form(
    map: AffineMap, leaves: tuple[AffineExpr, ...], limits: Limits, is_composed: bool
) -> tuple[AffineMap, tuple[int, ...], tuple[int, ...]] | None:
    """A map on other leaves, with the positions of the dimensions and of the symbols that it still needs."""
    results = _rewritten(map, leaves, limits)
    parts = [part for expr in results or () for part in expr.parts]
    # MLIR cannot read the least integer in an expression.
    if results is None or (is_composed and len(parts) > 2 * _LARGEST_COMPOSITION) or affine_constant(DYNAMIC) in parts:
        return None
    (dims, dim_leaves), (symbols, symbol_leaves) = _renumbered("dim", parts), _renumbered("symbol_ref", parts)
    exprs = [expr.substitute(dim_leaves, symbol_leaves) for expr in results]
    return affine_map(len(dims), len(symbols), exprs), dims, symbols


@lru_cache(maxsize=_REMEMBERED)
def _with_numbers(map: AffineMap, numbers: tuple[int | None, ...]) -> tuple[AffineMap, tuple[int, ...]] | None:
    """A map that has taken in the operands that are numbers, and the positions of the others that it still needs."""
    leaves = [*[affine_dim(at) for at in range(map.dims)], *[affine_symbol(at) for at in range(map.symbols)]]
    for position, number in enumerate(numbers):
        if number is not None and number != DYNAMIC:
            leaves[position] = affine_constant(number)
    normal = _normal_form(map, tuple(leaves), (), False)
    return None if normal is None else (normal[0], (*normal[1], *[map.dims + at for at in normal[2]]))


@lru_cache(maxsize=_REMEMBERED)
def _is_normal(map: AffineMap) -> bool:
    """Whether a map stays as it is on any operands that it cannot take in."""
    normal = _with_numbers(map, ())
    return normal is not None and normal[0] == map


def _are_opaque(operands: Sequence[Value], dims: int) -> bool:
    """Whether the operands are all different, neither constants nor applies, and in the right roles."""
    for value in operands:
        if isinstance(value.op, _TAKEN_IN):
            return False
    for value in operands if dims == len(operands) else operands[:dims]:
        if isinstance(value.block.parent, Isolated):
            return False
    return len(operands) < 2 or len(set(operands)) == len(operands)


def simplified(
    map: AffineMap, operands: Sequence[Value], demote: bool = False
) -> tuple[AffineMap, Sequence[Value]] | None:
    """An equal map that has taken in its constant operands and the `affine.apply`s that feed it, or else None.

    Repeated and unused operands go, and those defined outside all loops become symbols. With `demote`, symbols
    that have come to depend on a loop's counter become dimensions.
    """
    if not demote:
        if _are_opaque(operands, map.dims) and _is_normal(map):
            return None
        # Most often a counter has become a constant, and there is nothing else to do.
        if (shorter := _with_numbers(map, tuple([value.splat for value in operands]))) is not None:
            rest = [operands[position] for position in shorter[1]]
            if _are_opaque(rest, shorter[0].dims):
                return None if shorter[0] == map and len(rest) == len(operands) else (shorter[0], rest)
    symbols: Sequence[Value] = operands[map.dims :]
    if demote:
        symbols = [value for value in symbols if not is_only_dim(value)]
    for compose in (True, False) if any(isinstance(value.op, Apply) for value in operands) else (False,):
        inputs = _Inputs([], [])
        leaves = _leaves(map, operands, inputs, symbols, compose)
        normal = None if leaves is None else _normal_form(map, leaves, inputs.limits(map), compose)
        if normal is not None:
            new, kept_dims, kept_symbols = normal
            kept = [inputs.dims[at] for at in kept_dims] + [inputs.symbols[at] for at in kept_symbols]
            return None if new == map and kept == list(operands) else (new, kept)
    return None
