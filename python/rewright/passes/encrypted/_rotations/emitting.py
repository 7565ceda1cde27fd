"""Builds a circuit as ops."""

from __future__ import annotations

from rewright.dialects import arith, tensor
from rewright.dialects.tensor_ext import Rotate
from rewright.ir import Type, Value, index
from rewright.passes.encrypted._rotations.graph import Graph, Node, frame_of, reachable


class Emitter:
    """Builds each node once, so later outputs must be built at later points of the same block."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._values: dict[Node, Value] = {}
        self._splats: dict[tuple[Node, Type], Value] = {}

    @property
    def values(self) -> list[Value]:
        """All that it has built or used, some of which may have turned out not to be needed."""
        return list(self._values.values())

    def emit(self, output: Node, type: Type) -> Value:
        for node in reachable([output], self._values):
            self._values[node] = self._build(node)
        return self._shaped(output, frame_of(type))

    def _index(self, number: int) -> Value:
        return self.emit(self._graph.number(number, index), index)

    def _build(self, node: Node) -> Value:
        inputs = [source for source, _ in node.inputs]
        if node.kind == "constant":
            return arith.Constant(node.detail).result
        if node.kind == "rotate":
            return Rotate(self._values[inputs[0]], self._index(node.detail)).result
        if node.kind == "pick":
            position = [*[0] * (inputs[0].type.rank - 1), node.detail]
            return tensor.Extract(self._values[inputs[0]], [self._index(number) for number in position]).result
        value: Value = node.detail
        if node.kind == "reframe":
            value = node.detail.build([self._values[inputs[0]]], node.type)
        elif node.kind == "map":
            value = node.detail.build([self._shaped(source, node.frame) for source in inputs], node.type)
        elif isinstance(value.op, arith.Constant | tensor.Empty):
            value = value.op.clone().result  # It may lie in a loop that is about to go.
        return value

    def _shaped(self, node: Node, frame: Type | None) -> Value:
        """A node's value, in every slot if it is a scalar and a tensor is wanted."""
        if frame is None or node.frame is not None:
            return self._values[node]
        if node.kind == "pick" and (source := node.inputs[0][0]).period == 1 and source.frame == frame:
            return self._values[source]
        if (node, frame) not in self._splats:
            type = frame.with_element(node.element)
            if node.kind == "constant":
                self._splats[node, frame] = arith.constant(node.detail.splat, type)
            else:
                self._splats[node, frame] = tensor.Splat(self._values[node], [], type=type).result
        return self._splats[node, frame]
