"""Runs blocks and regions op by op, with numpy."""

from __future__ import annotations

import contextvars
import math
import traceback
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from rewright.define import Again, Elementwise, Jump, Lanes, Reads, Terminator, Writes
from rewright.ir import DYNAMIC, Attribute, Block, Error, Invalid, Op, Region, Type, Value
from rewright.semantics.errors import CannotRun, OverBudget, Stop, UndefinedBehaviour, located
from rewright.semantics.running import floats
from rewright.semantics.running.budget import Account
from rewright.semantics.running.buffers import Memory
from rewright.semantics.running.definitions import Call, as_results, has_meaning, runs_as
from rewright.semantics.running.numbers import NotUniform, Numbers, format_of, joint_shape
from rewright.semantics.running.printing import Printer

MAX_DEPTH = 10_000
"""Of regions and calls inside one another."""
_DEPTH_PER_THREAD = 40
"""Meanings recurse in Python, whose limit on recursion is for each thread."""


class Step(NamedTuple):
    call: Call
    results: tuple[Value, ...]
    types: tuple[Type, ...]
    last_uses: tuple[Value, ...]
    """Arrays that nothing needs after this op."""


class Plan(NamedTuple):
    """A block, read once out of the core."""

    arguments: tuple[Value, ...]
    steps: list[Step]
    yielded: tuple[Value, ...]


Plans = dict[Block, Plan]
"""Several runs can share these, for as long as the IR does not change."""


def _plan(block: Block) -> Plan:
    ops = list(block.ops)
    yielded: tuple[Value, ...] = ()
    if ops and isinstance(ops[-1], Terminator) and not ops[-1].successors and not has_meaning(type(ops[-1])):
        yielded = ops.pop().operands
    steps, needed = [], set(yielded)
    for op in reversed(ops):
        arrays = [value for value in op.operands if value not in needed and value.type.is_shaped]
        needed.update(arrays)
        last_uses = [value for value in arrays if value.block == block and all(u.block == block for u in value.users)]
        steps.append(Step(Call.of(op), op.results, tuple(value.type for value in op.results), tuple(last_uses)))
    return Plan(block.arguments, steps[::-1], yielded)


def fits_shape(shape: Sequence[int], type: Type) -> bool:
    if type.is_shaped and not type.is_ranked:
        return True
    return len(shape) == type.rank and all(size in (DYNAMIC, actual) for size, actual in zip(type.shape, shape))


def constant_lanes(value: Attribute) -> Numbers:
    type = value.type
    if type is None:
        raise Stop(CannotRun, f"has a {value.kind} attribute, which cannot be run")
    format_of(type)
    if value.splat is not None and not type.element.is_float:
        return Numbers.of(value.splat, type).broadcast_to(type.shape)
    if value.splat is not None and type.is_shaped:
        return Numbers.of((value.gather(type.element, [0]) or value).to_numpy(), type).broadcast_to(type.shape)
    try:
        return Numbers.of(value.to_numpy(), type)
    except Error as error:
        raise Stop(CannotRun, f"cannot be run: {error}") from None


class _Blurred(dict[Value, Any]):
    """Values whose floats have a new small error each time that they are read."""

    def __init__(self, values: dict[Value, Any], noise: np.random.Generator) -> None:
        self._values, self._noise = values, noise

    def __missing__(self, value: Value) -> Any:
        lanes = self._values[value]
        if not isinstance(lanes, Numbers) or not lanes.format.is_float:
            return lanes
        return Numbers(lanes.format, floats.blurred(lanes.data, self._noise), lanes.poison, lanes.shape)


