"""Answers the core's questions about definitions. Each is asked once, when the answer is first needed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from rewright import _core, dialects
from rewright._compiler import advice, members, records
from rewright._compiler.functions import compile_function
from rewright.define.schema import describe_op
from rewright.define.signatures import signature_of
from rewright.ir import DefinitionError, Diagnostic, registry
from rewright.staging.rules import canonical_rules
from rewright.staging.source import quote

_FRAMES = 6

registry.built_in_dialects.update({name: f"rewright.dialects.{module}" for name, module in dialects.CATALOG.items()})
registry.replaceable_modules += [f"rewright.dialects.{module}" for module in dialects.REPLACEABLE]
registry.signature = signature_of
_core.bind(canonical_rules)
_core.bind(describe_op)
_core.bind(members.member)
_core.bind(records.fields_of_instance)
_core.bind(records.instance_from_fields)
_core.bind(registry.find_op)
_core.bind(registry.load_dialect)


@_core.bind
def compile(function: Callable[..., Any]) -> tuple[object, ...]:
    return compile_function(function).program()


@_core.bind
def bytecode_encodings(dialect: str) -> tuple[object, ...]:
    registry.load_dialect(dialect)
    return registry.bytecode_encodings.get(dialect, (0, ()))


@_core.bind
def unknown_op(name: str, is_generic: bool) -> str:
    name = name[:200]
    dialect = name.partition(".")[0]
    known = [other for other in registry.ops if other.startswith(f"{dialect}.")]
    if not known:
        known = [name.replace(dialect, other, 1) for other in dialects.CATALOG]
        known = [other for other in known if registry.suggestion(dialect, [other.partition(".")[0]])]
        known = [other for other in known if registry.find_op(other)]
    if hint := registry.suggestion(name, known):
        hint += " Otherwise"
    way_out = "pass --allow-unregistered-dialect" if is_generic else "write it in the generic form"
    return f"unknown op '{name}'{hint or ';'} load its dialect with --load, or {way_out}"


@_core.bind
def staged_failure(diagnostic: Diagnostic, frames: Sequence[tuple[str, int, str]]) -> DefinitionError:
    """An error in staged code, with its frames as Python would show them."""
    lines = [f'\n  File "{file}", line {line}, in {name}\n    {quote(file, line)}' for file, line, name in frames]
    if len(lines) > 2 * _FRAMES:
        lines[_FRAMES:-_FRAMES] = [f"\n  ... {len(lines) - 2 * _FRAMES} more frames"]
    notes = advice.for_failure(diagnostic), f"staged code was running (most recent call last):{''.join(lines)}"
    return DefinitionError(diagnostic.with_notes(*filter(None, notes)))
