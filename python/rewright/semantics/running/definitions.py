"""What an op's definition says about running it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeVar, cast

from rewright.define import ConstantLike, fields
from rewright.define.fields import Field
from rewright.ir import Op, Type

F = TypeVar("F", bound=Callable[..., Any])


def cached(function: F) -> F:
    """`functools.cache` that keeps the signature, without which mypy takes an op's class to be unhashable."""
    return cast(F, cache(function))


@cached
def fields_of(kind: type[Op], role: str) -> tuple[Field[Any], ...]:
    """The operand, result, attribute, region or successor fields, in the order of their declaration."""
    return tuple(field for field in fields.fields_of(kind) if field.role == role)


def has_meaning(kind: type[Op]) -> bool:
    return hasattr(kind, "meaning") or issubclass(kind, ConstantLike)


def runs_as(type: Type) -> Type:
    """The type whose values stand for this one's."""
    while (inner := getattr(type, "runs_as", None)) is not None:
        type = inner
    return type.with_element(runs_as(type.element)) if type.is_shaped else type


class Call(NamedTuple):
    """How to call an op's meaning."""

    op: Op
    operands: tuple[Any, ...]
    """For each operand field a value, a tuple of values, or None."""
    wants_evaluator: bool

    @staticmethod
    def of(op: Op) -> Call:
        meaning = getattr(type(op), "meaning", None)
        code = getattr(meaning, "__code__", None)
        keywords = code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount] if code else ()
        return Call(op, tuple(op.get(field.name) for field in fields_of(type(op), "operand")), "run" in keywords)

    def evaluate(self, values: Any, evaluator: Any) -> Any:
        op: Any = self.op
        if isinstance(op, ConstantLike) and not hasattr(op, "meaning"):
            return evaluator.constant(op.result.literal)
        arguments = [
            tuple(values[value] for value in field) if field.__class__ is tuple else field and values[field]
            for field in self.operands
        ]
        return op.meaning(*arguments, run=evaluator) if self.wants_evaluator else op.meaning(*arguments)


def as_results(outcome: Any, count: int) -> tuple[Any, ...]:
    """What a meaning returned, as one value for each of its op's results."""
    if type(outcome) in (tuple, list) and (count != 1 or (len(outcome) == 1 and type(outcome[0]) is not int)):
        results = tuple(outcome)
    else:
        results = () if outcome is None else (outcome,)
    if len(results) != count:
        raise TypeError(f"it gave {len(results)} values for {count} results")
    return results
