"""Compiles an op's `syntax`, in MLIR's assembly format grammar, to the elements that the core reads and prints by."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from rewright.define.fields import Field
from rewright.ir import Op

Element = tuple[Any, ...]
Target = int | str

_ROLES = {"operands": "operand", "results": "result", "regions": "region", "successors": "successor"}
_DICTIONARIES = ("attr-dict", "attr-dict-with-keyword", "attr-dict-bare-enums")


def spellings_of(definition: type[Op]) -> dict[str, tuple[str | None, ...]]:
    """The formats of `syntax`, and those of `later_syntax`."""
    given = {"syntax": definition.syntax, "later_syntax": definition.later_syntax}
    return {member: (texts,) if isinstance(texts, str) else texts or () for member, texts in given.items()}


def _tokens(text: str) -> list[str]:
    tokens = []
    for position, part in enumerate(text.split("`")):
        if position % 2:
            tokens.append(f"`{part}")
        else:
            for mark in "()<>,^?:|":
                part = part.replace(mark, f" {mark} ")
            tokens += part.split()
    return tokens


class SyntaxCompiler:
    def __init__(
        self, text: str, fields: Sequence[Field[Any]], directives: Sequence[type], refuse: Callable[[str], NoReturn]
    ) -> None:
        if text.count("`") % 2:
            refuse("has a backquote that is not closed")
        self.tokens = ["", *reversed(_tokens(text))]
        self.fields, self.refuse = fields, refuse
        self.directives = {directive.__name__: directive for directive in directives}
        self.spelled: set[Target] = set()
        self.anchors: list[Target] = []
        self.dictionaries: list[list[Any]] = []
        self.wants_space, self.after_punctuation = True, False

    def compile(self, only_prints: bool) -> list[Element]:
        elements = self.sequence()
        self.expect("")
        for position, field in enumerate(self.fields):
            needed = field.role in ("operand", "successor") or (field.role == "region" and not only_prints)
            if needed and not self.spelled & {position, field.role}:
                self.refuse(f"leaves out the {field.role} '{field.name}'")
        attributes = [position for position, field in enumerate(self.fields) if field.role == "attribute"]
        if len(self.dictionaries) != 1:
            self.refuse("needs one `attr-dict`, or attributes would be lost")
        self.dictionaries[0].append(sum(1 << slot for slot, field in enumerate(attributes) if field in self.spelled))
        return elements

    def accept(self, token: str) -> bool:
        found = self.tokens[-1] == token
        if found and token:
            self.tokens.pop()
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            self.refuse(f"has '{self.tokens[-1] or 'its end'}' where '{token or 'its end'}' belongs")

    def take(self) -> str:
        return self.tokens.pop() if self.tokens[-1] else self.refuse("ends too soon")

    def sequence(self) -> list[Element]:
        elements: list[Element] = []
        while self.tokens[-1] not in ("", ")", "|"):
            elements += self.element()
        return elements

    def literal(self, text: str) -> list[Element]:
        if text in ("", " ", "\n", "\\n"):
            self.wants_space, self.after_punctuation = False, text != " "
            return [("space",)] if text == " " else [("newline",)] if text else []
        is_tight = len(text) == 1 and text in (">)}]," if self.after_punctuation else "<>(){}[],")
        space = [("space",)] if self.wants_space and not is_tight else []
        self.wants_space = len(text) != 1 or text not in "<({["
        self.after_punctuation = not (text[0].isalpha() or text[0] == "_")
        return [*space, ("token", text)]

    def element(self) -> list[Element]:
        token = self.tokens[-1]
        if token[0] == "`":
            return self.literal(self.take()[1:])
        if self.accept("("):
            return [self.optional()]
        if self.accept("oilist"):
            return [self.clauses()]
        if token in _DICTIONARIES:
            self.dictionaries.append(["dictionary", _DICTIONARIES.index(self.take())])
            self.after_punctuation = False
            return [self.dictionaries[-1]]  # type: ignore[list-item]
        element, targets = self.custom() if self.accept("custom") else self.variable()
        if self.accept("^"):
            self.anchors += targets
        if element[0] == "items" and getattr(self.field(element[1]), "codec", "") == "unit":
            return [element]
        space = [("space",)] if self.wants_space or not self.after_punctuation else []
        self.wants_space, self.after_punctuation = True, False
        return [*space, element]

    def field(self, target: Target) -> Field[Any] | None:
        return self.fields[target] if isinstance(target, int) else None

    def target(self) -> Target:
        token = self.take()
        names = [f"${field.name}" for field in self.fields]
        if token not in names and token not in _ROLES:
            self.refuse(f"has '{token}', which is neither a directive nor one of {', '.join(names)}")
        return _ROLES.get(token) or names.index(token)

    def typed_target(self) -> Target:
        target = self.target()
        if getattr(self.field(target), "role", target) not in ("operand", "result"):
            self.refuse("asks for the type of something that is neither an operand nor a result")
        return target

    def variable(self, is_reference: bool = False) -> tuple[Element, list[Target]]:
        directive = self.tokens[-1]
        if directive not in ("type", "functional-type", "qualified"):
            target = self.target()
            if getattr(self.field(target), "role", target) == "result":
                self.refuse("names a result outside `type(...)`")
            self.spelled |= set() if is_reference else {target}
            return ("items", target), [target]
        self.take()
        self.expect("(")
        if directive == "qualified":
            element, targets = self.variable()
            element = ("qualified", element[1]) if element[0] == "items" else element
        else:
            targets = [self.typed_target()]
            if directive == "functional-type":
                self.expect(",")
                targets.append(self.typed_target())
            element = ("types" if directive == "type" else "function", *targets)
        self.expect(")")
        return element, targets

    def custom(self) -> tuple[Element, list[Target]]:
        self.expect("<")
        name = self.take()
        directive: Any = self.directives.get(name) or self.refuse(f"uses custom<{name}>, which is not in `directives`")
        self.expect(">")
        self.expect("(")
        arguments: list[tuple[bool, Element]] = []
        anchors: list[Target] = []
        while not self.accept(")"):
            if arguments:
                self.expect(",")
            if is_reference := self.accept("ref"):
                self.expect("(")
            element, targets = self.variable(is_reference)
            arguments.append((is_reference, element))
            if is_reference:
                self.expect(")")
            else:
                anchors += targets
        return ("custom", directive.parse, directive.print, arguments), anchors

    def optional(self) -> Element:
        outer, self.anchors = self.anchors, []
        spacing = self.wants_space, self.after_punctuation
        then, otherwise = self.sequence(), []
        self.expect(")")
        if self.accept(":"):
            self.expect("(")
            self.wants_space, self.after_punctuation = spacing
            otherwise = self.sequence()
            self.expect(")")
        self.expect("?")
        anchors, self.anchors = self.anchors or self.refuse("has an optional group without a `^`"), outer
        return "optional", (anchors, then, otherwise)

    def clauses(self) -> Element:
        self.expect("(")
        groups: list[tuple[object, ...]] = []
        while not groups or self.accept("|"):
            before = set(self.spelled)
            self.wants_space, self.after_punctuation = True, False
            elements = self.sequence()
            groups.append((list(self.spelled - before), elements, ()))
        self.expect(")")
        return "clauses", groups
