"""Chooses a width for each node.

The nodes that are connected by their values are a group. From each of a few starts, at which all of a group's nodes
are as near to one width as they can be, each node in turn takes the width that is cheapest beside its neighbours'.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rewright.ir import Type, Value
from rewright.passes.narrowing.minimize_bitwidths.costs import IMPOSSIBLE, Costs
from rewright.passes.narrowing.minimize_bitwidths.graph import Graph, Use
from rewright.passes.narrowing.minimize_bitwidths.values import Held, casts_between, is_remade

_SWEEPS = 4
_STARTS = 3

Plan = dict[int, Type]
"""The element type of each node."""


def held_as(graph: Graph, root: Value, plan: Plan) -> Held:
    owner = graph.owners.get(root)
    return graph.held(root, plan[owner]) if owner is not None and owner in plan else Held(root.type.element)


def wanted_as(use: Use, plan: Plan) -> Type:
    return use.element if use.node is None else plan.get(use.node, use.element)


class _Search(NamedTuple):
    graph: Graph
    costs: Costs
    plan: Plan
    """Of the nodes that have a choice."""
    prices: dict[int, dict[Type, int]]
    roots: dict[int, list[Value]]
    """Those whose casts depend on a node's width."""
    requests: dict[Value, dict[tuple[int, bool, Type], int]]
    """For each root, how many uses want each of its casts. Many uses want few kinds."""

    def choose(self, node: int, element: Type) -> None:
        old, self.plan[node] = self.plan[node], element
        if old != element:
            for use in self.graph.nodes[node].uses:
                root, bits, signed = use.source
                if (counts := self.requests.get(root)) is not None:
                    counts[bits, signed, old] -= 1
                    counts[bits, signed, element] = counts.get((bits, signed, element), 0) + 1

    def cost_of_casts(self, root: Value) -> int:
        held, total = held_as(self.graph, root, self.plan), 0
        built = set()
        for (bits, signed, wanted), count in self.requests[root].items():
            if not count or (wanted == held.element and bits >= wanted.width):
                continue
            casts = casts_between(held, bits, signed, wanted)
            if casts is None:
                return IMPOSSIBLE
            source = held.element
            for cast in casts:
                if (source, cast) not in built:
                    built.add((source, cast))
                    total += self.costs.of_cast(root, source, cast[0])
                source = cast[0]
        return total

    def cost(self, nodes: Sequence[int], roots: Sequence[Value]) -> int:
        own = sum([self.prices[node][self.plan[node]] for node in nodes])
        return own + sum([self.cost_of_casts(root) for root in roots])

    def improve(self, node: int) -> bool:
        """Gives one node its cheapest width. Returns whether that is another one."""
        first, roots = self.plan[node], self.roots[node]
        best, least = first, self.cost([node], roots)
        for element, price in self.prices[node].items():
            if element != first and price < least:
                self.choose(node, element)
                if (cost := self.cost([node], roots)) < least:
                    best, least = element, cost
        self.choose(node, best)
        return best != first

    def start(self, nodes: Sequence[int], width: int) -> None:
        """Gives each node its narrowest type of at least a width, or a wider one where a use needs more bits."""
        graph = self.graph
        for node in nodes:
            elements = graph.nodes[node].elements
            self.choose(node, next((element for element in elements if element.width >= width), elements[-1]))
        pending = list(nodes)
        while pending:
            for use in graph.nodes[pending.pop()].uses:
                owner, (root, bits, signed) = graph.owners.get(use.source.root), use.source
                if owner is not None and owner in self.plan:
                    elements = graph.nodes[owner].elements
                    while (
                        casts_between(held_as(graph, root, self.plan), bits, signed, wanted_as(use, self.plan)) is None
                    ):
                        self.choose(owner, elements[elements.index(self.plan[owner]) + 1])
                        pending.append(owner)

    def group(self, start: int, seen: set[int | Value]) -> tuple[list[int], list[Value]]:
        """The nodes that are connected to one by their roots, and those roots."""
        nodes, roots = [], []
        pending: list[int | None] = [start]
        while pending:
            node = pending.pop()
            if node is None or node in seen or node not in self.plan:
                continue
            seen.add(node)
            nodes.append(node)
            for root in self.roots[node]:
                if root not in seen:
                    seen.add(root)
                    roots.append(root)
                    pending += [*[use.node for use in self.graph.uses[root]], self.graph.owners.get(root)]
        return sorted(nodes), roots

    def optimize(self, nodes: list[int], roots: Sequence[Value]) -> None:
        """Gives a group the cheapest plan that is found, if that saves enough."""
        best, order = [self.plan[node] for node in nodes], list(nodes)
        least = self.costs.worth_changing_below(self.cost(nodes, roots))
        widths = sorted({element.width for node in nodes for element in self.graph.nodes[node].elements[:-1]})
        starts = []
        for width in widths if len(widths) <= _STARTS else [widths[0], widths[len(widths) // 2], widths[-1]]:
            self.start(nodes, width)
            start = [self.plan[node] for node in nodes]
            if start in starts:
                continue
            starts.append(start)
            for _ in range(_SWEEPS):
                if not sum([int(self.improve(node)) for node in order]):
                    break
                order.reverse()
            if (cost := self.cost(nodes, roots)) < least:
                best, least = [self.plan[node] for node in nodes], cost
        for node, element in zip(nodes, best):
            self.choose(node, element)


def choose_widths(graph: Graph, costs: Costs) -> Plan:
    """The nodes to change, each with its new element type."""
    search = _Search(graph, costs, {}, {}, {}, {})
    for index, node in enumerate(graph.nodes):
        if len(node.elements) > 1:
            search.plan[index] = node.elements[-1]
            search.prices[index] = {element: costs.of_node(node, element) for element in node.elements}
            touched = [*[use.source.root for use in node.uses], *node.values]
            search.roots[index] = list({root: None for root in touched if root in graph.uses and not is_remade(root)})
            for root in search.roots[index]:
                if root not in search.requests:
                    counts = search.requests.setdefault(root, {})
                    for use in graph.uses[root]:
                        request = use.source.bits, use.source.signed, use.element
                        counts[request] = counts.get(request, 0) + 1
    seen: set[int | Value] = set()
    for index in list(search.plan):
        if index not in seen:
            search.optimize(*search.group(index, seen))
    return {index: element for index, element in search.plan.items() if element != graph.nodes[index].elements[-1]}
