"""Replaces calls by the bodies of their callees.

It works from the exported functions inward, so each op of the output is copied once however long the chain of calls.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rewright.define import (
    Branch,
    CallLike,
    ConstantLike,
    FunctionLike,
    Graph,
    Isolated,
    ReturnLike,
    Symbol,
    SymbolTable,
)
from rewright.dialects import affine, arith
from rewright.ir import Diagnostic, Error, Op, Value, at_start, before, call_site, function_type
from rewright.passes.general import _frames
from rewright.passes.general._symbols import needed_by, unneeded
from rewright.rewrite import Scope, define_pass, run_staged

_TAKES_ANY_INDEX = ("affine.yield", "affine.min", "affine.max", "affine.delinearize_index", "affine.linearize_index")
_INDEX_DIVISIONS = ("index.div", "index.ceildiv", "index.floordiv", "index.rem")
_DEEPEST_TOSA = 6
"""The most regions around an op that `--tosa-validate` accepts."""


class _Needs(NamedTuple):
    """What a function's body asks of the place that it is copied to."""

    has_blocks: bool
    placed: Sequence[tuple[str, Sequence[str]]]
    """The name of each of its ops that only certain ops may hold, with their names."""
    symbols: Sequence[int] | None
    stack_bytes: int | None
    """None if it has no `alloca`."""
    can_hoist: bool
    tosa_depth: int


def _components(callees: dict[FunctionLike, list[FunctionLike]]) -> list[list[FunctionLike]]:
    """The groups of functions that can all reach one another, callees first. This is Tarjan's algorithm."""
    order: dict[FunctionLike, int] = {}
    lowest: dict[FunctionLike, int] = {}
    unplaced: list[FunctionLike] = []
    components = []
    path = [(function, 0) for function in callees]
    while path:
        function, visited = path.pop()
        if visited == 0:
            if function in order:
                continue
            order[function] = len(order)
            lowest[function] = order[function]
            unplaced.append(function)
        else:
            lowest[function] = min(lowest[function], lowest[callees[function][visited - 1]])
        if visited < len(callees[function]):
            path += [(function, visited + 1), (callees[function][visited], 0)]
        elif lowest[function] == order[function]:
            component = [unplaced.pop()]
            while component[-1] != function:
                component.append(unplaced.pop())
            for member in component:
                lowest[member] = len(callees)
            components.append(component)
    return components


def _callees(function: Op) -> list[FunctionLike]:
    return [callee for call in function.walk(CallLike) if (callee := call.called_function()) is not None]


def _obstacles(root: Op, max_ops: int) -> dict[FunctionLike, str]:
    """Why each function that cannot be inlined anywhere cannot."""
    functions = root.walk(FunctionLike)
    known = set(functions)
    callees = {f: [callee for callee in _callees(f) if callee in known] for f in functions}
    sizes = {function: len(function.walk()) for function in functions}
    limit = max(max_ops, sum(sizes.values()))
    obstacles = {}
    for component in _components(callees):
        for function in component:
            sizes[function] += sum(sizes[callee] for callee in callees[function] if callee not in obstacles)
            if len(component) > 1 or function in callees[function]:
                obstacles[function] = "it is recursive"
            elif sizes[function] > limit:
                obstacles[function] = f"it would grow past {limit} ops; the option max-ops raises that limit"
            elif not all(isinstance(block.last, ReturnLike | Branch) for block in function.regions[0].blocks):
                obstacles[function] = "one of its blocks ends in an op that is neither a return nor a branch"
            elif len(function.regions[0].blocks) > 1 and not function.can_jump():
                obstacles[function] = f"it has several blocks, and '{function.name}' has no `jump`"
    return obstacles


def _affine_arguments(function: FunctionLike) -> list[int] | None:
    """The arguments that affine ops need as symbols. None if they need other values that only a function can fix."""
    pending: list[Value] = []
    for op in function.walk():
        if isinstance(op, affine.For):
            pending += [*op.lower_bound_operands, *op.upper_bound_operands]
        elif op.name.startswith("affine.") and op.name not in _TAKES_ANY_INDEX:
            stored = 1 if isinstance(op, affine.Store) else op.map.dims if isinstance(op, affine.Apply) else 0
            pending += [value for value in op.operands[stored:] if value.type.is_index]
    seen = set(pending)
    arguments = []
    while pending:
        value = pending.pop()
        source, is_top_level = value.op, value.block.parent == function
        if source is None:
            if value.block == function.regions[0].entry:
                arguments.append(value.index)
            elif is_top_level:
                return None
        elif source.name in ("memref.dim", "tensor.dim"):
            shaped = source.operands[0]
            if shaped.op is not None or shaped.block != function.regions[0].entry:
                return None
            arguments.append(shaped.index)
        elif is_top_level and not _stays_a_symbol(source):
            return None
        else:
            fresh = [operand for operand in source.operands if operand not in seen]
            seen.update(fresh)
            pending += fresh
    return arguments


