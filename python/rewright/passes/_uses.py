"""Which ops use which values and symbols, for the passes of every field."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from rewright.ir import Block, Op, Value


def blocks_of(op: Op) -> list[Block]:
    return [block for region in op.regions for block in region.blocks]


def used_by(op: Op) -> list[Value]:
    """The operands of an op, and of all ops inside it."""
    return [value for user in (op, *(op.walk() if op.regions else ())) for value in user.operands]


def captured(op: Op) -> list[Value]:
    """The values from outside that an op and its regions use, each once, in the order of their first use."""
    ops = [op, *op.walk()] if op.regions else [op]
    inside = {block for holder in ops if holder.regions for block in blocks_of(holder)}
    return list({value: True for user in ops for value in user.operands if value.block not in inside})


def holder_in(block: Block, op: Op) -> Op | None:
    """The op of the block that is or holds `op`."""
    while op.block != block:
        parent = op.parent
        if parent is None or parent.parent is None:
            return None
        op = parent
    return op


def users_in(block: Block, values: Sequence[Value]) -> list[Op]:
    """For each use, the op of the block that is or holds the user. Uses in other blocks are left out."""
    holders = [holder_in(block, user) for value in values for user in value.users]
    return [op for op in holders if op is not None]


def _leader(leaders: dict[Op, Op], op: Op) -> Op:
    while leaders[op] != op:
        leaders[op] = leaders[leaders[op]]
        op = leaders[op]
    return op


def connected_through(inputs: Mapping[Op, Sequence[Value]]) -> list[list[Op]]:
    """Splits ops into the parts that these inputs of theirs tie together, and keeps their order."""
    leaders = {op: op for op in inputs}
    for op, values in inputs.items():
        for value in values:
            if (source := value.op) is not None and source in leaders:
                leaders[_leader(leaders, op)] = _leader(leaders, source)
    parts: dict[Op, list[Op]] = {}
    for op in inputs:
        parts.setdefault(_leader(leaders, op), []).append(op)
    return list(parts.values())


def connected(ops: Sequence[Op]) -> list[list[Op]]:
    """`connected_through` all operands."""
    return connected_through({op: op.operands for op in ops})


def names_in(op: Op) -> list[str]:
    """Each name in each symbol reference of an op and of those inside it."""
    return [name for user in [op, *op.walk()] for symbol in user.symbol_references for name in symbol.value]


def names_in_program(op: Op) -> list[str]:
    """`names_in` the outermost op around this one. A function of such a name may have a caller."""
    while op.parent is not None:
        op = op.parent
    return names_in(op)
