"""The ops of the dialect `ml_program`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from rewright.define import (
    Attr,
    Body,
    Buffer,
    DialectType,
    Directive,
    Evaluator,
    Graph,
    Lanes,
    Name,
    Operand,
    Parser,
    Printer,
    Pure,
    Reads,
    Result,
    ReturnLike,
    Speculatable,
    StrAttr,
    Symbol,
    SymbolNameAttr,
    TypeAttr,
    UnitAttr,
    Writes,
    optional,
    variadic,
)
from rewright.dialects.builtin.ops import VISIBILITIES, verify_symbol
from rewright.dialects.func.ops import Function
from rewright.ir import Invalid, Op, Type, Value


class TokenType(DialectType, name="ml_program.token"):
    """Orders the ops of a graph that have effects."""


TOKEN = TokenType()


def any_token(type: Type) -> bool:
    return isinstance(type, TokenType)


class Func(Function, name="ml_program.func"):
    """A function whose ops run in order."""

    body = Body("any")


class Subgraph(Function, Graph, name="ml_program.subgraph"):
    """A function whose ops are ordered only by the values and tokens that they use."""

    body = Body("at most one")


class _Exit(Pure, ReturnLike):
    operands = variadic(Operand())
    syntax = "attr-dict ($operands^ `:` type($operands))?"


class Return(_Exit, name="ml_program.return"):
    """Leaves a function with these results."""

    parents = ("ml_program.func",)


class Output(_Exit, name="ml_program.output"):
    """Gives the results of a subgraph."""

    parents = ("ml_program.subgraph",)


class Token(Pure, name="ml_program.token"):
    """A token that waits for nothing."""

    token = Result(any_token)
    syntax = "attr-dict"

    def result_types(self) -> list[Type]:
        return [TOKEN]


class Global(Symbol, name="ml_program.global"):
    """A value that lives as long as the program. One that is not mutable needs an initial value."""

    sym_name = SymbolNameAttr()
    value_type = TypeAttr(name="type")
    is_mutable = UnitAttr()
    value = optional(Attr())
    sym_visibility = optional(StrAttr())

    @classmethod
    def parse(cls, p: Parser) -> Self:
        if p.peek_keyword() not in VISIBILITIES:
            p.fail("expected 'public', 'private' or 'nested'")
        visibility = p.keyword()
        is_mutable = p.accept("mutable")
        name = p.symbol()
        value = None
        if p.accept("("):
            value = p.attribute()
            p.expect(")")
        p.expect(":")
        return cls(name, p.type(), is_mutable, value, visibility, attributes=p.attributes())

    def print(self, p: Printer) -> None:
        p.write(" ", self.sym_visibility or "public", " mutable " if self.is_mutable else " ")
        p.symbol(self.sym_name)
        if self.value is not None:
            p.write("(", self.value, ")")
        p.write(" : ", self.value_type)
        p.attributes(self, ("sym_name", "type", "is_mutable", "value", "sym_visibility"))

    def verify(self) -> None:
        verify_symbol(self, self.sym_visibility)
        if not self.is_mutable and self.value is None:
            raise Invalid("is not mutable, so it needs an initial value")


class _Access(Op):
    symbol = Attr("symbol", name="global")

    @property
    def definition(self) -> Global:
        """The global that it names, in the nearest symbol table that has one."""
        scope = self.parent
        while scope is not None:
            found = scope.lookup(self.symbol)
            if isinstance(found, Global):
                return found
            scope = scope.parent
        raise Invalid(f"refers to {self.symbol}, which is not a global")

    def verify_type(self, type: Type) -> None:
        if self.definition.value_type != type:
            raise Invalid(f"has type {type}, but {self.symbol} has type {self.definition.value_type}")

    def memory(self, run: Evaluator) -> Buffer:
        type, value = self.definition.value_type, self.definition.value
        if not type.width or type.is_memref or type.count is None:
            run.unsupported(f"uses a global of type {type}, which has no fixed number of lanes")
        if value is not None and (value.type != type or value.kind == "opaque"):
            run.unsupported(f"needs the contents of {self.symbol}, which are given elsewhere")
        return run.buffer(run.poison(type, type.shape) if value is None else run.constant(value), self.definition)


class _Load(_Access):
    result = Result()
    syntax = "$symbol `:` type($result) attr-dict"

    def result_types(self) -> Sequence[Type]:
        return (self.definition.value_type,)

    def result_name(self) -> str:
        return str(self.symbol.value[-1])

    def verify(self) -> None:
        self.verify_type(self.type)

    def meaning(self, *, run: Evaluator) -> Lanes:
        return self.memory(run).load()


class GlobalLoad(_Load, Reads, name="ml_program.global_load"):
    """What a global holds now."""


class GlobalLoadConst(_Load, Pure, Speculatable, name="ml_program.global_load_const"):
    """The value of a global that is not mutable."""

    def verify(self) -> None:
        if self.definition.is_mutable:
            raise Invalid(f"refers to {self.symbol}, which is mutable")


class _Store(_Access, Writes):
    value = Operand()

    def verify(self) -> None:
        self.verify_type(self.value.type)
        if not self.definition.is_mutable:
            raise Invalid(f"refers to {self.symbol}, which is not mutable")


class GlobalStore(_Store, name="ml_program.global_store"):
    """Overwrites a global."""

    syntax = "$symbol `=` $value `:` type($value) attr-dict"

    def meaning(self, value: Lanes, *, run: Evaluator) -> None:
        self.memory(run).store(value)


class Ordering(Directive):
    """`ordering(%a, %b -> !ml_program.token)`, with `()` in the place of no tokens."""

    @staticmethod
    def parse(p: Parser) -> tuple[Sequence[Name], Type]:
        p.expect("ordering", "(")
        names: Sequence[Name] = ()
        if p.accept("("):
            p.expect(")")
        else:
            names = p.operands()
        p.expect("->")
        type = p.type()
        p.expect(")")
        return names, type

    @staticmethod
    def print(p: Printer, tokens: Sequence[Value], type: Type) -> None:
        p.write("ordering(", tokens if tokens else "()", " -> ", type, ")")


_ORDERING = "custom<Ordering>($consume_tokens, type($produce_token))"


# It declares no effects, so that it is never merged: in a graph, the order of the text says nothing about stores.
class GlobalLoadGraph(_Access, name="ml_program.global_load_graph"):
    """What a global holds once the tokens are there."""

    consume_tokens = variadic(Operand(TOKEN))
    result = Result()
    produce_token = Result(any_token)
    directives = (Ordering,)
    syntax = f"$symbol {_ORDERING} `:` type($result) attr-dict"

    def result_name(self) -> tuple[str, str]:
        return "result", "produceToken"

    def verify(self) -> None:
        self.verify_type(self.results[0].type)


class GlobalStoreGraph(_Store, name="ml_program.global_store_graph"):
    """Overwrites a global once the tokens are there."""

    consume_tokens = variadic(Operand(TOKEN))
    produce_token = Result(any_token)
    directives = (Ordering,)
    syntax = f"$symbol `=` $value {_ORDERING} `:` type($value) attr-dict"
