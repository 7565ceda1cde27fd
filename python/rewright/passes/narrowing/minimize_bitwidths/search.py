"""Chooses a form for each op.

The cost of a program is lanes times bits over its ops, and lanes times `cast_cost` over its casts. All ops start
at their narrowest, and each in turn takes the form that is cheapest beside those of its neighbours. A connected
group of ops is changed only if it then costs less than it did.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rewright.dialects import arith
from rewright.ir import Op, Type, Value
from rewright.passes.narrowing._widths import lanes, working_type
from rewright.passes.narrowing.minimize_bitwidths.graph import Form, Graph, casts_between, held_as

_SWEEPS = 4


class _Search(NamedTuple):
    graph: Graph
    cast_cost: int
    weights: dict[Op, int]
    """The lanes that each op computes on."""
    chosen: dict[Op, Form]
    requests: dict[Value, dict[tuple[int, bool, Type], int]]
    """For each root that is no constant, how many uses want each of its casts. Many uses want few kinds."""

    def choose(self, op: Op, form: Form) -> None:
        old, self.chosen[op] = self.chosen[op], form
        for use in self.graph.nodes[op].uses:
            root, bits, signed = use.source
            if (counts := self.requests.get(root)) is not None:
                counts[bits, signed, old.element] -= 1
                counts[bits, signed, form.element] = counts.get((bits, signed, form.element), 0) + 1

    def roots(self, op: Op) -> list[Value]:
        """The roots whose casts depend on the op's form."""
        roots = {use.source.root: None for use in self.graph.nodes[op].uses}
        return [root for root in (*roots, op.result) if root in self.requests]

    def cost(self, ops: Sequence[Op], roots: Sequence[Value]) -> int:
        total = sum([self.weights[op] * self.chosen[op].element.width for op in ops])
        for root in roots:
            held = held_as(root, self.chosen)
            built = set()
            for (bits, signed, wanted), count in self.requests[root].items():
                if count:
                    casts = tuple(casts_between(held, bits, signed, wanted))
                    built.update([casts[: end + 1] for end in range(len(casts))])
            total += lanes(root.type) * len(built) * self.cast_cost
        return total

    def improve(self, op: Op) -> bool:
        """Gives one op its cheapest form. Returns whether that is another one."""
        first, roots = self.chosen[op], self.roots(op)
        best, least = first, self.cost([op], roots)
        for form in self.graph.nodes[op].forms:
            if form != first and self.weights[op] * form.element.width < least:
                self.choose(op, form)
                if (cost := self.cost([op], roots)) < least:
                    best, least = form, cost
        if self.chosen[op] != best:
            self.choose(op, best)
        return best != first

    def group(self, start: Op, seen: set[Op | Value]) -> tuple[list[Op], list[Value]]:
        """The ops that are connected to one by their roots, and those roots."""
        ops, roots, pending = [], [], [start]
        while pending:
            op = pending.pop()
            if op in seen or op not in self.graph.nodes:
                continue
            seen.add(op)
            ops.append(op)
            for root in self.roots(op):
                if root not in seen:
                    seen.add(root)
                    roots.append(root)
                    pending += [use.op for use in self.graph.uses[root] if use.follows]
                    pending += [] if root.op is None else [root.op]
        return ops, roots


def _casts_fold(root: Value) -> bool:
    op = root.op
    return isinstance(op, arith.Constant) and (root.splat is not None or op.value.elements is not None)


def choose_widths(graph: Graph, cast_cost: int) -> dict[Op, Form]:
    """The ops to change, each with its new form."""
    weights = {op: 0 if (type := working_type(op)) is None else lanes(type) for op in graph.nodes}
    search = _Search(graph, cast_cost, weights, {op: node.forms[-1] for op, node in graph.nodes.items()}, {})
    for root, uses in graph.uses.items():
        if not _casts_fold(root):
            counts = search.requests.setdefault(root, {})
            for use in uses:
                request = use.source.bits, use.source.signed, use.element
                counts[request] = counts.get(request, 0) + 1
    seen: set[Op | Value] = set()
    changed: set[Op] = set()
    for start in graph.nodes:
        if start in seen:
            continue
        ops, roots = search.group(start, seen)
        original = search.cost(ops, roots)
        for op in ops:
            search.choose(op, graph.nodes[op].forms[0])
        for _ in range(_SWEEPS):
            if not sum([int(search.improve(op)) for op in ops]):
                break
            ops.reverse()
        if search.cost(ops, roots) < original:
            changed.update([op for op in ops if search.chosen[op] != graph.nodes[op].forms[-1]])
    return {op: form for op, form in search.chosen.items() if op in changed}