def _stays_a_symbol(op: Op) -> bool:
    """Whether an op on symbols gives a symbol even inside a loop."""
    divides = isinstance(op, arith.Division) or op.name.startswith(_INDEX_DIVISIONS)
    return op.is_pure and not op.regions and not divides and all(value.type.is_index for value in op.operands)


def _depth(op: Op) -> int:
    """How many regions lie between an op and its function."""
    depth = 0
    while not isinstance(op.block.parent, Isolated):
        op, depth = op.block.parent, depth + 1
    return depth


def _needs(function: FunctionLike) -> _Needs:
    allocas = _frames.allocas(function)
    nests = [op for op in function.walk() if op.regions and op.name.startswith("tosa.")]
    blocks = function.regions[0].blocks
    ops = [op for block in blocks for op in block.ops if op.parents and not isinstance(op, ReturnLike)]
    return _Needs(
        len(blocks) > 1,
        list({op.name: op.parents for op in ops}.items()),
        _affine_arguments(function),
        sum([_frames.stack_bytes(op) for op in allocas]) if allocas else None,
        all(_frames.can_hoist(op) for op in allocas),
        max([_depth(op) + 1 for op in nests], default=0),
    )


def _stack_obstacle(call: CallLike, needs: _Needs, gained: dict[Op, int]) -> str:
    """Counts the callee's stack memory to the caller, if there is no obstacle."""
    if needs.stack_bytes is None:
        return ""
    if not _frames.runs_at_most_once(call) and not (needs.can_hoist and _frames.is_sequential(call)):
        return "its stack memory would be taken again on each trip of a loop"
    frame = _frames.frame_of(call)
    total = gained.get(frame, 0) + needs.stack_bytes
    if total > _frames.LARGEST_GAIN:
        return f"the caller's stack frame would gain more than {_frames.LARGEST_GAIN} bytes"
    gained[frame] = total
    return ""


def _obstacle_here(call: CallLike, callee: FunctionLike, needs: _Needs) -> str:
    holder, needed = call.block.parent, needs.symbols
    if callee.parent != _frames.frame_of(call).parent:
        return "it is in another symbol table"
    if callee.signature() != function_type([v.type for v in call.call_arguments()], [v.type for v in call.results]):
        return "the call's types are not its own"
    if isinstance(holder, Graph):
        return f"'{holder.name}' would not keep its ops in order"
    if any(_frames.is_used_early(value, call) for value in call.operands):
        return "one of its arguments is defined after the call"
    for name, parents in needs.placed:
        if holder.name not in parents:
            return f"its '{name}' cannot stand in '{holder.name}'"
    if needs.has_blocks and not call.block.region.allows_branches:
        return f"it has several blocks, and '{holder.name}' can hold only one"
    if needs.tosa_depth and not isinstance(holder, Isolated) and needs.tosa_depth + _depth(call) > _DEEPEST_TOSA:
        return f"TOSA allows only {_DEEPEST_TOSA} nested regions"
    if isinstance(holder, Isolated):
        return ""
    arguments = call.call_arguments()
    if needed is None or not all(affine.is_top_level(arguments[n]) or _is_constant(arguments[n]) for n in needed):
        return "its affine ops would lose their symbols here"
    return ""


def _is_constant(value: Value) -> bool:
    return isinstance(value.op, ConstantLike) and value.type.is_index


def _inline(call: CallLike, callee: FunctionLike, needs: _Needs) -> Sequence[CallLike]:
    """Puts a copy of the callee's body in a call's place, and gives the calls in that copy."""
    with before(call):
        copy = callee.clone()
    place = call.location
    for op in copy.walk():
        op.set_location(call_site(op.location, place))
    if needs.stack_bytes is not None and not _frames.runs_at_most_once(call):
        for alloca in reversed(_frames.allocas(copy)):
            alloca.move_to(at_start(_frames.frame_of(call).regions[0].entry))
    calls, blocks, exits, arguments = copy.walk(CallLike), copy.regions[0].blocks, copy.returns(), call.call_arguments()
    if len(blocks) == 1:
        blocks[0].inline_before(call, arguments)
        call.replace(exits[0].operands)
    else:
        head = call.block
        rest = call.split_block()
        head.region.take_blocks(copy.regions[0], head)
        call.replace([rest.add_argument(result.type) for result in call.results])
        for exit in exits:
            with before(exit):
                callee.jump(rest, exit.operands).set_location(exit.location)
        blocks[0].inline_before(copy, arguments)
    for op in [*exits, copy]:
        op.erase()
    return calls


