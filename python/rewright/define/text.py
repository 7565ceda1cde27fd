"""The parser and printer as `parse` and `print` methods and directives see them. Staged code only."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from typing import Any, NoReturn

from rewright import _core
from rewright.ir import AffineExpr, Attribute, Block, Op, Region, Type, Value
from rewright.ir.primitive import primitive


@_core.bind
class Name:
    """A name such as `%x` as it was read, before its type is known. Equal spellings are equal."""


@_core.bind
class Parser:
    """Reads tokens. Whatever is not there when asked for is a located error."""

    @primitive
    def peek(self, token: str) -> bool:
        """Whether punctuation or a whole keyword comes next. `%`, `@`, `^` and a quote work too."""

    @primitive
    def accept(self, token: str) -> bool:
        """Reads the token if it comes next."""

    @primitive
    def expect(self, *tokens: str) -> None:
        """Reads these tokens."""

    @primitive
    def peek_keyword(self) -> str:
        """The bare word that comes next, or an empty string."""

    @primitive
    def keyword(self) -> str:
        """Reads a bare word."""

    @primitive
    def integer(self) -> int:
        """Reads a signed 64-bit integer."""

    @primitive
    def string(self) -> str:
        """Reads a quoted string."""

    @primitive
    def symbol(self) -> str:
        """Reads `@name`."""

    @primitive
    def type(self) -> Type:
        """Reads a type."""

    @primitive
    def types(self) -> tuple[Type, ...]:
        """Reads one or more types, with commas between."""

    @primitive
    def arrow_types(self) -> tuple[Type, ...]:
        """Reads `-> T` or `-> (T, U)`, if there is an arrow."""

    @primitive
    def attribute(self, type: Type | None = None) -> Attribute:
        """Reads an attribute. With `type` given, its own type is not written."""

    @primitive
    def attributes(self, keyword: bool = False) -> Attribute:
        """Reads a dictionary, empty if there is none. With `keyword`, it follows the word `attributes`."""

    @primitive
    def field(self, kind: builtins.type[Op], name: str) -> Any:
        """Reads an attribute field of `kind`, spelled as `$name` in a syntax would be."""

    @primitive
    def operand(self) -> Name:
        """Reads `%x` or `%x#1`."""

    @primitive
    def operands(self) -> tuple[Name, ...]:
        """Reads any number of operands, with commas between."""

    @primitive
    def resolve(self, name: Name, type: Type) -> Value:
        """The value that a name stands for, which must have this type."""

    @primitive
    def resolve_all(self, names: Sequence[Name], types: Type | Sequence[Type]) -> tuple[Value, ...]:
        """Resolves each name, with one type for all or one for each."""

    @primitive
    def argument_location(self, name: Name) -> None:
        """Reads `loc(...)`, if it is there, for a name that will be a region's argument."""

    @primitive
    def region(self, names: Sequence[Name] = (), types: Sequence[Type] = ()) -> Region:
        """Reads `{ ... }`, whose entry block has these arguments. Pass it to the op's constructor."""

    @primitive
    def new_region(self) -> Region:
        """Makes an empty region, for blocks that are not spelled as one. Pass it to the op's constructor."""

    @primitive
    def op(self, block: Block) -> Op:
        """Reads an op without the names of its results onto the end of a block."""

    @primitive
    def successor(self) -> Block:
        """Reads `^name`."""

    @primitive
    def affine_expr(self, dims: list[Name], symbols: list[Name]) -> AffineExpr:
        """Reads an expression over `%x` and `symbol(%x)`. Names not yet in the lists are appended."""

    @primitive
    def note_later_spelling(self) -> None:
        """Marks the module as one that is spelled as later releases do."""

    @primitive
    def fail(self, message: str) -> NoReturn:
        """Reports an error at the next token."""


@_core.bind
class Printer:
    """Writes text. It adds no spaces of its own, so an op's `print` starts with one."""

    @primitive
    def write(self, *items: str | int | Value | Block | Attribute | Sequence[Any]) -> None:
        """Writes text as it is, values and blocks by name, and a sequence with commas between."""

    @primitive
    def string(self, text: str) -> None:
        """Writes a quoted string."""

    @primitive
    def symbol(self, name: str) -> None:
        """Writes `@name`."""

    @primitive
    def arrow_types(self, types: Sequence[Type]) -> None:
        """Writes ` -> T` or ` -> (T, U)`, or nothing if there are none."""

    @primitive
    def attribute_without_type(self, value: Attribute) -> None:
        """Writes an attribute as `Parser.attribute(type)` reads it."""

    @primitive
    def attributes(self, op: Op, elide: Sequence[str] = (), keyword: bool = False) -> None:
        """Writes ` {...}` with any attributes that are not in `elide`, not defaults and not segment sizes."""

    @primitive
    def field(self, op: Op, name: str) -> None:
        """Writes an attribute field, spelled as `$name` in a syntax would be."""

    @primitive
    def argument_location(self, argument: Value) -> None:
        """Writes ` loc(...)`, if locations are being printed."""

    @primitive
    def region(self, region: Region, arguments: bool = True, terminator: bool = False, indent: int = 0) -> None:
        """Writes `{ ... }`, `indent` spaces deeper than usual.

        Without `arguments` the entry block's label is left out. An implicit terminator that has
        nothing to say is left out, unless `terminator` is set.
        """

    @primitive
    def affine_expr(self, expr: AffineExpr, dims: Sequence[Value], symbols: Sequence[Value]) -> None:
        """Writes an expression over `%x` and `symbol(%x)`."""

    @primitive
    def op(self, op: Op) -> None:
        """Writes an op without the names of its results."""

    @primitive
    def wants_later_spelling(self) -> bool:
        """Whether the module is spelled as later releases do."""

    @primitive
    def newline(self, indent: int = 0) -> None:
        """Starts a line, `indent` spaces deeper than the op."""


class Directive:
    """Irregular syntax inside a regular one: `custom<ClassName>($a, type($a), ref($b))`.

    A subclass has two staged static methods. `parse(p, *refs)` returns one item for each argument
    that is not a `ref`, as a tuple if there are several: a `Name` for an operand, a `Type`, a field's
    value, a `Region` or a `Block`; a sequence of them for a variadic field, None for an absent one.
    `print(p, *arguments)` gets the same, with values in place of names.
    """
