"""The builtin types."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from rewright.ir.attributes import Attribute, Type
from rewright.ir.primitive import primitive


@primitive
def parse_type(text: str) -> Type:
    """Reads one type."""


@primitive
def integer_type(width: int, signed: bool | None = None) -> Type:
    """Makes the signless type `iN`, or `siN` or `uiN` if `signed` is True or False."""


@primitive
def tensor_type(shape: Sequence[int] | None, element: Type, encoding: Attribute | None = None) -> Type:
    """Makes a tensor type, which is unranked if `shape` is None."""


@primitive
def vector_type(shape: Sequence[int], element: Type, scalable: Sequence[bool] | None = None) -> Type:
    """Makes a vector type. `scalable` says for each dimension whether it is scalable."""


@primitive
def memref_type(
    shape: Sequence[int] | None, element: Type, layout: Attribute | None = None, memory_space: Attribute | None = None
) -> Type:
    """Makes a memref type, which is unranked if `shape` is None."""


@primitive
def function_type(inputs: Sequence[Type], results: Sequence[Type]) -> Type:
    """Makes the function type `(inputs) -> results`."""


i1: Final = parse_type("i1")
"""The type of booleans."""
i8: Final = parse_type("i8")
"""The type of signless integers of 8 bits."""
i16: Final = parse_type("i16")
"""The type of signless integers of 16 bits."""
i32: Final = parse_type("i32")
"""The type of signless integers of 32 bits."""
i64: Final = parse_type("i64")
"""The type of signless integers of 64 bits."""
index: Final = parse_type("index")
"""The type of sizes and subscripts."""
f16: Final = parse_type("f16")
"""The type of IEEE floats of 16 bits."""
bf16: Final = parse_type("bf16")
"""The type of 16-bit floats with the range of `f32`."""
f32: Final = parse_type("f32")
"""The type of IEEE floats of 32 bits."""
f64: Final = parse_type("f64")
"""The type of IEEE floats of 64 bits."""
