"""A function's integer ops with the widths that each can have, and the values between them without their casts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rewright.analyses import DemandedBits
from rewright.define import FixedBody
from rewright.define import Graph as GraphRegions
from rewright.dialects import arith
from rewright.dialects.arith import RightShift
from rewright.ir import Op, Type, Value, integer_type
from rewright.passes.narrowing._narrow_forms import Consumer, Facts, data_positions, reading
from rewright.passes.narrowing._widths import IntegerCast, Widths, is_integer_like
from rewright.passes.narrowing.int_range_optimizations import bounds_of

Cast = tuple[Type, bool]
"""The element type that it gives, and whether it is a sign extension."""


class Form(NamedTuple):
    """One way to compute an op."""

    element: Type
    reading: bool = True
    extension: bool = False
    """Whether the original result is the sign extension of this one, and not the zero extension."""


class Source(NamedTuple):
    """What a chain of casts gives: the low `bits` of `root`, extended."""

    root: Value
    bits: int
    signed: bool


class Use(NamedTuple):
    op: Op
    position: int
    element: Type
    source: Source
    follows: bool
    """Whether the operand has the width that is chosen for the op."""


class Node(NamedTuple):
    forms: Sequence[Form]
    """Narrowest first. The last is the original."""
    uses: Sequence[Use]


class Graph(NamedTuple):
    nodes: dict[Op, Node]
    """The ops that have a narrower form, in the order of the text."""
    uses: dict[Value, list[Use]]
    """By root."""
    partial: set[Value]
    """The values with a bit that nothing demands."""
    flagged: list[Op]
    """The ops with flags that a change to such a bit could break."""


def casts_between(held: Form, bits: int, signed: bool, wanted: Type) -> list[Cast]:
    """The casts from a root, as it is computed, to the extension of its low `bits` as the type that is wanted."""
    width = held.element.width
    if wanted.width <= bits:
        signed = held.extension
    elif bits < width or (bits > width and held.extension and not signed):
        return [(integer_type(bits), held.extension and bits > width), (wanted, signed)]
    elif bits > width:
        signed = held.extension
    return [] if wanted == held.element else [(wanted, signed and wanted.width > width)]


def _through(cast: Op, source: Source) -> Source | None:
    """What one more cast gives. Zeros after copies of the sign are not one extension."""
    assert isinstance(cast, IntegerCast)
    before, after = cast.operand.type.width, cast.type.width
    if after <= before:
        return Source(source.root, min(source.bits, after), source.signed and source.bits < after)
    if source.bits == before:
        return Source(source.root, before, cast.signed)
    return None if source.signed and not cast.signed else source


def _facts(value: Value, known: dict[Value, Facts | None]) -> Facts | None:
    if value not in known:
        bounds, demand = bounds_of(value), DemandedBits.of(value)
        known[value] = None if bounds is None else Facts.of(bounds, 0 if demand is None else demand.bits)
    return known[value]


def _forms(op: Op, positions: Sequence[int], widths: Widths, known: dict[Value, Facts | None]) -> list[Form]:
    """The narrower forms of an op, and then the original, or nothing if it has none."""
    element, values = op.operands[positions[0]].type.element, op.operands
    if element.width <= widths[0]:
        return []
    operands = [facts for position in positions if (facts := _facts(values[position], known)) is not None]
    result = _facts(op.result, known)
    if result is None or len(operands) < len(positions):
        return []
    forms = []
    for width in widths:
        if width >= element.width:
            break
        extension = False if isinstance(op, Consumer) else result.extension(width)
        if extension is not None and (signed := reading(op, width, operands, result.demanded)) is not None:
            forms.append(Form(integer_type(width), signed, extension))
    return [*forms, Form(element)] if forms else []


def _is_partial(value: Value) -> bool:
    demand = DemandedBits.of(value)
    return demand is None or demand.bits.bit_count() < demand.width


def _has_flags(op: Op) -> bool:
    return bool(op.get("overflow") if isinstance(op, arith.Overflowing) else isinstance(op, RightShift) and op.exact)


def read_graph(function: Op, widths: Widths) -> Graph:
    graph = Graph({}, {}, set(), [])
    sources: dict[Value, Source] = {}
    facts: dict[Value, Facts | None] = {}
    for op in function.walk():
        operands = op.operands
        if _has_flags(op) and any(_is_partial(value) for value in operands):
            graph.flagged.append(op)
        known = {
            position: sources.get(value) or sources.setdefault(value, Source(value, value.type.width, False))
            for position, value in enumerate(operands)
            if is_integer_like(value.type)
        }
        # A cast that is used above its definition has become a root by then.
        is_chained = isinstance(op, IntegerCast) and known and op.result not in sources
        is_chained = is_chained and not isinstance(op.parent, FixedBody)
        if is_chained and (source := _through(op, known[0])) is not None:
            sources[op.result] = source
            continue
        positions = () if isinstance(op.parent, GraphRegions | FixedBody) else data_positions(op)
        forms = _forms(op, positions, widths, facts) if positions else []
        following = set(positions if forms else ())
        uses = [Use(op, at, operands[at].type.element, source, at in following) for at, source in known.items()]
        for use in uses:
            graph.uses.setdefault(use.source.root, []).append(use)
        if forms:
            graph.nodes[op] = Node(forms, [use for use in uses if use.follows])
            if _is_partial(op.result):
                graph.partial.add(op.result)
    return graph


def held_as(root: Value, chosen: dict[Op, Form]) -> Form:
    """The form in which a root is computed."""
    op = root.op
    return chosen[op] if op is not None and op in chosen and not isinstance(op, Consumer) else Form(root.type.element)


def wanted_as(use: Use, chosen: dict[Op, Form]) -> Type:
    """The element type that a use needs."""
    return chosen[use.op].element if use.follows and use.op in chosen else use.element
