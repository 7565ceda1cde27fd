"""Compiles calls."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from enum import Enum
from functools import _lru_cache_wrapper, cache
from types import FunctionType
from typing import Any, assert_never, cast

from rewright import _core, ir
from rewright._compiler import advice, library, records, standins
from rewright._compiler.assembler import Operand
from rewright._compiler.expressions import ExpressionCompiler
from rewright._compiler.kinds import misfit
from rewright._compiler.scopes import UNKNOWN
from rewright.define import Parser, Printer
from rewright.staging.source import ast, is_built_in

_CONSUMERS = (list, tuple, dict, sum, math.prod)
_UNORDERED_CONSUMERS = (set, frozenset, sorted, min, max)
_ITERATORS = (enumerate, zip, reversed, iter, map, filter)
_VIEWS = ("items", "keys", "values")
_HANDLES = (ir.Op, ir.Value, ir.Block, ir.Region, ir.Attribute, ir.Type, Parser, Printer)
USUAL_COUNTS = {"split": 1, "replace": 2, "startswith": 1, "endswith": 1, "index": 1, "update": 1}
"""How many arguments the core's own method of each name takes."""
_GROWERS = {"extend": (list,), "update": (dict, set)}


def _name(call: ast.Call) -> str:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")


def _has_star(call: ast.Call) -> bool:
    return any(isinstance(argument, ast.Starred) for argument in call.args)


def _keywords(call: ast.Call) -> list[str]:
    return [str(keyword.arg) for keyword in call.keywords]


def _all_arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


@cache
def _methods_of_handles() -> set[str]:
    return {name for kind in _HANDLES for name in vars(kind)} - {"get"}


def _is_one_of(value: object, candidates: tuple[object, ...]) -> bool:
    return any(value is candidate for candidate in candidates)


