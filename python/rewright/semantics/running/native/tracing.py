"""Turns one op into instructions, by calling its meaning on stand-ins.

Where the meaning branches on a number, it is called again for the other answer. What it did up to there is in a log,
and is not emitted twice. A path that needs real values hands the op to numpy, if it has had no effect yet.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from rewright.define import Again, Jump
from rewright.ir import Attribute, Error, Op, Region, Type, Value, f64
from rewright.semantics.errors import CannotRun, Stop, UndefinedBehaviour
from rewright.semantics.running import floats
from rewright.semantics.running.budget import account
from rewright.semantics.running.definitions import as_results
from rewright.semantics.running.interpreter import Step, constant_lanes
from rewright.semantics.running.native.code import Handler
from rewright.semantics.running.native.stand_ins import Held, Scalar, StandIn, Untraceable, element_format, refuse

if TYPE_CHECKING:
    from rewright.semantics.running.native.translating import Routine, Scope, Translation

T = TypeVar("T")

_MOST_PATHS = 64


class _PathEnded(BaseException):
    pass


class Tracer:
    """The `Evaluator` of a meaning that is being traced."""

    def __init__(self, translation: Translation, blurs: bool) -> None:
        self._translation, self.code, self._blurs = translation, translation.code, blurs
        self.has_acted = False
        """Whether numpy can no longer run the op from its start."""

    def trace(self, step: Step, scope: Scope) -> bool:
        """Emits an op and defines its results. If that fails, the caller undoes what was emitted."""
        self._step, self._scope, self._paths = step, scope, 1
        self._untraced: list[tuple[list[Any], int]] = []
        self._routines: dict[Region, Routine] = {}
        self._temporaries: list[StandIn] = []
        self._results: list[StandIn] | None = None
        self._end: int | None = None
        self._log: list[Any] = []
        while self._follow_path():
            if not self._untraced:
                self._finish()
                return True
            self._log, label = self._untraced.pop()
            self.code.place(label)
        return False

    def _follow_path(self) -> bool:
        self._position, self.has_acted = 0, False
        self._known: dict[tuple[str, int, int], bool] = {}
        step = self._step
        try:
            outcome = step.call.evaluate(self, self)
            if type(outcome) is Jump:
                self._translation.jump(self._scope, outcome)
            else:
                self._complete(as_results(outcome, len(step.results)))
        except _PathEnded:
            pass
        except (Untraceable, Exception):
            if self.has_acted or self._paths == 1:
                return False
            self._translation.delegate(step, self._scope, self._shared_results(), is_charged=True)
            self._leave_path()
        return True

    def _shared_results(self) -> list[StandIn]:
        if self._results is None:
            self._results = [self._translation.fresh(type) for type in self._step.types]
        return self._results

    def _complete(self, results: Sequence[Any]) -> None:
        if self._results is None and not self._untraced and all(type(result) is Scalar for result in results):
            self._results = [self._translation.renamed(*each) for each in zip(results, self._step.types)]
        else:
            self._translation.move(self._shared_results(), results)
        self._leave_path()

    def _leave_path(self) -> None:
        if self._untraced:
            self._end = self.code.label() if self._end is None else self._end
            self.code.emit("jump", self._end)

    def _finish(self) -> None:
        if self._end is not None:
            self.code.place(self._end)
        self._translation.release(self._temporaries)
        self._scope.values.update(zip(self._step.results, self._shared_results()))

    def _once(self, action: Callable[[], T]) -> T:
        """Does something, unless an earlier path did that before this one parted from it."""
        if self._position == len(self._log):
            self._log.append(action())
        self._position += 1
        return self._log[self._position - 1]  # type: ignore[no-any-return]

    def emit(self, name: str, *operands: int, formats: str = "", handler: Handler | None = None) -> None:
        self._once(lambda: self.code.emit(name, *operands, formats=formats, handler=handler))

    def compute(self, name: str, formats: str, *operands: int, handler: Handler | None = None) -> int:
        """Emits an instruction with a result, and gives the register of that."""

        def action() -> int:
            result = self.code.register()
            self.code.emit(name, result, *operands, formats=formats, handler=handler)
            return result

        return self._once(action)

    def decide(self, condition: int) -> bool:
        """Whether a register is other than zero. Both answers are traced."""

        def action() -> bool:
            if self._paths >= _MOST_PATHS:
                refuse()
            self._paths += 1
            otherwise = self.code.label()
            self.code.emit("jump_unless", condition, otherwise)
            self._untraced.append(([*self._log, False], otherwise))
            return True

        return self._once(action)

    def compare(self, name: str, left: int, right: int) -> bool:
        if (name, left, right) not in self._known:
            self._known[name, left, right] = self.decide(self.compute(name, "i64", left, right))
        return self._known[name, left, right]

    def _copies(self, values: Sequence[Any]) -> list[StandIn]:
        copies = [self._translation.fresh(_type_of(value)) for value in values]
        self._translation.move(copies, values)
        self._temporaries += copies
        return copies

    def __getitem__(self, value: Value) -> StandIn:
        """An operand."""
        stand_in = self._translation.find(self._scope, value)
        if self._blurs and type(stand_in) is Scalar and stand_in.format.is_float:
            return stand_in.blurred(stand_in.like(floats.blur(stand_in.format.dtype), f64))
        return stand_in

    def constant(self, value: Attribute) -> Scalar:
        type = value.type
        if type is None or type.is_shaped:
            refuse()
        format = element_format(type)
        return Scalar.of(self, constant_lanes(value).data if format.is_float else value.splat, format)

    def lanes(self, values: Any, type: Type) -> Scalar:
        return Scalar.of(self, values, element_format(type))

    def poison(self, type: Type, shape: Sequence[int] = ()) -> Scalar:
        return Scalar(self, element_format(type), self.code.constant(0, account.get().origin())).broadcast_to(shape)

    def _stop(self, kind: type[Error], reason: str) -> NoReturn:
        self._translation.stop(Stop(kind, reason))
        raise _PathEnded

    def undefined(self, reason: str) -> NoReturn:
        self._stop(UndefinedBehaviour, reason)

    def unsupported(self, reason: str) -> NoReturn:
        self._stop(CannotRun, reason)

    def value(self, value: Value) -> StandIn:
        return refuse() if self._step.call.op.contains(value.block.parent) else self[value]

    def region(self, region: Region, arguments: Sequence[Any] = ()) -> tuple[StandIn, ...]:
        return () if region.is_empty else self._enter(region, arguments, lambda: self._scope)

    def call(self, function: Op, arguments: Sequence[Any]) -> tuple[StandIn, ...]:
        return self._enter(function.regions[0], arguments, lambda: self._translation.inlining(function, self._scope))

    def _enter(self, region: Region, arguments: Sequence[Any], scope: Callable[[], Scope]) -> tuple[StandIn, ...]:
        def action() -> tuple[StandIn, ...]:
            if region not in self._routines:
                routine = self._routines[region] = self._translation.routine(region, scope())
                self._temporaries += [*routine.arguments, *routine.results]
            routine = self._routines[region]
            self._translation.move(routine.arguments, arguments)
            self.code.emit("enter", routine.link, routine.label)
            return tuple(self._copies(routine.results))

        results = self._once(action)
        self.has_acted = True
        return results

    def repeat(self, turn: Callable[..., Any], values: Sequence[Any]) -> Any:
        def begin() -> tuple[list[StandIn], int]:
            state, label = self._copies(values), self.code.label()
            self.code.place(label)
            return state, label

        state, label = self._once(begin)
        # Even what follows an effect is reached again from here.
        self.has_acted = True
        outcome = turn(*state)
        if type(outcome) is not Again:
            return outcome
        self._translation.move(state, outcome.values)
        self.code.emit("jump", label)
        raise _PathEnded

    reserve = map = buffer = print = refuse
    indices = property(refuse)


def _type_of(value: Any) -> Type:
    return value.type if type(value) is Scalar else value.held_type if type(value) is Held else refuse()
