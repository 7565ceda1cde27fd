"""What a value can be while a block runs on symbols."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from rewright.ir import Type
from rewright.passes.encrypted._rotations.algebra import Operator, Weight
from rewright.passes.encrypted._rotations.filling import Filled
from rewright.passes.encrypted._rotations.graph import Node, Ref
from rewright.passes.encrypted._rotations.indices import Index, Strides


class Slots(NamedTuple):
    """A node at an offset, which may move with the loop counters: a rotation if a tensor, and else one slot."""

    node: Node
    offset: int = 0
    strides: Strides = ()


class Carried:
    """What a lifted loop carries into a trip, or that combined with one more term."""

    def __init__(
        self, earlier: Carried | None = None, operator: Operator | None = None, term: tuple[Slots, Weight] | None = None
    ) -> None:
        self.earlier, self.operator, self.term = earlier, operator, term
        self.origin: Carried = self if earlier is None else earlier.origin

    def terms(self) -> list[tuple[Slots, Weight]]:
        found, link = [], self
        while link.earlier is not None and link.term is not None:
            found.append(link.term)
            link = link.earlier
        return found[::-1]


class Stored(NamedTuple):
    """A carried tensor in which some slots, moving with the counters, are replaced by those of other tensors."""

    origin: Carried
    frame: Type
    strides: Strides
    slots: dict[int, Ref]


Symbol: TypeAlias = float | Index | Slots | Filled | Carried | Stored
"""A number stands for a scalar constant or a splat."""
