"""Packs all the work that a block does on secrets, or none of it."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

from rewright.dialects import arith, linalg, tensor
from rewright.ir import Block, Op, Value, before
from rewright.passes._uses import captured, holder_in
from rewright.passes.encrypted._packing import moves
from rewright.passes.encrypted._packing.building import Builder
from rewright.passes.encrypted._packing.elements import Group, Terms
from rewright.passes.encrypted._packing.fusing import fuse
from rewright.passes.encrypted._packing.search import Search
from rewright.passes.encrypted._packing.tracing import Tracer
from rewright.passes.encrypted._rotations.algebra import Operator
from rewright.passes.encrypted._rotations.emitting import Emitter
from rewright.passes.encrypted._rotations.graph import Graph, Node, Refusal, reachable
from rewright.passes.encrypted._rotations.lifting import Cost
from rewright.passes.encrypted.stages import Options, erase_with_inputs, room_for


class Packed(NamedTuple):
    """A circuit that is ready to replace some `ops`."""

    ops: Sequence[Op]
    graph: Graph
    outputs: dict[Value, Node]
    old: Cost
    new: Cost
    length: int

    def commit(self) -> None:
        end, emitter = self.ops[0].block.terminator, Emitter(self.graph)
        with before(end):
            for value, node in self.outputs.items():
                value.replace_uses(emitter.emit(node, value.type))
        erase_with_inputs(self.ops, emitter.values)


def pack(block: Block, ops: Sequence[Op], secrets: Container[Value], options: Options) -> Packed | dict[Op, str]:
    """A circuit for the ops that use secrets, or else why there is none, for the ops that are to blame."""
    ends = [value for value in (*block.arguments, *block.terminator.operands) if value in secrets and value.is_used]
    if (longest := room_for(max((value.type.count or 0 for value in ends), default=0))) > options.slots:
        return dict.fromkeys(ops, options.too_long(longest))
    tracer = Tracer(block.terminator, secrets, options)
    reasons: dict[Op, str] = {}
    inside = {*ops, block.terminator}
    for op in _with_plain_work(ops):
        try:
            if op in inside or _is_worth_following(op, tracer):
                tracer.trace(op)
        except Refusal as refusal:
            if op in inside:
                reasons[op] = str(refusal)
    for op in ops:
        if any(holder_in(block, user) not in inside for value in op.results for user in value.users):
            reasons.setdefault(op, "its result is used by an op that is not packed")
    try:
        return reasons or _compiled(block, ops, tracer, options)
    except Refusal as refusal:
        return dict.fromkeys(ops, str(refusal))


def _with_plain_work(ops: Sequence[Op]) -> list[Op]:
    """The ops, each after the plain ones that it needs."""
    found: dict[Op, None] = {}
    stack = [(op, False) for op in reversed(ops)]
    while stack:
        op, is_ready = stack.pop()
        if is_ready:
            found[op] = None
        elif op not in found:
            sources = [value.op for value in captured(op) if value.op is not None]
            stack += [(op, True), *((source, False) for source in sources if source not in found)]
    return list(found)


def _is_worth_following(op: Op, tracer: Tracer) -> bool:
    """Other plain work stays as it is, and its results are gathered into slots at run time."""
    if isinstance(op, arith.Constant) or not op.is_pure:
        return False
    only_moves = isinstance(op, (*moves.KINDS, tensor.Extract, tensor.Dim))
    if only_moves or (isinstance(op, linalg.Structured) and op.only_copies()):
        return True
    if not op.regions and not any(value.type.is_shaped for value in op.results):
        return True
    return all(map(tracer.is_constant, captured(op)))


def _compiled(block: Block, ops: Sequence[Op], tracer: Tracer, options: Options) -> Packed:
    elements, replaced = tracer.elements, set(ops)
    results: dict[Value, Group] = {}
    for value in (value for value in block.terminator.operands if value.op in replaced):
        ids, element = tracer.ids(value), value.type.element
        group = elements.whole(ids)
        if group is None or group.kind == "input" or not group.is_secret:
            group = elements.secret_fold(Operator(arith.AddI, element).sum, ids.shape, Terms.of(ids, element))
        results[value] = group
    outputs = list(results.values())
    choices, length = Search(elements, options).run(fuse(elements, outputs), outputs)
    graph = Graph()
    builder = Builder(graph, elements, length, options.reassociate_floats)
    for choice in choices:
        builder.add(choice)
    nodes = {value: builder.result(group, value.type) for value, group in results.items()}
    kinds = [node.kind for node in reachable(nodes.values())]
    new = Cost(kinds.count("rotate"), kinds.count("pick"))
    return Packed(ops, graph, nodes, Cost(tracer.rotations, tracer.accesses), new, length)
