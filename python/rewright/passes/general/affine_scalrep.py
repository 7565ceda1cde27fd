"""Keeps values out of memory where the program does not need them there."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from rewright.define import (
    Allocates,
    LoadLike,
    Speculatable,
    StoreLike,
    SymbolTable,
    Terminator,
    ViewLike,
    Writes,
    effects_of,
)
from rewright.ir import Op, Type, Value, index
from rewright.passes.general._accesses import Accesses, undisturbed
from rewright.passes.general._frames import is_used_early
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
    needs_repair = False
    for _ in range(_MOST_ROUNDS):
        types, has_constant = _remove_accesses(unit)
        needs_repair = needs_repair or has_constant or index in types
        if not any(type.is_index or type.is_memref for type in types):
            break
    # A module's functions have had their turn. Later buffers go first, since copies into them read the earlier ones.
    targets: dict[Op, Sequence[Value] | None] = {}
    for allocation in () if isinstance(unit, SymbolTable) else reversed(unit.walk(Allocates)):
        _erase_if_unread(allocation, targets)
    return needs_repair or None


def _remove_accesses(unit: Op) -> tuple[set[Type], bool]:
    """Removes needless loads and stores. Gives the types of the loads, and whether a constant replaced one."""
    accesses = Accesses()
    accesses.scan(unit)
    sources: dict[int, int] = {}
    for pair in undisturbed(accesses, accesses.reloads, ("write", "free"), ()):
        sources[pair.later] = sources.get(pair.earlier, pair.earlier)
    overwritten = undisturbed(accesses, accesses.overwrites, ("read",), sources)
    types: set[Type] = set()
    has_constant = False
    for load, source in sources.items():
        op = accesses.ops[source]
        value = op.stored_value() if isinstance(op, StoreLike) else op.result
        if isinstance(op, StoreLike) and is_used_early(value, op):
            return types, has_constant
        accesses.ops[load].replace(value)
        types.add(value.type)
        has_constant = has_constant or value.literal is not None
    for pair in overwritten:
        accesses.ops[pair.earlier].erase()
    return types, has_constant


def _erase_if_unread(allocation: Allocates, targets: dict[Op, Sequence[Value] | None]) -> None:
    """Erases it with its views and their users, if nothing in its memory ever shows elsewhere.

    `targets` remembers what each user writes, or None if it has to stay.
    """
    if len(allocation.results) != 1 or allocation.regions or isinstance(allocation, Writes):
        return
    buffers = list(allocation.new_buffers())
    users: dict[Op, None] = {}
    for buffer in buffers:
        for user in buffer.users:
            if isinstance(user, LoadLike) and user.result.is_used:
                return
            if isinstance(user, ViewLike) and user.is_pure and len(user.results) == 1:
                if user.viewed(user.result) != buffer or user.operands.count(buffer) > 1:
                    return
                buffers.append(user.result)
            else:
                users[user] = None
    own = set(buffers)
    for user in users:
        if user not in targets:
            targets[user] = (user.written_buffers() or ()) if isinstance(user, Writes) else ()
        if (written := targets[user]) is None or (written and written[0] not in own):
            return
    for user in users:
        if not _is_only_for(user, own):
            targets[user] = None
            return
    # A view may lie in the body of a user, and then goes with it.
    for op in [*users, *[cast(Op, buffer.op) for buffer in reversed(buffers)]]:
        if not op.is_erased:
            op.erase()


def _is_only_for(op: Op, buffers: set[Value]) -> bool:
    """Whether an op would not be missed if the buffers were gone."""
    effects = effects_of(op, nested=False)
    if not effects or isinstance(op, Terminator) or any(result.is_used for result in op.results):
        return False
    if op.regions and not (isinstance(op, Speculatable) and all(inner.is_pure for inner in op.walk())):
        return False
    return all(effect.kind == "read" or effect.buffer in buffers for effect in effects)
