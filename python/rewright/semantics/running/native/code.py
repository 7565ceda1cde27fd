"""A register program in the making. `rust/execute` says what its instructions do."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from rewright import _core
from rewright.ir import Op

if TYPE_CHECKING:
    from rewright.semantics.running.native.executing import Activation

Handler = Callable[["Activation"], int | None]
"""Takes over where the core stops. It may give the label to go on from, or else the next instruction follows."""
FINISHED = -1
"""The label that ends the program."""


class Code:
    def __init__(self, op: Op) -> None:
        self.op = op
        """What new instructions belong to."""
        self.steps = 0
        """What the next instruction charges to the budget."""
        self.sources: list[tuple[Op, Handler | None]] = []
        """For each instruction."""
        self.addresses: list[int] = []
        """For each label."""
        self._instructions: list[tuple[str, str, int, tuple[int, ...]]] = []
        self._registers: list[tuple[int, int]] = []
        self._constants: dict[tuple[int, int], int] = {}
        self._slots = 0

    def register(self) -> int:
        self._registers.append((0, 0))
        return len(self._registers) - 1

    def constant(self, bits: int, poison: int = 0) -> int:
        lane = bits, poison
        if lane not in self._constants:
            self._constants[lane] = len(self._registers)
            self._registers.append(lane)
        return self._constants[lane]

    def slot(self) -> int:
        self._slots += 1
        return self._slots - 1

    def label(self) -> int:
        self.addresses.append(0)
        return len(self.addresses) - 1

    def place(self, label: int) -> None:
        if self.steps:
            self.emit("nothing")
        self.addresses[label] = len(self._instructions)

    def emit(self, name: str, *operands: int, formats: str = "", handler: Handler | None = None) -> None:
        self._instructions.append((name, formats, self.steps, operands))
        self.sources.append((self.op, handler))
        self.steps = 0

    def mark(self) -> tuple[int, int]:
        return len(self._instructions), self.steps

    def undo(self, mark: tuple[int, int]) -> None:
        length, self.steps = mark
        del self._instructions[length:], self.sources[length:]

    def finish(self) -> _core.Program:
        program = _core.Program(self._instructions, self._registers, self._slots, self.addresses)
        del self._instructions[:], self._registers[:]
        return program
