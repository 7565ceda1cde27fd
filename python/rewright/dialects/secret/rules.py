"""Canonical rules of secret."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.dialects._regions import keep_arguments, keep_results, keep_yielded, pick
from rewright.dialects.secret.ops import INPUT_ATTRIBUTES, RESULT_ATTRIBUTES, Cast, Generic, any_secret, dictionaries_of
from rewright.staging import Replacement, require, rule


def _keep_dictionaries(op: Generic, name: str, kept: Sequence[int]) -> None:
    if entries := dictionaries_of(op, name):
        op.set_attribute(name, [entries[position] for position in kept if position < len(entries)] or None)


@rule(canonical=True)
def drop_generic_inputs(op: Generic) -> Replacement:
    """A generic takes no input that is unused, or that its body can see as it is."""
    entries = dictionaries_of(op, INPUT_ATTRIBUTES)
    for argument, value in zip(op.body.arguments, op.inputs):
        if not any_secret(value.type) and not (argument.index < len(entries) and entries[argument.index].value):
            argument.replace_uses(value)
    kept = [argument.index for argument in op.body.arguments if argument.is_used]
    if len(kept) < len(op.inputs):
        keep_arguments(op.body, kept)
        _keep_dictionaries(op, INPUT_ATTRIBUTES, kept)
        op.inputs = pick(op.inputs, kept)
    return None


@rule(canonical=True)
def drop_generic_results(op: Generic) -> Replacement:
    """A generic yields nothing that is unused."""
    kept = [result.index for result in op.results if result.is_used]
    require(len(kept) < len(op.results))
    keep_yielded(op.body, kept)
    _keep_dictionaries(op, RESULT_ATTRIBUTES, kept)
    keep_results(op, kept)
    return None


@rule(canonical=True)
def cancel_secret_casts(op: Cast) -> Replacement:
    """cast(x : A to A) = x, and cast(cast(x : A to B) to A) = x"""
    source = op.input if op.input.type == op.type else op.input.match(Cast).input
    require(source.type == op.type)
    return source
