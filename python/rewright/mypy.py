"""A plugin for mypy. Turn it on with `plugins = ["rewright.mypy"]` under `[tool.mypy]` in `pyproject.toml`.

With it, mypy narrows after `require(condition)` as it does after `assert`, and checks the calls that build your own
ops, types and attributes.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from mypy import nodes, types
from mypy.checker import TypeChecker
from mypy.plugin import ClassDefContext, FunctionContext, FunctionSigContext, Plugin

from rewright.define import Parameter, fields
from rewright.define.signatures import ANNOTATIONS, Argument, argument_for, in_order

_OP = "rewright.ir.op.Op"
_DEFINITIONS = _OP, "rewright.define.dialect_types._Parametrized"
_FIELDS = f"{fields.__name__}.Field", f"{Parameter.__module__}.Parameter"
_FULL_NAMES = {
    "Op": _OP,
    "Sequence": "typing.Sequence",
    "Iterable": "typing.Iterable",
    "Mapping": "typing.Mapping",
    **{name: f"rewright.ir.handles.{name}" for name in ("Value", "Block", "Region")},
    **{name: f"rewright.ir.attributes.{name}" for name in ("Attribute", "Type")},
}


class _Rewright(Plugin):
    def get_function_hook(self, fullname: str) -> Callable[[FunctionContext], types.Type] | None:
        return _narrow if fullname == "rewright.staging.rules.require" else None

    def get_base_class_hook(self, fullname: str) -> Callable[[ClassDefContext], None] | None:
        return _note_members if self._definition(fullname) else None

    def get_function_signature_hook(self, fullname: str) -> Callable[[FunctionSigContext], types.FunctionLike] | None:
        definition = self._definition(fullname)
        return partial(_constructor, self, definition) if definition else None

    def _definition(self, fullname: str) -> nodes.TypeInfo | None:
        found = getattr(self.lookup_fully_qualified(fullname), "node", None)
        return found if isinstance(found, nodes.TypeInfo) and any(map(found.has_base, _DEFINITIONS)) else None


def _narrow(context: FunctionContext) -> types.Type:
    checker = cast(TypeChecker, context.api)
    for condition in [expression for given in context.args for expression in given]:
        checker.push_type_map(checker.find_isinstance_check(condition)[0])
    return context.default_return_type


def _note_members(context: ClassDefContext) -> None:
    """mypy's cache keeps neither the order of a class's members nor the calls that made them."""
    members = [
        (target.name, _argument(target.name, statement.rvalue))
        for statement in context.cls.defs.body
        if isinstance(statement, nodes.AssignmentStmt) and not isinstance(statement.rvalue, nodes.TempNode)
        for target in statement.lvalues
        if isinstance(target, nodes.NameExpr)
    ]
    noted = [[name, list(argument or ())] for name, argument in members]
    context.cls.info.metadata["rewright"] = {"members": noted, "is_named": "name" in context.cls.keywords}


def _argument(name: str, call: nodes.Expression, arity: str = "one") -> Argument | None:
    """The constructor's parameter, if the expression plainly makes a field."""
    if not (isinstance(call, nodes.CallExpr) and isinstance(call.callee, nodes.RefExpr)):
        return None
    module, _, callee = call.callee.fullname.rpartition(".")
    if call.callee.fullname == _FIELDS[1]:
        annotation = ANNOTATIONS.get(getattr(call.args[0], "value", "") if call.args else "type")
        return Argument(name, annotation, None, True) if annotation else None
    kind = getattr(fields, callee, None) if module == fields.__name__ else None
    if kind in (fields.optional, fields.variadic) and call.args:
        return _argument(name, call.args[0], callee)
    if isinstance(kind, type) and issubclass(kind, fields.Field):
        return argument_for(name, kind, arity, "..." if {"default", None} & _keywords(call) else None)
    return None


def _keywords(call: nodes.CallExpr) -> set[str | None]:
    """None stands for `**`."""
    return {name for name, kind in zip(call.arg_names, call.arg_kinds) if name or kind == nodes.ARG_STAR2}


def _declared(definition: nodes.TypeInfo) -> list[Argument] | None:
    """None for a trait, and where a field is made in a way that cannot be followed, as by a function."""
    notes = [(base, base.metadata["rewright"]) for base in reversed(definition.mro) if "rewright" in base.metadata]
    found: dict[str, Any] = {}
    for base, note in notes:
        for name, argument in note["members"]:
            type = types.get_proper_type(base.names[name].type) if name in base.names else None
            if not argument and isinstance(type, types.Instance) and any(map(type.type.has_base, _FIELDS)):
                return None
            if argument or name in found:
                found[name] = argument
    is_named = any(note["is_named"] for _, note in notes)
    return [Argument(*argument) for argument in found.values() if argument] if is_named else None


def _constructor(plugin: Plugin, definition: nodes.TypeInfo, context: FunctionSigContext) -> types.FunctionLike:
    arguments, call = _declared(definition), context.context
    if arguments is None or not isinstance(call, nodes.CallExpr):
        return context.default_signature
    if definition.has_base(_OP):
        arguments = in_order(arguments)
        if all(argument.name != "operands" for argument in arguments):
            arguments.append(Argument("operands", "Sequence[Value | Op]", "..."))
        # These two can fill any field of their role.
        if {"operands", "attributes"} & _keywords(call):
            arguments = [argument._replace(default="...") for argument in arguments]
    if nodes.ARG_STAR in call.arg_kinds:
        # mypy would hold the items against every parameter that they could reach.
        arguments = [argument._replace(annotation="Any") for argument in arguments]
    return context.default_signature.copy_modified(
        arg_names=[argument.name for argument in arguments],
        arg_types=[_type(ast.parse(argument.annotation, mode="eval").body, plugin) for argument in arguments],
        arg_kinds=[
            nodes.ARG_NAMED_OPT if not is_positional else nodes.ARG_OPT if default else nodes.ARG_POS
            for _, _, default, is_positional in arguments
        ],
    )


def _type(node: ast.expr, plugin: Plugin) -> types.Type:
    if isinstance(node, ast.BinOp):
        return types.UnionType.make_union([_type(node.left, plugin), _type(node.right, plugin)])
    items: list[ast.expr] = []
    if isinstance(node, ast.Subscript):
        items, node = getattr(node.slice, "elts", [node.slice]), node.value
    if not isinstance(node, ast.Name):
        return types.NoneType()
    if node.id == "Any":
        return types.AnyType(types.TypeOfAny.special_form)
    found: Any = plugin.lookup_fully_qualified(_FULL_NAMES.get(node.id, f"builtins.{node.id}"))
    return types.Instance(found.node, [_type(item, plugin) for item in items])


def plugin(version: str) -> type[Plugin]:
    return _Rewright
