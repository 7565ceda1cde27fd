"""Lowers ops and types, and says which ops are left illegal."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, cast

from rewright.define import FunctionLike
from rewright.define.fields import fields_of
from rewright.define.mistakes import takes
from rewright.ir import Diagnostic, Error, Op, Type, Value, registry
from rewright.ir.blame import mistake_here, refuse_here
from rewright.rewrite.casts import CAST, TypeMapping, all_parts_of, changes, join, remove_casts, split, types_of
from rewright.rewrite.scope import Scope, Strategy, run_staged
from rewright.rewrite.structure import convert_structure
from rewright.staging import Replacement, Rule

if TYPE_CHECKING:
    from types import UnionType

    Illegal = type[Op] | UnionType | tuple[type[Op], ...] | Callable[[Op], bool | str]

# A lowering that splits its block moves all that follows its op. Starting from the last op keeps that linear.
_STRATEGY = Strategy(top_down=False, share_constants=True)
_MOST_LISTED = 20


class Lowering(Rule):
    """Made by `@lowering`. The driver runs its function through one that puts the casts around it."""

    def __init__(self, function: Callable[..., Replacement]) -> None:
        def lower(op: Op, types: TypeMapping = _unchanged) -> Replacement:
            made = function(op, *[split(value, types) for value in op.operands])
            return None if made is None else _joined(op, made, types)

        self._lower = lower
        super().__init__(function, staged=True)
        _check_parameters(self.function, self.roots)

    def record(self) -> tuple[object, ...]:
        return self._lower, *super().record()[1:]

    @property
    def options(self) -> tuple[str, ...]:
        return ()


def _check_parameters(function: Callable[..., Replacement], roots: Sequence[type[Op]]) -> None:
    for root in roots:
        operands = [field for field in fields_of(root) if field.role == "operand"]
        names = ["op", *[field.name for field in operands]]
        if root in registry.names and all(field.arity == "one" for field in operands) and not takes(function, names):
            raise mistake_here(f"a lowering of '{registry.names[root]}' must take ({', '.join(names)})")


def lowering(function: Callable[..., Replacement]) -> Rule:
    """Makes a rule for `convert`. After the op, it gets a tuple of converted values for each of the op's operands.

    It returns the converted values of all results, in one sequence. Its guards and None work as in any rule.
    """
    return Lowering(function)


def _unchanged(type: Type) -> None:
    return None


def _joined(op: Op, made: object, types: TypeMapping) -> list[Value]:
    values = _values_of(made)
    old, given = types_of(op.results), types_of(values)
    if given == old:
        return values
    if given != (wanted := all_parts_of(old, types)):
        raise Error(f"the lowering of '{op.name}' gives {_spelled(given)}, but its results become {_spelled(wanted)}")
    return join(values, old, types)


def _values_of(made: object) -> list[Value]:
    if isinstance(made, Value):
        return [made]
    if isinstance(made, Op):
        return list(made.results)
    if not isinstance(made, tuple | list):
        raise Error(f"a lowering must return values or ops, but gives {made!r}")
    return [value for item in made for value in _values_of(item)]


def _spelled(types: Sequence[Type]) -> str:
    return "(" + ", ".join([str(type) for type in types]) + ")"


def convert(
    scope: Scope,
    rules: Sequence[Rule],
    *,
    types: TypeMapping | None = None,
    illegal: Illegal = (),
    partial: bool = False,
) -> None:
    """Applies lowerings and rules, converts the types that are passed around, and fails if an illegal op is left.

    `types` is a staged function that gives the type or types that take the place of one, or None if it stays.
    `illegal` gives the classes of the ops that may not stay, or is a staged function that gives True or a reason for
    them. An op that keeps a type that should change is illegal too, unless the conversion is `partial`: then it gets
    its values through `builtin.unrealized_conversion_cast`.
    """
    if not (types is None or callable(types)):
        refuse_here("`types` takes a function, which gives the types that replace one, or None")
    if isinstance(illegal, str):
        refuse_here("`illegal` takes the classes of ops, or a function of an op, but got a string")
    scope.apply(rules, tidy=False, strategy=_STRATEGY, types=types or _unchanged)
    left: list[tuple[Op, str]] = []
    for root in scope.roots:
        if types is not None:
            run_staged(convert_structure, root, types)
            run_staged(remove_casts, root, types)
        if callable(illegal) and not isinstance(illegal, type):
            left += run_staged(_refused, root, illegal)
        else:
            left += [(op, "") for op in root.walk(cast("type[Op]", illegal))]
        if types is not None and not partial:
            left += run_staged(_unconverted, root, types)
    if left:
        raise Error(_report(left))


def _refused(root: Op, illegal: Callable[[Op], bool | str]) -> list[tuple[Op, str]]:
    return [(op, reason if isinstance(reason, str) else "") for op in root.walk() if (reason := illegal(op))]


def _unconverted(root: Op, types: TypeMapping) -> list[tuple[Op, str]]:
    left = []
    for op in (root, *root.walk()):
        arguments = [value for region in op.regions for block in region.blocks for value in block.arguments]
        used = types_of(arguments if op == root else [*op.operands, *op.results, *arguments])
        if isinstance(op, FunctionLike):
            used += [*op.signature().inputs, *op.signature().results]
        old = [type for type in used if changes(type, types)]
        if old and op.name != CAST:
            left.append((op, f"it still has the type {old[0]}"))
    return left


def _report(left: Sequence[tuple[Op, str]]) -> Diagnostic:
    """An error at the first op, with a note at each of the next."""
    lines = {op: f"'{op.name}' op is left illegal: {reason or 'no rule lowers it'}" for op, reason in left}
    first, *others = list(lines)
    notes: list[str] = [op.diagnostic(lines[op], "note") for op in others[:_MOST_LISTED]]
    if unlisted := others[_MOST_LISTED:]:
        notes.append(f"{len(unlisted)} more ops are left illegal: {', '.join(sorted({op.name for op in unlisted}))}")
    return first.diagnostic(lines[first]).with_notes(*notes)
