"""What affine maps compute: on numbers, on lanes, and as arith ops.

Sums and products wrap at 64 bits, as they do in machine code. A divisor that is not positive is undefined behaviour.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from rewright.define import Evaluator, Lanes
from rewright.dialects import arith
from rewright.ir import AffineExpr, AffineMap, AffineSet, Value, affine_map, index

INPUTS = ("dim", "symbol_ref")
LEAVES = (*INPUTS, "constant")


def conditions(set: AffineSet) -> AffineMap:
    """The expressions of a set's constraints, as a map."""
    return affine_map(set.dims, set.symbols, [expr for expr, _ in set.constraints])


def input_position(expr: AffineExpr, dims: int) -> int:
    """Where a dimension or a symbol is among the operands of a map."""
    return int(expr.value if expr.kind == "dim" else dims + expr.value)


def compute(kind: str, lhs: int | None, rhs: int | None) -> int | None:
    """One operator on two numbers, or None where that is undefined or one is unknown."""
    if lhs is None or rhs is None:
        return None
    if kind in ("add", "mul"):
        return arith.as_signed(lhs + rhs if kind == "add" else lhs * rhs, 64)
    if rhs <= 0:
        return None
    return lhs % rhs if kind == "mod" else lhs // rhs if kind == "floordiv" else -(-lhs // rhs)


def evaluate(map: AffineMap, inputs: Sequence[int | None]) -> list[int] | None:
    """A map's results for its dimensions and then symbols. None if one is undefined or needs an unknown input."""
    results = []
    for expr in map.results:
        if (result := expr.fold(map.dims, inputs, compute)) is None:
            return None
        results.append(result)
    return results


def run_on_scalars(map: AffineMap, inputs: Sequence[Lanes], run: Evaluator) -> list[int]:
    for value in inputs:
        value.to_int()  # Poison is undefined behaviour even where no result uses it.
    return [
        int(expr.value) if expr.kind == "constant" else run_on_lanes(expr, map.dims, inputs, run).to_int()
        for expr in map.results
    ]


def divide(lhs: Lanes, rhs: Lanes) -> tuple[Lanes, Lanes]:
    """The quotient rounded down, and the remainder that is never negative."""
    rhs = rhs.undefined_if(rhs.lt(1))
    quotient, remainder = lhs.div(rhs, True), lhs.rem(rhs)
    below = remainder.lt(0)
    return below.select(quotient - 1, quotient), below.select(remainder + rhs, remainder)


def run_on_lanes(expr: AffineExpr, dims: int, inputs: Sequence[Lanes], run: Evaluator) -> Lanes:
    return expr.fold(dims, inputs, _combine, lambda number: run.lanes(number, index))


def _combine(kind: str, lhs: Lanes, rhs: Lanes) -> Lanes:
    if kind in ("add", "mul"):
        return lhs + rhs if kind == "add" else lhs * rhs
    quotient, remainder = divide(lhs, rhs)
    if kind == "ceildiv":
        return remainder.eq(0).select(quotient, quotient + 1)
    return remainder if kind == "mod" else quotient


def _as_value(operand: Value | int) -> Value:
    return operand if isinstance(operand, Value) else arith.constant(operand, index)


def _build(kind: str, lhs: Value | int, rhs: Value | int) -> Value | int:
    """Sums and products get no overflow flags, since they wrap."""
    left, right = [side.splat if isinstance(side, Value) else side for side in (lhs, rhs)]
    if (number := compute(kind, left, right)) is not None:
        return number
    x = _as_value(lhs)
    if kind in ("floordiv", "mod") and right is not None and right > 0 and right.bit_count() == 1:
        if kind == "mod":
            return arith.AndI(x, _as_value(right - 1)).result
        return arith.ShRSI(x, _as_value(right.bit_length() - 1)).result
    y = _as_value(rhs)
    if kind in ("add", "mul"):
        return (arith.AddI(x, y) if kind == "add" else arith.MulI(x, y)).result
    # The divisor is positive, so the sign of the remainder tells which way the quotient was rounded.
    remainder = arith.RemSI(x, y).result
    is_off = arith.CmpI("sgt" if kind == "ceildiv" else "slt", remainder, _as_value(0))
    truncated = remainder if kind == "mod" else arith.DivSI(x, y).result
    correction = y if kind == "mod" else _as_value(1 if kind == "ceildiv" else -1)
    return arith.Select(is_off, arith.AddI(truncated, correction), truncated).result


def expand(map: AffineMap, operands: Sequence[Value]) -> list[Value]:
    """Builds a map's results as arith ops."""
    if _is_identity(map):
        return list(operands)
    inputs: Sequence[Value | int] = operands
    return [_as_value(expr.fold(map.dims, inputs, _build)) for expr in map.results]


@lru_cache(maxsize=1024)
def _is_identity(map: AffineMap) -> bool:
    positions = [input_position(expr, map.dims) if expr.kind in INPUTS else -1 for expr in map.results]
    return positions == list(range(map.dims + map.symbols))
