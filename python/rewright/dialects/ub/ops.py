"""The ops of the ub dialect."""

from __future__ import annotations

from rewright.define import Attr, DialectAttribute, Evaluator, Lanes, Pure, Result, Speculatable, Terminator
from rewright.ir import Attribute


class PoisonAttribute(DialectAttribute, name="ub.poison"):
    """Says that all of a value is poison."""


def poison_attribute(value: Attribute) -> bool:
    return isinstance(value, PoisonAttribute) or value.kind == "opaque"


class Poison(Pure, Speculatable, name="ub.poison"):
    """A value that may be replaced by any other, and that spreads to what is computed from it."""

    value = Attr(default=PoisonAttribute(), check=poison_attribute)
    result = Result()
    syntax = "attr-dict (`<` $value^ `>`)? `:` type($result)"

    def meaning(self, *, run: Evaluator) -> Lanes:
        type = self.type
        if not type.width or type.is_memref or type.count is None:
            run.unsupported(f"has type {type}, which has no fixed number of elements")
        return run.poison(type, type.shape)


class Unreachable(Terminator, name="ub.unreachable"):
    """Ends a block that must never run."""

    syntax = "attr-dict"

    def meaning(self, *, run: Evaluator) -> None:
        run.undefined("was reached")
