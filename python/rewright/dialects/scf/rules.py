"""Canonical rules of scf, beside those that it shares with affine."""

from __future__ import annotations

from rewright.dialects import _choice_rules, arith  # noqa: F401
from rewright.dialects._carried import changing_arguments, dead_arguments, erase_users
from rewright.dialects._regions import keep_arguments, keep_results, keep_yielded, pick
from rewright.dialects._structured import types_of
from rewright.dialects.scf.parallel import Forall, Parallel
from rewright.dialects.scf.sequential import Condition, ExecuteRegion, If, While, Yield
from rewright.ir import Value, index
from rewright.staging import Replacement, require, rule


@rule(canonical=True)
def if_to_select(op: If) -> Replacement:
    """if c { yield x } else { yield y } = select(c, x, y), for values from outside"""
    require(op.results)
    then, otherwise = op.then_region, op.else_region
    for result, x, y in zip(op.results, then.entry.terminator.operands, otherwise.entry.terminator.operands):
        if result.is_used and x != y and not then.contains(x) and not otherwise.contains(y):
            result.replace_uses(arith.Select(op.condition, x, y))
    return None


@rule(canonical=True)
def swap_negated_branches(op: If) -> Replacement:
    """if not c { a } else { b } = if c { b } else { a }"""
    negation = op.condition.match(arith.XOrI)
    require(negation.rhs.constant() and not op.else_region.is_empty)
    return If(
        negation.lhs,
        type=types_of(op.results),
        then_region=op.else_region,
        else_region=op.then_region,
        attributes=op.attributes,
    ).results


@rule(canonical=True)
def nested_condition(op: If) -> Replacement:
    """A branch of a condition does not test it again."""
    outer = op.parent
    if not isinstance(outer, If) or outer.condition != op.condition:
        return None
    region = op.then_region if op.block.region == outer.then_region else op.else_region
    return () if region.is_empty else region.inline_before(op)


@rule(canonical=True)
def inline_single_block(op: ExecuteRegion) -> Replacement:
    """A region of one block needs no op around it."""
    require(not op.no_inline and isinstance(op.body.entry.last, Yield))
    return op.body.inline_before(op)


@rule(canonical=True, benefit=2)
def while_false(op: While) -> Replacement:
    """A loop whose condition is false runs its first region once."""
    require(op.before.entry.terminator.operands[0].constant() == 0)
    return op.before.inline_before(op, op.inits)[1:]


@rule(canonical=True)
def forward_while_inputs(op: While) -> Replacement:
    """A value that a while loop never changes is its initial value."""
    origins = dict(zip(op.after.arguments, op.before.entry.terminator.operands[1:]))
    following = [origins.get(value, value) for value in op.after.entry.terminator.operands]
    changing = changing_arguments(op.before.arguments, op.inits, following)
    for argument, first in zip(op.before.arguments, op.inits):
        if argument not in changing:
            argument.replace_uses(first)
    return None


@rule(canonical=True)
def forward_while_results(op: While) -> Replacement:
    """What a condition passes on from outside, or for the second time, is used directly."""
    arguments, results = op.after.arguments, op.results
    first: dict[Value, int] = {}
    for position, value in enumerate(op.before.entry.terminator.operands[1:]):
        if not op.before.contains(value):
            arguments[position].replace_uses(value)
            results[position].replace_uses(value)
        elif (twin := first.setdefault(value, position)) != position:
            arguments[position].replace_uses(arguments[twin])
            results[position].replace_uses(results[twin])
    return None


@rule(canonical=True, benefit=0)
def drop_while_values(op: While) -> Replacement:
    """A while loop does not carry a value that nothing needs."""
    condition, end = op.before.entry.terminator, op.after.entry.terminator
    assert isinstance(condition, Condition)
    inputs, passed = op.before.arguments, op.after.arguments
    receivers = {(end, argument.index): argument for argument in inputs}
    receivers.update({(condition, each.index + 1): passed[each.index] for each in op.results if not each.is_used})
    dead = dead_arguments(list(receivers.values()), receivers)
    require(dead)
    kept_inputs, kept = [[value.index for value in values if value not in dead] for values in (inputs, passed)]
    keep_yielded(op.after, kept_inputs)
    condition.args = pick(condition.args, kept)
    for argument in [*inputs, *passed]:
        if argument in dead:
            erase_users(argument)
    keep_arguments(op.before, kept_inputs)
    keep_arguments(op.after, kept)
    op.inits = pick(op.inits, kept_inputs)
    keep_results(op, kept)
    return None


def _is_empty(first: Value | int, limit: Value | int) -> bool:
    low, high = [bound.splat if isinstance(bound, Value) else bound for bound in (first, limit)]
    return first == limit or (low is not None and high is not None and low >= high)


@rule(canonical=True)
def drop_empty_grid(op: Parallel | Forall) -> Replacement:
    """A parallel loop of no trips is its initial values."""
    require(any(_is_empty(first, limit) for first, limit, _ in op.ranges()))
    return op.init_vals if isinstance(op, Parallel) else op.outputs


@rule(canonical=True, repairs=True)
def restore_step(op: Parallel) -> Replacement:
    """A step that has become 0 or less is undefined unless it is never taken, so it can be 1, which is valid."""
    require(any(step.splat is not None and step.splat <= 0 for step in op.step))
    op.step = [arith.constant(1, index) if step.splat is not None and step.splat <= 0 else step for step in op.step]
    return None
