"""The pieces that schedules are built from: weighted totals, and windows of evenly spaced slots."""

from __future__ import annotations

import math
from collections.abc import Iterable
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from rewright.dialects import arith
from rewright.ir import Type
from rewright.passes.encrypted._rotations.algebra import Call, Operator, Weight
from rewright.passes.encrypted._rotations.graph import Graph, Node, Ref


class _Window(NamedTuple):
    """A window, and the same less one end, as parts to combine. None where that would take another rotation."""

    whole: Node
    less_first: list[Node] | None
    less_last: list[Node] | None


class Circuits:
    """Builds with one operator, on tensors of one frame."""

    def __init__(self, graph: Graph, operator: Operator, frame: Type | None) -> None:
        self.graph, self.operator, self.frame = graph, operator, frame
        self.length = 1 if frame is None else frame.shape[-1]
        self._combine = Call(operator.kind, operator.fastmath)

    def joined(self, nodes: Iterable[Node]) -> Node:
        """The lowest two first, which keeps a product's depth least."""
        queue = [(node.height, position, node) for position, node in enumerate(nodes)]
        heapify(queue)
        while len(queue) > 1:
            _, position, first = heappop(queue)
            both = self.graph.apply(self._combine, first, heappop(queue)[2])
            heappush(queue, (both.height, position, both))
        return queue[0][2] if queue else self._neutral()

    def total(self, terms: Iterable[tuple[Node, Weight]]) -> Node:
        """Terms of equal weight are combined before they are weighed."""
        groups: dict[Weight, list[Node]] = {}
        for node, weight in terms:
            if self.operator.is_sum and node.kind == "constant" and node.frame is None and weight != 1:
                node, weight = self._scaled_number(node, weight)
            if node is not self._neutral():
                groups.setdefault(weight, []).append(node)
        subtracted = groups.pop(-1) if -1 in groups and len(groups) > 1 else []
        result = self.joined(self._weighed(self.joined(nodes), weight) for weight, nodes in groups.items())
        if subtracted:
            return self.graph.apply(self.operator.call(arith.SubI, arith.SubF), result, self.joined(subtracted))
        return result

    def _neutral(self) -> Node:
        return self.graph.number(self.operator.neutral, self.operator.element)

    def _scaled_number(self, node: Node, weight: Weight) -> tuple[Node, Weight]:
        if isinstance(weight, tuple):
            return node, weight
        return self.graph.number(node.detail.splat * weight, node.element), 1

    def _weighed(self, node: Node, weight: Weight) -> Node:
        graph, multiply = self.graph, self.operator.call(arith.MulI, arith.MulF)
        if isinstance(weight, tuple):
            assert self.frame is not None
            common = next(entry for entry in weight if entry is not None)
            factors = [common if entry is None else entry for entry in weight]
            if factors.count(common) == len(factors):
                node = self._weighed(node, common)
            else:
                node = graph.apply(multiply, node, graph.numbers(factors, self.frame, node.element))
            if None in weight:
                present = [entry is not None for entry in weight]
                node = graph.blend(present, self.frame, (node, 0), (self._neutral(), 0))[0]
            return node
        if weight == 1:
            return node
        if self.operator.is_sum:
            return graph.apply(multiply, node, graph.number(weight, node.element))
        powers = [node]
        for _ in range(int(weight).bit_length() - 1):
            powers.append(graph.apply(self._combine, powers[-1], powers[-1]))
        return self.joined(power for bit, power in enumerate(powers) if int(weight) >> bit & 1)

    def window(self, node: Node, first: int, stride: int, count: int) -> Ref:
        """`count` evenly spaced rotations combined, in ceil(log2 count) rotations, with no offset where possible."""
        length = self.length
        covers_cycle = count * math.gcd(stride, length) == length
        behind = next((step for step in range(count) if (first + step * stride) % length == 0), None)
        if behind and not covers_cycle and (grown := self._grown(node, -behind, count - 1 - behind, stride)):
            return grown.whole, 0
        if behind is None and count & (count - 1):
            # A window that starts next to 0 is a longer one less an end.
            for step, start in ((stride, first), (-stride, first + (count - 1) * stride)):
                if (start - step) % length == 0 and (grown := self._grown(node, 0, count, step)) and grown.less_first:
                    return self.joined(grown.less_first), 0
        grown = self._grown(node, 0, count - 1, stride)
        assert grown is not None
        if covers_cycle:
            grown.whole.period = math.gcd(grown.whole.period, stride)
        return grown.whole, first % grown.whole.period

    def _grown(self, node: Node, low: int, high: int, stride: int) -> _Window | None:
        """The steps from `low` to `high`: the half that holds step 0, and a rotated copy, less an end if need be."""
        count = high - low + 1
        if count == 1:
            return _Window(node, [], [])
        half = (count + 1) // 2
        upward = low + half > 0
        start, target = (low, low + half) if upward else (high - half + 1, low)
        if (inner := self._grown(node, start, start + half - 1, stride)) is None:
            return None
        if count == 2 * half:
            copy = inner.whole
        elif inner.less_first is not None:
            copy, start = self.joined(inner.less_first), start + 1
        elif inner.less_last is not None:
            copy = self.joined(inner.less_last)
        else:
            return None
        copy = self.graph.rotate(copy, (target - start) * stride)
        far = inner.less_first if upward else inner.less_last
        far = None if far is None else [*far, copy]
        near = [inner.whole] if count - half == 1 else None
        whole = self.graph.apply(self._combine, inner.whole, copy)
        return _Window(whole, far, near) if upward else _Window(whole, near, far)
