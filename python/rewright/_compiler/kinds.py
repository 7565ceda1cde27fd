"""Finds, where the text shows the class of a value, the refusals that would otherwise wait until the line runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum
from types import FunctionType, GenericAlias
from typing import Any

from rewright import ir
from rewright._compiler import advice, members, records
from rewright._compiler.scopes import UNKNOWN, Key, Scope
from rewright.define import Body, EnumAttr, IntEnumAttr, Operand, Result, signatures
from rewright.ir import DefinitionError, registry
from rewright.staging.source import ast

Kind = type | Key | tuple["Kind", str] | tuple["Kind", str, type | None] | None
"""A class, that of a variable, that of a member of another kind or of a method's result, or None if it is not known.

A method's result comes with the class that is its argument, as in `value.match(Kind)`.
"""

_ITEM, _COMBINED = "[]", "|"
"""These stand in the place of a member's name, for an item and for the result of an operator."""
_VARIABLE_KEYWORDS = 8
_LITERALS: dict[type, type] = {
    ast.JoinedStr: str, ast.List: list, ast.ListComp: list, ast.Tuple: tuple, ast.Set: set, ast.SetComp: set,
    ast.Dict: dict, ast.DictComp: dict,
}  # fmt: skip
_BUILT_IN = (int, float, str, tuple, list, dict, set, frozenset)
_HANDLES = (ir.Value, ir.Op, ir.Block, ir.Region, ir.Attribute)
_ANNOTATIONS: dict[str, Any] = {
    spelling: meant
    for kind in (*_HANDLES, ir.Type, str)
    for spelling, meant in (
        (kind.__name__, kind),
        (f"{kind.__name__} | None", kind),
        (f"tuple[{kind.__name__}, ...]", GenericAlias(tuple, kind)),
    )
}
"""How the members of handles declare what they give."""


def misfit(function: Any, positional: int, keywords: Sequence[str], has_self: bool = False) -> str:
    """Why a function cannot take such arguments, or an empty string."""
    function = function.__wrapped__ if not hasattr(function, "__code__") else function
    code, positional = function.__code__, positional + has_self
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    if positional > code.co_argcount and not code.co_flags & 4:
        return f"takes at most {code.co_argcount - has_self} arguments"
    free = names[max(min(positional, code.co_argcount), code.co_posonlyargcount) :]
    if unknown := next((keyword for keyword in keywords if keyword not in free), None):
        return f"takes no argument '{unknown}'"
    optional = {*names[code.co_argcount - len(function.__defaults__ or ()) : code.co_argcount], *keywords}
    needed = names[min(positional, code.co_argcount) :]
    missing = next((name for name in needed if name not in optional | set(function.__kwdefaults__ or ())), None)
    return f"needs the argument '{missing}'" if missing else ""


def _kind_of_member(owner: Any, name: str, *argument: type | None) -> Any:
    """A class, a `tuple[Class]`, or None. With an `argument`, the member is a method and is called."""
    if name == _ITEM:
        return owner.__args__[0] if isinstance(owner, GenericAlias) else None
    if name == _COMBINED:
        return owner if owner in (set, frozenset) else None
    if not isinstance(owner, type) or not issubclass(owner, _HANDLES) or issubclass(owner, ir.Attribute):
        return None
    if argument and name in ("match", "walk"):
        return (argument[0] or ir.Op) if name == "match" else GenericAlias(tuple, argument[0] or ir.Op)
    member = getattr(owner, name, None)
    if isinstance(member, Operand | Result | Body):
        kind = ir.Region if isinstance(member, Body) else ir.Value
        return GenericAlias(tuple, kind) if member.arity == "variadic" else kind
    declaration = getattr(member if argument else getattr(member, "fget", None), "__wrapped__", None)
    return _ANNOTATIONS.get(getattr(declaration, "__annotations__", {}).get("return", ""))


def _may_have(kind: type, name: str) -> bool:
    """Also where only a subclass has it, since the code may have tested for that."""
    has_it = hasattr(kind, name) or name in getattr(kind, "__dataclass_fields__", ())
    subclasses: list[type] = kind.__subclasses__()
    return has_it or any(_may_have(subclass, name) for subclass in subclasses)


def _problem_of_member(kind: type, name: str, is_assigned: bool) -> str:
    """Any op can have a trait, and any type or attribute can be a dialect's, so those are left until the line runs."""
    is_record = records.is_record(kind)
    if not (is_record or kind in registry.names or kind in (ir.Value, ir.Block, ir.Region)):
        return ""
    if not _may_have(kind, name) and not (issubclass(kind, Enum) and name in records.field_names(kind)):
        return advice.for_member(kind, name)
    if is_record and is_assigned:
        return f"the fields of {kind.__name__} cannot be assigned; make a new one"
    try:
        if is_record:
            members.member(kind, name)
    except DefinitionError as error:
        return error.message
    return ""


