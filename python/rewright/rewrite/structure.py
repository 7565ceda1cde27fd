"""Converts the types of what only passes values on: functions, calls, branches and ops with regions.

It knows ops by their traits alone. Each step leaves casts around what it changes, so the steps can come in any order.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from rewright.define import Branch, CallLike, ConstantLike, FunctionLike, RegionFlow, ReturnLike
from rewright.ir import Block, Op, Type, Value, at_start, before
from rewright.rewrite.casts import (
    TypeMapping,
    any_changes,
    cast,
    changes,
    converted_signature,
    join,
    parts_of,
    split,
    types_of,
)


def convert_structure(root: Op, types: TypeMapping) -> None:
    """The root keeps its own signature, since its callers are out of reach."""
    for function in root.walk(FunctionLike):
        _convert_function(function, types)
    converted: set[Block] = set()
    for op in (root, *root.walk()):
        if op.is_erased:
            continue
        for region in op.regions:
            for block in region.blocks[1:]:
                if any_changes(block.arguments, types) and all(isinstance(by, Branch) for by in block.predecessors):
                    _convert_arguments(block, set(block.arguments), types)
                    converted.add(block)
        if op == root:
            continue
        if isinstance(op, Branch) and any(block in converted for block in op.successors):
            _separate_operands(op, types)
            _rebuild(op, {value for block, values in op.targets() if block in converted for value in values}, (), types)
        elif isinstance(op, CallLike):
            _convert_call(op, types)
        elif isinstance(op, RegionFlow):
            _convert_regions(op, types)
        elif isinstance(op, ConstantLike) and _names_converted_function(op, types):
            _rebuild(op, (), op.results, types)


def _exits(blocks: Sequence[Block]) -> list[Op]:
    """The terminators that leave their region."""
    return [last for block in blocks if (last := block.last) is not None and not last.successors]


def _convert_function(function: FunctionLike, types: TypeMapping) -> None:
    old, body = function.signature(), function.regions[0]
    new = converted_signature(old, types)
    if new == old or any(
        not isinstance(op, ReturnLike) and any_changes(op.operands, types) for op in _exits(body.blocks)
    ):
        return
    function.set_signature(new)
    _repeat_attributes(function, old.inputs, old.results, types)
    if not body.is_empty:
        _convert_arguments(body.entry, set(body.arguments), types)
    for op in function.returns():
        _rebuild(op, set(op.operands), (), types)


def _convert_call(call: CallLike, types: TypeMapping) -> None:
    if not any_changes([*call.operands, *call.results], types):
        return
    function = call.called_function()
    # A function whose body may be replaced is named, but not known to be the one that is called.
    for named in [call.lookup(name) for name in call.symbol_references] if function is None else [function]:
        if isinstance(named, FunctionLike) and converted_signature(named.signature(), types) != named.signature():
            return
    _separate_operands(call, types)
    arguments = call.call_arguments()
    _repeat_attributes(call, types_of(arguments), types_of(call.results), types)
    _rebuild(call, set(call.operands if function is None else arguments), set(call.results), types)


def _names_converted_function(constant: Op, types: TypeMapping) -> bool:
    if constant.type.kind != "function_type" or not changes(constant.type, types):
        return False
    functions = [constant.lookup(name) for name in constant.symbol_references]
    return any(isinstance(op, FunctionLike) and [op.signature()] == parts_of(constant.type, types) for op in functions)


def _repeat_attributes(op: Op, inputs: Sequence[Type], results: Sequence[Type], types: TypeMapping) -> None:
    """Each part of an argument or a result gets the attributes of the whole, such as the mark that it is secret."""
    for name, old in (("arg_attrs", inputs), ("res_attrs", results)):
        if (entries := op.attribute(name)) is not None:
            op.set_attribute(name, [entry for entry, type in zip(entries.value, old) for _ in parts_of(type, types)])


def _convert_regions(op: RegionFlow, types: TypeMapping) -> None:
    """Converts what travels along its edges. Other values, such as a loop's bounds and counter, keep their types."""
    edges = op.flow()
    if not any(any_changes(edge.values, types) for edge in edges):
        return
    if any(types_of(edge.values) != types_of(edge.receivers) for edge in edges):
        return
    blocks = [block for region in op.regions for block in region.blocks]
    exits = _exits(blocks)
    operands = {value for sender in [op, *exits] for value in _separate_operands(sender, types)}
    edges = op.flow()
    sent = {value for edge in edges for value in edge.values if changes(value.type, types)}
    if not sent.issubset(operands):
        return
    received = {value for edge in edges for value in edge.receivers}
    for sender in exits:
        _rebuild(sender, sent, (), types)
    for block in blocks:
        _convert_arguments(block, received, types)
    _rebuild(op, sent, received, types)


def _separate_operands(op: Op, types: TypeMapping) -> tuple[Value, ...]:
    """Gives each operand a value of its own. The traits speak of values, and one value may have two roles in an op."""
    with before(op):
        for position, value in enumerate(op.operands):
            if changes(value.type, types):
                op.set_operand(position, cast([value], [value.type])[0])
    return op.operands


def _convert_arguments(block: Block, chosen: Collection[Value], types: TypeMapping) -> None:
    changing = [value.index for value in block.arguments if value in chosen and changes(value.type, types)]
    if not changing:
        return
    # Arguments can only be added at the end, so all that follow the first are made anew.
    old = block.arguments[changing[0] :]
    with at_start(block):
        for value in old:
            if value in chosen:
                parts = [block.add_argument(part) for part in parts_of(value.type, types)]
                value.replace_uses(join(parts, [value.type], types)[0])
            else:
                value.replace_uses(block.add_argument(value.type))
    block.erase_arguments(old)


def _rebuild(op: Op, operands: Collection[Value], results: Collection[Value], types: TypeMapping) -> None:
    """Replaces an op by one in which these operands and results are converted."""
    old = [value for value in op.results if value in results]
    if not any_changes([*[value for value in op.operands if value in operands], *old], types):
        return
    with before(op):
        groups = [parts_of(value.type, types) if value in results else [value.type] for value in op.results]
        new = op.rebuild([split(value, types) if value in operands else (value,) for value in op.operands], groups)
        for region, source in zip(new.regions, op.regions):
            region.take_blocks(source)
        made, start = new.results, 0
        values: list[Value] = []
        for value, group in zip(op.results, groups):
            parts = made[start : start + len(group)]
            values += join(parts, [value.type], types) if value in results else parts
            start += len(group)
    op.replace(values)
