"""Transfers: loads and stores that may permute dimensions and run past the end."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

from rewright.define import (
    ArrayAttr,
    Attr,
    Evaluator,
    Lanes,
    Name,
    OnlyOnBuffers,
    Operand,
    Parser,
    Printer,
    Reads,
    Result,
    Writes,
    optional,
    require_types,
    variadic,
)
from rewright.define.constraints import any_vector, ranked_tensor
from rewright.dialects._indexing import ranked_tensor_or_memref
from rewright.dialects._shapes import verify_indices
from rewright.dialects.vector.addresses import Addresses
from rewright.dialects.vector.masks import Maskable
from rewright.dialects.vector.types import mask_with_dimensions, pick_axes, require_type
from rewright.ir import (
    AffineMap,
    Attribute,
    Invalid,
    Type,
    Value,
    affine_constant,
    affine_dim,
    affine_map,
    attribute,
    i1,
    index,
    vector_type,
)


def _last_dimensions(rank: int, count: int) -> AffineMap:
    return affine_map(rank, 0, [affine_dim(axis) for axis in range(max(rank - count, 0), rank)])


def _mask_axes(map: AffineMap) -> list[int]:
    """A mask has the vector's dimensions in the order of the base, and none for those that are broadcast."""
    return [map.results.index(affine_dim(axis)) for axis in range(map.dims) if affine_dim(axis) in map.results]


def _mask_type(vector: Type, map: AffineMap) -> Type:
    axes = _mask_axes(map)
    return pick_axes(vector, axes).with_element(i1) if axes else vector_type([1], i1)


def _parse_place(p: Parser) -> tuple[Name, tuple[Name, ...]]:
    base = p.operand()
    p.expect("[")
    indices = p.operands()
    p.expect("]")
    return base, indices


def _parse_rest(p: Parser, base_at: int) -> tuple[Value | None, dict[str, Attribute], Type, Type]:
    """The mask, the attributes with what was left out filled in, and the types of the base and the vector."""
    mask = p.operand() if p.accept(",") else None
    attributes = dict(p.attributes().value)
    p.expect(":")
    types = p.types()
    if len(types) != 2 or not ranked_tensor_or_memref(types[base_at]) or not types[1 - base_at].is_vector:
        p.fail("expected the types of a ranked tensor or memref and of a vector")
    base, vector = types[base_at], types[1 - base_at]
    if "permutation_map" not in attributes:
        rank = vector.rank - base.element.rank
        if rank > base.rank:
            p.fail(f"expected a permutation_map, since {vector} has more dimensions than {base}")
        attributes["permutation_map"] = _last_dimensions(base.rank, rank)
    map = attributes["permutation_map"]
    if not isinstance(map, AffineMap) or (mask is not None and len(map.results) != vector.rank):
        p.fail(f"expected a permutation_map with a result for each dimension of {vector}")
    if "in_bounds" not in attributes:
        attributes["in_bounds"] = attribute([False for _ in map.results])
    return None if mask is None else p.resolve(mask, _mask_type(vector, map)), attributes, base, vector


class Transfer(OnlyOnBuffers, Maskable):
    """`permutation_map` gives the dimension of the base that each of the vector's runs along.

    Lanes past the end of the base are left out, unless `in_bounds` promises that there are none.
    """

    base: Operand
    indices: Any
    mask: Any
    permutation_map = Attr("affine_map")
    in_bounds = ArrayAttr()

    @property
    def moved_type(self) -> Type:
        """The type of the vector."""
        raise NotImplementedError

    def mask_type(self) -> Type:
        return _mask_type(self.moved_type, self.permutation_map)

    def print_rest(self, p: Printer) -> None:
        if self.mask is not None:
            p.write(", ", self.mask)
        map = self.permutation_map
        implied = [] if any(flag.value for flag in self.in_bounds) else ["in_bounds"]
        if map == _last_dimensions(map.dims, len(map.results)):
            implied.append("permutation_map")
        p.attributes(self, implied)

    def verify(self) -> None:
        base, vector, map = self.base.type, self.moved_type, self.permutation_map
        verify_indices(base, self.indices)
        element, rank = base.element, vector.rank - base.element.rank
        element_bits = element.width * (element.shape[-1] if element.rank else 1)
        if not element_bits or (vector.width * (vector.shape[-1] if vector.rank else 1)) % element_bits:
            raise Invalid(f"needs the last dimension of {vector} to hold a whole number of {element}")
        if map.symbols or map.dims != base.rank or len(map.results) != rank:
            raise Invalid(f"needs a permutation_map from {base.rank} dimensions to {rank}, but has {map}")
        used = [expr for expr in map.results if expr != affine_constant(0)]
        if any(expr.kind != "dim" for expr in used) or len(set(used)) != len(used):
            raise Invalid(f"needs a permutation_map of distinct dimensions and zeros, but has {map}")
        if len(self.in_bounds) != rank or any(flag.type != i1 for flag in self.in_bounds):
            raise Invalid(f"needs {rank} booleans for in_bounds")
        if self.mask is not None:
            if element.is_vector:
                raise Invalid("takes no mask where the elements are vectors")
            require_type(self.mask.type, self.mask_type(), "the mask")

    def over_result(self, mask: Lanes) -> Lanes:
        axes, shape = _mask_axes(self.permutation_map), self.moved_type.shape
        ordered = mask.transpose([axes.index(axis) for axis in sorted(axes)]) if axes else mask
        return ordered.reshape([size if axis in axes else 1 for axis, size in enumerate(shape)])

    def addresses(self, base: Any, indices: Sequence[Lanes], mask: Lanes | None, run: Evaluator) -> Addresses:
        if self.base.type.element != self.moved_type.element:
            run.unsupported("changes the element type")
        mask = self.active(run, mask)
        places = Addresses(self.moved_type.shape, indices, None if mask is None else self.over_result(mask), run)
        for along, expr in enumerate(self.permutation_map.results):
            if expr.kind == "dim":
                places.advance(expr.value, along)
                if not self.in_bounds[along].value:
                    places.active &= places.coordinates[expr.value] < base.shape[expr.value]
        return places


