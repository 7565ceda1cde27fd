"""Turns an op's class into the plain data that the core works from. This runs when the op is first met."""

from __future__ import annotations

from typing import Any, NoReturn

from rewright.define import traits
from rewright.define.fields import AttributeField, Body, DerivedType, Field, TypeVariable
from rewright.define.syntax import SyntaxCompiler
from rewright.define.traits import effects
from rewright.define.traits.algebra import Elementwise
from rewright.ir import DefinitionError, Diagnostic, Op, Place, registry

_ROLES = ("operand", "result", "attribute", "region", "successor")
_ARITIES = ("one", "optional", "variadic")
_BLOCKS = {"one": (1, 1), "at most one": (0, 1), "any": (0, 2**31)}
_HOOKS = (
    "parse",
    "print",
    "explain_syntax_error",
    "result_types",
    "result_name",
    "argument_name",
    "block_name",
    "has_custom_form",
)
_EFFECTS = (effects.Pure, effects.Reads, effects.Writes, effects.Allocates, effects.RecursiveEffects)
_REPLACEABLE = ("operands", "results", "result", "regions", "successors")
_MAX_VARIABLES = 8
_MAX_FIELDS = 60


def fields_of(definition: type[Op]) -> list[Field[Any]]:
    """The fields in the order of their first declaration, bases first."""
    members: dict[str, object] = {}
    for base in reversed(definition.__mro__):
        members |= {name: item for name, item in vars(base).items() if isinstance(item, Field) or name in members}
    return [member for member in members.values() if isinstance(member, Field)]


def describe_op(definition: type[Op]) -> tuple[object, ...]:
    name = registry.names.get(definition)

    def refuse(problem: str) -> NoReturn:
        place = registry.places.get(definition, Place(definition.__module__))
        raise DefinitionError(Diagnostic(problem, place=place))

    def refuse_syntax(problem: str) -> NoReturn:
        refuse(f"the syntax of '{name}' {problem}")

    if name is None:
        refuse(f"{definition.__name__} is a trait, not an op; an op is defined with `name=`")
    declared = fields_of(definition)
    for field in declared:
        if field.name in vars(Op) and field.name not in _REPLACEABLE:
            refuse(f"the field '{field.name}' of '{name}' hides Op.{field.name}; rename it, and pass its MLIR `name=`")
    fields = sorted(declared, key=lambda field: _ROLES.index(field.role))
    variables: list[TypeVariable] = []
    described = [_describe_field(field, variables) for field in fields]
    if len(variables) > _MAX_VARIABLES or len(fields) > _MAX_FIELDS:
        refuse(f"'{name}' has more than {_MAX_VARIABLES} type variables or {_MAX_FIELDS} fields")
    names = (*_HOOKS, "meaning") if issubclass(definition, Elementwise) else _HOOKS
    hooks = {hook: _function(getattr(definition, hook)) for hook in names if hasattr(definition, hook)}
    only_prints = hasattr(definition, "parse")

    def compiled(text: str | None) -> object:
        return (
            SyntaxCompiler(text, fields, definition.directives, refuse_syntax).compile(only_prints)
            if text is not None
            else ()
        )

    formats = [[compiled(text) for text in texts] for texts in spellings_of(definition)]
    marks = [base.__name__ for base in definition.__mro__ if base.__module__.startswith(traits.__name__)]
    return (
        name,
        marks if issubclass(definition, _EFFECTS) else [*marks, "UnknownEffects"],
        described,
        [fields.index(field) for field in declared if field.role not in ("result", "region")],
        [variable.allowed for variable in variables],
        formats,
        (hooks, [vars(base)["verify"] for base in reversed(definition.__mro__) if "verify" in vars(base)]),
        definition.parents,
        definition.default_dialect,
        definition.equal_segments,
        definition.bytecode_properties,
    )


def spellings_of(definition: type[Op]) -> list[tuple[str | None, ...]]:
    """The formats of `syntax`, and those of `later_syntax`."""
    return [(each,) if isinstance(each, str) else each or () for each in (definition.syntax, definition.later_syntax)]


def _function(hook: object) -> object:
    return getattr(hook, "__func__", hook)


def _describe_field(field: Field[Any], variables: list[TypeVariable]) -> tuple[object, ...]:
    rule = getattr(field, "type", None)
    if isinstance(rule, TypeVariable | DerivedType):
        variable, derive = (rule, None) if isinstance(rule, TypeVariable) else (rule.variable, rule.function)
        if variable not in variables:
            variables.append(variable)
        rule = variables.index(variable), derive
    details: tuple[object, ...] = ()
    if isinstance(field, AttributeField):
        details = field.mlir_name or field.name, field.codec, field.detail, field.default, field.check
    elif isinstance(field, Body):
        details = *_BLOCKS[field.blocks], field.terminator, field.implicit
    return field.name, field.role, _ARITIES.index(field.arity), rule, details
