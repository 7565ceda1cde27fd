"""Registers, constants and jumps of one function's program for the VM."""

from __future__ import annotations

from collections.abc import Sequence
from types import FunctionType, NoneType
from typing import Any

from rewright import _core
from rewright.ir import Attribute

Operand = int
"""A register, or if negative a constant, counted from -1."""

_PLAIN = (NoneType, int, float, str, type, FunctionType, _core.Primitive, Attribute)
_VARIADIC = 4


def _blank() -> None:
    raise TypeError("a function that staged code has made can run only in staged code")


class Assembler:
    def __init__(self) -> None:
        self.instructions: list[list[Any]] = []
        self.lines: list[int] = []
        self.line = 0
        self.constants: list[object] = []
        self.registers = 0
        self.next_register = 0
        self.assigned = 0
        """A bit for each register that is written on every path to here. All of them, where no path leads."""
        self._assigned_at: dict[int, int] = {}

    def register(self) -> Operand:
        self.next_register += 1
        self.registers = max(self.registers, self.next_register)
        return self.next_register - 1

    def emit(self, *instruction: Any) -> int:
        name = instruction[0]
        if name in ("jump", "branch", "next"):
            self._assigned_at[len(self.instructions)] = self.assigned
        if name in ("jump", "return", "reject"):
            self.assigned = -1
        elif name == "unpack":
            self.assigned |= sum({1 << target for target in instruction[1]})
        elif name != "branch":
            self.assigned |= 1 << instruction[1]
        self.instructions.append(list(instruction))
        self.lines.append(self.line)
        return len(self.instructions) - 1

    def produce(self, target: Operand | None, name: str, *operands: Any) -> Operand:
        """Emits an instruction whose result goes to `target`, or to a new register."""
        target = self.register() if target is None else target
        self.emit(name, target, *operands)
        return target

    def constant(self, value: object) -> Operand:
        if not isinstance(value, _PLAIN) or (isinstance(value, int) and not -(2**63) <= value < 2**63):
            return self.produce(None, "load", value)
        self.constants.append(value)
        return -len(self.constants)

    def call(self, target: Operand | None, function: object, *arguments: Operand) -> Operand:
        return self.produce(target, "call", self.constant(function), arguments, (), False)

    def method(self, receiver: Operand, name: str, *arguments: Operand) -> Operand:
        return self.produce(None, "method", receiver, name, arguments, (), False)

    def binary(self, operator: str, left: Operand, right: Operand, target: Operand | None = None) -> Operand:
        return self.produce(target, "binary", operator, left, right)

    def branch(self, test: Operand, when: bool) -> list[int]:
        return [self.emit("branch", test, when, -1)]

    def jump(self, target: int = -1) -> list[int]:
        return [self.emit("jump", target)]

    def land(self, jumps: list[int]) -> None:
        """Makes the jumps lead to the next instruction."""
        for jump in jumps:
            self.instructions[jump][-1] = len(self.instructions)
            self.assigned &= self._assigned_at[jump]

    def stub(
        self, name: str, file: str, line: int, positional: Sequence[str], keywords: Sequence[str] = (), rest: str = ""
    ) -> FunctionType:
        """A Python function that stands for this program, since the core knows a function by its Python object."""
        names = (*positional, *keywords, *filter(None, [rest]))
        code = _blank.__code__.replace(
            co_name=name, co_qualname=name, co_filename=file, co_firstlineno=line, co_varnames=names,
            co_nlocals=len(names), co_argcount=len(positional), co_kwonlyargcount=len(keywords),
            co_flags=_blank.__code__.co_flags | (_VARIADIC if rest else 0),
        )  # fmt: skip
        function = FunctionType(code, {"__name__": __name__})
        vars(function).update(assembled=self, heading=(name, file, line, tuple(positional), tuple(keywords), rest))
        return function

    def program(self) -> tuple[object, ...]:
        return self.instructions, self.lines, self.constants, self.registers
