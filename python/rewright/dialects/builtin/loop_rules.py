"""The canonical rules of every counted loop. They are here because a plugin's loop may be the only one in a file."""

from __future__ import annotations

from functools import lru_cache

from rewright.define import Isolated, Loop, Sealed
from rewright.dialects._carried import changing_arguments, dead_arguments
from rewright.dialects._regions import keep_arguments, keep_results, keep_yielded, pick
from rewright.ir import Attribute, Op, Type, Value, number, op_class
from rewright.staging import Replacement, require, rule


@lru_cache(maxsize=1024)
def _constant(value: int, counter: Type) -> tuple[type[Op], Attribute]:
    """This dialect is loaded before arith, so it finds that op by name."""
    return op_class("arith.constant"), number(value, counter)


@rule(canonical=True, benefit=2)
def drop_short_loop(op: Loop) -> Replacement:
    """A loop of no trips is its initial values, and a loop of one trip is its body."""
    trips = op.trip_count()
    require(trips is not None and trips < 2 and op.is_transparent())
    if trips == 0:
        return op.initial_values()
    body, first = op.regions[0], op.bounds()[0]
    assert first is not None
    if not isinstance(first, Value):
        type = body.arguments[0].type
        kind, literal = _constant(first, type)
        first = kind(literal, type=type).result
    return body.inline_before(op, [first, *op.initial_values()])


@rule(canonical=True)
def drop_carried_values(op: Loop) -> Replacement:
    """A loop does not carry a value that never changes, that it carries already, or that nothing needs."""
    require(op.results)
    body, initial = op.regions[0], op.initial_values()
    end, results = body.entry.terminator, op.results
    arguments, yielded = body.arguments[1:], end.operands
    receivers = {(end, result.index): arguments[result.index] for result in results if not result.is_used}
    dead, changing = (
        dead_arguments(list(receivers.values()), receivers),
        changing_arguments(arguments, initial, yielded),
    )
    kept: list[int] = []
    seen: dict[tuple[Value, Value], int] = {}
    replaced: dict[Value, Value] = {}
    for position, result in enumerate(results):
        argument, first, following = arguments[position], initial[position], yielded[position]
        if argument in dead or argument not in changing:
            replaced.update({argument: first, result: first})
        elif (twin := seen.setdefault((first, replaced.get(following, following)), position)) != position:
            replaced.update({argument: arguments[twin], result: results[twin]})
        else:
            kept.append(position)
    require(replaced and op.is_transparent() and not isinstance(op, Isolated | Sealed))
    op.set_initial_values(pick(initial, kept))
    for old, new in replaced.items():
        old.replace_uses(new)
    keep_yielded(body, kept)
    keep_arguments(body, kept, 1)
    keep_results(op, kept)
    return None


@rule(canonical=True)
def forward_invariant_results(op: Loop) -> Replacement:
    """A loop that is sure to run, and yields a value from outside, gives that value."""
    require(op.results and op.trip_count() and op.is_transparent())
    body = op.regions[0]
    for result, value in zip(op.results, body.entry.terminator.operands):
        if result.is_used and not body.contains(value):
            result.replace_uses(value)
    return None
