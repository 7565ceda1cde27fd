"""The pass `tosa-to-dataflow`."""

from __future__ import annotations

import math
from collections.abc import Sequence

from rewright.define import ConstantLike, Isolated, Symbol, Terminator
from rewright.dialects import hls, tosa
from rewright.ir import DYNAMIC, Block, Op, Type, i32, number
from rewright.passes.networks._nodes import DEEPEST, depth_of, users_in
from rewright.passes.networks.tosa_simplify import tosa_simplify
from rewright.rewrite import Scope, define_pass

_HEAVY = (tosa.Convolution, tosa.Pool, tosa.MatMul, tosa.MatMulTBlockScaled)
_LARGEST_COST = 2**63 - 1


def _figures(module: Op) -> dict[str, int]:
    working = [op for op in module.walk(tosa.TosaOp) if not isinstance(op, ConstantLike)]
    return {"ops": len(working), "transposes": len(module.walk(tosa.Transpose)), "nodes": len(module.walk(hls.Node))}


@define_pass("tosa-to-dataflow", reassociates=True, measure=_figures)
def tosa_to_dataflow(scope: Scope) -> None:
    """Simplifies, then puts every op into a node with at most one heavy op, and notes each node's level and costs."""
    scope.each(_dissolve_nodes)
    tosa_simplify(scope)
    scope.each(_partition)


def _dissolve_nodes(parent: Op) -> None:
    """Earlier nodes would hide their ops from the simplifier, and may hold several heavy ones."""
    for node in parent.walk(hls.Node):
        output = node.body.entry.terminator
        node.body.entry.inline_before(node)
        node.replace(output.operands)
        output.erase()


def _partition(root: Op) -> None:
    if depth_of(root) + _height(root) > DEEPEST:
        root.remark("no nodes are made in this op, since its regions are nested too deeply")
    else:
        _partition_in(root)


def _height(parent: Op) -> int:
    ops = [op for region in parent.regions for block in region.blocks for op in block.ops]
    return 1 + max([_height(op) for op in ops if op.regions and not isinstance(op, Isolated)], default=0)


def _partition_in(parent: Op) -> bool:
    """Whether there are products in the op's regions."""
    has_products = False
    for region in parent.regions:
        for block in region.blocks:
            ops = [op for op in block.ops if not isinstance(op, ConstantLike)]
            macs: dict[Op, int | None] = {}
            for op in ops:
                # How often a region runs is not known.
                is_nested = not isinstance(op, Isolated) and _partition_in(op)
                macs[op] = None if is_nested else _multiply_accumulates(op)
                has_products = has_products or macs[op] != 0
                if _gives_shape(op):
                    op.remark("this op stays outside the nodes, since TOSA lets no shape leave a region")
            for group in _groups(ops, block):
                _make_node(group, macs)
            _set_levels(block)
    return has_products


def _gives_shape(op: Op) -> bool:
    return any(isinstance(value.type, tosa.ShapeType) for value in op.results)


def _needs_node(op: Op) -> bool:
    return isinstance(op, tosa.TosaOp) and not isinstance(op, (Terminator, Symbol)) and not _gives_shape(op)


def _is_light(op: Op) -> bool:
    if isinstance(op, _HEAVY) or op.regions or not op.is_pure:
        return False
    return _needs_node(op) or (bool(op.results) and all(value.type.is_tensor for value in op.results))


def _groups(ops: Sequence[Op], block: Block) -> list[list[Op]]:
    """Each group starts with its leader.

    A group's rank is its leader's position. Values only ever flow to a higher rank, so groups make no cycle: a light
    op joins the highest of its producers, or if that is no node, the lowest of its consumers. It never moves above
    an op with regions, where a second run would merge it with an equal op inside.
    """
    rank: dict[Op | None, float] = {}
    groups: dict[float, list[Op]] = {}
    waiting, fence = [], -1
    for position, op in enumerate(ops):
        if _is_light(op):
            rank[op] = max([rank.get(operand.op, -1) for operand in op.operands], default=-1)
            if rank[op] < fence:
                rank[op] = fence + 0.5  # After that op, and no group's rank.
            if rank[op] in groups:
                groups[rank[op]].append(op)
            else:
                waiting.append(position)
        else:
            rank[op] = position
            fence = position if op.regions else fence
            if _needs_node(op):
                groups[position] = [op]
    for position in reversed(waiting):
        op = ops[position]
        rank[op] = min([rank[user] for user in users_in(block, op.results)], default=len(ops))
        if rank[op] not in groups:
            rank[op] = position
        groups.setdefault(rank[op], []).append(op)
    return [groups[position] for position in sorted(groups) if any(_needs_node(op) for op in groups[position])]


def _make_node(group: Sequence[Op], macs: dict[Op, int | None]) -> None:
    node = hls.enclose(group)
    if node is not None:
        _set_cost(node, "macs", [macs[op] for op in group])
        _set_cost(node, "output_bytes", [_size(value.type) for value in node.outputs])
    elif len(group) == 1:
        group[0].remark("this op stays outside the nodes, since it uses a value that is defined after it")
    else:
        for op in group:
            _make_node([op], macs)


def _set_levels(block: Block) -> None:
    levels: dict[Op, int] = {}
    for op in reversed(block.ops):
        if not isinstance(op, ConstantLike):
            levels[op] = max([levels.get(user, 0) for user in users_in(block, op.results)], default=0)
        if isinstance(op, hls.Node):
            levels[op] += 1
            op.set_attribute("level", number(levels[op], i32))


def _set_cost(node: hls.Node, name: str, parts: Sequence[int | None]) -> None:
    known = [part for part in parts if part is not None]
    if len(known) < len(parts):
        node.remark(f"this node has no '{name}', since that is known only at run time")
    elif sum(known) > _LARGEST_COST:
        node.remark(f"this node has no '{name}', since the number does not fit in 64 bits")
    else:
        node.set_attribute(name, sum(known))


def _size(type: Type) -> int | None:
    width = 8 if isinstance(type.element, tosa.MXInt8Type) else tosa.storage(type).width
    return None if type.count is None or not width else type.count * ((width + 7) // 8)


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
