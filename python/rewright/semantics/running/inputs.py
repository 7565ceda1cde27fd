"""Arguments for a function: the user's, held to its types, or seeded ones that favour edge values."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from rewright.define import ConstantLike
from rewright.ir import DYNAMIC, Diagnostic, Error, Op, Type, i1
from rewright.semantics.errors import CannotRun, Stop
from rewright.semantics.running import floats
from rewright.semantics.running.budget import account
from rewright.semantics.running.floats import Array
from rewright.semantics.running.interpreter import fits_shape
from rewright.semantics.running.numbers import Format, Numbers, format_of
from rewright.semantics.running.showing import digits
from rewright.semantics.running.views import may_be_masked

_DYNAMIC_SIZES = (3, 4, 1, 5, 2, 8, 7)
_EDGE_SHARES = (0.25, 0.0, 0.6, 0.9)


def given(name: str, values: ArrayLike, type: Type) -> Numbers:
    """The user's array as an argument. Integers may be in the signed or the unsigned reading."""
    format = format_of(type)
    array = format.as_array(values)
    if not fits_shape(array.shape, type):
        raise Error(Diagnostic(f"{name} has the shape {list(array.shape)}, but the function takes {type}"))
    is_integer = array.dtype.kind in "biu" or (array.dtype == object and all(isinstance(x, int) for x in array.flat))
    is_float = array.dtype.kind == "f" or array.dtype == format.dtype != object
    if not (is_integer or (is_float and format.is_float) or not array.size):
        raise Error(Diagnostic(f"{name} has the dtype {array.dtype}, but the function takes {type}"))
    if not format.is_float and array.size:
        for value in (int(array.min()), int(array.max())):
            if not -(1 << format.width - 1) <= value <= format.mask:
                raise Error(Diagnostic(f"{name} holds {digits(value)}, which does not fit in {type.element}"))
    lanes = Numbers.of(array, type)
    if may_be_masked(values):
        return lanes.poison_if(Numbers.of(np.ma.getmaskarray(np.ma.asarray(values)), i1))
    return lanes


def landmarks(function: Op) -> list[int]:
    """The function's integer constants, around which its comparisons change their answers."""
    numbers = (op.result.splat for op in function.walk(ConstantLike))
    return sorted({number for number in numbers if isinstance(number, int)})[:64]


class Sampler:
    """Draws the arguments of one trial. Trials differ in how wild they are, and the first has finite floats."""

    def __init__(self, seed: int, trial: int, landmarks: Sequence[int] = (), mild_floats: bool = False) -> None:
        self._random = np.random.default_rng([seed, trial])
        self._trial, self._landmarks = trial, landmarks
        self._edge_share = _EDGE_SHARES[trial % len(_EDGE_SHARES)]
        self._mild_floats = mild_floats or trial == 0

    def draw(self, type: Type) -> Numbers:
        if type.is_shaped and not type.is_ranked:
            raise Stop(CannotRun, f"takes {type}, for which no input can be drawn")
        format, dynamic = format_of(type), _DYNAMIC_SIZES[self._trial % len(_DYNAMIC_SIZES)]
        shape = tuple(dynamic if size == DYNAMIC else size for size in type.shape)
        account.get().reserve(math.prod(size or 1 for size in shape), 3 * max(format.item_size, 8))
        plain, edges = self._floats(format, shape) if format.is_float else self._integers(format, shape)
        if len(edges):
            chosen = edges[self._random.integers(len(edges), size=shape)]
            plain = np.where(self._random.random(shape) < self._edge_share, np.asarray(chosen, plain.dtype), plain)
        return Numbers(format, plain)

    def _floats(self, format: Format, shape: tuple[int, ...]) -> tuple[Array, Array]:
        limits = floats.limits(format.dtype)
        sizes = [0, 1, 2, 0.5, 1.5, math.inf, math.nan, limits.max, limits.smallest_normal, limits.smallest_subnormal]
        edges = [] if self._mild_floats else [sign * float(size) for size in sizes for sign in (1, -1)]
        return format.store(self._random.standard_normal(shape)), format.store(edges)

    def _integers(self, format: Format, shape: tuple[int, ...]) -> tuple[Array, Array]:
        half = 1 << format.width - 1
        edges = [0, 1, -1, -half, half - 1] * 3 + [2, -2, 1 - half, half - 2, half >> 1, format.width, format.width - 1]
        near = [landmark + step for landmark in self._landmarks for step in (-1, 0, 1)]
        edges = edges * (1 + len(near) // len(edges)) + near
        # Sizes, positions and trip counts are mostly useless unless small.
        if format.type.is_index and self._trial % 4 != 3:
            return format.store(self._random.integers(0, 3 + self._trial % 8, shape)), format.store([])
        if not self._edge_share:
            return format.store(self._random.integers(-8 if self._trial % 8 > 4 else 0, 9, shape)), format.store([])
        values = self._random.integers(-(2**63), 2**63, shape)
        for _ in range((format.width - 1) // 64):
            values = np.asarray(values, object) * 2**64 + self._random.integers(2**63, size=shape).astype(object)
        return format.store(values), format.store(edges)
