"""The ops of the builtin dialect."""

from __future__ import annotations

from typing import Self

from rewright.define import (
    Body,
    Graph,
    Isolated,
    NoTerminator,
    Operand,
    Parser,
    Printer,
    Pure,
    Result,
    StrAttr,
    SymbolNameAttr,
    SymbolTable,
    optional,
    variadic,
)
from rewright.ir import Attribute, Invalid, Op

VISIBILITIES = ("public", "private", "nested")


def verify_symbol(op: Op, visibility: str | None) -> None:
    """Raises `Invalid` unless an op that defines a symbol has a known visibility and lies in a symbol table."""
    if visibility is not None and visibility not in VISIBILITIES:
        raise Invalid(f"has visibility '{visibility}', but needs public, private or nested")
    parent = op.parent
    # An op of an unknown dialect is a plain Op, and might be a table.
    if parent is not None and type(parent) is not Op and not isinstance(parent, SymbolTable):
        raise Invalid(f"defines a symbol, but its parent '{parent.name}' is not a symbol table")


def verify_dialect_names(dictionary: Attribute, what: str) -> None:
    """Raises `Invalid` unless each name in the dictionary starts with that of a dialect."""
    for name in dictionary.value:
        if "." not in name:
            raise Invalid(f"can only have {what} whose names start with a dialect's, but has '{name}'")


class Module(Isolated, Graph, SymbolTable, NoTerminator, name="builtin.module"):
    """A container of functions and other ops."""

    sym_name = optional(SymbolNameAttr())
    sym_visibility = optional(StrAttr())
    body = Body()
    default_dialect = "builtin"
    bytecode_properties = ("sym_name?", "sym_visibility?", "+dlti?")

    @classmethod
    def parse(cls, p: Parser) -> Self:
        name = p.symbol() if p.peek("@") else None
        attributes = p.attributes(keyword=True)
        return cls(sym_name=name, attributes=attributes, body=p.region())

    def print(self, p: Printer) -> None:
        if self.sym_name is not None:
            p.write(" ")
            p.symbol(self.sym_name)
        p.attributes(self, ("sym_name",), keyword=True)
        p.write(" ")
        p.region(self.body, arguments=False)

    def verify(self) -> None:
        if self.body.arguments:
            raise Invalid("cannot have block arguments")
        if self.sym_name is not None:
            verify_symbol(self, self.sym_visibility)
        verify_dialect_names(self.attributes, "attributes")


class UnrealizedConversionCast(Pure, name="builtin.unrealized_conversion_cast"):
    """Stands for a change of types that a later conversion will resolve."""

    inputs = variadic(Operand())
    outputs = variadic(Result())
    syntax = "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict"

    def verify(self) -> None:
        if not self.outputs:
            raise Invalid("needs at least one result")
