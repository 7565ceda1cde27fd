"""The pass `tosa-simplify`."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.ir import Op
from rewright.passes.networks._graph import tell
from rewright.passes.networks.tosa_simplify.constants import Folding, Remarks, plan_folds
from rewright.passes.networks.tosa_simplify.doubles import demote_doubles
from rewright.passes.networks.tosa_simplify.layouts import choose_layouts, fixed_transposes
from rewright.passes.networks.tosa_simplify.reshapes import merge_reshapes
from rewright.passes.networks.tosa_simplify.rules import RULES
from rewright.passes.networks.tosa_simplify.scales import Chain, Fold, plan_chains, plan_scales
from rewright.rewrite import Scope, define_pass, run_staged

_MOST_ROUNDS = 32
"""Each step is one sweep in the order of the text, so networks settle in a few rounds. This keeps the rest linear."""


def _carry_out(plans: Sequence[tuple[Op, tuple[Sequence[Folding | Fold | Chain], Remarks]]], remarks: Remarks) -> bool:
    """Only a plan's `compute` needs numpy. As it is a method, `rewright-opt` starts Python only if one is called."""
    changed = False
    for _, (found, refusals) in plans:
        remarks.update(refusals)
        for plan in found:
            changed = plan.compute(remarks) or changed
    return changed


def _rearrange(root: Op) -> bool | None:
    reordered = choose_layouts(root)
    return merge_reshapes(root) or reordered or None


def _sweep(scope: Scope, remarks: Remarks) -> bool:
    changes = [
        _carry_out(scope.each(plan_folds, False), remarks),
        _carry_out(scope.each(plan_scales), remarks),
        _carry_out(scope.each(plan_chains), remarks),
        bool(scope.each(_rearrange)),
    ]
    # Large weights wait until nothing else wants to change them, so that each is copied once.
    return any(changes) or _carry_out(scope.each(plan_folds, True), remarks)


@define_pass("tosa-simplify", rules=RULES, reassociates=True)
def tosa_simplify(scope: Scope, *, demote_f64: bool = False) -> None:
    """Folds constants and batch norms, and removes transposes and reshapes. It may change float rounding.

    With `demote-f64`, what the exporter widened to f64 is computed in f32.
    """
    remarks: Remarks = {}
    if demote_f64:
        # Constants are folded first, in the precision that they have.
        scope.apply(RULES, canonical=True)
        scope.each(demote_doubles, True)
    for _ in range(_MOST_ROUNDS):
        scope.apply(RULES, canonical=True)
        scope.cse()
        while scope.apply(RULES, canonical=True):
            scope.cse()
        remarks = {}
        if not _sweep(scope, remarks):
            break
    for _, found in [*scope.each(fixed_transposes), *scope.each(demote_doubles, demote_f64)]:
        remarks.update(found)
    for root in scope.roots if remarks else ():
        run_staged(tell, root, remarks)
