"""A function as nodes that each take one width, and the values between them without their casts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rewright.analyses import DemandedBits
from rewright.define import Elementwise, FixedBody
from rewright.define import Graph as GraphRegions
from rewright.dialects import arith, linalg
from rewright.dialects.arith import RightShift
from rewright.ir import Op, Type, Value, integer_type
from rewright.passes.narrowing._narrow_forms import Consumer, Facts, data_positions, reading
from rewright.passes.narrowing._widths import IntegerCast, Widths, is_integer_like
from rewright.passes.narrowing.int_range_optimizations import bounds_of
from rewright.passes.narrowing.minimize_bitwidths.idioms import Idioms, Operand
from rewright.passes.narrowing.minimize_bitwidths.storage import ImpliedBody, Tie, VectorRead, VectorWrite, ties_of
from rewright.passes.narrowing.minimize_bitwidths.values import Held, Source, is_remade
from rewright.rewrite.lattices import Interval

_SHARED = "its buffer is an argument or a global, or an op that this pass does not know can reach it"


class Use(NamedTuple):
    op: Op
    position: int
    element: Type
    source: Source
    node: int | None
    """The node whose width the operand has."""


class Node(NamedTuple):
    """An op that computes, or all the values and ops that pass one tensor, buffer or loop-carried value on."""

    ops: list[Op]
    values: list[Value]
    uses: list[Use]
    elements: list[Type]
    """Those that it can have, narrowest first. The last is the original."""


class Obstacle(NamedTuple):
    op: Op
    reason: str
    value: Value | None = None
    """If there is one, the reason is what the op does to it."""


class Graph(NamedTuple):
    nodes: list[Node]
    owners: dict[Value, int]
    """The node of each value that has one."""
    uses: dict[Value, list[Use]]
    """By root."""
    casts: list[Op]
    """Those that the uses look through."""
    bounds: Mapping[Value, Interval]
    idioms: Idioms
    facts: dict[Value, Facts | None]
    obstacles: dict[int, Obstacle]
    """For a node that cannot have every width, what last ruled a width out."""

    def facts_of(self, value: Value) -> Facts | None:
        """None if it is never computed."""
        if value not in self.facts:
            bounds, demand = self.bounds.get(value) or bounds_of(value), DemandedBits.of(value)
            self.facts[value] = None if bounds is None else Facts.of(bounds, 0 if demand is None else demand.bits)
        return self.facts[value]

    def held(self, value: Value, element: Type) -> Held:
        facts = None if element == value.type.element else self.facts_of(value)
        return Held(element) if facts is None else Held(element, facts.extension(element.width))

    def reading(self, op: Op, width: int) -> bool | None:
        """The form of an op that computes, as `_narrow_forms.reading` has it."""
        values, result = op.operands, self.facts_of(op.result)
        operands = [self.facts_of(values[position]) for position in data_positions(op)]
        known = [facts for facts in operands if facts is not None]
        return None if result is None or len(known) < len(operands) else reading(op, width, known, result.demanded)


class _Parts(NamedTuple):
    """The ties of a function, in sets that are merged."""

    ties: list[Tie]
    makers: list[Op]
    leaders: list[int]
    owners: dict[Value, int]
    followed: dict[Operand, int]

    def add(self, op: Op, tie: Tie) -> None:
        part = len(self.ties)
        self.ties.append(tie)
        self.makers.append(op)
        self.leaders.append(part)
        for value in tie.values:
            self.owners[value] = part
        for use in tie.uses:
            self.followed[use] = part

    def leader(self, part: int) -> int:
        while self.leaders[part] != part:
            self.leaders[part] = self.leaders[self.leaders[part]]
            part = self.leaders[part]
        return part

    def merge(self, first: int, second: int) -> None:
        first, second = self.leader(first), self.leader(second)
        self.leaders[max(first, second)] = min(first, second)


def _find_parts(ops: Sequence[Op]) -> _Parts:
    parts = _Parts([], [], [], {}, {})
    for op in ops:
        holder = op.parent
        is_implied = isinstance(holder, ImpliedBody)
        if isinstance(holder, GraphRegions) or (isinstance(holder, FixedBody) and not is_implied):
            continue
        if is_implied and op.block.arguments[-1] not in parts.owners:
            continue
        if positions := data_positions(op):
            parts.add(op, Tie(() if isinstance(op, Consumer) else op.results, [(op, at) for at in positions]))
            if is_implied:
                parts.merge(len(parts.ties) - 1, parts.owners[op.block.arguments[-1]])
        elif not (isinstance(op, linalg.Fill) and op.results and is_remade(op.result)):
            for tie in ties_of(op):
                parts.add(op, tie)
    return parts


def _share_storage(parts: _Parts, buffers: Mapping[Value, Value]) -> dict[int, Op]:
    """Merges the parts that pass a buffer or a whole tensor on. Returns those that must stay as they are."""
    fixed = {}
    for part, tie in enumerate(parts.ties):
        maker = parts.makers[part]
        if any(value.type.is_memref and value not in buffers for value in tie.values):
            fixed[part] = maker
        for op, position in tie.uses:
            value = op.operands[position]
            owner = parts.owners.get(value)
            if value.type.is_memref and (owner is None or value not in buffers):
                fixed[part] = maker
            elif owner is None or not (value.type.is_tensor or value.type.is_memref):
                continue
            elif not isinstance(maker, Elementwise) and not isinstance(parts.makers[owner], Elementwise):
                parts.merge(part, owner)
    return fixed


def _is_signed_input(op: Op) -> bool:
    return not op.name.endswith("unsigned") and "cast_unsigned" not in f"{op.attribute('cast')}"


def _widest_operand(graph: Graph, op: Op) -> Value:
    values = [op.operands[position] for position in data_positions(op)]
    sizes = [0 if (facts := graph.facts_of(value)) is None else facts.signed_bits for value in values]
    return values[sizes.index(max(sizes))]


def _obstacle(graph: Graph, node: Node, width: int) -> Obstacle | None:
    """Why a node would not be right, or not fast, at a width."""
    for op in node.ops:
        if op in graph.idioms.floors and width < graph.idioms.floors[op].width:
            return Obstacle(op, graph.idioms.floors[op].reason)
        if isinstance(op, VectorRead | VectorWrite):
            # In memory a vector of other integers is packed, and a buffer is not.
            if width < 8 or width.bit_count() > 1:
                return Obstacle(op, "vectors are moved to and from memory only at 8, 16, 32 or 64 bits")
        elif data_positions(op):
            form = graph.reading(op, width)
            if form is None or (not form and isinstance(op.parent, ImpliedBody)):
                return Obstacle(op, "reads", _widest_operand(graph, op))
        elif width == 1:
            return Obstacle(op, "linalg computes otherwise on i1, and memory is not laid out for it")
    for value in node.values:
        holder, facts = value.block.parent, graph.facts_of(value)
        if facts is None:
            return Obstacle(holder, "it is never computed")
        is_converted = value.op is None and isinstance(holder, ImpliedBody) and value.is_used
        is_converted = is_converted and graph.owners[value] != graph.owners[value.block.arguments[-1]]
        if is_converted and facts.range.bits(_is_signed_input(holder)) > width:
            return Obstacle(holder, "extends, in its own way,", value)
    return None


def _offer_widths(graph: Graph, index: int, widths: Widths) -> None:
    node = graph.nodes[index]
    for width in widths:
        if width < node.elements[-1].width:
            if (obstacle := _obstacle(graph, node, width)) is None:
                node.elements.insert(-1, integer_type(width))
            else:
                graph.obstacles[index] = obstacle


def _drop_lossy_widths(graph: Graph) -> None:
    """Takes from each node the widths that lose bits which a use needs even at its own narrowest."""
    pending = [use for uses in graph.uses.values() for use in uses]
    while pending:
        op, _, element, source, user = pending.pop()
        owner = graph.owners.get(source.root)
        if owner is None or len(graph.nodes[owner].elements) == 1:
            continue
        needed = min(source.bits, (element if user is None else graph.nodes[user].elements[0]).width)
        elements, is_changed = graph.nodes[owner].elements, False
        while elements[0].width < needed and graph.held(source.root, elements[0]).extension is None:
            elements.pop(0)
            graph.obstacles[owner], is_changed = Obstacle(op, "uses", source.root), True
        if is_changed:
            pending += graph.nodes[owner].uses


def _read_uses(graph: Graph, ops: Sequence[Op], followed: Mapping[Operand, int]) -> None:
    sources: dict[Value, Source] = {}
    for op in ops:
        holder = op.parent
        if isinstance(holder, FixedBody) and op.block.arguments[-1:] and op.block.arguments[-1] not in graph.owners:
            is_chained = False
        else:
            # A cast that is used above its definition has become a root by then.
            is_chained = isinstance(op, IntegerCast) and op.result not in sources
        for position, value in enumerate(op.operands):
            if not is_integer_like(value.type):
                continue
            source = sources.get(value) or sources.setdefault(value, Source(value, value.type.width, False))
            if is_chained and (further := source.through(op)) is not None:
                sources[op.result] = further
                graph.casts.append(op)
                continue
            use = Use(op, position, value.type.element, source, followed.get((op, position)))
            graph.uses.setdefault(source.root, []).append(use)
            if use.node is not None:
                graph.nodes[use.node].uses.append(use)


def read_graph(
    ops: Sequence[Op],
    widths: Widths,
    bounds: Mapping[Value, Interval],
    buffers: Mapping[Value, Value],
    idioms: Idioms,
) -> Graph:
    parts = _find_parts(ops)
    fixed = _share_storage(parts, buffers)
    for op, position in idioms.inseparable:
        user, owner = parts.followed.get((op, position)), parts.owners.get(op.operands[position])
        if user is not None and owner is not None:
            parts.merge(user, owner)
    graph = Graph([], {}, {}, [], bounds, idioms, {}, {})
    numbers: list[int] = []
    for part, tie in enumerate(parts.ties):
        leader = parts.leader(part)
        numbers.append(len(graph.nodes) if leader == part else numbers[leader])
        if leader == part:
            member = tie.values[0] if tie.values else tie.uses[0][0].operands[tie.uses[0][1]]
            graph.nodes.append(Node([], [], [], [member.type.element]))
        node = graph.nodes[numbers[part]]
        node.ops.append(parts.makers[part])
        node.values.extend(tie.values)
        for value in tie.values:
            graph.owners[value] = numbers[part]
    _read_uses(graph, ops, {use: numbers[part] for use, part in parts.followed.items()})
    graph.obstacles.update({numbers[part]: Obstacle(op, _SHARED) for part, op in fixed.items()})
    for index in range(len(graph.nodes)):
        if index not in graph.obstacles:
            _offer_widths(graph, index, widths)
    _drop_lossy_widths(graph)
    return graph


def is_partial(value: Value) -> bool:
    """Whether it has a bit that nothing demands."""
    demand = DemandedBits.of(value)
    return demand is None or demand.bits.bit_count() < demand.width


def has_flags(op: Op) -> bool:
    return bool(op.get("overflow") if isinstance(op, arith.Overflowing) else isinstance(op, RightShift) and op.exact)
