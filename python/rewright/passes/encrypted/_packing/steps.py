"""What an elementwise op of the input is to the packing compiler: a step of a sum or other fold, or a slotwise op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rewright.dialects import arith
from rewright.ir import Attribute, Op, Type, Value
from rewright.passes.encrypted._packing.elements import NONE, Array, Elements, Ids, Terms
from rewright.passes.encrypted._rotations.algebra import REGROUPABLE, Call, Operator
from rewright.passes.encrypted._rotations.expressions import (
    DIFFERENCES,
    ROUNDING,
    Like,
    check_divisor,
    check_type,
    extremum,
    keeps_order,
    may_trap,
)
from rewright.passes.encrypted._rotations.graph import Refusal

Notes = tuple[tuple[str, Attribute], ...]
DOMAIN = ("domain_lower", "domain_upper")
"""The attributes from which HEIR takes the range in which it approximates a function."""


class Noted(NamedTuple):
    """Builds an op with the attributes of the op that held it."""

    like: Like
    notes: Notes

    def build(self, operands: Sequence[Value], type: Type) -> Value:
        value = self.like.build(operands, type)
        for name, note in self.notes if value.op is not None else ():
            value.op.set_attribute(name, note)  # type: ignore[union-attr]
        return value


def check_element(element: Type) -> None:
    check_type(element)
    if element.width > 64:
        raise Refusal(f"{element} is wider than a slot can be")


class Step:
    """With an `operator`, it combines its last operands, each times one of `signs`."""

    def __init__(self, op: Op, reassociate_floats: bool, notes: Notes) -> None:
        self.op, self.element, kind = op, op.type.element, op.__class__
        self.operand_elements = [value.type.element for value in op.operands]
        for element in (self.element, *self.operand_elements):
            check_element(element)
        self.recipe: object = Noted(Like(op), notes) if notes else Like(op)
        self.operator: Operator | None = None
        self.signs: tuple[int, ...] = (1, 1)
        self.may_trap = may_trap(op)
        self.is_select = kind is arith.Select
        is_exact = bool(notes) or op.attribute(DOMAIN[0]) is not None
        self.keeps_order = keeps_order(op, reassociate_floats)
        self.divides = kind is arith.DivF and reassociate_floats and not is_exact
        flags = ("reassoc",) if kind in ROUNDING and not reassociate_floats else ()
        if isinstance(op, arith.Select):
            kind = extremum(op) or kind
        if self.keeps_order or is_exact:
            return
        if kind in DIFFERENCES:
            self.operator, self.signs = Operator(DIFFERENCES[kind], self.element, flags), (1, -1)[-len(op.operands) :]
        elif kind in REGROUPABLE:
            self.operator = Operator(kind, self.element, flags)
            if self.operator.is_product:
                self.recipe = Call(kind, flags)  # Without flags, the slots that nothing uses hold no poison.

    def on_arrays(self, elements: Elements, operands: Sequence[Ids]) -> Ids:
        operator, element = self.operator, self.element
        if self.is_select and (condition := elements.numbers(operands[0])) is not None:
            return np.where(condition, *operands[1:])
        divisors = elements.numbers(operands[-1]) if self.may_trap or self.divides else None
        if self.may_trap:
            check_divisor(self.op, divisors is not None and bool((divisors > 0).all()))
        secret = [elements.is_secret(operand) for operand in operands]
        if any(secret) and self.divides and divisors is not None and np.isfinite(divisors).all() and divisors.all():
            operator = Operator(arith.MulF, element)
            return scaled(elements, operator.sum, operands[0], elements.constant(1 / divisors, element), 1 / divisors)
        if operator is None or not any(secret) or (operator.is_product and all(secret)):
            return elements.apply(self.recipe, element, operands)
        if operator.is_product:
            return scaled(elements, operator.sum, *(operands if secret[0] else operands[::-1]))
        terms = np.broadcast_arrays(*operands[-len(self.signs) :])
        joined = Terms.joined([Terms.of(ids, element, sign) for ids, sign in zip(terms, self.signs)])
        return elements.fold(operator, terms[0].shape, joined)


def scaled(elements: Elements, sum: Operator, secret: Ids, plain: Ids, numbers: Array | None = None) -> Ids:
    """A secret times a plain tensor, as a sum of one term in each row."""
    numbers = elements.numbers(plain) if numbers is None else numbers
    if numbers is not None and not np.isfinite(numbers).all():
        return elements.apply(sum.call(arith.MulI, arith.MulF), sum.element, [secret, plain])
    secret, plain = np.broadcast_arrays(secret, plain)
    terms = Terms.of(secret, sum.element)
    if numbers is None:
        return elements.fold(sum, secret.shape, terms._replace(plains=plain.ravel()))
    factors = np.broadcast_to(numbers, secret.shape).ravel()
    return elements.fold(sum, secret.shape, terms._replace(factors=factors, plains=np.full(secret.size, NONE)))
