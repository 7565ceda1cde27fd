"""What the loop nests of linalg and of `vector.contract` have in common."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from rewright.define import Parser
from rewright.ir import AffineMap, Attribute, Type, attribute


def ranked_tensor_or_memref(type: Type) -> bool:
    return type.is_ranked and not type.is_vector


def affine_maps(attributes: Sequence[Attribute]) -> bool:
    return all(attribute.kind == "affine_map" for attribute in attributes)


def lists_distinct_loops(map: AffineMap) -> bool:
    return all(expr.kind == "dim" for expr in map.results) and len(set(map.results)) == len(map.results)


@lru_cache(maxsize=1024)
def _with_iterators(traits: Attribute, parallel: Attribute, reduction: Attribute) -> Attribute | str:
    """The dictionary with these for the words in `iterator_types`, or what was expected in its place."""
    entries: dict[str, Attribute] = dict(traits.value) if traits.kind == "dictionary" else {}
    if "iterator_types" not in entries or entries["iterator_types"].kind != "array":
        return "a dictionary with indexing_maps and iterator_types"
    words = [word.value if word.kind == "string" else "" for word in entries["iterator_types"].value]
    if any(word not in ("parallel", "reduction") for word in words):
        return 'iterator_types to hold "parallel" and "reduction"'
    entries["iterator_types"] = attribute([parallel if word == "parallel" else reduction for word in words])
    return attribute(entries)


def parse_traits(p: Parser, parallel: Attribute, reduction: Attribute) -> Attribute:
    """The leading dictionary, with a dialect's own attributes for the strings in `iterator_types`."""
    traits = _with_iterators(p.attribute(), parallel, reduction)
    if isinstance(traits, str):
        p.fail(f"expected {traits}")
    return traits


def parse_more_attributes(p: Parser, entries: dict[str, Attribute]) -> None:
    """Adds the entries of a dictionary, if one comes next."""
    if p.peek("{"):
        entries.update(p.attributes().value)