class TransferRead(Transfer, Reads, name="vector.transfer_read"):
    """A vector from a tensor or buffer, with `padding` in the lanes that are left out."""

    base = Operand(ranked_tensor_or_memref)
    indices = variadic(Operand(index))
    padding = Operand()
    mask = optional(Operand(mask_with_dimensions))
    vector = Result(any_vector)
    takes_passthru = True

    def read_buffers(self) -> Sequence[Value]:
        return (self.base,)

    @property
    def moved_type(self) -> Type:
        return self.type

    @classmethod
    def parse(cls, p: Parser) -> Self:
        name, indices = _parse_place(p)
        p.expect(",")
        padding = p.operand()
        mask, attributes, base, vector = _parse_rest(p, 0)
        return cls(
            base=p.resolve(name, base),
            indices=p.resolve_all(indices, index),
            padding=p.resolve(padding, base.element),
            mask=mask,
            type=vector,
            attributes=attributes,
        )

    def print(self, p: Printer) -> None:
        p.write(" ", self.base, "[", self.indices, "], ", self.padding)
        self.print_rest(p)
        p.write(" : ", self.base.type, ", ", self.type)

    def verify(self) -> None:
        require_type(self.padding.type, self.base.type.element, "the padding")

    def meaning(
        self, base: Any, indices: Sequence[Lanes], padding: Lanes, mask: Lanes | None, *, run: Evaluator
    ) -> Lanes:
        return self.addresses(base, indices, mask, run).read(base, padding)


class TransferWrite(Transfer, Writes, name="vector.transfer_write"):
    """Writes a vector to a buffer, or gives a tensor that has it."""

    value_to_store = Operand(any_vector)
    base = Operand(ranked_tensor_or_memref)
    indices = variadic(Operand(index))
    mask = optional(Operand(mask_with_dimensions))
    written = optional(Result(ranked_tensor))

    def result_types(self) -> Sequence[Type]:
        return [self.base.type] if self.base.type.is_tensor else []

    def written_buffers(self) -> Sequence[Value]:
        return (self.base,)

    @property
    def moved_type(self) -> Type:
        return self.value_to_store.type

    @classmethod
    def parse(cls, p: Parser) -> Self:
        value = p.operand()
        p.expect(",")
        name, indices = _parse_place(p)
        mask, attributes, base, vector = _parse_rest(p, 1)
        return cls(
            value_to_store=p.resolve(value, vector),
            base=p.resolve(name, base),
            indices=p.resolve_all(indices, index),
            mask=mask,
            type=[base] if base.is_tensor else [],
            attributes=attributes,
        )

    def print(self, p: Printer) -> None:
        p.write(" ", self.value_to_store, ", ", self.base, "[", self.indices, "]")
        self.print_rest(p)
        p.write(" : ", self.moved_type, ", ", self.base.type)

    def verify(self) -> None:
        if affine_constant(0) in self.permutation_map.results:
            raise Invalid("cannot write a dimension that is broadcast")
        require_types(self.results, self.result_types(), "its results")

    def meaning(
        self, value: Lanes, base: Any, indices: Sequence[Lanes], mask: Lanes | None, *, run: Evaluator
    ) -> Lanes | None:
        return self.addresses(base, indices, mask, run).write(base, value)
