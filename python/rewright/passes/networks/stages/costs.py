"""What each stage computes, holds and passes on. All is read from the ops, so it holds of nodes from any source."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rewright.define import ConstantLike, Isolated, Terminator
from rewright.dialects import func, hls, tensor, tosa
from rewright.ir import DYNAMIC, Block, Op, Type, Value, i32, number
from rewright.passes._uses import captured
from rewright.passes.networks._graph import own_ops, tell
from rewright.passes.networks.stages.grouping import HEAVY, gives_shape, is_light
from rewright.passes.networks.stages.norms import find_norms, fixed_ops

_LARGEST_COST = 2**63 - 1
_FREE = (ConstantLike, Terminator, tosa.Reshape, tosa.Identity, tensor.Cast, tensor.ExpandShape, tensor.CollapseShape)


class Edge(NamedTuple):
    source: int
    """A position in the list of stages."""
    value: Value
    bytes: int | None
    depth: int
    """How many successive values its buffer must hold: one, and one more for each level that it skips."""


class Stage(NamedTuple):
    """A node, the call that it has become, or an op between nodes. A cost is None if only a run can tell it."""

    op: Op
    number: int | None
    """Nodes are counted in the order of the text."""
    ops: list[Op]
    level: int
    macs: int | None
    work: int | None
    weights: list[Value]
    output_bytes: int | None
    inputs: list[Value]
    edges: list[Edge]

    @property
    def kind(self) -> str:
        return _kind(self.ops)


def total(parts: Sequence[int | None]) -> int | None:
    known = [part for part in parts if part is not None]
    return sum(known) if len(known) == len(parts) else None


@lru_cache
def size_of(type: Type) -> int | None:
    """In bytes, with each element rounded up."""
    width = 8 if isinstance(type.element, tosa.MXInt8Type) else tosa.storage(type).width
    return None if type.count is None or not width else type.count * ((width + 7) // 8)


def bytes_of(values: Sequence[Value]) -> int | None:
    return total([size_of(value.type) for value in values])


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


def _work(op: Op) -> int | None:
    """One for each multiply-accumulate, for each lane that is pooled or reduced, or else for each of the result."""
    if isinstance(op, _FREE) or op.regions or gives_shape(op):
        return 0
    if isinstance(op, tosa.Pool):
        return None if op.type.count is None else op.type.count * math.prod(op.kernel)
    if isinstance(op, HEAVY):
        return _multiply_accumulates(op)
    if isinstance(op, (tosa.Reduction, tosa.ArgMax)):
        return op.input.type.count
    return None if isinstance(op, func.Call) else total([value.type.count for value in op.results])


def _costs(ops: Sequence[Op]) -> tuple[int | None, int | None]:
    """The multiply-accumulates and the work. How often a region runs is not known."""
    macs, work = [_multiply_accumulates(op) for op in ops], [_work(op) for op in ops]
    for op in ops:
        if op.regions and not isinstance(op, Isolated):
            inside = op.walk()
            macs.append(None if any(_multiply_accumulates(inner) != 0 for inner in inside) else 0)
            work.append(None if any(_work(inner) != 0 for inner in inside) else 0)
    return total(macs), total(work)


def _kind(ops: Sequence[Op]) -> str:
    """A stage goes by its heavy op, its norm, or else the op that says most about it."""
    chief = next((op for op in ops if isinstance(op, HEAVY) or op.regions), None)
    if chief is None:
        light = [op for op in ops if is_light(op)]
        if norms := find_norms(light, fixed_ops(light)):
            return "softmax" if any(isinstance(op, (tosa.Exp, tosa.Table)) for op in norms[0]) else "norm"
        working = [op for op in ops if not isinstance(op, _FREE)] or ops
        telling = [op for op in working if isinstance(op, (tosa.Gather, tosa.Reduction, tosa.Resize))]
        if not working:
            return "empty"
        chief = (telling or working)[-1]
    # The name of an unknown op can be any text.
    return "other" if type(chief) is Op else chief.name.split(".")[-1]


def _body(op: Op) -> Block | None:
    """That of a node, or of the function that `hls-outline-nodes` has made of one."""
    if isinstance(op, hls.Node):
        return op.body.entry
    if isinstance(op, func.Call) and op.function.attribute("stage") is not None and len(op.function.body.blocks) == 1:
        return op.function.body.entry
    return None


def _levels(ops: Sequence[Op], inputs: dict[Op, list[Value]], numbers: dict[Op, int]) -> dict[Op | None, int]:
    levels: dict[Op | None, int] = {}
    for op in reversed(ops):
        level = levels[op] = levels.get(op, 0) + (op in numbers)
        for value in inputs[op]:
            if value.op is not None and value.block == op.block and value.op.is_before(op):
                levels[value.op] = max(levels.get(value.op, 0), level)
    return levels


def _is_weight(value: Value, ops: Sequence[Op]) -> bool:
    """A splat counts only where it stands in for the weights of a heavy op."""
    if value.literal is None or not value.type.is_tensor or value.type.count == 1:
        return False
    return value.splat is None or any(isinstance(op, HEAVY) and value in op.operands for op in ops)


def _edge(value: Value, level: int, source: int, stages: Sequence[Stage]) -> Edge:
    """What depends only on weights is the same for each input, and a result of the network waits for no stage."""
    producer = stages[source]
    is_constant = not producer.inputs and all(op.is_pure for op in producer.ops)
    return Edge(source, value, size_of(value.type), 1 if is_constant or not level else max(producer.level - level, 1))


def _add_stages(block: Block, numbers: dict[Op, int], stages: list[Stage]) -> None:
    ops = [op for op in block.ops if not isinstance(op, (ConstantLike, Isolated, hls.Output))]
    inputs = {op: captured(op) for op in ops}
    levels = _levels(ops, inputs, numbers)
    positions: dict[Op | None, int] = {}
    for op in ops:
        body, read = _body(op), inputs[op]
        inside = [op] if body is None else [o for o in body.ops if not isinstance(o, (ConstantLike, Terminator))]
        own = [] if body is None else [o.result for o in body.ops if isinstance(o, ConstantLike)]
        weights = [value for value in [*read, *own] if _is_weight(value, inside)]
        activations = [value for value in read if value.literal is None]
        edges = [
            _edge(value, levels[op], positions[value.op], stages) for value in activations if value.op in positions
        ]
        macs, work = _costs(inside)
        made = bytes_of(op.results)
        positions[op] = len(stages)
        stages.append(Stage(op, numbers.get(op), inside, levels[op], macs, work, weights, made, activations, edges))


def stages_of(root: Op) -> list[Stage]:
    """The ops of each block that has nodes, but for constants. Each block is a pipeline of its own."""
    nodes = [op for op in own_ops(root, Op) if _body(op) is not None]
    numbers = {op: position for position, op in enumerate(nodes)}
    stages: list[Stage] = []
    for block in {op.block: True for op in nodes}:
        _add_stages(block, numbers, stages)
    return stages


def _fits(cost: int | None) -> bool:
    return cost is not None and cost <= _LARGEST_COST


def _edge_attribute(edge: Edge, source: int) -> dict[str, int | None]:
    sizes = {"from": source, "result": edge.value.index, "bytes": edge.bytes, "depth": edge.depth}
    return {name: size for name, size in sizes.items() if _fits(size)}


def note_costs(root: Op) -> list[Stage]:
    """Sets the attributes of each node, and returns the nodes."""
    stages = stages_of(root)
    nodes = [stage for stage in stages if isinstance(stage.op, hls.Node)]
    remarks: dict[Op, str] = {}
    for stage in nodes:
        node, weight_bytes = stage.op, bytes_of(stage.weights)
        costs = {
            "macs": stage.macs,
            "work": stage.work,
            "weight_bytes": weight_bytes,
            "output_bytes": stage.output_bytes,
        }
        edges = [_edge_attribute(e, source) for e in stage.edges if (source := stages[e.source].number) is not None]
        node.set_attribute("stage", stage.number)
        node.set_attribute("level", number(stage.level, i32))
        node.set_attribute("edges", edges or None)
        for name, cost in costs.items():
            node.set_attribute(name, cost if _fits(cost) else None)
        if missing := " or ".join([f"'{name}'" for name, cost in costs.items() if not _fits(cost)]):
            cause = "is known only at run time" if None in costs.values() else "does not fit in 64 bits"
            remarks[node] = f"has no {missing}, since that {cause}"
    tell(root, remarks)
    return nodes
