"""Compiles calls."""

from __future__ import annotations

import math
from functools import _lru_cache_wrapper, cache
from types import FunctionType
from typing import Any, cast

from rewright import _core, ir
from rewright._compiler import advice, library
from rewright._compiler.assembler import Operand
from rewright._compiler.expressions import ExpressionCompiler
from rewright._compiler.scopes import UNKNOWN
from rewright.define import Parser, Printer
from rewright.staging.source import ast, is_built_in

_CONSUMERS = (list, tuple, dict, sum, math.prod)
_UNORDERED_CONSUMERS = (set, frozenset, sorted, min, max)
_ITERATORS = (enumerate, zip, reversed, iter, map, filter)
_VIEWS = ("items", "keys", "values")
_HANDLES = (ir.Op, ir.Value, ir.Block, ir.Region, ir.Attribute, ir.Type, Parser, Printer)
_GROWERS = {"extend": (list,), "update": (dict, set)}


@cache
def _methods_of_handles() -> set[str]:
    return {name for kind in _HANDLES for name in vars(kind)} - {"get"}


def _is_one_of(value: object, candidates: tuple[object, ...]) -> bool:
    return any(value is candidate for candidate in candidates)


def _takes_sequences(callee: object) -> bool:
    """Whether it belongs to this package, which takes no iterators, and reads all of its arguments at once."""
    if isinstance(callee, FunctionType):
        return is_built_in(callee.__code__.co_filename) and not callee.__module__.startswith("rewright._compiler")
    return isinstance(callee, _core.Primitive) or (isinstance(callee, type) and issubclass(callee, _HANDLES))


