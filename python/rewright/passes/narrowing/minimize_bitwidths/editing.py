"""Builds the chosen forms, and the casts between them. The old ops and casts are left dead."""

from __future__ import annotations

from rewright.dialects import arith
from rewright.ir import Op, Value, after, at_start, before
from rewright.passes.narrowing._narrow_forms import Consumer, rebuild
from rewright.passes.narrowing._widths import convert
from rewright.passes.narrowing.minimize_bitwidths.graph import Cast, Form, Graph, casts_between, held_as, wanted_as


def _cast(value: Value, cast: Cast, built: dict[tuple[Value, Cast], Value]) -> Value:
    """One cast of a value, right behind its definition, where all its uses can share it."""
    if (value, cast) not in built:
        with at_start(value.block) if value.op is None else after(value.op):
            built[value, cast] = convert(value, *cast)
    return built[value, cast]


def carry_out(graph: Graph, chosen: dict[Op, Form]) -> None:
    if any(op.result in graph.partial for op in chosen):
        for op in graph.flagged:
            if isinstance(op, arith.Overflowing):
                op.set("overflow", ())
            else:
                op.set("exact", False)
    # The twins start on the old operands, so the order in which blocks are written does not matter.
    twins = {}
    for op, form in chosen.items():
        with before(op):
            twins[op] = rebuild(op, op.operands, form.element, form.reading)
    built: dict[tuple[Value, Cast], Value] = {}
    for root, uses in graph.uses.items():
        producer = root.op
        if producer is not None and producer in twins:
            start = twins[producer].result
        elif any(use.op in twins for use in uses):
            start = root
        else:
            continue
        for use in uses:
            value = start
            for cast in casts_between(
                held_as(root, chosen), use.source.bits, use.source.signed, wanted_as(use, chosen)
            ):
                value = _cast(value, cast, built)
            twins.get(use.op, use.op).set_operand(use.position, value)
    for op in chosen:
        if isinstance(op, Consumer):
            op.replace(twins[op])