class Interpreter:
    """The `Evaluator` for one run."""

    keeps_values = False
    """Whether an array outlives its last use."""

    def __init__(
        self, account: Account, plans: Plans, printer: Printer | None = None, noise: np.random.Generator | None = None
    ) -> None:
        self.globals: dict[Op, Memory] = {}
        self.initial_contents: dict[Op, Numbers] = {}
        """Of each global that the run has reached."""
        self._account, self._plans = account, plans
        self._printer, self._noise = printer, noise
        self._values: dict[Value, Any] = {}
        self._indices: Sequence[Lanes] = ()
        self._runs_on_many_lanes: dict[Region, bool] = {}
        self._is_mapping = False
        self._depth = 0

    def constant(self, value: Attribute) -> Lanes:
        return constant_lanes(value)

    def lanes(self, values: ArrayLike, type: Type) -> Lanes:
        return Numbers.of(values, type)

    def poison(self, type: Type, shape: Sequence[int] = ()) -> Lanes:
        return Numbers.all_poison(type, ()).broadcast_to(shape)

    def undefined(self, reason: str) -> NoReturn:
        raise Stop(UndefinedBehaviour, reason)

    def unsupported(self, reason: str) -> NoReturn:
        raise Stop(CannotRun, reason)

    def reserve(self, shape: Sequence[int]) -> None:
        self._account.reserve(math.prod(shape))

    def buffer(self, contents: Lanes, owner: Op | None = None) -> Memory:
        assert isinstance(contents, Numbers)
        if owner is None:
            return Memory.holding(contents)
        if owner not in self.globals:
            self.globals[owner], self.initial_contents[owner] = Memory.holding(contents), contents
        return self.globals[owner]

    def print(self, item: Lanes | str) -> None:
        if self._printer is None or not isinstance(item, Numbers | str):
            self.unsupported("prints, which only a run of a whole function can")
        self._printer.print(item)

    def value(self, value: Value) -> Any:
        return self._values[value]

    def call(self, function: Op, arguments: Sequence[Any]) -> tuple[Any, ...]:
        if not function.regions or function.regions[0].is_empty:
            self.unsupported("calls a function that has no body")
        caller, self._values = self._values, {}
        try:
            return self.region(function.regions[0], arguments)
        finally:
            self._values = caller

    def region(self, region: Region, arguments: Sequence[Any] = ()) -> tuple[Any, ...]:
        if region.is_empty:
            return ()
        if self._depth >= MAX_DEPTH:
            raise Stop(OverBudget, f"nests calls and regions more than {MAX_DEPTH:,} deep")
        state = self._account
        state.step()
        around = state.op, state.poison_read
        self._depth += 1
        try:
            if self._depth % _DEPTH_PER_THREAD:
                return self._blocks(region.entry, arguments)
            return self._blocks_on_new_thread(region.entry, arguments)
        finally:
            self._depth -= 1
            state.op, state.poison_read = around

    def repeat(self, turn: Callable[..., Any], values: Sequence[Any]) -> Any:
        outcome = turn(*values)
        while isinstance(outcome, Again):
            outcome = turn(*outcome.values)
        return outcome

    def plan(self, block: Block) -> Plan:
        return self._plans.get(block) or self._plans.setdefault(block, _plan(block))

    def single(self, op: Op, operands: dict[Value, Any]) -> list[Any]:
        """Runs one op that has no regions."""
        values = dict(operands)
        self._execute(Step(Call.of(op), op.results, tuple(value.type for value in op.results), ()), values)
        return [values[value] for value in op.results]

    def _blocks_on_new_thread(self, block: Block, arguments: Sequence[Any]) -> tuple[Any, ...]:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(contextvars.copy_context().run, self._blocks, block, arguments).result()
            except KeyboardInterrupt:
                self._account.allowance = 0
                raise

    def _blocks(self, block: Block, arguments: Sequence[Any]) -> tuple[Any, ...]:
        values = self._values
        while True:
            plan = self.plan(block)
            values.update(zip(plan.arguments, arguments, strict=True))
            for step in plan.steps:
                if jump := self._execute(step, values):
                    block, arguments = jump
                    break
            else:
                return tuple(values[value] for value in plan.yielded)

    def _execute(self, step: Step, values: dict[Value, Any]) -> Jump | None:
        op, state = step.call.op, self._account
        state.op, state.poison_read = op, 0
        try:
            state.step()
            if not has_meaning(type(op)):
                self.unsupported("has no meaning, so it cannot be run")
            outcome = step.call.evaluate(values if self._noise is None else _Blurred(values, self._noise), self)
            if isinstance(outcome, Jump):
                return outcome
            for value, result_type, result in zip(step.results, step.types, as_results(outcome, len(step.results))):
                values[value] = (
                    self._conform(result, result_type, step, values) if isinstance(result, Lanes) else result
                )
        except Stop as stop:
            raise located(op, stop) from None
        except Invalid as refusal:
            raise located(op, Stop(CannotRun, str(refusal))) from None
        except MemoryError:
            raise located(op, Stop(OverBudget, "needs more memory than there is")) from None
        except (Error, NotUniform):
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = "".join(f" at {at.filename}:{at.lineno}" for at in frames if at.name == "meaning")
            raise located(op, Stop(CannotRun, f"has a `meaning` method that raised {error!r}{place}")) from error
        for value in () if self.keeps_values else step.last_uses:
            values.pop(value, None)
        return None

    def _conform(self, result: Lanes, type: Type, step: Step, values: dict[Value, Any]) -> Lanes:
        """Holds a result to its declared type."""
        if self._account.poison_read:
            result = Numbers.all_poison(result.type, result.shape, self._account.poison_read)
        if type.is_shaped:
            if isinstance(step.call.op, Elementwise):
                # A meaning may ignore an operand, and with it that operand's share of the shape.
                for operand in step.call.op.operands:
                    result = result.broadcast_to(joint_shape(result.shape, values[operand].shape))
                # An operand of one lane, such as a zero point, may have a higher rank than the result.
                if type.is_ranked and not type.rank and math.prod(result.shape) == 1:
                    result = result.reshape(())
            if not fits_shape(result.shape, type):
                self.undefined(f"gives the shape {list(result.shape)} for {type}, which is undefined behaviour")
        elif not type.width:
            return result
        elif result.shape and not self._is_mapping:
            raise TypeError(f"it gave the shape {list(result.shape)} for {type}")
        if result.type == runs_as(type.element):
            return result
        if result.width != type.width or result.type.is_float or type.element.is_float:
            raise TypeError(f"it gave elements of {result.type} for {type}")
        return result.bitcast(type)

    @property
    def indices(self) -> Sequence[Lanes]:
        return self._indices

    def map(
        self, region: Region, arguments: Sequence[Lanes], shape: Sequence[int], indices: Sequence[Lanes] = ()
    ) -> tuple[Lanes, ...]:
        shape = tuple(shape)
        if min(shape, default=1) <= 0:
            return tuple(self.poison(value.type, shape) for value in region.blocks[-1].terminator.operands)
        around = self._indices, self._is_mapping
        try:
            if self._allows_many_lanes(region):
                self._indices, self._is_mapping = indices, True
                try:
                    return tuple(result.broadcast_to(shape) for result in self.region(region, arguments))
                except NotUniform:
                    self._runs_on_many_lanes[region] = self._is_mapping = False
            return self._map_lane_by_lane(region, arguments, shape, indices)
        finally:
            self._indices, self._is_mapping = around

    def _allows_many_lanes(self, region: Region) -> bool:
        if region not in self._runs_on_many_lanes:
            ops = [inner for block in region.blocks for op in block.ops for inner in (op, *op.walk())]
            self._runs_on_many_lanes[region] = all(
                (op.is_pure or isinstance(op, Terminator) or (isinstance(op, Reads) and not isinstance(op, Writes)))
                and not any(value.type.is_shaped for value in op.results)
                for op in ops
            )
        return self._runs_on_many_lanes[region]

    def _map_lane_by_lane(
        self, region: Region, arguments: Sequence[Lanes], shape: tuple[int, ...], indices: Sequence[Lanes]
    ) -> tuple[Lanes, ...]:
        self._account.reserve(math.prod(shape), 256)
        arguments, indices = ([lanes.broadcast_to(shape) for lanes in group] for group in (arguments, indices))
        rows = []
        for position in np.ndindex(shape):
            self._indices = [lanes[position] for lanes in indices]
            rows.append(self.region(region, [lanes[position] for lanes in arguments]))
        return tuple(first.move(lambda *lanes: np.stack(lanes).reshape(shape), *rest) for first, *rest in zip(*rows))
