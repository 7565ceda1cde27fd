"""One representation for what a program computes and for the circuit that replaces it.

A scalar is a slot of a tensor, and so a rotation of it of which only slot 0 matters. Equal nodes are the same object,
which is how the unrolled `x[0] * y[0]`, `x[1] * y[1]`, ... come to be rotations of one product.
"""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Sequence
from heapq import heappop, heappush
from typing import Any, Literal, TypeAlias

from rewright.dialects import arith
from rewright.ir import Attribute, Type, Value, dense, i1, number
from rewright.passes.encrypted._rotations.algebra import Call, Operator, Weight, accumulate, rotated, times

Kind: TypeAlias = Literal["value", "constant", "pick", "map", "fold", "rotate", "reframe"]
Ref: TypeAlias = "tuple[Node, int]"
"""A node, rotated by an offset."""
Terms: TypeAlias = "dict[Ref, Weight]"

_MOST_COPIES_OF_A_VECTOR = 4


class Refusal(Exception):
    """Why some code stays as it is."""


class Budget:
    """Bounds work that the size of the input does not."""

    def __init__(self, steps: int, complaint: str) -> None:
        self.left, self.complaint = steps, complaint

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise Refusal(self.complaint)


class Node:
    """A tensor, or without a `frame` a scalar, which also stands for a tensor with it in every slot.

    kind      detail            computes
    value     a `Value`         that value
    constant  an `Attribute`    that constant
    pick      a slot            that slot of its input
    map       how to build it   an elementwise op on its inputs
    fold      an `Operator`     its inputs, combined with their `weights`; not in circuits
    rotate    a shift           its input, rotated; only in circuits, where all offsets are 0
    reframe   how to build it   its input in another frame, such as padded; only in circuits
    """

    __slots__ = ("detail", "element", "frame", "height", "inputs", "kind", "length", "period", "rank", "weights")

    kind: Kind
    detail: Any
    frame: Type | None
    """The tensor's type, with i1 for its elements."""
    element: Type
    inputs: tuple[Ref, ...]
    weights: tuple[Weight, ...]
    length: int
    period: int
    """A rotation by this many slots changes nothing."""
    height: int
    rank: int
    """The order of creation, so inputs come first."""

    @property
    def type(self) -> Type:
        return self.element if self.frame is None else self.frame.with_element(self.element)


def frame_of(type: Type) -> Type | None:
    return type.with_element(i1) if type.is_tensor else None


