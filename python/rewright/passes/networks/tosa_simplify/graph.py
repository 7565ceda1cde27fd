"""What the steps of the pass share: edits that leave no dead ops, and where a broadcast constant varies."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from rewright.dialects import tosa
from rewright.ir import DYNAMIC, Op, Type, Value
from rewright.rewrite import Scope

OpT = TypeVar("OpT", bound=Op)
Remarks = dict[Op, str]
"""Why each of these ops is left as it is."""


def live_ops(scope: Scope, kind: type[OpT]) -> Iterator[OpT]:
    """The ops of a kind, in the order of the text, less those that are erased on the way."""
    return (op for op in scope.walk(kind) if not op.is_erased)


def erase_unused(ops: Iterable[Op | None]) -> None:
    """Erases these ops if they are unused, and then those that fed them, so that counts of uses stay true."""
    pending = list(ops)
    while pending:
        op = pending.pop()
        if isinstance(op, tosa.Operator) and not op.is_erased and not any(value.is_used for value in op.results):
            pending += [value.op for value in op.operands]
            op.erase()


def replace(op: Op, value: Value) -> None:
    op.result.replace_uses(value)
    erase_unused([op])


def only_user(value: Value) -> Op | None:
    return value.users[0] if value.has_one_use else None


def has_free_layout(type: Type) -> bool:
    """Whether nothing in a type but its shape refers to its axes, as an encoding or per-axis scales would."""
    return type.is_ranked and type.encoding is None and (type.width > 0 or "{" not in str(type.element))


def is_plain_transpose(op: Op | None) -> bool:
    """Whether this is a transpose whose result type follows from its operand's."""
    if not isinstance(op, tosa.Transpose) or not has_free_layout(source := op.input1.type):
        return False
    return op.type == source.with_shape([source.shape[axis] for axis in op.perms])


def is_plain_reshape(op: Op | None) -> bool:
    """Whether this is a reshape that its two types describe in full."""
    if not isinstance(op, tosa.Reshape) or op.input1.type.count != op.type.count:
        return False
    return all(has_free_layout(type) and type.shape.count(DYNAMIC) <= 1 for type in (op.input1.type, op.type))


class Period(NamedTuple):
    """A list of `size` numbers that is repeated over a tensor in row-major order, each `run` times in a row.

    That is what broadcasting does to a constant whose varying axes are adjacent, and a reshape leaves it as it is.
    """

    size: int
    run: int

    @staticmethod
    def of(constant: Sequence[int], shape: Sequence[int]) -> Period | None:
        varying = [axis for axis, size in enumerate(constant) if size != 1]
        if not varying:
            return UNIFORM
        first, end = varying[0], varying[-1] + 1
        if tuple(constant[first:end]) != tuple(shape[first:end]) or DYNAMIC in shape[first:]:
            return None
        return Period(math.prod(constant), math.prod(shape[end:]))

    def shape_in(self, shape: Sequence[int]) -> list[int] | None:
        """The shape under which the list broadcasts to `shape` with this period, if there is one."""
        sizes, inner = [1] * len(shape), 1
        for axis in reversed(range(len(shape))):
            if inner >= self.size * self.run or shape[axis] == DYNAMIC:
                break
            sizes[axis] = shape[axis] if inner >= self.run else 1
            inner *= shape[axis]
        return sizes if Period.of(sizes, shape) == self else None


UNIFORM = Period(1, 1)
