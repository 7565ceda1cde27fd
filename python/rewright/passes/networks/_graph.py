"""What the passes on networks share: walks, and edits that leave no dead ops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from rewright.define import Isolated
from rewright.dialects import tosa
from rewright.ir import Op, Value
from rewright.passes._uses import blocks_of

OpT = TypeVar("OpT", bound=Op)

DEEPEST = 2000
"""Nodes can double the depth of regions, so none are made below this one, lest the IR pass its limit."""


def depth_of(op: Op) -> int:
    depth, parent = 0, op.parent
    while parent is not None:
        depth, parent = depth + 1, parent.parent
    return depth


def own_ops(root: Op, kind: type[OpT]) -> Sequence[OpT]:
    """The ops of a kind in `root`, in the order of the text, less those that `Scope.each` visits by themselves."""
    if not root.walk(Isolated):
        return root.walk(kind)
    found, pending = [], [op for block in reversed(blocks_of(root)) for op in reversed(block.ops)]
    while pending:
        op = pending.pop()
        if isinstance(op, kind):
            found.append(op)
        if not isinstance(op, Isolated):
            pending += [inner for block in reversed(blocks_of(op)) for inner in reversed(block.ops)]
    return found


def only_user(value: Value) -> Op | None:
    return value.users[0] if value.has_one_use else None


def erase_unused(ops: Sequence[Op | None]) -> None:
    """Erases these ops if they are unused, and then those that fed them, so that counts of uses stay true."""
    pending = list(ops)
    erased: set[Op] = set()
    while pending:
        op = pending.pop()
        if op is None or op in erased or not isinstance(op, tosa.Operator):
            continue
        if not any(value.is_used for value in op.results):
            pending += [value.op for value in op.operands]
            erased.add(op)
            op.erase()


def replace(op: Op, value: Value) -> None:
    op.result.replace_uses(value)
    erase_unused([op])


def tell(root: Op, remarks: dict[Op, str]) -> None:
    """Says each thing once, at the first op that it holds of."""
    alike: dict[str, list[Op]] = {}
    for op in root.walk() if remarks else ():
        if op in remarks:
            alike.setdefault(f"'{op.name}' {remarks[op]}", []).append(op)
    for message, ops in alike.items():
        ops[0].remark(message if len(ops) == 1 else f"{message} (and {len(ops) - 1} more like it)")
