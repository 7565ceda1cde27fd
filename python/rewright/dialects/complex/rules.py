"""Canonical rules of the complex dialect. None changes a bit, so `(a - b) + b` and `log(exp(z))` stay."""

from __future__ import annotations

from rewright.dialects import arith
from rewright.dialects.complex.ops import Bitcast, Conj, Constant, Create, Im, Neg, Re
from rewright.staging import Replacement, require, rule


@rule(canonical=True)
def part_of_complex(op: Re | Im) -> Replacement:
    """re(create(a, b)) = a, and im(create(a, b)) = b"""
    created = op.operand.match(Create)
    return created.real if isinstance(op, Re) else created.imaginary


@rule(canonical=True)
def part_of_complex_constant(op: Re | Im) -> Replacement:
    """A part of a constant is a constant."""
    parts = op.operand.match(Constant).value
    return arith.Constant(parts[0] if isinstance(op, Re) else parts[1], type=op.type)


@rule(canonical=True)
def complex_of_its_parts(op: Create) -> Replacement:
    """create(re(z), im(z)) = z"""
    whole = op.real.match(Re).operand
    require(op.imaginary.match(Im).operand == whole)
    return whole


@rule(canonical=True)
def complex_involution(op: Neg | Conj) -> Replacement:
    """neg(neg(z)) = conj(conj(z)) = z"""
    inner = op.operand.match(Neg | Conj)
    require(inner.name == op.name)
    return inner.operands[0]


@rule(canonical=True)
def complex_bitcast_to_origin(op: Bitcast) -> Replacement:
    """A bitcast to the type that the bits came from is their origin."""
    origin = op.operand if op.operand.type == op.type else op.operand.match(Bitcast).operand
    require(origin.type == op.type)
    return origin