class KindChecker(Scope):
    def kind_of(self, node: ast.expr) -> Kind:
        if not self.unit.is_watched:
            return None
        if isinstance(node, ast.Name) and node.id in self.variables:
            return self.variables[node.id][1]
        if isinstance(node, ast.Call):
            callee = self.static(node.func)
            if isinstance(callee, type) and (
                callee in _BUILT_IN or callee in registry.names or records.is_record(callee)
            ):
                return callee
            if callee is UNKNOWN and isinstance(node.func, ast.Attribute):
                argument = self.static(node.args[0]) if node.args else None
                return self.kind_of(node.func.value), node.func.attr, argument if isinstance(argument, type) else None
            return list if callee is sorted else None
        if (known := node.value if isinstance(node, ast.Constant) else self.static(node)) is not UNKNOWN:
            return type(known)
        if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
            return self.kind_of_item(node.value)
        if isinstance(node, ast.BinOp):
            return self.kind_of(node.left), _COMBINED
        return (self.kind_of(node.value), node.attr) if isinstance(node, ast.Attribute) else _LITERALS.get(type(node))

    def kind_of_item(self, node: ast.expr) -> Kind:
        return (whole := self.kind_of(node)) and (whole, _ITEM)

    def annotated_kind(self, annotation: ast.expr | None) -> type | None:
        annotation = annotation.value if isinstance(annotation, ast.Subscript) else annotation
        try:
            kind = self.static(annotation) if annotation and self.unit.is_watched else None
        except DefinitionError:
            # Annotations may name what is imported only for a type checker.
            return None
        # A float may be given as an int, and a tuple as a named one.
        is_exact = isinstance(kind, type) and (
            kind in _BUILT_IN or issubclass(kind, _HANDLES) or records.is_record(kind)
        )
        return kind if is_exact and kind not in (float, tuple) else None

    def _resolved(self, kind: Any, depth: int = 0) -> Any:
        if not isinstance(kind, tuple):
            return kind
        if isinstance(kind[0], int):
            kinds = {self._resolved(one, depth + 1) for one in self.unit.kinds.get(kind, ())} if depth < 4 else set()
            return kinds.pop() if len(kinds) == 1 else None
        return _kind_of_member(self._resolved(kind[0], depth), *kind[1:])

    def _later(self, node: ast.expr, operands: Sequence[ast.expr], problem: Callable[..., str]) -> None:
        """Only the end of the function shows all that a variable is assigned."""
        kinds = [self.kind_of(operand) for operand in operands]

        def check() -> None:
            resolved = [tuple if isinstance(one, GenericAlias) else one for one in map(self._resolved, kinds)]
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

    def check_cases(self, node: ast.Compare) -> None:
        """A field that holds an enum's case never equals a string that is no case."""
        field, other = node.left, node.comparators[0]
        if not isinstance(field, ast.Attribute) or not isinstance(node.ops[0], ast.Eq | ast.NotEq | ast.In | ast.NotIn):
            return
        is_search = isinstance(node.ops[0], ast.In | ast.NotIn)
        items = getattr(other, "elts", ()) if is_search else [other]
        words = [item.value for item in items if isinstance(item, ast.Constant) and isinstance(item.value, str)]

        def problem(kind: type) -> str:
            member = getattr(kind, field.attr, None)
            if not isinstance(member, EnumAttr | IntEnumAttr):
                return ""
            wrong = [word for word in words if word not in member.cases]
            return f"'{wrong[0]}' is no case of '{field.attr}', which has {', '.join(member.cases)}" if wrong else ""

        if words:
            self._later(node, [field.value], problem)

    def check_operator(self, node: ast.BinOp) -> None:
        def problem(kind: type) -> str:
            return advice.PERCENT if kind is str and type(node.op) is ast.Mod else advice.VALUE * (kind is ir.Value)

        def problem_on_the_right(left: type, right: type) -> str:
            return advice.VALUE * (left in (int, float) and right is ir.Value)

        self._later(node, [node.left], problem)
        self._later(node, [node.left, node.right], problem_on_the_right)

    def check_member(self, node: ast.Attribute) -> None:
        def problem(kind: type) -> str:
            if kind in _BUILT_IN and members.member(kind, node.attr)[0] == "missing":
                return f"'{kind.__name__}' has no staged member '{node.attr}'; {advice.for_method(kind, node.attr)}"
            return _problem_of_member(kind, node.attr, isinstance(node.ctx, ast.Store))

        if self.unit.is_watched and isinstance(owner := self.static(node.value), type):
            if not hasattr(owner, node.attr):
                self.refuse(node, advice.for_member(owner, node.attr))
        else:
            self._later(node, [node.value], problem)

    def check_call(self, call: ast.Call, name: str, callee: Any) -> None:
        """Checks the arguments of a function, or those of the constructor of a record or an op."""
        is_op = isinstance(callee, type) and issubclass(callee, ir.Op)
        if is_op and (reason := signatures.misfit(callee, len(call.args), [str(item.arg) for item in call.keywords])):
            self.refuse(call, f"'{name}' {reason}")
        is_record = isinstance(callee, type) and records.is_record(callee) and not issubclass(callee, Enum)
        if is_record:
            callee = getattr(callee, "__init__" if records.is_dataclass(callee) else "__new__")
        is_fixed = type(callee) is FunctionType and not callee.__code__.co_flags & _VARIABLE_KEYWORDS
        if is_fixed and (
            reason := misfit(callee, len(call.args), [str(item.arg) for item in call.keywords], is_record)
        ):
            self.refuse(call, f"'{name}' {reason}")

    def check_loop(self, source: ast.expr) -> None:
        self._later(source, [source], lambda kind: advice.SET_ORDER * (kind in (set, frozenset)))

    def check_method(self, call: ast.Call, method: ast.Attribute, spelling: str) -> None:
        def problem(kind: type) -> str:
            if kind not in _BUILT_IN or any(isinstance(argument, ast.Starred) for argument in call.args):
                return ""
            role, function = members.member(kind, spelling)
            reason = misfit(function, len(call.args), [str(item.arg) for item in call.keywords], role == "method")
            return reason and f"'{method.attr}' {advice.for_arguments(reason)}"

        self.check_member(method)
        self._later(call, [method.value], problem)
