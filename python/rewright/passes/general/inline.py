"""Replaces calls by the bodies of their callees.

It works from the exported functions inward, so each op of the output is copied once however long the chain of calls.
"""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import Branch, ConstantLike, Isolated, Symbol, SymbolTable
from rewright.dialects import affine, arith, cf
from rewright.dialects.func import Call, Func, Return
from rewright.ir import Error, Op, Value, before, call_site
from rewright.passes.general._symbols import needed_by, unneeded
from rewright.rewrite import Scope, define_pass, run_staged

_TAKES_BLOCKS = ("func.func", "scf.execute_region")
_TAKES_ANY_INDEX = ("affine.yield", "affine.min", "affine.max", "affine.delinearize_index", "affine.linearize_index")


def _components(callees: dict[Func, list[Func]]) -> list[list[Func]]:
    """The groups of functions that can all reach one another, callees first. This is Tarjan's algorithm."""
    order: dict[Func, int] = {}
    lowest: dict[Func, int] = {}
    unplaced: list[Func] = []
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


def _obstacles(root: Op, max_ops: int) -> dict[Func, str]:
    """Why each function that cannot be inlined anywhere cannot."""
    functions = root.walk(Func)
    known = set(functions)
    callees = {f: [call.function for call in f.walk(Call) if call.function in known] for f in functions}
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
            elif not all(isinstance(block.last, Return | Branch) for block in function.body.blocks):
                obstacles[function] = "one of its blocks ends in an op that is neither a return nor a branch"
    return obstacles


def _affine_arguments(function: Func) -> list[int] | None:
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
            if value.block == function.body.entry:
                arguments.append(value.index)
            elif is_top_level:
                return None
        elif source.name in ("memref.dim", "tensor.dim"):
            shaped = source.operands[0]
            if shaped.op is not None or shaped.block != function.body.entry:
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
    is_harmless = op.is_pure and not op.regions and not isinstance(op, arith.Division)
    return is_harmless and all(value.type.is_index for value in op.operands)


def _obstacle_here(call: Call, has_blocks: bool, needed: Sequence[int] | None) -> str:
    holder = call.block.parent
    if has_blocks and holder.name not in _TAKES_BLOCKS:
        return f"it has several blocks, and '{holder.name}' can hold only one"
    if isinstance(holder, Isolated):
        return ""
    if needed is None or not all(
        affine.is_top_level(call.operands[n]) or _is_constant(call.operands[n]) for n in needed
    ):
        return "its affine ops would lose their symbols here"
    return ""


def _is_constant(value: Value) -> bool:
    return isinstance(value.op, ConstantLike) and value.type.is_index


def _inline(call: Call) -> Sequence[Call]:
    """Puts a copy of the callee's body in a call's place, and gives the calls in that copy."""
    with before(call):
        copy = call.function.clone()
    place = call.location
    for op in copy.walk():
        op.set_location(call_site(op.location, place))
    calls, blocks = copy.walk(Call), copy.body.blocks
    exits = [block.terminator for block in blocks if isinstance(block.terminator, Return)]
    if len(blocks) == 1:
        blocks[0].inline_before(call, call.operands)
        call.replace(exits[0].operands)
    else:
        head, arguments = call.block, call.operands
        rest = call.split_block()
        head.region.take_blocks(copy.body, head)
        call.replace([rest.add_argument(result.type) for result in call.results])
        for exit in exits:
            with before(exit):
                cf.Br(rest, exit.operands).set_location(exit.location)
        blocks[0].inline_before(copy, arguments)
    for op in [*exits, copy]:
        op.erase()
    return calls


def _inline_all(root: Op, max_ops: int) -> None:
    obstacles = _obstacles(root, max_ops)
    known = set(root.walk(Func))
    needs: dict[Func, tuple[bool, list[int] | None] | None] = {}
    pending = [root]
    reached = {root}
    while pending:
        op = pending.pop()
        # The last call goes first, so that splitting a block at each of many calls moves each op once.
        calls = list(op.walk(Call)) if isinstance(op, Func) else []
        while calls:
            call = calls.pop()
            callee = call.function
            if callee not in known or callee.is_declaration or callee.no_inline or call.no_inline:
                continue
            needs[callee] = need = needs.get(callee) or (len(callee.body.blocks) > 1, _affine_arguments(callee))
            if obstacle := obstacles.get(callee) or _obstacle_here(call, *need):
                call.remark(f"@{callee.sym_name} is not inlined: {obstacle}")
            else:
                calls += _inline(call)
        if isinstance(op, Func):
            needs[op] = None
        for other in needed_by(op, root):
            if other not in reached and root.contains(other):
                reached.add(other)
                pending.append(other)


def _erase_unused_functions(root: Op) -> None:
    others = [op for op in root.walk(Symbol) if not isinstance(op, Func) or op.is_declaration]
    for op in unneeded(root, [*others, *root.walk(SymbolTable)]):
        op.erase()


@define_pass("inline")
def inline(scope: Scope, *, default_pipeline: str = "canonicalize", max_ops: int = 100_000) -> None:
    """Replaces calls by their callees' bodies, and removes the private functions that are then unused.

    Recursive functions stay, and so do those that would grow past `max-ops` and past the size of the whole program.
    It canonicalizes before and after, unless `default-pipeline` is empty.
    """
    if default_pipeline not in ("", "canonicalize"):
        raise Error(
            f"error: the option 'default-pipeline' of 'inline' is 'canonicalize' or empty, not '{default_pipeline}'"
        )
    if default_pipeline:
        scope.apply(canonical=True)
    for root in scope.roots:
        run_staged(_inline_all, root, max_ops)
    if default_pipeline:
        scope.apply(canonical=True)
    for root in scope.roots:
        run_staged(_erase_unused_functions, root)
