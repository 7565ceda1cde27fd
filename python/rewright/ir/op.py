"""The handle to an op, which is also the base class of every op's definition."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeVar, overload

from rewright import _core
from rewright.ir import blame, registry
from rewright.ir.attributes import Attribute, Type
from rewright.ir.definition import OpDefinition
from rewright.ir.errors import Diagnostic
from rewright.ir.handles import Block, Region, Value, describe_handle
from rewright.ir.primitive import Member, primitive

if TYPE_CHECKING:
    from types import UnionType

OpT = TypeVar("OpT", bound="Op")


@_core.bind
class Op(_core.Handle, metaclass=OpDefinition):
    """An operation. Subclass it, with `name=`, to define one; a subclass without a name is a trait.

    Calling the class builds the op at the insertion point. Positional arguments fill the operands,
    attributes and successors in the order of their declaration, and any field can be given by keyword.
    `type=` gives the result type, or a sequence of them, where the definition does not fix it.
    `operands=` gives all operands at once, and then `type=` is needed too.
    `attributes=` adds a dict or dictionary attribute. Regions start empty unless given, and then
    their blocks are moved in. The call fails if the fields do not allow the arguments or their types.

    An op with one result can be passed for that result, and compares equal to it. As keys of a dict or
    items of a set, however, the two are different.

    A definition may have these methods. All but `meaning` are always staged.

    - `verify(self)` raises `Invalid`. Those of all base classes run, bases first.
    - `result_types(self)` gives the result types from the operands and attributes.
    - `result_name(self)` gives the printed name of the results, or a tuple with one for each.
      In the tuple an empty name joins the group before it, as in `%sizes:2`.
    - `argument_name(self, argument)` and `block_name(self, block)` do so in its regions.
    - `parse(cls, p)`, a classmethod that returns the op, and `print(self, p)` stand in for `syntax`.
      With `parse` alone, `syntax` still prints, and may leave out a region that `parse` builds.
    - `explain_syntax_error(cls, line)`, a classmethod, gives a note for text that does not fit the fields.
    - `has_custom_form(self)` is False for an op that its syntax would misrepresent. It prints in generic form.
    - `meaning(self, *operands)` gives the results as `Lanes`.
    """

    __slots__ = ()

    syntax: ClassVar[str | tuple[str | None, ...] | None] = None
    """The custom form, in MLIR's assembly format grammar. Further entries are read but not printed."""
    later_syntax: ClassVar[str | tuple[str, ...] | None] = None
    """The formats of later releases. A module in which one was read prints by the first whose attributes an op has."""
    directives: ClassVar[tuple[Any, ...]] = ()
    """The classes that `custom<Name>(...)` refers to in `syntax`."""
    parents: ClassVar[tuple[str, ...]] = ()
    """The names of the ops that may hold this one, if that is restricted."""
    equal_segments: ClassVar[bool] = False
    """Whether several variadic operand fields share the operands evenly, instead of keeping their sizes."""
    bytecode_properties: ClassVar[tuple[str, ...]] = ()
    """The attributes as bytecode stores them, if not as TableGen would: `"name"`, `"name?"` or `"name:flag"`.
    A leading `+` marks one that the op does not declare, and that only releases after MLIR 22 store."""
    default_dialect: ClassVar[str] = ""
    """The dialect whose prefix is left out in this op's regions."""

    def __init_subclass__(cls, name: str | None = None, aliases: Sequence[str] = ()) -> None:
        blame.note_class(cls)
        if name is not None:
            registry.add_op(cls, name, aliases)

    def __new__(cls, /, *arguments: Any, **fields: Any) -> Self:
        return _core.construct(cls, arguments, fields)

    if not TYPE_CHECKING:
        # Anything but a field would be kept by this one handle, and lost with it.
        def __setattr__(self, name, value):
            member = getattr(builtins.type(self), name, None)
            if isinstance(member, property):
                member.__set__(self, value)
            else:
                Op.set(self, name, value)

    @property
    @primitive
    def name(self) -> str:
        """The full name, such as `arith.addi`."""

    @Member
    @primitive
    def operands(self) -> tuple[Value, ...]:
        """All operands."""

    @Member
    @primitive
    def results(self) -> tuple[Value, ...]:
        """All results."""

    @Member
    @primitive
    def result(self) -> Value:
        """The only result."""

    @Member
    @primitive
    def regions(self) -> tuple[Region, ...]:
        """All regions."""

    @Member
    @primitive
    def successors(self) -> tuple[Block, ...]:
        """All blocks that it may branch to."""

    @property
    @primitive
    def type(self) -> Type:
        """The type of the only result."""

    @property
    @primitive
    def attributes(self) -> Attribute:
        """The dictionary of those attributes that the definition does not declare."""

    @property
    @primitive
    def symbol_references(self) -> tuple[Attribute, ...]:
        """Each `@name` in its attributes and in the types that it defines, even inside unknown dialects' text."""

    @property
    @primitive
    def location(self) -> Attribute:
        """Where it came from."""

    @property
    @primitive
    def block(self) -> Block:
        """The block that holds it."""

    @property
    @primitive
    def parent(self) -> Op | None:
        """The op that holds it, or None for the top module."""

    @property
    @primitive
    def next(self) -> Op | None:
        """The op after it in its block."""

    @property
    @primitive
    def previous(self) -> Op | None:
        """The op before it in its block."""

    @property
    @primitive
    def is_erased(self) -> bool:
        """Whether it is gone. Any other use of an erased op is an error."""

    @property
    @primitive
    def is_registered(self) -> bool:
        """Whether it has a definition. If not, it may be isolated, a symbol table, or anything else."""

    @property
    @primitive
    def is_pure(self) -> bool:
        """Whether it, and all inside it, is known to touch no memory and have no other effect."""

    @primitive
    def get(self, field: str) -> Any:
        """Reads a field by its Python name."""

    @primitive
    def set(self, field: str, value: object) -> None:
        """Changes an operand, attribute or successor field. `op.field = value` does the same."""

    @primitive
    def attribute(self, name: str) -> Attribute | None:
        """An attribute by its MLIR name, declared or not."""

    @primitive
    def set_attribute(self, name: str, value: object) -> None:
        """Sets an attribute by its MLIR name, or with None removes it."""

    @primitive
    def set_operand(self, index: int, value: Value | Op) -> None:
        """Changes one operand."""

    @primitive
    def set_location(self, location: Attribute) -> None:
        """Changes where it is said to come from."""

    @primitive
    def is_before(self, other: Op) -> bool:
        """Whether it comes before `other`, which is in the same block. Takes constant time."""

    @primitive
    def contains(self, other: Op) -> bool:
        """Whether `other` is this op or lies inside it."""

    @primitive
    def lookup(self, symbol: str | Attribute) -> Op | None:
        """The op that defines a symbol, in the nearest symbol table at or around this op."""

    if TYPE_CHECKING:

        @overload
        def walk(self) -> tuple[Op, ...]: ...
        @overload
        def walk(self, kind: builtins.type[OpT]) -> tuple[OpT, ...]: ...
        @overload
        def walk(self, kind: UnionType) -> tuple[Any, ...]: ...
        def walk(self, kind: Any = None) -> Any: ...

    else:

        @primitive
        def walk(self, kind=None):
            """All ops inside this one, or those of one kind, in the order of the text."""

    def clone(self, mapping: dict[Value, Value] | None = None) -> Self:
        """Copies it to the insertion point. Operands go through `mapping`, which gains the new values."""
        known: dict[Any, Value] = mapping or {}
        # The core gets only what it needs of a long mapping, so that cloning many ops with one stays linear.
        if len(known) > 32:
            ops: tuple[Op, ...] = (self, *self.walk())
            used = [value for op in ops for value in op.operands]
            known = {key: known[key] for value in used for key in (value.op, value) if key in known}
        copy, grown = self._copy({key.result if isinstance(key, Op) else key: known[key] for key in known})
        if mapping is not None:
            mapping.update(grown)
        return copy

    @primitive
    def _copy(self, mapping: dict[Value, Value]) -> tuple[Self, dict[Value, Value]]: ...

    @primitive
    def rebuild(
        self,
        operands: Sequence[Value | Op | Sequence[Value]],
        type: Type | Sequence[Type | Sequence[Type]] | None = None,
    ) -> Self:
        """Builds the same kind of op, with the same attributes and empty regions, on other operands.

        Given one entry for each old operand or result, an entry may be a sequence, of any length, to take its place.
        """

    @primitive
    def move_to(self, point: InsertionPoint) -> None:
        """Moves it, without checking dominance."""

    @primitive
    def absorb(self, ops: Sequence[Op]) -> bool:
        """Moves ops of its own block into its region, whose terminator's operands are its results.

        Its results become the values inside that are used outside, so ask for them again. It, and pure ops
        that depend on it, move down if dominance needs that. Returns False, and changes nothing, if a path
        would leave the region and come back, or an op with effects would have to move.
        """

    @primitive
    def split_block(self) -> Block:
        """Moves it and all after it into a new block that follows its own."""

    @primitive
    def replace(self, values: Value | Op | Sequence[Value | Op]) -> None:
        """Replaces the uses of its results, and erases it."""

    @primitive
    def erase(self) -> None:
        """Erases it. Its results must be unused."""

    @primitive
    def remark(self, message: str) -> None:
        """Tells the user something about this op, such as why a pass left it alone."""

    def diagnostic(self, message: str, severity: str = "error") -> Diagnostic:
        """A message at this op's place. In staged code it is only the text."""
        return _core.diagnostic(self, message, severity)

    def __str__(self) -> str:
        return _core.to_text(self)

    def __repr__(self) -> str:
        return f"<Op {describe_handle(self)}>"

    def _repr_svg_(self) -> str | None:
        """What a notebook shows."""
        return registry.preview(self) if registry.preview else None


class InsertionPoint(NamedTuple):
    """Where new ops go, inside a `with` statement. In a rule they go before its root by default."""

    block: Block
    before: Op | None

    @primitive
    def __enter__(self) -> None:
        """Starts building here."""

    @primitive
    def __exit__(self, *exception: object) -> None:
        """Returns to the insertion point around this one."""


def before(op: Op) -> InsertionPoint:
    """The insertion point just before an op, for a `with` statement or `move_to`."""
    return InsertionPoint(op.block, op)


def after(op: Op) -> InsertionPoint:
    """The insertion point just after an op."""
    return InsertionPoint(op.block, op.next)


def at_start(block: Block) -> InsertionPoint:
    """The insertion point before the op that is now the first in a block."""
    return InsertionPoint(block, block.first)


def at_end(block: Block) -> InsertionPoint:
    """The insertion point at the end of a block."""
    return InsertionPoint(block, None)


@primitive
def op_class(name: str) -> type[Op]:
    """The definition of the op with this name. Its dialect is loaded if need be."""
