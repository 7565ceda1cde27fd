"""Inputs that are made from other inputs: milder ones, ones that skip loops, and ones that share memory."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

import numpy as np

from rewright.ir import DYNAMIC, Op, Strided, Type
from rewright.semantics.running.calling import argument_types
from rewright.semantics.running.floats import Array
from rewright.semantics.running.numbers import format_of

_MODERATE = 64


def _is_integer(array: Array) -> bool:
    return array.dtype.kind in "iuO"


def _within(array: Array, low: float, high: float) -> Array:
    """The array with small numbers for its integers that are out of range. Itself, if there are none."""
    if not _is_integer(array) or not (outside := np.asarray((array < low) | (array > high))).any():
        return array
    return np.where(outside, np.asarray(array & 7, array.dtype), array)


def small(array: Array) -> Array:
    return _within(array, 0, 8)


def filled(array: Array, type: Type, number: int) -> Array:
    """An array like this one that holds only a number, wrapped to the type."""
    format = format_of(type)
    return np.full(array.shape, format.read(format.store(number), not type.element.is_unsigned).astype(array.dtype))


def uniform(arguments: Sequence[Array], types: Sequence[Type], landmarks: Sequence[int]) -> Iterator[list[Array]]:
    """All zeros, and then each of the function's constants in all integers."""
    yield [np.zeros_like(array) for array in arguments]
    for number in filter(None, landmarks if any(map(_is_integer, arguments)) else ()):
        yield [filled(array, type, number) if _is_integer(array) else array for array, type in zip(arguments, types)]


def emptied(arguments: Sequence[Array], types: Sequence[Type]) -> list[Array]:
    """The arguments with each dynamic size at zero."""
    return [
        array[(*(slice(0 if size == DYNAMIC else None) for size in type.shape), ...)].copy()
        for array, type in zip(arguments, types)
    ]


class Bounds:
    """For each argument, the integers that are not known to make a run too long."""

    def __init__(self) -> None:
        self._ranges: dict[int, tuple[float, float]] = defaultdict(lambda: (-math.inf, math.inf))

    def hold(self, arguments: Sequence[Array]) -> list[Array]:
        return [
            _within(array, *self._ranges[position]) if position in self._ranges else array
            for position, array in enumerate(arguments)
        ]

    def exclude(self, position: int, array: Array) -> None:
        least, most = int(array.min()), int(array.max())
        low, high = self._ranges[position]
        if most > _MODERATE or least < -_MODERATE:
            low, high = -_MODERATE if least < -_MODERATE else low, _MODERATE if most > _MODERATE else high
        else:
            low, high = 0 if least < 0 else low, 8 if most > 8 else high
        self._ranges[position] = low, high


def idling(inputs: Sequence[list[Array]], types: Sequence[Type], landmarks: Sequence[int]) -> Iterator[list[Array]]:
    """Neighbours of the inputs on which a loop or a branch may not run. Each input gets its turn."""
    far = max([_MODERATE, *landmarks])
    rounds = zip_longest(*(_neighbours(arguments, types, far, turn) for turn, arguments in enumerate(inputs)))
    return filter(None, chain.from_iterable(rounds))


def _neighbours(arguments: list[Array], types: Sequence[Type], far: int, turn: int) -> Iterator[list[Array]]:
    """With one argument at zero, for an upper bound, or far out, for a lower one."""
    for step in range(len(arguments)):
        position = (turn + step) % len(arguments)
        array, width = arguments[position], types[position].element.width
        if _is_integer(array) or array.dtype == bool:
            for number in (0, min(far, (1 << width - 1) - 1) or 1):
                if (array != number).any():
                    yield [*arguments[:position], filled(array, types[position], number), *arguments[position + 1 :]]


def aliased(function: Op, arguments: Sequence[Array], number: int) -> list[Array] | None:
    """The arguments, with memrefs of one element type in the same memory: first all of them, and then some."""
    attributes = function.attribute("arg_attrs")
    types = argument_types(function)
    kinds = defaultdict(list)
    for position, type in enumerate(types):
        if type.is_memref and not (attributes and "llvm.noalias" in attributes.value[position].value):
            kinds[type.element, type.memory_space].append(position)
    groups = [group for group in kinds.values() if len(group) > 1]
    result, random = list(arguments), np.random.default_rng(number)
    for group in groups:
        members = random.permutation(group)[:2].tolist() if number else group
        memory = np.concatenate([arguments[position].ravel() for position in members] * 2)
        for position in members:
            array = arguments[position]
            start = int(random.integers(2)) if number and array.size and _may_start_anywhere(types[position]) else 0
            result[position] = memory[start : start + array.size].reshape(array.shape)
    return result if groups else None


def _may_start_anywhere(type: Type) -> bool:
    return isinstance(type.layout, Strided) and type.layout.offset == DYNAMIC
