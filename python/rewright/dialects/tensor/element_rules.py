"""Folds of elements and sizes."""

from __future__ import annotations

import math

from rewright.define.directives import join_mixed, split_mixed
from rewright.dialects import arith
from rewright.dialects._chains import require_short_chain
from rewright.dialects._shapes import inline_constants
from rewright.dialects.tensor.elements import Dim, Empty, Extract, FromElements, Generate, Insert, Rank, Sized, Splat
from rewright.dialects.tensor.reshape_rules import before_cast, cast_to
from rewright.dialects.tensor.reshapes import Cast, CollapseShape, ExpandShape, Reshape
from rewright.dialects.tensor.shapes import refines, row_major
from rewright.dialects.tensor.slices import ExtractSlice, InsertSlice
from rewright.ir import DYNAMIC, Op, Type, Value, before, dense, index
from rewright.staging import Replacement, require, rule

_LARGEST_EDITED_CONSTANT = 256
"""Each insertion into a constant copies it, so a run of them is folded only where that stays cheap."""
_LONGEST_MOVED_BODY = 64
_LONGEST_REPEATED_BODY = 16
_FARTHEST_SIZE = 256


def _is_number(type: Type) -> bool:
    return type.is_integer or type.is_index or type.is_float


def _exact_number(value: Value) -> float:
    """A guard: a scalar constant as a Python number that has all its bits."""
    number: float = value.constant()
    require(_is_number(value.type))
    require(not value.type.is_float or (value.type.width <= 64 and not math.isnan(number)))
    return number


@rule(canonical=True, benefit=2)
def extract_from_constant(op: Extract) -> Replacement:
    """constant[i] = that element, at any index if all are equal"""
    elements = op.tensor.literal
    if elements is None or not _is_number(op.type) or (op.type.is_integer and not op.type.is_signless):
        return None
    position = 0 if elements.splat is not None else row_major(op.indices, op.tensor.type.shape)
    element = None if position is None else elements.gather(op.type, [position])
    return None if element is None else arith.Constant(element)


@rule(canonical=True)
def extract_from_splat(op: Extract) -> Replacement:
    """splat(x)[i] = x"""
    return op.tensor.match(Splat).input


@rule(canonical=True)
def extract_from_elements(op: Extract) -> Replacement:
    """from_elements(xs)[i] = xs[i]"""
    source = op.tensor.match(FromElements)
    position = row_major(op.indices, source.type.shape)
    return None if position is None else source.operands[position]


@rule(canonical=True)
def extract_inserted(op: Extract) -> Replacement:
    """insert(x, t, i)[i] = x"""
    insertion = op.tensor.match(Insert)
    require(insertion.indices == op.indices)
    return insertion.scalar


@rule(canonical=True)
def extract_through_cast(op: Extract) -> Replacement:
    """cast(t)[i] = t[i]"""
    source = op.tensor.match(Cast).source
    require(source.type.is_ranked)
    require_short_chain(op, (Cast, arith.IndexCast))
    return Extract(source, op.indices)


@rule(canonical=True)
def extract_through_index_cast(op: Extract) -> Replacement:
    """index_cast(t)[i] = index_cast(t[i])"""
    source = op.tensor.match(arith.IndexCast).operand
    require_short_chain(op, (Cast, arith.IndexCast))
    return arith.IndexCast(Extract(source, op.indices), type=op.type)


def _is_cheap_to_repeat(op: Generate) -> bool:
    """Whether its body is short, and would not bring in copies of other bodies."""
    inner = op.body.entry.first
    for _ in range(_LONGEST_REPEATED_BODY):
        if (
            inner is None
            or inner.regions
            or (isinstance(inner, Extract) and isinstance(inner.tensor.op, Generate | Cast))
        ):
            break
        inner = inner.next
    return inner is None


@rule(canonical=True)
def extract_generated(op: Extract) -> Replacement:
    """generate(f)[i] = f(i)"""
    source = op.tensor.match(Generate)
    require(len(source.walk()) <= _LONGEST_MOVED_BODY if op.tensor.has_one_use else _is_cheap_to_repeat(source))
    require(source.is_pure)
    mapping = dict(zip(source.body.arguments, op.indices))
    for inner in source.body.entry.ops[:-1]:
        inner.clone(mapping)
    element = source.body.entry.terminator.operands[0]
    return mapping.get(element, element)


@rule(canonical=True, benefit=2)
def insert_into_equal_splat(op: Insert) -> Replacement:
    """insert(k, splat(k), i) = splat(k)"""
    op.dest.constant()
    elements, scalar = op.dest.literal, op.scalar.literal
    require(elements is not None and scalar is not None and elements.gather(op.scalar.type, [0]) == scalar)
    return op.dest


@rule(canonical=True)
def insert_into_constant(op: Insert) -> Replacement:
    """insert(k, constant, i) = a constant"""
    op.scalar.constant()
    literal, position = op.dest.literal, row_major(op.indices, op.type.shape)
    if literal is None or position is None or (op.type.count or 0) > _LARGEST_EDITED_CONSTANT:
        return None
    elements = list(literal.elements or ())
    require(elements and all(element == element for element in elements))
    elements[position] = _exact_number(op.scalar)
    return arith.Constant(dense(elements, op.type))


