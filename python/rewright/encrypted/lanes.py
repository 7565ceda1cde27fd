"""The lanes on which the meaning of an elementwise op adds to a circuit."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rewright.define import Lanes
from rewright.encrypted.circuit import Builder, Node, Term, in_slots
from rewright.ir import Type
from rewright.semantics.running.floats import Array
from rewright.semantics.running.numbers import Numbers, Shape, format_of


def exact(numbers: Numbers) -> Array:
    """Lanes as doubles or as Python's integers. Poison may be anything, so it is 0."""
    data = numbers.format.read(numbers.full_data(), not numbers.type.is_unsigned)
    return np.where(numbers.full_poison(), 0, data.astype(np.float64 if numbers.format.is_float else object))


def _reciprocal(divisors: Numbers) -> Numbers:
    """In doubles. A zero may be padding; if it is not, the plain run shows the infinity."""
    values = exact(divisors)
    return Numbers(divisors.format, np.where(values == 0, 0, 1 / values))


def _only_plain(name: str) -> Callable[..., Any]:
    """A primitive that ciphertexts lack."""

    def primitive(self: Slots, *arguments: Any, **keywords: Any) -> Slots:
        this, *rest = (each.held if isinstance(each, Slots) else each for each in (self, *arguments))
        if any(each is None or isinstance(each, Node) for each in (this, *rest)):
            return self._with(None)
        result = getattr(this, name)(*rest, **keywords)
        return self._with(result, result.type)

    return primitive


class Slots(Lanes):
    """Holds a node, plain numbers, or None for what cannot be computed on ciphertexts.

    That is no fault until it reaches a result, since a meaning may compare secrets only to find out what is poison.
    """

    def __init__(self, builder: Builder, shape: Shape, type: Type, held: Node | Numbers | None) -> None:
        self._builder, self._shape, self._type, self.held = builder, shape, type, held

    def _with(self, held: Node | Numbers | None, type: Type | None = None) -> Slots:
        return Slots(self._builder, self._shape, self._type if type is None else type.element, held)

    @property
    def type(self) -> Type:
        return self._type

    @property
    def width(self) -> int:
        return self._type.width

    def like(self, value: float, type: Type | None = None) -> Slots:
        return self._with(Numbers.of(value, self._type if type is None else type), type)

    def _lifted(self, other: Lanes | float) -> Slots:
        if isinstance(other, Slots):
            return other
        return self._with(other, other.type) if isinstance(other, Numbers) else self.like(other)  # type: ignore[arg-type]

    def _term(self) -> Term:
        if isinstance(self.held, Node):
            return self.held
        assert self.held is not None
        values = exact(self.held.broadcast_to(self._shape)).ravel()
        return values[:1] if values.size and (values == values[0]).all() else in_slots(values)

    def _ring(self, name: str, build: Callable[..., Term], *others: Lanes | float) -> Slots:
        operands = [self, *map(self._lifted, others)]
        if any(each.held is None for each in operands) or not any(isinstance(each.held, Node) for each in operands):
            return _only_plain(name)(*operands)  # type: ignore[no-any-return]
        node = build(*(each._term() for each in operands))
        assert isinstance(node, Node)
        return self._with(node)

    def __add__(self, other: Lanes | float) -> Slots:
        return self._ring("__add__", self._builder.add, other)

    def __sub__(self, other: Lanes | float) -> Slots:
        return self._ring("__sub__", lambda a, b: self._builder.add(a, self._builder.negate(b)), other)

    def __mul__(self, other: Lanes | float) -> Slots:
        return self._ring("__mul__", self._builder.multiply, other)

    def __neg__(self) -> Slots:
        return self._ring("__neg__", self._builder.negate)

    def _scaled(self, name: str, other: Lanes | float, factors: Callable[[Numbers], Numbers]) -> Slots:
        other = self._lifted(other)
        if isinstance(self.held, Node) and isinstance(other.held, Numbers):
            return self * factors(other.held)
        return _only_plain(name)(self, other)  # type: ignore[no-any-return]

    def __truediv__(self, other: Lanes | float) -> Slots:
        return self._scaled("__truediv__", other, _reciprocal)

    def __lshift__(self, other: Lanes | float) -> Slots:
        return self._scaled("__lshift__", other, lambda amount: amount.like(1) << amount)

    def select(self, then: Lanes, otherwise: Lanes) -> Slots:
        sides = self._lifted(then), self._lifted(otherwise)
        if not isinstance(self.held, Numbers) or not any(isinstance(side.held, Node) for side in sides):
            return self._with(_only_plain("select")(self, *sides).held, then.type)
        one, zero = Numbers.of(1, then.type), Numbers.of(0, then.type)
        return sides[0]._masked(self.held.select(one, zero)) + sides[1]._masked(self.held.select(zero, one))

    def _masked(self, mask: Numbers) -> Slots:
        if isinstance(self.held, Numbers):
            # A product would turn an infinity that is not chosen into NaN.
            return self._with(mask.eq(0).select(mask, self.held))
        return self * mask

    def cast(self, type: Type, signed: bool = True) -> Slots:
        held, target = self.held, format_of(type)
        if not isinstance(held, Node):
            return self._with(None if held is None else held.cast(type, signed), type)
        if target.is_float != self._type.is_float:
            return self._with(None, type)
        if not target.is_float and target.width > self.width:
            lowest = -(1 << self.width - 1) if signed else 0
            held = self._builder.extend(held, range(lowest, lowest + (1 << self.width)))
        return self._with(held, type)

    def apply(self, function: str, *others: Lanes) -> Slots:
        if function == "fma":
            return self * others[0] + others[1]
        exponent = self._lifted(others[0]).held if function == "pow" else None
        if isinstance(self.held, Node) and isinstance(exponent, Numbers):
            powers = np.unique(exact(exponent))
            if len(powers) == 1 and powers[0] >= 1 and powers[0] % 1 == 0:
                return self._power(int(powers[0]))
        return _only_plain("apply")(self, function, *others)  # type: ignore[no-any-return]

    def _power(self, exponent: int) -> Slots:
        """From the lowest bit up, which takes the fewest levels."""
        square, product = self, self.like(1)
        for bit in range(exponent.bit_length()):
            square = square * square if bit else square
            product = product * square if exponent >> bit & 1 else product
        return product

    def poison_if(self, condition: Lanes) -> Slots:
        """The plain run finds the poison, and any value may stand for it."""
        return self

    def undefined_if(self, condition: Lanes) -> Slots:
        """The plain run has found none."""
        return self

    __and__, __or__, __xor__, __invert__ = map(_only_plain, ("__and__", "__or__", "__xor__", "__invert__"))
    shr, div, rem, eq, lt, bitcast = map(_only_plain, ("shr", "div", "rem", "eq", "lt", "bitcast"))
