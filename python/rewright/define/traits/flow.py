"""How control and values pass through regions and branches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rewright.define.traits.structure import Terminator
from rewright.ir import Block, Invalid, Op, Region, Type, Value


class Edge(NamedTuple):
    """One way for control to enter, repeat or leave an op's regions.

    None as `source` is the point before the op, and as `target` the point after it. `values` arrive in
    `receivers`. Any other argument of the target, such as a loop counter, is set by the op itself.
    """

    source: Region | None
    target: Region | None
    values: Sequence[Value]
    receivers: Sequence[Value]


class RegionFlow(Op):
    """Declares how values pass through its regions, so that every analysis can follow them."""

    def flow(self) -> Sequence[Edge]:
        """Every edge that can be taken."""
        raise NotImplementedError

    def takes(self, edge: Edge, constants: Sequence[int | None]) -> bool:
        """Whether an edge can be taken, given what is known of the operands of the op that it leaves.

        That is this op for an edge from outside, and otherwise the source region's terminator.
        """
        return True

    def takes_each(self, edges: Sequence[Edge], constants: Sequence[int | None]) -> Sequence[bool]:
        """`takes` for all edges that leave one place. An op with many regions can answer faster at once."""
        return [self.takes(edge, constants) for edge in edges]

    def verify_edge(self, edge: Edge) -> None:
        """Checks the types along one edge. Override it where values change their type on the way."""
        require_types(edge.values, [value.type for value in edge.receivers], "a control flow edge")

    def verify(self) -> None:
        for edge in self.flow():
            self.verify_edge(edge)


class Branch(Terminator):
    """Passes control, and values, to one of its successors."""

    def forwarded(self, index: int) -> Sequence[Value]:
        """The values for the arguments of one successor."""
        raise NotImplementedError

    def targets(self) -> Sequence[tuple[Block, Sequence[Value]]]:
        """Each successor, with the values for its arguments."""
        return [(block, self.forwarded(index)) for index, block in enumerate(self.successors)]

    def takes(self, index: int, constants: Sequence[int | None]) -> bool:
        """Whether a successor can be chosen, given what is known of the operands."""
        return True

    def takes_each(self, indices: Sequence[int], constants: Sequence[int | None]) -> Sequence[bool]:
        """`takes` for several successors. An op with many can answer faster at once."""
        return [self.takes(index, constants) for index in indices]

    def verify(self) -> None:
        for index, (block, values) in enumerate(self.targets()):
            arguments = block.arguments
            if (values or arguments) and [value.type for value in values] != (types := [v.type for v in arguments]):
                require_types(values, types, f"successor #{index}")


class Prunable(Op):
    """A `RegionFlow` op or a `Branch` that can do without the values that it only passes on, where those are dead.

    Each edge must pass the last operands of the op or terminator that it leaves. A branch passes its last operands to
    its successors in order. `remove-dead-values` calls `rebuild` with an empty group for each value that goes.
    """


def require_types(values: Sequence[Value], types: Sequence[Type], what: str) -> None:
    """Raises `Invalid` unless the values have exactly these types."""
    if len(values) != len(types):
        raise Invalid(f"has {len(values)} values for {what}, but needs {len(types)}")
    for position, value in enumerate(values):
        if value.type != types[position]:
            raise Invalid(f"has type {value.type} at position {position} of {what}, but needs {types[position]}")
