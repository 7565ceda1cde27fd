"""Plain elements, arranged in the slots where a ciphertext needs them. That work is done in the clear, and is free."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rewright.dialects import arith, tensor
from rewright.ir import Attribute, Type, Value, at_end, i1, i32, index
from rewright.passes.encrypted._packing.elements import Array, Elements, Group, Ids, is_uniform, literal
from rewright.passes.encrypted._rotations.algebra import Call
from rewright.passes.encrypted._rotations.graph import Graph, Node, Refusal
from rewright.passes.encrypted._rotations.reshaping import reshaped

_DEEPEST = 200


class _Gathering(NamedTuple):
    """Takes for each slot the element of a tensor that a table names. Without a table they are in order."""

    table: Attribute | None

    def build(self, operands: Sequence[Value], type: Type) -> Value:
        flat = reshaped(operands[0], [operands[0].type.count or 0])
        if self.table is None:
            return flat
        table, gathered = arith.Constant(self.table), tensor.Generate([], type=type)
        block = gathered.body.add_block([index])
        with at_end(block):
            position = arith.IndexCast(tensor.Extract(table, block.arguments), type=index)
            tensor.Yield(tensor.Extract(flat, [position]))
        return gathered.result


class Plaintexts:
    """Takes arrays whose length divides that of the `frame`, and repeats them."""

    def __init__(self, graph: Graph, elements: Elements, frame: Type) -> None:
        self.graph, self.elements, self.frame, self.length = graph, elements, frame, frame.shape[0]

    def constant(self, numbers: Array, element: Type) -> Node:
        if is_uniform(numbers):
            return self.graph.number(numbers[0].item(), element)
        repeated = np.tile(numbers, self.length // numbers.size)
        return self.graph.constant(literal(repeated, element), self.frame.with_element(element))

    def select(self, chosen: Array, inside: Node, outside: Node) -> Node:
        return self.graph.apply(Call(arith.Select), self.constant(chosen, i1), inside, outside)

    def arranged(self, ids: Ids, depth: int = 0) -> Node:
        if depth > _DEEPEST:
            raise Refusal(f"a plain weight is computed in more than {_DEEPEST} steps among the work on secrets")
        known = np.zeros(ids.size, bool)
        choices = []
        for group, where in self.elements.parts(ids):
            chosen = np.zeros(ids.size, bool)
            chosen[where] = True
            if group.kind == "constant":
                known |= chosen
            else:
                choices.append((chosen, self._of_group(group, _filled(ids, chosen) - group.start, depth)))
        numbers = self.elements.numbers(_filled(ids, known)) if known.any() else None
        result = choices.pop()[1] if numbers is None else self.constant(numbers, self.elements.owner(ids[0]).element)
        for chosen, node in choices:
            result = self.select(chosen, node, result)
        return result

    def _of_group(self, group: Group, local: Ids, depth: int) -> Node:
        graph = self.graph
        if group.kind == "map":
            operands = [(self.arranged(ids[local], depth + 1), 0) for ids in group.operands]
            return graph.map(group.detail, group.element, operands)[0]
        value = graph.value(group.detail)
        if value.frame is None:
            return value
        positions = np.tile(local, self.length // local.size)
        in_order = group.count == self.length and np.array_equal(positions, np.arange(self.length))
        return graph.reframe(_Gathering(None if in_order else literal(positions, i32)), value, self.frame)


def _filled(ids: Ids, chosen: Array) -> Ids:
    return np.where(chosen, ids, ids[chosen][0])