def _name(function: FunctionLike) -> str:
    name = function.attribute("sym_name")
    return "" if name is None else str(name.value)


def _threshold_obstacle(callee: FunctionLike, caller_ops: int, threshold: int) -> str:
    if threshold == 0 or (threshold > 0 and (len(callee.walk()) + 1) * 100 // caller_ops > threshold):
        return f"its size is past the inlining-threshold, which is {threshold}% of its caller's"
    return ""


def _inline_all(root: Op, max_ops: int, threshold: int) -> bool:
    """Returns whether it inlined anything."""
    if not _callees(root):
        return False
    is_changed = False
    obstacles = _obstacles(root, max_ops)
    known = set(root.walk(FunctionLike))
    needs: dict[FunctionLike, _Needs | None] = {}
    gained: dict[Op, int] = {}
    pending = [root]
    reached = {root}
    while pending:
        op = pending.pop()
        # The last call goes first, so that splitting a block at each of many calls moves each op once.
        calls = list(op.walk(CallLike)) if isinstance(op, FunctionLike) else []
        size = len(op.walk()) + 1 if calls and threshold > 0 else 1
        while calls:
            call = calls.pop()
            callee = call.called_function()
            if callee is None or callee not in known or callee.is_declaration:
                continue
            if not (callee.can_inline() and call.can_inline()):
                continue
            needs[callee] = need = needs.get(callee) or _needs(callee)
            obstacle = obstacles.get(callee) or _threshold_obstacle(callee, size, threshold)
            if obstacle := obstacle or _obstacle_here(call, callee, need) or _stack_obstacle(call, need, gained):
                call.remark(f"@{_name(callee)} is not inlined: {obstacle}")
            else:
                calls += _inline(call, callee, need)
                is_changed = True
        if isinstance(op, FunctionLike):
            needs[op] = None
        for other in needed_by(op, root):
            if other not in reached and root.contains(other):
                reached.add(other)
                pending.append(other)
    return is_changed


def _erase_unused_functions(root: Op) -> None:
    others = [op for op in root.walk(Symbol) if not isinstance(op, FunctionLike) or op.is_declaration]
    for op in unneeded(root, [*others, *root.walk(SymbolTable)]):
        op.erase()


def _count_indirect_calls(scope: Scope) -> int:
    return len([call for call in scope.walk(CallLike) if call.called_function() is None])


@define_pass("inline")
def inline(
    scope: Scope,
    *,
    default_pipeline: str = "canonicalize",
    max_ops: int = 100_000,
    inlining_threshold: int = -1,
    max_iterations: int = 4,
    op_pipelines: str = "",
) -> None:
    """Replaces calls by their callees' bodies, and removes the private functions that are then unused.

    Recursive functions stay, and so do those that would grow past `max-ops` and past the size of the whole program.
    It canonicalizes before and after, unless `default-pipeline` is empty. If that makes indirect calls direct, it goes
    on, for `max-iterations` rounds in all. With `inlining-threshold`, a callee may have only that percentage of its
    caller's ops.
    """
    if default_pipeline not in ("", "canonicalize"):
        wanted = "'canonicalize' or empty"
        raise Error(Diagnostic(f"the option 'default-pipeline' of 'inline' is {wanted}, not '{default_pipeline}'"))
    kind, _, pipeline = op_pipelines.partition("(")
    if op_pipelines and ("." not in kind or pipeline not in (")", "canonicalize)")):
        wanted = "empty, or the name of a function op with '(canonicalize)' or '()'"
        raise Error(Diagnostic(f"the option 'op-pipelines' of 'inline' is {wanted}, not '{op_pipelines}'"))
    simplifies = pipeline != ")" if op_pipelines else bool(default_pipeline)
    if simplifies:
        scope.apply(canonical=True)
    for _ in range(max(max_iterations, 1)):
        if not [root for root in scope.roots if run_staged(_inline_all, root, max_ops, inlining_threshold)]:
            break
        indirect = _count_indirect_calls(scope)
        # Even without a pipeline, an op that an argument has made invalid is repaired.
        scope.apply(canonical=simplifies, tidy=simplifies)
        if not indirect or _count_indirect_calls(scope) == indirect:
            break
    for root in scope.roots:
        run_staged(_erase_unused_functions, root)
