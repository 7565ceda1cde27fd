"""What the built-in traits ask of a plugin's op. A pass would otherwise stumble over it, far from the mistake."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

from rewright.define import traits
from rewright.define.fields import AttributeField, fields_of
from rewright.define.traits.calls import CallLike, FunctionLike
from rewright.define.traits.effects import Allocates, Frees, Reads, Speculatable, Writes
from rewright.define.traits.flow import Branch, RegionFlow
from rewright.define.traits.loops import Loop
from rewright.define.traits.memory import Address, LoadLike, StoreLike
from rewright.ir import Invalid, Op, Value

_NEEDED = (
    (Loop, "bounds"),
    (Loop, "initial_values"),
    (RegionFlow, "flow"),
    (LoadLike, "address"),
    (StoreLike, "address"),
)
_ONLY_WITH = {
    "read_buffers": Reads,
    "written_buffers": Writes,
    "freed_buffers": Frees,
    "new_buffers": Allocates,
    "is_speculatable": Speculatable,
}


def own_methods(definition: type[Op]) -> dict[str, tuple[FunctionType, Any]]:
    """For each method of a built-in trait that the plugin overrides, the trait's and the plugin's."""
    own: dict[str, Any] = {}
    found = {}
    for base in definition.__mro__:
        for member, item in vars(base).items():
            if not base.__module__.startswith(traits.__name__):
                own.setdefault(member, item)
            elif member in own and isinstance(item, FunctionType) and not member.startswith("_"):
                found[member] = item, own[member]
    return found


def unmet_needs(definition: type[Op], name: str) -> Iterator[tuple[str, str]]:
    """The member to blame, and the message."""
    own = own_methods(definition)
    for trait, member in _NEEDED:
        if issubclass(definition, trait) and getattr(definition, member) is vars(trait)[member]:
            yield "", f"'{name}' has the trait {trait.__name__}, so it needs a method `{member}`"
    has_successors = any(field.role == "successor" for field in fields_of(definition))
    if issubclass(definition, Branch) and has_successors and not own.keys() & {"forwarded", "targets"}:
        yield "", f"'{name}' has the trait Branch, so it needs a method `forwarded`"
    for member, owner in _ONLY_WITH.items():
        if isinstance(getattr(definition, member, None), FunctionType) and not issubclass(definition, owner):
            yield member, f"`{member}` of '{name}' is ignored unless the op has the trait {owner.__name__}"
    attributes = [field for field in fields_of(definition) if isinstance(field, AttributeField)]
    codecs = {field.mlir_name or field.name: field.codec for field in attributes}
    if issubclass(definition, FunctionLike) and "function_type" not in codecs and "signature" not in own:
        yield "", f"'{name}' needs a field `function_type = TypeAttr()`, or methods `signature` and `set_signature`"
    if issubclass(definition, CallLike) and "called_function" not in own:
        if codecs.get("callee") in ("str", "symbol_name"):
            yield "callee", f"the callee of '{name}' must be a `SymbolAttr`, which refers to the function"
        if "callee" not in codecs and "symbol" in codecs.values():
            yield "", f"'{name}' needs a field `callee = SymbolAttr()`, or a method `called_function`"


def _are_values(items: object) -> bool:
    return isinstance(items, tuple | list) and all(isinstance(item, Value) for item in items)


def _are_buffers(items: object) -> bool:
    return items is None or _are_values(items)


def _is_address(item: object) -> bool:
    return isinstance(item, Address) and isinstance(item.buffer, Value) and _are_values(item.indices)


def _are_bounds(items: object) -> bool:
    return (
        isinstance(items, tuple | list)
        and len(items) == 3
        and all(item is None or isinstance(item, Value | int) for item in items)
    )


_ANSWERS: dict[str, tuple[Callable[[object], bool], str]] = {
    "address": (_is_address, "an Address of a buffer and a list of indices"),
    "bounds": (_are_bounds, "a first value, a limit and a step"),
    "initial_values": (_are_values, "a list of values"),
    "read_buffers": (_are_buffers, "a list of values, or None"),
    "written_buffers": (_are_buffers, "a list of values, or None"),
    "freed_buffers": (_are_buffers, "a list of values, or None"),
    "new_buffers": (_are_values, "a list of values"),
}


def answer_checks(definition: type[Op]) -> list[Callable[[Op], None]]:
    """Verifiers for what the plugin's own methods return."""
    return [
        _answer_check(method, *_ANSWERS[member])
        for member, (_, method) in own_methods(definition).items()
        if member in _ANSWERS and not method.__module__.startswith("rewright.")
    ]


def _answer_check(method: FunctionType, fits: Callable[[object], bool], wanted: str) -> Callable[[Op], None]:
    place = f"{method.__code__.co_filename}:{method.__code__.co_firstlineno}"
    problem = f"has a method `{method.__name__}` ({place}) that must return {wanted}"

    def check(op: Op) -> None:
        if not fits(method(op)):
            raise Invalid(problem)

    return check
