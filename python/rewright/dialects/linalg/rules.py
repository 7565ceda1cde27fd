"""Canonical rules: structured ops that only copy, and movements of what is the same everywhere.

An op computes what its body says, as in MLIR, and the generic form can give a named op any body.
"""

from __future__ import annotations

from rewright.define.directives import join_mixed
from rewright.dialects._indexing import lists_distinct_loops
from rewright.dialects.linalg.by_dimension import Broadcast, Movement, Transpose
from rewright.dialects.linalg.named import Fill, fill
from rewright.dialects.linalg.structured import Index, Structured
from rewright.dialects.linalg.whole import Pack, Relayout, UnPack
from rewright.ir import DYNAMIC, Value, index, number, op_class
from rewright.staging import Replacement, require, rule


@rule(canonical=True)
def drop_copy(op: Structured) -> Replacement:
    """An op that yields each input's element in its own place gives those inputs."""
    require(op.results)
    block = op.body.entry
    require(block.first == block.last)
    yielded, operands = block.terminator.operands, op.operands
    first = len(operands) - len(yielded)
    require(all(value in block.arguments[:first] for value in yielded))
    sources = [operands[value.index] for value in yielded]
    require([source.type for source in sources] == [result.type for result in op.results])
    maps = op.maps()
    for position, value in enumerate(yielded):
        map = maps[value.index]
        require(map == maps[first + position] and lists_distinct_loops(map) and len(map.results) == map.dims)
    return sources


@rule(canonical=True)
def move_fill(op: Movement) -> Replacement:
    """A transposition or broadcast of a filled tensor is a filled tensor."""
    inner = op.input.match(Fill)
    require(op.only_copies() and inner.only_copies())
    return fill(inner.inputs[0], op.init)


@rule(canonical=True)
def refill(op: Fill) -> Replacement:
    """fill(a, fill(b, t)) = fill(a, t)"""
    inner = op.outputs[0].op
    require(isinstance(inner, Fill) and op.only_copies())
    op.set_operand(1, inner.outputs[0])
    return None


@rule(canonical=True)
def merge_tensor_transposes(op: Transpose) -> Replacement:
    """transpose(transpose(x, p), q) = transpose(x, p[q])"""
    inner = op.input.match(Transpose)
    require(op.only_copies() and inner.only_copies())
    return Transpose(inner.input, op.init, [inner.permutation[axis] for axis in op.permutation]).complete()


@rule(canonical=True)
def merge_tensor_broadcasts(op: Broadcast) -> Replacement:
    """broadcast(broadcast(x)) = broadcast(x)"""
    inner = op.input.match(Broadcast)
    require(op.only_copies() and inner.only_copies())
    kept = [axis for axis in range(op.init.type.rank) if axis not in op.dimensions]
    return Broadcast(
        inner.input, op.init, sorted([*op.dimensions, *[kept[axis] for axis in inner.dimensions]])
    ).complete()


@rule(canonical=True)
def undo_pack(op: UnPack) -> Replacement:
    """unpack(pack(x)) = x, where both have one layout and the shape is static"""
    inner = op.source.match(Pack)
    rank = op.type.rank
    require(inner.source.type == op.type and op.type.is_static and inner.inner_dims_pos == op.inner_dims_pos)
    require(list(inner.outer_order(rank)) == list(op.outer_order(rank)) and inner.inner_tiles == op.inner_tiles)
    return inner.source


@rule(canonical=True)
def only_iteration(op: Index) -> Replacement:
    """The counter of a loop that runs once is 0."""
    require(op.limit() == 1)
    return op_class("arith.constant")(number(0, index))


def _is_impossible_tile(op: Relayout, axis: int, tile: int) -> bool:
    size = op.source.type.shape[axis]
    return tile <= 0 or (isinstance(op, Pack) and op.padding_value is None and size != DYNAMIC and size % tile != 0)


@rule(canonical=True, repairs=True)
def poison_impossible_tiles(op: Relayout) -> Replacement:
    """A tile size that cannot fit is undefined behaviour, and MLIR refuses it as a constant, so it is poison."""
    require(any(tile.splat is not None for tile in op.inner_tiles))
    op.inner_tiles = [
        op_class("ub.poison")(type=index)
        if tile.splat is not None and _is_impossible_tile(op, axis, tile.splat)
        else tile
        for axis, tile in zip(op.inner_dims_pos, join_mixed(op.inner_tiles, op.static_inner_tiles))
        if isinstance(tile, Value)
    ]
    return None
