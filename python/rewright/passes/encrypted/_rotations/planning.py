"""From what a program computes to a circuit with explicit rotations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rewright.passes.encrypted._rotations.algebra import accumulate, rotated, weight_at
from rewright.passes.encrypted._rotations.circuits import Circuits
from rewright.passes.encrypted._rotations.expressions import KEEPS_ORDER, ROUNDING, Like
from rewright.passes.encrypted._rotations.graph import Budget, Graph, Node, Ref, Refusal, Terms, flatten, reachable
from rewright.passes.encrypted._rotations.lifting import Cost
from rewright.passes.encrypted._rotations.padding import pad
from rewright.passes.encrypted._rotations.scheduling import Scheduler


class Demand(NamedTuple):
    """A node is wanted rotated by `offset`, and with `one_slot` only for what that brings to slot 0."""

    offset: int
    one_slot: bool


class Plan(NamedTuple):
    cost: Cost
    size: int
    outputs: list[Node]


def plan(graph: Graph, wanted: Sequence[tuple[Node, Demand]]) -> Plan:
    """The cheaper of two circuits: with all sums multiplied out, and with those that the program shares kept."""
    nodes = reachable(node for node, _ in wanted)
    uses = Counter([*(node for node, _ in wanted), *(source for node in nodes for source, _ in node.inputs)])
    shared = {node for node in nodes if uses[node] > 1 and node.kind == "fold"}
    plans, refusal = [], Refusal()
    for kept, eager in [(set(), False), (shared, True), *([(shared, False)] if shared else [])]:
        budget = Budget(8 * uses.total() + 4 * max(node.length for node in nodes) + 1000, "it is too large to plan")
        try:
            plans.append(_Planner(graph, kept, eager, budget).plan(nodes, wanted))
        except Refusal as error:
            refusal = error
    if not plans:
        raise refusal
    return min(plans, key=lambda found: (sum(found.cost), found.size))


class _Planner:
    def __init__(self, graph: Graph, kept: set[Node], eager: bool, budget: Budget) -> None:
        self.graph, self.kept, self.eager, self.budget = graph, kept, eager, budget
        self.demands: dict[Node, Demand] = {}
        self.terms: dict[Node, Terms] = {}
        self.placed: dict[Node, Ref] = {}
        """For each node of the program, one of the circuit that equals it when rotated."""
        self.built: set[Node] = set()

    def plan(self, nodes: Sequence[Node], wanted: Sequence[tuple[Node, Demand]]) -> Plan:
        for node, demand in wanted:
            self._ask(node, demand.offset, demand.one_slot)
        for node in reversed(nodes):
            if node in self.demands:
                self._ask_inputs(node, *self.demands[node])
        for node in nodes:
            if node in self.demands:
                circuit, lag = self._place(node, *self.demands[node])
                self.placed[node] = circuit, lag
                self.built.update(reachable([circuit], self.built))
        outputs = []
        for node, (offset, one_slot) in wanted:
            circuit, shift = self._at(node, offset)
            outputs.append(self.graph.pick(circuit, shift) if one_slot else self.graph.rotate(circuit, shift))
        outputs = pad(self.graph, outputs)
        kinds = Counter(node.kind for node in reachable(outputs))
        return Plan(Cost(kinds["rotate"], kinds["pick"]), kinds.total(), outputs)

    def _ask(self, node: Node, offset: int, one_slot: bool) -> None:
        demand = Demand(offset % node.length, one_slot)
        if (earlier := self.demands.setdefault(node, demand)) != demand:
            self.demands[node] = Demand(earlier.offset if demand.offset else 0, False)

    def _ask_inputs(self, node: Node, offset: int, one_slot: bool) -> None:
        if node.kind == "pick":
            self._ask(node.inputs[0][0], node.detail, True)
            return
        if node.kind == "fold":
            self.terms[node] = flatten(node, node.detail, self.budget, self.kept)
        for source, shift in self.terms.get(node, node.inputs):
            self._ask(source, offset + shift, one_slot)

    def _at(self, node: Node, offset: int) -> Ref:
        circuit, lag = self.placed[node]
        return circuit, (lag + offset) % circuit.period

    def _place(self, node: Node, offset: int, one_slot: bool) -> Ref:
        if node.kind == "pick":
            return self.graph.pick(*self._at(node.inputs[0][0], node.detail)), 0
        if node.kind == "map":
            circuit, lag = self._place_map(node, offset, one_slot)
        elif node.kind == "fold":
            terms: Terms = {}
            for (source, shift), weight in self.terms[node].items():
                if (needed := weight_at(weight, offset) if one_slot else rotated(weight, offset)) is not None:
                    accumulate(terms, self._at(source, offset + shift), needed)
            scheduler = Scheduler(Circuits(self.graph, node.detail, node.frame), self.built, self.eager)
            circuit, lag = scheduler.schedule(terms, one_slot)
        else:
            return node, 0
        return circuit, lag - offset

    def _place_map(self, node: Node, offset: int, one_slot: bool) -> Ref:
        operands = [self._at(source, offset + shift) for source, shift in node.inputs]
        lags = {lag for circuit, lag in operands if circuit.period > 1 and circuit.kind != "constant"}
        if one_slot and len(lags) > 1 and isinstance(node.detail, Like) and isinstance(node.detail.op, ROUNDING):
            raise Refusal(KEEPS_ORDER)
        base = 0 if self.eager and len(lags) > 1 else min(lags, default=0)
        inputs = [(self.graph.rotate(circuit, lag - base), 0) for circuit, lag in operands]
        return self.graph.map(node.detail, node.element, inputs)[0], base
