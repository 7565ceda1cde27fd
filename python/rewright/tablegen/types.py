"""Type constraints, as Python expressions over `type`."""

from __future__ import annotations

import re
from typing import NamedTuple

from rewright.tablegen.definitions import Definitions, full_name
from rewright.tablegen.records import Record, plain_cpp
from rewright.tablegen.source import quoted, strings

_NAMED_TYPES = ("i1", "i8", "i16", "i32", "i64", "index", "f16", "bf16", "f32", "f64")

_CLASSES = {
    "Type": "True",
    "IntegerType": "@.is_integer",
    "IndexType": "@.is_index",
    "FloatType": "@.is_float",
    "BFloat16Type": "@ == bf16",
    "NoneType": '@.kind == "none_type"',
    "ComplexType": '@.kind == "complex_type"',
    "TupleType": '@.kind == "tuple_type"',
    "FunctionType": '@.kind == "function_type"',
    "ShapedType": "@.is_shaped",
    "TensorType": "@.is_tensor",
    "RankedTensorType": "@.is_tensor and @.is_ranked",
    "UnrankedTensorType": "@.is_tensor and not @.is_ranked",
    "BaseMemRefType": "@.is_memref",
    "MemRefType": "@.is_memref and @.is_ranked",
    "UnrankedMemRefType": "@.is_memref and not @.is_ranked",
    "VectorType": "@.is_vector",
    "FixedVectorType": "@.is_vector and @.is_static",
    "ScalableVectorType": "@.is_vector and not @.is_static",
}
_TESTS = {
    r"isSignlessInteger\(\)": "@.is_signless",
    r"isSignlessInteger\((1|8|16|32|64)\)": r"@ == i\1",
    r"isSignlessInteger\((\d+)\)": r"@.is_signless and @.width == \1",
    r"isInteger\((\d+)\)": r"@.is_integer and @.width == \1",
    r"isUnsignedInteger\(\)": "@.is_unsigned",
    r"isUnsignedInteger\((\d+)\)": r"@.is_unsigned and @.width == \1",
    r"isSignedInteger\(\)": "@.is_integer and not @.is_signless and not @.is_unsigned",
    r"isSignedInteger\((\d+)\)": r"@ == integer_type(\1, True)",
    r"isSignlessIntOrIndex\(\)": "(@.is_signless or @.is_index)",
    r"isIndex\(\)": "@.is_index",
    r"isF(16|32|64)\(\)": r"@ == f\1",
    r"isBF16\(\)": "@ == bf16",
    r"hasRank\(\)": "@.is_ranked",
    r"hasStaticShape\(\)": "@.is_ranked and DYNAMIC not in @.shape",
    r"getRank\(\)(==|>=|<=|>|<)(0|[1-9]\d*)": r"@.rank \1 \2",
    r"hasTrait<ValueSemantics>\(\)": "(@.is_tensor or @.is_vector)",
}
"""Methods of `$_self`. `@` stands for the type that is tested."""


class Condition(NamedTuple):
    """What is checked of a predicate. Where it is not exact, it lets more through."""

    code: str
    is_exact: bool = True


_UNKNOWN = Condition("True", False)


def all_of(conditions: list[Condition]) -> Condition:
    parts = dict.fromkeys(part for condition in conditions for part in _conjuncts(condition.code) if part != "True")
    return Condition(" and ".join(parts) or "True", all(condition.is_exact for condition in conditions))


def _conjuncts(code: str) -> list[str]:
    return [code] if "(" in code else code.split(" and ")


def _any_of(conditions: list[Condition]) -> Condition:
    if Condition("True") in conditions:
        return Condition("True")
    if _UNKNOWN in conditions:
        return _UNKNOWN
    parts = dict.fromkeys(condition.code for condition in conditions)
    code = f"({' or '.join(parts)})" if len(parts) > 1 else next(iter(parts), "False")
    return Condition(code, all(condition.is_exact for condition in conditions))


