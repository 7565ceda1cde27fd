"""Replaces loops by a copy of their body for each trip."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import Elementwise, Isolated, Loop
from rewright.dialects import arith
from rewright.ir import Attribute, Op, Value, before
from rewright.passes.encrypted.measuring import measure
from rewright.rewrite import Scope, define_pass


def _unroll(loop: Loop, trips: int) -> list[Loop]:
    """Gives the outermost loops that are now in its place."""
    lower, _, step = [bound.splat if isinstance(bound, Value) else bound for bound in loop.bounds()]
    body = loop.regions[0].entry
    counter, ops = body.arguments[0], body.ops[:-1]
    values, copies = list(loop.initial_values()), list(ops) if trips == 1 else []
    with before(loop):
        if trips == 1:
            # Copying would take quadratic time in a deep nest.
            first = arith.constant(lower or 0, counter.type)
            values, trips = list(body.region.inline_before(loop, [first, *values])), 0
        for trip in range(trips):
            mapping = dict(zip(body.arguments[1:], values))
            if counter.is_used:
                mapping[counter] = arith.constant((lower or 0) + trip * (step or 0), counter.type)
            for op in ops:
                copy = op.clone(mapping)
                if copy.regions:
                    copies.append(copy)
            values = [mapping.get(value, value) for value in body.terminator.operands]
    loop.replace(values)
    return _outermost_loops(copies)


def _inside(op: Op) -> list[Op]:
    return [inner for region in op.regions for block in region.blocks for inner in block.ops]


def _outermost_loops(ops: Sequence[Op]) -> list[Loop]:
    """The last comes first. Those in another function are left out."""
    loops, pending = [], list(ops)
    while pending:
        op = pending.pop()
        if isinstance(op, Loop):
            loops.append(op)
        elif not isinstance(op, Isolated):
            pending += _inside(op)
    return loops


def _measure_nest(loop: Loop, sizes: dict[Op, int]) -> None:
    """Notes how many ops each op with regions comes to, once all loops with a known number of trips are unrolled."""
    for op in reversed([loop, *loop.walk()]):
        if op.regions:
            trips = op.trip_count() if isinstance(op, Loop) else None
            size = sum([sizes.get(inner, 1) for inner in _inside(op)])
            sizes[op] = size + 1 if trips is None else trips * size


def _folded(value: Value, known: dict[Value, Attribute | None]) -> Attribute | None:
    """The constant that elementwise ops make of constants. `known` remembers each answer."""
    pending = [(value, False)]
    while pending:
        result, is_ready = pending.pop()
        op = result.op
        if is_ready and isinstance(op, Elementwise):
            operands = [constant for operand in op.operands if (constant := known[operand]) is not None]
            constants = op.evaluate(operands) if len(operands) == len(op.operands) else None
            known[result] = None if constants is None else constants[result.index]
        elif result not in known:
            known[result] = result.literal
            if isinstance(op, Elementwise):
                pending += [(result, True), *[(operand, False) for operand in op.operands]]
    return known[value]


def _fold_operands(loop: Loop, known: dict[Value, Attribute | None]) -> None:
    """Its bounds may come from a loop that was just unrolled, and a round of the driver for each would be quadratic."""
    with before(loop):
        for position, value in enumerate(loop.operands):
            if isinstance(op := value.op, Elementwise) and (constant := _folded(value, known)) is not None:
                loop.set_operand(position, op.materialize(constant))


def _unroll_all(unit: Op, budget: int) -> bool | None:
    """Goes in the order of the text, so that each loop knows what those before it give. None if nothing changed."""
    pending = _outermost_loops(_inside(unit))
    sizes: dict[Op, int] = {}
    known: dict[Value, Attribute | None] = {}
    spent, changed = 0, None
    while pending:
        loop = pending.pop()
        if loop.trip_count() is None:
            _fold_operands(loop, known)
        reason = "the number of trips is not known at compile time"
        if not loop.is_transparent():
            reason = "it does more than run one block"
        elif (trips := loop.trip_count()) is not None:
            if loop not in sizes:
                _measure_nest(loop, sizes)
            size = len(loop.walk())
            others = spent - size - 1
            if others + max(sizes[loop], trips * size) <= budget:
                spent, changed = others + trips * size, True
                pending += _unroll(loop, trips)
                continue
            reason = f"it would exceed the budget of {budget} ops"
        loop.remark(f"not unrolled: {reason}")
        pending += _outermost_loops(_inside(loop))
    return changed


@define_pass("full-loop-unroll", measure=measure)
def full_loop_unroll(scope: Scope, *, budget: int = 300_000) -> None:
    """Unrolls every counted loop, such as `scf.for`, with a known number of trips, and folds what becomes constant.

    `budget` is the number of ops that unrolling may add to one function.
    """
    if scope.each(_unroll_all, budget):
        scope.apply()
