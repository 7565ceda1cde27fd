"""Which rotations, or which slots, of one tensor a value combines."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from rewright.define import Associative, Commutative
from rewright.dialects import arith, tensor
from rewright.dialects.tensor_ext import Rotate
from rewright.ir import Op, Value
from rewright.rewrite import ForwardAnalysis, transfer
from rewright.staging import require

# These bound the work for each op. Past them, a value is a source of its own.
_LONGEST = 1 << 16
_MOST_COEFFICIENTS = 64
_MOST_EXTRAS = 4
_LONGEST_CHAIN = 8


class Combination(NamedTuple):
    """A tensor that combines rotations of `source`, or a scalar that combines slots of it, with one operator."""

    source: Value
    length: int = 0
    """The source's number of slots, or 0 if it has been neither rotated nor read."""
    operator: str = ""
    """The name of an associative and commutative op, or nothing where there is one term."""
    layers: tuple[tuple[int, int], ...] = ((1, 1),)
    """Each coefficient, in rising order, with a bit for each offset that has it, counted from `start`."""
    extras: tuple[Value, ...] = ()
    """Further terms that are the same in every slot, such as the value that a sum starts from."""
    start: int = 0
    """The offset of the lowest bit. With it, a few nearby slots of a long tensor take a few bits."""

    @classmethod
    def unknown(cls, value: Value) -> Combination:
        return Combination(value)

    def join(self, other: Combination) -> Combination | None:
        return self if _from(self, other.start) == other else None

    @property
    def coefficients(self) -> dict[int, int]:
        """How often each offset counts: a factor in a sum, an exponent in a product."""
        ones = [(count, re.finditer("1", bin(mask)[::-1])) for count, mask in self.layers]
        return dict(
            sorted(((self.start + bit.start()) % (self.length or 1), count) for count, bits in ones for bit in bits)
        )

    @property
    def is_complete(self) -> bool:
        """Whether every offset takes part."""
        return self.length > 1 and sum(mask.bit_count() for _, mask in self.layers) == self.length

    def terms(self) -> str:
        """The offsets as text: `0..2, 2*3` has offset 3 twice."""
        parts = []
        for (_, count), run in groupby(enumerate(self.coefficients.items()), lambda e: (e[1][0] - e[0], e[1][1])):
            first, *rest = (offset for _, (offset, _) in run)
            parts.append(("" if count == 1 else f"{count}*") + (f"{first}..{rest[-1]}" if rest else str(first)))
        return ", ".join(parts)


def _shifted(fact: Combination, shift: int, length: int) -> Combination:
    return Combination(fact.source, length, fact.operator, fact.layers, fact.extras, (fact.start + shift) % length)


def _from(fact: Combination, start: int) -> Combination:
    """The same fact, with its bits counted from another offset."""
    length = fact.length
    if fact.start == start or not length:
        return fact
    shift, layers = (fact.start - start) % length, []
    for count, mask in fact.layers:
        wrapped = mask >> (length - shift)
        layers.append((count, (mask ^ wrapped << (length - shift)) << shift | wrapped))
    return Combination(fact.source, length, fact.operator, tuple(layers), fact.extras, start)


def _shift_of(op: Op | None) -> tuple[int, int] | None:
    """The constant by which an op rotates its first operand, or the slot that it reads, and the number of slots."""
    if not isinstance(op, (Rotate, tensor.Extract)) or len(op.operands) < 2:
        return None
    type, amount = op.operands[0].type, op.operands[-1]
    length = type.shape[-1]
    if amount.splat is None or amount.type.is_shaped or not 0 < length <= _LONGEST:
        return None
    return (amount.splat, length) if isinstance(op, Rotate) or type.count == length else None


def _single(value: Value) -> Combination:
    """A value as one term: a rotation or a slot of whatever it was taken from."""
    total, length = 0, 0
    for _ in range(_LONGEST_CHAIN):
        op = value.op
        shift = _shift_of(op)
        if op is None or shift is None:
            break
        value, total, length = op.operands[0], total + shift[0], shift[1]
    return _shifted(Combination(value), total, length) if length else Combination(value)


def _readings(value: Value, fact: Combination, operator: str) -> list[Combination]:
    """The ways to see an operand as terms of an operator, the most detailed first."""
    readings = [fact] if fact.operator in ("", operator) else []
    op = value.op
    if operator == "arith.muli" and isinstance(op, arith.MulI):
        for factor, other in (op.operands, op.operands[::-1]):
            if factor.splat is not None:
                term = _single(other)
                readings.append(Combination(term.source, term.length, operator, term.layers, (factor,), term.start))
    return [*readings, _single(value), Combination(value)]


