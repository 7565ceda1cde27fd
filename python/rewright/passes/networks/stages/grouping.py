"""Decides which ops of a block share a stage."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from rewright.define import ConstantLike, Symbol, Terminator
from rewright.dialects import tosa
from rewright.ir import Block, Op, Value, after, before
from rewright.passes._uses import connected, holder_in, users_in
from rewright.passes.networks.stages.norms import find_norms, fixed_ops

HEAVY = (tosa.Convolution, tosa.Pool, tosa.MatMul, tosa.MatMulTBlockScaled)
_COPIES = (tosa.Reshape, tosa.Transpose, tosa.Cast, tosa.Rescale, tosa.Tile, tosa.Reverse, tosa.Pad, tosa.Slice)
"""Their result is their operand, or a part of it, in another form."""

Rank = tuple[int, int]
"""How many stages come before an op, and then its position in the text. Values only flow to higher ranks."""
_FIRST = (0, -1)


class Plan(NamedTuple):
    stage_of: dict[Op, int]
    leaders: list[Op]
    """For each stage, the op in whose place its node goes."""

    def start(self, leader: Op) -> int:
        self.stage_of[leader] = len(self.leaders)
        self.leaders.append(leader)
        return self.stage_of[leader]

    def groups(self, block: Block) -> list[list[Op]]:
        groups: list[list[Op]] = [[] for _ in self.leaders]
        for op in block.ops:
            if op in self.stage_of:
                groups[self.stage_of[op]].append(op)
        return groups


def gives_shape(op: Op) -> bool:
    return any(isinstance(value.type, tosa.ShapeType) for value in op.results)


def _needs_node(op: Op) -> bool:
    return isinstance(op, tosa.TosaOp) and not isinstance(op, (Terminator, Symbol)) and not gives_shape(op)


def is_light(op: Op) -> bool:
    if isinstance(op, (ConstantLike, HEAVY)) or op.regions or not op.is_pure:
        return False
    return _needs_node(op) or (bool(op.results) and all(value.type.is_tensor for value in op.results))


def _follow_producers(ops: Sequence[Op], light: set[Op], norm_of: dict[Op, Op], plan: Plan) -> dict[Op, Rank]:
    """Starts the stages, and adds each light op to the highest that it depends on. Returns the ops that have none.

    No op moves above one with effects, nor above one with regions, where a second run would merge it with an equal
    op inside.
    """
    ranks: dict[Op | None, Rank] = {}
    stage_at: dict[Rank, int] = {}
    waiting: dict[Op, Rank] = {}
    fence, deepest = _FIRST, 0
    for position, op in enumerate(ops):
        rank = max([fence, *[ranks.get(value.op, _FIRST) for value in op.operands]])
        if op in light and norm_of.get(op) != op:
            rank = max(rank, ranks.get(norm_of.get(op), _FIRST))
            if rank in stage_at:
                plan.stage_of[op] = stage_at[rank]
            else:
                waiting[op] = rank
        else:
            starts = op in light or _needs_node(op)
            rank = (rank[0] + starts, 2 * position)
            if op.regions or not op.is_pure:
                rank, fence = (deepest + 1, 2 * position), (deepest + 1, 2 * position + 1)
            deepest = max(deepest, rank[0])
            if starts:
                stage_at[rank] = plan.start(op)
        ranks[op] = rank
    return waiting


def _follow_consumers(block: Block, waiting: dict[Op, Rank], norms: set[int], fixed: set[Op], plan: Plan) -> None:
    """An op joins the one stage that uses it. What several share, or what a norm starts from, is a stage itself."""
    apart: dict[Rank, list[Op]] = {}
    for op in reversed(list(waiting)):
        homes = sorted({plan.stage_of.get(user, -1) for user in users_in(block, op.results)})
        if len(homes) == 1 and homes[0] >= 0 and (homes[0] not in norms or op in fixed or isinstance(op, _COPIES)):
            plan.stage_of[op] = homes[0]
        else:
            apart.setdefault(waiting[op], []).append(op)
    for ops in apart.values():
        for part in connected(list(reversed(ops))):
            if any(_needs_node(op) for op in part):
                stage = plan.start(part[0])
                for op in part:
                    plan.stage_of[op] = stage


def _is_copy(op: Op) -> bool:
    return isinstance(op, _COPIES) and all(value.literal is not None for value in op.operands[1:])


def _lanes(value: Value) -> int:
    return math.prod([size for size in value.type.shape if size > 0])


def _exports(value: Value, stage: int, plan: Plan) -> dict[int, list[tuple[Op, int]]]:
    """The uses of a value in each other stage, and under -1 those in none."""
    uses: dict[int, list[tuple[Op, int]]] = {}
    for user, position in value.uses:
        holder = holder_in(value.block, user)
        home = -1 if holder is None else plan.stage_of.get(holder, -1)
        if home != stage:
            uses.setdefault(home, []).append((user, position))
    return uses


def _hand_over(op: Op, plan: Plan) -> None:
    """Leaves a copy to the stages that use it. If several would repeat its work, it becomes a stage itself."""
    exports = _exports(op.result, plan.stage_of[op], plan)
    if -1 in exports or (len(exports) > 1 and not isinstance(op, tosa.Reshape)):
        exports = {-1: [use for uses in exports.values() for use in uses]}
    for stage, uses in exports.items():
        first = op.block.terminator
        for user, _ in uses:
            holder = holder_in(op.block, user)
            first = holder if holder is not None and holder.is_before(first) else first
        with after(op) if stage < 0 else before(first):
            copy = op.clone()
        plan.stage_of[copy] = plan.start(copy) if stage < 0 else stage
        for user, position in uses:
            user.set_operand(position, copy)


def _export_once(ops: Sequence[Op], plan: Plan) -> list[Op]:
    """Where a stage gives several forms of one value, it keeps what they have in common. Returns the ops concerned."""
    stage = plan.stage_of[ops[0]]
    copies = [op for op in ops if _is_copy(op)]
    exported: dict[Value, int] = {}  # How many lanes of a value leave the stage, as they are or through one copy.
    for op in reversed(copies):
        source = op.operands[0]
        for value in (op.result, source):
            if value not in exported:
                is_own = value.op is not None and plan.stage_of.get(value.op) == stage
                exported[value] = _lanes(value) if is_own and _exports(value, stage, plan) else 0
        if exported[op.result]:
            exported[source] += _lanes(op.result if isinstance(op, tosa.Slice) else source)
    leaving: set[Op | None] = set()
    for op in copies:
        source = op.operands[0]
        if exported[op.result] and (source.op in leaving or exported[source] > _lanes(source)):
            leaving.add(op)
    moved = [op for op in reversed(copies) if op in leaving]
    for op in moved:
        _hand_over(op, plan)
    return moved


def find_stages(block: Block) -> list[list[Op]]:
    """Each group starts with its leader. The groups make no cycle."""
    ops = [op for op in block.ops if not isinstance(op, ConstantLike)]
    light = [op for op in ops if is_light(op)]
    fixed, plan = fixed_ops(light), Plan({}, [])
    norms = find_norms(light, fixed)
    waiting = _follow_producers(ops, set(light), {op: norm[0] for norm in norms for op in norm}, plan)
    fed = len(plan.leaders)
    _follow_consumers(block, waiting, {plan.stage_of[norm[0]] for norm in norms}, fixed, plan)
    feeding = len(plan.leaders)
    moved = [op for group in plan.groups(block) if len(group) > 1 for op in _export_once(group, plan)]
    for op in moved:
        if not op.result.is_used:
            op.erase()
    pairs = list(zip(plan.leaders, plan.groups(block)))
    # What only feeds other stages goes first, so that they need not move down to find it.
    pairs = pairs[fed:feeding] + pairs[:fed] + pairs[feeding:]
    return [
        [leader, *[op for op in group if op != leader]] if leader in group else group
        for leader, group in pairs
        if group
    ]
