"""The ops and maps that only move elements, on arrays."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from rewright.dialects import tensor
from rewright.dialects.tensor_ext import Rotate
from rewright.ir import DYNAMIC, AffineExpr, AffineMap, Op, Type
from rewright.passes.encrypted._packing.elements import MOST_ELEMENTS, Ids
from rewright.passes.encrypted._packing.steps import check_element
from rewright.passes.encrypted._rotations.graph import Refusal
from rewright.passes.encrypted.stages import RESHAPES, room_for

RESHAPING = (*RESHAPES, tensor.Cast)
KINDS = (*RESHAPING, tensor.Empty, tensor.Splat, tensor.Concat, tensor.ExtractSlice, tensor.InsertSlice, Rotate)

_HIGHEST_RANK = 16
_MOST_BATCHES = 16
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "mul": operator.mul,
    "mod": operator.mod,
    "floordiv": operator.floordiv,
    "ceildiv": lambda a, b: -(-a // b),
}


def check_shape(type: Type) -> None:
    if type.is_shaped and not (type.is_tensor and type.is_static and type.encoding is None):
        raise Refusal(f"{type} is not a tensor of a fixed shape")
    if not 0 < (type.count or 0) <= MOST_ELEMENTS or type.rank > _HIGHEST_RANK:
        raise Refusal(f"{type} does not have 1 to {MOST_ELEMENTS} elements, in at most {_HIGHEST_RANK} dimensions")
    check_element(type.element)


def formula(expr: AffineExpr, dims: int) -> Callable[[Sequence[Any]], Any]:
    """An affine expression as a function of numbers, or of arrays."""
    divisors = [part.rhs for part in expr.parts if part.kind in ("mod", "floordiv", "ceildiv")]
    if not all(divisor.kind == "constant" and divisor.value > 0 for divisor in divisors):
        raise Refusal("an index is divided by something else than a positive constant")
    return lambda operands: expr.fold(dims, operands, lambda kind, lhs, rhs: _OPERATORS[kind](lhs, rhs))


def places(map: AffineMap, point: Sequence[Ids], shape: Sequence[int]) -> Ids:
    """The row-major position in an operand for each iteration of a structured op."""
    position = np.zeros((1,) * len(point), np.int64)
    for expr, size in zip(map.results, shape):
        position = position * size + formula(expr, map.dims)(point) % size
    return position


def batches(sizes: Sequence[int], output: AffineMap, most: int) -> Iterator[list[Ids]]:
    """The counters of all iterations, with the longest reduction cut so that each part fits in `most` slots."""
    point = list(np.indices(sizes, sparse=True))
    kept = {expr.value for expr in output.results if expr.kind == "dim"}
    loop = max((loop for loop in range(len(sizes)) if loop not in kept), key=sizes.__getitem__, default=None)
    parts = math.prod(map(room_for, sizes)) // most
    if loop is None or parts <= 1 or parts > min(room_for(sizes[loop]), _MOST_BATCHES):
        yield point
        return
    size = room_for(sizes[loop]) // parts
    for part in np.split(point[loop], range(size, sizes[loop], size), axis=loop):
        yield [*point[:loop], part, *point[loop + 1 :]]


def mixed(static: Sequence[int], dynamic: list[int]) -> list[int]:
    """Takes a number from `dynamic` for each that is not static."""
    return [dynamic.pop(0) if number == DYNAMIC else number for number in static]


def tensor_operand_count(op: Op) -> int:
    """How many of an op's operands it takes elements from. They come first."""
    return len(op.operands) if isinstance(op, tensor.Concat) else 1 + isinstance(op, tensor.InsertSlice)


def moved(op: Op, tensors: Sequence[Ids], numbers: list[int]) -> Ids:
    shape = op.type.shape
    if isinstance(op, tensor.Splat):
        return np.broadcast_to(tensors[0], shape)
    if isinstance(op, tensor.Concat):
        return np.concatenate(tensors, op.dim)
    if isinstance(op, Rotate):
        return np.roll(tensors[0], -numbers[0] % shape[-1], -1)
    if not isinstance(op, tensor.ExtractSlice | tensor.InsertSlice):
        return tensors[0].reshape(shape)
    offsets, sizes, strides = (mixed(each, numbers) for each in (op.static_offsets, op.static_sizes, op.static_strides))
    axes = zip(offsets, sizes, strides, tensors[-1].shape)
    window = np.ix_(*((start % room + step % room * np.arange(size)) % room for start, size, step, room in axes))
    if isinstance(op, tensor.ExtractSlice):
        return np.reshape(tensors[0][window], shape)
    result = tensors[1].copy()
    result[window] = tensors[0].reshape(sizes)
    return result
