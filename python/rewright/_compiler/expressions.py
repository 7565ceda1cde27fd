"""Compiles expressions, but for calls and those that make functions."""

from __future__ import annotations

from collections.abc import Sequence
from enum import EnumType
from typing import TypeGuard, cast

from rewright._compiler import library
from rewright._compiler.assembler import Operand
from rewright._compiler.loops import LoopCompiler
from rewright._compiler.scopes import UNKNOWN
from rewright.staging.source import ast

_OPERATORS = {
    "Add": "add", "Sub": "sub", "Mult": "mul", "FloorDiv": "floordiv", "Mod": "mod", "Div": "truediv", "Pow": "pow",
    "LShift": "lshift", "RShift": "rshift", "BitAnd": "and", "BitOr": "or", "BitXor": "xor", "USub": "neg",
    "Invert": "invert", "Eq": "eq", "NotEq": "ne", "Lt": "lt", "LtE": "le", "Gt": "gt", "GtE": "ge", "Is": "is",
    "IsNot": "is", "In": "in", "NotIn": "in",
}  # fmt: skip
_MAY_BE_STATIC = frozenset((ast.Name, ast.Attribute, ast.BinOp))


class ExpressionCompiler(LoopCompiler):
    def operator(self, node: ast.AST) -> str:
        return _OPERATORS.get(type(node).__name__) or self.refuse(node)

    def value(self, node: ast.expr, target: Operand | None = None) -> Operand:
        outer, self.line = self.line, node.lineno + self.unit.line_offset
        if type(node) in _MAY_BE_STATIC and (known := self.static(node)) is not UNKNOWN:
            result = self.outside_value(node, known)
        else:
            result = (getattr(self, type(node).__name__, None) or self.refuse(node))(node, target)
        if target is not None and result != target:
            result = self.produce(target, "move", result)
        self.line = outer
        return result

    def is_inert(self, node: ast.expr) -> bool:
        """Whether it is sure to change nothing."""
        if isinstance(node, ast.BinOp):
            return self.is_inert(node.left) and self.is_inert(node.right)
        if isinstance(node, ast.UnaryOp | ast.Attribute):
            return self.is_inert(node.operand if isinstance(node, ast.UnaryOp) else node.value)
        return isinstance(node, ast.Name | ast.Constant)

    def items(self, kind: str, nodes: Sequence[ast.expr], target: Operand | None = None) -> Operand:
        if not any(isinstance(node, ast.Starred) for node in nodes):
            return self.produce(target, kind, [self.value(node) for node in nodes])
        result = self.produce(None, "list", ())
        for node in nodes:
            if isinstance(node, ast.Starred):
                self.method(result, "extend", self.consumed(node.value))
            else:
                self.method(result, "append", self.value(node))
        return self.call(target, library.Builtins.tuple, result) if kind == "tuple" else result

    # One method for each kind of node, named after it.

    def Constant(self, node: ast.Constant, target: Operand | None) -> Operand:
        return self.outside_value(node, node.value)

    def Name(self, node: ast.Name, target: Operand | None) -> Operand:
        return self.read(node.id)

    def Attribute(self, node: ast.Attribute, target: Operand | None) -> Operand:
        if node.attr == "__class__":
            return self.call(target, library.Builtins.type, self.value(node.value))
        self.check_member(node)
        return self.produce(target, "member", self.value(node.value), self.member_name(node.attr))

    def Subscript(self, node: ast.Subscript, target: Operand | None) -> Operand:
        owner, index = node.value, node.slice
        # The instruction reads the member after the index, so the index may not be able to change it.
        if isinstance(owner, ast.Attribute) and self.is_inert(index) and self.static(owner) is UNKNOWN:
            self.check_member(owner)
            return self.produce(
                target, "item", self.value(owner.value), self.member_name(owner.attr), self.value(index)
            )
        known = self.static(owner)
        whole = self.outside_value(owner, known.__members__) if isinstance(known, EnumType) else self.value(owner)
        if not isinstance(index, ast.Slice):
            return self.produce(target, "binary", "getitem", whole, self.value(index))
        return self.call(target, library.get_slice, whole, *self.bounds(index))

    def BinOp(self, node: ast.BinOp, target: Operand | None) -> Operand:
        self.check_operator(node)
        return self.produce(target, "binary", self.operator(node.op), self.value(node.left), self.value(node.right))

    def UnaryOp(self, node: ast.UnaryOp, target: Operand | None) -> Operand:
        if isinstance(node.op, ast.USub) and type(getattr(node.operand, "value", None)) in (int, float):
            return self.constant(-cast(float, cast(ast.Constant, node.operand).value))
        operand = self.value(node.operand)
        if isinstance(node.op, ast.Not):
            return self.produce(target, "not", operand)
        if isinstance(node.op, ast.UAdd):
            operand = self.binary("neg", operand, operand)
            return self.binary("neg", operand, operand, target)
        return self.produce(target, "binary", self.operator(node.op), operand, operand)

    def BoolOp(self, node: ast.BoolOp, target: Operand | None) -> Operand:
        result, deciding = self.register(), isinstance(node.op, ast.Or)
        decided = [self.emit("branch", self.value(part, result), deciding, -1) for part in node.values[:-1]]
        self.value(node.values[-1], result)
        self.land(decided)
        return result

    def Compare(self, node: ast.Compare, target: Operand | None) -> Operand:
        self.check_cases(node)
        result, left = self.register(), self.value(node.left)
        failed = []
        for position, (operator, operand) in enumerate(zip(node.ops, node.comparators)):
            if position:
                failed.append(self.emit("branch", result, False, -1))
            if isinstance(operator, ast.Is | ast.IsNot):
                self.check_identity(node, node.comparators[position - 1] if position else node.left, operand)
            is_search = isinstance(operator, ast.In | ast.NotIn)
            if is_search and isinstance(self.static(operand), EnumType):
                self.refuse(node, "`in` cannot search an enum in staged code; use `isinstance`")
            if is_search and operand is node.comparators[-1] and (bounds := self._range_bounds(operand)):
                from rewright._compiler.standins.containers import is_in_range

                self.call(result, is_in_range, left, *bounds)
            else:
                right = self.value(operand)
                self.emit("binary", result, self.operator(operator), left, right)
                left = right
            if isinstance(operator, ast.IsNot | ast.NotIn):
                self.emit("not", result, result)
        self.land(failed)
        return result

    def _range_bounds(self, node: ast.expr) -> list[Operand]:
        """If it is a plain call of `range`, compiles the start, the stop and the step."""
        if not isinstance(node, ast.Call) or self.static(node.func) is not range or node.keywords:
            return []
        if len(node.args) not in (1, 2, 3) or any(isinstance(argument, ast.Starred) for argument in node.args):
            return []
        given = [self.value(argument) for argument in node.args]
        return [self.constant(0), *given, self.constant(1)] if len(given) == 1 else [*given, self.constant(1)][:3]

    def IfExp(self, node: ast.IfExp, target: Operand | None) -> Operand:
        result, otherwise = self.register(), self.jumps(node.test, False)
        self.value(node.body, result)
        done = self.jump()
        self.land(otherwise)
        self.value(node.orelse, result)
        self.land(done)
        return result

    def NamedExpr(self, node: ast.NamedExpr, target: Operand | None) -> Operand:
        name = node.target.id
        key = self.variables[name][1]
        if self.unit.read_in.get(key, UNKNOWN) is self.statement:
            self.unit.volatile.add(key)
        result = self.value(node.value, self.register() if key in self.unit.volatile else self.destination(name))
        self.store(name, result, self.kind_of(node.value))
        self.unit.read_in[key] = self.statement
        return result

    def Tuple(self, node: ast.Tuple, target: Operand | None) -> Operand:
        if all(isinstance(item, ast.Constant) for item in node.elts):
            return self.outside_value(node, tuple(cast(ast.Constant, item).value for item in node.elts))
        return self.items("tuple", node.elts, target)

    def List(self, node: ast.List, target: Operand | None) -> Operand:
        return self.items("list", node.elts, target)

    def Set(self, node: ast.Set, target: Operand | None) -> Operand:
        if not any(isinstance(item, ast.Starred) for item in node.elts):
            return self.call(target, library.Builtins.set, self.items("list", node.elts))
        result = self.call(None, library.Builtins.set)
        for item in node.elts:
            if isinstance(item, ast.Starred):
                self.method(result, "update", self.consumed(item.value, is_unordered=True))
            else:
                self.method(result, "add", self.value(item))
        return result

    def Dict(self, node: ast.Dict, target: Operand | None) -> Operand:
        result = self.call(None, library.Builtins.dict)
        for key, value in zip(node.keys, node.values):
            if key is None:
                self.binary("ior", result, self.binary("or", self.call(None, library.Builtins.dict), self.value(value)))
            else:
                self.call(None, library.set_item, result, self.value(key), self.value(value))
        return result

    def ListComp(self, node: ast.ListComp, target: Operand | None) -> Operand:
        return self.collect(node)

    def SetComp(self, node: ast.SetComp, target: Operand | None) -> Operand:
        return self.call(target, library.Builtins.set, self.collect(node, is_unordered=True))

    def DictComp(self, node: ast.DictComp, target: Operand | None) -> Operand:
        result = self.call(None, library.Builtins.dict)
        self.comprehend(
            node.generators,
            lambda: self.call(None, library.set_item, result, self.value(node.key), self.value(node.value)),
        )
        return result

    def JoinedStr(self, node: ast.JoinedStr, target: Operand | None) -> Operand:
        # `concatenate` turns values into text too, but only after all are computed, when a list may have changed.
        parts = [part.value if _is_plain(part) else part for part in node.values]
        is_safe = all(map(self.is_inert, parts[1:]))
        return self.call(target, library.concatenate, *map(self.value, parts if is_safe else node.values))

    def FormattedValue(self, node: ast.FormattedValue, target: Operand | None) -> Operand:
        value, specification = self.value(node.value), node.format_spec
        conversion = chr(node.conversion) if node.conversion > 0 else None
        parts = getattr(specification, "values", ())
        if all(isinstance(part, ast.Constant) for part in parts):
            return self.formatted(node, value, conversion, "".join(part.value for part in parts))
        return self.formatted(node, value, conversion, cast(ast.expr, specification))

    def formatted(self, node: ast.expr, value: Operand, conversion: str | None, style: str | ast.expr) -> Operand:
        """The text of one field of an f-string."""
        if conversion not in (None, "r", "s"):
            self.refuse(node, f"`!{conversion}` cannot be staged; use `!r`")
        if conversion or style == "":
            value = self.call(None, library.Builtins.repr if conversion == "r" else library.Builtins.str, value)
        if style == "":
            return value
        from rewright._compiler.standins import formats

        if isinstance(style, str) and not formats.parse(style):
            self.refuse(node, f"the format {style!r} is wrong, or cannot be staged")
        return self.call(
            None, formats.formatted, value, self.constant(style) if isinstance(style, str) else self.value(style)
        )


def _is_plain(part: ast.expr) -> TypeGuard[ast.FormattedValue]:
    return isinstance(part, ast.FormattedValue) and part.conversion == -1 and not part.format_spec
