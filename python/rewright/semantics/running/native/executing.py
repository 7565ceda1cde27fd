"""Runs translated regions, and steps in where the core stops."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import numpy as np

from rewright import _core
from rewright.ir import Block, Op, Value
from rewright.semantics.errors import CannotRun, Stop, located
from rewright.semantics.running.budget import Account, account
from rewright.semantics.running.buffers import Memory
from rewright.semantics.running.interpreter import Interpreter, Plans, Step
from rewright.semantics.running.native.code import FINISHED
from rewright.semantics.running.native.stand_ins import Held, Scalar, StandIn, bits_of, register_format
from rewright.semantics.running.native.translating import Scope, Translation
from rewright.semantics.running.numbers import Numbers
from rewright.semantics.running.printing import Printer


class Prepared:
    """What several runs can share, for as long as the IR does not change."""

    def __init__(self) -> None:
        self.plans: Plans = {}
        self.translations: dict[Block, Translation] = {}
        self.origins: dict[Op | None, int] = {}
        """Instructions hold these numbers."""


class NativeInterpreter(Interpreter):
    """Gives each region to the core, but for one that runs on many lanes at once."""

    def __init__(
        self, account: Account, prepared: Prepared, printer: Printer, noise: np.random.Generator | None
    ) -> None:
        super().__init__(account, prepared.plans, printer, noise)
        self._translations, account.origins = prepared.translations, prepared.origins

    def _blocks(self, block: Block, arguments: Sequence[Any]) -> tuple[Any, ...]:
        activation = None if self._is_mapping else self._activate(block, arguments)
        return activation.run() if activation else super()._blocks(block, arguments)

    def _activate(self, block: Block, arguments: Sequence[Any]) -> Activation | None:
        if block not in self._translations:
            self._translations[block] = Translation(block, self.plan, self._noise is not None)
        translation = self._translations[block]
        if not translation.is_useful:
            return None
        seed = 0 if self._noise is None else int(self._noise.integers(2**63))
        activation = Activation(self, translation, self._values, seed)
        try:
            activation.write(translation.arguments, arguments)
            activation.write([*translation.inputs.values()], [self._values[value] for value in translation.inputs])
        except (KeyError, Stop):
            # A value is used before it is defined, or is not what its type says. numpy finds out if that matters.
            return None
        return activation

    def interpret(self, step: Step, values: dict[Value, Any]) -> Any:
        around, self._values = self._values, values
        try:
            return self._execute(step, values)
        finally:
            self._values = around


class Activation:
    """One run of a translated region."""

    def __init__(
        self, interpreter: NativeInterpreter, translation: Translation, outer: dict[Value, Any], seed: int
    ) -> None:
        self._interpreter, self._code, self.outer = interpreter, translation.code, outer
        self._frame = _core.Frame(translation.program, seed)
        self._results: tuple[Any, ...] = ()

    def run(self) -> tuple[Any, ...]:
        state, code, address = account.get(), self._code, 0
        while True:
            reason, address, steps = self._frame.run(address, max(0, state.native_steps_left()))
            state.native_steps += steps
            op, handler = code.sources[address]
            state.op = op
            try:
                if reason == "steps":
                    state.give_up()
                if reason == "pause":
                    continue
                label = handler(self) if handler else self.misfit()
            except Stop as stop:
                raise located(op, stop) from None
            if label == FINISHED:
                return self._results
            address = address + 1 if label is None else code.addresses[label]

    def read(self, stand_in: Any) -> Any:
        if type(stand_in) is Held:
            return self._frame.held(stand_in.slot)
        if type(stand_in) is list:
            return [*map(self.read, stand_in)]
        (bits, poison), format = self._frame.lane(stand_in.register), stand_in.format
        data = np.array(bits, np.int64)
        if format.is_float:
            data = data.astype(f"u{format.dtype.itemsize}").view(format.dtype)
        return Numbers(format, data, np.array(poison, np.int32) if poison else None)

    def write(self, stand_ins: Sequence[StandIn], values: Sequence[Any]) -> None:
        for stand_in, value in zip(stand_ins, values, strict=True):
            if type(stand_in) is Held:
                self._frame.hold(stand_in.slot, value, _layout(value, stand_in))
                continue
            assert type(stand_in) is Scalar
            if not isinstance(value, Numbers) or value.shape or value.format.name != stand_in.format.name:
                self.misfit()
            self._frame.set_lane(stand_in.register, bits_of(value.data, value.format), value.poison_origin)

    def interpret(self, step: Step, scope: Scope, results: list[StandIn], is_charged: bool) -> int | None:
        account.get().native_steps -= is_charged
        values = _Values(self, scope.values)
        if jump := self._interpreter.interpret(step, values):
            target = scope.targets[jump.block]
            self.write(target.arguments, jump.arguments)
            return target.label
        self.write(results, [values[value] for value in step.results])
        return None

    def fail(self, method: str, *stand_ins: Any) -> NoReturn:
        """Has numpy repeat a primitive that the core found undefined, since numpy says why."""
        receiver, *operands = map(self.read, stand_ins)
        if isinstance(receiver, Numbers | Memory):
            getattr(receiver, method)(*operands)
        self.misfit()

    def misfit(self) -> NoReturn:
        raise Stop(CannotRun, "meets a value that is not what its type says")

    def finish(self, yielded: list[StandIn], exported: Mapping[Value, StandIn]) -> int:
        self._results = tuple(self.read(yielded))
        self.outer.update({value: self.read(stand_in) for value, stand_in in exported.items()})
        return FINISHED


class _Values(dict[Value, Any]):
    """The values that an op can see, read out of the core when they are asked for."""

    def __init__(self, activation: Activation, stand_ins: Mapping[Value, StandIn]) -> None:
        self._activation, self._stand_ins = activation, stand_ins

    def __missing__(self, value: Value) -> Any:
        # A loop, since regions nest deeper than Python recurses.
        values: dict[Value, Any] = self
        while isinstance(values, _Values) and value not in values:
            if (stand_in := values._stand_ins.get(value)) is not None:
                return values._activation.read(stand_in)
            values = values._activation.outer
        return values[value]


def _layout(value: object, held: Held) -> Any:
    """Where the core finds the lanes of a memref."""
    if not isinstance(value, Memory) or not held.held_type.is_memref:
        return None
    format = register_format(held.held_type.element)
    return value.layout if format and format.name == value.format.name else None
