"""Traits are base classes, so `isinstance`, `Value.match` and a rule's root all accept them.

An op with no trait about effects may do anything, and is never removed or merged.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from rewright.ir import Attribute, Block, Invalid, Op, Region, Type, Value, op_class
from rewright.ir.primitive import primitive


class Pure(Op):
    """Has no effect but its results."""


class Reads(Op):
    """Reads memory. Removed if unused, and merged where nothing writes in between."""


class Writes(Op):
    """Writes or frees memory, or is visible in another way."""


class Allocates(Op):
    """Gives new memory. Removed if unused, and never merged."""


class OnlyOnBuffers(Op):
    """Its `Reads` and `Writes` apply only when an operand is a memref."""


class RecursiveEffects(Op):
    """Has the effects of the ops in its regions, beside any that it declares."""


class Contextual(Op):
    """What it computes depends on the op that holds it, so it is merged only with ops of its own block."""


class Terminator(Op):
    """Ends a block."""


class NoTerminator(Op):
    """Its blocks need no terminator."""


class Isolated(Op):
    """Its regions use no value from outside, so they can be worked on in parallel."""


class Sealed(Op):
    """Its regions may use values from outside, but passes make them use no more. Their constants stay inside.

    An op of an unknown dialect is treated so, since it may be `Isolated`.
    """


class FixedBody(Op):
    """Its regions follow from the op itself, and are not printed. Rules are not applied inside."""


class Graph(Op):
    """In its regions a value may be used before its definition."""


class SymbolTable(Op):
    """The ops directly inside it have distinct `sym_name`s."""


class Symbol(Op):
    """Defines a name, in its attribute `sym_name`."""


class ConstantLike(Pure):
    """Its one result is the value of its first attribute field."""


class Commutative(Op):
    """Its first two operands can change places. Constants are moved to the right."""


class Associative(Op):
    """`op(op(a, b), c)` equals `op(a, op(b, c))`: exactly for integers, and up to rounding for floats."""


class Elementwise(Op):
    """Each lane of its results depends only on that lane of its operands.

    Its `meaning` is staged, and folds the op when all operands are constant. It raises `Invalid` for types
    that it does not cover.
    """

    @primitive
    def evaluate(self, constants: Sequence[Attribute]) -> tuple[Attribute, ...] | None:
        """The results on these operands. None for poison, undefined behaviour, NaN, or more than 65,536 lanes."""

    def materialize(self, value: Attribute) -> Op:
        """Builds the constant that stands for a folded result."""
        return op_class("arith.constant")(value, type=value.type)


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

    def taken(self, edges: Sequence[Edge], constants: Sequence[int | None]) -> Sequence[bool]:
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

    def taken(self, indices: Sequence[int], constants: Sequence[int | None]) -> Sequence[bool]:
        """`takes` for several successors. An op with many can answer faster at once."""
        return [self.takes(index, constants) for index in indices]

    def verify(self) -> None:
        for index, (block, values) in enumerate(self.targets()):
            arguments = block.arguments
            if (values or arguments) and [value.type for value in values] != (types := [v.type for v in arguments]):
                require_types(values, types, f"successor #{index}")


class Loop(RegionFlow):
    """Runs its first region for each value of a counter, which is that region's first argument."""

    def bounds(self) -> tuple[Value | int | None, Value | int | None, Value | int]:
        """The counter's first value, its exclusive limit and its step. None is neither a value nor a constant."""
        raise NotImplementedError

    def initial_values(self) -> Sequence[Value]:
        """What the region's other arguments start as. The terminator's operands follow them, and end as results."""
        raise NotImplementedError

    def is_unsigned(self) -> bool:
        """Whether the bounds are read as unsigned."""
        return False

    def trip_count(self, known: Mapping[Value, int | None] | None = None) -> int | None:
        """How often the body runs, from constant bounds or the `known` values. None too if the counter would wrap."""
        first, limit, step = self.bounds()
        if first is not None and first == limit:
            return 0
        if isinstance(first, Value):
            first = first.splat if known is None else known.get(first)
        if isinstance(limit, Value):
            limit = limit.splat if known is None else known.get(limit)
        if first is None or limit is None:
            return None
        stride = step if not isinstance(step, Value) else step.splat if known is None else known.get(step)
        return _trip_count(first, limit, stride, self.regions[0].arguments[0].type.width, self.is_unsigned())


@lru_cache(maxsize=1024)
def _trip_count(first: int, limit: int, step: int | None, width: int, is_unsigned: bool) -> int | None:
    span = 1 << width
    lowest = 0 if is_unsigned else -span // 2
    first, limit, step = [(number - lowest) % span + lowest for number in (first, limit, step or 0)]
    if first >= limit:
        return 0
    if step <= 0:
        return None
    count = (limit - first + step - 1) // step
    return count if first + count * step < lowest + span else None


def require_types(values: Sequence[Value], types: Sequence[Type], what: str) -> None:
    """Raises `Invalid` unless the values have exactly these types."""
    if len(values) != len(types):
        raise Invalid(f"has {len(values)} values for {what}, but needs {len(types)}")
    for position, value in enumerate(values):
        if value.type != types[position]:
            raise Invalid(f"has type {value.type} at position {position} of {what}, but needs {types[position]}")
