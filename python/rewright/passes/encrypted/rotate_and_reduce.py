"""Reductions over all slots of a tensor, in logarithmically many rotations."""

from __future__ import annotations

from rewright.analyses import Rotations
from rewright.define import Associative
from rewright.ir import Op
from rewright.passes.encrypted._driver import Vectorizer, functions_with_secrets
from rewright.passes.encrypted.measuring import measure
from rewright.passes.encrypted.stages import Options
from rewright.rewrite import Scope, define_pass, run_staged


def _reductions(root: Op) -> list[Op]:
    """The ops of every tree that combines all rotations, or all slots, of one tensor."""
    found: set[Op] = set()
    for top in reversed(root.walk(Associative)):
        fact = None if top in found else Rotations.of(top.results[0])
        if fact is None or not fact.is_complete:
            continue
        stack: list[Op] = [top]
        while stack:
            op = stack.pop()
            if op not in found and not op.regions:
                found.add(op)
                for value in op.operands:
                    if value.op is not None and value != fact.source and value not in fact.extras:
                        stack.append(value.op)
    return [op for op in root.walk() if op in found]


@define_pass("rotate-and-reduce", reassociates=True, measure=measure)
def rotate_and_reduce(scope: Scope, *, reassociate_floats: bool = False) -> None:
    """Turns a tree of one operator over all n rotations, or all n slots, of a tensor into ceil(log2 n) steps.

    `reassociate-floats` treats every float op as if it had `fastmath<reassoc>`.
    """
    for function in functions_with_secrets(scope):
        if trees := set(run_staged(_reductions, function)):
            vectorizer = Vectorizer(function, Options(reassociate_floats), trees)
            vectorizer.run()
            vectorizer.explain()
