"""Lanes of numbers, held in numpy arrays."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rewright.define import Lanes
from rewright.define.lanes import Outside
from rewright.ir import Error, Type, i1, index, integer_type
from rewright.ir.arrays import dtype_of
from rewright.semantics.errors import CannotRun, Stop, UndefinedBehaviour
from rewright.semantics.running import floats
from rewright.semantics.running.budget import account
from rewright.semantics.running.floats import Array
from rewright.semantics.running.views import compact, only_viewable

Shape = tuple[int, ...]

_WIDEST = 1 << 16
"""Division takes quadratic time in the width."""


class NotUniform(Exception):
    """A meaning wanted one number where a region was running on many lanes at once."""


class Format:
    """How an element type is stored. Integers are sign-extended in int64, or past 64 bits are Python's."""

    def __init__(self, type: Type) -> None:
        self.type, self.width, self.is_float = type, type.width, type.is_float
        if not (type.is_float or type.is_integer or type.is_index) or not self.width:
            raise Stop(CannotRun, f"works on {type}, which cannot be run")
        if self.width > _WIDEST:
            raise Stop(CannotRun, f"works on {type}, but only integers of up to {_WIDEST:,} bits can be run")
        try:
            self.dtype = dtype_of(type) if self.is_float else np.dtype(np.int64 if self.width <= 64 else object)
        except Error:
            raise Stop(CannotRun, f"works on {type}, for which numpy has no dtype") from None
        self.name = str(type) if self.is_float else f"i{self.width}"
        """The same for all types whose lanes are stored alike."""
        self.mask = (1 << self.width) - 1
        self.item_size = self.dtype.itemsize if self.width <= 64 else 40 + self.width // 8

    def wrap(self, values: Any) -> Array:
        """Brings the outcome of arithmetic on stored values back into range."""
        if self.width > 64:
            half = 1 << self.width - 1
            values = (np.asarray(values, object) + half & self.mask) - half
        elif self.width < 64 and not self.is_float:
            values = values << 64 - self.width >> 64 - self.width
        return np.asarray(values, self.dtype)

    def as_array(self, values: ArrayLike) -> Array:
        """`np.asarray`, except that integers stay exact. numpy reads a list such as [-1, 2**63] as floats."""
        array = np.asarray(values)
        if array.dtype.kind == "f" and not self.is_float and not isinstance(values, np.ndarray):
            return np.asarray(values, object)
        return array

    def store(self, values: ArrayLike) -> Array:
        """Any numbers in this format."""
        array = self.as_array(values)
        if self.is_float:
            if array.dtype == self.dtype:
                return array
            if array.dtype.kind in "iu":
                return floats.from_integers(array, self.dtype)
            return floats.rounded(array.astype(np.float64), self.dtype)
        if array.dtype == object or self.width > 64:
            array = np.asarray(np.frompyfunc(lambda value: int(value) & self.mask, 1, 1)(array), object)
            return self.wrap(array if self.width > 64 else array.astype(np.uint64).astype(np.int64))
        return self.wrap(array.astype(np.int64))

    def read(self, data: Array, signed: bool) -> Array:
        if signed or self.is_float:
            return data
        return data.view(np.uint64) if self.width == 64 else np.asarray(data & self.mask, self.dtype)


@cache
def format_of(type: Type) -> Format:
    return Format(type.element)