def _layers(parts: Sequence[tuple[int, int]], operator: str, width: int) -> tuple[tuple[int, int], ...]:
    """A guard: disjoint sets of offsets in their normal form."""
    masks: dict[int, int] = {}
    for count, mask in parts:
        if operator == "arith.addi":
            count = -arith.as_signed(-count, width)
        elif operator == "arith.xori":
            count %= 2
        elif operator.startswith(("arith.min", "arith.max", "arith.andi", "arith.ori")):
            count = 1
        if count and mask:
            masks[count] = masks.get(count, 0) | mask
    require(len(masks) <= _MOST_COEFFICIENTS and all(count.bit_length() < 64 for count in masks))
    return tuple(sorted(masks.items()))


def _united(first: Combination, second: Combination, sign: int, operator: str, width: int) -> Combination:
    length, extras = max(first.length, second.length), (*first.extras, *second.extras)
    start = first.start if 2 * ((second.start - first.start) % (length or 1)) <= length else second.start
    first, second = _from(_shifted(first, 0, length or 1), start), _from(_shifted(second, 0, length or 1), start)
    left, right = sum(mask for _, mask in first.layers), sum(mask for _, mask in second.layers)
    parts = [(count, mask & ~right) for count, mask in first.layers]
    parts += [(sign * count, mask & ~left) for count, mask in second.layers]
    if left & right:
        parts += [(a + sign * b, ours & theirs) for a, ours in first.layers for b, theirs in second.layers]
    require(len(extras) <= _MOST_EXTRAS and (sign == 1 or not second.extras))
    return Combination(first.source, length, operator, _layers(parts, operator, width), extras, start)


def _combined(op: Op, facts: Sequence[Combination], operator: str, sign: int) -> Combination | None:
    lefts, rights = [_readings(value, fact, operator) for value, fact in zip(op.operands, facts)]
    for left in lefts:
        for right in rights:
            if left.source == right.source:
                return _united(left, right, sign, operator, op.type.width)
    for terms, side in ((lefts[0], 1), (rights[0], 0)):
        other = op.operands[side]
        is_uniform = other.splat is not None or (not other.type.is_shaped and not facts[side].length)
        if sign == 1 and is_uniform and (terms.length or op.type.is_tensor) and len(terms.extras) < _MOST_EXTRAS:
            return Combination(terms.source, terms.length, operator, terms.layers, (*terms.extras, other), terms.start)
    return None


def _moved(op: Op, fact: Combination) -> Combination | None:
    shift = _shift_of(op)
    return None if shift is None else _shifted(fact, shift[0], shift[1])


class Rotations(ForwardAnalysis[Combination], name="rotations", lattice=Combination, follow_calls=False):
    """The rotations of one tensor that a value combines. What cannot be described so is a source of its own."""

    @classmethod
    def describe(cls, fact: Combination) -> str:
        if not fact.length and not fact.operator:
            return "a source"
        source = fact.source
        origin = f"argument {source.index}" if source.op is None else f"a result of {source.op.name}"
        extras = f", and {len(fact.extras)} more" if fact.extras else ""
        return f"{fact.operator} {origin} at [{fact.terms()}]{extras}".lstrip()

    @transfer
    def rotate(op: Rotate, rotated: Combination, shift: Combination) -> Combination | None:
        return _moved(op, rotated)

    @transfer
    def extract(op: tensor.Extract, read: Combination, *indices: Combination) -> Combination | None:
        return _moved(op, read)

    @transfer
    def combine(op: Associative, *operands: Combination) -> Combination | None:
        require(isinstance(op, Commutative) and op.name.startswith("arith."))
        return _combined(op, operands, op.name, 1)

    @transfer
    def subtract(op: arith.SubI, *operands: Combination) -> Combination | None:
        return _combined(op, operands, "arith.addi", -1)

    @transfer
    def multiply(op: arith.MulI, *operands: Combination) -> Combination | None:
        for side in (0, 1):
            fact, factor = operands[side], op.operands[1 - side].splat
            if factor is not None and fact.operator in ("", "arith.addi") and not fact.extras:
                layers = _layers([(count * factor, mask) for count, mask in fact.layers], "arith.addi", op.type.width)
                return Combination(fact.source, fact.length, "arith.addi", layers, (), fact.start)
        return _combined(op, operands, op.name, 1)
