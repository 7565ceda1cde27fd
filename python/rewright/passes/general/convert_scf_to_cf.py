"""Lowers structured control flow to branches.

In each rule the op is a cursor. `op.split_block()` starts a new block with it, and what is built or inlined before it
fills that block. At the end it stands in the last of them, where it is replaced.
"""

from __future__ import annotations

from collections.abc import Sequence

from rewright.dialects import arith, cf, scf
from rewright.ir import Block, Op, Region, Value, at_end, before, dense, i64, index, vector_type
from rewright.rewrite import Scope, convert, define_pass
from rewright.staging import Replacement, require, rule


def _can_branch(op: Op) -> bool:
    region = op.block.region
    # An op of an unknown dialect may need a single block, but a function does not.
    return op.next is not None and (region.allows_branches or _is_unknown_function(region.parent))


def _is_unknown_function(op: Op) -> bool:
    return not op.is_registered and op.attribute("function_type") is not None


def _split_after(op: Op) -> Block:
    """A guard: makes an op the last of its block, and gives the block in which the program goes on."""
    require(_can_branch(op))
    assert op.next is not None
    return op.next.split_block()


def _receive(block: Block, values: Sequence[Value]) -> list[Value]:
    return [block.add_argument(value.type) for value in values]


def _end(block: Block, branch: Op) -> None:
    """Branches are built at the cursor, where they get the place of the op in the source."""
    branch.move_to(at_end(block))


def _annotate(new: Op, loop: Op) -> None:
    """LLVM looks for a loop's annotations on the branch that goes back."""
    for name, value in loop.attributes.value.items():
        if str(value).startswith("#llvm."):
            new.set_attribute(name, value)


def _arm(op: Op, region: Region, after: Block) -> Block:
    """The block that runs a region and goes on with what it yields."""
    if region.is_empty:
        return after
    block = op.split_block()
    cf.Br(after, region.inline_before(op))
    return block


@rule
def lower_for(op: scf.For) -> Replacement:
    """A header tests the counter, and the body steps it and branches back."""
    head, after = op.block, _split_after(op)
    header = op.split_block()
    counter, *carried = _receive(header, op.body.arguments)
    runs = arith.CmpI("ult" if op.unsigned_cmp else "slt", counter, op.upper_bound)
    body = op.split_block()
    _end(head, cf.Br(header, [op.lower_bound, *op.init_args]))
    _end(header, cf.CondBr(runs, body, (), after, ()))
    yielded = op.body.inline_before(op, [counter, *carried])
    _annotate(cf.Br(header, [arith.AddI(counter, op.step), *yielded]), op)
    return carried


@rule
def lower_while(op: scf.While) -> Replacement:
    """The first region tests the condition, and the second branches back. One that only yields needs no block."""
    head, after = op.block, _split_after(op)
    header = op.split_block()
    _end(head, cf.Br(header, op.inits))
    runs, *passed = op.before.inline_before(op, _receive(header, op.inits))
    if op.after.entry.first == op.after.entry.last:
        back: Op = cf.CondBr(runs, header, op.after.inline_before(op, passed), after, ())
    else:
        body = op.split_block()
        _end(header, cf.CondBr(runs, body, (), after, ()))
        back = cf.Br(header, op.after.inline_before(op, passed))
    _annotate(back, op)
    return passed


@rule
def lower_if(op: scf.If) -> Replacement:
    """Each region becomes a block that passes its results to what follows."""
    head, after = op.block, _split_after(op)
    then, otherwise = [_arm(op, region, after) for region in op.regions]
    _end(head, cf.CondBr(op.condition, then, (), otherwise, ()))
    return _receive(after, op.results)


@rule
def lower_switch(op: scf.IndexSwitch) -> Replacement:
    """The switch is on all 64 bits of the index."""
    head, after = op.block, _split_after(op)
    flag, cases = arith.IndexCast(op.arg, type=i64), op.cases
    blocks = [_arm(op, region, after) for region in op.case_regions]
    default = _arm(op, op.default_region, after)
    keys = dense(cases, vector_type([len(cases)], i64)) if cases else None
    _end(head, cf.Switch(flag, default, (), keys, blocks, (), [0 for _ in cases]))
    return _receive(after, op.results)


@rule
def lower_execute_region(op: scf.ExecuteRegion) -> Replacement:
    """The blocks of the region join those around it, and each yield becomes a branch to what follows."""
    head, after, blocks = op.block, _split_after(op), op.body.blocks
    head.region.take_blocks(op.body, head)
    cf.Br(blocks[0], ())
    for block in blocks:
        if isinstance(end := block.terminator, scf.Yield):
            with before(end):
                end.replace(cf.Br(after, end.operands))
    return _receive(after, op.results)


@rule
def lower_grid(op: scf.Parallel | scf.Forall) -> Replacement:
    """A parallel loop is a nest of `scf.for`, whose innermost body applies the reductions."""
    require(_can_branch(op) and (isinstance(op, scf.Parallel) or not op.results))
    ranges = [[x if isinstance(x, Value) else arith.constant(x, index) for x in bounds] for bounds in op.ranges()]
    totals = op.init_vals if isinstance(op, scf.Parallel) else ()
    types, end = [value.type for value in totals], op.body.entry.terminator
    cursor: Op = op
    counters = []
    loops: list[scf.For] = []
    for first, limit, step in ranges:
        with before(cursor):
            loops.append(scf.For(first, limit, step, totals, type=types))
        if cursor != op:
            cursor.set("operands", loops[-1].results)
        counter, *carried = loops[-1].body.add_block([index, *types]).arguments
        counters.append(counter)
        totals = tuple(carried)
        with at_end(loops[-1].body.entry):
            cursor = scf.Yield(totals)
    op.body.entry.inline_before(cursor, counters)
    if loops:
        reductions = zip(end.regions, totals, end.operands)
        cursor.set("operands", [region.inline_before(cursor, [total, part])[0] for region, total, part in reductions])
        _annotate(loops[-1], op)
    end.erase()
    return loops[0].results if loops else ()


RULES = (lower_for, lower_while, lower_if, lower_switch, lower_execute_region, lower_grid)
_STRUCTURED = (scf.For, scf.While, scf.If, scf.IndexSwitch, scf.ExecuteRegion, scf.Parallel, scf.Forall)


def _obstacle(op: Op) -> bool | str:
    """Why an op is still there. Of those inside one another, only the outermost is blamed."""
    if not isinstance(op, _STRUCTURED):
        return False
    if isinstance(op, scf.Forall) and op.results:
        return "it works on tensors, so it must be bufferized first"
    holder = op.block.parent
    if isinstance(holder, _STRUCTURED):
        return False
    if not holder.is_registered:
        op.remark(f"not lowered: it is not known whether the region of '{holder.name}' can hold branches")
        return False
    reason = f"the region of '{holder.name}' around it cannot hold branches"
    if isinstance(op, scf.ExecuteRegion):
        # That is what this op is for.
        op.remark(f"not lowered: {reason}")
        return False
    return f"{reason}, so that op must be lowered first"


@define_pass("convert-scf-to-cf", rules=RULES)
def convert_scf_to_cf(scope: Scope) -> None:
    """Lowers the loops and conditionals of scf to blocks and the branches of cf."""
    convert(scope, RULES, illegal=_obstacle)
