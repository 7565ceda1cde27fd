"""Which values depend on an encrypted input."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rewright.define import Branch, Edge, Isolated, Loop, RegionFlow
from rewright.dialects import func, secret
from rewright.ir import Attribute, Block, Op, Type, Value
from rewright.rewrite import ForwardAnalysis, run_staged, transfer

MARK = "secret.secret"


def marks_secrets(function: Op) -> bool:
    """Whether a function says what is secret, by marks, by types or with `secret.generic`."""
    if not isinstance(function, func.Func):
        return False
    return len(_secret_arguments(function.function_type, function.attribute("arg_attrs"))) > 0 or (
        len(function.walk(secret.Generic)) > 0
    )


@lru_cache(maxsize=64)
def _secret_arguments(signature: Type, attributes: Attribute | None) -> frozenset[int]:
    """The positions of the arguments that have the mark or a secret type. It is asked once for each argument."""
    marked = [at for at, entry in enumerate(() if attributes is None else attributes.value) if MARK in entry.value]
    return frozenset(marked + [at for at, type in enumerate(signature.inputs) if isinstance(type, secret.Secret)])


class Secrecy(NamedTuple):
    is_secret: bool

    @classmethod
    def unknown(cls, value: Value) -> Secrecy:
        function = value.block.parent
        if value.op is not None or not isinstance(function, func.Func) or value.block != function.body.entry:
            return Secrecy(True)
        declared = _secret_arguments(function.function_type, function.attribute("arg_attrs"))
        return Secrecy(value.index in declared or not marks_secrets(function))

    def join(self, other: Secrecy) -> Secrecy:
        return self if self.is_secret else other

    def __str__(self) -> str:
        return "secret" if self.is_secret else "plain"


class Secrets(ForwardAnalysis[Secrecy], name="secrets", lattice=Secrecy, follow_calls=False):
    """Whether a value depends on a secret argument. In a function that marks none, every argument is secret."""

    @classmethod
    def argument(cls, argument: Value, operands: Sequence[Secrecy]) -> Secrecy:
        op = argument.block.parent
        if op.name.startswith(("secret.", "linalg.")) and argument.index < len(operands):
            return operands[argument.index]
        is_counter = isinstance(op, Loop) or argument.type.is_index
        return Secrecy(not is_counter)

    @transfer
    def compute(op: Op, *operands: Secrecy) -> Secrecy | list[Secrecy]:
        if isinstance(op, RegionFlow):
            deciding = _deciding(op, [edge for edge in op.flow() if edge.source is None])
            found = any(fact.is_secret and value in deciding for value, fact in zip(op.operands, operands))
        else:
            # What is read from memory may have been stored by anything.
            found = any(operand.is_secret for operand in operands) or not _is_pure(op)
        facts = [
            Secrecy(isinstance(result.type, secret.Secret) or (found and not isinstance(op, secret.Reveal)))
            for result in op.results
        ]
        return facts[0] if len(facts) == 1 else facts


def _counted(values: Sequence[Value]) -> dict[Value, int]:
    counts: dict[Value, int] = {}
    for value in values:
        counts[value] = counts.get(value, 0) + 1
    return counts


def _deciding(op: Op, edges: Sequence[Edge]) -> set[Value]:
    """The operands that choose among the edges that leave an op, as conditions and bounds do.

    One value can be both such an operand and one that goes along an edge.
    """
    counts, passed = _counted(op.operands), [_counted(edge.values) for edge in edges]
    return {value for value, count in counts.items() if all(each.get(value, 0) < count for each in passed)}


def _decisions(function: Op) -> set[tuple[Op, Value]]:
    """The terminators that decide how their parent goes on, as that of `scf.while` does, and by which operands."""
    found: set[tuple[Op, Value]] = set()
    for op in function.walk(RegionFlow):
        leaving: dict[Block, list[Edge]] = {}
        for edge in op.flow() if len(op.regions) > 1 else ():
            for block in () if edge.source is None else edge.source.blocks:
                leaving.setdefault(block, []).append(edge)
        for block, edges in leaving.items():
            end = block.terminator
            # Some operand must choose, so edges that are as wide as the terminator take their values from elsewhere.
            edges = [edge for edge in edges if len(edges) == 1 or len(edge.values) < len(end.operands)]
            found.update([(end, value) for value in _deciding(end, edges)])
    return found


def _is_pure(op: Op) -> bool:
    callee = op.lookup(op.callee) if isinstance(op, func.Call) else None
    if isinstance(callee, func.Func) and not callee.is_declaration:
        return all(each.is_pure for block in callee.body.blocks for each in block.ops)
    return op.is_pure


def secret_values(function: Op) -> set[Value]:
    """The values of a function that `Secrets` finds, and those that follow from what its solver does not see.

    That is a secret that decides a terminator, or that a body such as `linalg.generic`'s reads from outside.
    """
    return set(run_staged(_secret_values, function))


def _secret_values(function: Op) -> list[Value]:
    found: set[Value] = set()
    steered: list[Op] = []
    decisions = _decisions(function)
    values = [value for op in (function, *function.walk()) for value in (*op.results, *_arguments(op))]
    for value in values:
        fact = Secrets.of(value)
        if fact is not None and fact.is_secret:
            found.add(value)
            for user in value.users:
                steered += _steered_by(value, user, decisions)
    seen: set[Op | Block] = set()
    while steered:
        op = steered.pop()
        # All branches of a region have the same effect.
        key = op.block.region.entry if op.successors else op
        if key not in seen:
            seen.add(key)
            for value in (*op.results, *_received(op)):
                if value not in found:
                    found.add(value)
                    for user in value.users:
                        steered += [user, *_steered_by(value, user, decisions)]
                        if user.next is None and user.block.parent != function:
                            steered.append(user.block.parent)
    return [value for value in values if value in found]


def _arguments(op: Op) -> list[Value]:
    return [value for region in op.regions for block in region.blocks for value in block.arguments]


def _received(op: Op) -> list[Value]:
    """The block arguments that an op passes values to. Those of a branch stand for any that it leads to."""
    if isinstance(op, RegionFlow):
        return [value for edge in op.flow() for value in edge.receivers]
    return [value for block in op.block.region.blocks[1:] for value in block.arguments] if op.successors else []


def _steered_by(value: Value, user: Op, decisions: set[tuple[Op, Value]]) -> list[Op]:
    ops: list[Op] = []
    if isinstance(user, Branch) and len(user.successors) > 1:
        ops.append(user)
    if (user, value) in decisions:
        ops.append(user.block.parent)
    holder, home = user.parent, value.block.parent
    while holder is not None and holder != home:
        if not isinstance(holder, RegionFlow | Isolated):
            ops.append(holder)
        holder = holder.parent
    return ops
