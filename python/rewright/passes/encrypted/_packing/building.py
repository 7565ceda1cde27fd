"""From the chosen layouts to a circuit of rotations and slotwise ops."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from rewright.dialects import arith
from rewright.ir import Type, i1, tensor_type
from rewright.passes.encrypted._packing.diagonals import Move, bits
from rewright.passes.encrypted._packing.elements import NONE, Array, Elements, Group, Ids, Terms, is_uniform, ranks
from rewright.passes.encrypted._packing.fusing import sources
from rewright.passes.encrypted._packing.layouts import Layout, unpacking
from rewright.passes.encrypted._packing.plain import Plaintexts
from rewright.passes.encrypted._packing.search import Choice
from rewright.passes.encrypted._packing.tiling import chained
from rewright.passes.encrypted._rotations.algebra import Call, Operator, Weight
from rewright.passes.encrypted._rotations.circuits import Circuits
from rewright.passes.encrypted._rotations.graph import Graph, Node, frame_of, reachable
from rewright.passes.encrypted._rotations.reshaping import Axis, Packing


class Builder:
    """With `is_finite`, no float is infinite or NaN, so that a weight of 0 masks it. Otherwise a select does."""

    def __init__(self, graph: Graph, elements: Elements, length: int, is_finite: bool) -> None:
        self.graph, self.elements, self.is_finite = graph, elements, is_finite
        self.length, self.frame = length, tensor_type([length], i1)
        self.plaintexts = Plaintexts(graph, elements, self.frame)
        self._nodes: dict[Group, Node] = {}
        self._results: dict[Group, tuple[Node, Layout]] = {}
        self._wild: set[Group] = set()
        """Those that may hold poison or NaN, which a product with 0 would keep."""

    def add(self, choice: Choice) -> None:
        group, last = choice.group, choice.last_move
        if group.kind == "fold":
            (move,) = choice.moves
            assert isinstance(move, Move)
            node = self._moved(move)
        else:
            operands = [self._operand(ids, move, choice.layout) for ids, move in zip(group.operands, choice.moves)]
            node = self.graph.map(group.detail, group.element, [(operand, 0) for operand in operands])[0]
        is_tame = group.kind == "fold" or isinstance(group.detail, Call)
        if not is_tame or not self._wild.isdisjoint(sources(self.elements, group)):
            self._wild.add(group)
        self._nodes[group] = node
        self._results[group] = (node, choice.layout) if last is None else (self._moved(last), last.layout)

    def result(self, group: Group, type: Type) -> Node:
        node, layout = self._results[group]
        frame = frame_of(type)
        if frame is None:
            return self.graph.pick(node, int(layout.slots[0]))
        if node.frame is None:
            return node
        return self.graph.reframe(unpacking(layout.slots, self.length), node, frame)

    def _operand(self, ids: Ids, move: Move | Packing | None, layout: Layout) -> Node:
        if isinstance(move, Move):
            return self._moved(move)
        if isinstance(move, Packing):
            return self._packed(self.elements.owner(int(ids[0])), move)
        return self._arranged(ids, layout)

    def _arranged(self, ids: Ids, layout: Layout, filler: Ids | None = None) -> Node:
        """Plain elements. The other slots get `filler`, or else one of the elements, which is as safe to compute on."""
        slots = np.full(layout.period, ids[0] if filler is None else filler)
        slots[layout.slots] = ids
        return self.plaintexts.arranged(slots)

    def _packed(self, argument: Group, packing: Packing | None) -> Node:
        value = self.graph.value(argument.detail)
        if value.frame is None and self.length == 1:
            return value
        assert packing is not None
        period = int(np.prod([axis.room for axis in packing.axes]))
        return self.graph.reframe(Packing((Axis(0, self.length // period), *packing.axes)).merged(), value, self.frame)

    def _moved(self, move: Move) -> Node:
        linear, graph = move.linear, self.graph
        circuits = Circuits(graph, linear.operator, self.frame)
        nodes = [
            self._packed(source, layout.packing) if source.kind == "input" else self._nodes[source]
            for (source, _), layout in zip(linear.parts, move.sources)
        ]
        parts = (
            [self._stencil(move, nodes) if move.weights else self._diagonals(move, nodes, circuits)] if nodes else []
        )
        if linear.plain.rows.size:
            parts += self._plain_part(move)
        return circuits.joined(parts)

    def _masks_by_zero(self, operator: Operator, source: Group | None = None) -> bool:
        return operator.is_sum and (self.is_finite or not operator.element.is_float) and source not in self._wild

    def _plain_part(self, move: Move) -> list[Node]:
        operator, elements = move.linear.operator, self.elements
        ids = elements.total(operator, move.linear.count, move.linear.plain)
        if (numbers := elements.numbers(ids)) is None:
            return [self._arranged(ids, move.layout)]
        if is_uniform(np.append(numbers, operator.neutral)) or (self._masks_by_zero(operator) and not numbers.any()):
            return []
        filler = None if is_uniform(numbers) else elements.constant(0, operator.element)
        return [self._arranged(ids, move.layout, filler)]

    def _stencil(self, move: Move, nodes: Sequence[Node]) -> Node:
        copies: dict[Node, Node] = {}
        for node in reachable([move.stencil]):
            inputs = [(copies[source], 0) for source, _ in node.inputs]
            if node.kind == "value":
                copies[node] = nodes[node.detail]
            elif node.kind == "rotate":
                copies[node] = self.graph.rotate(inputs[0][0], node.detail)
            elif node.kind == "map":
                copies[node] = self.graph.map(node.detail, node.element, inputs)[0]
            else:
                copies[node] = self.graph.constant(node.detail, node.type)
        return copies[move.stencil]

    def _diagonals(self, move: Move, nodes: Sequence[Node], circuits: Circuits) -> Node:
        graph, length = self.graph, move.length
        # The slots that reach a result, and so need a mask if they have no term.
        matter = np.zeros(length, bool)
        matter[move.slots] = True
        for bit in bits(move.folds):
            matter |= np.roll(matter, bit)
        matter |= bool(move.copies)
        rows: dict[int, list[tuple[Node, Weight]]] = {}
        for position, (node, layout) in enumerate(zip(nodes, move.sources)):
            terms, offsets, slots = move.placed(position)
            self.elements.budget.spend(len(move.offsets[position]) * self.length)
            # Terms that meet in one slot of one diagonal go to diagonals of their own.
            keys = ranks(offsets * length + slots) * length + offsets
            order = np.argsort(keys, kind="stable")
            for chosen in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
                offset = int(offsets[chosen[0]])
                giant = move.steps[position][offset]
                baby = graph.rotate(node, (offset - giant) % layout.period)
                by_zero = self._masks_by_zero(circuits.operator, move.linear.parts[position].source)
                place = (slots[chosen] + giant) % length
                term = self._weighed(baby, terms.where(chosen), place, np.roll(matter, giant), circuits, by_zero)
                rows.setdefault(giant, []).append(term)
        giants = chained(list(rows), self.length)[::-1]
        total = circuits.total(rows[giants[0]])
        for higher, lower in pairwise(giants):
            total = circuits.joined([circuits.total(rows[lower]), graph.rotate(total, higher - lower)])
        total = graph.rotate(total, giants[-1])
        for shift in (*reversed(bits(move.folds)), *(-bit for bit in bits(move.copies))):
            total = circuits.joined([total, graph.rotate(total, shift)])
        return total

    def _weighed(
        self, node: Node, terms: Terms, slots: Ids, matter: Array, circuits: Circuits, by_zero: bool
    ) -> tuple[Node, Weight]:
        operator, plaintexts = circuits.operator, self.plaintexts
        element, multiply = operator.element, operator.call(arith.MulI, arith.MulF)
        is_full, is_known = slots.size == np.count_nonzero(matter), (terms.plains == NONE).all()
        if is_known and is_uniform(terms.factors) and (is_full or not by_zero):
            if is_full:
                return node, terms.factors[0].item()
            node = circuits.total([(node, terms.factors[0].item())])
        elif is_known:
            weights = np.zeros(matter.size, terms.factors.dtype)
            weights[slots] = terms.factors
            node = self.graph.apply(multiply, node, plaintexts.constant(weights, element))
        else:
            ids = np.full(matter.size, self.elements.constant(0, element))
            ids[slots] = self.elements.weights(terms.factors, terms.plains, element)
            node = self.graph.apply(multiply, node, plaintexts.arranged(ids))
        if not is_full and not by_zero:
            present = np.zeros(matter.size, bool)
            present[slots] = True
            node = plaintexts.select(present, node, self.graph.number(operator.neutral, element))
        return node, 1
