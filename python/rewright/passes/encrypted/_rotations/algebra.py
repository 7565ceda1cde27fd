"""The operators that can be regrouped, and the weights of their terms."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from rewright.dialects import arith
from rewright.ir import Op, Type, Value

Key = TypeVar("Key")

Weight: TypeAlias = float | tuple[float | None, ...]
"""How often a term counts: a factor in a sum, an exponent in a product.

A tuple has an entry for each slot, and None where the term is absent. That is not 0, which would keep poison and NaN.
"""

_NEUTRAL: Mapping[type[Op], float] = {
    arith.AddI: 0,
    arith.MulI: 1,
    arith.AndI: -1,
    arith.OrI: 0,
    arith.XOrI: 0,
    arith.MaxUI: 0,
    arith.MinUI: -1,
    arith.AddF: -0.0,
    arith.MulF: 1.0,
    arith.MaximumF: -math.inf,
    arith.MinimumF: math.inf,
    arith.MaxNumF: math.nan,
    arith.MinNumF: math.nan,
}
REGROUPABLE = frozenset({*_NEUTRAL, arith.MaxSI, arith.MinSI})


class Call(NamedTuple):
    """Builds an op whose result type follows from its operands."""

    kind: type[Op]
    fastmath: tuple[str, ...] = ()

    def build(self, operands: Sequence[Value], type: Type) -> Value:
        return (self.kind(*operands, fastmath=self.fastmath) if self.fastmath else self.kind(*operands)).result


class Operator(NamedTuple):
    """An associative and commutative op on one element type."""

    kind: type[Op]
    element: Type
    fastmath: tuple[str, ...] = ()

    @property
    def is_sum(self) -> bool:
        return self.kind in (arith.AddI, arith.AddF)

    @property
    def is_product(self) -> bool:
        return self.kind in (arith.MulI, arith.MulF)

    @property
    def neutral(self) -> float:
        if self.kind in _NEUTRAL:
            return _NEUTRAL[self.kind]
        return (arith.signed_min if self.kind is arith.MaxSI else arith.signed_max)(self.element.width)

    @property
    def sum(self) -> Operator:
        """Addition on the same type."""
        return self._replace(kind=arith.AddF if self.element.is_float else arith.AddI)

    def call(self, on_integers: type[Op], on_floats: type[Op]) -> Call:
        return Call(on_floats if self.element.is_float else on_integers, self.fastmath)

    def reduced(self, weight: Weight) -> Weight:
        """The simplest weight with the same effect."""
        if weight == 1:
            return 1
        if isinstance(weight, tuple):
            first = weight[0]
            return weight if first is None or weight.count(first) < len(weight) else self.reduced(first)
        if self.kind is arith.AddI:
            return -arith.as_signed(-int(weight), self.element.width)  # So that 1 stays 1 in i1.
        if self.kind is arith.XOrI:
            return weight % 2
        return weight if self.is_sum or self.is_product else min(weight, 1)

    def vanishes(self, weight: Weight) -> bool:
        """Whether a term can be left out. A float times 0 cannot."""
        if isinstance(weight, tuple):
            return all(entry is None or self.vanishes(entry) for entry in weight)
        return weight == 0 and not self.element.is_float


def _slotwise(function: Callable[[float | None, float | None], float | None], first: Weight, second: Weight) -> Weight:
    length = max(len(weight) for weight in (first, second) if isinstance(weight, tuple))
    return tuple(map(function, *(w if isinstance(w, tuple) else (w,) * length for w in (first, second))))


def plus(first: Weight, second: Weight) -> Weight:
    if isinstance(first, tuple) or isinstance(second, tuple):
        return _slotwise(lambda a, b: b if a is None else a if b is None else a + b, first, second)
    return first + second


def times(first: Weight, second: Weight) -> Weight:
    if first == 1 or second == 1:
        return second if first == 1 else first
    if isinstance(first, tuple) or isinstance(second, tuple):
        return _slotwise(lambda a, b: None if a is None or b is None else a * b, first, second)
    return first * second


def rotated(weight: Weight, shift: int) -> Weight:
    if not isinstance(weight, tuple):
        return weight
    shift %= len(weight)
    return weight[shift:] + weight[:shift]


def weight_at(weight: Weight, slot: int) -> float | None:
    return weight[slot % len(weight)] if isinstance(weight, tuple) else weight


def accumulate(terms: dict[Key, Weight], key: Key, weight: Weight) -> None:
    terms[key] = plus(terms[key], weight) if key in terms else weight


def factored(weights: Sequence[Weight]) -> tuple[float, tuple[float, ...]] | None:
    """A common factor and what remains, which is equal for weights that are proportional. None if they vary by slot."""
    numbers = [weight for weight in weights if not isinstance(weight, tuple) and weight]
    if len(numbers) < len(weights):
        return None
    if all(number % 1 == 0 for number in numbers):
        factor = math.gcd(*map(int, numbers)) * (1 if numbers[0] > 0 else -1)
        return factor, tuple(int(number) // factor for number in numbers)
    return numbers[0], tuple(number / numbers[0] for number in numbers)
