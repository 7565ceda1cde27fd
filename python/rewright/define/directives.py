"""Irregular syntax that several dialects share."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define.text import Directive, Name, Parser, Printer
from rewright.ir import DYNAMIC, Invalid, Value

__all__ = ["MixedList", "join_mixed", "parse_assignments", "parse_mixed", "print_assignments", "split_mixed"]


class MixedList(Directive):
    """The directive `custom<MixedList>($values, $integers)`, which spells a list such as `[%a, 4, %b]`.

    The integers hold `DYNAMIC` in the place of each value.
    """

    @staticmethod
    def parse(p: Parser) -> tuple[list[Name], list[int]]:
        return parse_mixed(p, "[", "]")

    @staticmethod
    def print(p: Printer, values: Sequence[Value], integers: Sequence[int]) -> None:
        p.write("[", join_mixed(values, integers), "]")


def parse_mixed(p: Parser, opening: str, closing: str) -> tuple[list[Name], list[int]]:
    """Reads a list such as `[4, %n]`. Returns its operands, and its integers with `DYNAMIC` for each operand."""
    names: list[Name] = []
    integers: list[int] = []
    p.expect(opening)
    while not p.accept(closing):
        if integers:
            p.expect(",")
        if p.peek("%"):
            names.append(p.operand())
            integers.append(DYNAMIC)
        else:
            integers.append(p.integer())
    return names, integers


def join_mixed(values: Sequence[Value], integers: Sequence[int]) -> list[Value | int]:
    """The integers, with the next value in place of each `DYNAMIC`."""
    if integers.count(DYNAMIC) != len(values):
        raise Invalid(f"has {len(values)} values for {integers.count(DYNAMIC)} dynamic entries")
    left = list(reversed(values))
    return [left.pop() if integer == DYNAMIC else integer for integer in integers]


def split_mixed(items: Sequence[Value | int]) -> tuple[list[Value], list[int]]:
    """The inverse of `join_mixed`."""
    values = [item for item in items if isinstance(item, Value)]
    return values, [DYNAMIC if isinstance(item, Value) else item for item in items]


def parse_assignments(p: Parser) -> tuple[list[Name], list[Name]]:
    """Reads `(%argument = %initial, ...)`, and returns the arguments and their initial values."""
    arguments: list[Name] = []
    initial: list[Name] = []
    p.expect("(")
    while not p.accept(")"):
        if arguments:
            p.expect(",")
        arguments.append(p.operand())
        p.expect("=")
        initial.append(p.operand())
    return arguments, initial


def print_assignments(p: Printer, arguments: Sequence[Value], initial: Sequence[Value]) -> None:
    """Prints `(%argument = %initial, ...)`."""
    p.write("(")
    for position, argument in enumerate(arguments):
        p.write(", " if position else "", argument, " = ", initial[position])
    p.write(")")
