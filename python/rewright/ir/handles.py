"""Handles to the values, blocks and regions of a module. The IR itself stays in the core."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar, overload

from rewright import _core
from rewright.ir.attributes import Attribute, Type
from rewright.ir.primitive import primitive

if TYPE_CHECKING:
    from types import UnionType

    from rewright.ir.op import Op

OpT = TypeVar("OpT", bound="Op")


@primitive
def describe_handle(handle: object) -> str:
    """A few words for `repr`."""


@_core.bind
class Value(_core.Handle):
    """An op's result or a block's argument."""

    __slots__ = ()

    @property
    @primitive
    def type(self) -> Type:
        """The value's type."""

    @property
    @primitive
    def op(self) -> Op | None:
        """The op that defines it, or None for a block argument."""

    @property
    @primitive
    def block(self) -> Block:
        """The block that it is an argument of, or that holds its op."""

    @property
    @primitive
    def index(self) -> int:
        """Its position among its op's results or its block's arguments."""

    @property
    @primitive
    def users(self) -> tuple[Op, ...]:
        """The op of each use, so an op that uses it twice is there twice."""

    @property
    @primitive
    def uses(self) -> tuple[tuple[Op, int], ...]:
        """Each use, as the op and the position of the operand."""

    @property
    @primitive
    def is_used(self) -> bool:
        """Whether anything uses it."""

    @property
    @primitive
    def has_one_use(self) -> bool:
        """Whether it has exactly one use."""

    @property
    @primitive
    def has_siblings(self) -> bool:
        """Whether it is one of several results of an op, and so may print as `%0#1`."""

    @property
    @primitive
    def literal(self) -> Attribute | None:
        """Its attribute, if a constant op defines it."""

    @property
    @primitive
    def splat(self) -> Any:
        """Its number if it is a constant scalar or splat, or else None. See `Attribute.splat`."""

    if TYPE_CHECKING:

        @overload
        def match(self, kind: builtins.type[OpT]) -> OpT: ...
        @overload
        def match(self, kind: UnionType) -> Op: ...
        def match(self, kind: Any) -> Any: ...

    else:

        @primitive
        def match(self, kind):
            """Returns the defining op. This is a guard, which fails unless that op is a `kind`.

            `kind` is an op's class, a trait, or a union such as `AddI | SubI`.
            """

    @primitive
    def constant(self) -> Any:
        """Returns the value's number. This is a guard, which fails unless it is a constant scalar or splat."""

    @primitive
    def dominates(self, op: Op) -> bool:
        """Whether `op` could use this value."""

    @primitive
    def replace_uses(self, new: Value | Op) -> None:
        """Makes every user use `new`, except `new`'s own op."""

    @primitive
    def set_type(self, type: Type) -> None:
        """Changes the type in place."""

    def __repr__(self) -> str:
        return f"<Value {describe_handle(self)}>"


@_core.bind
class Block(_core.Handle):
    """Arguments and a list of ops."""

    __slots__ = ()

    @property
    @primitive
    def arguments(self) -> tuple[Value, ...]:
        """The block's arguments."""

    @property
    @primitive
    def ops(self) -> tuple[Op, ...]:
        """Its ops as they are now, so the block can be edited in a loop over them."""

    @property
    @primitive
    def first(self) -> Op | None:
        """Its first op."""

    @property
    @primitive
    def last(self) -> Op | None:
        """Its last op."""

    @property
    @primitive
    def terminator(self) -> Op:
        """Its last op, which must exist."""

    @property
    @primitive
    def region(self) -> Region:
        """The region that holds it."""

    @property
    @primitive
    def parent(self) -> Op:
        """The op that holds its region."""

    @property
    @primitive
    def predecessors(self) -> tuple[Op, ...]:
        """The branch op of each edge into this block."""

    @property
    @primitive
    def has_predecessors(self) -> bool:
        """Whether any edge leads here."""

    @property
    @primitive
    def only_predecessor(self) -> Op | None:
        """The branch op, if exactly one edge leads here."""

    @primitive
    def add_argument(self, type: Type) -> Value:
        """Appends an argument."""

    @primitive
    def erase_arguments(self, arguments: Sequence[Value]) -> None:
        """Removes some of its arguments, which must be unused."""

    @primitive
    def inline_before(self, op: Op, arguments: Sequence[Value] = ()) -> None:
        """Moves all ops, terminator too, before `op`, replaces the arguments, and erases this block."""

    @primitive
    def erase(self) -> None:
        """Erases a block that nothing branches to, and whose values are unused outside it."""

    def __repr__(self) -> str:
        return f"<Block {describe_handle(self)}>"


@_core.bind
class Region(_core.Handle):
    """A list of blocks inside an op."""

    __slots__ = ()

    @property
    @primitive
    def blocks(self) -> tuple[Block, ...]:
        """The blocks, entry first."""

    @property
    @primitive
    def is_empty(self) -> bool:
        """Whether it has no block."""

    @property
    @primitive
    def entry(self) -> Block:
        """The first block, which must exist."""

    @property
    @primitive
    def arguments(self) -> tuple[Value, ...]:
        """The entry block's arguments. An empty region has none."""

    @property
    @primitive
    def parent(self) -> Op:
        """The op that holds it."""

    @property
    @primitive
    def allows_branches(self) -> bool:
        """Whether its op lets it have blocks that branch to one another. For an unknown op, whether it has several."""

    @primitive
    def add_block(self, types: Sequence[Type] = ()) -> Block:
        """Appends a block with arguments of these types."""

    @primitive
    def take_blocks(self, source: Region, after: Block | None = None) -> None:
        """Moves all blocks of `source` to the end of this region, or behind `after`."""

    def inline_before(self, op: Op, arguments: Sequence[Value] = ()) -> tuple[Value, ...]:
        """Moves the ops of its one block before `op`. The terminator is erased, and its operands are returned."""
        block = self.entry
        terminator = block.terminator
        block.inline_before(op, arguments)
        values = terminator.operands
        terminator.erase()
        return values

    @primitive
    def contains(self, item: Op | Value) -> bool:
        """Whether an op or a value's definition lies in this region, at any depth."""

    def __repr__(self) -> str:
        return f"<Region {describe_handle(self)}>"
