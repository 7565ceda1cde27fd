"""The families of types over which a rule is proved, each of them exhaustively."""

from __future__ import annotations

from typing import NamedTuple

from rewright.ir import DYNAMIC, Type, parse_type, tensor_type, vector_type

FLOATS = (0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 3.0, float("inf"), float("-inf"), float("nan"))
"""Tried for an attribute, and in search of a counterexample where a float constant cannot stay unknown."""


class Family(NamedTuple):
    """A set of types. A proof over a family covers the programs in which every value has one of them."""

    elements: str
    """The element types, separated by spaces, as in "i8 i16"."""
    container: str = ""
    """Empty for scalars, or else "vector" or "tensor". The matched op then has at least one value of that kind."""
    shapes: tuple[tuple[int, ...], ...] = ()
    dynamic: bool = False
    """Whether the last dimension is dynamic. Its size at run time is then the last size of the first shape."""
    is_fallback: bool = False
    """Whether the family is skipped for a rule that has already applied in a family of scalars."""
    numbers: tuple[float, ...] = ()
    """Further values to try for attributes."""

    def types(self) -> list[Type]:
        scalars = [parse_type(name) for name in self.elements.split()]
        if not self.container:
            return scalars
        make = vector_type if self.container == "vector" else tensor_type
        shapes = [(*shape[:-1], DYNAMIC) if self.dynamic else shape for shape in self.shapes]
        shaped = [make(shape, element) for shape in shapes for element in scalars]
        return [*shaped, *scalars]

    def shape_of(self, type: Type) -> tuple[int, ...]:
        """The shape that a value of this type has at run time."""
        return tuple(self.shapes[0][-1] if size == DYNAMIC else size for size in type.shape)

    def __str__(self) -> str:
        elements = self.elements.replace(" ", ",") + f" with attributes {self.numbers}" * bool(self.numbers)
        if not self.container:
            return elements
        shapes = [
            [*map(str, shape[:-1]), f"?={shape[-1]}"] if self.dynamic else map(str, shape) for shape in self.shapes
        ]
        return f"{self.container}<{','.join('x'.join(shape) or '0-D' for shape in shapes)} of {elements}>"


FAMILIES = (
    Family("i1 i2 i3 i5"),
    Family("i4 i8 i16"),
    Family("i32 i64"),
    Family("i3 i7 index"),
    Family("i65 index"),
    Family("i1 i3 f16 f32", is_fallback=True),
    Family("i1 i3", "vector", ((3,),)),
    Family("i4", "tensor", ((3,),), dynamic=True),
    Family("i2 i4", "vector", ((), (1,), (2,), (4,)), is_fallback=True),
    Family("i3 i8", "vector", ((2,), (2, 2)), is_fallback=True),
    Family("i5", "vector", ((3,), (6,), (2, 3), (3, 2)), is_fallback=True),
    Family("index", "vector", ((3,),), is_fallback=True),
    Family("i3", "tensor", ((3,),), is_fallback=True),
    Family("i8", "tensor", ((1,), (4,), (2, 3)), is_fallback=True),
    Family("i2 i3", "tensor", ((5,),), is_fallback=True),
    Family("index", "tensor", ((3,),), is_fallback=True),
    Family("i2 f16", "tensor", ((2,),), is_fallback=True),
)
SPARE_FAMILIES = (
    Family("f8E5M2 f16 f32"),
    Family("i16 i32 f16 f32"),
    Family("f16 f32 f64"),
    Family("i16 bf16 f32"),
    Family("i3 i128"),
    Family("ui3 si3 ui8", "tensor", ((2,),)),
    Family("i3", "vector", ((2,), (2, 2), (2, 1, 2))),
    Family("i3", "tensor", ((), (0,), (2,), (2, 1, 2))),
    Family("i3 index", "tensor", ((2, 3),), dynamic=True),
    Family("i2 f16", "vector", ((2,),)),
)
"""Tried only on a rule with a branch that the other families do not reach."""
TRANSFER_FAMILIES = (
    Family("i1 i2 i3"),
    Family("i4"),
    Family("i8"),
    Family("i3 index"),
    Family("i2", "vector", ((1,), (2,))),
    Family("i3", "vector", ((1,), (2,), (2, 2))),
    Family("i3", "tensor", ((3,),)),
    Family("index", "vector", ((3,),)),
)


class Bounds(NamedTuple):
    """The types and limits of a proof. The limits count steps, not time, so a verdict is the same on every machine."""

    families: tuple[Family, ...] = FAMILIES
    transfer_families: tuple[Family, ...] = TRANSFER_FAMILIES
    cases: int = 2500
    """The most programs and paths to try for one rule and family. Larger patterns are left out after that."""
    work: int = 10_000
    """After this much work on a rule that is proved for some family, no other family is begun. 2,000 is about 1 s."""
    effort: int = 3_000_000
    """z3's resource limit for one query."""


DEFAULT_BOUNDS = Bounds()
