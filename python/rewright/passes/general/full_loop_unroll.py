"""Replaces loops by a copy of their body for each trip."""

from __future__ import annotations

from rewright.define import Isolated, Loop
from rewright.dialects import arith
from rewright.ir import Op, Value, before
from rewright.passes.encrypted.measuring import measure
from rewright.rewrite import Scope, define_pass, run_staged


def _unroll(loop: Loop, trips: int) -> None:
    lower, _, step = [bound.splat if isinstance(bound, Value) else bound for bound in loop.bounds()]
    body = loop.regions[0].entry
    counter, ops = body.arguments[0], body.ops[:-1]
    values = list(loop.initial_values())
    with before(loop):
        if trips == 1:
            # Copying would take quadratic time in a deep nest.
            end = body.terminator
            body.inline_before(loop, [arith.constant(lower or 0, counter.type), *values])
            values, trips = list(end.operands), 0
            end.erase()
        for trip in range(trips):
            mapping = dict(zip(body.arguments[1:], values))
            if counter.is_used:
                mapping[counter] = arith.constant((lower or 0) + trip * (step or 0), counter.type)
            for op in ops:
                op.clone(mapping)
            values = [mapping.get(value, value) for value in body.terminator.operands]
    loop.replace(values)


def _unrolled_sizes(root: Op) -> dict[Op, int]:
    """How many ops each op with regions comes to, once all loops with a known number of trips are unrolled."""
    sizes: dict[Op, int] = {}
    for op in reversed(root.walk()):
        trips = op.trip_count() if isinstance(op, Loop) else None
        if trips is not None:
            sizes[op] = trips * sizes.get(op, 0)
        if (parent := op.parent) is not None:
            sizes[parent] = sizes.get(parent, 0) + (sizes.get(op, 0) + (trips is None))
    return sizes


def _function(op: Op) -> Op:
    while not isinstance(op, Isolated) and op.parent is not None:
        op = op.parent
    return op


def _size(op: Op) -> int:
    return len(op.walk())


@define_pass("full-loop-unroll", measure=measure)
def full_loop_unroll(scope: Scope, *, budget: int = 300_000) -> None:
    """Unrolls every `affine.for` and `scf.for` with a known number of trips, and folds what becomes constant.

    `budget` is the number of ops that unrolling may add to one function.
    """
    spent: dict[Op, int] = {}
    while loops := [loop for loop in scope.walk(Loop) if loop not in scope.roots]:
        sizes = {op: size for root in scope.roots for op, size in _unrolled_sizes(root).items()}
        left = []
        for loop in loops:
            if loop.is_erased:
                continue
            if (trips := loop.trip_count()) is None:
                left.append((loop, "the number of trips is not known at compile time"))
                continue
            function, size = run_staged(_function, loop), run_staged(_size, loop)
            others = spent.get(function, 0) - size - 1
            if others + max(sizes[loop], trips * size) > budget:
                left.append((loop, f"it would exceed the budget of {budget} ops"))
            else:
                spent[function] = others + trips * size
                run_staged(_unroll, loop, trips)
        if len(left) == len(loops):
            for loop, reason in left:
                loop.remark(f"not unrolled: {reason}")
            return
        # The bounds of inner loops may have become constant.
        scope.apply()
