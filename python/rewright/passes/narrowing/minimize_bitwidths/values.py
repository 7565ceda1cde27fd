"""Values without their casts, and the casts that each use of one needs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rewright.define import Elementwise
from rewright.dialects import arith, linalg, tensor
from rewright.ir import Op, Type, Value, integer_type
from rewright.passes.narrowing._widths import IntegerCast

Cast = tuple[Type, bool]
"""The element type that it gives, and whether it is a sign extension."""


class Held(NamedTuple):
    """How a value is computed."""

    element: Type
    extension: bool | None = False
    """Whether the original is the sign extension of this, and not the zero extension. None if it is neither."""


class Source(NamedTuple):
    """What a chain of casts gives: the low `bits` of `root`, extended."""

    root: Value
    bits: int
    signed: bool

    def through(self, cast: Op) -> Source | None:
        """What one more cast gives. Zeros after copies of the sign are not one extension."""
        assert isinstance(cast, IntegerCast)
        before, after = cast.operand.type.width, cast.type.width
        if after <= before:
            return Source(self.root, min(self.bits, after), self.signed and self.bits < after)
        if self.bits == before:
            return Source(self.root, before, cast.signed)
        return None if self.signed and not cast.signed else self


def casts_between(held: Held, bits: int, signed: bool, wanted: Type) -> list[Cast] | None:
    """The casts from a root, as it is computed, to the extension of its low `bits` as the type that is wanted.

    None if that takes bits which were not computed.
    """
    width, extension = held.element.width, held.extension
    if extension is None:
        if min(bits, wanted.width) > width:
            return None
        extension = False
    if wanted.width <= bits:
        signed = extension
    elif bits < width or (bits > width and extension and not signed):
        return [(integer_type(bits), extension and bits > width), (wanted, signed)]
    elif bits > width:
        signed = extension
    return [] if wanted == held.element else [(wanted, signed and wanted.width > width)]


def copies_tensors(ops: Sequence[Op]) -> bool:
    """Whether tensors are cast by `linalg.copy`. A pipeline for loops and linalg ops may not expect `arith` on them."""
    return not any(isinstance(op, Elementwise) and op.results[0].type.is_tensor for op in ops)


def is_remade(root: Value) -> bool:
    """Whether a value is made again in each type that is wanted, and so needs no cast."""
    op = root.op
    if isinstance(op, linalg.Fill):
        return op.inputs[0].splat is not None and isinstance(op.outputs[0].op, tensor.Empty) and op.has_custom_form()
    if isinstance(op, arith.Constant):
        return root.splat is not None or op.value.elements is not None
    return isinstance(op, tensor.Empty)
