"""Finds the connected pieces of slot arithmetic in a block, and a cheaper circuit for each that has one."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

from rewright.define import Loop
from rewright.dialects import arith, tensor
from rewright.dialects.tensor_ext import Rotate
from rewright.ir import Block, Op, Value, before
from rewright.passes._uses import connected_through, used_by
from rewright.passes.encrypted._rotations.algebra import Call
from rewright.passes.encrypted._rotations.emitting import Emitter
from rewright.passes.encrypted._rotations.graph import Graph, Refusal, reachable
from rewright.passes.encrypted._rotations.lifting import Cost, Lifted, Lifter
from rewright.passes.encrypted._rotations.planning import Demand, Plan, plan
from rewright.passes.encrypted.stages import Options, erase_with_inputs, is_packed


class _Replacement(NamedTuple):
    piece: Sequence[Op]
    outputs: Sequence[Value]
    plan: Plan


class Rescheduling:
    """Plans at once, and edits in `commit`. `only` restricts it to some ops."""

    def __init__(self, block: Block, secrets: Container[Value], options: Options, only: Container[Op] | None) -> None:
        self.secrets, self.options, self.graph = secrets, options, Graph()
        self.lifter = Lifter(self.graph, options.budget, options.reassociate_floats)
        self.lifted: dict[Op, Lifted] = {}
        self.reasons: dict[Op, str] = {}
        """Why ops are left as they are."""
        for op in block.ops:
            if (only is None or op in only) and self._concerns(op):
                try:
                    if (lifted := self.lifter.lift(op)) is not None:
                        self.lifted[op] = lifted
                except Refusal as refusal:
                    self.reasons[op] = str(refusal)
        pieces = connected_through({op: used_by(op) for op in self.lifted})
        self.replacements = [found for piece in pieces if (found := self._cheaper_plan(piece)) is not None]

    def _concerns(self, op: Op) -> bool:
        """Of the plain ops, only those that may compute an index or read a constant."""
        if not op.results or (op.regions and not isinstance(op, Loop)):
            return False
        if any(value in self.secrets for value in op.results):
            return True
        reads_constant = isinstance(op, tensor.Extract) and op.tensor.literal is not None
        return reads_constant or not (op.regions or any(value.type.is_shaped for value in (*op.operands, *op.results)))

    def rotations_for(self, ops: Sequence[Op]) -> int | None:
        """The rotations of circuits that replace just these ops, and read single slots only at their ends."""
        planned = {op for each in self.replacements for op in each.piece if op.results[0] in self.secrets}
        outputs = {node for each in self.replacements for node in each.plan.outputs}
        scalars = {node for each in self.replacements for node, value in zip(each.plan.outputs, each.outputs)
                   if not value.type.is_tensor}  # fmt: skip
        nodes = reachable(outputs)
        read = {source for node in nodes for source, _ in node.inputs}
        for node in nodes:
            is_computed = node.kind == "value" and node.detail in self.secrets and node.detail.op is not None
            if is_computed or (node.kind == "pick" and (node in read or node not in scalars)):
                return None
        return sum(each.plan.cost.rotations for each in self.replacements) if planned >= set(ops) else None

    def needs_no_weights(self) -> bool:
        """Whether the circuits need no mask and no table of weights, so that no other layout could be better."""
        nodes = reachable(node for each in self.replacements for node in each.plan.outputs)
        return not any(
            node.detail == Call(arith.Select)
            or (node.frame is not None and node.kind == "constant")
            or (node.frame is not None and node.kind == "value" and node.detail not in self.secrets)
            for node in nodes
        )

    def commit(self) -> bool:
        leftovers: list[Value] = []
        for _, values, found in self.replacements:
            emitter = Emitter(self.graph)
            for value, output in zip(values, found.outputs):
                assert value.op is not None
                with before(value.op):
                    value.replace_uses(emitter.emit(output, value.type))
            leftovers += emitter.values
        # Circuits are modelled on the old ops, so those go last.
        erase_with_inputs((op for each in self.replacements for op in each.piece), leftovers)
        return bool(self.replacements)

    def _cheaper_plan(self, piece: Sequence[Op]) -> _Replacement | None:
        old = Cost()
        for op in piece:
            old = old.plus(self.lifted[op].cost)
        inside = {*piece, *(inner for op in piece if op.regions for inner in op.walk())}
        outputs = [value for op in piece for value in op.results if any(user not in inside for user in value.users)]
        if not any(old) or not outputs:
            return None
        loops = [op for op in piece if op.regions]
        blamed = loops or [op for op in piece if self.lifted[op].cost.accesses][:1]
        try:
            wanted = []
            for value in outputs:
                node, offset = self.lifter.whole(value)
                wanted.append((node, Demand(offset, not value.type.is_tensor)))
            new = plan(self.graph, wanted)
            length = max(node.length for node in reachable(new.outputs))
            if length > self.options.slots:
                raise Refusal(self.options.too_long(length))
        except Refusal as refusal:
            self.reasons.update(dict.fromkeys(blamed, str(refusal)))
            return None
        misfits = [op for op in inside if isinstance(op, Rotate) and not is_packed(op.type)]
        if misfits or is_better(new.cost, old, length):
            return _Replacement(piece, outputs, new)
        for op in blamed if new.cost != old else loops:
            self.reasons[op] = self.lifted[op].obstacle or (
                f"whole-tensor code would take {new.cost.rotations} rotations and {new.cost.accesses} slot accesses, "
                f"against {old.rotations} and {old.accesses}"
            )
        return None


def is_better(new: Cost, old: Cost, length: int) -> bool:
    """Never dearer. To trade slot accesses for rotations nearly one for one is no gain, unless they are few."""
    allowed = max(length.bit_length(), (old.accesses - new.accesses) * 3 // 4)
    return (sum(new), new.accesses) < (sum(old), old.accesses) and new.rotations - old.rotations <= allowed
