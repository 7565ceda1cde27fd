"""Finds norms and softmaxes by what they share: statistics of a tensor that are applied to that tensor again."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.dialects import tosa
from rewright.ir import Op, Value
from rewright.passes._uses import connected

_OPENERS = (tosa.Cast, tosa.Reshape, tosa.Exp)
"""These belong to a norm even where it is applied to their result."""


def find_norms(light: Sequence[Op], fixed: set[Op]) -> list[list[Op]]:
    """The ops of each norm among the light ops of a block, up to its scale and shift. `fixed` ops give weights."""
    origins: dict[Value, Value] = {}  # The one activation that a value is a function of.
    statistics: set[Op | None] = set()
    applications: set[Op | None] = set()
    shifted: set[Op | None] = set()  # What follows from a maximum: the first half of a softmax.
    for op in light:
        values = [value for value in op.operands if value.literal is None and value.op not in fixed]
        sources = {origins.get(value, value) for value in values}
        if len(sources) == 1 and len(op.results) == 1:
            origins[op.result] = origins.get(values[0], values[0])
            marks = [value.op in statistics for value in values]
            if isinstance(op, tosa.ReduceMax) or any(value.op in shifted for value in values):
                shifted.add(op)
            if isinstance(op, tosa.Reduction) or all(marks):
                statistics.add(op)
            elif any(marks) and isinstance(op, tosa.Lanewise):
                applications.add(op)
    members: set[Op] = set()
    normalized: set[Op] = set()  # What statistics are applied to, rather than what they are made from.
    for op in reversed(light) if applications else ():
        if op in applications:
            members.add(op)
            normalized.add(op)
        elif op in statistics:
            if any(user in members and (user in statistics or user in applications) for user in op.result.users):
                members.add(op)
        elif len(op.results) == 1 and op.result in origins and all(user in members for user in op.result.users):
            if any(user in normalized for user in op.result.users):
                is_between = op in shifted or any(value.op in applications for value in op.operands)
                if not is_between and not isinstance(op, _OPENERS):
                    continue
                normalized.add(op)
            members.add(op)
    return [part for part in connected([op for op in light if op in members]) if any(op in statistics for op in part)]


def fixed_ops(ops: Sequence[Op]) -> set[Op]:
    """Those that depend only on constants, such as the preparation of weights that the file does not hold."""
    fixed: set[Op] = set()
    for op in ops:
        if all(value.literal is not None or value.op in fixed for value in op.operands):
            fixed.add(op)
    return fixed
