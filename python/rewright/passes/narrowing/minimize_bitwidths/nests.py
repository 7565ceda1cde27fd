"""Which loop of a nest a compiler turns into vector code, and how that loop moves through memory."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import Associative, Elementwise, Loop
from rewright.dialects import arith, linalg, tensor, vector
from rewright.ir import AffineExpr, Op, Value
from rewright.passes.narrowing._trips import NOMINAL_SIZE, trips_by_counter
from rewright.passes.narrowing._widths import IntegerCast
from rewright.passes.narrowing.minimize_bitwidths.places import holder_of, place_of
from rewright.passes.narrowing.minimize_bitwidths.storage import Read, Write, is_open

_UNROLLED = 360
"""LLVM unrolls a loop in full up to about so many instructions, before it looks for one to vectorize."""
_SHORTEST_ROW = 4
"""Rows shorter than this, such as the colours of a pixel, are taken apart by a few shuffles."""
_LIGHT = 3
"""With no more ops than this between its loads and its store, a row that fills a register is never gathered."""
WIDE_LANES = 8
"""So many lanes fit one register at 32 bits, so that fewer bits save nothing."""
_DEEPEST = 8

Counter = int | Value
"""The number of a loop of a linalg op, or the counter of another loop."""
Movers = Sequence[Sequence[Counter]]
"""For each dimension of a tensor or buffer, the loops that move an access along it."""

Access = Read | Write | tensor.Extract | tensor.Insert
_Regroupable = Associative | arith.SubI | arith.CmpI | arith.Select | vector.Reduction


def loops_in(expr: AffineExpr) -> list[int]:
    if expr.kind in ("dim", "symbol_ref", "constant"):
        return [expr.value] if expr.kind == "dim" else []
    return loops_in(expr.lhs) + loops_in(expr.rhs)


def _movers_of(access: Op) -> Movers:
    place = place_of(access)
    if place is None:
        return ()
    if place.map is None:
        return [[index] if index.op is None else index.op.operands for index in place.indices]
    return [[place.indices[at] for at in loops_in(expr)] for expr in place.map.results]


def movers_of(value: Value) -> Movers:
    """Those of what a value is read from. There are none if it is computed."""
    op, holder = value.op, value.block.parent
    if op is None and isinstance(holder, linalg.Structured):
        return [loops_in(expr) for expr in holder.maps()[value.index].results]
    return _movers_of(op) if isinstance(op, Access) else ()


def _nest(holder: Op) -> list[tuple[Counter, int]]:
    """The loops that repeat a body, innermost first, with their trips."""
    found: list[tuple[Counter, int | None]] = []
    if isinstance(holder, linalg.Structured):
        found += reversed(list(enumerate(trips_by_counter(holder))))
    loop: Op | None = holder
    while isinstance(loop, Loop) and len(found) < _DEEPEST:
        found.append((loop.regions[0].arguments[0], trips_by_counter(loop)[0]))
        loop = loop.parent
    return [(counter, _UNROLLED * NOMINAL_SIZE if trips is None else trips) for counter, trips in found if trips != 1]


def _small_body(holder: Op) -> list[Op] | None:
    """The ops of an innermost body on scalars, unless they are too many to unroll."""
    if isinstance(holder, linalg.Structured) and not is_open(holder):
        return None
    ops: list[Op] = []
    op = holder.regions[0].entry.first
    while op is not None:
        is_vector = isinstance(op, Elementwise) and op.results[0].type.is_shaped
        if op.regions or is_vector or len(ops) > _UNROLLED // 2:
            return None
        ops.append(op)
        op = op.next
    return ops


def _accesses(holder: Op, ops: Sequence[Op]) -> list[Movers]:
    """Those of a body, but for reads of constants, which fold when their loops are unrolled."""
    found = [_movers_of(op) for op in ops if isinstance(op, Access) and holder_of(op).literal is None]
    if isinstance(holder, linalg.Structured):
        first_output = len(holder.operands) - len(holder.destinations())
        for operand, value in zip(holder.operands, holder.body.arguments):
            if value.index >= first_output or (value.is_used and operand.literal is None):
                found.append(movers_of(value))
    return found


def has_short_rows(holder: Op | None) -> bool:
    """Whether a body on scalars goes along rows that are so short that they are unrolled.

    The compiler then packs each row into a register, or else gathers one lane from each of many rows. It takes the
    second way more often with narrow lanes, and that is several times slower.
    """
    ops = _small_body(holder) if isinstance(holder, Loop | linalg.Structured) else None
    if holder is None or ops is None:
        return False
    accesses = _accesses(holder, ops)
    work = sum([isinstance(op, Elementwise) and not isinstance(op, IntegerCast) for op in ops])
    is_light = work <= _LIGHT
    copies = [1 for _ in accesses]
    rows: list[tuple[Counter, int]] = []
    for counter, trips in _nest(holder):
        # An access that a loop does not move is made only once.
        moved = [any(counter in loops for loops in movers) for movers in accesses]
        copies, work = [count * trips if moves else count for count, moves in zip(copies, moved)], work * trips
        is_light = is_light and all(moved) and len(accesses) > 1
        if work + 2 * sum(copies) > _UNROLLED:
            if _SHORTEST_ROW <= trips <= WIDE_LANES and any(counter in movers[-1] for movers in accesses if movers):
                return True
            strided = [movers[-1] for movers in accesses if any(counter in loops for loops in movers[:-1])]
            return any(
                row in loops for row, length in rows for loops in strided if not is_light or length <= WIDE_LANES
            )
        if trips >= _SHORTEST_ROW:
            rows.append((counter, trips))
    return False


def _is_recurrence(carried: Value) -> bool:
    """Whether each trip needs the value that the last one made, and not just as a sum that can be regrouped."""
    end, seen, pending = carried.block.terminator, {carried}, [carried]
    is_reduction = True
    while pending:
        for user in pending.pop().users:
            is_reduction = is_reduction and (user == end or isinstance(user, _Regroupable))
            fresh = [result for result in user.results if result not in seen]
            seen.update(fresh)
            pending += fresh
    return not is_reduction and end.operands[carried.index - 1] in seen


def stays_scalar(holder: Op | None) -> bool:
    """Whether a body on scalars has a recurrence, or an address that is made of data, which bar vector code."""
    ops = _small_body(holder) if isinstance(holder, Loop | linalg.Structured) else None
    if holder is None or ops is None:
        return False
    arguments = holder.regions[0].arguments
    if not arguments:
        return False
    data = set(arguments if isinstance(holder, linalg.Structured) else ())
    for op in ops:
        is_made_of_data = any(value in data for value in op.operands)
        if isinstance(op, Access) and any(index in data for index in op.get("indices")):
            return True
        if is_made_of_data or (isinstance(op, Access) and any(arguments[0] in loops for loops in _movers_of(op))):
            data.update(op.results)
    carried = [] if isinstance(holder, linalg.Structured) else arguments[1:]
    return any(_is_recurrence(value) for value in carried if not value.type.is_shaped)
