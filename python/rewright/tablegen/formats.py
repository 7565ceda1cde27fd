"""An op's `assemblyFormat`, as its `syntax`. The grammar is the same, so mostly names change."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rewright.tablegen.definitions import Definitions
from rewright.tablegen.fields import Field

_PART = re.compile(
    r"`[^`]*`|prop-dict|custom\s*<\s*(?P<custom>\w+)\s*>\s*(?P<pair>\(\s*\$\w+\s*,\s*\$\w+\s*\))?"
    r"|(?P<qualified>qualified\s*\(\s*)?(?:(?<![\w-])type\s*\(\s*(?P<typed>\$?\w+)\s*\)|\$(?P<variable>\w+))"
    r"|functional-type\s*\(\s*(?P<inputs>\$?\w+)\s*,\s*(?P<outputs>\$?\w+)\s*\)|\s+"
)


class Unspellable(Exception):
    """Says what keeps an op from having a custom form."""


class Format:
    def __init__(self, text: str, fields: Sequence[Field], definitions: Definitions) -> None:
        self.fields, self.definitions = fields, definitions
        self.named = {field.mlir_name: field for field in fields}
        self.directives: list[str] = []
        self.gaps: list[str] = []
        self.needed: list[Field] = []
        """The attributes that must be present for the custom form, since their default is not known."""
        self.typed = {field for field in fields if field.attribute}
        for part in _PART.finditer(text):  # First, so that no directive is written for an op that cannot use it.
            if part[0] == "prop-dict":
                raise Unspellable("prop-dict")
            if part["custom"] and not (part["custom"] == "DynamicIndexList" and part["pair"]):
                raise Unspellable(f"custom<{part['custom']}> is C++")
        self.syntax = _PART.sub(self._translate, text).strip()
        for field in fields:
            is_implied = field.is_fixed or not self.typed.isdisjoint(field.sources)
            if field.is_value and field not in self.typed and not is_implied:
                raise Unspellable(f"the type of {field.mlir_name or field.name} is inferred in C++")

    def _field(self, name: str) -> Field:
        if name not in self.named:
            raise Unspellable(f"it names ${name}, which is no field")
        return self.named[name]

    def _type_of(self, target: str) -> str:
        if target[0] != "$":
            self.typed |= {field for field in self.fields if f"{field.role}s" == target}
            return target
        self.typed.add(field := self._field(target[1:]))
        return f"${field.name}"

    def _translate(self, part: re.Match[str]) -> str:
        if part["custom"]:
            self.directives.append("MixedList")
            names = [f"${self._field(name).name}" for name in re.findall(r"\w+", part["pair"])]
            return f"custom<MixedList>({', '.join(names)})"
        if part["inputs"]:
            return f"functional-type({self._type_of(part['inputs'])}, {self._type_of(part['outputs'])})"
        if part["typed"]:
            code = f"type({self._type_of(part['typed'])})"
            field = self.named.get(part["typed"][1:]) if part["typed"][0] == "$" else None
            kind = field.constraint if field and not field.arity and field.constraint.is_a("TypeDef") else None
        elif part["variable"]:
            field = self._field(part["variable"])
            code, kind = f"${field.name}", field.attribute.definition if field.attribute else None
            if field.attribute and not field.attribute.has_spelling and not part["qualified"]:
                raise Unspellable(f"the spelling of {field.mlir_name} is not known")
            if field.attribute and field.attribute.lacks_default and not part.string.startswith("^", part.end()):
                self.needed.append(field)
        else:
            return part[0] if part[0][0] == "`" else " "
        if part["qualified"]:
            return f"qualified({code}"
        if not (field and kind and kind["parameters"]) or kind["dialect"]["name"] == "builtin":
            return code
        if directive := self.definitions.short_form(kind):
            self.directives.append(directive)
            return f"custom<{directive}>({code})"
        self.gaps.append(f"the short spelling of {field.mlir_name}, which is read and written in full")
        return code
