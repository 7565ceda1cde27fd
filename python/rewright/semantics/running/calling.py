"""One run of a function, from arrays to arrays."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rewright.ir import Diagnostic, Error, Op, Type, parse
from rewright.ir.arrays import dtype_of
from rewright.semantics.errors import CannotRun, Stop
from rewright.semantics.running import inputs
from rewright.semantics.running.aliasing import buffers_for
from rewright.semantics.running.budget import DEFAULT_BUDGET, Budget, account, spending
from rewright.semantics.running.buffers import Memory
from rewright.semantics.running.definitions import runs_as
from rewright.semantics.running.floats import Array
from rewright.semantics.running.functions import find_function
from rewright.semantics.running.native.executing import NativeInterpreter, Prepared
from rewright.semantics.running.numbers import Numbers
from rewright.semantics.running.printing import Printer, Show


class Output(NamedTuple):
    """Something that a run leaves behind."""

    name: str
    array: Array
    """Masked where it is poison."""
    poisoned_by: Op | None = None


class Outcome(NamedTuple):
    function: Op
    results: list[Output]
    memory: list[Output]
    """What the memref arguments, and the globals that the run reached, hold at the end. Freed memory is left out."""
    initial_globals: list[Output]
    """What those globals held at the start."""
    transcript: str
    """What was printed, with `{}` for each value."""
    printed: list[Output]


def argument_types(function: Op) -> list[Type]:
    return [runs_as(value.type) for value in function.regions[0].arguments]


def as_output(name: str, value: Any) -> Output:
    lanes = value.load() if isinstance(value, Memory) else value
    if not isinstance(lanes, Numbers):
        raise Stop(CannotRun, f"has a result, {name}, that is not made of numbers")
    data = lanes.format.read(lanes.data, not lanes.type.is_unsigned).astype(dtype_of(lanes.type))
    if data.shape != lanes.shape:
        if math.prod(lanes.shape) * data.itemsize > sys.maxsize:
            raise Stop(CannotRun, f"has a result, {name}, with more elements than numpy can count")
        data = np.broadcast_to(data, lanes.shape)
    if lanes.poison is None or not lanes.poison_origin:
        return Output(name, data)
    masked = np.ma.MaskedArray(data, np.broadcast_to(lanes.poison != 0, lanes.shape))
    return Output(name, masked, account.get().origin_op(lanes.poison_origin))


def draw_arguments(function: Op, sampler: inputs.Sampler, budget: Budget) -> list[Array]:
    with spending(function, budget):
        return [as_output("", sampler.draw(type)).array for type in argument_types(function)]


def _symbol(definition: Op) -> str:
    return f"@{definition.get('sym_name')}"


class Runner:
    """Runs a function any number of times, for as long as the IR does not change.

    One that `blurs` adds a small random error to each float, to show how much the results depend on rounding.
    """

    def __init__(self, function: Op, budget: Budget, blurs: bool = False) -> None:
        self._function, self._budget, self._blurs = function, budget, blurs
        self._prepared = Prepared()
        self.work = 0
        """What the last run took, however it ended."""

    def run(
        self, arrays: Sequence[ArrayLike], allowance: int | None = None, seed: int = 0, show: Show | None = None
    ) -> Outcome:
        """Gives up after `allowance` work. What the function prints goes to `show`, or else into the outcome."""
        with spending(self._function, self._budget) as state:
            state.op = self._function
            if allowance is not None:
                state.allowance = min(state.allowance, allowance)
            printer = Printer(show)
            interpreter = NativeInterpreter(
                state, self._prepared, printer, np.random.default_rng(seed) if self._blurs else None
            )
            try:
                arguments = self._arguments(arrays)
                results = interpreter.call(self._function, list(arguments.values()))
            finally:
                self.work = state.work
            memory = arguments | {_symbol(op): buffer for op, buffer in interpreter.globals.items()}
            return Outcome(
                self._function,
                [as_output(f"out{position}", result) for position, result in enumerate(results)],
                [as_output(name, held) for name, held in memory.items() if isinstance(held, Memory) and held.is_live],
                [as_output(_symbol(op), lanes) for op, lanes in interpreter.initial_contents.items()],
                "".join(printer.transcript),
                [as_output(f"printed value {position}", lanes) for position, lanes in enumerate(printer.values)],
            )

    def _arguments(self, arrays: Sequence[ArrayLike]) -> dict[str, Any]:
        types = argument_types(self._function)
        if len(arrays) != len(types):
            raise Error(Diagnostic(f"the function takes {len(types)} arguments, but {len(arrays)} were given"))
        lanes, memrefs = {}, {}
        for position, (array, type) in enumerate(zip(arrays, types)):
            name = f"arg{position}"
            lanes[name] = inputs.given(name, array, type)
            if type.is_memref:
                memrefs[name] = array
        return lanes | buffers_for(memrefs, lanes)


def execute(function: Op, arrays: Sequence[ArrayLike], budget: Budget, show: Show | None = None) -> Outcome:
    return Runner(function, budget).run(arrays, show=show)


def run(
    module: Op | str, *arrays: ArrayLike, function: str | None = None, seed: int = 0, budget: Budget = DEFAULT_BUDGET
) -> list[Array]:
    """Runs a function of a module, or of MLIR text, and returns one numpy array for each result.

    The function is by default `main`, or else the first public one. Without `arrays`, the arguments are random, from
    `seed`. A result with poison in it is a masked array, and masked elements of an argument are poison. A writable
    array that is passed for a memref receives what the function stores there, and arrays that share memory alias.
    What the function prints goes to standard output.

    Raises `UndefinedBehaviour`, or `CannotRun` if an op has no `meaning` method or the run exceeds the `budget`.
    """
    entry = find_function(parse(module) if isinstance(module, str) else module, function)
    arguments = arrays or draw_arguments(entry, inputs.Sampler(seed, 0), budget)
    outcome = execute(entry, arguments, budget, sys.stdout.write)
    stored = {output.name: output.array for output in outcome.memory}
    for position, array in enumerate(arrays):
        if isinstance(array, np.ndarray) and array.flags.writeable and f"arg{position}" in stored:
            array[...] = stored[f"arg{position}"]
    return [output.array for output in outcome.results]
