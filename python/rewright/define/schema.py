"""Turns an op's class into the plain data that the core works from. This runs when the op is first met."""

from __future__ import annotations

from typing import Any, NoReturn

from rewright.define import traits
from rewright.define.fields import BLOCK_COUNTS, AttributeField, Body, DerivedType, Field, TypeVariable, fields_of
from rewright.define.mistakes import HOOKS, check_class, check_syntax
from rewright.define.syntax import SyntaxCompiler, spellings_of
from rewright.define.trait_checks import answer_checks
from rewright.define.traits import effects
from rewright.define.traits.algebra import Elementwise
from rewright.ir import Op, registry
from rewright.ir.blame import is_built_in, mistake_in

_ROLES = ("operand", "result", "attribute", "region", "successor")
_ARITIES = ("one", "optional", "variadic")
_REPLACEABLE = ("operands", "results", "result", "regions", "successors")
_MAX_VARIABLES = 8
_MAX_FIELDS = 60


def describe_op(definition: type[Op]) -> tuple[object, ...]:
    name = registry.names.get(definition)

    if name is None:
        raise mistake_in(definition, "", f"{definition.__name__} is a trait, not an op; an op is defined with `name=`")
    # The built-in ops are checked by the tests, and not at each start.
    is_trusted = is_built_in(definition)
    if not is_trusted:
        check_class(definition)
    declared = fields_of(definition)
    for field in declared:
        if field.name in vars(Op) and field.name not in _REPLACEABLE:
            problem = (
                f"the field '{field.name}' of '{name}' hides Op.{field.name}; rename it, and pass its MLIR `name=`"
            )
            raise mistake_in(definition, field.name, problem)
    fields = sorted(declared, key=lambda field: _ROLES.index(field.role))
    variables: list[TypeVariable] = []
    described = [_describe_field(field, variables) for field in fields]
    if len(variables) > _MAX_VARIABLES or len(fields) > _MAX_FIELDS:
        raise mistake_in(
            definition, "", f"'{name}' has more than {_MAX_VARIABLES} type variables or {_MAX_FIELDS} fields"
        )
    names = (*HOOKS, "meaning") if issubclass(definition, Elementwise) else HOOKS
    hooks = {hook: _function(getattr(definition, hook)) for hook in names if hasattr(definition, hook)}
    only_prints = hasattr(definition, "parse")

    def compiled(member: str, text: str | None) -> object:
        def refuse(problem: str) -> NoReturn:
            raise mistake_in(definition, member, f"the syntax of '{name}' {problem}")

        return () if text is None else SyntaxCompiler(text, fields, definition.directives, refuse).compile(only_prints)

    formats = [[compiled(member, text) for text in texts] for member, texts in spellings_of(definition).items()]
    if not is_trusted:
        check_syntax(definition)
    verifiers = [vars(base)["verify"] for base in reversed(definition.__mro__) if "verify" in vars(base)]
    marks = [base.__name__ for base in definition.__mro__ if base.__module__.startswith(traits.__name__)]
    return (
        name,
        marks if issubclass(definition, effects.DECLARING) else [*marks, "UnknownEffects"],
        described,
        [fields.index(field) for field in declared if field.role not in ("result", "region")],
        [variable.allowed for variable in variables],
        formats,
        (hooks, verifiers if is_trusted else [*verifiers, *answer_checks(definition)]),
        definition.parents,
        definition.default_dialect,
        definition.equal_segments,
        definition.bytecode_properties,
    )


def _function(hook: object) -> object:
    return getattr(hook, "__func__", hook)


def _describe_field(field: Field[Any], variables: list[TypeVariable]) -> tuple[object, ...]:
    rule: object = field.type
    if isinstance(rule, TypeVariable | DerivedType):
        variable, derive = (rule, None) if isinstance(rule, TypeVariable) else (rule.variable, rule.function)
        if variable not in variables:
            variables.append(variable)
        rule = variables.index(variable), derive
    details: tuple[object, ...] = ()
    if isinstance(field, AttributeField):
        details = field.mlir_name or field.name, field.codec, field.detail, field.default, field.check
    elif isinstance(field, Body):
        details = *BLOCK_COUNTS[field.blocks], field.terminator, field.implicit
    return field.name, field.role, _ARITIES.index(field.arity), rule, details
