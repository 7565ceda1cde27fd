"""Small programs around a rule's root. One grows only where the rule asks about an input."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rewright.ir import Op, Type, Value, at_end, before, function_type, number, op_class
from rewright.semantics.proof.instances import Instance, empty_function


class Node(NamedTuple):
    """An op. Values are numbers, which index `Sketch.types`."""

    instance: Instance
    operands: tuple[int, ...]
    results: tuple[int, ...]
    detail: str = ""
    """For an unknown constant, whether it is a "splat" or "varied"."""
    variants: tuple[Instance, ...] = ()
    """Instances with other flags or predicates, which this one stands for until a rule reads those or applies."""


class Sketch(NamedTuple):
    """A value that no node defines is an input, and stands for anything that the `answers` do not rule out."""

    types: tuple[Type, ...] = ()
    nodes: tuple[Node, ...] = ()
    """The root is first."""
    answers: frozenset[object] = frozenset()
    """The questions that the rule has asked, and that were answered with no."""
    returned: frozenset[int] = frozenset()
    """The values that have a use beyond the sketch."""
    opaque: frozenset[tuple[int, type[Op]]] = frozenset()
    """The inputs that are results of a kind of op of which no instance can be made."""

    @staticmethod
    def around(roots: tuple[Instance, ...]) -> Sketch:
        sketch = Sketch().define(None, roots, 0)
        return sketch._replace(returned=frozenset(sketch.nodes[0].results))

    def node_of(self, value: int) -> Node | None:
        return next((node for node in self.nodes if value in node.results), None)

    def opaque_kind(self, value: int) -> type[Op] | None:
        return next((kind for number, kind in self.opaque if number == value), None)

    def denying(self, question: object) -> Sketch:
        return self._replace(answers=self.answers | {question})

    def define(self, value: int | None, variants: tuple[Instance, ...], position: int, detail: str = "") -> Sketch:
        """Makes an input the result, at `position`, of a new op on new inputs."""
        instance = variants[0]
        start, count = len(self.types), len(instance.operand_types)
        results = list(range(start + count, start + count + len(instance.results)))
        if value is not None:
            results[position] = value
        node = Node(
            instance, tuple(range(start, start + count)), tuple(results), detail, variants if len(variants) > 1 else ()
        )
        types = (*self.types, *instance.operand_types, *instance.results)
        return self._replace(types=types, nodes=(*self.nodes, node))

    def settled(self, nodes: Sequence[Node]) -> list[Sketch]:
        """The sketches in which each of these nodes is one of its variants."""
        choices = [
            [node._replace(instance=one, variants=()) for one in node.variants] if node in nodes else [node]
            for node in self.nodes
        ]
        return [self._replace(nodes=chosen) for chosen in itertools.product(*choices)]

    def merged(self, first: int, second: int) -> Sketch | None:
        """The sketch in which two values are one, if there is one."""
        if self.node_of(first):
            first, second = second, first
        old, new = self.node_of(first), self.node_of(second)
        if self.types[first] != self.types[second] or self._depends(second, first) or self._depends(first, second):
            return None
        renamed = {first: second}
        if old and new:
            renamed = dict(zip(old.results, new.results))
            if renamed[first] != second or old.instance.outline != new.instance.outline:
                return None
        nodes = [node._replace(operands=tuple(renamed.get(x, x) for x in node.operands)) for node in self.nodes]
        # A use that seemed to lie beyond the sketch may be one of those that are now in it.
        answers = self.answers - {(value, "used") for value in renamed.values()}
        return self._replace(nodes=tuple(nodes), answers=answers)

    def replacing(self, old: Node, new: Node) -> Sketch:
        return self._replace(nodes=tuple(new if node == old else node for node in self.nodes))

    def _depends(self, value: int, other: int) -> bool:
        node = self.node_of(value)
        return value == other or (node is not None and any(self._depends(operand, other) for operand in node.operands))

    def in_order(self) -> list[Node]:
        """The nodes that the root needs, each after those that it uses."""

        def visit(node: Node | None) -> Iterator[Node]:
            if node is not None:
                for operand in node.operands:
                    yield from visit(self.node_of(operand))
                yield node

        return list(dict.fromkeys(visit(self.nodes[0])))


def constant_instance(type: Type) -> Instance:
    """A constant whose value is a stand-in."""
    return Instance(op_class("arith.constant"), (), (("value", number(0, type)),), (type,))


class Program:
    """A sketch as a real function, whose arguments are the inputs. Unknown constants hold a stand-in."""

    def __init__(self, sketch: Sketch) -> None:
        self.function = empty_function()
        block = self.function.regions[0].entry
        self.values: dict[int, Value] = {}
        self.nodes: dict[Op, Node] = {}
        self.inputs: list[int] = []
        with before(block.terminator):
            for node in sketch.in_order():
                for operand in node.operands:
                    if operand not in self.values:
                        self.values[operand] = block.add_argument(sketch.types[operand])
                        self.inputs.append(operand)
                self.root = node.instance.build([self.values[operand] for operand in node.operands])
                self.nodes[self.root] = node
                self.values.update(zip(node.results, self.root.results))
        self.returned = [value for value in sorted(sketch.returned) if value in self.values]
        self.set_results([self.values[value] for value in self.returned])

    def set_results(self, results: Sequence[Value]) -> None:
        block = self.function.regions[0].entry
        block.terminator.erase()
        with at_end(block):
            op_class("func.return")(results)
        types = ([value.type for value in values] for values in (block.arguments, results))
        self.function.set("function_type", function_type(*types))
