"""A linear map between two layouts, as diagonals and folds.

Each term lies on the diagonal of the distance between its two slots. Where no row's slot has some bit set, a term can
be put that much further on, and one rotation, a fold, adds it back: this halves the diagonals of a wide matrix.
Folding the highest bits leaves the result repeated. Copies are the mirror image: where rows that differ in one bit of
their slots are equal, one of them is computed, and a rotation copies it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rewright.ir import i1, tensor_type
from rewright.passes.encrypted._packing.elements import NONE, Array, Elements, Group, Ids, Terms, is_uniform
from rewright.passes.encrypted._packing.layouts import Layout
from rewright.passes.encrypted._packing.tiling import Steps, fewest_steps, split
from rewright.passes.encrypted._rotations.algebra import Operator
from rewright.passes.encrypted._rotations.circuits import Circuits
from rewright.passes.encrypted._rotations.graph import Graph, Node, Ref, reachable
from rewright.passes.encrypted._rotations.scheduling import Scheduler

_PER_DIAGONAL = 0.004
_PER_LEVEL = 0.2
"""In rotations. They only decide between ways that take about as many of those."""


class Part(NamedTuple):
    """The terms that read one secret group, with columns counted from its start."""

    source: Group
    terms: Terms


class Linear:
    """The terms of `count` rows, by their source. With `drops_zeros`, a term with a factor of 0 is no term."""

    def __init__(self, elements: Elements, operator: Operator, count: int, terms: Terms, drops_zeros: bool) -> None:
        self.operator, self.count = operator, count
        self.plain = terms.where(~elements.secrecy(terms.columns))
        self.written = [
            Part(source, terms.where(where)._replace(columns=terms.columns[where] - source.start))
            for source, where in elements.parts(terms.columns)
            if source.is_secret
        ]
        self.parts = self.written
        if drops_zeros and not terms.factors.all():
            self.parts = [Part(source, each.where(each.factors != 0)) for source, each in self.written]
            self.parts = [part for part in self.parts if part.terms.rows.size]

    @cached_property
    def is_gather(self) -> bool:
        """Whether each row is one element of one source."""
        terms = self.parts[0].terms if len(self.parts) == 1 else None
        if terms is None or terms.rows.size != self.count or (terms.factors != 1).any() or (terms.plains != NONE).any():
            return False
        return bool(np.array_equal(terms.rows, np.arange(self.count)))

    def anchors(self, part: Part, layout: Layout) -> Ids:
        first = np.full(self.count, layout.period)
        np.minimum.at(first, part.terms.rows, layout.slots[part.terms.columns])
        return np.where(first < layout.period, first, NONE)


@dataclass
class Move:
    """One way to compute a linear map into `slots`. It works on a ring of `length` slots."""

    linear: Linear
    sources: Sequence[Layout]
    slots: Ids
    length: int
    offsets: Sequence[Ids]
    """The distinct diagonals of each source."""
    folds: int = 0
    """The bits that are folded."""
    bias: int = 0
    """Added to a distance before its folded bits are taken, so that small negative ones stay whole."""
    copies: int = 0
    """The bits that are copied."""
    weights: dict[tuple[int, int], float] | None = None
    """The weight of each source and offset, where all rows have the same ones, and so need no mask."""

    @cached_property
    def layout(self) -> Layout:
        period = self.length
        while self.folds & period >> 1:
            period >>= 1
        return Layout(self.slots, period)

    @cached_property
    def bound(self) -> int:
        """It takes at least as many rotations."""
        count = max(map(len, self.offsets), default=0)
        steps = (count - 1).bit_length() if self.weights else fewest_steps(count)
        return steps + (self.folds | self.copies).bit_count()

    @cached_property
    def steps(self) -> list[Steps]:
        return [split(tuple(each.tolist()), layout.period) for each, layout in zip(self.offsets, self.sources)]

    @cached_property
    def stencil(self) -> Node:
        """For `weights`, a circuit on placeholders, from the scheduler that knows windows and separable stencils."""
        assert self.weights is not None
        graph, operator, frame = Graph(), self.linear.operator, tensor_type([self.length], i1)
        nodes = [graph.placeholder(position, frame, operator.element) for position in range(len(self.sources))]
        terms: dict[Ref, float] = {(nodes[source], offset): weight for (source, offset), weight in self.weights.items()}
        scheduler = Scheduler(Circuits(graph, operator, frame), (), eager=True)
        return graph.rotate(*scheduler.schedule(dict(terms), one_slot=False))

    @cached_property
    def cost(self) -> float:
        if self.weights:
            is_scaled = any(abs(weight) != 1 for weight in self.weights.values())
            if len(self.weights) == 1:
                return (next(iter(self.weights))[1] != 0) + _PER_LEVEL * is_scaled
            return sum(node.kind == "rotate" for node in reachable([self.stencil])) + _PER_LEVEL * is_scaled
        giants = {giant for steps in self.steps for giant in steps.values()} - {0}
        babies = [
            {(offset - giant) % layout.period for offset, giant in steps.items()} - {0}
            for steps, layout in zip(self.steps, self.sources)
        ]
        rotations = len(giants) + sum(map(len, babies)) + (self.folds | self.copies).bit_count()
        return rotations + _PER_LEVEL + _PER_DIAGONAL * sum(map(len, self.offsets))

    def placed(self, position: int) -> tuple[Terms, Ids, Ids]:
        """The terms of a source that are computed, each with its diagonal and the slot of its product."""
        terms, layout = self.linear.parts[position].terms, self.sources[position]
        terms = terms.where(self.slots[terms.rows] & self.copies == 0) if self.copies else terms
        distances = (layout.slots[terms.columns] - self.slots[terms.rows]) % layout.period
        further = (distances + self.bias) & self.folds
        return terms, (distances - further) % layout.period, (self.slots[terms.rows] + further) % self.length


def _distinct(numbers: Ids) -> Ids:
    return np.flatnonzero(np.bincount(numbers))


def bits(mask: int) -> list[int]:
    return [1 << bit for bit in range(mask.bit_length()) if mask >> bit & 1]


def ways(linear: Linear, sources: Sequence[Layout], target: Layout) -> Iterator[Move]:
    """The promising ways to bring a linear map into the slots of a layout. Their periods may differ from its."""
    slots, length = target.slots, max([target.period, *(layout.period for layout in sources)])
    distances = [
        (layout.slots[terms.columns] - slots[terms.rows]) % layout.period
        for (_, terms), layout in zip(linear.parts, sources)
    ]
    offsets = list(map(_distinct, distances))
    if (weights := _common_weights(linear, distances, offsets)) is not None:
        yield Move(linear, sources, slots, length, offsets, weights=weights)
    else:
        yield Move(linear, sources, slots, length, offsets)
    if (
        linear.is_gather
        and offsets[0].size > 1
        and (copies := _copied_bits(linear.parts[0].terms.columns, slots, length) & sources[0].period - 1)
    ):
        yield Move(linear, sources, slots, length, [_distinct(distances[0][slots & copies == 0])], copies=copies)
    used = int(np.bitwise_or.reduce(slots - slots.min()))
    free, highest = length - 1 & ~used, length - (1 << used.bit_length())
    masks = [_best_folds(offsets, free, start) for start in dict.fromkeys([0, highest])] if offsets else []
    for folds in filter(None, dict.fromkeys(masks)):
        for bias in dict.fromkeys([0, (folds & -folds) // 2]):
            left = [_distinct((each - ((each + bias) & folds)) % at.period) for each, at in zip(offsets, sources)]
            yield Move(linear, sources, slots, length, left, folds, bias)


def _common_weights(
    linear: Linear, distances: Sequence[Ids], offsets: Sequence[Ids]
) -> dict[tuple[int, int], float] | None:
    weights: dict[tuple[int, int], float] = {}
    for position, ((_, terms), apart, distinct) in enumerate(zip(linear.parts, distances, offsets)):
        if terms.rows.size != linear.count * distinct.size or (terms.plains != NONE).any():
            return None
        table: Array = np.zeros((distinct.size, linear.count), terms.factors.dtype)
        table[np.searchsorted(distinct, apart), terms.rows] = terms.factors
        if not table.all() or not all(map(is_uniform, table if linear.count > 1 else ())):
            return None
        weights.update(((position, offset), weight) for offset, weight in zip(distinct.tolist(), table[:, 0].tolist()))
    # Many weights of one row are better taken by one product with a constant.
    return weights if weights and (linear.count > 1 or len(set(weights.values())) <= 4) else None


def _best_folds(offsets: Sequence[Ids], free: int, folds: int) -> int:
    """Folds the bit that leaves the fewest diagonals, again and again, and stops where the whole is cheapest."""
    left = _distinct(np.concatenate(offsets) & ~folds)
    best = fewest_steps(left.size) + folds.bit_count(), left.size, folds
    while free & ~folds and left.size > 1:
        bit = min(reversed(bits(free & ~folds)), key=lambda bit: np.count_nonzero(np.bincount(left & ~bit)))
        folds, left = folds | bit, _distinct(left & ~bit)
        best = min(best, (fewest_steps(left.size) + folds.bit_count(), left.size, folds))
    return best[2]


def _copied_bits(columns: Ids, slots: Ids, length: int) -> int:
    """The bits such that each slot that has one holds the same element as the slot without it."""
    held = np.full(length, NONE)
    held[slots] = columns
    used = int(np.bitwise_or.reduce(slots))
    return sum(bit for bit in bits(used) if (held[slots & ~bit] == columns).all())
