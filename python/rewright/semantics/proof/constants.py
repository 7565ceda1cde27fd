"""Constants whose numbers are unknown."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rewright.define.fields import Field
from rewright.ir import Attribute, Op, Type, dense, number
from rewright.semantics.proof import terms
from rewright.semantics.proof.integers import Integer, bits_of
from rewright.semantics.proof.lanes import Symbols
from rewright.semantics.proof.paths import MAX_VALUES, current
from rewright.semantics.proof.reals import Real, as_float, float_bits, plain_bits
from rewright.semantics.proof.solver import GiveUp
from rewright.semantics.proof.terms import Term
from rewright.semantics.running.definitions import fields_of


def value_field(constant: type[Op]) -> Field[Any]:
    """The field in which a constant op keeps its value."""
    return fields_of(constant, "attribute")[0]


def value_name(constant: type[Op]) -> str:
    """What MLIR calls that field."""
    field: Any = value_field(constant)
    return str(field.mlir_name or field.name)


class Literal:
    """Answers as a number or a dense `Attribute` does, from one term for each element."""

    def __init__(self, type: Type, elements: Sequence[Term]) -> None:
        self.type = type
        self.terms = list(elements) * (math.prod(type.shape) if len(elements) == 1 else 1)
        self.kind = "dense" if type.is_shaped else "float" if type.is_float else "integer"

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return Attribute

    @staticmethod
    def of(values: Sequence[Any], type: Type) -> Literal:
        if type.element.is_float:
            return Literal(type, [float_bits(value, type.element) for value in values])
        return Literal(type, [bits_of(value, type.width) for value in values])

    @property
    def lanes(self) -> Symbols:
        pinned = current.get().pinned
        return Symbols(
            self.type, np.array([pinned.get(term, term) for term in self.terms], object).reshape(self.type.shape)
        )

    @property
    def is_splat(self) -> Term:
        return terms.all_of(terms.equal(self.terms[0], term) for term in self.terms)

    def _number(self, term: Term) -> Any:
        if self.type.element.is_float:
            return Real.reading(term, self.type.element)
        return Integer.reading(term, not self.type.element.is_unsigned)

    @property
    def splat(self) -> Any:
        return self._number(self.terms[0]) if self.terms and current.get().decide(self.is_splat) else None

    @property
    def value(self) -> Any:
        if self.type.is_shaped:
            return self.known().value
        return bool(self.splat) if self.type.width == 1 else self.splat

    @property
    def elements(self) -> tuple[Any, ...] | None:
        return tuple(map(self._number, self.terms)) if self.type.is_shaped else None

    def gather(self, type: Type, indices: Sequence[int]) -> Literal | None:
        fits = type.element == self.type.element and len(indices) == type.count
        return Literal(type, [self.terms[position] for position in indices]) if fits else None

    def reshape(self, type: Type) -> Literal | None:
        if type.element != self.type.element or type.count is None:
            return None
        if type.count == len(self.terms):
            return Literal(type, self.terms)
        return None if self.splat is None else Literal(type, self.terms[:1])

    def to_numpy(self) -> Any:
        return self.known().to_numpy()

    def holding(self, bits: Sequence[int]) -> Attribute:
        element = self.type.element
        values = [as_float(value, element) for value in bits] if element.is_float else bits
        return dense(values, self.type) if self.type.is_shaped else number(values[0], self.type)

    def known(self) -> Attribute:
        """A real attribute, on a path of its own for each value."""
        if self.type.element.is_float:
            return self.holding([plain_bits(term, self.type.element) for term in self.terms])
        if 1 << self.type.width * len(set(self.terms)) > MAX_VALUES:
            raise GiveUp("it needs the plain numbers of a constant that has too many values")
        return self.holding([current.get().value(term) for term in self.terms])

    def __eq__(self, other: Any) -> bool:
        if getattr(other, "kind", None) != self.kind or other.type != self.type:
            return False
        theirs = other if type(other) is Literal else Literal.of(other.elements or [other.splat], self.type)
        return current.get().decide(terms.all_of(map(terms.equal, self.terms, theirs.terms)))

    def __hash__(self) -> int:
        return hash(self.known())

    def __str__(self) -> str:
        return str(self.known())

    def __repr__(self) -> str:
        return repr(self.known())
