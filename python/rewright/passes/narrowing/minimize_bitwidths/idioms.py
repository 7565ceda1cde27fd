"""The patterns that a compiler makes fast only while they are wide."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rewright.define import Elementwise, Loop
from rewright.dialects import arith, linalg, math, tensor, vector
from rewright.dialects.arith import IntExtremum
from rewright.ir import Op, Value
from rewright.passes.narrowing._narrow_forms import Fold
from rewright.passes.narrowing._widths import lanes
from rewright.passes.narrowing.minimize_bitwidths.nests import (
    WIDE_LANES,
    Access,
    has_short_rows,
    loops_in,
    movers_of,
    stays_scalar,
)
from rewright.passes.narrowing.minimize_bitwidths.storage import Read, is_open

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
_SCALAR = Floor(1 << 24, "its loop will not become vector code, and narrow scalars are no faster")
_ROWS = Floor(1 << 24, "its innermost loop is so short that narrow lanes would be gathered one by one")
_FEW_LANES = Floor(_ACCUMULATOR_WIDTH, "its lanes fit one register as they are")
_DISTANCES = Floor(_ACCUMULATOR_WIDTH, "one instruction adds up absolute differences of bytes in wide lanes")


def _nest_of(add: Op, term: Value) -> tuple[int | Value, int | Value | None] | None:
    """The innermost loop around an addition, if that sums along it, and the next one that goes to another sum."""
    holder = add.parent
    if isinstance(holder, linalg.Structured) and is_open(holder):
        sizes, kept = holder.loop_sizes(), [loop for expr in holder.maps()[-1].results for loop in loops_in(expr)]
        loops = [loop for loop, size in enumerate(sizes) if size != 1]
        others = [loop for loop in loops if loop in kept]
        return (loops[-1], others[-1] if others else None) if loops and loops[-1] not in kept else None
    if not isinstance(holder, Loop):
        return None
    counter, outer = holder.regions[0].arguments[0], holder.parent
    sum_so_far = add.operands[1] if add.operands[0] == term else add.operands[0]
    if sum_so_far.op is not None and not isinstance(sum_so_far.op, Read | tensor.Extract):
        return None
    if any(counter in movers for movers in movers_of(sum_so_far)):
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
        movers = movers_of(value)
        if movers and inner in movers[-1] and (outer is None or any(outer in loops for loops in movers[:-1])):
            return True
    return False


def _is_lookup(op: Op) -> bool:
    """Only wide elements can be gathered."""
    return isinstance(op, Access) and any(isinstance(index.op, Elementwise) for index in op.get("indices"))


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
        elif isinstance(op, Fold) and lanes(op.operands[0].type) <= WIDE_LANES:
            idioms.floors[op] = _FEW_LANES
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
    for holder in ops:
        floor = _SCALAR if stays_scalar(holder) else _ROWS if has_short_rows(holder) else None
        if floor is not None:
            for op in holder.regions[0].entry.ops:
                if isinstance(op, Elementwise) or (floor == _SCALAR and _is_lookup(op)):
                    idioms.floors[op] = floor
    return idioms
