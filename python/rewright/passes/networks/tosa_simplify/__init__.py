"""The pass `tosa-simplify`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rewright.ir import Op
from rewright.passes.networks._graph import tell
from rewright.passes.networks.tosa_simplify.constants import Remarks, plan_folds
from rewright.passes.networks.tosa_simplify.doubles import demote_doubles
from rewright.passes.networks.tosa_simplify.layouts import choose_layouts, fixed_transposes
from rewright.passes.networks.tosa_simplify.reshapes import merge_reshapes
from rewright.passes.networks.tosa_simplify.rules import RULES
from rewright.passes.networks.tosa_simplify.scales import plan_chains, plan_scales
from rewright.rewrite import Scope, define_pass, run_staged

_MOST_ROUNDS = 32
"""Each step is one sweep in the order of the text, so networks settle in a few rounds. This keeps the rest linear."""


def _planned(scope: Scope, remarks: Remarks, planner: Callable[..., Any], *arguments: object) -> list[Any]:
    """Steps that compute with numpy are planned in staged code, so numpy is imported only if they have work."""
    work = []
    for _, (found, refusals) in scope.each(planner, *arguments):
        work += found
        remarks.update(refusals)
    return work


def _fold_constants(scope: Scope, remarks: Remarks, large: bool) -> bool:
    if not (foldings := _planned(scope, remarks, plan_folds, large)):
        return False
    from rewright.passes.networks.tosa_simplify.folding import fold

    return sum(fold(folding, remarks) for folding in foldings) > 0


def _fold_scales(scope: Scope, remarks: Remarks) -> bool:
    if not (folds := _planned(scope, remarks, plan_scales)):
        return False
    from rewright.passes.networks.tosa_simplify.weights import fold_scale

    return sum(fold_scale(fold, remarks) for fold in folds) > 0


def _shorten_chains(scope: Scope) -> bool:
    if not (chains := [chain for _, found in scope.each(plan_chains) for chain in found]):
        return False
    from rewright.passes.networks.tosa_simplify.weights import shorten_chain

    return sum(map(shorten_chain, chains)) > 0


def _rearrange(root: Op) -> bool | None:
    reordered = choose_layouts(root)
    return merge_reshapes(root) or reordered or None


def _sweep(scope: Scope, remarks: Remarks) -> bool:
    changes = [
        _fold_constants(scope, remarks, large=False),
        _fold_scales(scope, remarks),
        _shorten_chains(scope),
        bool(scope.each(_rearrange)),
    ]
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
        remarks.clear()
        if not _sweep(scope, remarks):
            break
    for _, found in [*scope.each(fixed_transposes), *scope.each(demote_doubles, demote_f64)]:
        remarks.update(found)
    for root in scope.roots if remarks else ():
        run_staged(tell, root, remarks)
