"""Folds ops on constants, without making the file larger."""

from __future__ import annotations

import math
from typing import Any

from numpy.typing import NDArray

from rewright.define import ConstantLike
from rewright.dialects import tosa
from rewright.ir import Op, Type, Value, before, from_numpy
from rewright.passes.networks.tosa_simplify.graph import (
    Remarks,
    is_plain_reshape,
    is_plain_transpose,
    live_ops,
    replace,
)
from rewright.rewrite import Scope
from rewright.semantics import CannotRun, UndefinedBehaviour, evaluate

SMALL = 4096
"""A constant of at most this many elements may be made freely."""
COMPUTE_LIMIT = 1 << 20
"""The most elements to run an op on, since running takes many times the memory of the data."""
_MOST_AXES, _MOST_ELEMENTS = 32, 1 << 58
"""What numpy can index, even in a splat."""
_FLOATS_WITHOUT_DTYPE = ("tf32", "f80", "f128")


def _moves_lanes(op: Op | None) -> bool:
    return is_plain_transpose(op) or is_plain_reshape(op)


class Constant:
    """A constant, seen through any transposes and reshapes of it. Nothing is decoded until `read`."""

    def __init__(self, value: Value) -> None:
        self._moves: list[Op] = []
        self.is_cheap = (value.type.count or 0) <= SMALL or value.splat is not None
        """Whether a changed copy would not make the file larger."""
        only_use = value.has_one_use
        while value.op is not None and _moves_lanes(value.op) and len(self._moves) < 8:
            self._moves.append(value.op)
            value = value.op.operands[0]
            only_use &= value.has_one_use
        self.is_cheap |= only_use
        self._literal = value.literal
        self.is_splat = value.splat is not None

    @property
    def is_readable(self) -> bool:
        literal = self._literal
        if literal is None or literal.type is None or literal.kind not in ("dense", "dense_resource"):
            return False
        if literal.type.rank > _MOST_AXES or math.prod(size or 1 for size in literal.type.shape) > _MOST_ELEMENTS:
            return False
        element = literal.type.element
        return str(element) not in _FLOATS_WITHOUT_DTYPE and literal.gather(element, [0]) is not None

    @property
    def stored_element(self) -> Type:
        assert self._literal is not None and self._literal.type is not None
        return self._literal.type.element

    def read(self) -> NDArray[Any]:
        assert self._literal is not None
        array = self._literal.to_numpy()
        for op in reversed(self._moves):
            array = array.transpose(op.perms) if isinstance(op, tosa.Transpose) else array.reshape(op.type.shape)
        return array


def constant(array: NDArray[Any], type: Type) -> Value:
    return tosa.Const(from_numpy(array, type)).result


def _bits(type: Type) -> int:
    return (type.count or 0) * type.width


def _fold_move(op: Op) -> Value | str:
    source = Constant(op.operands[0])
    if not source.is_readable:
        return "the file does not hold its data in a form that can be read"
    if not source.is_cheap:
        return "its large operand has other users, so the file would grow"
    array = Constant(op.result).read()
    if any(array.strides):
        array = array.copy()  # lets go of the decoded operand before the core makes its own copy
    values = from_numpy(array, op.type.with_element(source.stored_element))
    return tosa.Const(values, type=op.type).result


def _fold_computation(op: Op) -> Value | str:
    if max(value.type.count or 0 for value in (*op.operands, op.result)) > COMPUTE_LIMIT:
        return f"it works on more than {COMPUTE_LIMIT:,} elements"
    freed = sum(_bits(value.type) for value in op.operands if value.has_one_use and value.splat is None)
    if (op.type.count or 0) > SMALL and _bits(op.type) > freed:
        return "the file would grow"
    try:
        (values,) = evaluate(op)
    except CannotRun:
        return "it cannot be run on these constants"
    except UndefinedBehaviour:
        return "its result is not defined"
    return tosa.Const(values).result


def fold_constants(scope: Scope, remarks: Remarks, large: bool) -> bool:
    """Folds the ops whose operands are all constant; those with `large` results only on request."""
    changed = False
    for op in live_ops(scope, tosa.Operator):
        if isinstance(op, ConstantLike) or len(op.results) != 1 or not op.type.is_static:
            continue
        if any(value.literal is None for value in op.operands) or not (large or (op.type.count or 0) <= SMALL):
            continue
        with before(op):
            folded = _fold_move(op) if _moves_lanes(op) else _fold_computation(op)
        if isinstance(folded, str):
            remarks[op] = f"is not folded: {folded}"
        else:
            replace(op, folded)
            changed = True
    return changed
