"""The words in a picture, as plain text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from rewright.define.fields import AttributeField, Body, Operand, Successor, fields_of
from rewright.dialects import hls
from rewright.ir import DYNAMIC, Attribute, Op, Region, Value, attribute

_MOST_ELEMENTS = 6
_MOST_FACTS = 12
_LONGEST_FACT = 40
# TOSA's zero points and shifts are operands even where they are zero and do nothing.
_IDLE_AT_ZERO = ("_zp", "shift")
_BULKY = ("dense", "dense_strings", "dense_resource", "sparse")


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _rounded(number: int | None, base: int, units: tuple[str, ...], noun: str) -> str:
    """Empty for a number that is 0, unknown or absurd."""
    if number is None or not 0 < number < 2**64:
        return ""
    power = max(power for power in range(len(units)) if base**power <= number)
    return f"{number / base**power:.1f}".removesuffix(".0") + units[power] + noun


def amount(number: int | None, noun: str = "") -> str:
    return _rounded(number, 1000, ("", "k", "M", "G", "T"), noun)


def size(count: int | None, noun: str = "") -> str:
    return _rounded(count, 1024, (" B", " KiB", " MiB", " GiB", " TiB"), noun)


def node_facts(node: hls.Node) -> list[str]:
    """Its level, and then its costs."""
    level = node.attribute("level")
    parts = [f"level {shorten(_brief(level), 20)}" if level else "node"]
    for name, show, noun in (("macs", amount, " MACs"), ("output_bytes", size, " out")):
        if (cost := node.attribute(name)) and cost.kind == "integer":
            parts.append(show(cost.value, noun))
    return list(filter(None, parts))


def region_name(op: Op, region: Region) -> str:
    names = (field.name for field in fields_of(type(op)) if isinstance(field, Body) and op.get(field.name) == region)
    return next(names, f"region {op.regions.index(region)}")


def successor_name(op: Op, position: int) -> str:
    fields = [field for field in fields_of(type(op)) if isinstance(field, Successor)]
    return fields[position].name if position < len(fields) and fields[position].arity == "one" else f"#{position}"


def facts(op: Op, tucked: Mapping[Value, str]) -> list[str]:
    """Its constant and `tucked` operands, and those attributes that are not at their default."""
    if isinstance(op, hls.Node):
        return node_facts(op)
    found = []
    for name, value in _named_operands(op):
        if (literal := value.literal) is not None:
            if not (name.endswith(_IDLE_AT_ZERO) and literal.splat == 0):
                found.append(f"{name}: {_brief(literal)}")
        elif value in tucked:
            found.append(f"{name}: {tucked[value]}")
    for name, stored in _named_attributes(op):
        found.append(name if stored.kind == "unit" else f"{name}: {_brief(stored)}")
    return [shorten(fact, _LONGEST_FACT) for fact in found[:_MOST_FACTS]] + ["…"] * (len(found) > _MOST_FACTS)


def _named_operands(op: Op) -> Iterator[tuple[str, Value]]:
    if type(op) is Op:
        yield from ((f"#{position}", value) for position, value in enumerate(op.operands))
    for field in fields_of(type(op)):
        if isinstance(field, Operand) and (held := op.get(field.name)) is not None:
            values = held if isinstance(held, tuple) else (held,)
            for position, value in enumerate(values):
                yield (field.name if len(values) == 1 else f"{field.name}[{position}]"), value


def _named_attributes(op: Op) -> Iterator[tuple[str, Attribute]]:
    for field in fields_of(type(op)):
        if isinstance(field, AttributeField) and (stored := op.attribute(field.mlir_name or field.name)) is not None:
            value = op.get(field.name)
            if value in (field.default, ()):
                continue
            if field.codec in ("enum", "int_enum", "flags"):
                stored = attribute(value if isinstance(value, str) else ", ".join(value))
            yield field.name, stored
    yield from op.attributes.value.items()


def _brief(item: Attribute) -> str:
    """Numbers without their types, and weights by their shape."""
    if item.kind in ("integer", "float"):
        return _number(item.value)
    if item.kind == "string":
        return str(item.value)
    if item.kind == "dense_array":
        return _numbers(item.value)
    if item.kind == "affine_map":
        return _inside(item)
    if item.kind not in _BULKY or item.type is None:
        return str(item)
    if item.splat is not None:
        return _number(item.splat)
    is_short = item.type.rank == 1 and (item.type.count or 0) <= _MOST_ELEMENTS and not item.type.element.is_float
    return _numbers(item.elements) if is_short and item.elements is not None else _inside(item.type)


def _inside(item: Attribute) -> str:
    return str(item).partition("<")[2].removesuffix(">")


def _numbers(numbers: tuple[float, ...]) -> str:
    return f"[{', '.join(map(_number, numbers[:_LONGEST_FACT]))}]"


def _number(number: object) -> str:
    if isinstance(number, float):
        return f"{number:.4g}"
    if isinstance(number, int) and number.bit_length() > 128:
        return f"a number of {number.bit_length()} bits"
    return "?" if number == DYNAMIC else str(number).lower()