@rule(canonical=True)
def insert_extracted(op: Insert) -> Replacement:
    """insert(t[i], t, i) = t"""
    extraction = op.scalar.match(Extract)
    require(extraction.tensor == op.dest and extraction.indices == op.indices)
    return op.dest


@rule(canonical=True)
def insert_over_insertion(op: Insert) -> Replacement:
    """insert(y, insert(x, t, i), i) = insert(y, t, i)"""
    earlier = op.dest.match(Insert)
    require(earlier.indices == op.indices)
    return Insert(op.scalar, earlier.dest, op.indices)


@rule(canonical=True)
def insert_before_cast(op: Insert) -> Replacement:
    """insert(x, cast(t), i) = cast(insert(x, t, i)), if the cast forgets sizes"""
    dest = before_cast(op.dest.match(Cast).result)
    require(dest != op.dest)
    return cast_to(Insert(op.scalar, dest, op.indices).result, op.type)


@rule(canonical=True)
def constant_elements(op: FromElements) -> Replacement:
    """from_elements(constants) = a constant"""
    require(op.elements)
    return arith.Constant(dense([_exact_number(element) for element in op.elements], op.type))


@rule(canonical=True, benefit=2)
def constant_splat(op: Splat) -> Replacement:
    """splat(constant) = a constant"""
    op.input.constant()
    require(op.type.is_static)
    return arith.constant(_exact_number(op.input), op.type)


def _resized(op: Sized, sizes: list[Value | int]) -> Op:
    extents, shape = split_mixed(sizes)
    resized = op.rebuild([op.input, *extents] if isinstance(op, Splat) else extents, op.type.with_shape(shape))
    if isinstance(op, Generate):
        resized.regions[0].take_blocks(op.body)
    return resized


@rule(canonical=True)
def constant_extents(op: Sized) -> Replacement:
    """empty(4) : tensor<?> = cast(empty() : tensor<4>), and likewise for splat and generate"""
    require(op.extents)
    sizes = join_mixed(op.extents, op.type.shape)
    known = inline_constants(sizes)
    require(known != sizes)
    return cast_to(_resized(op, known).result, op.type)


@rule(canonical=True)
def cast_of_empty(op: Cast) -> Replacement:
    """cast(empty(n) to tensor<4>) = empty() : tensor<4>"""
    source = op.source.match(Empty)
    require(refines(op.type, source.type))
    sizes = join_mixed(source.dynamic_sizes, source.type.shape)
    kept = [size for size, wanted in zip(sizes, op.type.shape) if wanted == DYNAMIC and isinstance(size, Value)]
    return Empty(kept, type=op.type)


@rule(canonical=True)
def known_rank(op: Rank) -> Replacement:
    """rank(t) = the rank of its type"""
    require(op.tensor.type.is_ranked)
    return arith.constant(op.tensor.type.rank, index)


def _size_operands(source: Op | None) -> tuple[Value, ...] | None:
    """The operand for each dynamic dimension of an op's result, if it has those."""
    if isinstance(source, Sized):
        return source.extents
    if isinstance(source, ExtractSlice):
        return source.sizes
    if isinstance(source, ExpandShape):
        sizes = zip(source.type.shape, source.static_output_shape)
        if all((size == DYNAMIC) == (given == DYNAMIC) for size, given in sizes):
            return source.output_shape
    return None


@rule(canonical=True, benefit=2)
def known_dimension(op: Dim) -> Replacement:
    """dim(t, k) = the size in its type, or the operand that gave it"""
    axis = op.index.constant()
    shape = op.source.type.shape
    require(0 <= axis < len(shape))
    if shape[axis] != DYNAMIC:
        return arith.constant(shape[axis], index)
    sizes = _size_operands(op.source.op)
    return None if sizes is None else sizes[shape[:axis].count(DYNAMIC)]


@rule(canonical=True)
def dimension_of_source(op: Dim) -> Replacement:
    """dim(cast(t), i) = dim(insert(x, t), i) = dim(t, i)"""
    tensor = op.source
    for _ in range(_FARTHEST_SIZE):
        source = tensor.op
        if isinstance(source, Insert | InsertSlice):
            tensor = source.dest
        elif isinstance(source, Cast) and source.source.type.rank > 0:
            tensor = source.source
            if not refines(source.type, tensor.type):
                break  # Its type may tell the size.
        else:
            break
    # Stopping short in a long chain, again and again, would take quadratic time.
    else:
        return None
    require(tensor != op.source)
    return Dim(tensor, op.index)


@rule(canonical=True)
def dimension_of_collapse(op: Dim) -> Replacement:
    """dim(collapse_shape(t), k) = dim(t, j), where j is all of group k"""
    source = op.source.match(CollapseShape)
    axis = op.index.constant()
    require(0 <= axis < source.type.rank and len(source.groups[axis]) == 1)
    return Dim(source.src, arith.constant(source.groups[axis][0], index))


@rule(canonical=True)
def dimension_of_reshape(op: Dim) -> Replacement:
    """dim(reshape(t, shape), i) = shape[i]"""
    reshape = op.source.match(Reshape)
    if reshape.block == op.block:
        return arith.to_index(Extract(reshape.shape, [op.index]).result)
    # In a loop, the size of a tensor from outside is an affine symbol, but an element of its shape is not.
    axis = op.index.constant()
    require(0 <= axis < reshape.shape.type.shape[0])
    with before(reshape):
        return arith.to_index(Extract(reshape.shape, [arith.constant(axis, index)]).result)
