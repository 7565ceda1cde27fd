"""A straight-line program of operations on ciphertexts.

A node has a power of two of slots, which repeat to fill the ciphertext. So nodes of different lengths can be combined,
and a rotation of the ciphertext is one of the node. Plain arrays repeat in the same way.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np

from rewright.encrypted.report import Counts
from rewright.ir import Op
from rewright.semantics.errors import CannotRun, Stop
from rewright.semantics.running.budget import account
from rewright.semantics.running.floats import Array

T = TypeVar("T")
Kind = Literal["encrypt", "add", "add_plain", "negate", "multiply", "multiply_plain", "rotate", "extend"]

MODULUS_BITS = {4096: 109, 8192: 218, 16384: 438, 32768: 881}
"""For each degree, the most that the Homomorphic Encryption Standard allows at 128 bits of security."""
MOST_SLOTS = max(MODULUS_BITS) // 2
_NODE_BYTES = 400


@dataclass(eq=False, slots=True)
class Node:
    kind: Kind
    operands: tuple[Node, ...]
    plain: Any
    """An array, a shift, or the range that an integer must lie in to be extended."""
    length: int
    level: int
    op: Op

    def refusal(self, reason: str, advice: str) -> CannotRun:
        return CannotRun(self.op.diagnostic(f"'{self.op.name}' op {reason}").with_notes(advice))


Term = Node | Array


def in_slots(elements: Array) -> Array:
    """Elements in a row, padded with zeros to a power of two."""
    length = 1 << max(elements.size - 1, 0).bit_length()
    if length > MOST_SLOTS:
        raise Stop(CannotRun, f"needs {length:,} slots, but a ciphertext has at most {MOST_SLOTS:,}")
    slots = np.zeros(length, elements.dtype)
    slots[: elements.size] = elements.ravel()
    return slots


def repeated(slots: Array, length: int) -> Array:
    return slots if len(slots) == length else np.tile(slots, length // len(slots))


class Builder:
    """Makes nodes for the op that is running."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self._rotations: dict[tuple[Node, int], Node] = {}

    def _node(self, kind: Kind, *operands: Node, plain: Any = None) -> Node:
        state, is_array = account.get(), isinstance(plain, np.ndarray)
        assert state.op is not None
        state.keep(_NODE_BYTES + (plain.nbytes if is_array else 0))
        length = max([len(plain) if is_array else 1, *(operand.length for operand in operands)])
        level = max((operand.level for operand in operands), default=0) + kind.startswith("multiply")
        self.nodes.append(Node(kind, operands, plain, length, level, state.op))
        return self.nodes[-1]

    def encrypt(self, slots: Array) -> Node:
        return self._node("encrypt", plain=slots)

    def add(self, a: Term, b: Term) -> Term:
        if not isinstance(a, Node):
            return self.add(b, a) if isinstance(b, Node) else np.add(*_aligned(a, b))
        if isinstance(b, Node):
            return self._node("add", a, b)
        return self._node("add_plain", a, plain=b) if b.any() else a

    def negate(self, a: Term) -> Term:
        return self._node("negate", a) if isinstance(a, Node) else -a

    def multiply(self, a: Term, b: Term) -> Term:
        if not isinstance(a, Node):
            return self.multiply(b, a) if isinstance(b, Node) else np.multiply(*_aligned(a, b))
        if isinstance(b, Node):
            return self._node("multiply", a, b)
        if len(b) == 1 and b[0] in (1, -1):
            return a if b[0] == 1 else self.negate(a)
        return self._node("multiply_plain", a, plain=b)

    def rotate(self, a: Node, shift: int) -> Node:
        key = a, shift % a.length
        if key[1] and key not in self._rotations:
            self._rotations[key] = self._node("rotate", a, plain=key[1])
        return self._rotations.get(key, a)

    def extend(self, a: Node, values: range) -> Node:
        return self._node("extend", a, plain=values)


def _aligned(a: Array, b: Array) -> Iterator[Array]:
    return (repeated(side, max(len(a), len(b))) for side in (a, b))


class Circuit:
    """The nodes that some outputs need, in order. An output is a node and the slots that are read from it."""

    def __init__(self, nodes: Sequence[Node], outputs: Sequence[tuple[Node, Array]]) -> None:
        self.outputs = outputs
        self._uses = Counter(node for node, _ in outputs)
        for node in reversed(nodes):
            self._uses.update(node.operands if node in self._uses else ())
        self.nodes = [node for node in nodes if node in self._uses]
        self.shifts = sorted({node.plain for node in self.nodes if node.kind == "rotate"})
        kinds = Counter(node.kind for node in self.nodes)
        levels = max(node.level for node in self.nodes)
        self.counts = Counts(kinds["rotate"], len(self.shifts), kinds["multiply"], levels)
        longest = max(node.length for node in self.nodes)
        self.degrees = [degree for degree in MODULUS_BITS if degree >= 2 * longest]

    def evaluate(self, step: Callable[..., T]) -> list[T]:
        """Calls `step` with each node and its operands' values, and drops a value after its last use."""
        values: dict[Node, T] = {}
        uses = self._uses.copy()
        for node in self.nodes:
            values[node] = step(node, *(values[operand] for operand in node.operands))
            for operand in node.operands:
                uses[operand] -= 1
                if not uses[operand]:
                    del values[operand]
        return [values[node] for node, _ in self.outputs]

    def most_alive(self) -> int:
        """The most values that `evaluate` holds at once."""
        uses, alive, most = self._uses.copy(), 0, 0
        for node in self.nodes:
            most = max(most, alive + 1)
            uses.subtract(node.operands)
            alive += 1 - sum(not uses[operand] for operand in set(node.operands))
        return most


def in_the_clear(node: Node, *operands: Array) -> Array:
    """The slots of a node, from those of its operands. Integers do not wrap."""
    arrays = [*operands, node.plain] if isinstance(node.plain, np.ndarray) else operands
    first, *rest = (repeated(array, node.length) for array in arrays)
    match node.kind:
        case "add" | "add_plain":
            first = first + rest[0]
        case "multiply" | "multiply_plain":
            first = first * rest[0]
        case "negate":
            first = -first
        case "rotate":
            first = np.roll(first, -node.plain)
    return first


def too_deep(node: Node, circuit: Circuit) -> CannotRun:
    return node.refusal(
        f"is too deep for encryption at 128-bit security: it is at level {node.level} of {circuit.counts.levels}",
        "each product in a chain takes a level, and SEAL cannot bootstrap; use fewer layers, or lower powers",
    )
