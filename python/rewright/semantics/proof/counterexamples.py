"""Turns z3's values into a program, and believes them only once the interpreter has seen the rule fail on it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from rewright.ir import Op, Value, integer_type, parse, to_text, verify
from rewright.semantics.checking.comparing import first_difference
from rewright.semantics.checking.trials import Trial
from rewright.semantics.errors import UndefinedBehaviour, unlocated
from rewright.semantics.proof.facts import known_fact
from rewright.semantics.proof.interception import listening
from rewright.semantics.proof.lanes import Symbols, each
from rewright.semantics.proof.report import Counterexample
from rewright.semantics.proof.solver import Model
from rewright.semantics.proof.staged import apply_rule, as_it_runs
from rewright.semantics.proof.tracing import Trace
from rewright.semantics.running.budget import DEFAULT_BUDGET, spending
from rewright.semantics.running.calling import as_output, execute
from rewright.semantics.running.floats import Array
from rewright.semantics.running.functions import find_function
from rewright.semantics.running.numbers import Numbers
from rewright.staging import Rule


def _array(lanes: Symbols, model: Model, function: Op) -> Array:
    bits, poison = (each(lambda term: model.get(term, 0), terms) for terms in (lanes.data, lanes.poison))
    with spending(function, DEFAULT_BUDGET):
        array = as_output("", Numbers.of(bits, integer_type(lanes.width)).bitcast(lanes.type)).array
    return np.ma.MaskedArray(array, poison.astype(bool)) if poison.any() else array


def shown_with(trace: Trace, model: Model) -> tuple[str, list[Array]]:
    """The text of a program that is filled in, and the model's arguments."""
    function = trace.program.function
    inputs = [_array(trace.input(value), model, function) for value in trace.program.inputs]
    return to_text(function, local_scope=True).rstrip() + "\n", inputs


def _values(function: Op) -> list[Value]:
    return [*function.regions[0].arguments, *(result for op in function.walk() for result in op.results)]


class _GivenFacts:
    """A listener that has the model's facts stand in for those of an analysis."""

    def __init__(self, facts: Mapping[tuple[Any, Value], Any]) -> None:
        self.facts = facts

    def primitive(self, primitive: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if primitive.__qualname__ == "_fact":
            analysis, value = arguments
            return self.facts.get((analysis, value if isinstance(value, Value) else value.result))
        return primitive(*arguments, **keywords)

    def construct(self, kind: Any, arguments: tuple[Any, ...], fields: dict[str, Any]) -> Any:
        return kind(*arguments, **fields)


def confirm(rule: Rule, options: Mapping[str, Any], trace: Trace, model: Model) -> Counterexample | None:
    """Tries the rule on a copy of the program that the model describes."""
    trace = trace.filled_in(model)
    source, (text, inputs) = trace.program.function, shown_with(trace, model)
    target = find_function(parse(text, rule.name), None)
    twins, notes, facts = dict(zip(_values(source), _values(target))), dict(options), {}
    for (analysis, number), fact in trace.facts.items():
        value = twins[trace.program.values[number]]
        notes[f"{analysis.name} of {value!r}"] = facts[analysis, value] = known_fact(fact, model)
    function = partial(listening, _GivenFacts(facts), rule.function) if facts else as_it_runs(rule)
    try:
        apply_rule(function, target.regions[0].entry.ops[-2], options)
        verify(target)
    except Exception as error:
        return Counterexample(text, inputs, f"the rule fails, or builds invalid IR: {unlocated(error)}", "", notes)
    try:
        trial = Trial(inputs, execute(source, inputs, DEFAULT_BUDGET))
    except UndefinedBehaviour:
        return None
    difference = first_difference(target, [trial], False, DEFAULT_BUDGET)
    rewritten = to_text(target, local_scope=True)
    return difference and Counterexample(text, inputs, difference.description, rewritten, notes)