class Graph:
    """Makes nodes, each only once."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[object, ...], Node] = {}

    def _node(
        self,
        kind: Kind,
        detail: object,
        frame: Type | None,
        element: Type,
        inputs: tuple[Ref, ...] = (),
        weights: tuple[Weight, ...] = (),
    ) -> Node:
        key = (kind, detail, frame, element, inputs, weights)
        if (node := self._nodes.get(key)) is None:
            node = Node()
            node.kind, node.detail, node.frame, node.element = kind, detail, frame, element
            node.inputs, node.weights, node.rank = inputs, weights, len(self._nodes)
            node.period = node.length = 1 if frame is None or not frame.rank else frame.shape[-1]
            if kind in ("map", "rotate"):
                node.period = math.lcm(*(source.period for source, _ in inputs))
            node.height = max((source.height for source, _ in inputs), default=0) + (kind == "map")
            self._nodes[key] = node
        return node

    def value(self, value: Value) -> Node:
        return self._node("value", value, frame_of(value.type), value.type.element)

    def placeholder(self, number: int, frame: Type, element: Type) -> Node:
        """A value that is yet to be named."""
        return self._node("value", number, frame, element)

    def constant(self, literal: Attribute, type: Type) -> Node:
        return self._node("constant", literal, frame_of(type), type.element)

    def number(self, value: float, element: Type) -> Node:
        return self.constant(number(value, element), element)

    def numbers(self, values: Sequence[float], frame: Type, element: Type) -> Node:
        type = frame.with_element(element)
        literal = dense(values, type)
        return self.constant(literal, type) if literal.splat is None else self.number(values[0], element)

    def pick(self, node: Node, slot: int) -> Node:
        return node if node.frame is None else self._node("pick", slot % node.length, None, node.element, ((node, 0),))

    def reframe(self, recipe: object, node: Node, frame: Type) -> Node:
        return self._node("reframe", recipe, frame, node.element, ((node, 0),))

    def map(self, recipe: object, element: Type, inputs: Sequence[Ref]) -> Ref:
        frame, offset, relative = _relative(inputs)
        return self._node("map", recipe, frame, element, relative), offset

    def apply(self, call: Call, *operands: Node) -> Node:
        return self.map(call, operands[-1].element, [(operand, 0) for operand in operands])[0]

    def blend(self, chosen: Sequence[bool], frame: Type, inside: Ref, outside: Ref) -> Ref:
        mask = self.numbers([int(flag) for flag in chosen], frame, i1)
        return self.map(Call(arith.Select), inside[0].element, [(mask, 0), inside, outside])

    def fold(self, operator: Operator, terms: Terms, frame: Type | None = None) -> Ref:
        """`frame` is needed only if no term has one and the weights vary by slot."""
        found, offset, relative = _relative(list(terms))
        weights = tuple(operator.reduced(rotated(weight, -offset)) for weight in terms.values())
        if weights == (1,):
            return relative[0][0], offset
        frame = frame if found is None and any(isinstance(weight, tuple) for weight in weights) else found
        return self._node("fold", operator, frame, operator.element, relative, weights), offset

    def rotate(self, node: Node, shift: int) -> Node:
        if shift % node.period == 0:
            return node
        if node.kind == "rotate":
            return self.rotate(node.inputs[0][0], node.detail + shift)
        if node.kind == "constant":
            slots = [(slot + shift) % node.length for slot in range(node.length)]
            return self.constant(node.detail.gather(node.type, slots), node.type)
        return self._node("rotate", shift % node.period, node.frame, node.element, ((node, 0),))


def _relative(refs: Sequence[Ref]) -> tuple[Type | None, int, tuple[Ref, ...]]:
    """The frame and offset of the first tensor, and all offsets counted from there."""
    frame, base = next(((node.frame, offset) for node, offset in refs if node.frame is not None), (None, 0))
    return frame, base, tuple((node, (offset - base) % node.length) for node, offset in refs)


def reachable(roots: Iterable[Node], known: Container[Node] = ()) -> list[Node]:
    """The nodes that the roots need, inputs first, leaving out the `known` ones and what only they need."""
    seen: set[Node] = set()
    stack = list(roots)
    while stack:
        node = stack.pop()
        if node not in seen and node not in known:
            seen.add(node)
            stack += [source for source, _ in node.inputs]
    return sorted(seen, key=lambda node: node.rank)


def flatten(root: Node, operator: Operator, budget: Budget, kept: Container[Node] = ()) -> Terms:
    """A node as terms of an operator, with the folds of that operator under it multiplied out, except those `kept`."""
    terms: Terms = {}
    waiting: dict[Node, dict[int, Weight]] = {root: {0: 1}}
    queue = [(-root.rank, root)]
    while queue:
        node = heappop(queue)[1]
        copies = waiting.pop(node)
        opens = node.kind == "fold" and node.detail == operator and (node is root or node not in kept)
        varies = opens and any(isinstance(weight, tuple) for weight in node.weights)
        if not opens or (varies and len(copies) > _MOST_COPIES_OF_A_VECTOR):
            terms.update(((node, offset), operator.reduced(weight)) for offset, weight in copies.items())
            continue
        budget.spend(len(copies) * len(node.inputs))
        for (source, offset), weight in zip(node.inputs, node.weights):
            if source not in waiting:
                waiting[source] = {}
                heappush(queue, (-source.rank, source))
            for shift, factor in copies.items():
                product = operator.reduced(times(rotated(weight, shift), factor))
                accumulate(waiting[source], (offset + shift) % source.length, product)
    return terms
