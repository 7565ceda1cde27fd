"""The work on constants that needs numpy, and so is imported only when there is some."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rewright.dialects import tosa
from rewright.ir import Attribute, Op, Type, Value, before, from_numpy
from rewright.passes.networks._graph import erase_unused, replace
from rewright.passes.networks.tosa_simplify.constants import (
    MOST_MOVES,
    Constant,
    Folding,
    Remarks,
    is_small,
    moves_lanes,
)
from rewright.passes.networks.tosa_simplify.views import slice_start


def _read(constant: Constant) -> NDArray[Any]:
    array = constant.literal.to_numpy()
    for op in constant.moves:
        if isinstance(op, tosa.Transpose):
            array = array.transpose(op.perms)
        elif (start := slice_start(op)) is not None:
            array = array[tuple(slice(first, first + size) for first, size in zip(start, op.type.shape))]
        else:
            array = array.reshape(op.type.shape)
    return array


@np.errstate(all="ignore")
def scaled(
    constant: Constant, scale: Sequence[float], shape: Sequence[int], type: Type
) -> tuple[list[float], Attribute]:
    array, factors = _read(constant), np.reshape(scale, shape)
    rest = tuple(axis for axis, size in enumerate(shape) if size == 1)
    peaks = np.maximum(array.max(rest, keepdims=True), -array.min(rest, keepdims=True)) * factors
    # Writing straight into the weights' own type spares a copy of them in f64.
    array = np.multiply(array, factors, out=np.empty(type.shape, array.dtype), casting="unsafe")
    return peaks.ravel().tolist(), from_numpy(array, type)


def _stored(constant: Constant) -> Attribute:
    if not constant.moves:
        return constant.literal
    assert constant.literal.type is not None
    array = _read(constant)
    if any(array.strides):
        array = array.copy()  # lets go of the decoded operand before the core makes its own copy
    return from_numpy(array, constant.moves[-1].type.with_element(constant.literal.type.element))


def _compute(op: Op, known: dict[Value, Constant]) -> Constant | str:
    """The result of an op, or why it has none. Moves are only noted, so that weights are copied once."""
    if moves_lanes(op):
        source = known[op.operands[0]]
        if len(source.moves) >= MOST_MOVES:
            source = Constant(_stored(source), (), True)
        return source._replace(moves=(*source.moves, op))
    from rewright.semantics import CannotRun, UndefinedBehaviour, evaluate

    with before(op):
        computed = [value for value in op.operands if value.literal is None]
        trial = op.clone({value: tosa.Const(_stored(known[value]), type=value.type).result for value in computed})
    try:
        return Constant(evaluate(trial)[0], (), True)
    except CannotRun:
        return "it cannot be run on these constants"
    except UndefinedBehaviour:
        return "its result is not defined"
    finally:
        erase_unused([trial])


def fold(folding: Folding, remarks: Remarks) -> bool:
    """Whether anything changed."""
    known: dict[Value, Constant] = {}
    for op in folding.ops:
        known |= {value: Constant(literal, (), True) for value in op.operands if (literal := value.literal) is not None}
        if all(value in known for value in op.operands):
            result = _compute(op, known)
            if isinstance(result, str):
                remarks[op] = f"is not folded: {result}"
            else:
                known[op.result] = result
    # The sizes were judged for the whole, so a part of it may only give small constants.
    is_whole = all(op.result in known for op in folding.ops)
    kept = [op for op in folding.kept if op.result in known and (is_whole or is_small(op.result))]
    for op in reversed(kept):
        if not op.is_erased:
            with before(op):
                replace(op, tosa.Const(_stored(known[op.result]), type=op.type).result)
    return bool(kept)