def _is_generic(kind: object) -> bool:
    """Whether it is a class that can have type arguments, as in `dict[str, int]()`."""
    return isinstance(kind, type) and not issubclass(kind, Enum) and hasattr(kind, "__class_getitem__")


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
        callee = self.static(node.func)
        return _is_one_of(callee, _ITERATORS) or standins.module_of(callee) == "itertools"

    def sequence(self, node: ast.expr) -> Operand:
        """Compiles an argument for the IR. An iterator becomes a tuple, as it does on the way from plain Python."""
        if not self.is_lazy(node):
            return self.value(node)
        return self.call(None, library.Builtins.tuple, self.consumed(node))

    def Call(self, node: ast.Call, target: Operand | None) -> Operand:
        if isinstance(node.func, ast.Subscript) and _is_generic(self.static(node.func.value)):
            node = ast.Call(node.func.value, node.args, node.keywords, lineno=node.lineno, col_offset=node.col_offset)
        known = self.static(node.func)
        if any(keyword.arg is None for keyword in node.keywords):
            self.refuse(node, "`**` in a call cannot be staged")
        if (name := _name(node)) in ("to_numpy", "from_numpy"):
            self.refuse(node, f"'{name}' {advice.NUMPY}")
        if known is UNKNOWN and isinstance(node.func, ast.Attribute):
            return self._method_call(node, node.func, target)
        if (lowered := self._lowered(node, known, target)) is not None:
            return lowered
        callee, first = self._callee(node, known), node.args[0] if node.args else None
        if isinstance(first, ast.GeneratorExp | ast.ListComp) and self._consumes(node, known):
            items = self.collect(first, _is_one_of(known, _UNORDERED_CONSUMERS))
            return self.produce(target, "call", callee, *self._arguments(node, self.value, items))
        is_reader = _is_one_of(known, (len, *_CONSUMERS, *_UNORDERED_CONSUMERS, enumerate, zip, reversed, iter))
        argument = self.source if is_reader else self.sequence if _takes_sequences(known) else self.value
        return self.produce(target, "call", callee, *self._arguments(node, argument))

    def _arguments(
        self, node: ast.Call, argument: Callable[[ast.expr], Operand], *compiled: Operand
    ) -> tuple[list[Operand], list[str], bool]:
        """The operands, the names of the last ones, and whether the first is the list of all that have no name."""
        spread = _has_star(node)
        if node.keywords and len(node.args) == 1 and isinstance(only := node.args[0], ast.Starred):
            # Python reads the items of a lone `*items` after it has evaluated the keywords.
            items, named = self.source(only.value), [argument(keyword.value) for keyword in node.keywords]
            return [self.call(None, library.Builtins.list, items), *named], _keywords(node), True
        operands = (
            [self.items("list", node.args)] if spread else [*compiled, *map(argument, node.args[len(compiled) :])]
        )
        operands += [argument(keyword.value) for keyword in node.keywords]
        return operands, _keywords(node), spread

    def _callee(self, node: ast.Call, known: Any) -> Operand:
        """Of a library function's two forms, the core's own is taken if it has the arguments."""
        name, count = _name(node), len(node.args)
        if callable(known) and known is not assert_never and advice.is_from_library(known):
            usual = library.FUNCTIONS.get(known)
            fits = usual and (not node.keywords if _has_star(node) else not misfit(usual, count, _keywords(node)))
            if not (function := usual if fits else standins.function(known) or usual):
                self.refuse(node, f"'{name}' {advice.for_value(known)}")
            if not fits and not _has_star(node) and (reason := misfit(function, count, _keywords(node))):
                self.refuse(node, f"'{name}' {advice.for_arguments(reason)}")
            return self.constant(function)
        if isinstance(known, type) and not (issubclass(known, _HANDLES) or records.is_record(known)):
            self.refuse(node, f"'{name}' {advice.for_value(known)}")
        if self.unit.is_watched and not _has_star(node):
            self.check_call(node, name, known)
        return self.value(node.func)

    def _method_call(self, node: ast.Call, method: ast.Attribute, target: Operand | None) -> Operand:
        name, first = method.attr, node.args[0] if node.args else None
        if isinstance(first, ast.GeneratorExp) and name in _GROWERS and len(node.args) == 1 and not node.keywords:
            return self._grow(method, first)
        literal = method.value.value if isinstance(method.value, ast.Constant) else None
        if name == "format" and isinstance(literal, str) and not _has_star(node):
            return self._format(node, literal)
        spelling = self.member_name(name)
        if name in USUAL_COUNTS and (node.keywords or _has_star(node) or len(node.args) > USUAL_COUNTS[name]):
            spelling += "#more" if name == "update" or not _has_star(node) else ""
        self.check_method(node, method, spelling)
        receiver = self.value(method.value)
        argument: Callable[[ast.expr], Operand] = self.value
        if name == "join" and isinstance(literal, str):
            argument = self.consumed
        elif name in _methods_of_handles() and any(map(self.is_lazy, _all_arguments(node))):
            self._expect(receiver, _HANDLES, name)
            argument = self.sequence
        return self.produce(target, "method", receiver, spelling, *self._arguments(node, argument))

    def _lowered(self, node: ast.Call, known: Any, target: Operand | None) -> Operand | None:
        """The calls that become other instructions."""
        first, others = node.args[0] if node.args else None, _all_arguments(node)[1:]
        if known is cast and len(node.args) == 2:
            return self.value(node.args[1])
        if isinstance(first, ast.GeneratorExp) and not node.keywords and _is_one_of(known, (any, all, next)):
            return self._search(first, known, node.args[1:]) if len(others) <= (known is next) else None
        if _is_one_of(known, (sum, math.prod)) and isinstance(first, ast.GeneratorExp | ast.ListComp):
            return self._total(known, first) if not others and len(first.generators) == 1 else None
        if isinstance(known, _lru_cache_wrapper) and not node.keywords:
            return self.call(target, library.recall, self.constant(known.__wrapped__), self.items("tuple", node.args))
        if known is dict and node.keywords:
            operands, names, spread = self._arguments(node, self.value)
            result = self.produce(
                None, "call", self.constant(library.Builtins.dict), operands[: -len(names)], (), spread
            )
            for name, item in zip(names, operands[-len(names) :]):
                self.call(None, library.set_item, result, self.constant(name), item)
            return result
        if known is print:
            return self.produce(target, "call", self._callee(node, known), *self._arguments(node, self._printed(node)))
        if type(known) is FunctionType and (known.__module__, known.__name__) == ("dataclasses", "replace"):
            operands, names, spread = self._arguments(node, self.value)
            if spread or len(node.args) != 1:
                self.refuse(node, "`replace` takes one instance, and then fields by name")
            return self.produce(target, "method", operands[0], "__replace__", operands[1:], names, False)
        return None

    def _printed(self, call: ast.Call) -> Callable[[ast.expr], Operand]:
        def argument(node: ast.expr) -> Operand:
            if not any(keyword.arg == "file" and keyword.value is node for keyword in call.keywords):
                return self.value(node)
            if not isinstance(node, ast.Attribute) or (self.static(node.value), node.attr[:3]) != (sys, "std"):
                self.refuse(node, "staged code prints only to `sys.stdout` or `sys.stderr`")
            return self.constant(node.attr == "stderr")

        return argument

    def _format(self, node: ast.Call, template: str) -> Operand:
        """`format` of a literal, as the f-string that it could be."""
        from string import Formatter

        operands, names, _ = self._arguments(node, self.value)
        given = dict(zip([*map(str, range(len(node.args))), *names], operands))
        try:
            pieces = list(Formatter().parse(template))
        except ValueError as error:
            self.refuse(node, str(error))
        fields = [field for _, field, _, _ in pieces if field is not None]
        numbers = iter(range(0 if any(map(str.isdigit, fields)) else len(fields)))
        parts = []
        for text, field, style, conversion in pieces:
            parts.append(self.constant(text))
            if field is not None:
                if (field := field or str(next(numbers, ""))) not in given:
                    self.refuse(node, f"the field '{field}' names no argument; use an f-string")
                parts.append(self.formatted(node, given[field], conversion, style or ""))
        return self.call(None, library.concatenate, *parts)

    def _consumes(self, node: ast.Call, callee: object) -> bool:
        """Whether the callee reads its first argument to the end before anything else happens."""
        if _has_star(node) or ((callee is min or callee is max) and len(node.args) > 1):
            return False
        is_plain = all(map(self.is_inert, _all_arguments(node)[1:])) and "key" not in _keywords(node)
        return is_plain and _is_one_of(callee, _CONSUMERS + _UNORDERED_CONSUMERS)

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
