"""What the passes that make dataflow nodes share."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.ir import Block, Op, Value

DEEPEST = 2000
"""Nodes can double the depth of regions, so none are made below this one, lest the IR pass its limit."""


def depth_of(op: Op) -> int:
    depth, parent = 0, op.parent
    while parent is not None:
        depth, parent = depth + 1, parent.parent
    return depth


def users_in(block: Block, values: Sequence[Value]) -> list[Op]:
    """For each use, the op of the block that is or holds the user. Uses in other blocks are left out."""
    found = []
    for value in values:
        for user in value.users:
            while user.block != block and (parent := user.parent) is not None and parent.parent is not None:
                user = parent
            if user.block == block:
                found.append(user)
    return found
