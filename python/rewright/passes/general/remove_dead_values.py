"""Removes what no effect and no public result depends on.

All is taken to be dead until something live needs it, so values that only feed one another around a loop or a recursion
go too.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rewright.define import (
    Branch,
    CallLike,
    FixedBody,
    FunctionLike,
    Loop,
    Prunable,
    RegionFlow,
    Symbol,
    Terminator,
    effects_of,
    known_calls,
)
from rewright.dialects.builtin import drop_short_loop
from rewright.ir import Block, Op, Value, before, i1
from rewright.rewrite import Scope, define_pass, run_staged


class _Liveness(NamedTuple):
    ops: set[Op]
    values: set[Value]


class _Passing(NamedTuple):
    """The operands of an op from `start` on go to the receivers, and each can be dropped together with its receiver."""

    op: Op
    start: int
    receivers: Sequence[Value]


def _last_operands(op: Op, receivers: Sequence[Value]) -> _Passing:
    return _Passing(op, len(op.operands) - len(receivers), receivers)


def _passings_of(op: Op) -> list[_Passing]:
    passings = []
    if isinstance(op, Branch):
        end = len(op.operands)
        for block in reversed(op.successors):
            end -= len(block.arguments)
            passings.append(_Passing(op, end, block.arguments))
    elif isinstance(op, RegionFlow) and (op.results or not isinstance(op, Loop)):
        edges = [edge for edge in op.flow() if edge.values]
        passed = {tuple(edge.values) for edge in edges}
        for (source, _), receivers in {(edge.source, edge.target): edge.receivers for edge in edges}.items():
            senders = [op] if source is None else [block.terminator for block in source.blocks]
            exits = [end for end in senders if not end.successors and end.operands[-len(receivers) :] in passed]
            passings += [_last_operands(end, receivers) for end in exits]
    return passings


def _must_stay(op: Op) -> bool:
    """For its own effects. Those of the ops inside it keep it as well."""
    for effect in effects_of(op, False):
        if effect.kind not in ("read", "allocate"):
            return True
    return isinstance(op, Symbol)


def _find_live(root: Op, passings: Sequence[_Passing], ties: Sequence[tuple[Value, Value]]) -> _Liveness:
    """`ties` are pairs of values that can only be dropped together."""
    needs: dict[Value, list[Value]] = {}
    own_operands: dict[Op, int] = {}
    for op, start, receivers in passings:
        own_operands[op] = min(start, own_operands.get(op, start))
        for position, receiver in enumerate(receivers, start):
            needs.setdefault(receiver, []).append(op.operands[position])
    for first, second in ties:
        needs.setdefault(first, []).append(second)
        needs.setdefault(second, []).append(first)
    live = _Liveness(set(), set())
    ops = [root]
    values: list[Value] = []
    for op in root.walk():
        if _must_stay(op):
            ops.append(op)
        # Nothing says how these blocks get their arguments.
        if op.successors and not (isinstance(op, Prunable) and op.block.parent.is_registered):
            values += [argument for block in op.successors for argument in block.arguments]
    while ops or values:
        while values:
            value = values.pop()
            if value not in live.values:
                live.values.add(value)
                values += needs.get(value, ())
                if (source := value.op) is not None:
                    ops.append(source)
        if ops and (op := ops.pop()) not in live.ops:
            live.ops.add(op)
            values += op.operands[: own_operands[op]] if op in own_operands else op.operands
            if op != root and (parent := op.block.parent) not in live.ops:
                ops.append(parent)
            for region in op.regions:
                for block in region.blocks:
                    last = block.last
                    ops += block.ops if isinstance(op, FixedBody) else [last] if isinstance(last, Terminator) else ()
    return live


def _without(op: Op, operands: set[int], results: set[int], stand_in: Value) -> None:
    with before(op):
        new = op.rebuild(
            [() if position in operands else value for position, value in enumerate(op.operands)],
            [() if result.index in results else result.type for result in op.results],
        )
    if isinstance(new, CallLike):
        first = len(new.operands) - len(new.call_arguments())
        new.drop_attributes({at - first for at in range(len(op.operands)) if at in operands}, results)
    new.set_location(op.location)
    for region, old in zip(new.regions, op.regions):
        region.take_blocks(old)
    kept = list(reversed(new.results))
    op.replace([stand_in if result.index in results else kept.pop() for result in op.results])


def _sweep(
    root: Op, passings: Sequence[_Passing], calls: Mapping[FunctionLike, Sequence[CallLike]], live: _Liveness
) -> None:
    operands: dict[Op, set[int]] = {}
    results: dict[Op, set[int]] = {}
    arguments: dict[Block, dict[Value, None]] = {}
    for op, start, receivers in passings:
        for position, receiver in enumerate(receivers, start):
            if op in live.ops and receiver not in live.values:
                operands.setdefault(op, set()).add(position)
                if (source := receiver.op) is None:
                    arguments.setdefault(receiver.block, {})[receiver] = None
                else:
                    results.setdefault(source, set()).add(receiver.index)
    for function, sites in calls.items():
        unused = {result.index for result in sites[0].results if result not in live.values}
        unread = {argument.index for argument in arguments.get(function.regions[0].entry, ())}
        if unused or unread:
            function.drop_from_signature(unread, unused)
            results.update({call: unused for call in sites})  # noqa: C420
    # Dead ops may use one another in a cycle, so their uses move to a stand-in until they are all gone.
    stand_in = next(block for region in root.regions for block in region.blocks).add_argument(i1)
    for op in root.walk():
        if op not in live.ops:
            if not op.is_erased:
                op.replace([stand_in] * len(op.results))
        elif op in operands or op in results:
            _without(op, operands.get(op, set()), results.get(op, set()), stand_in)
    for block, dead in arguments.items():
        block.erase_arguments(list(dead))
    stand_in.block.erase_arguments([stand_in])


def _remove_dead_values(root: Op) -> None:
    passings = [passing for op in root.walk(Prunable) for passing in _passings_of(op) if passing.receivers]
    calls = known_calls(root)
    ties = []
    for function, sites in calls.items():
        passings += [_last_operands(call, function.regions[0].arguments) for call in sites]
        passings += [_last_operands(end, sites[0].results) for end in function.returns()]
        ties += [pair for call in sites[1:] for pair in zip(sites[0].results, call.results)]
    # One operand may go to several receivers, as the initial value of a loop goes to its body and to its result.
    first: dict[tuple[Op, int], Sequence[Value]] = {}
    for op, start, receivers in passings:
        if (earlier := first.setdefault((op, start), receivers)) != receivers:
            ties += zip(earlier, receivers)
    if passings:
        _sweep(root, passings, calls, _find_live(root, passings, ties))


@define_pass("remove-dead-values", rules=[drop_short_loop])
def remove_dead_values(scope: Scope, *, canonicalize: bool = True) -> None:
    """Removes dead ops, and the dead values of loops, branches, blocks and private functions.

    With `canonicalize`, a loop that runs once or never is replaced first.
    """
    # The driver removes the ops that are plainly unused, which is all there is to do where no values are passed on.
    scope.apply([drop_short_loop] if canonicalize else [])
    for root in scope.roots:
        run_staged(_remove_dead_values, root)
