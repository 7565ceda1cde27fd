"""The casts that bridge between converted and unconverted values while a conversion runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rewright.ir import Error, Op, Type, Value, function_type, op_class

TypeMapping = Callable[[Type], Type | Sequence[Type] | None]
"""Gives the type or types that take the place of one, or None if it stays."""

CAST = "builtin.unrealized_conversion_cast"


def parts_of(type: Type, types: TypeMapping) -> list[Type]:
    """The types that take the place of one, which may be that type alone."""
    parts = types(type)
    if isinstance(parts, Type):
        return [parts]
    if parts is not None:
        if not (isinstance(parts, tuple | list) and all(isinstance(part, Type) for part in parts)):
            raise Error(f"the function for `types` must give a type, a list of types or None, but gives {parts!r}")
        return list(parts)
    return [converted_signature(type, types) if type.kind == "function_type" else type]


def converted_signature(signature: Type, types: TypeMapping) -> Type:
    """A function keeps a function type, even where values of that type become something else, such as pointers."""
    return function_type(all_parts_of(signature.inputs, types), all_parts_of(signature.results, types))


def all_parts_of(given: Sequence[Type], types: TypeMapping) -> list[Type]:
    return [part for type in given for part in parts_of(type, types)]


def changes(type: Type, types: TypeMapping) -> bool:
    return parts_of(type, types) != [type]


def any_changes(values: Sequence[Value], types: TypeMapping) -> bool:
    return any(changes(value.type, types) for value in values)


def types_of(values: Sequence[Value]) -> list[Type]:
    return [value.type for value in values]


def cast(values: Sequence[Value], to: Sequence[Type]) -> tuple[Value, ...]:
    return op_class(CAST)(values, type=to).results if to else ()


def split(value: Value, types: TypeMapping) -> tuple[Value, ...]:
    """The converted values that stand for an unconverted one."""
    parts = parts_of(value.type, types)
    return (value,) if parts == [value.type] else _before_cast([value], parts) or cast([value], parts)


def join(values: Sequence[Value], old: Sequence[Type], types: TypeMapping) -> list[Value]:
    """A value of each old type, from the converted values that stand for them all."""
    joined, start = [], 0
    for type in old:
        parts = parts_of(type, types)
        joined.append(values[start] if parts == [type] else cast(values[start : start + len(parts)], [type])[0])
        start += len(parts)
    return joined


def _before_cast(values: Sequence[Value], wanted: Sequence[Type]) -> tuple[Value, ...]:
    """What a cast has made these values from, if that has the wanted types. Otherwise nothing."""
    source = values[0].op if values else None
    if source is None or source.name != CAST or source.results != tuple(values):
        return ()
    return source.operands if types_of(source.operands) == list(wanted) else ()


def remove_casts(root: Op, types: TypeMapping) -> None:
    """Removes the casts of converted types that cancel, and those that nothing uses."""
    casts = [op for op in root.walk(op_class(CAST)) if any_changes([*op.operands, *op.results], types)]
    # Those that change nothing go first, since one may stand between two that cancel.
    for op in casts:
        if types_of(op.operands) == types_of(op.results):
            _bypass(op, op.operands)
    for op in casts:
        _bypass(op, _before_cast(op.operands, types_of(op.results)))
    pending, known = list(casts), set(casts)
    while pending:
        op = pending.pop()
        if not op.is_erased and not any(result.is_used for result in op.results):
            pending += [source for value in op.operands if (source := value.op) is not None and source in known]
            op.erase()


def _bypass(op: Op, values: Sequence[Value]) -> None:
    for result, value in zip(op.results, values):
        result.replace_uses(value)
