"""Finds the connected pieces of slot arithmetic in each block, and replaces those that have a cheaper circuit."""

from __future__ import annotations

from collections.abc import Container, Sequence

from rewright.define import Loop
from rewright.dialects import tensor
from rewright.dialects.tensor_ext import Rotate
from rewright.ir import Block, Op, Value, before
from rewright.passes.encrypted._rotations.emitting import Emitter
from rewright.passes.encrypted._rotations.graph import Graph, Refusal, reachable
from rewright.passes.encrypted._rotations.lifting import Cost, Lifted, Lifter
from rewright.passes.encrypted._rotations.planning import Demand, Plan, plan
from rewright.passes.encrypted.stages import erase_with_inputs, is_packed, used_by

DEFAULT_BUDGET = 300_000


def reschedule(function: Op, budget: int, reassociate_floats: bool, only: Container[Op] | None = None) -> bool:
    """Rewrites outer blocks first, so that a nest of loops is lifted as a whole. `only` restricts it to some ops."""
    changed = False
    holders: set[Op] = set()
    for kind in (Rotate, tensor.Extract, tensor.Insert):
        for access in function.walk(kind):
            holder = access.parent
            while holder is not None and holder not in holders:
                holders.add(holder)
                holder = holder.parent
    stack = [(function, False)] if function in holders else []
    while stack:
        holder, is_explained = stack.pop()
        inner = []
        for block in (block for region in holder.regions for block in region.blocks):
            rewriter = _Block(block, budget, reassociate_floats)
            reasons = rewriter.rewrite(only)
            changed |= rewriter.changed
            for op in block.ops:
                is_telling = isinstance(op, Rotate | tensor.Extract | tensor.Insert) or op in holders
                if op in reasons and is_telling and not is_explained:
                    op.remark(f"not vectorized: {reasons[op]}")
                if op in holders:
                    inner.append((op, is_explained or op in reasons))
        stack += reversed(inner)
    return changed


class _Block:
    def __init__(self, block: Block, budget: int, reassociate_floats: bool) -> None:
        self.block, self.graph = block, Graph()
        self.lifter = Lifter(self.graph, budget, reassociate_floats)
        self.lifted: dict[Op, Lifted] = {}
        self.reasons: dict[Op, str] = {}
        self.changed = False

    def rewrite(self, only: Container[Op] | None) -> dict[Op, str]:
        """Returns why ops were left as they are."""
        for op in self.block.ops:
            if (only is None or op in only) and op.results and (isinstance(op, Loop) or not op.regions):
                try:
                    if (lifted := self.lifter.lift(op)) is not None:
                        self.lifted[op] = lifted
                except Refusal as refusal:
                    self.reasons[op] = str(refusal)
            elif only is None and isinstance(op, Loop):
                self.reasons[op] = "the loop has no results"
        replaced: list[Op] = []
        leftovers: list[Value] = []
        for piece in self._pieces():
            if (chosen := self._cheaper_plan(piece)) is not None:
                emitter = Emitter(self.graph)
                for value, output in zip(chosen[0], chosen[1].outputs):
                    assert value.op is not None
                    with before(value.op):
                        value.replace_uses(emitter.emit(output, value.type))
                replaced += piece
                leftovers += emitter.values
        # Circuits are modelled on the old ops, so those go last.
        self.changed = bool(replaced)
        erase_with_inputs(replaced, leftovers)
        return self.reasons

    def _pieces(self) -> list[list[Op]]:
        """The lifted ops, in groups that use one another's results."""
        leaders = {op: op for op in self.lifted}

        def leader(op: Op) -> Op:
            while leaders[op] != op:
                leaders[op] = leaders[leaders[op]]
                op = leaders[op]
            return op

        for op in self.lifted:
            for value in used_by(op):
                if (source := value.op) is not None and source in leaders:
                    leaders[leader(op)] = leader(source)
        pieces: dict[Op, list[Op]] = {}
        for op in self.lifted:
            pieces.setdefault(leader(op), []).append(op)
        return list(pieces.values())

    def _cheaper_plan(self, piece: Sequence[Op]) -> tuple[list[Value], Plan] | None:
        """The values that are used outside a piece, and a plan for them."""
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
        except Refusal as refusal:
            self.reasons.update(dict.fromkeys(blamed, str(refusal)))
            return None
        misfits = [op for op in inside if isinstance(op, Rotate) and not is_packed(op.type)]
        if misfits or _is_better(new.cost, old, max(node.length for node in reachable(new.outputs))):
            return outputs, new
        for op in blamed if new.cost != old else loops:
            self.reasons[op] = self.lifted[op].obstacle or (
                f"whole-tensor code would take {new.cost.rotations} rotations and {new.cost.accesses} slot accesses, "
                f"against {old.rotations} and {old.accesses}"
            )
        return None


def _is_better(new: Cost, old: Cost, length: int) -> bool:
    """Never dearer. To trade slot accesses for rotations nearly one for one is no gain, unless they are few."""
    allowed = max(length.bit_length(), (old.accesses - new.accesses) * 3 // 4)
    return (sum(new), new.accesses) < (sum(old), old.accesses) and new.rotations - old.rotations <= allowed
