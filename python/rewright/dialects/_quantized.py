"""The storage of `!quant` types, read from their text so that other dialects need not load `quant`."""

from __future__ import annotations

from types import MappingProxyType

from rewright.ir import Type, integer_type

_STORAGE = MappingProxyType(
    {
        f"{prefix}{width}": integer_type(width, signed)
        for prefix, signed in (("i", None), ("u", False))
        for width in (4, 8, 16, 32)
    }
)


def storage(type: Type) -> Type:
    """The element type, or for a quantized one such as `!quant.uniform<i8:f32, 0.5>`, the integer that holds it."""
    element = type.element
    if element.kind != "dialect" or not str(element).startswith("!quant."):
        return element
    return _STORAGE.get(str(element).replace(":", "<").replace(">", "<").split("<")[1], element)


def is_quantized(type: Type) -> bool:
    return storage(type) != type.element
