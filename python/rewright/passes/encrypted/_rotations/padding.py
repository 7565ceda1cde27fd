"""Moves a circuit to tensors that fill a ciphertext: one dimension, whose length is a power of two.

A rotation of another length becomes two, of which a mask takes the slots that wrap around from the second. Often only
one of them brings a slot that is needed. Sets of slots are the bits of integers.
"""

from __future__ import annotations

from collections.abc import Sequence

from rewright.dialects import arith
from rewright.ir import Type
from rewright.passes.encrypted._rotations.algebra import Call
from rewright.passes.encrypted._rotations.graph import Graph, Node, reachable
from rewright.passes.encrypted._rotations.reshaping import Axis, Packing, Unpacking
from rewright.passes.encrypted.stages import is_packed, room_for


def moved_slots(slots: int, shift: int, length: int) -> int:
    """The slots that a rotation takes these from."""
    return (slots << shift | slots >> length - shift) & (1 << length) - 1


def chosen_slots(slots: int, mask: Sequence[int]) -> tuple[int, int]:
    """Those slots that a select takes from its first choice, and those from its second."""
    first = int("".join("1" if flag else "0" for flag in reversed(mask)), 2)
    return slots & first, slots & ~first


def pad(graph: Graph, outputs: Sequence[Node]) -> list[Node]:
    nodes = reachable(outputs)
    if all(node.frame is None or is_packed(node.frame) for node in nodes):
        return list(outputs)
    needed = dict.fromkeys(nodes, 0) | {node: (1 << _count(node)) - 1 for node in outputs}
    for node in reversed(nodes):
        for (source, _), slots in zip(node.inputs, _wanted(node, needed[node])):
            needed[source] |= slots
    moved: dict[Node, Node] = {}
    for node in nodes:
        moved[node] = _moved(graph, node, [moved[source] for source, _ in node.inputs], needed[node])
    return [_cut(graph, node, moved[node]) for node in outputs]


def _count(node: Node) -> int:
    return 1 if node.frame is None else node.frame.count or 0


def _staying(node: Node) -> int:
    """The slots of a rotation's result that did not wrap around."""
    row = "0" * node.detail + "1" * (node.length - node.detail)
    return int(row * (_count(node) // node.length), 2)


def _wanted(node: Node, slots: int) -> list[int]:
    if node.kind == "pick":
        return [1 << node.detail]
    if node.kind == "rotate":
        staying = _staying(node)
        return [(slots & staying) << node.detail | (slots & ~staying) >> node.length - node.detail]
    if node.kind == "map" and node.detail == Call(arith.Select):
        mask = node.inputs[0][0]
        if mask.kind == "constant" and mask.frame is not None:
            return [0, *chosen_slots(slots, mask.detail.elements)]
    return [slots if source.frame is not None else 1 for source, _ in node.inputs]


def _moved(graph: Graph, node: Node, inputs: list[Node], slots: int) -> Node:
    if node.kind == "pick":
        return graph.pick(inputs[0], node.detail)
    if node.kind == "map":
        return graph.map(node.detail, node.element, [(source, 0) for source in inputs])[0]
    if node.frame is None or is_packed(node.frame):
        return graph.rotate(inputs[0], node.detail) if node.kind == "rotate" else node
    count = _count(node)
    frame: Type = node.frame.with_shape([room_for(count)])
    if node.kind == "constant":
        # The padding repeats an element, which then cannot be a divisor of zero.
        type = frame.with_element(node.element)
        return graph.constant(node.detail.gather(type, [min(slot, count - 1) for slot in range(frame.shape[0])]), type)
    if node.kind == "value":
        return graph.reframe(Packing((Axis(count, frame.shape[0]),)), node, frame)
    staying = _staying(node)
    near, far = graph.rotate(inputs[0], node.detail), graph.rotate(inputs[0], node.detail - node.length)
    if near is far or not slots & ~staying or not slots & staying:
        return near if slots & staying else far
    mask = [digit == "1" for digit in f"{staying:0{frame.shape[0]}b}"[::-1]]
    return graph.blend(mask, frame, (near, 0), (far, 0))[0]


def _cut(graph: Graph, node: Node, moved: Node) -> Node:
    if node.frame is None or moved.frame is None or moved.frame == node.frame:
        return moved
    if moved.kind == "reframe" or node.kind == "constant":
        return node
    return graph.reframe(Unpacking((moved.length,), (0,), (_count(node),), (1,)), moved, node.frame)
