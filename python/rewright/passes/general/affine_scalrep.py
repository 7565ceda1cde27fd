"""Keeps values out of memory where the program does not need them there."""

from __future__ import annotations

from rewright.define import Allocates, LoadLike, Speculatable, StoreLike, Terminator, ViewLike, Writes, effects_of
from rewright.ir import Op, Value
from rewright.passes.general._accesses import Accesses, undisturbed
from rewright.rewrite import Scope, define_pass

_MOST_ROUNDS = 4
"""A forwarded index or buffer can show that more addresses are equal, which the next round sees."""


@define_pass("affine-scalrep")
def affine_scalrep(scope: Scope) -> None:
    """Forwards stores to loads, and removes repeated loads, overwritten stores and buffers that are only written."""
    if scope.each(_replace_scalars):
        scope.apply(tidy=False)


def _replace_scalars(unit: Op) -> bool | None:
    """True if an op may need repair, since it now has a constant or a counter as an operand."""
    needs_repair = None
    for _ in range(_MOST_ROUNDS):
        accesses = Accesses()
        accesses.scan(unit)
        # For each load that is not needed, the store or the load that has its value.
        sources: dict[int, int] = {}
        for pair in undisturbed(accesses, accesses.reloads, ("write", "free"), ()):
            sources[pair.later] = sources.get(pair.earlier, pair.earlier)
        overwritten = undisturbed(accesses, accesses.overwrites, ("read",), sources)
        has_new_addresses = False
        for load, source in sources.items():
            op = accesses.ops[source]
            value = op.stored_value() if isinstance(op, StoreLike) else op.result
            accesses.ops[load].replace(value)
            has_new_addresses = has_new_addresses or value.type.is_index or value.type.is_memref
            needs_repair = needs_repair or value.type.is_index or value.literal is not None or None
        for pair in overwritten:
            accesses.ops[pair.earlier].erase()
        if not has_new_addresses:
            break
    # Later buffers go first, since the copies into them may be all that reads the earlier ones.
    for allocation in reversed([op for op in accesses.ops if not op.is_erased and isinstance(op, Allocates)]):
        for op in _unread_allocation(allocation):
            op.erase()
    return needs_repair


def _unread_allocation(op: Allocates) -> list[Op]:
    """The op with its views and their users, users first, if nothing in its memory ever shows elsewhere."""
    if len(op.results) != 1 or op.regions or isinstance(op, Writes) or not op.new_buffers():
        return []
    views: list[Op] = [op]
    users: dict[Op, None] = {}
    for view in views:
        for user, position in view.result.uses:
            if isinstance(user, ViewLike) and user.is_pure and len(user.results) == 1:
                if user.viewed(user.result) != view.result or user.operands.index(view.result) != position:
                    return []
                views.append(user)
            elif isinstance(user, LoadLike) and user.result.is_used:
                return []
            else:
                users[user] = None
    buffers = {view.result for view in views}
    for user in users:
        if not _only_changes(user, buffers):
            return []
    return [*users, *reversed(views)]


def _only_changes(op: Op, buffers: set[Value]) -> bool:
    """Whether an op works on the buffers, and would not be missed if they were not."""
    if isinstance(op, Terminator) or (op.regions and not isinstance(op, Speculatable)):
        return False
    effects = effects_of(op, nested=False)
    for kind, buffer in effects:
        if kind != "read" and buffer not in buffers:
            return False
    is_plain = bool(effects) and all(inner.is_pure for inner in op.walk())
    return is_plain and not any(result.is_used for result in op.results)
