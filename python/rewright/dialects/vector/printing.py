"""Output from a running program."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import (
    Attr,
    Enum,
    EnumAttr,
    Evaluator,
    Lanes,
    Operand,
    Writes,
    optional,
)
from rewright.ir import Invalid, Type, Value

PUNCTUATION = Enum("vector.punctuation", ("no_punctuation", "newline", "comma", "open", "close"))
_MARKS = {"no_punctuation": "", "newline": "\n", "comma": ", ", "open": "( ", "close": " )"}


def printable(type: Type) -> bool:
    return type.is_vector or type.is_integer or type.is_index or type.is_float


class Print(Writes, name="vector.print"):
    """Writes a value, a string or punctuation to standard output."""

    source = optional(Operand(printable))
    punctuation = EnumAttr(PUNCTUATION, default="newline")
    string_literal = optional(Attr("string", name="stringLiteral"))
    syntax = "($source^ `:` type($source))? oilist(`str` $string_literal | `punctuation` $punctuation) attr-dict"

    def written_buffers(self) -> Sequence[Value]:
        return ()

    def has_custom_form(self) -> bool:
        """After the bare name, the next op's result would be read as the operand."""
        is_bare = self.source is None and self.string_literal is None and self.punctuation == "newline"
        return not (is_bare and self.next is not None and self.next.results)

    def verify(self) -> None:
        if self.string_literal is not None and (self.source is not None or self.punctuation != "newline"):
            raise Invalid("takes no value or punctuation with a string")

    def meaning(self, source: Lanes | None, *, run: Evaluator) -> None:
        if source is not None:
            run.print(source)
        run.print(_MARKS[self.punctuation] if self.string_literal is None else self.string_literal.value)
