"""Remarks on why values have stayed wide."""

from __future__ import annotations

from rewright.passes.narrowing.minimize_bitwidths.graph import Graph
from rewright.passes.narrowing.minimize_bitwidths.search import Plan


def _reason(graph: Graph, index: int) -> str:
    elements = graph.nodes[index].elements
    if len(elements) > 1:
        return f"it could be {elements[0]}, but with its casts that would not cost enough less"
    op, reason, value = graph.obstacles[index]
    facts = None if value is None else graph.facts_of(value)
    if facts is None:
        return reason
    bits = min(facts.signed_bits, facts.unsigned_bits)
    low, high = facts.range.bounds(facts.signed_bits <= facts.unsigned_bits)
    return f"'{op.name}' {reason} a value from {low} to {high}, which takes {bits} bits"


def explain(graph: Graph, plan: Plan, narrowest: int) -> None:
    """Remarks once on each node that keeps its width, though a narrower one is supported."""
    for index, node in enumerate(graph.nodes):
        element = node.elements[-1]
        if index not in plan and not element.is_index and element.width > narrowest:
            op = node.ops[0]
            op.remark(f"'{op.name}' stays at {element}: {_reason(graph, index)}")
