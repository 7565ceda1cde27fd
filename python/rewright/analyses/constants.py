"""Conditional constant propagation."""

from __future__ import annotations

from rewright.define import ConstantLike, Elementwise
from rewright.dialects import arith
from rewright.ir import Value
from rewright.rewrite import ForwardAnalysis, transfer
from rewright.rewrite.lattices import Flat

_ANY = Flat(None)


class Constants(ForwardAnalysis[Flat], name="constants", lattice=Flat):
    """The attribute that a value always equals."""

    @classmethod
    def unknown(cls, value: Value) -> Flat:
        return _ANY

    @classmethod
    def constant(cls, fact: Flat) -> int | None:
        return fact.value.splat if fact.value is not None and fact.value.kind == "integer" else None

    @transfer
    def literal(op: ConstantLike) -> Flat:
        return Flat(op.result.literal)

    @transfer
    def fold(op: Elementwise, *operands: Flat) -> list[Flat] | None:
        results = None if _ANY in operands else op.evaluate([operand.value for operand in operands])
        return None if results is None else [Flat(result) for result in results]

    @transfer
    def select(op: arith.Select, condition: Flat, chosen: Flat, other: Flat) -> Flat:
        bit = None if condition.value is None else condition.value.splat
        return chosen.join(other) if bit is None else chosen if bit else other
