"""The pass `tosa-simplify`."""

from __future__ import annotations

from rewright.ir import Op
from rewright.passes.networks._graph import tell
from rewright.passes.networks.tosa_simplify.constants import Remarks, plan_folds
from rewright.passes.networks.tosa_simplify.doubles import demote_doubles
from rewright.passes.networks.tosa_simplify.layouts import choose_layouts, fixed_transposes
from rewright.passes.networks.tosa_simplify.reshapes import merge_reshapes
from rewright.passes.networks.tosa_simplify.rules import RULES
from rewright.passes.networks.tosa_simplify.weights import fold_scales, shorten_chains
from rewright.rewrite import Scope, define_pass, run_staged

_MOST_ROUNDS = 32
"""Each step is one sweep in the order of the text, so networks need only a few rounds. This keeps the rest linear."""


def _fold_constants(scope: Scope, remarks: Remarks, large: bool) -> bool:
    changes = []
    for _, (foldings, refusals) in scope.each(plan_folds, large):
        remarks.update(refusals)
        changes += [folding.compute(remarks) for folding in foldings]
    return any(changes)


def _rearrange(root: Op) -> bool | None:
    return any([shorten_chains(root), choose_layouts(root), merge_reshapes(root)]) or None


def _sweep(scope: Scope, remarks: Remarks) -> bool:
    changes = [_fold_constants(scope, remarks, large=False), fold_scales(scope, remarks), bool(scope.each(_rearrange))]
    # Large weights wait until nothing else wants to change them, so that each is copied once.
    return any(changes) or _fold_constants(scope, remarks, large=True)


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
