"""Attributes and types. They are immutable, belong to no module, and compare in constant time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Final

from rewright import _core
from rewright.ir.primitive import primitive

if TYPE_CHECKING:
    from numpy.typing import NDArray

DYNAMIC: Final = -(2**63)
"""A dimension, offset or stride that is known only at run time."""


@_core.bind
class Attribute(_core.Interned):
    """An MLIR attribute, which is immutable. `str()` gives its text.

    A string attribute, or one that consists of a single case of an enum, compares equal to that string.
    """

    __slots__ = ()

    @property
    @primitive
    def kind(self) -> str:
        """Which builtin attribute or type this is.

        Attributes: unit, integer, float, string, array, dictionary, symbol, dense_array, dense,
        dense_strings, dense_resource, sparse, strided, distinct, affine_map, affine_set, location.
        Types: integer_type, index_type, float_type, none_type, complex_type, tuple_type,
        function_type, vector_type, tensor_type, memref_type. Both: dialect, opaque (unknown dialect).
        Affine expressions: dim, symbol_ref, constant, add, mul, mod, floordiv, ceildiv.
        """

    @property
    @primitive
    def type(self) -> Type | None:
        """The type of a number, or of dense or sparse elements; a dense array's element type."""

    @property
    @primitive
    def value(self) -> Any:
        """The content as a Python value.

        A number, bool (for i1) or str; a tuple of attributes (array, a dialect's parameters), of
        numbers (dense_array), of names (symbol, an enum's cases) or of types (tuple_type); a dict
        (dictionary); an affine leaf's position or constant; the text of an opaque attribute.
        """

    @property
    @primitive
    def splat(self) -> Any:
        """The one number in a scalar or in equal dense elements, or else None.

        Integers are read as signed, so `true` is -1, unless their type is unsigned.
        """

    @property
    @primitive
    def elements(self) -> tuple[Any, ...] | None:
        """Dense or resource elements as numbers, row-major. None if unreadable or over 2**20."""

    @primitive
    def gather(self, type: Type, indices: Sequence[int]) -> Attribute | None:
        """The elements at row-major `indices`, bit for bit, as dense elements or one scalar of `type`."""

    @primitive
    def reshape(self, type: Type) -> Attribute | None:
        """The same elements, or the same splat, under another shape. Nothing is copied."""

    def to_numpy(self) -> NDArray[Any]:
        """A number or dense elements as an array. A splat is a read-only broadcast of one element."""
        from rewright.ir.arrays import to_numpy

        return to_numpy(self)

    def __repr__(self) -> str:
        text = str(self)
        return f"<{type(self).__name__} {text if len(text) <= 100 else text[:100] + '...'}>"


@_core.bind
class Type(Attribute):
    """The type of a value. A type can stand wherever an attribute can."""

    __slots__ = ()

    @property
    @primitive
    def is_integer(self) -> bool:
        """Whether this is `iN`, `siN` or `uiN`."""

    @property
    @primitive
    def is_signless(self) -> bool:
        """Whether this is `iN`."""

    @property
    @primitive
    def is_unsigned(self) -> bool:
        """Whether this is `uiN`."""

    @property
    @primitive
    def is_index(self) -> bool:
        """Whether this is `index`."""

    @property
    @primitive
    def is_float(self) -> bool:
        """Whether this is one of the float types."""

    @property
    @primitive
    def is_tensor(self) -> bool:
        """Whether this is a tensor, ranked or not."""

    @property
    @primitive
    def is_vector(self) -> bool:
        """Whether this is a vector."""

    @property
    @primitive
    def is_memref(self) -> bool:
        """Whether this is a memref, ranked or not."""

    @property
    @primitive
    def is_shaped(self) -> bool:
        """Whether this is a tensor, vector or memref."""

    @property
    @primitive
    def is_ranked(self) -> bool:
        """Whether this is shaped and has a rank."""

    @property
    @primitive
    def is_static(self) -> bool:
        """Whether this is ranked and has no dynamic or scalable dimension."""

    @property
    @primitive
    def width(self) -> int:
        """The bits in this type or its elements: 64 for index, and 0 if it is not a number."""

    @property
    @primitive
    def element(self) -> Type:
        """The element type of a shaped type. Any other type is its own."""

    @property
    @primitive
    def shape(self) -> tuple[int, ...]:
        """The dimensions, with `DYNAMIC` for `?`. Empty unless ranked."""

    @property
    @primitive
    def rank(self) -> int:
        """The length of `shape`."""

    @property
    @primitive
    def count(self) -> int | None:
        """The number of elements: 1 for a scalar, and None unless static."""

    @property
    @primitive
    def scalable(self) -> tuple[bool, ...]:
        """For each dimension, whether it is a scalable one of a vector."""

    @property
    @primitive
    def encoding(self) -> Attribute | None:
        """A tensor's encoding."""

    @property
    @primitive
    def layout(self) -> Attribute | None:
        """A memref's layout, or None for the identity."""

    @property
    @primitive
    def memory_space(self) -> Attribute | None:
        """A memref's memory space."""

    @property
    @primitive
    def inputs(self) -> tuple[Type, ...]:
        """A function type's arguments."""

    @property
    @primitive
    def results(self) -> tuple[Type, ...]:
        """A function type's results."""

    @property
    @primitive
    def part(self) -> Type:
        """The type of a complex type's two parts."""

    @primitive
    def with_element(self, element: Type) -> Type:
        """The same shape around another element type. A scalar gives `element`."""

    @primitive
    def with_shape(self, shape: Sequence[int]) -> Type:
        """The same kind of shaped type with other dimensions, none of them scalable."""


@_core.bind
class Strided(Attribute):
    """A memref layout: `strided<[4, 1], offset: ?>`."""

    __slots__ = ()

    @property
    @primitive
    def strides(self) -> tuple[int, ...]:
        """The step of each dimension, in elements."""

    @property
    @primitive
    def offset(self) -> int:
        """Where the first element lies."""


@primitive
def parse_attribute(text: str) -> Attribute:
    """Reads one attribute."""


@primitive
def number(value: float, type: Type) -> Attribute:
    """Makes a number of `type`, or a splat if the type is shaped. Integers wrap and floats round."""


@primitive
def dense(values: Sequence[float], type: Type) -> Attribute:
    """Makes a dense constant from numbers in row-major order."""


@primitive
def dense_array(values: Sequence[float], element: Type) -> Attribute:
    """Makes a dense array attribute, such as `array<i64: 1, 2>`."""


@primitive
def attribute(value: Attribute | float | str | Sequence[Any] | Mapping[str, Any]) -> Attribute:
    """A Python value as an attribute: bool as i1, int as i64, float as f64, and containers item by item."""


@primitive
def symbol_ref(*names: str) -> Attribute:
    """Makes a reference to a symbol, such as `@a::@b`."""


@primitive
def call_site(callee: Attribute, caller: Attribute) -> Attribute:
    """The location of inlined code, from its own and that of the call. Past 1,000 calls deep it is the call's."""


@primitive
def strided(strides: Sequence[int], offset: int = 0) -> Strided:
    """Makes a strided layout for a memref."""


def from_numpy(array: NDArray[Any], type: Type | None = None) -> Attribute:
    """An array as dense elements, or a scalar, of `type`: by default a tensor of its own shape and dtype."""
    from rewright.ir.arrays import from_numpy

    return from_numpy(array, type)


unit: Final = parse_attribute("unit")
"""The attribute that has no value, and matters only by being present."""