class CallCompiler(ExpressionCompiler):
    def is_lazy(self, node: ast.expr) -> bool:
        """Whether it makes an iterator or a view of a dict."""
        if not isinstance(node, ast.Call):
            return isinstance(node, ast.GeneratorExp)
        if isinstance(node.func, ast.Attribute) and node.func.attr in _VIEWS:
            return not node.args
        return _is_one_of(self.static(node.func), _ITERATORS)

    def sequence(self, node: ast.expr) -> Operand:
        """Compiles an argument for the IR. An iterator becomes a tuple, as it does on the way from plain Python."""
        if not self.is_lazy(node):
            return self.value(node)
        return self.call(None, library.Builtins.tuple, self.consumed(node))

    def Call(self, node: ast.Call, target: Operand | None) -> Operand:
        known = self.static(node.func)
        first = node.args[0] if node.args else None
        others = [*node.args[1:], *(keyword.value for keyword in node.keywords)]
        if known is cast and len(node.args) == 2:
            return self.value(node.args[1])
        if isinstance(first, ast.GeneratorExp) and not node.keywords:
            if (known is any or known is all or known is next) and len(others) <= (known is next):
                return self._search(first, known, others)
            if known is UNKNOWN and getattr(node.func, "attr", None) in _GROWERS and not others:
                return self._grow(cast(ast.Attribute, node.func), first)
        is_total = (known is sum or known is math.prod) and not others
        if is_total and isinstance(first, ast.GeneratorExp | ast.ListComp) and len(first.generators) == 1:
            return self._total(known, first)
        if isinstance(known, _lru_cache_wrapper) and not node.keywords:
            return self.call(target, library.recall, self.constant(known.__wrapped__), self.items("tuple", node.args))
        self._check(node, known)
        callee: tuple[Any, ...]
        argument = self.sequence if _takes_sequences(known) else self.value
        if isinstance(known, type) and known in library.FUNCTIONS:
            callee = "call", self.constant(library.FUNCTIONS[known])
        elif known is UNKNOWN and isinstance(node.func, ast.Attribute):
            receiver, name = self.value(node.func.value), node.func.attr
            callee = "method", receiver, self.member_name(name)
            if name == "join" and isinstance(node.func.value, ast.Constant):
                argument = self.consumed
            elif name in _methods_of_handles() and any(map(self.is_lazy, [*node.args, *others])):
                self._expect(receiver, _HANDLES, name)
                argument = self.sequence
        else:
            callee = "call", self.value(node.func)
        spread = any(isinstance(item, ast.Starred) for item in node.args)
        if spread:
            arguments = [self.items("list", node.args)]
        elif isinstance(first, ast.GeneratorExp | ast.ListComp) and self._consumes(node, known, others):
            arguments = [self.collect(first, _is_one_of(known, _UNORDERED_CONSUMERS)), *map(self.value, node.args[1:])]
        else:
            arguments = [argument(item) for item in node.args]
        arguments += [argument(keyword.value) for keyword in node.keywords]
        names = [keyword.arg or self.refuse(node, "`**` in a call cannot be staged") for keyword in node.keywords]
        return self.produce(target, *callee, arguments, names, spread)

    def _consumes(self, node: ast.Call, callee: object, others: list[ast.expr]) -> bool:
        """Whether the callee reads its first argument to the end before anything else happens."""
        if (callee is min or callee is max) and len(node.args) > 1:
            return False
        is_plain = all(map(self.is_inert, others)) and not any(keyword.arg == "key" for keyword in node.keywords)
        return is_plain and _is_one_of(callee, _CONSUMERS + _UNORDERED_CONSUMERS)

    def _check(self, node: ast.Call, known: object) -> None:
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
        if name in ("to_numpy", "from_numpy"):
            self.refuse(node, f"'{name}' {advice.NUMPY}")
        if name in ("sorted", "min", "max", "sort") and any(keyword.arg == "key" for keyword in node.keywords):
            self.refuse(node, advice.KEY)
        if isinstance(known, type) and known.__module__ in ("builtins", "itertools") and known not in library.FUNCTIONS:
            self.refuse(node, f"'{name}' {advice.for_value(known)}")

    def _expect(self, receiver: Operand, kinds: tuple[type, ...], method: str) -> None:
        """A method is taken for the built-in one of its name, so refuse a class that has its own."""
        fine = self.branch(self.call(None, library.Builtins.isinstance, receiver, self.constant(kinds)), True)
        self.fail(f"this '{method}' cannot take an iterator in staged code; give it a list")
        self.land(fine)

    def _grow(self, method: ast.Attribute, items: ast.GeneratorExp) -> Operand:
        """`extend` or `update` with a generator, which may look at the container as it grows."""
        receiver = self.value(method.value)
        self._expect(receiver, _GROWERS[method.attr], method.attr)

        def add() -> None:
            if method.attr == "extend":
                self.method(receiver, "append", self.value(items.elt))
            else:
                self.method(receiver, "update", self.items("tuple", [items.elt]))

        self.comprehend(items.generators, add)
        return self.constant(None)

    def _total(self, function: object, items: ast.GeneratorExp | ast.ListComp) -> Operand:
        """A sum or a product. One of integers is the same in any order, so it can run over a set."""
        before = len(self.instructions)
        total = self.call(None, library.FUNCTIONS[function], self.collect(items, is_unordered=True))
        is_exact = self.branch(self.call(None, library.Builtins.isinstance, total, self.constant(int)), True)
        # The loop's own step is the one that jumps out last.
        _, _, source, *_ = max((at for at in self.instructions[before:] if at[0] == "next"), key=lambda at: at[-1])
        self.call(None, library.iterable, source)
        self.land(is_exact)
        return total

    def _search(self, items: ast.GeneratorExp, function: object, default: list[ast.expr]) -> Operand:
        """`any`, `all` or `next` of a generator, which stop at the item that decides."""
        if not all(map(self.is_inert, default)):
            return self.call(None, library.Builtins.next, self.value(items), self.value(default[0]))
        result = self.value(default[0], self.register()) if default else self.register()
        found: list[int] = []

        def examine() -> None:
            if function is next:
                self.value(items.elt, result)
                found.extend(self.jump())
            else:
                found.extend(self.jumps(items.elt, function is any))

        if function is not next:
            self.emit("move", result, self.constant(function is any))
        self.comprehend(items.generators, examine, is_unordered=function is not next)
        if function is not next:
            self.emit("move", result, self.constant(function is all))
        elif not default:
            self.fail("`next` found no item")
        self.land(found)
        return result
