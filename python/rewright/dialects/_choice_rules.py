"""The canonical rules that the conditionals of scf and affine share."""

from __future__ import annotations

from rewright.dialects._regions import keep_results, keep_yielded
from rewright.dialects._structured import Choice, Conditional
from rewright.staging import Replacement, require, rule


@rule(canonical=True, benefit=2)
def take_known_branch(op: Choice) -> Replacement:
    """A choice on constants is the region that it chooses."""
    region = op.chosen([value.splat for value in op.operands])
    if region is None:
        return None
    return () if region.is_empty else region.inline_before(op)


@rule(canonical=True)
def drop_choice_results(op: Choice) -> Replacement:
    """A choice does not yield what nothing uses, or what all its regions agree on."""
    results = op.results
    require(results)
    first = op.regions[0]
    yields = [region.entry.terminator.operands for region in op.regions]
    kept = []
    for position, result in enumerate(results):
        common = yields[0][position]
        if all(values[position] == common for values in yields) and not first.contains(common):
            result.replace_uses(common)
        if result.is_used:
            kept.append(position)
    if len(kept) < len(results):
        for region in op.regions:
            keep_yielded(region, kept)
        keep_results(op, kept)
    return None


@rule(canonical=True)
def drop_empty_else(op: Conditional) -> Replacement:
    """if c { ... } else {} = if c { ... }"""
    otherwise = op.regions[1]
    require(not op.results and not otherwise.is_empty and otherwise.entry.first == otherwise.entry.last)
    otherwise.entry.erase()
    return None
