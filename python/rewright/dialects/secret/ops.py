"""The type and the ops of the secret dialect."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

from rewright.define import (
    Body,
    DialectType,
    Edge,
    Evaluator,
    Operand,
    Parameter,
    Parser,
    Printer,
    Pure,
    RecursiveEffects,
    RegionFlow,
    Result,
    Terminator,
    Writes,
    require_types,
    variadic,
)
from rewright.dialects._structured import types_of
from rewright.ir import Attribute, Block, Invalid, Op, Type, Value, attribute

INPUT_ATTRIBUTES, RESULT_ATTRIBUTES = "__argattrs", "__resattrs"


class Secret(DialectType, name="secret.secret"):
    """An encrypted value of another type."""

    value_type = Parameter()

    @property
    def runs_as(self) -> Any:
        return self.value_type


def any_secret(type: Type) -> bool:
    return isinstance(type, Secret)


def plain_type(type: Type) -> Type:
    """What a secret type holds. Any other type is its own."""
    return type.value_type if isinstance(type, Secret) else type


class Yield(Pure, Terminator, name="secret.yield"):
    """Gives the plain values that become the secret results of a generic."""

    operands = variadic(Operand())
    parents = ("secret.generic",)
    syntax = "($operands^)? attr-dict (`:` type($operands)^)?"


class Generic(RegionFlow, RecursiveEffects, name="secret.generic"):
    """Runs its body on the plain contents of its inputs, and keeps the results secret."""

    inputs = variadic(Operand())
    results = variadic(Result())
    body = Body(terminator="secret.yield")

    def flow(self) -> Sequence[Edge]:
        body = self.body
        return Edge(None, body, self.inputs, body.arguments), Edge(
            body, None, body.entry.terminator.operands, self.results
        )

    def verify_edge(self, edge: Edge) -> None:
        if edge.source is None:
            require_types(edge.receivers, [plain_type(value.type) for value in edge.values], "its body's arguments")
        elif any(any_secret(value.type) for value in edge.values):
            raise Invalid("cannot yield a value that is secret already")
        else:
            require_types(edge.receivers, [Secret(value.type) for value in edge.values], "its results")

    def block_name(self, block: Block) -> str:
        return "body"

    def argument_name(self, argument: Value) -> str:
        return f"input{argument.index}"

    @classmethod
    def parse(cls, p: Parser) -> Self:
        inputs: Sequence[Value] = ()
        attributes: dict[str, Any] = {}
        if p.accept("ins"):
            p.expect("(")
            names = p.operands()
            p.expect(":")
            inputs = p.resolve_all(names, p.types())
            p.expect(")")
        elif p.peek("("):
            inputs, _ = _parse_list(p, attributes, INPUT_ATTRIBUTES)
        if p.accept("attrs"):
            p.expect("=")
            for name, value in p.attributes().value.items():
                attributes[name] = value
        body = p.region()
        types: Sequence[Type] = ()
        if p.accept("->"):
            types = _parse_list(p, attributes, RESULT_ATTRIBUTES)[1] if p.peek("(") else [p.type()]
        return cls(inputs, type=types, body=body, attributes=attributes)

    def print(self, p: Printer) -> None:
        elided = [name for name in (INPUT_ATTRIBUTES, RESULT_ATTRIBUTES) if dictionaries_of(self, name)]
        _print_list(p, self.inputs, True, dictionaries_of(self, INPUT_ATTRIBUTES))
        if len(self.attributes.value) > len(elided):
            p.write(" attrs =")
            p.attributes(self, elided)
        p.write(" ")
        p.region(self.body)
        if self.results and RESULT_ATTRIBUTES in elided:
            p.write(" -> ")
            _print_list(p, self.results, False, dictionaries_of(self, RESULT_ATTRIBUTES))
        else:
            p.arrow_types(types_of(self.results))

    def meaning(self, inputs: Sequence[Any], *, run: Evaluator) -> Sequence[Any]:
        return run.region(self.body, inputs)


def dictionaries_of(op: Op, name: str) -> Sequence[Attribute]:
    """The attributes of each input or result. The last ones may have no entry."""
    entries = op.attribute(name)
    if entries is None or entries.kind != "array" or any(entry.kind != "dictionary" for entry in entries.value):
        return ()
    return tuple(entries.value)


def _parse_list(p: Parser, attributes: dict[str, Any], name: str) -> tuple[list[Value], list[Type]]:
    """`(%input: type {attributes}, ...)`, or the same without values. The dictionaries go to `attributes[name]`."""
    values: list[Value] = []
    types: list[Type] = []
    entries: list[Attribute] = []
    p.expect("(")
    while not p.accept(")"):
        if types:
            p.expect(",")
        if name == INPUT_ATTRIBUTES:
            operand = p.operand()
            p.expect(":")
            values.append(p.resolve(operand, p.type()))
            types.append(values[-1].type)
        else:
            types.append(p.type())
        if p.peek("{"):
            entries += [attribute({}) for _ in range(len(entries) + 1, len(types))]
            entries.append(p.attributes())
    if entries:
        attributes[name] = entries
    return values, types


def _print_list(p: Printer, values: Sequence[Value], named: bool, entries: Sequence[Attribute]) -> None:
    p.write("(")
    for position, value in enumerate(values):
        p.write(", " if position else "")
        if named:
            p.write(value, ": ")
        p.write(value.type)
        # HEIR reads the dictionaries in a row, so an empty one must keep its place.
        if position < len(entries):
            p.write(" ", entries[position])
    p.write(")")


class _Conversion(Pure):
    """Changes only how a value is held."""

    def meaning(self, value: Any, *, run: Evaluator) -> Any:
        if plain_type(self.operands[0].type) != plain_type(self.type):
            run.unsupported("changes the plain type, in a way that depends on the encryption scheme")
        return value


class Conceal(_Conversion, name="secret.conceal"):
    """Encrypts a value."""

    cleartext = Operand()
    result = Result(any_secret)
    syntax = "$cleartext attr-dict `:` type($cleartext) `->` type($result)"

    def result_types(self) -> Sequence[Type]:
        return (Secret(self.cleartext.type),)


class Reveal(_Conversion, name="secret.reveal"):
    """Decrypts a value."""

    input = Operand(any_secret)
    result = Result()
    syntax = "$input attr-dict `:` type($input) `->` type($result)"

    def result_types(self) -> Sequence[Type]:
        type = self.input.type
        return (type.value_type if isinstance(type, Secret) else type,)


class Cast(_Conversion, name="secret.cast"):
    """Stands for a change of secret types that a later choice of scheme will resolve."""

    input = Operand(any_secret)
    result = Result(any_secret)
    syntax = "$input attr-dict `:` type($input) `to` type($result)"


class Separator(Writes, name="secret.separator"):
    """Marks a boundary between parts of a program, and keeps its inputs alive."""

    inputs = variadic(Operand())
    syntax = "attr-dict ($inputs^ `:` type($inputs))?"

    def has_custom_form(self) -> bool:
        """Without inputs, the next op's result would be read as one."""
        return bool(self.inputs) or self.next is None or not self.next.results

    def meaning(self, inputs: Sequence[Any]) -> None:
        return None
