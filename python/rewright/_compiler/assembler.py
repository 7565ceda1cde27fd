"""Registers, constants and jumps of one function's program for the VM."""

from __future__ import annotations

from types import MappingProxyType, UnionType
from typing import Any

Operand = int
"""A register, or if negative a constant, counted from -1."""

_OWNS_MEMORY = (tuple, frozenset, MappingProxyType, UnionType, range)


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
        if isinstance(value, _OWNS_MEMORY) or (isinstance(value, int) and not -(2**63) <= value < 2**63):
            return self.produce(None, "load", value)
        self.constants.append(value)
        return -len(self.constants)

    def call(self, target: Operand | None, function: object, *arguments: Operand) -> Operand:
        return self.produce(target, "call", self.constant(function), arguments, (), False)

    def method(self, receiver: Operand, name: str, *arguments: Operand) -> Operand:
        return self.produce(None, "method", receiver, name, arguments, (), False)

    def jump(self, target: int = -1) -> list[int]:
        return [self.emit("jump", target)]

    def land(self, jumps: list[int]) -> None:
        """Makes the jumps lead to the next instruction."""
        for jump in jumps:
            self.instructions[jump][-1] = len(self.instructions)
            self.assigned &= self._assigned_at[jump]

    def program(self) -> tuple[object, ...]:
        return self.instructions, self.lines, self.constants, self.registers
