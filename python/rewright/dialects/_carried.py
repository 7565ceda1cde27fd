"""Which of the values that loops and branches carry are not needed. Each search takes linear time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from rewright.ir import Op, Value

_LONGEST_DEAD_CYCLE = 32

Receivers = Mapping[tuple[Op, int], Value]
"""For an operand of a terminator, as in `Value.uses`, the block argument that is all that it feeds."""


def _closure(starts: Sequence[Value], neighbours: Mapping[Value, Sequence[Value]]) -> set[Value]:
    pending, reached = list(starts), set(starts)
    while pending:
        for value in neighbours.get(pending.pop(), ()):
            if value not in reached:
                reached.add(value)
                pending.append(value)
    return reached


def _fed_by(argument: Value, receivers: Receivers) -> list[Value] | None:
    """The arguments that one reaches through pure ops, or None if it may reach anything else."""
    fed, pending, seen = [], [argument], 0
    while pending:
        for use in pending.pop().uses:
            if use in receivers:
                fed.append(receivers[use])
                continue
            user, seen = use[0], seen + 1
            if seen > _LONGEST_DEAD_CYCLE or user.regions or not user.results or not user.is_pure:
                return None
            pending.extend(user.results)
    return fed


def dead_arguments(arguments: Sequence[Value], receivers: Receivers) -> set[Value]:
    """Those of the arguments that reach nothing but one another."""
    sources: dict[Value, list[Value]] = {}
    escaping = []
    for argument in arguments:
        fed = _fed_by(argument, receivers)
        if fed is None:
            escaping.append(argument)
        for receiver in fed or ():
            sources.setdefault(receiver, []).append(argument)
    needed = _closure(escaping, sources)
    return {argument for argument in arguments if argument not in needed}


def erase_users(value: Value) -> None:
    """Erases what is computed from a dead argument, once no terminator passes that on."""
    for user in value.users:
        if not user.is_erased:
            for result in user.results:
                erase_users(result)
            user.erase()


def changing_arguments(arguments: Sequence[Value], initial: Sequence[Value], following: Sequence[Value]) -> set[Value]:
    """The arguments of a loop that may come to differ from their initial values."""
    first = dict(zip(arguments, initial))
    followers: dict[Value, list[Value]] = {}
    changing = []
    for argument, value in zip(arguments, following):
        if first.get(value, value) == first[argument]:
            followers.setdefault(value, []).append(argument)
        else:
            changing.append(argument)
    return _closure(changing, followers)
