"""Canonical rules for branches."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.dialects._carried import dead_arguments, erase_users
from rewright.dialects.cf.ops import Assert, Br, CondBr, Switch, Target, Transfer, switch
from rewright.ir import Block, Op, Value, before, number, op_class
from rewright.staging import Replacement, require, rule

_LONG_BLOCK = 32
_LONGEST_RECURRENCE = 64


@rule(canonical=True)
def drop_true_assertion(op: Assert) -> Replacement:
    """assert true does nothing."""
    require(op.arg.constant())
    return ()


def _jump(op: Transfer, position: int) -> None:
    """Replaces a branch by one to a single successor.

    Blocks that nothing leads to any more lose their own edges at once. The driver erases them only between
    rounds, and a round for each branch of a chain that folds link by link would take quadratic time.
    """
    Br(op.successors[position], op.forwarded(position))
    home, stranded = op.block, list(op.successors)
    op.erase()
    while stranded:
        block = stranded.pop()
        branch = block.terminator
        if block != home and isinstance(branch, Transfer) and not block.has_predecessors:
            stranded += branch.successors
            with before(branch):
                Br(block, block.arguments)
            branch.erase()


@rule(canonical=True, benefit=2)
def branch_on_constant(op: CondBr) -> Replacement:
    """A branch on a constant goes to the successor that it chooses."""
    _jump(op, 0 if op.condition.constant() else 1)
    return None


@rule(canonical=True, benefit=2)
def switch_on_constant(op: Switch) -> Replacement:
    """A switch whose successor is known goes there."""
    position = op.chosen([op.flag.splat])
    if position is not None:
        _jump(op, position)
    return None


@rule(canonical=True)
def repeated_condition(op: CondBr) -> Replacement:
    """A block that is entered on one side of a condition does not test it again."""
    earlier = op.block.only_predecessor
    if not isinstance(earlier, CondBr) or earlier == op or earlier.condition != op.condition:
        return None
    _jump(op, 0 if earlier.true_dest == op.block else 1)
    return None


@rule(canonical=True)
def equal_successors(op: CondBr) -> Replacement:
    """cond_br c, ^a(x), ^a(y) = br ^a(select(c, x, y))"""
    require(op.true_dest == op.false_dest)
    pairs = list(zip(op.true_dest_operands, op.false_dest_operands))
    if any(x != y for x, y in pairs):
        require(len(op.true_dest.predecessors) == 2)
    return Br(op.true_dest, [x if x == y else op_class("arith.select")(op.condition, x, y).result for x, y in pairs])


@rule(canonical=True, benefit=0)
def one_case(op: Switch) -> Replacement:
    """switch x [default: ^a(y), k: ^a(z)] = cond_br x == k, ^a(z), ^a(y), which then selects"""
    require(len(op.cases) == 1 and op.flag.type.is_signless)
    (block, otherwise), (case_block, values) = op.targets()
    require(block == case_block)
    case = op_class("arith.constant")(number(op.cases[0], op.flag.type))
    return CondBr(op_class("arith.cmpi")("eq", op.flag, case), block, values, block, otherwise)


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


def _is_only_way_in(op: Br) -> bool:
    return op.dest != op.block and op.dest.only_predecessor == op


def _feeds_back(op: Br) -> bool:
    """Whether a branch passes values that come from its successor, as in a loop that is no longer entered.

    Merging the two blocks would make an op depend on itself.
    """
    if not op.operands or op.block == op.block.region.entry:
        return False
    values = list(op.dest_operands)
    dest, most = op.dest, _LONGEST_RECURRENCE + len(values)
    for value in values:
        if value.block == dest:
            return True
        if len(values) < most and (source := value.op) is not None:
            values.extend(source.operands)  # The loop goes on to these.
    return False


def _is_far_longer(block: Block, other: Block) -> bool:
    """Takes time in proportion to the shorter of the two."""
    ahead, behind, lead = block.first, other.first, 0
    while ahead is not None and lead < _LONG_BLOCK:
        ahead = ahead.next
        if behind is None:
            lead += 1
        else:
            behind = behind.next
    return ahead is not None


def _sink_into_successor(op: Br, earlier: Transfer) -> Block:
    """Merges two blocks by moving the ops of the first, whose one predecessor is `earlier`."""
    block, dest = op.block, op.dest
    for argument, value in zip(dest.arguments, op.dest_operands):
        argument.replace_uses(value)
    dest.erase_arguments(dest.arguments)
    op.erase()
    arguments = [dest.add_argument(argument.type) for argument in block.arguments]
    earlier.set_targets([(dest if target == block else target, values) for target, values in earlier.targets()])
    block.inline_before(dest.first or dest.terminator, arguments)
    return dest


@rule(canonical=True)
def merge_blocks(op: Br) -> Replacement:
    """A block that only one plain branch leads to joins the block of that branch."""
    require(_is_only_way_in(op))
    # Starting at the head of a chain of such blocks, and leaving long blocks in place, keeps this linear.
    block = op.block
    earlier = block.only_predecessor
    require(not isinstance(earlier, Br) or not _is_only_way_in(earlier))
    while isinstance(branch := block.terminator, Br) and _is_only_way_in(branch) and not _feeds_back(branch):
        if isinstance(earlier, Br | CondBr) and _is_far_longer(branch.dest, block):
            block = _sink_into_successor(branch, earlier)
        else:
            branch.dest.inline_before(branch, branch.dest_operands)
            branch.erase()
    return None


def _passes_through(block: Block) -> bool:
    """Whether a block only hands its arguments on."""
    only = block.first
    if not isinstance(only, Br):
        return False
    return not block.arguments or all(user == only for argument in block.arguments for user in argument.users)


def _beyond(block: Block, values: Sequence[Value]) -> Target:
    """Where a block that passes through leads, when it is entered with these values."""
    onward = block.terminator
    if not values:
        return onward.successors[0], onward.operands
    given = dict(zip(block.arguments, values))
    return onward.successors[0], [given.get(value, value) for value in onward.operands]


def _is_shortcut(start: Block, home: Block) -> bool:
    """Whether a branch in `home` can go beyond a block. If so, that block now leads straight to the end of its path."""
    if start == home or not _passes_through(start):
        return False
    block = start.terminator.successors[0]
    if not isinstance(block.first, Br):
        return True
    path, seen = [start], {home, start}
    while block not in seen and _passes_through(block):
        path.append(block)
        seen.add(block)
        block = block.terminator.successors[0]
    if block in seen and _passes_through(block):
        return False
    # Shortening the whole path spares the other branches into it the same walk.
    for step in reversed(path[:-1]):
        branch = step.terminator
        assert isinstance(branch, Br)
        branch.set_targets([_beyond(branch.dest, branch.dest_operands)])
    return True


@rule(canonical=True)
def skip_empty_blocks(op: Transfer) -> Replacement:
    """A branch to a block that only branches again goes straight to the end of that path."""
    for block in op.successors:
        if isinstance(block.first, Br):
            break
    else:
        return None
    home, targets = op.block, op.targets()
    shorter = [_beyond(*target) if _is_shortcut(target[0], home) else target for target in targets]
    require(shorter != targets)
    op.set_targets(shorter)
    return None


@rule(canonical=True)
def drop_unused_arguments(op: Br | CondBr, simplify_regions: bool = True) -> Replacement:
    """Branches do not pass a value that their successor never uses."""
    require(simplify_regions)
    for block in op.successors:
        for argument in block.arguments:
            if not argument.is_used:
                _drop_dead_arguments(block)
                break
    return None


def _drop_dead_arguments(block: Block) -> None:
    distinct = {branch: None for branch in block.predecessors}  # noqa: C420
    branches = {branch: branch.targets() for branch in distinct if isinstance(branch, Transfer)}
    if len(branches) < len(distinct):
        return
    arguments = block.arguments
    receivers: dict[tuple[Op, int], Value] = {}
    for branch, targets in branches.items():
        start = len(branch.operands) - sum([len(values) for _, values in targets])
        for successor, values in targets:
            if successor == block:
                receivers.update({(branch, start + argument.index): argument for argument in arguments})
            start += len(values)
    dead = dead_arguments(arguments, receivers)
    kept = [argument.index for argument in arguments if argument not in dead]
    for branch, targets in branches.items():
        branch.set_targets([(to, [values[at] for at in kept] if to == block else values) for to, values in targets])
    doomed = [argument for argument in arguments if argument in dead]
    for argument in doomed:
        erase_users(argument)
    block.erase_arguments(doomed)
