"""Predicates for the types of operands and results. A `_like` type may also be a vector or tensor of its kind."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.ir import DYNAMIC, Type, i1

__all__ = [
    "any_float",
    "any_memref",
    "any_shaped",
    "any_tensor",
    "any_vector",
    "bool_like",
    "bools_of",
    "compatible_shapes",
    "fixed_width_integer_like",
    "float_like",
    "integer_like",
    "integer_or_index",
    "ranked_memref",
    "ranked_tensor",
    "signless_integer",
]


def signless_integer(type: Type) -> bool:
    """Accepts a scalar signless integer, such as `i32`."""
    return type.is_signless


def integer_or_index(type: Type) -> bool:
    """Accepts a scalar signless integer or `index`."""
    return type.is_signless or type.is_index


def any_float(type: Type) -> bool:
    """Accepts a scalar float of any width."""
    return type.is_float


def bool_like(type: Type) -> bool:
    """Accepts `i1`, or a vector or tensor of that."""
    return not type.is_memref and type.element == i1


def fixed_width_integer_like(type: Type) -> bool:
    """Accepts a signless integer, or a vector or tensor of that. It does not accept `index`."""
    return not type.is_memref and type.element.is_signless


def integer_like(type: Type) -> bool:
    """Accepts a signless integer or `index`, or a vector or tensor of that."""
    return not type.is_memref and integer_or_index(type.element)


def float_like(type: Type) -> bool:
    """Accepts a float, or a vector or tensor of that."""
    return not type.is_memref and type.element.is_float


def any_shaped(type: Type) -> bool:
    """Accepts a tensor, vector or memref."""
    return type.is_shaped


def any_tensor(type: Type) -> bool:
    """Accepts a tensor, ranked or not."""
    return type.is_tensor


def ranked_tensor(type: Type) -> bool:
    """Accepts a tensor whose rank is known."""
    return type.is_tensor and type.is_ranked


def any_vector(type: Type) -> bool:
    """Accepts a vector."""
    return type.is_vector


def any_memref(type: Type) -> bool:
    """Accepts a memref, ranked or not."""
    return type.is_memref


def ranked_memref(type: Type) -> bool:
    """Accepts a memref whose rank is known."""
    return type.is_memref and type.is_ranked


def bools_of(type: Type) -> Type:
    """The same shape with i1 elements, for `TypeVariable.map`."""
    return type.with_element(i1)


def compatible_shapes(first: Sequence[int], second: Sequence[int]) -> bool:
    """Whether two shapes could be equal at run time."""
    return len(first) == len(second) and all(a == b or DYNAMIC in (a, b) for a, b in zip(first, second))
