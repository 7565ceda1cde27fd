"""Runs a rule or a transfer function on real programs. A proof is of its Python form, and the core runs the other."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from rewright.ir import Op, before, op_class, to_text
from rewright.ir.errors import NoMatch
from rewright.rewrite import run_staged
from rewright.semantics.proof import facts
from rewright.semantics.proof.constants import Literal
from rewright.semantics.proof.solver import Model
from rewright.semantics.proof.tracing import Trace
from rewright.staging import Rule


def apply_rule(function: Callable[..., Any], root: Op, options: Mapping[str, Any]) -> bool:
    """Whether the function gave a replacement, which is then in place."""
    try:
        with before(root):
            replacement = function(root, **options)
    except NoMatch:
        return False
    if replacement is None or (issubclass(type(replacement), Op) and replacement == root):
        return False
    if hasattr(type(replacement), "refuse"):
        replacement.refuse()
    root.replace(replacement)
    return True


def as_it_runs(rule: Rule) -> Callable[..., Any]:
    if not rule.staged:
        return rule.function
    return lambda root, **options: run_staged(rule.function, root, *(options[name] for name in rule.options))


def _outcome(code: Callable[[], Any]) -> object:
    try:
        return code()
    except NoMatch:
        return None
    except Exception:
        return "an error"


def _make_inputs_constant(trace: Trace, model: Model) -> None:
    """An analysis knows nothing of an argument, so a rule that needs a fact would apply to none."""
    for value in dict.fromkeys(value for _, value in trace.facts if value in trace.program.inputs):
        type = trace.sketch.types[value]
        if type.count is not None and (type.element.is_signless or type.element.is_index):
            lanes = list(trace.input(value).data.flat)
            with before(trace.program.function.regions[0].entry.ops[0]):
                constant = op_class("arith.constant")(Literal(type, lanes).holding([model.get(x, 0) for x in lanes]))
            trace.program.values[value].replace_uses(constant)


def rule_agrees(rule: Rule, options: Mapping[str, Any], trace: Trace, model: Model) -> bool:
    def rewritten(function: Callable[..., Any]) -> object:
        real = trace.filled_in(model)
        _make_inputs_constant(real, model)
        applied = apply_rule(function, real.program.root, options)
        return applied, to_text(real.program.function, generic=True, local_scope=True)

    return _outcome(partial(rewritten, rule.function)) == _outcome(partial(rewritten, as_it_runs(rule)))


def transfer_agrees(function: Callable[..., Any], given: Sequence[Any], trace: Trace, model: Model) -> bool:
    arguments = trace.filled_in(model).program.root, *(facts.known_fact(fact, model) for fact in given)
    return _outcome(partial(function, *arguments)) == _outcome(partial(run_staged, function, *arguments))
