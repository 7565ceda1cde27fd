"""The Python module being written. Text from TableGen enters it only through `quoted`, `comment` and the namers."""

from __future__ import annotations

import ast
import builtins
import keyword
import re
import textwrap
from collections.abc import Container, Iterable, Sequence

from rewright import define, ir
from rewright.ir import Diagnostic
from rewright.tablegen.records import Record

_WIDTH = 120
_IMPORTS = {
    "rewright.define": define.__all__,
    "rewright.define.directives": ["MixedList"],
    "rewright.ir": ir.__all__,
}
_RESERVED = {*keyword.kwlist, *(name for names in _IMPORTS.values() for name in names)}


def quoted(text: str) -> str:
    """A string literal on one line."""
    return '"' + "".join('\\"' if character == '"' else repr(character)[1:-1] for character in text) + '"'


def strings(texts: Iterable[str]) -> str:
    """A tuple of string literals."""
    items = [quoted(text) for text in texts]
    return f"({', '.join(items)}{',' * (len(items) == 1)})"


def comment(text: str) -> list[str]:
    return [f"# {line}" for line in textwrap.wrap(quoted(text)[1:-1], _WIDTH - 6)]


def docstring(text: str) -> list[str]:
    lines = [quoted(line)[1:-1] for line in textwrap.wrap(text[:1].upper() + text[1:], _WIDTH - 10)]
    return ('"""' + "\n".join(lines) + '"""\n').split("\n") if lines else []


def assignment(name: str, text: str) -> list[str]:
    """`name = "text"`, over several lines if it is long."""
    if len(name) + len(text) < _WIDTH - 10:
        return [f"{name} = {quoted(text)}"]
    lines = textwrap.wrap(text, _WIDTH - 12, drop_whitespace=False, break_on_hyphens=False)
    return [f"{name} = (", *(f"    {quoted(line)}" for line in lines), ")"]


def _returning(expression: str) -> list[str]:
    if ast.parse(expression, mode="eval").body.col_offset:  # All of it stands in parentheses.
        expression = expression[1:-1]
    if len(expression) < _WIDTH - 11 or '"' in expression:
        return [f"return {expression}"]
    return ["return (", *(f"    {line}" for line in textwrap.wrap(expression, _WIDTH - 8, break_long_words=False)), ")"]


def snake_case(text: str) -> str:
    return "_".join(re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", text).lower()))


def camel_case(text: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", text))


def _unused(name: str, *taken: Container[str]) -> str:
    name = name if name[:1].isalpha() else f"the_{name}"
    candidate, count = name, 1
    while any(candidate in names for names in (_RESERVED, *taken)):
        candidate, count = f"{name}_{count if count > 1 else ''}", count + 1
    return candidate


class Source:
    def __init__(self) -> None:
        self.blocks: list[str] = []
        self.gaps: list[Diagnostic] = []
        """What was left out, because it is in C++ or has no counterpart."""
        self._globals: set[str] = set()
        self._members: set[str] = set()
        self._predicates: dict[tuple[str, str], str] = {}

    def global_name(self, wanted: str) -> str:
        name = _unused(wanted, self._globals, self._members, vars(builtins))
        self._globals.add(name)
        return name

    def member_name(self, wanted: str, taken: set[str]) -> str:
        """A name for a class's body, where it must hide no global. It is added to `taken`."""
        name = _unused(snake_case(wanted), self._globals, taken)
        self._members.add(name)
        taken.add(name)
        return name

    def add(self, head: str, body: Sequence[str] = ()) -> None:
        lines = "\n".join(body).strip("\n") or ("pass" if head.endswith(":") else "")
        self.blocks.append(f"{head}\n{textwrap.indent(lines, '    ')}".rstrip())

    def predicate(self, wanted: str, parameter: str, expression: str) -> str:
        """The name of a function that returns the expression. Equal ones are written once."""
        if (parameter, expression) not in self._predicates:
            name = self._predicates[parameter, expression] = self.global_name(snake_case(wanted)[:60].rstrip("_"))
            self.add(f"def {name}({parameter}) -> bool:", _returning(expression))
        return self._predicates[parameter, expression]

    def leave_out(self, record: Record, name: str, gaps: Sequence[str]) -> list[str]:
        """Lists what a definition lacks, and gives the same as a comment."""
        if not gaps:
            return []
        text = "; ".join(dict.fromkeys(gaps))
        self.gaps.append(Diagnostic(f"'{name}' lacks {text}", "remark", record.place))
        return comment(f"Not imported: {text}.")

    def text(self, summary: str) -> str:
        body = "\n\n\n".join(self.blocks)
        code = re.sub(r'(?s)"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\])*"|#[^\n]*', "", body)
        used = set(re.findall(r"(?<![.\w])(?<!def )\w+\b(?!=)", code))
        imports = []
        for module, names in _IMPORTS.items():
            if wanted := sorted(used.intersection(names), key=lambda name: (not name.isupper(), name)):
                line = f"from {module} import {', '.join(wanted)}"
                tall = f"from {module} import (\n" + "".join(f"    {name},\n" for name in wanted) + ")"
                imports.append(line if len(line) <= _WIDTH else tall)
        return "\n".join([*docstring(summary), *imports, "", "", body, ""])
