from __future__ import annotations

import math
from collections.abc import Sequence

from rewright.define import ConstantLike, Isolated, Terminator
from rewright.dialects import hls, tosa
from rewright.ir import DYNAMIC, Block, Op, Type, i32, number
from rewright.passes.tosa_simplify import tosa_simplify
from rewright.rewrite import Scope, define_pass

_HEAVY = (tosa.Convolution, tosa.Pool, tosa.MatMul, tosa.MatMulTBlockScaled)
_LARGEST_COST = 2**63 - 1


def _figures(module: Op) -> dict[str, int]:
    working = [op for op in module.walk(tosa.TosaOp) if not isinstance(op, ConstantLike)]
    return {"ops": len(working), "transposes": len(module.walk(tosa.Transpose)), "nodes": len(module.walk(hls.Node))}


@define_pass("tosa-to-dataflow", reassociates=True, measure=_figures)
def tosa_to_dataflow(scope: Scope) -> None:
    """Simplifies, then puts every op into a node with at most one heavy op, and notes each node's level and costs."""
    tosa_simplify(scope)
    scope.each(_partition_in)


def _partition_in(parent: Op) -> None:
    for region in parent.regions:
        for block in region.blocks:
            ops = [op for op in block.ops if not isinstance(op, ConstantLike)]
            for op in ops:
                if not isinstance(op, (hls.Node, tosa.TosaOp, Isolated)):
                    _partition_in(op)
            for group in _groups(ops, block):
                _make_node(group)
            _annotate(block)


def _is_light(op: Op) -> bool:
    if isinstance(op, _HEAVY) or isinstance(op, Terminator) or op.regions or not op.is_pure:
        return False
    return isinstance(op, tosa.TosaOp) or (bool(op.results) and all(value.type.is_tensor for value in op.results))


def _is_staged(op: Op) -> bool:
    """Whether the op belongs in a node, or is one."""
    return isinstance(op, (hls.Node, tosa.TosaOp)) and not isinstance(op, Terminator)


def _holder(op: Op | None, block: Block) -> Op | None:
    """The op of the block that is or holds `op`."""
    while op is not None and op.parent is not None:
        if op.block == block:
            return op
        op = op.parent
    return None


def _groups(ops: Sequence[Op], block: Block) -> list[list[Op]]:
    """Each group starts with its leader.

    A group's rank is its leader's position. Values only ever flow to a higher rank, so groups make no cycle: a light
    op joins the highest of its producers, or if that is no node, the lowest of its consumers.
    """
    rank: dict[Op | None, int] = {}
    groups: dict[int, list[Op]] = {}
    waiting = []
    for position, op in enumerate(ops):
        if _is_light(op):
            rank[op] = max([rank.get(operand.op, -1) for operand in op.operands], default=-1)
            if rank[op] in groups:
                groups[rank[op]].append(op)
            else:
                waiting.append(position)
        else:
            rank[op] = position
            if _is_staged(op):
                groups[position] = [op]
    for position in reversed(waiting):
        op = ops[position]
        users = [rank.get(_holder(user, block), len(ops)) for value in op.results for user in value.users]
        rank[op] = min(users, default=len(ops))
        if rank[op] not in groups:
            rank[op] = position
        groups.setdefault(rank[op], []).append(op)
    return [groups[position] for position in sorted(groups) if any(_is_staged(op) for op in groups[position])]


def _make_node(group: Sequence[Op]) -> None:
    leader = group[0]
    node = leader if isinstance(leader, hls.Node) else hls.node_at(leader)
    if node != leader:
        node.absorb([leader])
    if not node.absorb(group[1:]):
        for op in group[1:]:
            op.remark("this op gets a node of its own, since an op with effects stands between it and its neighbours")
            hls.node_at(op).absorb([op])


def _annotate(block: Block) -> None:
    levels: dict[Op | None, int] = {}
    for op in reversed(block.ops):
        users = [levels.get(_holder(user, block), 0) for value in op.results for user in value.users]
        levels[op] = max(users, default=0)
        if isinstance(op, hls.Node):
            levels[op] += 1
            op.set_attribute("level", number(levels[op], i32))
            _set_cost(op, "macs", [_multiply_accumulates(inner) for inner in op.walk()])
            _set_cost(op, "output_bytes", [_size(value.type) for value in op.outputs])


def _set_cost(node: hls.Node, name: str, parts: Sequence[int | None]) -> None:
    known = [part for part in parts if part is not None]
    if len(known) == len(parts) and sum(known) <= _LARGEST_COST:
        node.set_attribute(name, sum(known))
    else:
        node.set_attribute(name, None)
        node.remark(f"this node has no '{name}', since a size in it is not known")


def _size(type: Type) -> int | None:
    if not type.is_tensor:
        return (type.width + 7) // 8
    count = type.count
    return None if count is None or not type.width else count * ((type.width + 7) // 8)


def _multiply_accumulates(op: Op) -> int | None:
    """Each lane of one tensor takes a product for each entry along some axes of another."""
    if isinstance(op, tosa.TransposeConv2D):
        lanes, other, axes = op.input.type, op.weight.type, op.weight.type.shape[:-1]
    elif isinstance(op, tosa.DepthwiseConv2D):
        lanes, other, axes = op.type, op.weight.type, op.weight.type.shape[:2]
    elif isinstance(op, tosa.Convolution):
        lanes, other, axes = op.type, op.weight.type, op.weight.type.shape[1:]
    elif isinstance(op, (tosa.MatMul, tosa.MatMulTBlockScaled)):
        lanes, other, axes = op.type, op.operands[0].type, op.operands[0].type.shape[2:]
    else:
        return 0
    return None if lanes.count is None or not other.is_ranked or DYNAMIC in axes else lanes.count * math.prod(axes)
