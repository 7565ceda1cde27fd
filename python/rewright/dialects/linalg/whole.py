"""Ops on whole tensors that have no body: packing, softmax and the Winograd transforms."""

from __future__ import annotations

from collections.abc import Sequence
from types import MappingProxyType
from typing import Any, ClassVar

from rewright.define import (
    Evaluator,
    IntAttr,
    IntEnumAttr,
    IntsAttr,
    Lanes,
    OnlyOnBuffers,
    Operand,
    Pure,
    Reads,
    Result,
    TypeVariable,
    Writes,
    optional,
    variadic,
)
from rewright.define.constraints import any_shaped, compatible_shapes, ranked_tensor
from rewright.define.directives import MixedList
from rewright.dialects._indexing import ranked_tensor_or_memref
from rewright.dialects._shapes import verify_same_element
from rewright.dialects.linalg.structured import DestinationStyle, contents_of
from rewright.ir import DYNAMIC, Invalid, Type, Value, i32, index

Destination = TypeVariable(ranked_tensor)

_TILES = (
    "(`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos"
    " `inner_tiles` `=` custom<MixedList>($inner_tiles, $static_inner_tiles)"
    " `into` $dest attr-dict `:` type($source) `->` type($dest)"
)
_INS_OUTS = "`ins` `(` $input `:` type($input) `)` `outs` `(` $output `:` type($output) `)`"


def _require_compatible(type: Type, shape: Sequence[int]) -> None:
    if not compatible_shapes(type.shape, shape):
        raise Invalid(f"needs an operand of type {type.with_shape(shape)}, but has {type}")


