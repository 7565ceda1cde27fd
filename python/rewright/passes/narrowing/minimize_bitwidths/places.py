"""The place in a tensor or buffer that an op reads or writes."""

from __future__ import annotations

from typing import NamedTuple

from rewright.dialects import affine, tensor, vector
from rewright.ir import AffineExpr, AffineMap, Attribute, Op, Type, Value
from rewright.passes.narrowing.minimize_bitwidths.storage import Write

_Affine = affine.Load | affine.Store | affine.VectorLoad | affine.VectorStore


class Place(NamedTuple):
    """Ops with equal places touch the same element with each lane."""

    buffer: Value | None
    """None for a tensor, which is another value after each write."""
    indices: tuple[Value, ...]
    map: AffineMap | None
    moved: Type
    permutation: Attribute | None


def holder_of(op: Op) -> Value:
    """The tensor or buffer of a read or write."""
    return next(value for value in op.operands if value.type.is_tensor or value.type.is_memref)


def place_of(op: Op) -> Place | None:
    """None where the lanes that a mask turns on decide it."""
    if isinstance(op, vector.ExpandLoad | vector.CompressStore):
        return None
    holder = holder_of(op)
    if isinstance(op, Write | tensor.Insert):
        moved = (op.value_to_store if isinstance(op, vector.MaskedStore) else op.operands[0]).type
    else:
        moved = op.type
    map, permutation = op.map if isinstance(op, _Affine) else None, op.attribute("permutation_map")
    return Place(holder if holder.type.is_memref else None, tuple(op.get("indices")), map, moved, permutation)


def _shifted_input(expr: AffineExpr, map: AffineMap, inputs: tuple[Value, ...]) -> Value | None:
    if expr.kind == "add" and expr.rhs.kind == "constant":
        expr = expr.lhs
    if expr.kind in ("dim", "symbol_ref"):
        return inputs[int(expr.value) + (0 if expr.kind == "dim" else map.dims)]
    return None


def subscripts(place: Place) -> list[Value | None]:
    """For each dimension, the value that indexes it, but for a constant offset. None is a formula."""
    map = place.map
    return [*place.indices] if map is None else [_shifted_input(expr, map, place.indices) for expr in map.results]


def extent_along(place: Place, counter: Value) -> int | None:
    """How many elements a place covers in the dimension that a counter indexes, if there is one."""
    indices, shape = subscripts(place), place.moved.shape
    if counter not in indices or any(place.moved.scalable):
        return None
    axis = indices.index(counter)
    if isinstance(place.permutation, AffineMap):
        along = [expr.value if expr.kind == "dim" else -1 for expr in place.permutation.results]
        return shape[along.index(axis)] if axis in along else 1
    is_inside = place.moved.is_vector and axis >= len(indices) - len(shape)
    return shape[axis - len(indices)] if is_inside else 1
