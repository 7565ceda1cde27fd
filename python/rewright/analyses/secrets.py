"""Which values depend on an encrypted input."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rewright.define import Branch, Isolated, Loop, RegionFlow
from rewright.dialects import func, secret
from rewright.ir import Op, Value
from rewright.rewrite import ForwardAnalysis, run_staged, transfer

MARK = "secret.secret"


def marks_secrets(function: Op) -> bool:
    """Whether a function says what is secret, by marks, by types or with `secret.generic`."""
    if not isinstance(function, func.Func):
        return False
    if any(MARK in entry.value for entry in function.arg_attrs or ()):
        return True
    types = function.function_type.inputs
    return any(isinstance(type, secret.Secret) for type in types) or len(function.walk(secret.Generic)) > 0


class Secrecy(NamedTuple):
    is_secret: bool

    @classmethod
    def unknown(cls, value: Value) -> Secrecy:
        function = value.block.parent
        if value.op is not None or not isinstance(function, func.Func) or value.block != function.body.entry:
            return Secrecy(True)
        if isinstance(value.type, secret.Secret) or not marks_secrets(function):
            return Secrecy(True)
        entries = function.arg_attrs
        return Secrecy(entries is not None and MARK in entries[value.index].value)

    def join(self, other: Secrecy) -> Secrecy:
        return self if self.is_secret else other

    def __str__(self) -> str:
        return "secret" if self.is_secret else "plain"


class Secrets(ForwardAnalysis[Secrecy], name="secrets", lattice=Secrecy):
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
            passed = _passed(op)
            found = any(fact.is_secret and value not in passed for value, fact in zip(op.operands, operands))
        else:
            # What is read from memory may have been stored by anything.
            found = any(operand.is_secret for operand in operands) or not _is_pure(op)
        facts = [
            Secrecy(isinstance(result.type, secret.Secret) or (found and not isinstance(op, secret.Reveal)))
            for result in op.results
        ]
        return facts[0] if len(facts) == 1 else facts


def _passed(op: RegionFlow) -> set[Value]:
    """The values that go along its edges. Its other operands steer it, as conditions and bounds do."""
    return {value for edge in op.flow() for value in edge.values}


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
    values = [value for op in (function, *function.walk()) for value in (*op.results, *_arguments(op))]
    for value in values:
        fact = Secrets.of(value)
        if fact is not None and fact.is_secret:
            found.add(value)
            for user in value.users:
                steered += _steered_by(value, user)
    seen: set[Op] = set()
    while steered:
        op = steered.pop()
        if op not in seen:
            seen.add(op)
            for value in (*op.results, *_received(op)):
                if value not in found:
                    found.add(value)
                    for user in value.users:
                        parent = user.parent
                        ends_region = user.next is None and parent is not None and parent != function
                        steered += [user, *_steered_by(value, user), *([parent] if parent and ends_region else [])]
    return [value for value in values if value in found]


def _arguments(op: Op) -> list[Value]:
    return [value for region in op.regions for block in region.blocks for value in block.arguments]


def _received(op: Op) -> list[Value]:
    """The block arguments that an op passes values to. Those of a branch stand for any that it leads to."""
    if isinstance(op, RegionFlow):
        return [value for edge in op.flow() for value in edge.receivers]
    return [value for block in op.block.region.blocks[1:] for value in block.arguments] if op.successors else []


def _steered_by(value: Value, user: Op) -> list[Op]:
    ops: list[Op] = []
    if isinstance(user, Branch) and len(user.successors) > 1:
        ops.append(user)
    owner = user.parent
    # Only the terminator of an op with several regions, such as `scf.while`, decides anything.
    if user.next is None and isinstance(owner, RegionFlow) and len(owner.regions) > 1 and value not in _passed(owner):
        ops.append(owner)
    holder, home = user.parent, value.block.parent
    while holder is not None and holder != home:
        if not isinstance(holder, RegionFlow | Isolated):
            ops.append(holder)
        holder = holder.parent
    return ops
