"""The pass `hls-outline-nodes`."""

from __future__ import annotations

from rewright.define import Contextual, Isolated, SymbolTable
from rewright.dialects import func, memref, tosa
from rewright.ir import Op, Value, after, at_end, before, function_type
from rewright.passes._uses import captured
from rewright.passes.networks.hls_dissolve_nodes import dissolve
from rewright.passes.networks.stages.costs import Stage, note_costs
from rewright.rewrite import Scope, define_pass, run_staged

_MOST_COPIED = 4096
"""A constant of more elements is not written twice: the stages that share it take it as an argument."""


@define_pass("hls-outline-nodes")
def hls_outline_nodes(scope: Scope) -> None:
    """Makes each dataflow node a private function with its costs as attributes, and leaves a call in its place."""
    for root in scope.roots:
        run_staged(_outline_all, root)


def _outline_all(root: Op) -> None:
    for holder in [root, *root.walk(Isolated)]:
        stages = note_costs(holder)
        readers: dict[Value, int] = {}
        for value in [value for stage in stages for value in stage.weights]:
            readers[value] = readers.get(value, 0) + 1
        for stage in reversed(stages):
            if obstacle := _obstacle(stage.op):
                stage.op.remark(f"this node is dissolved instead of outlined, since {obstacle}")
                dissolve(stage.op)
            else:
                _outline(stage, holder, readers)


def _obstacle(node: Op) -> str:
    if any(isinstance(value.type, tosa.ShapeType) for value in node.results):
        return "no function can return a TOSA shape"
    if node.walk(memref.Alloca) and not all(value.type.is_tensor for value in node.results):
        return "a buffer on its stack might outlive the function"
    if any(isinstance(op, Contextual) for op in node.regions[0].entry.ops):
        return "one of its ops depends on the op around it"
    return ""


def _is_made_inside(value: Value, node: Op, readers: dict[Value, int]) -> bool:
    """TOSA wants to see shapes, zero points and tables, and a stage should own its weights."""
    op, literal = value.op, value.literal
    if op is None or literal is None:
        return op is not None and op.is_pure and not op.regions and isinstance(value.type, tosa.ShapeType)
    if (value.type.count or 0) <= _MOST_COPIED or value.type.rank < 2:
        return True
    if literal.kind == "dense_resource" or value.splat is not None:
        return True
    return readers.get(value, 1) == 1 and all(node.contains(user) for user in value.users)


def _inputs(node: Op, readers: dict[Value, int]) -> tuple[list[Value], list[Op]]:
    """The function's arguments, and the ops that it repeats, each after those that it uses."""
    arguments: list[Value] = []
    repeated: list[Op] = []
    seen: set[Value] = set()
    pending = [(value, False) for value in reversed(captured(node))]
    while pending:
        value, is_ready = pending.pop()
        if is_ready and value.op is not None:
            repeated.append(value.op)
        elif value not in seen:
            seen.add(value)
            if value.op is not None and _is_made_inside(value, node, readers):
                pending += [(value, True), *[(operand, False) for operand in reversed(value.op.operands)]]
            else:
                arguments.append(value)
    return arguments, repeated


def _free_name(table: Op, wanted: str) -> str:
    name, count = wanted, 0
    while table.lookup(name) is not None:
        count += 1
        name = f"{wanted}_{count}"
    return name


def _outline(stage: Stage, holder: Op, readers: dict[Value, int]) -> None:
    """The function goes right after the one that held the node, so those of one network end up in order."""
    node = top = stage.op
    while top.parent is not None and not isinstance(top.parent, SymbolTable):
        top = top.parent
    prefix = holder.sym_name if isinstance(holder, func.Func) else "stage"
    name = _free_name(top, f"{prefix}_{stage.number}_{stage.kind}")
    arguments, repeated = _inputs(node, readers)
    inputs, results = [value.type for value in arguments], [value.type for value in node.results]
    with after(top):
        function = func.Func(name, function_type(inputs, results), "private", attributes=node.attributes)
    function.set_location(node.location)
    body = function.body.add_block(inputs)
    mapping = dict(zip(arguments, body.arguments))
    with at_end(body):
        for op in repeated:
            op.clone(mapping)
        end = func.Return(node.regions[0].entry.terminator.operands)
    output = node.regions[0].entry.terminator
    node.regions[0].entry.inline_before(end)
    end.set_location(output.location)
    output.erase()
    for op in function.walk():
        for position, value in enumerate(op.operands):
            if value in mapping:
                op.set_operand(position, mapping[value])
    with before(node):
        call = func.Call(name, arguments, type=results)
    call.set_location(node.location)
    node.replace(call.results)
    for op in reversed(repeated):
        if not op.result.is_used:
            op.erase()
