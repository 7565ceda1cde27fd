"""Answers what a rule asks about its program.

Each question has every answer tried, by a sketch that grows or a path that splits. One that is not listed here
cannot be followed, so a new primitive of the core gives no false proof.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rewright import _core
from rewright.define import ConstantLike
from rewright.ir import Op, Type, Value, before
from rewright.ir.op import InsertionPoint
from rewright.rewrite import BackwardAnalysis
from rewright.semantics.proof import facts
from rewright.semantics.proof.bounds import FAMILIES, Family
from rewright.semantics.proof.following import Follower
from rewright.semantics.proof.instances import Instance, choice_fields, fixed_fields, many_flags, number_fields
from rewright.semantics.proof.interception import Unseen
from rewright.semantics.proof.sketches import Node, Sketch, constant_instance
from rewright.semantics.proof.solver import CannotFollow
from rewright.semantics.proof.tracing import ABOUT_CONSTANTS, Run, Trace, holds_a_value, kinds_of, producers, runnable
from rewright.semantics.proof.unseen import Carried, UnseenBlock, UnseenOp, UnseenUses, either_way
from rewright.semantics.running.definitions import cached, fields_of

BROAD = 16
"""A trait of more kinds of op than this is broad."""
_BROAD_SIZE = 4
"""What an op of a broad trait adds to the size of a pattern, so that the many such patterns come last."""
_DEAD_SIZE = 3
"""What it adds that nothing uses the root. Little can go wrong there, so those come late too."""
_EDITS = frozenset(
    {"Op.set", "Op.set_attribute", "Op.set_operand", "Op.replace", "Op.erase", "Value.replace_uses", "Value.set_type"}
)
_ABOUT_USES = frozenset({"Value.users", "Value.uses", "Value.is_used", "Value.has_one_use"})
_COPIES = frozenset({"Op._copy", "Op.rebuild", "Elementwise.evaluate"})
_OF_THE_OP_ALONE = frozenset(
    {"Op.result", "Op.regions", "Op.successors", "Op.is_pure", "Op.is_erased", "Op.walk", "Op.contains", "require"}
)
"""The sketch has the answer. Blocks and regions are those that the rule has built, and theirs need no listing."""


class Grow(BaseException):
    """The rule asked something that the sketch leaves open. These sketches cover the answers."""

    def __init__(self, same_size: Sequence[Sketch], added: int = 0, larger: Iterable[Sketch] = ()) -> None:
        self.same_size, self.added, self.larger = same_size, added, larger


@cached
def can_build(kind: type[Op]) -> bool:
    return any(runnable(kind, family) for family in FAMILIES)


@cached
def _constants(family: Family, type: Type) -> list[Instance]:
    """One for each kind of op that can hold a constant of this type, the usual one first."""
    usual = [constant_instance(type)] if type.kind != "dialect" and type.count is not None else []
    kinds = [kind for kind in kinds_of(ConstantLike) if holds_a_value(kind) and kind not in [x.kind for x in usual]]
    found = [group[0] for kind in kinds for group, _ in producers(kind, family, type)]
    return (usual if type.element.is_float or type.element.is_signless or type.element.is_index else []) + found


class _Input:
    """The `unseen.Definition` of an input."""

    def __init__(self, inquiry: Inquiry, value: int) -> None:
        self.inquiry, self.value, self.kind = inquiry, value, inquiry.sketch.opaque_kind(value)

    def ask_kind(self, kinds: Any) -> None:
        self.inquiry.ask_kind(self.value, kinds)

    def ask_any_op(self) -> None:
        """No sketch is needed for a proof, but a counterexample needs some op."""
        self.inquiry.ask_constant(self.value, "splat")

    def ask_op(self, other: Any) -> bool:
        values = self.inquiry.program.values
        for result in other.results if isinstance(other, Op) else [values[other.value]]:
            self.inquiry.ask_same(values[self.value], result)
        return False


class Inquiry(Trace):
    """A program that a rule runs on."""

    def __init__(self, sketch: Sketch, family: Family, follower: Follower) -> None:
        super().__init__(sketch, family)
        self.follower = follower
        self.reads_many_flags = False
        self._is_growing = True
        self._hashed: dict[Any, None] = {}
        self._block = self.program.root.block
        self._root_results = self.program.root.results

    def evaluate(self) -> Run:
        self._is_growing = False
        return super().evaluate()

    def settle(self, nodes: Iterable[Node]) -> None:
        """Has each variant of these nodes tried in place of this sketch."""
        if unsettled := [node for node in nodes if node.variants]:
            raise Grow(self.sketch.settled(unsettled))

    def _input(self, value: Value) -> int | None:
        number = self.numbers.get(value)
        return number if number in self.program.inputs else None

    def _is_old(self, item: Op | Value) -> bool:
        return item in self.program.nodes or item in self.numbers

    def _ask(self, question: object, size: int, sketches: Iterable[Sketch]) -> None:
        if question not in self.sketch.answers:
            denied = self.sketch.denying(question)
            raise Grow([denied], size, sketches) if size else Grow([denied, *sketches])

    def ask_kind(self, value: int, trait: Any) -> None:
        sketch, family, kinds = self.sketch, self.family, kinds_of(trait)
        if any(map(holds_a_value, kinds)):
            self.ask_constant(value, "splat")
            self.ask_constant(value, "varied")
        if (value, kinds) in sketch.answers:
            return
        # The larger sketches keep the answers so far, so a kind that was ruled out need not be tried again.
        others = [kind for kind in kinds if not holds_a_value(kind) and (value, (kind,)) not in sketch.answers]
        sketches: Iterator[Sketch] = (
            sketch.define(value, instance, position)
            for kind in others
            for instance, position in producers(kind, family, sketch.types[value])
        )
        if len(kinds) <= BROAD:
            self.follower.kinds_asked_for.update(dict.fromkeys(others))
            opaque = (sketch._replace(opaque=sketch.opaque | {(value, k)}) for k in others if not can_build(k))
            sketches = itertools.chain(sketches, opaque)
        self._ask((value, kinds), _BROAD_SIZE if len(kinds) > BROAD else 1, sketches)

    def ask_constant(self, value: int, detail: str) -> None:
        type = self.sketch.types[value]
        if not self.sketch.opaque_kind(value) and (detail == "splat" or (type.count or 0) > 1):
            usual = _constants(self.family, type)[:1]
            self._ask((value, detail), 0, (self.sketch.define(value, (one,), 0, detail) for one in usual))

    def ask_class(self, op: Op, kinds: Any) -> None:
        """One kind of constant stands for all, until the rule can tell them apart."""
        node = self.program.nodes.get(op)
        if node and node.detail and (question := (node.results[0], "class")) not in self.sketch.answers:
            others = _constants(self.family, op.type)[1:]
            if any(kinds is None or issubclass(other.kind, kinds) != isinstance(op, kinds) for other in others):
                sketch = self.sketch.denying(question)
                raise Grow([sketch, *(sketch.replacing(node, node._replace(instance=other)) for other in others)])

    def ask_same(self, first: Any, second: Any) -> None:
        first, second = (x.results[0] if x in self.program.nodes and x.results else x for x in (first, second))
        if first in self.numbers and second in self.numbers and first != second:
            pair = frozenset((self.numbers[first], self.numbers[second]))
            if pair not in self.sketch.answers and (merged := self.sketch.merged(*sorted(pair, reverse=True))):
                self._ask(pair, 0, [merged])

    def ask_hash(self, handle: Any) -> None:
        if handle not in self._hashed:
            for other in self._hashed:
                self.ask_same(handle, other)
            self._hashed[handle] = None

    def name_of(self, item: Any) -> str:
        value = item.results[0] if isinstance(item, Op) and item.results else item
        if isinstance(value, Value) and value in self.numbers:
            node = self.sketch.node_of(self.numbers[value])
            return str(node.results[0] if node else self.numbers[value])
        if isinstance(item, Op | Value):
            return self.name_of(self._root_results[0]) if self._root_results else "root"
        raise CannotFollow("it asks about the place of something that is not an op or a value")

    def _ask_uses(self, value: Value) -> None:
        number, sketch = self.numbers.get(value), self.sketch
        if number is not None and (number, "used") not in sketch.answers:
            sketch = sketch.denying((number, "used"))
            other = sketch._replace(returned=sketch.returned ^ {number})
            if other.returned.isdisjoint(sketch.nodes[0].results):
                raise Grow([sketch], _DEAD_SIZE, [other])
            raise Grow([sketch, other])

    def _uses(self, name: str, primitive: Any, value: Value) -> Any:
        self._ask_uses(value)
        uses, end = value.uses, self._block.terminator
        outer = [self.outer_uses(self.program.returned[position]) for op, position in uses if op == end]
        if not outer or name == "Value.is_used":
            return primitive(value)
        count = sum(outer, len(uses) - len(outer))
        return count == 1 if name == "Value.has_one_use" else UnseenUses(count)

    def _field(self, op: Op, field: str) -> None:
        """Has every value of a field tried, now that it is read."""
        node, kind = self.program.nodes.get(op), type(op)
        if node and field in fixed_fields(kind):
            raise CannotFollow(f"it reads '{field}' of '{op.name}', which the prover does not vary")
        self.follower.reads_numbers |= field in number_fields(kind)
        if node and field in choice_fields(kind):
            self.settle([node])
            if settings := many_flags(kind, field):
                self.reads_many_flags = True
                question, attributes = (node.results, field), dict(node.instance.attributes)
                if question not in self.sketch.answers and attributes[field]:
                    sketch = self.sketch.denying(question)
                    each = (node.instance._replace(attributes=(*(attributes | {field: s}).items(),)) for s in settings)
                    raise Grow([sketch.replacing(node, node._replace(instance=instance)) for instance in each])

    def _attribute(self, op: Op, name: str) -> None:
        fields: Sequence[Any] = fields_of(type(op), "attribute")
        declared = [field.name for field in fields if (field.mlir_name or field.name) == name]
        if not declared:
            raise CannotFollow(f"it reads the attribute '{name}', which '{op.name}' does not declare")
        self._field(op, declared[0])

    def _edit(self, name: str, item: Op | Value) -> None:
        self.is_edited = True
        if name.startswith("Op.set") and item in self.literals:
            raise CannotFollow("it edits a constant in place")
        is_old = self._is_old(item)
        if is_old and (item if isinstance(item, Op) else item.op) != self.program.root:
            for value in item.results if isinstance(item, Op) else [item]:
                self._ask_uses(value)
            self.follower.doubt("it edits more than its root, and the prover does not vary the order of ops")
        elif is_old and name == "Value.set_type":
            self.follower.doubt("it changes a type, which the users of the value may not allow")

    def _fact(self, analysis: Any, value: Value | Op) -> Any:
        number = self.numbers.get(value if isinstance(value, Value) else value.result)
        if issubclass(analysis, BackwardAnalysis):
            raise CannotFollow(f"it is right only for what the op's users need, by '{analysis.name}'")
        if number is None or not facts.is_integral(value.type) or facts.obstacle(analysis):
            problem = "it asks an analysis about a new value, or about one that is not an integer"
            raise CannotFollow(facts.obstacle(analysis) or problem)
        return self.fact(analysis, number)

    def _point(self, point: InsertionPoint) -> InsertionPoint:
        """New ops may go before the root or one another, and into new regions. Anywhere else may be another block."""
        op = point.before
        if not issubclass(type(point.block), UnseenBlock):
            return point
        if not issubclass(type(op), Op) or op is None or (op in self.program.nodes and op != self.program.root):
            raise CannotFollow("it builds elsewhere than before its root")
        return before(op)

    def primitive(self, primitive: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if not self._is_growing:
            return super().primitive(primitive, arguments, keywords)
        name, subject = primitive.__qualname__, arguments[0] if arguments else None
        if name == "Op.get":
            self._field(*arguments, *keywords.values())
        elif name in ABOUT_CONSTANTS:
            if (number := self._input(arguments[0])) is not None:
                self.ask_constant(number, "splat")
                if name == "Value.literal":
                    self.ask_constant(number, "varied")
        elif name in ("Value.op", "Value.match"):
            return self._definer(primitive, *arguments, *keywords.values())
        elif name in _ABOUT_USES:
            return self._uses(name, primitive, arguments[0])
        elif name == "_fact":
            return self._fact(*arguments)
        elif name in _EDITS:
            self._edit(name, arguments[0])
        elif name in _COPIES:
            self.settle([node for op, node in self.program.nodes.items() if op == subject])
        elif name.startswith("InsertionPoint."):
            return primitive(self._point(arguments[0]), *arguments[1:])
        elif name not in _OF_THE_OP_ALONE and any(issubclass(type(x), _core.Handle) for x in arguments):
            return self._surroundings(primitive, arguments, keywords)
        return super().primitive(primitive, arguments, keywords)

    def _definer(self, primitive: Any, value: Value, *kinds: Any) -> Any:
        if kinds and issubclass(type(kinds[0]), Unseen):
            kinds[0].refuse()
        number = self._input(value)
        if number is None:
            if kinds and value.op is not None:
                self.ask_class(value.op, kinds[0])
            return primitive(value, *kinds)
        op = UnseenOp(str(number), _Input(self, number))
        return op if not kinds or op.is_instance(kinds[0]) else primitive(value, *kinds)

    def _surroundings(self, primitive: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        name, item = primitive.__qualname__, arguments[0]
        if name in ("Value.block", "Op.block", "Op.parent"):
            if item.block == self._block:
                block = UnseenBlock(self.name_of(item))
                return block.parent if name == "Op.parent" else block
        elif name in ("Op.is_before", "Value.dominates") and all(map(self._is_old, arguments)):
            return either_way(name, *map(self.name_of, (*arguments, *keywords.values())))
        elif name in ("Op.attributes", "Op.location"):
            return Carried(f"the {name[3:]} of an op", primitive(item))
        elif name in ("Op.remark", "Op.set_location"):
            return None
        elif name == "Op.attribute":
            self._attribute(*arguments, *keywords.values())
        elif name == "Op.name":
            self.ask_class(item, None)
        elif not name.startswith(("Block.", "Region.")) and (name != "Value.index" or self._input(item) is not None):
            raise CannotFollow(f"it uses `{name}`, which depends on more than its pattern")
        return super().primitive(primitive, arguments, keywords)
