"""Ops that make one buffer of another, or that move one value to or from a buffer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from rewright.define.traits.effects import Reads, Writes
from rewright.ir import AffineMap, Op, Value


class ViewLike(Op):
    """Gives a buffer that lies in the same allocation as one of its operands."""

    keeps_indices: ClassVar[bool] = False
    """Whether the view has the same element at each index, as that of a cast has."""

    def viewed(self, result: Value) -> Value | None:
        """The operand that a result is a view of, or None if the result is no view."""
        return self.operands[0] if result.index == 0 else None


class ShapeQuery(Op):
    """Looks at the sizes or the layout of its operands, and not at their contents or their addresses."""


class GlobalReference(Op):
    """Its result is the whole buffer of the global that it names. Different globals share no memory."""


class Address(NamedTuple):
    """A position in a buffer. With a `map`, the subscripts are that map's results for `indices`."""

    buffer: Value
    indices: Sequence[Value] = ()
    map: AffineMap | None = None


class LoadLike(Reads):
    """Does nothing but give, as its one result, what a buffer holds at an address."""

    def address(self) -> Address:
        """Where it reads."""
        raise NotImplementedError

    def read_buffers(self) -> Sequence[Value]:
        return (self.address().buffer,)


class StoreLike(Writes):
    """Does nothing but put a value where a `LoadLike` op with the same address and type finds it."""

    def address(self) -> Address:
        """Where it writes."""
        raise NotImplementedError

    def stored_value(self) -> Value:
        """The value that it writes, which by default is its first operand."""
        return self.operands[0]

    def written_buffers(self) -> Sequence[Value]:
        return (self.address().buffer,)
