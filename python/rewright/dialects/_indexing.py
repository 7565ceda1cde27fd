"""What the loop nests of linalg and of `vector.contract` have in common."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import Parser
from rewright.ir import AffineMap, Attribute, Type, attribute


def ranked_tensor_or_memref(type: Type) -> bool:
    return type.is_ranked and not type.is_vector


def affine_maps(attributes: Sequence[Attribute]) -> bool:
    return all(attribute.kind == "affine_map" for attribute in attributes)


def lists_distinct_loops(map: AffineMap) -> bool:
    return all(expr.kind == "dim" for expr in map.results) and len(set(map.results)) == len(map.results)


def parse_traits(p: Parser, parallel: Attribute, reduction: Attribute) -> dict[str, Attribute]:
    """The leading dictionary, with a dialect's own attributes for the strings in `iterator_types`."""
    traits = p.attribute()
    entries: dict[str, Attribute] = dict(traits.value) if traits.kind == "dictionary" else {}
    if "iterator_types" not in entries or entries["iterator_types"].kind != "array":
        p.fail("expected a dictionary with indexing_maps and iterator_types")
    words = [word.value if word.kind == "string" else "" for word in entries["iterator_types"].value]
    if any(word not in ("parallel", "reduction") for word in words):
        p.fail('expected iterator_types to hold "parallel" and "reduction"')
    entries["iterator_types"] = attribute([parallel if word == "parallel" else reduction for word in words])
    return entries


def parse_more_attributes(p: Parser, entries: dict[str, Attribute]) -> None:
    """Adds the entries of a dictionary, if one comes next."""
    for key, value in p.attributes().value.items():
        entries[key] = value
