"""Turns a region, with all that is inside it, into one register program.

Each nested region is a subroutine. An op that cannot be traced becomes an instruction that hands it to numpy.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn

from rewright.define import Elementwise, Jump
from rewright.ir import Block, Op, Region, Type, Value
from rewright.semantics.errors import CannotRun, Stop
from rewright.semantics.running.budget import account
from rewright.semantics.running.definitions import has_meaning, runs_as
from rewright.semantics.running.interpreter import Plan, Step
from rewright.semantics.running.native.code import Code
from rewright.semantics.running.native.stand_ins import Held, Scalar, StandIn, refuse, register_format
from rewright.semantics.running.native.tracing import Tracer

_MOST_INLINED = 2_000
"""Ops of called functions in one program. Further calls go through numpy's interpreter, and back into the core."""


class Target(NamedTuple):
    """Where a block starts."""

    label: int
    arguments: list[StandIn]


class Routine(NamedTuple):
    """Where a region starts, and where it leaves its results."""

    label: int
    arguments: list[StandIn]
    link: int
    """The register with the address to return to."""
    results: list[StandIn]


class Scope(NamedTuple):
    """The state of translating one region."""

    values: dict[Value, StandIn]
    """Shared by all regions of a function."""
    callers: tuple[Op, ...]
    targets: dict[Block, Target]
    routine: Routine | None
    """None for the outermost region."""


