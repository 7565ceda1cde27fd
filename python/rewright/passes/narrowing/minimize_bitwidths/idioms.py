"""The patterns that a compiler makes fast only while they are wide."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rewright.define import Elementwise, Loop
from rewright.dialects import arith, linalg, math, tensor, vector
from rewright.dialects.arith import IntExtremum
from rewright.ir import AffineExpr, Op, Value
from rewright.passes.narrowing._narrow_forms import Fold
from rewright.passes.narrowing.minimize_bitwidths.places import place_of
from rewright.passes.narrowing.minimize_bitwidths.storage import Read

_ACCUMULATOR_WIDTH = 32
"""What `vpmaddwd`, `vpsadbw`, `sdot` and `uabal` add into."""
_MOST_STEPS = 8

Operand = tuple[Op, int]


class Floor(NamedTuple):
    width: int
    reason: str


class Idioms(NamedTuple):
    inseparable: list[Operand]
    """The operands that have one width with the op that makes them."""
    floors: dict[Op, Floor]
    """The ops that must not get narrower than some width."""


_ADDRESS = Floor(1 << 24, "it computes an address, which the compiler follows best as it is")
_PRODUCTS = Floor(_ACCUMULATOR_WIDTH, "one instruction multiplies narrow lanes and adds them up in wide ones")
_DISTANCES = Floor(_ACCUMULATOR_WIDTH, "one instruction adds up absolute differences of bytes in wide lanes")


def _loops_in(expr: AffineExpr) -> list[int]:
    if expr.kind in ("dim", "symbol_ref", "constant"):
        return [expr.value] if expr.kind == "dim" else []
    return _loops_in(expr.lhs) + _loops_in(expr.rhs)


def _counters_in(index: Value) -> list[Value]:
    return [index] if index.op is None else list(index.op.operands)


def _movers(value: Value) -> Sequence[Sequence[int | Value]]:
    """For each dimension of what a value is read from, the loops that move along it: counters, or linalg's numbers."""
    op, holder = value.op, value.block.parent
    if op is None and isinstance(holder, linalg.Structured):
        return [_loops_in(expr) for expr in holder.maps()[value.index].results]
    place = place_of(op) if isinstance(op, Read | tensor.Extract) else None
    if place is None:
        return ()
    if place.map is None:
        return [_counters_in(index) for index in place.indices]
    inputs = place.indices[: place.map.dims]
    return [[inputs[at] for at in _loops_in(expr)] for expr in place.map.results]


def _nest_of(add: Op, term: Value) -> tuple[int | Value, int | Value | None] | None:
    """The innermost loop around an addition, if that sums along it, and the next one that goes to another sum."""
    holder = add.parent
    if isinstance(holder, linalg.Structured):
        sizes, kept = holder.loop_sizes(), [loop for expr in holder.maps()[-1].results for loop in _loops_in(expr)]
        loops = [loop for loop, size in enumerate(sizes) if size != 1]
        others = [loop for loop in loops if loop in kept]
        return (loops[-1], others[-1] if others else None) if loops and loops[-1] not in kept else None
    if not isinstance(holder, Loop):
        return None
    counter, outer = holder.regions[0].arguments[0], holder.parent
    sum_so_far = add.operands[1] if add.operands[0] == term else add.operands[0]
    if sum_so_far.op is not None and not isinstance(sum_so_far.op, Read | tensor.Extract):
        return None
    if any(counter in movers for movers in _movers(sum_so_far)):
        return None
    for _ in range(_MOST_STEPS):
        if isinstance(outer, Loop) and any(not result.type.is_shaped for result in outer.results):
            outer = outer.parent
    return counter, outer.regions[0].arguments[0] if isinstance(outer, Loop) else None


def _sums_across_lanes(add: Op, term: Value) -> bool:
    """Whether the terms of one sum will lie side by side in a register, and not each in a lane of its own.

    They do where an input is contiguous along the sum, and is not so from one sum to the next.
    """
    if isinstance(add, Fold):
        return add.kind == "add"
    nest = None if add.type.is_shaped else _nest_of(add, term)
    if nest is None:
        return False
    (inner, outer), pending = nest, [term]
    for _ in range(2 * _MOST_STEPS):
        if not pending:
            break
        value = pending.pop()
        if isinstance(value.op, Elementwise):
            pending += [operand for operand in value.op.operands if operand.splat is None]
            continue
        movers = _movers(value)
        if movers and inner in movers[-1] and (outer is None or any(outer in loops for loops in movers[:-1])):
            return True
    return False


def _is_byte_clamp(op: Op) -> bool:
    """A pack instruction saturates as it truncates, so there is nothing to gain by truncating first."""
    limit = op.operands[1].splat if isinstance(op, IntExtremum) else None
    return limit is not None and -128 <= limit <= 255 and op.type.width <= _ACCUMULATOR_WIDTH


def _distance_ops(op: Op) -> list[Op]:
    """The ops of an absolute difference of two unsigned bytes that ends in this one, in any of its spellings."""
    if not isinstance(op, math.AbsI | IntExtremum | arith.Select | arith.SubI):
        return []
    found: list[Op] = []
    leaves, pending = set(), [op.results[0]]
    while pending and len(found) <= _MOST_STEPS:
        value = pending.pop()
        maker = value.op
        if isinstance(maker, math.AbsI | IntExtremum | arith.Select | arith.SubI | arith.CmpI):
            if maker not in found:
                found.append(maker)
                pending += maker.operands
        elif isinstance(maker, arith.ExtUI) and maker.operand.type.width == 8:
            leaves.add(value)
        elif value.splat not in (0, -1):
            return []
    subtracts = any(isinstance(part, arith.SubI) for part in found)
    return found if len(leaves) == 2 and not pending and subtracts and len(found) > 1 else []


def find_idioms(ops: Sequence[Op]) -> Idioms:
    idioms = Idioms([], {})
    for op in reversed(ops):
        if isinstance(op, vector.Contract):
            idioms.floors[op] = _PRODUCTS
        if not isinstance(op, Elementwise):
            continue
        result = op.results[0]
        if _is_byte_clamp(op):
            idioms.inseparable.append((op, 0))
        if not result.type.is_shaped and (
            (op in idioms.floors and idioms.floors[op] == _ADDRESS) or result.type.is_index
        ):
            idioms.floors[op] = _ADDRESS
            idioms.floors.update({value.op: _ADDRESS for value in op.operands if isinstance(value.op, Elementwise)})
        elif result.has_one_use and isinstance(result.users[0], arith.AddI | Fold):
            ((add, position),) = result.uses
            if isinstance(op, arith.MulI):
                idioms.inseparable.append((add, position))
                if op.rhs.splat is None and _sums_across_lanes(add, result):
                    idioms.floors[op] = _PRODUCTS
            elif (parts := _distance_ops(op)) and _sums_across_lanes(add, result):
                for part in [*parts, add]:
                    idioms.floors[part] = _DISTANCES
    return idioms