class Numbers(Lanes):
    """`data` and `poison` only broadcast to `shape`, so a splat of any size is one element.

    `poison` is None, or holds 0 for a sound lane and otherwise the `Account.origin` of the op that is to blame.
    """

    def __init__(self, format: Format, data: Array, poison: Array | None = None, shape: Shape | None = None) -> None:
        self.format, self.data, self.poison = format, data, poison
        self._shape = data.shape if shape is None else shape
        if data.ndim:
            account.get().hold(data)

    @staticmethod
    def of(values: ArrayLike, type: Type) -> Numbers:
        format = format_of(type)
        if not isinstance(values, np.ndarray):
            return Numbers(format, format.store(values))
        data = compact(values)
        account.get().reserve(data.size, format.item_size)
        return Numbers(format, format.store(data), None, values.shape)

    @staticmethod
    def all_poison(type: Type, shape: Sequence[int], origin: int = 0) -> Numbers:
        format = format_of(type)
        poison = np.array(origin or account.get().origin(), np.int32)
        return Numbers(format, np.zeros((), format.dtype), poison, tuple(shape))

    @property
    def type(self) -> Type:
        return self.format.type

    @property
    def width(self) -> int:
        return self.format.width

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def poison_origin(self) -> int:
        """The origin of some poison lane, or 0."""
        return 0 if self.poison is None or 0 in self._shape else int(self.poison.max())

    def full_data(self) -> Array:
        return _spread(self.data, self._shape)

    def full_poison(self) -> Array:
        return _spread(_SOUND if self.poison is None else self.poison, self._shape)

    def like(self, value: float, type: Type | None = None) -> Numbers:
        format = self.format if type is None else format_of(type)
        if value.__class__ is int and not format.is_float:
            half = 1 << format.width - 1
            return Numbers(format, np.array((value + half & format.mask) - half, format.dtype))
        return Numbers(format, format.store(value))

    def _operand(self, other: Lanes | float) -> Numbers:
        if not isinstance(other, Numbers):
            return self.like(other)  # type: ignore[arg-type]
        if other.format.width != self.format.width or other.format.dtype != self.format.dtype:
            raise TypeError(f"one operand has elements of {self.type}, and the other of {other.type}")
        return other

    def _joint_shape(self, other: Numbers) -> Shape:
        """The shape of a result of both, once it is known to fit in memory."""
        shape = self._shape if self._shape == other._shape else joint_shape(self._shape, other._shape)
        if self.data.shape != other.data.shape:
            account.get().reserve(math.prod(joint_shape(self.data.shape, other.data.shape)), self.format.item_size)
        return shape

    def _binary(self, other: Lanes | float, function: Callable[[Any, Any], Any], signed: bool = True) -> Numbers:
        other, format = self._operand(other), self.format
        shape = self._joint_shape(other)
        data = function(format.read(self.data, signed), format.read(other.data, signed))
        if not signed and format.width == 64:
            data = np.asarray(data).astype(np.int64)
        return Numbers(format, format.wrap(data), _either(self.poison, other.poison), shape)

    def _compare(self, other: Lanes | float, function: Callable[[Any, Any], Any], signed: bool = True) -> Numbers:
        other, format = self._operand(other), self.format
        shape = self._joint_shape(other)
        holds = np.asarray(function(format.read(self.data, signed), format.read(other.data, signed)), np.int64)
        return Numbers(format_of(i1), np.asarray(-holds), _either(self.poison, other.poison), shape)

    def _with(self, format: Format, data: Array) -> Numbers:
        return Numbers(format, data, self.poison, self._shape)

    def __add__(self, other: Lanes | float) -> Numbers:
        return self._binary(other, np.add)

    def __sub__(self, other: Lanes | float) -> Numbers:
        return self._binary(other, np.subtract)

    def __mul__(self, other: Lanes | float) -> Numbers:
        return self._binary(other, np.multiply)

    def __truediv__(self, other: Lanes | float) -> Numbers:
        return self._binary(other, np.divide)

    def __neg__(self) -> Numbers:
        return self._with(self.format, self.format.wrap(-self.data))

    def __and__(self, other: Lanes | float) -> Numbers:
        return self._binary(other, np.bitwise_and)

    def __or__(self, other: Lanes | float) -> Numbers:
        return self._binary(other, np.bitwise_or)

    def __xor__(self, other: Lanes | float) -> Numbers:
        return self._binary(other, np.bitwise_xor)

    def __invert__(self) -> Numbers:
        return self._with(self.format, self.format.wrap(~self.data))

    def _amount(self, amount: Array) -> Array:
        """A shift amount capped at the width. One that is negative as stored is at least that when unsigned."""
        return np.where((amount < 0) | (amount > self.width), self.width, amount).astype(amount.dtype)

    def __lshift__(self, other: Lanes | float) -> Numbers:
        return self._binary(other, lambda a, b: a << self._amount(b))

    def shr(self, other: Lanes | float, signed: bool) -> Numbers:
        return self._binary(other, lambda a, b: a >> self._amount(b), signed)

    def div(self, other: Lanes | float, signed: bool) -> Numbers:
        return self._binary(other, lambda a, b: _divide(a, b)[0], signed)

    def rem(self, other: Lanes | float, signed: bool = True) -> Numbers:
        if self.format.is_float:
            return self._binary(other, np.fmod)
        return self._binary(other, lambda a, b: _divide(a, b)[1], signed)

    def eq(self, other: Lanes | float) -> Numbers:
        return self._compare(other, np.equal)

    def lt(self, other: Lanes | float, signed: bool = True) -> Numbers:
        return self._compare(other, np.less, signed)

    def select(self, then: Lanes, otherwise: Lanes) -> Numbers:
        assert isinstance(then, Numbers)
        otherwise = then._operand(otherwise)
        shape = joint_shape(self._joint_shape(then), then._joint_shape(otherwise))
        chosen = None
        if then.poison is not None or otherwise.poison is not None:
            chosen = np.where(
                self.data, *(_SOUND if side.poison is None else side.poison for side in (then, otherwise))
            )
        return Numbers(then.format, np.where(self.data, then.data, otherwise.data), _either(self.poison, chosen), shape)

    def cast(self, type: Type, signed: bool = True) -> Numbers:
        target = format_of(type)
        account.get().reserve(self.data.size, target.item_size)
        if not self.format.is_float:
            values = self.format.read(self.data, signed)
            return self._with(
                target, floats.from_integers(values, target.dtype) if target.is_float else target.store(values)
            )
        if target.is_float:
            return self._with(target, target.store(self.data))
        whole = np.trunc(self.data.astype(np.float64))
        limit = np.ldexp(1.0, target.width - signed)
        fits = np.isfinite(whole) & (whole >= (-limit if signed else 0)) & (whole < limit)
        whole = np.where(fits, whole, 0)
        result = self._with(target, target.store(whole.astype(object) if target.width >= 64 else whole))
        return result._poisoned(~fits, self._shape)

    def bitcast(self, type: Type) -> Numbers:
        source, target = self.format, format_of(type)
        if source.width != target.width:
            raise TypeError(f"{source.type} and {target.type} differ in width")
        bits = self.data.view(f"u{source.dtype.itemsize}") if source.is_float else source.read(self.data, False)
        if target.is_float:
            return self._with(target, bits.astype(f"u{target.dtype.itemsize}").view(target.dtype))
        return self._with(target, target.store(bits))

    def apply(self, function: str, *others: Lanes) -> Numbers:
        format, rest = self.format, [self._operand(other) for other in others]
        if not format.is_float:
            count = np.frompyfunc(lambda value: _BIT_COUNTS[function](value, format.width), 1, 1)
            return self._with(format, format.store(count(format.read(self.data, False))))
        if function in ("abs", "copysign"):
            bits, sign = integer_type(format.width), 1 << format.width - 1
            magnitude = self.bitcast(bits) & sign - 1
            return (magnitude | rest[0].bitcast(bits) & sign if rest else magnitude).bitcast(format.type)
        shape, poison = self._shape, self.poison
        for other in rest:
            shape, poison = joint_shape(shape, self._joint_shape(other)), _either(poison, other.poison)
        return Numbers(format, floats.apply(function, self.data, *(other.data for other in rest)), poison, shape)

    def _poisoned(self, where: Array, shape: Shape, inherited: Array | None = None) -> Numbers:
        poison = _either(self.poison, inherited)
        if where.any():
            fresh = np.where(where, np.int32(account.get().origin()), _SOUND)
            poison = fresh if poison is None else np.where(poison, poison, fresh)
        return Numbers(self.format, self.data[...], poison, shape)

    def poison_if(self, condition: Lanes) -> Numbers:
        assert isinstance(condition, Numbers)
        return self._poisoned(condition.data != 0, self._joint_shape(condition), condition.poison)

    def undefined_if(self, condition: Lanes) -> Numbers:
        assert isinstance(condition, Numbers)
        if 0 not in self._joint_shape(condition):
            condition._refuse_poison()
            if condition.data.any():
                raise Stop(UndefinedBehaviour, "has undefined behaviour")
        return self

    def _refuse_poison(self) -> None:
        if origin := self.poison_origin:
            op = account.get().origin_op(origin)
            notes = [op.diagnostic("the poison comes from here", "note")] if op else []
            raise Stop(UndefinedBehaviour, "depends on poison, which is undefined behaviour", *notes)

    def move(self, function: Callable[..., Any], *others: Lanes) -> Numbers:
        parts = [self, *map(self._operand, others)]
        fits = account.get().fits(sum(math.prod(part._shape) for part in parts), self.format.item_size)

        def moved(arrays: list[Array]) -> Array:
            return np.asarray(function(*(arrays if fits else map(only_viewable, arrays))), arrays[0].dtype)

        data, poison = moved([part.full_data() for part in parts]), None
        if any(part.poison is not None for part in parts):
            poison = compact(moved([part.full_poison() for part in parts]))
        return Numbers(self.format, compact(data), poison if poison is not None and poison.any() else None, data.shape)

    def broadcast_to(self, shape: Sequence[int]) -> Numbers:
        if min(shape, default=0) < 0 or joint_shape(self._shape, tuple(shape)) != tuple(shape):
            raise Stop(UndefinedBehaviour, f"cannot broadcast the shape {list(self._shape)} to {list(shape)}")
        return Numbers(self.format, self.data[...], self.poison, tuple(shape))

    def locate(self, indices: Sequence[Lanes | int], outside: Outside) -> tuple[tuple[Any, ...], Array | None]:
        """A numpy key that is in bounds, and where the indices were not."""
        key, bad = [], None
        for axis, given in enumerate(indices):
            position = given if isinstance(given, Numbers) else self.like(given, index)  # type: ignore[arg-type]
            size = self._shape[axis]
            if position.poison is None and not position._shape and 0 <= (scalar := int(position.data)) < size:
                key.append(scalar)
                continue
            account.get().reserve(math.prod(position._shape))
            data = position.full_data()
            wrong = (data < 0) | (data >= size)
            if outside == "undefined":
                position._refuse_poison()
                if wrong.any():
                    reason = f"has the index {data[wrong][0]} in a dimension of {size}, which is undefined behaviour"
                    raise Stop(UndefinedBehaviour, reason)
            wrong = wrong | (position.full_poison() != 0)
            if wrong.any():
                bad = wrong if bad is None else bad | wrong
            key.append(np.where(wrong, 0, data).astype(np.intp))  # type: ignore[arg-type]
        return tuple(key), bad

    def take(self, indices: Sequence[Lanes | int], outside: Outside = "undefined") -> Lanes:
        key, bad = self.locate(indices, outside)
        rest = self._shape[len(key) :]
        shape = np.broadcast_shapes(*(part.shape for part in key if not isinstance(part, int))) + rest
        if shape != rest:
            account.get().reserve(math.prod(shape), self.format.item_size)
        if bad is None:
            return self[key]
        if bad.all():
            return Numbers.all_poison(self.type, shape)
        return self.move(lambda array: array[key])._poisoned(bad.reshape(bad.shape + (1,) * len(rest)), shape)

    def put(self, indices: Sequence[Lanes | int], values: Lanes, outside: Outside = "undefined") -> Lanes:
        key, bad = self.locate(indices, outside)
        return self.updated(key, values) if bad is None else Numbers.all_poison(self.type, self._shape)

    def roll(self, shift: Lanes | int, axis: int = -1) -> Numbers:
        amount = (shift.to_int() if isinstance(shift, Lanes) else shift) % max(self._shape[axis], 1)

        def rolled(array: Array) -> Array:
            return np.roll(array.reshape((1,) * (len(self._shape) - array.ndim) + array.shape), -amount, axis)

        return Numbers(
            self.format, rolled(self.data), None if self.poison is None else rolled(self.poison), self._shape
        )

    def to_int(self, signed: bool = True) -> int:
        if self.data.size != 1:
            raise NotUniform
        self._refuse_poison()
        return int(self.format.read(self.data, signed).item())

    def to_numpy(self, signed: bool = True) -> Array:
        state = account.get()
        state.reserve(math.prod(self._shape), self.format.item_size)
        state.poison_read = state.poison_read or self.poison_origin
        return np.broadcast_to(self.format.read(self.data, signed), self._shape)