class Relayout(Pure):
    """Relates a plain tensor to a packed one, whose last dimensions run within tiles of the plain one's."""

    source = Operand(ranked_tensor)
    dest = Operand(Destination)
    outer_dims_perm = optional(IntsAttr())
    inner_dims_pos = IntsAttr()
    inner_tiles: Any
    static_inner_tiles = IntsAttr()
    result = Result(Destination)
    directives = (MixedList,)

    def outer_order(self, rank: int) -> Sequence[int]:
        return self.outer_dims_perm or list(range(rank))

    def packed_shape(self, plain: Sequence[int], tiles: Sequence[int]) -> list[int]:
        outer = list(plain)
        for axis, tile in zip(self.inner_dims_pos, tiles):
            outer[axis] = DYNAMIC if DYNAMIC in (tile, plain[axis]) else -(-plain[axis] // tile)
        return [*[outer[axis] for axis in self.outer_order(len(plain))], *tiles]

    def verify_layout(self, plain: Type, packed: Type) -> None:
        axes, tiles = self.inner_dims_pos, self.static_inner_tiles
        if tiles.count(DYNAMIC) != len(self.inner_tiles):
            raise Invalid(f"has {len(self.inner_tiles)} values for {tiles.count(DYNAMIC)} dynamic tile sizes")
        if len(set(axes)) != len(axes) or not all(0 <= axis < plain.rank for axis in axes):
            raise Invalid(f"needs distinct dimensions of {plain} in inner_dims_pos")
        if len(tiles) != len(axes) or any(tile != DYNAMIC and tile < 1 for tile in tiles):
            raise Invalid("needs a positive tile size for each entry of inner_dims_pos")
        if sorted(self.outer_order(plain.rank)) != list(range(plain.rank)):
            raise Invalid(f"needs a permutation of {plain.rank} dimensions in outer_dims_perm")
        _require_compatible(packed, self.packed_shape(plain.shape, tiles))
        if packed.shape[plain.rank :] != tiles:
            raise Invalid(f"needs the tile sizes as the last dimensions of {packed}")

    def places(self, plain: Lanes, packed: Lanes, sizes: Sequence[Lanes], run: Evaluator) -> tuple[Any, Any]:
        """Which packed elements are no padding, and the position of each of those in the plain tensor."""
        import numpy as np

        dynamic, rank = iter(sizes), len(plain.shape)
        tiles = [next(dynamic).to_int() if tile == DYNAMIC else tile for tile in self.static_inner_tiles]
        if min(tiles, default=1) < 1 or tuple(self.packed_shape(plain.shape, tiles)) != packed.shape:
            run.undefined(f"cannot pack shape {plain.shape} into {packed.shape} with tiles {tiles}")
        if plain.type != packed.type:
            run.undefined("changes the element type")
        grids = np.indices(packed.shape)
        at = dict(zip(self.outer_order(rank), grids))
        for axis, tile, within in zip(self.inner_dims_pos, tiles, grids[rank:]):
            at[axis] = at[axis] * tile + within
        inside = np.ones(packed.shape, bool)
        for axis in self.inner_dims_pos:
            inside &= at[axis] < plain.shape[axis]
        return inside, tuple(at[axis][inside] for axis in range(rank))


class Pack(Relayout, name="linalg.pack"):
    """Cuts a tensor into tiles, and fills those that are not whole with `padding_value`."""

    padding_value = optional(Operand())
    inner_tiles = variadic(Operand(index))
    syntax = f"$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)? {_TILES}"

    def result_name(self) -> str:
        return "pack"

    def verify(self) -> None:
        source, padding = self.source.type, self.padding_value
        self.verify_layout(source, self.type)
        if padding is not None and padding.type != source.element:
            raise Invalid(f"cannot pad {source} with a value of type {padding.type}")
        for axis, tile in zip(self.inner_dims_pos, self.static_inner_tiles):
            size = source.shape[axis]
            divisor = self.type.shape[self.outer_order(source.rank).index(axis)] if tile == DYNAMIC else tile
            if padding is None and DYNAMIC not in (size, divisor) and divisor and size % divisor:
                raise Invalid(f"needs a padding_value, since its tiles do not divide dimension {axis}")

    def meaning(
        self, source: Lanes, dest: Lanes, padding: Lanes | None, sizes: Sequence[Lanes], *, run: Evaluator
    ) -> Lanes:
        inside, places = self.places(source, dest, sizes, run)
        if padding is None and not inside.all():
            run.undefined("has tiles that are not whole, and no padding_value")
        return (dest if padding is None else padding.broadcast_to(dest.shape)).updated(inside, source[places])


class UnPack(Relayout, name="linalg.unpack"):
    """Joins tiles, and drops their padding."""

    inner_tiles = variadic(Operand(index))
    syntax = f"$source {_TILES}"

    def result_name(self) -> str:
        return "unpack"

    def verify(self) -> None:
        self.verify_layout(self.type, self.source.type)

    def meaning(self, source: Lanes, dest: Lanes, sizes: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        inside, places = self.places(dest, source, sizes, run)
        return dest.updated(places, source[inside]) if places else source


class Softmax(DestinationStyle, Reads, Writes, OnlyOnBuffers, name="linalg.softmax"):
    """Exponentials that are scaled to sum to 1 along a dimension."""

    input = Operand(any_shaped)
    output = Operand(ranked_tensor_or_memref)
    dimension = IntAttr()
    results = variadic(Result(ranked_tensor))
    syntax = f"attr-dict `dimension` `(` $dimension `)` {_INS_OUTS} (`->` type($results)^)?"

    def read_buffers(self) -> Sequence[Value]:
        return (self.input,)

    def written_buffers(self) -> Sequence[Value]:
        return (self.output,)

    def verify(self) -> None:
        input = self.input.type
        verify_same_element(input, self.output.type)
        _require_compatible(self.output.type, input.shape)
        if not 0 <= self.dimension < input.rank:
            raise Invalid(f"has dimension {self.dimension}, which {input} lacks")

    def meaning(self, input: Any, output: Any, *, run: Evaluator) -> list[Lanes]:
        x, axis = contents_of(input), self.dimension
        if not x.type.is_float or x.shape != output.shape:
            run.undefined("needs floats, and one shape for its input and output")
        if x.shape[axis]:
            kept = [1 if position == axis else size for position, size in enumerate(x.shape)]
            x = (x - x.reduce(lambda a, b: a.lt(b).select(b, a), axis).reshape(kept)).apply("exp")
            x = x / x.reduce(lambda a, b: a + b, axis).reshape(kept)
        return self.deliver([output], [x])


_WINOGRAD_SIZES = MappingProxyType({"F_2_3": (2, 3), "F_4_3": (4, 3), "F_2_5": (2, 5)})


class Winograd(Pure):
    """A step of the convolution that gives m outputs of a filter of size r from a tile of m + r - 1 inputs."""

    input = Operand(ranked_tensor)
    output = Operand(Destination)
    fmr = IntEnumAttr(tuple(_WINOGRAD_SIZES), i32)
    result = Result(Destination)
    syntax = f"attr-dict `fmr` `(` $fmr `)` {_INS_OUTS} `->` type($result)"

    ranks: ClassVar[tuple[int, int]]

    def output_shape(self, shape: Sequence[int], m: int, r: int) -> Sequence[int]:
        raise NotImplementedError

    def verify(self) -> None:
        input = self.input.type
        verify_same_element(input, self.type)
        if (input.rank, self.type.rank) != self.ranks:
            raise Invalid(f"needs an input of rank {self.ranks[0]} and an output of rank {self.ranks[1]}")
        _require_compatible(self.type, self.output_shape(input.shape, *_WINOGRAD_SIZES[self.fmr]))


class WinogradFilterTransform(Winograd, name="linalg.winograd_filter_transform"):
    """Takes an FHWC filter into the Winograd domain."""

    ranks = (4, 4)

    def output_shape(self, shape: Sequence[int], m: int, r: int) -> Sequence[int]:
        window = shape[1:3]
        if r not in window or any(size not in (1, r) for size in window):
            raise Invalid(f"needs a filter of {r}x{r}, {r}x1 or 1x{r}")
        return [*[1 if size == 1 else m + r - 1 for size in window], shape[3], shape[0]]


class WinogradInputTransform(Winograd, name="linalg.winograd_input_transform"):
    """Takes the tiles of an NHWC image into the Winograd domain."""

    ranks = (4, 6)

    def output_shape(self, shape: Sequence[int], m: int, r: int) -> Sequence[int]:
        tile, counts = [], []
        for size, given in zip(shape[1:3], self.type.shape):
            tile.append(1 if given == 1 and size != DYNAMIC else m + r - 1)
            counts.append(size if given == 1 or size == DYNAMIC else max(size - r + 1, 0) // m)
        return [*tile, *counts, shape[0], shape[3]]


class WinogradOutputTransform(Winograd, name="linalg.winograd_output_transform"):
    """Takes tiles from the Winograd domain back to an NHWF image."""

    ranks = (6, 4)

    def output_shape(self, shape: Sequence[int], m: int, r: int) -> Sequence[int]:
        sizes = []
        for tile, count in zip(shape[:2], shape[2:4]):
            if DYNAMIC not in (tile, count) and tile not in (1, m + r - 1):
                raise Invalid(f"needs tiles of size {m + r - 1} or 1, but has {tile}")
            sizes.append(DYNAMIC if DYNAMIC in (tile, count) else count if tile == 1 else count * m)
        return [shape[4], *sizes, shape[5]]
