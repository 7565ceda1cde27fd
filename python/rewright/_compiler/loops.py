"""Compiles conditions, the targets of assignments, and the heads of loops and comprehensions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import cast

from rewright._compiler import library
from rewright._compiler.assembler import Operand
from rewright._compiler.kinds import Kind, KindChecker
from rewright._compiler.scopes import names_in
from rewright.staging.source import ast

Item = Operand | list["Item"]
"""A value, or the items of a tuple that has not been made."""
_Step = Callable[[list[int]], Item]
"""Emits the taking of the next item, and adds the jumps for there being none to the list."""


class LoopCompiler(KindChecker):
    def jumps(self, node: ast.expr, when: bool) -> list[int]:
        """Compiles a condition. Returns the jumps that are taken if its truth is `when`; otherwise it falls through."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return self.jumps(node.operand, not when)
        if not isinstance(node, ast.BoolOp):
            test = self.value(node)
            if isinstance(node, ast.Compare) and len(node.ops) == 1 and self.instructions[-1][0] == "not":
                del self.instructions[-1], self.lines[-1]
                when = not when
            return self.branch(test, when)
        deciding = isinstance(node.op, ast.Or)
        decided = [jump for part in node.values[:-1] for jump in self.jumps(part, deciding)]
        last = self.jumps(node.values[-1], when)
        if deciding == when:
            return decided + last
        self.land(decided)
        return last

    def bounds(self, node: ast.Slice) -> list[Operand]:
        return [self.value(bound) if bound else self.constant(None) for bound in (node.lower, node.upper, node.step)]

    def packed(self, item: Item) -> Operand:
        return self.produce(None, "tuple", [self.packed(part) for part in item]) if isinstance(item, list) else item

    def assign(self, node: ast.expr, source: Item, kind: Kind = None) -> None:
        if isinstance(node, ast.Tuple | ast.List):
            self.unpack(node.elts, source)
        elif isinstance(node, ast.Name):
            self.store(node.id, self.packed(source), kind)
        elif isinstance(node, ast.Attribute):
            self.check_member(node)
            self.method(self.value(node.value), "set", self.constant(node.attr), self.packed(source))
        elif isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
            self.call(None, library.set_item, self.value(node.value), self.value(node.slice), self.packed(source))
        elif isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice):
            from rewright._compiler.standins.containers import set_slice

            self.call(None, set_slice, self.value(node.value), *self.bounds(node.slice), self.packed(source))
        else:
            self.refuse(node)

    def unpack(self, targets: Sequence[ast.expr], source: Item) -> None:
        star = next((index for index, item in enumerate(targets) if isinstance(item, ast.Starred)), None)
        if star is not None:
            head, others = self._split(self.call(None, library.Builtins.list, self.packed(source)), star)
            rest, tail = self._split(others, star + 1 - len(targets) or 2**62)
            self.unpack(targets[:star], head)
            self.assign(cast(ast.Starred, targets[star]).value, rest)
            self.unpack(targets[star + 1 :], tail)
            return
        if not isinstance(source, list) or len(source) != len(targets):
            # A later target may use an earlier one, as in `items[i], i = pair`.
            names = [item.id for item in targets if isinstance(item, ast.Name)]
            is_direct = len(set(names)) == len(targets)
            registers = [*map(self.destination, names)] if is_direct else [self.register() for _ in targets]
            self.emit("unpack", registers, self.packed(source))
            source = [*registers]
        for target, part in zip(targets, source):
            self.assign(target, part)

    def _split(self, items: Operand, position: int) -> list[Operand]:
        bounds = (None, position, None), (position, None, None)
        return [self.call(None, library.get_slice, items, *map(self.constant, part)) for part in bounds]

    def _cursor(self, node: ast.expr, is_unordered: bool = False, is_checked: bool = False) -> _Step:
        """Evaluates what a loop runs over. `enumerate` and `zip` take their steps in the loop, and make no objects."""
        if isinstance(node, ast.Call) and not node.keywords and not any(type(a) is ast.Starred for a in node.args):
            callee, arguments = self.static(node.func), node.args
            if callee is zip and arguments:
                # A loop that ends at the first argument must still refuse a later one that is no sequence.
                steps = [self._cursor(item, is_checked=is_checked or item is not arguments[0]) for item in arguments]
                return lambda exits: [step(exits) for step in steps]
            start = getattr(arguments[1], "value", None) if len(arguments) == 2 else 0
            if callee is enumerate and len(arguments) in (1, 2) and type(start) is int:
                inner = self._cursor(arguments[0], is_checked=is_checked)
                number = self.produce(None, "move", self.constant(start - 1))

                def count(exits: list[int]) -> Item:
                    item = inner(exits)
                    return [self.binary("add", number, self.constant(1), number), item]

                return count
        if not is_unordered:
            self.check_loop(node)
        held = self.source(node, self.register())
        if is_checked:
            self.call(None, library.iterable, held)
        counter = self.produce(None, "move", self.constant(0))

        def take(exits: list[int]) -> Item:
            exits.append(self.emit("next", item := self.register(), held, counter, is_unordered, -1))
            return item

        return take

    def begin_loop(
        self, source: ast.expr, target: ast.expr, is_unordered: bool = False, declare: Callable[[], object] = tuple
    ) -> tuple[int, list[int]]:
        """Starts a loop. Returns where it takes the next item, and the jumps out. Close it with `end_loop`."""
        step, kind = self._cursor(source, is_unordered), self.kind_of_item(source)
        declare()
        head, exits = len(self.instructions), list[int]()
        self.loop_depth += 1
        item = step(exits)
        if isinstance(target, ast.Name) and isinstance(item, int):
            item = self.instructions[-1][1] = self.destination(target.id)
            self.assigned |= 1 << item
        self.assign(target, item, kind)
        return head, exits

    def end_loop(self, head: int, exits: list[int]) -> None:
        self.jump(head)
        self.land(exits)
        self.loop_depth -= 1

    def comprehend(
        self, clauses: Sequence[ast.comprehension], body: Callable[[], object], is_unordered: bool = False
    ) -> None:
        """Emits `body` inside the loops and conditions of a comprehension."""
        outer, self.variables = self.variables, dict(self.variables)
        names = list(dict.fromkeys(name for clause in clauses for name in names_in(clause.target)))

        def declare() -> None:
            self.declare(clauses[0].target, names)

        def nest(clause: ast.comprehension, *inner: ast.comprehension) -> None:
            loop = self.begin_loop(clause.iter, clause.target, is_unordered, declare if clause is clauses[0] else tuple)
            skips = [jump for test in clause.ifs for jump in self.jumps(test, False)]
            if inner:
                nest(*inner)
            else:
                body()
            self.land(skips)
            self.end_loop(*loop)

        nest(*clauses)
        self.variables = outer

    def collect(self, node: ast.ListComp | ast.GeneratorExp | ast.SetComp, is_unordered: bool = False) -> Operand:
        """The list of a comprehension's items."""
        result = self.produce(None, "list", ())
        self.comprehend(node.generators, lambda: self.method(result, "append", self.value(node.elt)), is_unordered)
        return result

    def consumed(self, node: ast.expr, is_unordered: bool = False) -> Operand:
        """Compiles what is at once read to its end. A generator expression can then be a list."""
        if isinstance(node, ast.GeneratorExp | ast.ListComp):
            return self.collect(node, is_unordered)
        return self.source(node)