_SOUND = np.zeros((), np.int32)
_BIT_COUNTS: dict[str, Callable[[int, int], int]] = {
    "ctlz": lambda value, width: width - value.bit_length(),
    "cttz": lambda value, width: (value & -value).bit_length() - 1 if value else width,
    "ctpop": lambda value, width: value.bit_count(),
}


def _spread(array: Array, shape: Shape) -> Array:
    return array[...] if array.shape == shape else np.broadcast_to(array, shape)


def joint_shape(first: Shape, second: Shape) -> Shape:
    """What two shapes broadcast to. numpy's own function refuses shapes as large as a splat's can be."""
    rank = max(len(first), len(second))
    pairs = list(zip((1,) * (rank - len(first)) + first, (1,) * (rank - len(second)) + second))
    if any(a != b and 1 not in (a, b) for a, b in pairs):
        raise Stop(UndefinedBehaviour, f"meets the shapes {list(first)} and {list(second)}, which do not match")
    return tuple(b if a == 1 else a for a, b in pairs)


def _either(first: Array | None, second: Array | None) -> Array | None:
    if first is None or second is None:
        return second if first is None else first
    return np.asarray(np.maximum(first, second))


def _divide(dividend: Array, divisor: Array) -> tuple[Array, Array]:
    """The quotient toward zero and its remainder, or zeros for a divisor of zero."""
    dtype = dividend.dtype
    safe = np.where(divisor == 0, 1, divisor).astype(dtype)
    floor, rest = np.asarray(dividend // safe, dtype), np.asarray(dividend % safe, dtype)
    quotient = np.asarray(floor + np.asarray((rest != 0) & ((dividend < 0) != (safe < 0))).astype(dtype), dtype)
    return np.where(divisor == 0, 0, quotient).astype(dtype), np.asarray(dividend - quotient * safe, dtype)