def condition(predicate: Record, definitions: Definitions, subject: str = "type") -> Condition:
    """An `or` always stands in parentheses, so the code can be joined with `and`."""
    if predicate.is_a("CPred"):
        return _leaf(plain_cpp(predicate["predExpr"]), definitions, subject)
    if predicate.is_a("SubstLeaves", "Concat"):
        if (part := _part(predicate)) is None:
            return _UNKNOWN
        subject += part
    children = [condition(child, definitions, subject) for child in predicate["children"] or ()]
    if predicate.is_a("Neg"):
        return Condition(f"not ({children[0].code})") if children[0].is_exact else _UNKNOWN
    if predicate.is_a("Or"):
        return _any_of(children)
    if predicate.is_a("And", "SubstLeaves", "Concat"):
        return all_of(children)
    return {"TruePred": Condition("True"), "FalsePred": Condition("False")}.get(predicate.name, _UNKNOWN)


def _part(predicate: Record) -> str | None:
    """The part of the type that the predicate's child is about."""
    if predicate.is_a("Concat"):
        around = plain_cpp(predicate["prefix"] + "@" + predicate["suffix"])
        return ".element" if around == "[](TypeelementType){return@;}($_self.getElementType())" else None
    element = ".part" if "ComplexType" in predicate["replacement"] else ".element"
    parts = {"elementType": "", "$_self.getElementType()": element}
    return parts.get(plain_cpp(predicate["replacement"])) if predicate["pattern"] == "$_self" else None


def _leaf(cpp: str, definitions: Definitions, subject: str) -> Condition:
    if cpp == "true":
        return Condition("True")
    if isa := re.fullmatch(r"isa<([\w:]+)>\(\$_self\)", cpp):
        if record := definitions.by_cpp_type.get(isa[1]):
            return Condition(is_instance(record, definitions, subject))
        if isa[1] in _CLASSES:
            return Condition(_CLASSES[isa[1]].replace("@", subject))
    for pattern, code in _TESTS.items():
        if found := re.fullmatch(r"\$_self\." + pattern, cpp, re.ASCII):
            return Condition(found.expand(code).replace("@", subject))
    return _UNKNOWN


def is_instance(record: Record, definitions: Definitions, subject: str) -> str:
    """Code that tests for a dialect's type or attribute. One that is not defined here is known by its text."""
    if (definition := definitions.written.get(record)) and not definition.is_enum:
        return f"isinstance({subject}, {definition.name})"
    sigil = "!" if record.is_a("TypeDef") else "#"
    return f'str({subject}).split("<")[0] in {strings([sigil + full_name(record), sigil + record["dialect"]["name"]])}'


def fixed_type(constraint: Record, definitions: Definitions) -> str | None:
    """Code for the one type that a constraint allows, if TableGen can build it."""
    call = plain_cpp(constraint.text("builderCall"))
    if own := definitions.by_cpp_type.get(plain_cpp(constraint.text("cppType"))):
        definition = definitions.written.get(own)
        return f"{definition.name}()" if call and definition and not own["parameters"] else None
    spellings = {
        r"getIntegerType\((\d+)\)|getI(\d+)Type\(\)": r"i\1\2",
        r"getIntegerType\((\d+),(?:/\*\w+=\*/)?true\)": r"si\1",
        r"getIntegerType\((\d+),(?:/\*\w+=\*/)?false\)": r"ui\1",
        r"getIndexType\(\)": "index",
        r"getF(\d+)Type\(\)": r"f\1",
        r"getBF16Type\(\)|getType<BFloat16Type>\(\)": "bf16",
    }
    for pattern, spelling in spellings.items():
        if found := re.fullmatch(rf"\$_builder\.(?:{pattern})", call):
            text = found.expand(spelling)
            return text if text in _NAMED_TYPES else f"parse_type({quoted(text)})"
    return None
