"""Bounds on a sum of products with constant weights, which uses each weight only once."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rewright.dialects import affine, arith, linalg, memref, tensor, vector
from rewright.ir import Attribute, Op, Value
from rewright.passes.narrowing.minimize_bitwidths.places import holder_of, place_of, subscripts
from rewright.passes.narrowing.minimize_bitwidths.storage import is_open

_MOST_WEIGHTS = 1 << 17
"""A larger table takes long to add up, and counts by its least and its greatest weight."""
_MOST_STEPS = 6

Subscript = Value | int
"""What indexes a dimension of a table: a value, or the number of a loop of a linalg op."""


class Weights(NamedTuple):
    """An element of a constant table, plus an offset."""

    table: Attribute
    signed: bool
    offset: int
    subscripts: Sequence[Subscript | None]
    input_of: Op | None
    """The linalg op whose loops the subscripts number."""


class Products(NamedTuple):
    """A sum of weights, each times a factor from `least` to `greatest`, of which one is not above 0 and one not below.

    It runs along some dimensions of the table, at one position in the others, and is then taken `times` times.
    """

    weights: Weights
    least: int
    greatest: int
    summed: tuple[int, ...] = ()
    pinned: tuple[int, ...] = ()
    """The dimensions whose position follows from the element that the sum is for."""
    times: int = 1

    def over(self, loop: Op, counter: Value, trips: int) -> Products:
        """The sum of these over the trips of a loop."""
        indices = self.weights.subscripts
        if counter not in indices:
            return self.repeated(trips)
        moving = [
            axis
            for axis, index in enumerate(indices)
            if axis not in self.pinned and (index is None or (isinstance(index, Value) and _is_in(loop, index)))
        ]
        return Products(self.weights, self.least, self.greatest, (*self.summed, *moving), self.pinned, self.times)

    def over_loops(self, loops: Sequence[int], sizes: Sequence[int]) -> Products:
        """The sum of these over some loops of the linalg op that the weights are an input of."""
        indices = self.weights.subscripts
        summed = tuple([axis for axis, index in enumerate(indices) if index in loops])
        others = math.prod([sizes[loop] for loop in loops if loop not in indices])
        return Products(self.weights, self.least, self.greatest, summed, (), self.times * others)

    def repeated(self, times: int) -> Products:
        return Products(self.weights, self.least, self.greatest, self.summed, self.pinned, self.times * times)

    def for_one(self, counter: Value) -> Products:
        """The same for an element that only one value of a counter reaches."""
        axes = [axis for axis, index in enumerate(self.weights.subscripts) if index == counter]
        return Products(self.weights, self.least, self.greatest, self.summed, (*self.pinned, *axes), self.times)

    def bounds(self) -> tuple[int, int]:
        """They hold of every part of the sum too."""
        table, signed, offset, _, _ = self.weights
        totals = _totals(table, signed, offset, self.summed)
        low = min([positive * self.least + negative * self.greatest for positive, negative in totals])
        high = max([positive * self.greatest + negative * self.least for positive, negative in totals])
        return low * self.times, high * self.times


def _is_in(loop: Op, value: Value) -> bool:
    return loop.regions[0].contains(value)


@lru_cache
def _totals(table: Attribute, signed: bool, offset: int, summed: tuple[int, ...]) -> tuple[tuple[int, int], ...]:
    """For each position in the other dimensions, the sums of the positive and of the negative weights."""
    assert table.type is not None and table.elements is not None
    slots, count, mask = [0], 1, -1 if signed else (1 << table.type.width) - 1
    for axis, size in enumerate(table.type.shape):
        if axis in summed:
            slots = [slot for slot in slots for _ in range(size)]
        else:
            slots, count = [slot * size + at for slot in slots for at in range(size)], count * size
    positive, negative = [0 for _ in range(count)], [0 for _ in range(count)]
    for slot, element in zip(slots, table.elements):
        weight = (element & mask) + offset
        if weight > 0:
            positive[slot] += weight
        else:
            negative[slot] += weight
    return tuple(zip(positive, negative))


def table_of(holder: Value) -> Attribute | None:
    """The elements of a constant, or of a global buffer that is constant, if there are not too many."""
    op = holder.op
    table = (
        op.definition.initial_value if isinstance(op, memref.GetGlobal) and op.definition.constant else holder.literal
    )
    is_small = (
        holder.type.is_shaped and holder.type.element.is_signless and 0 < (holder.type.count or 0) <= _MOST_WEIGHTS
    )
    if table is None or not is_small or table.kind not in ("dense", "dense_resource"):
        return None
    return None if table.elements is None else table


def _lookup(value: Value) -> tuple[Attribute | None, Sequence[Subscript | None]]:
    """The table that a value is read from, and its subscripts."""
    op, owner = value.op, value.block.parent
    if op is None and isinstance(owner, linalg.Structured) and is_open(owner):
        results = owner.maps()[value.index].results
        is_input = value.index < len(owner.operands) - len(owner.destinations())
        if is_input and all(expr.kind == "dim" for expr in results):
            return table_of(owner.operands[value.index]), [expr.value for expr in results]
    is_whole = isinstance(op, vector.TransferRead) and op.mask is None and all(flag.value for flag in op.in_bounds)
    if op is not None and (is_whole or isinstance(op, tensor.Extract | memref.Load | affine.Load | vector.Load)):
        place = place_of(op)
        if place is not None and holder_of(op).type.element == value.type.element:
            return table_of(holder_of(op)), subscripts(place)
    return None, ()


def weights_of(value: Value) -> Weights | None:
    """The weights that a value is made from, by one extension, by adding constants and by broadcasts."""
    offset, signed, is_extended = 0, True, False
    for _ in range(_MOST_STEPS):
        op = value.op
        if isinstance(op, arith.Extension) and not (is_extended and op.signed and not signed):
            signed, is_extended = op.signed, True
        elif isinstance(op, arith.AddI | arith.SubI) and op.rhs.splat is not None and not is_extended:
            offset += op.rhs.splat if isinstance(op, arith.AddI) else -op.rhs.splat
        elif isinstance(op, arith.SubI) and not is_extended and (zero_point := _scalar_input(op.rhs)) is not None:
            offset -= zero_point
        elif not isinstance(op, vector.Broadcast):
            table, indices = _lookup(value)
            owner = value.block.parent if op is None else None
            return None if table is None else Weights(table, signed, offset, indices, owner)
        assert op is not None
        value = op.operands[0]
    return None


def _scalar_input(value: Value) -> int | None:
    """The constant that a linalg op passes to its body, as a quantized one does its zero points."""
    owner = value.block.parent
    if value.op is not None or not isinstance(owner, linalg.Structured) or owner.operands[value.index].type.is_shaped:
        return None
    number: int | None = owner.operands[value.index].splat
    return number
