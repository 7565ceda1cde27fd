"""A running maximum that starts below all of its terms, as from the least i32, may start at the least term."""

from __future__ import annotations

from typing import NamedTuple

from rewright.dialects import arith, linalg
from rewright.dialects.arith import IntExtremum
from rewright.ir import Op, Value, before
from rewright.passes.narrowing.minimize_bitwidths.knowledge import Knowledge
from rewright.passes.narrowing.minimize_bitwidths.storage import CountedLoop, covers, is_open
from rewright.passes.narrowing.minimize_bitwidths.values import is_remade

_DEEPEST = 8


class Start(NamedTuple):
    """A better constant for an operand of a loop or linalg op."""

    op: Op
    position: int
    number: int

    def use(self) -> None:
        old = self.op.operands[self.position]
        with before(self.op):
            if isinstance(old.op, linalg.Fill):
                new = linalg.fill(arith.constant(self.number, old.type.element), old.op.outputs[0])
            else:
                new = arith.constant(self.number, old.type)
        self.op.set_operand(self.position, new)


def _first_step(op: Op, position: int) -> tuple[IntExtremum, Value] | None:
    """The maximum or minimum that is the only op to see an initial value, and always does, with its other operand."""
    for _ in range(_DEEPEST):
        at = position - (len(op.operands) - len(op.results))
        if at < 0:
            return None
        if isinstance(op, CountedLoop) and op.trip_count():
            carried = op.regions[0].arguments[1 + at]
        elif isinstance(op, linalg.Structured) and is_open(op) and covers(op, position):
            carried = op.body.arguments[position]
        else:
            return None
        if not carried.has_one_use or carried.users[0].block != carried.block:
            return None
        ((op, position),) = carried.uses
        if isinstance(op, IntExtremum):
            return op, op.operands[1 - position]
    return None


def better_starts(known: Knowledge, op: Op) -> list[Start]:
    found = []
    for position, value in enumerate(op.operands if isinstance(op, CountedLoop | linalg.Structured) else ()):
        maker = value.op
        number = maker.inputs[0].splat if isinstance(maker, linalg.Fill) and is_remade(value) else value.splat
        if number is None or (step := _first_step(op, position)) is None:
            continue
        extremum, term = step
        low, high = known.of(term).bounds(extremum.signed)
        number = number if extremum.signed else arith.as_unsigned(number, term.type.width)
        if number < low if extremum.greatest else number > high:
            found.append(Start(op, position, low if extremum.greatest else high))
    return found
