"""An op's attributes, as fields."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from rewright.tablegen.definitions import Definitions, is_keyword
from rewright.tablegen.records import Record, plain_cpp
from rewright.tablegen.source import quoted, strings
from rewright.tablegen.types import fixed_type, is_instance

_WRAPPERS = ("OptionalAttr", "DefaultValuedAttr", "DefaultValuedOptionalAttr")
_NUMBERS = ("SignlessIntegerAttrBase", "SignedIntegerAttrBase", "UnsignedIntegerAttrBase", "FloatAttrBase")
_BY_NAME = {
    "AnyAttr": ["Attr"],
    "APIntAttr": ["Attr", '"integer"'],
    "AffineMapAttr": ["Attr", '"affine_map"'],
    "ArrayAttr": ["ArrayAttr"],
    "BoolAttr": ["BoolAttr"],
    "DenseBoolArrayAttr": ["IntsAttr", "i1"],
    "DenseI8ArrayAttr": ["IntsAttr", "i8"],
    "DenseI16ArrayAttr": ["IntsAttr", "i16"],
    "DenseI32ArrayAttr": ["IntsAttr", "i32"],
    "DenseI64ArrayAttr": ["IntsAttr", "i64"],
    "DictionaryAttr": ["Attr", '"dictionary"'],
    "FlatSymbolRefAttr": ["SymbolAttr"],
    "I64ArrayAttr": ["IntListAttr"],
    "IndexAttr": ["IntAttr", "index"],
    "StrAttr": ["StrAttr"],
    "SymbolNameAttr": ["SymbolNameAttr"],
    "SymbolRefAttr": ["Attr", '"symbol"'],
    "TypeAttr": ["TypeAttr"],
    "UnitAttr": ["UnitAttr"],
}
_BY_STORAGE = {"StringAttr": "StrAttr", "ArrayAttr": "ArrayAttr", "TypeAttr": "TypeAttr"}
"""For constraints that say more than these fields check."""


@dataclass
class AttributeField:
    kind: str
    arguments: list[str] = field(default_factory=list)
    is_exact: bool = True
    """Whether the field checks all that the constraint does."""
    has_spelling: bool = True
    """Whether `$name` in a syntax means the same as in TableGen."""
    definition: Record | None = None
    """The dialect's attribute that it holds, whose name TableGen leaves out."""
    is_optional: bool = False
    lacks_default: bool = False

    def code(self) -> str:
        call = f"{self.kind}({', '.join(self.arguments)})"
        return f"optional({call})" if self.is_optional else call


def attribute_field(constraint: Record, definitions: Definitions) -> AttributeField:
    if constraint.is_a("Property"):
        return AttributeField("Attr", is_exact=False, has_spelling=False, is_optional=True)
    base, is_exact = constraint, True
    while base["baseAttr"] and not base.is_a("EnumAttrInfo", "AttrDef"):
        base, is_exact = base["baseAttr"], is_exact and base.is_a(*_WRAPPERS)
    made = _plain_field(base, definitions)
    made.is_exact &= is_exact
    if made.kind == "UnitAttr":
        return made
    made.is_optional = bool(constraint["isOptional"])
    if constraint["defaultValue"] and not made.is_optional:
        if default := _default(constraint.text("defaultValue"), made, base):
            made.arguments.append(f"default={default}")
        else:
            made.is_optional = made.lacks_default = True
    return made


def _plain_field(base: Record, definitions: Definitions) -> AttributeField:
    if base.name in _BY_NAME:
        kind, *arguments = _BY_NAME[base.name]
        return AttributeField(kind, arguments)
    if base.is_a("AttrDef") and base["mnemonic"] and base["dialect"]["name"] != "builtin":
        return _dialect_field(base, definitions)
    storage = plain_cpp(base.text("storageType"))
    type = fixed_type(base["valueType"], definitions) if base["valueType"] else None
    if base.is_a("EnumAttrInfo"):
        cases = sorted(base["enumerants"], key=lambda case: case["value"])
        values, words = [case["value"] for case in cases], [case["str"] for case in cases]
        is_counted = cases and values == list(range(values[0], values[0] + len(values)))
        if type and is_counted and base.is_a("IntEnumAttr") and all(map(is_keyword, words)):
            return AttributeField("IntEnumAttr", [strings(words), type, *([f"start={values[0]}"] if values[0] else [])])
        return AttributeField("Attr", ['"integer"'], is_exact=False, has_spelling=False)
    if type and storage in ("IntegerAttr", "FloatAttr"):
        return AttributeField("IntAttr" if storage == "IntegerAttr" else storage, [type], base.is_a(*_NUMBERS))
    if storage in _BY_STORAGE:
        return AttributeField(_BY_STORAGE[storage], is_exact=False)
    # TableGen leaves out a type that it can build, and the name of a kind that it knows.
    is_builtin = re.fullmatch(
        r"Attribute|(Integer|Float|Typed|AffineMap|IntegerSet|\w*Elements|\w*SymbolRef)Attr", storage
    )
    return AttributeField("Attr", is_exact=False, has_spelling=bool(is_builtin) and not type)


def _dialect_field(base: Record, definitions: Definitions) -> AttributeField:
    definition = definitions.written.get(base)
    if definition and definition.is_enum:
        kind = "FlagsAttr" if base["enum"]["separator"] else "EnumAttr"
        return AttributeField(kind, [definition.name], definition=base if definition.cases else None)
    code = is_instance(base, definitions, "value")
    check = definitions.source.predicate(f"is {base['mnemonic']}", "value: Attribute", code)
    return AttributeField("Attr", [f"check={check}"], definition=base)


def _default(cpp: str, made: AttributeField, base: Record) -> str | None:
    """The Python for a default, which TableGen has as C++."""
    if enum := base["enum"] or (base if made.kind == "IntEnumAttr" else None):
        symbol = re.fullmatch(r"[\w:]*::(\w+)", cpp)
        word = next((case["str"] for case in enum["enumerants"] if symbol and case["symbol"] == symbol[1]), None)
        if word is None or made.kind == "Attr":
            return None
        return strings([word]) if made.kind == "FlagsAttr" else quoted(word)
    if made.kind == "BoolAttr":
        return {"true": "True", "false": "False"}.get(cpp)
    if made.kind == "IntAttr" and re.fullmatch(r"-?(0|[1-9][0-9]*)", cpp):
        return cpp
    if made.kind == "FloatAttr" and re.fullmatch(r"-?[0-9]{1,30}(\.[0-9]*)?([eE]-?[0-9]{1,2})?f?", cpp):
        return repr(float(cpp.removesuffix("f")))
    if made.kind == "StrAttr" and re.fullmatch(r'"[^"\\ ]*"', cpp):
        return quoted(cpp[1:-1])
    return "()" if cpp == "{}" and made.kind in ("IntsAttr", "IntListAttr", "ArrayAttr") else None
