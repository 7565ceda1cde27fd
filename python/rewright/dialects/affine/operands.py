"""The operands of affine maps: which values may be dimensions and symbols, and how they are written."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from rewright.define import Isolated, Name, Parser, Printer
from rewright.dialects._structured import parse_names
from rewright.dialects.affine.expressions import INPUTS, input_position
from rewright.ir import (
    DYNAMIC,
    AffineExpr,
    AffineMap,
    AffineSet,
    Invalid,
    Op,
    Value,
    affine_dim,
    affine_map,
    affine_symbol,
    index,
)

_DIM_QUERIES = ("memref.dim", "tensor.dim")
_INDEX_FUNCTIONS = ("affine.apply", "affine.delinearize_index", "affine.linearize_index")
_LONGEST_SEARCH = 64
"""A value that takes more steps than this to trace is trusted, which keeps verification linear."""


def is_top_level(value: Value) -> bool:
    """Whether a value is defined directly in a function, outside all its loops and conditionals."""
    return isinstance(value.block.parent, Isolated)


def is_in_unknown_op(op: Op) -> bool:
    """Whether an op of an unknown dialect, which may start a new scope of symbols, lies between it and its function."""
    holder = op.parent
    while holder is not None and holder.is_registered and not isinstance(holder, Isolated):
        holder = holder.parent
    return holder is not None and not holder.is_registered


class HasCounters(Op):
    """An affine loop."""

    counts_all: ClassVar[bool] = False
    """Whether all arguments of its body are counters, rather than the first."""


def _is_counter(argument: Value) -> bool:
    holder = argument.block.parent
    return isinstance(holder, HasCounters) and (argument.index == 0 or holder.counts_all)


def _size_operands(query: Op) -> Sequence[Value] | None:
    """The values that the answer to a `dim` op depends on, or None if that is not known."""
    shaped, axis = query.operands[0], query.operands[1].splat
    if is_top_level(shaped):
        return ()
    source = shaped.op
    while source is not None and source.name == "memref.cast":
        source = source.operands[0].op
    if source is not None and not source.is_registered:
        return ()
    if source is None or axis is None or source.name not in ("memref.alloc", "memref.view", "memref.subview"):
        return None
    shape = source.type.shape
    if not 0 <= axis < len(shape):
        return None
    position = shape[:axis].count(DYNAMIC)
    sizes: Sequence[Value] = source.get("dynamic_sizes" if source.name == "memref.alloc" else "sizes")
    return sizes[position : position + 1] if shape[axis] == DYNAMIC else ()


def _is_valid(value: Value, as_dim: bool) -> bool:
    if (as_dim and value.op is None and _is_counter(value)) or is_top_level(value):
        return value.type.is_index
    pending = [(value, as_dim)]
    seen = set(pending)
    while pending and len(seen) < _LONGEST_SEARCH:
        value, as_dim = pending.pop()
        op = value.op
        if not value.type.is_index:
            return False
        if is_top_level(value) or (op is None and as_dim and _is_counter(value)):
            continue
        if op is not None and not op.is_registered:
            continue
        if op is None or not op.is_pure:
            return False
        operands = _size_operands(op) if op.name in _DIM_QUERIES else op.operands
        if operands is None:
            return False
        for operand in operands:
            step = (operand, as_dim and op.name in _INDEX_FUNCTIONS)
            if step not in seen:
                seen.add(step)
                pending.append(step)
    return True


def is_valid_symbol(value: Value) -> bool:
    """Whether a value is an index that no loop of its function changes. An unknown op's result may be one."""
    return _is_valid(value, False)


def is_valid_dim(value: Value) -> bool:
    """Whether a value is a symbol, the counter of an affine loop, or an affine function of those."""
    return _is_valid(value, True)


def is_only_dim(value: Value) -> bool:
    return not is_valid_symbol(value) and is_valid_dim(value)


def verify_count(map: AffineMap | AffineSet, operands: Sequence[Value]) -> None:
    if len(operands) != map.dims + map.symbols:
        raise Invalid(f"has {len(operands)} operands for {map.dims} dimensions and {map.symbols} symbols")


def verify_operands(op: Op, map: AffineMap | AffineSet, operands: Sequence[Value]) -> None:
    verify_count(map, operands)
    dims, position = map.dims, -1
    for value in operands:
        position += 1
        is_first_counter = position < dims and value.op is None and value.index == 0
        if is_first_counter and isinstance(value.block.parent, HasCounters):
            continue
        if _is_valid(value, position < dims) or is_in_unknown_op(op):
            continue
        if position < dims:
            raise Invalid(f"cannot use an operand as dimension d{position}: it is not an affine function of counters")
        raise Invalid(f"cannot use an operand as symbol s{position - dims}: it is not fixed in the function")


def parse_operands(p: Parser, map: AffineMap | AffineSet) -> tuple[Value, ...]:
    """`(%dim, ...)[%symbol, ...]`."""
    dims = parse_names(p)
    symbols: tuple[Name, ...] = ()
    if p.accept("["):
        symbols = p.operands()
        p.expect("]")
    if len(dims) != map.dims or len(symbols) != map.symbols:
        p.fail(f"expected {map.dims} dimensions and {map.symbols} symbols, but found {len(dims)} and {len(symbols)}")
    return p.resolve_all([*dims, *symbols], index)


def print_operands(p: Printer, map: AffineMap | AffineSet, operands: Sequence[Value]) -> None:
    p.write(map, "(", operands[: map.dims], ")")
    if map.symbols:
        p.write("[", operands[map.dims :], "]")


def parse_expressions(p: Parser, closing: str, dims: list[Name], symbols: list[Name]) -> list[AffineExpr]:
    """`%i + 1, symbol(%n)`, and the closing token."""
    results: list[AffineExpr] = []
    while not p.accept(closing):
        if results:
            p.expect(",")
        results.append(p.affine_expr(dims, symbols))
    return results


def can_spell(exprs: Sequence[AffineExpr], dims: int, operands: Sequence[Value]) -> bool:
    """Whether MLIR reads these expressions over names. It fails at the second name with the same part before `#`."""
    if not any(value.has_siblings for value in operands):
        return True
    named = [operands[input_position(part, dims)] for expr in exprs for part in expr.parts if part.kind in INPUTS]
    sources = [value.op for value in named if value.has_siblings]
    return len(set(sources)) == len(sources)


def print_expressions(p: Printer, results: Sequence[AffineExpr], dims: int, operands: Sequence[Value]) -> None:
    if len(set(operands)) < len(operands):
        # The reader gives each name one role, so a value that is both must be a symbol throughout.
        roles = {value: affine_dim(at) if at < dims else affine_symbol(at - dims) for at, value in enumerate(operands)}
        merged = [roles[value] for value in operands]
        results = [expr.substitute(merged[:dims], merged[dims:]) for expr in results]
    for position, expr in enumerate(results):
        p.write(", " if position else "")
        p.affine_expr(expr, operands[:dims], operands[dims:])


def parse_subscripts(p: Parser) -> tuple[Name, AffineMap, tuple[Value, ...]]:
    """`%memref[%i + 1, symbol(%n)]`."""
    memref = p.operand()
    p.expect("[")
    dims: list[Name] = []
    symbols: list[Name] = []
    results = parse_expressions(p, "]", dims, symbols)
    return memref, affine_map(len(dims), len(symbols), results), p.resolve_all([*dims, *symbols], index)


def print_subscripts(p: Printer, memref: Value, map: AffineMap, operands: Sequence[Value]) -> None:
    p.write(memref, "[")
    print_expressions(p, map.results, map.dims, operands)
    p.write("]")
