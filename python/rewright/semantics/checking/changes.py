"""Which functions a pass may have made compute something else."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from rewright.ir import Op, to_text
from rewright.semantics.running.functions import is_public

Pair = tuple[Op, Op | None]
"""A symbol's definition before the pass, and after it."""


def changed_functions(before: dict[str, Op], after: dict[str, Op]) -> set[str]:
    """The functions that are gone or read differently, and those that refer to such a symbol, at any depth."""
    functions = {name: (function, after.get(name)) for name, function in before.items()}
    users: dict[Pair, list[Pair]] = defaultdict(list)
    pending, changed = list(functions.values()), []
    seen = set(pending)
    for pair in pending:
        old, new = pair
        if new is None or to_text(old, local_scope=True) != to_text(new, local_scope=True):
            changed.append(pair)
            continue
        for used in _references(old, new):
            users[used].append(pair)
            if used not in seen:
                seen.add(used)
                pending.append(used)
    for pair in changed:
        changed += users.pop(pair, ())
    affected = set(changed)
    return {name for name, pair in functions.items() if pair in affected}


def signature(function: Op) -> object:
    return function.attribute("function_type"), [value.type for value in function.regions[0].arguments]


def used_by_public(functions: Iterable[Op]) -> set[Op]:
    """The public ones among the functions, and the symbols that they refer to, at any depth."""
    pending = list(filter(is_public, functions))
    found = set(pending)
    while pending:
        user = pending.pop()
        new = {used for used, _ in _references(user, user)} - found
        found |= new
        pending += new
    return found


def _references(old: Op, new: Op) -> Iterator[Pair]:
    for old_user, new_user in zip((old, *old.walk()), (new, *new.walk())):
        for reference in old_user.symbol_references:
            if definition := old_user.lookup(reference):
                yield definition, new_user.lookup(reference)
