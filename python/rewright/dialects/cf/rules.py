"""Canonical rules for branches."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.dialects.cf.ops import Assert, Br, CondBr, Switch, Target, Transfer, switch
from rewright.ir import Block, Value, op_class
from rewright.staging import Replacement, require, rule


@rule(canonical=True)
def drop_true_assertion(op: Assert) -> Replacement:
    """assert true does nothing."""
    require(op.arg.constant())
    return ()


@rule(canonical=True, benefit=2)
def branch_on_constant(op: CondBr | Switch) -> Replacement:
    """A branch whose successor is known goes there."""
    position = op.chosen([op.operands[0].splat])
    if position is None:
        return None
    return Br(op.successors[position], op.forwarded(position))


@rule(canonical=True)
def repeated_condition(op: CondBr) -> Replacement:
    """A block that is entered on one side of a condition does not test it again."""
    earlier = op.block.only_predecessor
    if not isinstance(earlier, CondBr) or earlier == op or earlier.condition != op.condition:
        return None
    block, values = op.targets()[0 if earlier.true_dest == op.block else 1]
    return Br(block, values)


@rule(canonical=True)
def equal_successors(op: CondBr) -> Replacement:
    """cond_br c, ^a(x), ^a(y) = br ^a(select(c, x, y))"""
    require(op.true_dest == op.false_dest)
    pairs = list(zip(op.true_dest_operands, op.false_dest_operands))
    if any(x != y for x, y in pairs):
        require(len(op.true_dest.predecessors) == 2)
    return Br(op.true_dest, [x if x == y else op_class("arith.select")(op.condition, x, y).result for x, y in pairs])


@rule(canonical=True)
def drop_default_cases(op: Switch) -> Replacement:
    """A switch needs no case that does what its default does, or that an earlier case hides."""
    targets = op.targets()
    first: dict[int, Target] = {}
    for case, target in zip(op.cases, targets[1:]):
        first.setdefault(case, target)
    cases = [case for case, target in first.items() if target != targets[0]]
    require(len(cases) < len(op.cases))
    return switch(op.flag, cases, [targets[0], *[first[case] for case in cases]], op.attributes)


def _can_merge(op: Br) -> bool:
    dest = op.dest
    return dest != op.block and dest.only_predecessor == op and all(value.block != dest for value in op.dest_operands)


@rule(canonical=True)
def merge_blocks(op: Br) -> Replacement:
    """A block that only one plain branch leads to joins the block of that branch."""
    require(_can_merge(op))
    # Starting at the head of a chain of such blocks moves each op only once.
    block = op.block
    earlier = block.only_predecessor
    require(not isinstance(earlier, Br) or not _can_merge(earlier))
    while isinstance(branch := block.terminator, Br) and _can_merge(branch):
        branch.dest.inline_before(branch, branch.dest_operands)
        branch.erase()
    return None


def _passes_through(block: Block) -> bool:
    """Whether a block only hands its arguments on."""
    only = block.first
    return isinstance(only, Br) and all(user == only for argument in block.arguments for user in argument.users)


def _beyond(block: Block, values: Sequence[Value]) -> Target:
    """Where a block that passes through leads, when it is entered with these values."""
    given = dict(zip(block.arguments, values))
    onward = block.terminator
    return onward.successors[0], [given.get(value, value) for value in onward.operands]


@rule(canonical=True)
def skip_empty_blocks(op: Transfer) -> Replacement:
    """A branch to a block that only branches again goes straight to the end of that path."""
    require(any(isinstance(block.first, Br) for block in op.successors))
    targets, changed = op.targets(), False
    for position, (start, values) in enumerate(targets):
        path: list[Block] = []
        seen = {op.block}
        block = start
        while block not in seen and _passes_through(block):
            path.append(block)
            seen.add(block)
            block = block.terminator.successors[0]
        if not path or block in path or (block == op.block and _passes_through(block)):
            continue
        # Shortening the whole path spares the other branches into it the same walk.
        for step in reversed(path[:-1]):
            branch = step.terminator
            assert isinstance(branch, Br)
            branch.set_targets([_beyond(branch.dest, branch.dest_operands)])
        targets[position], changed = _beyond(start, values), True
    if changed:
        op.set_targets(targets)
    return None


@rule(canonical=True)
def drop_unused_arguments(op: Br | CondBr) -> Replacement:
    """Branches do not pass a value that their successor never uses."""
    for block in op.successors:
        used = [argument.is_used for argument in block.arguments]
        if all(used):
            continue
        branches = [branch for branch in block.predecessors if isinstance(branch, Transfer)]
        if len(branches) < len(block.predecessors):
            continue
        for branch in {branch: None for branch in branches}:  # noqa: C420
            targets = branch.targets()
            for position, (successor, values) in enumerate(targets):
                if successor == block:
                    targets[position] = (block, [value for value, needed in zip(values, used) if needed])
            branch.set_targets(targets)
        for position in reversed(range(len(used))):
            if not used[position]:
                block.erase_argument(position)
    return None
