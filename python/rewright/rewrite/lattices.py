"""General lattices for analyses. They are staged, so they run in the core, and they compose."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from rewright.ir import Value
from rewright.rewrite.bit_lattices import Interval, KnownBits, bits_of
from rewright.staging import require

__all__ = ["Flat", "Interval", "KnownBits", "Map", "Set", "bits_of", "product"]


class Flat(NamedTuple):
    """Exactly one value, or with None, any."""

    value: Any

    @classmethod
    def unknown(cls, value: Value) -> Self:
        return cls(None)

    def known(self) -> Any:
        """A guard: the value, which must be known."""
        require(self.value is not None)
        return self.value

    def join(self, other: Flat) -> Flat:
        return self if self == other else Flat(None)

    def __str__(self) -> str:
        return "?" if self.value is None else str(self.value)


class Set(NamedTuple):
    """One of these values, or with None, any. Widening gives up past 16 of them."""

    values: frozenset[Any] | None

    @classmethod
    def unknown(cls, value: Value) -> Self:
        return cls(None)

    def known(self) -> frozenset[Any]:
        """A guard: the values, which must be known."""
        require(self.values is not None)
        return self.values

    def join(self, other: Set) -> Set:
        return Set(None if self.values is None or other.values is None else self.values | other.values)

    def widen(self, newer: Set) -> Set:
        return Set(None) if newer.values is None or len(newer.values) > 16 else newer

    def __str__(self) -> str:
        return "?" if self.values is None else "{" + ", ".join(sorted(map(str, self.values))) + "}"


class Map(NamedTuple):
    """A fact of another lattice for each key. Nothing is known of a key that is missing."""

    facts: Mapping[Any, Any]

    @classmethod
    def unknown(cls, value: Value) -> Self:
        return cls({})

    def join(self, other: Map) -> Map:
        return Map({key: fact.join(other.facts[key]) for key, fact in self.facts.items() if key in other.facts})

    def widen(self, newer: Map) -> Map:
        """Gives up on the keys that are still changing."""
        return Map({key: fact for key, fact in newer.facts.items() if fact == self.facts[key]})

    def __str__(self) -> str:
        return "{" + ", ".join(sorted(f"{key}: {fact}" for key, fact in self.facts.items())) + "}"


class _Pair(NamedTuple):
    first: Any
    second: Any


def product(left: Any, right: Any) -> type[_Pair]:
    """The lattice of pairs, `first` and `second`, of facts that both hold."""
    left_widens, right_widens = hasattr(left, "widen"), hasattr(right, "widen")

    class Product(_Pair):
        __slots__ = ()

        @classmethod
        def unknown(cls, value: Value) -> Self:
            return cls(left.unknown(value), right.unknown(value))

        def join(self, other: Self) -> Self:
            return type(self)(self.first.join(other.first), self.second.join(other.second))

        def widen(self, newer: Self) -> Self:
            first = self.first.widen(newer.first) if left_widens else newer.first
            return type(self)(first, self.second.widen(newer.second) if right_widens else newer.second)

        def __str__(self) -> str:
            return f"{self.first}, {self.second}"

    return Product
