"""Finds, where the text shows the class of a value, the refusals that would otherwise wait until the line runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from rewright import ir
from rewright._compiler import advice, members
from rewright._compiler.scopes import UNKNOWN, Key, Scope
from rewright.define import Operand, Result
from rewright.ir import DefinitionError
from rewright.staging.source import ast

Kind = type | Key | tuple["Kind", str] | None
"""A class, that of a variable, that of a member of another kind, or None if it is not known."""

_LITERALS: dict[type, type] = {
    ast.JoinedStr: str, ast.List: list, ast.ListComp: list, ast.Tuple: tuple, ast.Set: set, ast.SetComp: set,
    ast.Dict: dict, ast.DictComp: dict,
}  # fmt: skip
_BUILT_IN = (int, float, str, tuple, list, dict, set, frozenset)
_HANDLES = (ir.Value, ir.Op, ir.Block, ir.Region, ir.Attribute)


def misfit(function: Any, positional: int, keywords: Sequence[str]) -> str:
    """Why a function cannot take such arguments, or an empty string."""
    function = function.__wrapped__ if not hasattr(function, "__code__") else function
    code = function.__code__
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    if positional > code.co_argcount and not code.co_flags & 4:
        return f"takes at most {code.co_argcount} arguments"
    free = names[max(min(positional, code.co_argcount), code.co_posonlyargcount) :]
    if unknown := next((keyword for keyword in keywords if keyword not in free), None):
        return f"takes no argument '{unknown}'"
    optional = {*names[code.co_argcount - len(function.__defaults__ or ()) : code.co_argcount], *keywords}
    needed = names[min(positional, code.co_argcount) :]
    missing = next((name for name in needed if name not in optional | set(function.__kwdefaults__ or ())), None)
    return f"needs the argument '{missing}'" if missing else ""


class KindChecker(Scope):
    def kind_of(self, node: ast.expr) -> Kind:
        if not self.unit.is_watched:
            return None
        if isinstance(node, ast.Name) and node.id in self.variables:
            return self.variables[node.id][1]
        if isinstance(node, ast.Call):
            callee = self.static(node.func)
            return list if callee is sorted else callee if any(callee is kind for kind in _BUILT_IN) else None
        if (known := node.value if isinstance(node, ast.Constant) else self.static(node)) is not UNKNOWN:
            return type(known)
        return (self.kind_of(node.value), node.attr) if isinstance(node, ast.Attribute) else _LITERALS.get(type(node))

    def annotated_kind(self, annotation: ast.expr | None) -> type | None:
        annotation = annotation.value if isinstance(annotation, ast.Subscript) else annotation
        try:
            kind = self.static(annotation) if annotation and self.unit.is_watched else None
        except DefinitionError:
            # Annotations may name what is imported only for a type checker.
            return None
        # A float may be given as an int, and a tuple as a named one.
        is_exact = isinstance(kind, type) and (kind in _BUILT_IN or issubclass(kind, _HANDLES))
        return kind if is_exact and kind not in (float, tuple) else None

    def _resolved(self, kind: Any, depth: int = 0) -> type | None:
        if not isinstance(kind, tuple):
            return kind  # type: ignore[no-any-return]
        if isinstance(kind[0], int):
            kinds = {self._resolved(one, depth + 1) for one in self.unit.kinds.get(kind, ())} if depth < 4 else set()
            return kinds.pop() if len(kinds) == 1 else None
        field = getattr(self._resolved(kind[0], depth), kind[1], None)
        return ir.Value if isinstance(field, Operand | Result) and field.arity == "one" else None

    def _later(self, node: ast.expr, operands: Sequence[ast.expr], problem: Callable[..., str]) -> None:
        """Only the end of the function shows all that a variable is assigned."""
        kinds = [self.kind_of(operand) for operand in operands]

        def check() -> None:
            resolved = [*map(self._resolved, kinds)]
            if all(resolved) and (message := problem(*resolved)):
                self.refuse(node, message)

        if all(kinds):
            self.unit.checks.append(check)

    def check_identity(self, node: ast.Compare, left: ast.expr, right: ast.expr) -> None:
        def problem(*kinds: type) -> str:
            handle = next((base for base in _HANDLES if all(issubclass(kind, base) for kind in kinds)), None)
            return advice.for_identity(handle.__name__) if handle else ""

        for side in (left, right):
            if isinstance(self.static(side), ir.Attribute):
                self.refuse(node, advice.for_identity("Attribute"))
        self._later(node, [left, right], problem)

    def check_operator(self, node: ast.BinOp) -> None:
        def problem(kind: type) -> str:
            return advice.PERCENT if kind is str and type(node.op) is ast.Mod else advice.VALUE * (kind is ir.Value)

        self._later(node, [node.left], problem)

    def check_loop(self, source: ast.expr) -> None:
        self._later(source, [source], lambda kind: advice.SET_ORDER * (kind in (set, frozenset)))

    def check_method(self, call: ast.Call, method: ast.Attribute, spelling: str) -> None:
        def problem(kind: type) -> str:
            if kind not in _BUILT_IN:
                return ""
            role, function = members.member(kind, spelling)
            if role == "missing":
                return f"'{kind.__name__}' has no staged method '{method.attr}'; {advice.for_method(kind, method.attr)}"
            if any(isinstance(argument, ast.Starred) for argument in call.args):
                return ""
            reason = misfit(function, len(call.args) + (role == "method"), [str(item.arg) for item in call.keywords])
            return reason and f"'{method.attr}' {advice.for_arguments(reason)}"

        self._later(call, [method.value], problem)