class Translation:
    def __init__(self, entry: Block, plan: Callable[[Block], Plan], blurs: bool) -> None:
        self.code = Code(entry.parent)
        self.inputs: dict[Value, StandIn] = {}
        """The values from outside the region that it uses."""
        self.is_useful = False
        """Whether the core does any of the work."""
        self._plan, self._tracer, self._inlined = plan, Tracer(self, blurs), 0
        self._pending: deque[tuple[Block, Scope]] = deque()
        self.arguments = self._target(entry, Scope({}, (), {}, None)).arguments
        while self._pending:
            self._block(*self._pending.popleft())
        self.program = self.code.finish()

    def _target(self, block: Block, scope: Scope) -> Target:
        """A block is translated after one that jumps to it, and so after all that dominate it."""
        if block not in scope.targets:
            scope.targets[block] = Target(self.code.label(), [self.fresh(value.type) for value in block.arguments])
            self._pending.append((block, scope))
        return scope.targets[block]

    def _block(self, block: Block, scope: Scope) -> None:
        code, plan, target, routine = self.code, self._plan(block), scope.targets[block], scope.routine
        code.op = block.parent
        if routine and block == block.region.entry:
            code.place(routine.label)
            code.steps += 1
        code.place(target.label)
        scope.values.update(zip(plan.arguments, target.arguments))
        for step in plan.steps:
            self._op(step, scope)
        yielded = [self.find(scope, value) for value in plan.yielded]
        if routine is None:
            # The op around a region may look into the regions of its terminator, as that of a parallel loop does.
            last = block.last
            kept = [value for op in (last.walk() if last else ()) for value in op.operands if value.block == block]
            exported = {value: scope.values[value] for value in kept if value in scope.values}
            code.emit("host", handler=lambda run: run.finish(yielded, exported))
        elif len(yielded) == len(routine.results):
            self.move(routine.results, yielded)
            code.emit("return", routine.link)
        else:
            self.stop(Stop(CannotRun, "ends a region without giving its results"))

    def _op(self, step: Step, scope: Scope) -> None:
        code, op = self.code, step.call.op
        code.op = account.get().op = op
        mark, blocks = code.mark(), len(self._pending)
        for successor in op.successors:
            self._target(successor, scope)
            blocks = len(self._pending)
        code.steps += 1
        if _is_described_by_its_trace(op) and self._tracer.trace(step, scope):
            self.is_useful = self.is_useful or code.mark()[0] > mark[0]
        else:
            code.undo(mark)
            while len(self._pending) > blocks:
                self._pending.pop()
            results = [self.fresh(type) for type in step.types]
            self.delegate(step, scope, results, is_charged=False)
            scope.values.update(zip(step.results, results))
        if step.last_uses:
            self.release([self.find(scope, value) for value in step.last_uses])

    def find(self, scope: Scope, value: Value) -> StandIn:
        if (stand_in := scope.values.get(value)) is None:
            stand_in = scope.values[value] = self.inputs[value] = self.fresh(value.type)
        return stand_in

    def fresh(self, type: Type) -> StandIn:
        if format := register_format(type):
            return Scalar(self._tracer, format, self.code.register())
        return Held(self._tracer, runs_as(type), self.code.slot())

    def renamed(self, scalar: Scalar, type: Type) -> Scalar:
        """The same register as a value of this type."""
        format = register_format(type)
        if format is scalar.format:
            return scalar
        return scalar.bitcast(format.type) if format and format.name == scalar.format.name else refuse()

    def move(self, targets: Sequence[StandIn], sources: Sequence[Any]) -> None:
        """All at once, so a target may be a source too."""
        if len(targets) != len(sources) or not all(map(_fits, targets, sources)):
            refuse()
        moves = [(_place(target), _place(source)) for target, source in zip(targets, sources)]
        moves = [(target, source) for target, source in moves if target != source]
        overwritten = {target for target, _ in moves}
        for position, (target, (name, source)) in enumerate(moves):
            if (name, source) in overwritten:
                spare = self.code.register() if name == "move" else self.code.slot()
                self.code.emit(name, spare, source)
                moves[position] = target, (name, spare)
        for (name, place), (_, source) in moves:
            self.code.emit(name, place, source)

    def release(self, stand_ins: Sequence[StandIn]) -> None:
        for stand_in in stand_ins:
            if type(stand_in) is Held:
                self.code.emit("release", stand_in.slot)

    def jump(self, scope: Scope, jump: Jump) -> None:
        target = scope.targets[jump.block]
        self.move(target.arguments, jump.arguments)
        self.code.emit("jump", target.label)

    def routine(self, region: Region, outer: Scope) -> Routine:
        exits = {tuple(value.type for value in self._plan(block).yielded) for block in region.blocks} - {()}
        if len(exits) > 1:
            refuse()
        entry = region.entry
        target = Target(self.code.label(), [self.fresh(value.type) for value in entry.arguments])
        results = [self.fresh(type) for types in exits for type in types]
        routine = Routine(self.code.label(), target.arguments, self.code.register(), results)
        self._pending.append((entry, Scope(outer.values, outer.callers, {entry: target}, routine)))
        return routine

    def inlining(self, function: Op, caller: Scope) -> Scope:
        """The scope for a copy of a called function."""
        if self._inlined > _MOST_INLINED or function in caller.callers:
            refuse()
        self._inlined += len(function.walk())
        return Scope({}, (*caller.callers, function), {}, None)

    def delegate(self, step: Step, scope: Scope, results: list[StandIn], is_charged: bool) -> None:
        """Has numpy run an op."""
        self.code.emit("host", handler=lambda run: run.interpret(step, scope, results, is_charged))

    def stop(self, stop: Stop) -> None:
        def handler(_: object) -> NoReturn:
            raise Stop(stop.kind, stop.reason, *stop.notes)

        self.code.emit("host", handler=handler)


def _is_described_by_its_trace(op: Op) -> bool:
    """False where a meaning is likely to have effects in Python, which must happen each time that the op runs."""
    return has_meaning(type(op)) and bool(
        isinstance(op, Elementwise)
        or op.regions
        or op.is_pure
        or op.successors
        or any(value.type.is_memref for value in op.operands)
        or op.symbol_references
    )


def _fits(target: StandIn, source: Any) -> bool:
    if type(target) is Scalar:
        return type(source) is Scalar and source.format.name == target.format.name
    return type(source) is Held and type(target) is Held and source.held_type == target.held_type


def _place(stand_in: Any) -> tuple[str, int]:
    return ("move", stand_in.register) if type(stand_in) is Scalar else ("move_object", stand_in.slot)
