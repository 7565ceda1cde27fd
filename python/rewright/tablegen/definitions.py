"""A dialect's own types, attributes and enums."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from rewright.ir import Type
from rewright.tablegen.records import Record, plain_cpp
from rewright.tablegen.source import Source, assignment, camel_case, docstring, quoted, snake_case, strings

_READERS = {
    "type": "p.type()",
    "attribute": "p.attribute()",
    "integer": "p.integer()",
    "keyword": "p.keyword()",
    "types": "p.types()",
}
_INTEGER = r"u?int\d+_t|int|unsigned|size_t"
_TYPE = r"(|Integer|Float|Index|Function|Shaped|Tensor|RankedTensor|MemRef|Vector|Complex|Tuple)Type"
_ATTRIBUTE = (
    r"Attribute|StringRef|std::string|bool"
    r"|(Integer|Float|String|Bool|Type|Typed|Array|Dictionary|AffineMap|(Flat)?SymbolRef|\w*Elements)Attr"
)


@dataclass
class Definition:
    """A type or attribute as it was written in Python."""

    name: str
    is_enum: bool = False
    """Whether it is an `Enum`, and not a class."""
    cases: str = ""
    """For an enum that is spelled `#dialect<name case>`, the name of the tuple of its cases."""
    pieces: list[tuple[str, str]] = field(default_factory=list)
    """Its syntax: "literal" with a token, or the kind of a parameter with its name."""
    directive: str = ""


def full_name(record: Record) -> str:
    return f"{record['dialect']['name']}.{record['mnemonic']}"


def is_keyword(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_$.]*", text))


def _class_name(record: Record) -> str:
    return camel_case(record.text("cppClassName"))


class Definitions:
    def __init__(self, source: Source, records: Sequence[Record]) -> None:
        self.source = source
        self.written: dict[Record, Definition] = {}
        self.by_cpp_type = {
            plain_cpp(record.text("cppType")): record
            for record in records
            if record.is_a("AttrOrTypeDef") and record["mnemonic"] and record["dialect"]["name"] != "builtin"
        }

    def write(self, record: Record) -> None:
        """Defines it, or lists it as one that stays text, as those of unknown dialects do."""
        name = ("!" if record.is_a("TypeDef") else "#") + full_name(record)
        definition = self._enum(record) if record.is_a("EnumAttr") else self._parametrized(record, name)
        if definition:
            self.written[record] = definition
        else:
            lines = self.source.leave_out(record, name, ["its syntax, so it is kept as text"])
            self.source.add("\n".join([f"# {quoted(name)}", *lines]))

    def _enum(self, record: Record) -> Definition | None:
        enum, syntax = record["enum"], record.text("assemblyFormat").replace(" ", "")
        cases, is_flags = enum["enumerants"], enum.is_a("BitEnumBase", "BitEnumAttr", "BitEnum")
        words = [case["str"] for case in cases]
        if not cases or record["hasCustomAssemblyFormat"]:
            return None
        if syntax == "`<`$value`>`":
            arguments = [quoted(full_name(record)), strings(words)]
            if is_flags:
                bits = {case["str"]: case["value"] for case in cases if case["value"].bit_count() == 1}
                groups = [
                    f"{quoted(case['str'])}: {strings(word for word, bit in bits.items() if bit & case['value'])}"
                    for case in cases
                    if case["str"] not in bits
                ]
                arguments[1:] = [strings(bits), "flags=True", f"groups={{{', '.join(groups)}}}"]
                arguments.append(f"separator={quoted(enum['separator'])}")
            name = self.source.global_name(snake_case(record["mnemonic"]).upper())
            self.source.add(f"{name} = Enum({', '.join(arguments)})")
            return Definition(name, is_enum=True)
        if syntax != "$value" or is_flags or not all(map(is_keyword, words)):
            return None
        name = self.source.global_name(snake_case(record["mnemonic"]).upper())
        constant = self.source.global_name(f"{name}_CASES")
        self.source.add(
            f"{constant} = {strings(words)}\n{name} = Enum({quoted(full_name(record))}, {constant}, bare=True)"
        )
        return Definition(name, is_enum=True, cases=constant)

    def _parametrized(self, record: Record, label: str) -> Definition | None:
        kinds = {name: _kind(parameter) for parameter, name in record["parameters"]}
        syntax = record.text("assemblyFormat")
        if record["hasCustomAssemblyFormat"] or not all(kinds.values()):
            return None
        syntax = re.sub(
            r"struct\(\s*params\s*\)", lambda _: f"struct({','.join(f'${name}' for name in kinds)})", syntax
        )
        syntax = re.sub(r"struct\(([$\w\s,]*)\)", _spell_struct, syntax)
        taken = {*dir(Type), "syntax", "verify"}
        pieces, left = [], dict(kinds)
        for token in re.findall(r"`[^`]*`|\$?\w+|\S", re.sub(r"qualified\((\$\w+)\)", r"\1", syntax)):
            tokens = " `,` ".join(f"${name}" for name in kinds).split() if token == "params" else [token]
            for token in tokens:
                if token[0] == "$" and token[1:] in left:
                    pieces.append((left.pop(token[1:]), self.source.member_name(token[1:], taken)))
                elif re.fullmatch(r"`[^`\s\\]+`", token):
                    pieces.append(("literal", token[1:-1]))
                elif token != "``":
                    return None
        if left:
            return None
        is_verified = record["genVerifyDecl"] or any(_is_constrained(item) for item, _ in record["parameters"])
        body = [
            *docstring(record.text("summary")),
            *self.source.leave_out(record, label, ["its C++ verifier"] if is_verified else []),
            *(f"{name} = Parameter({quoted(kind)})" for kind, name in pieces if kind != "literal"),
        ]
        if pieces:
            body += assignment("syntax", " ".join(f"`{x}`" if kind == "literal" else f"${x}" for kind, x in pieces))
        name = self.source.global_name(_class_name(record))
        base = "DialectType" if record.is_a("TypeDef") else "DialectAttribute"
        self.source.add(f"class {name}({base}, name={quoted(full_name(record))}):", body)
        return Definition(name, pieces=pieces)

    def short_form(self, record: Record) -> str | None:
        """A directive for the spelling without `!dialect.name`, which TableGen uses where the kind is known."""
        definition = self.written.get(record)
        if not definition or definition.directive:
            return definition.directive if definition else None
        name, pieces = definition.name, definition.pieces
        sigil, kind = ("!", "Type") if record.is_a("TypeDef") else ("#", "Attribute")
        if definition.cases:
            read = [f"return p.keyword() if p.peek_keyword() in {definition.cases} else None"]
            name, printed = "str", '" ", value'  # MLIR too writes the space that follows the name.
        elif pieces[:1] == [("literal", "<")] and all(y != "x" if x == "literal" else x in _READERS for x, y in pieces):
            read = ['if not p.accept("<"):', "    return None"]
            read += [f"p.expect({quoted(y)})" if x == "literal" else f"the_{y} = {_READERS[x]}" for x, y in pieces[1:]]
            read.append(f"return {name}({', '.join(f'the_{y}' for x, y in pieces if x != 'literal')})")
            printed = f"str(value)[{len(full_name(record)) + 1}:]"
        else:
            return None
        definition.directive = self.source.global_name(f"Short{_class_name(record)}")
        body = [
            *docstring(f"`{sigil}{full_name(record)}` without its name."),
            "@staticmethod",
            f"def parse(p: Parser) -> {kind}{' | str' * bool(definition.cases)} | None:",
            f'    if p.peek("{sigil}"):',
            f"        return {_READERS[kind.lower()]}",
            *(f"    {line}" for line in read),
            "",
            "@staticmethod",
            f"def print(p: Printer, value: {name} | None) -> None:",
            "    if value is not None:",
            f"        p.write({printed})",
        ]
        self.source.add(f"class {definition.directive}(Directive):", body)
        return definition.directive


def _spell_struct(struct: re.Match[str]) -> str:
    return " `,` ".join(f"`{name}` `=` ${name}" for name in re.findall(r"\w+", struct[1]))


def _is_constrained(parameter: Record | str) -> bool:
    return isinstance(parameter, Record) and parameter.is_a("Constraint")


def _kind(parameter: Record | str) -> str:
    """The kind of `Parameter` that has the same spelling, if there is one."""
    if isinstance(parameter, Record) and any(parameter[field] for field in ("defaultValue", "parser", "printer")):
        return ""
    cpp = plain_cpp(parameter if isinstance(parameter, str) else parameter.text("cppType"))
    spellings = {
        "integer": _INTEGER,
        "type": _TYPE,
        "attribute": _ATTRIBUTE,
        "integers": f"ArrayRef<({_INTEGER})>",
        "types": f"ArrayRef<{_TYPE}>",
    }
    return next((kind for kind, pattern in spellings.items() if re.fullmatch(pattern, cpp)), "")
