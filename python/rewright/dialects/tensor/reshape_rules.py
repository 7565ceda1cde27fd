"""Folds of casts, reshapes and concatenations."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define.directives import join_mixed, split_mixed
from rewright.dialects import arith
from rewright.dialects._shapes import collapsed_shape, could_be_same_shape, fit_64_bits, inline_constants
from rewright.dialects.tensor.elements import Dim, FromElements, Splat
from rewright.dialects.tensor.reshapes import Bitcast, Cast, CollapseShape, Concat, ExpandShape, Regrouping, Reshape
from rewright.dialects.tensor.shapes import merge_shapes, refines
from rewright.ir import DYNAMIC, Attribute, Type, Value, attribute
from rewright.staging import Replacement, require, rule


def cast_to(value: Value, type: Type) -> Value:
    return value if value.type == type else Cast(value, type=type).result


def before_cast(value: Value) -> Value:
    """The tensor that a cast made this one from, if the cast only forgot sizes; or else this one."""
    cast = value.op
    return cast.source if isinstance(cast, Cast) and refines(cast.source.type, cast.type) else value


def _reassociation(groups: Sequence[Sequence[int]]) -> list[Attribute]:
    return [attribute(group) for group in groups]


def _composed(outer: Sequence[Sequence[int]], inner: Sequence[Sequence[int]]) -> list[list[int]]:
    """Groups of groups, as groups of their dimensions."""
    return [[axis for middle in group for axis in inner[middle]] for group in outer]


def _groups_between(expanded: Sequence[int], collapsed: Sequence[int]) -> list[list[int]] | None:
    """Groups that collapse one static shape into another, if there are any."""
    groups: list[list[int]] = []
    axis = 0
    for size in collapsed:
        group: list[int] = []
        product = 1
        while axis < len(expanded) and (product < size or not group):
            product *= expanded[axis]
            group.append(axis)
            axis += 1
        if product != size or not group:
            return None
        groups.append(group)
    if any(size != 1 for size in expanded[axis:]):
        return None
    if groups:
        groups[-1].extend(range(axis, len(expanded)))
    return groups


@rule(canonical=True, benefit=2)
def retype_to_itself(op: Cast | Bitcast | Regrouping) -> Replacement:
    """cast(t : T to T) = t, and likewise for bitcast, collapse_shape and expand_shape"""
    require(op.operands[0].type == op.type)
    return op.operands[0]


@rule(canonical=True)
def retype_twice(op: Cast | Bitcast) -> Replacement:
    """cast(cast(t)) = cast(t), if only the two ends say anything of the shape"""
    inner = op.source.match(type(op))
    first, middle, last = inner.source.type, inner.type, op.type
    require(could_be_same_shape(first, last))
    if middle.is_ranked:
        require(first.is_ranked or last.is_ranked)
        known = merge_shapes((first if first.is_ranked else last).shape, (last if last.is_ranked else first).shape)
        require(merge_shapes(known, middle.shape) == known)
    return type(op)(inner.source, type=last)


@rule(canonical=True)
def reshape_constant(op: Cast | Regrouping | Reshape) -> Replacement:
    """reshape(constant) = a constant"""
    source = op.operands[0]
    elements = source.literal
    if elements is None or not op.type.is_static or op.type.count != source.type.count:
        return None
    require(op.type.encoding == source.type.encoding)
    reshaped = elements.reshape(op.type)
    return None if reshaped is None else arith.Constant(reshaped)


@rule(canonical=True)
def regroup_new_tensor(op: Regrouping) -> Replacement:
    """reshape(splat(x)) = splat(x), and likewise for from_elements"""
    source = op.src.op
    if not isinstance(source, (Splat, FromElements)):
        return None
    require(op.type.is_static and op.type.count == source.type.count)
    return source.rebuild(source.operands, op.type)


@rule(canonical=True)
def collapse_twice(op: CollapseShape) -> Replacement:
    """collapse(collapse(t)) = collapse(t)"""
    inner = op.src.match(CollapseShape)
    return CollapseShape(inner.src, _reassociation(_composed(op.groups, inner.groups)), type=op.type)


@rule(canonical=True)
def expand_twice(op: ExpandShape) -> Replacement:
    """expand(expand(t)) = expand(t)"""
    inner = op.src.match(ExpandShape)
    groups = _reassociation(_composed(inner.groups, op.groups))
    return ExpandShape(inner.src, groups, op.output_shape, op.static_output_shape, type=op.type)


@rule(canonical=True)
def regroup_back(op: Regrouping) -> Replacement:
    """collapse(expand(t)) and expand(collapse(t)) are t, or one of the two, where the shapes allow it"""
    inner = op.src.match(Regrouping)
    source = inner.src
    require(type(inner) is not type(op))
    if isinstance(op, CollapseShape) and source.type == op.type and inner.reassociation == op.reassociation:
        return source
    require(source.type.is_static and op.type.is_static and source.type.count)
    if source.type.rank >= op.type.rank:
        groups = _groups_between(source.type.shape, op.type.shape)
        return None if groups is None else CollapseShape(source, _reassociation(groups), type=op.type)
    groups = _groups_between(op.type.shape, source.type.shape)
    return None if groups is None else ExpandShape(source, _reassociation(groups), (), op.type.shape, type=op.type)


@rule(canonical=True)
def expand_some_groups_back(op: ExpandShape) -> Replacement:
    """expand(collapse(t)) = collapse(t), if each group is restored or left whole, with unknown sizes too"""
    inner = op.src.match(CollapseShape)
    require(inner.type.rank)
    groups: list[list[int]] = []
    for merged, split in zip(inner.groups, op.groups):
        sizes = [op.type.shape[axis] for axis in split]
        if len(split) > 1:
            # Two unknown sizes, or one beside a 0, could be split differently.
            require(sizes == [inner.src.type.shape[axis] for axis in merged])
            require(sizes.count(DYNAMIC) + sizes.count(0) <= 1)
        groups += [[axis] for axis in merged] if len(split) > 1 else [merged]
    return CollapseShape(inner.src, _reassociation(groups), type=op.type)


@rule(canonical=True)
def collapse_before_cast(op: CollapseShape) -> Replacement:
    """collapse(cast(t)) = cast(collapse(t)), if the cast forgets sizes"""
    source = before_cast(op.src.match(Cast).result)
    require(source != op.src)
    shape = collapsed_shape(source.type.shape, op.groups)
    require(fit_64_bits(shape))
    type = op.type.with_shape(shape)
    return cast_to(op.rebuild([source], type).result, op.type)


@rule(canonical=True)
def expand_before_cast(op: ExpandShape) -> Replacement:
    """expand(cast(t), constants) = cast(expand(t)), if the cast forgets sizes that the constants restore"""
    source = before_cast(op.src.match(Cast).result)
    values, sizes = split_mixed(inline_constants(join_mixed(op.output_shape, op.static_output_shape)))
    require(source != op.src and all(size == DYNAMIC or size >= 0 for size in sizes))
    require(collapsed_shape(sizes, op.groups) == list(source.type.shape))
    type = op.type.with_shape(sizes)
    require(refines(type, op.type))
    return cast_to(ExpandShape(source, op.reassociation, values, sizes, type=type).result, op.type)


@rule(canonical=True)
def reshape_twice(op: Reshape) -> Replacement:
    """reshape(reshape(t, a), b) = reshape(t, b)"""
    source = op.source.match(Reshape).source
    require(not (source.type.is_static and op.type.is_static) or source.type.count == op.type.count)
    return Reshape(source, op.shape, type=op.type)


@rule(canonical=True)
def reshape_to_itself(op: Reshape) -> Replacement:
    """reshape(t, shape of t) = t"""
    type = op.type
    require(op.source.type == type and type.is_ranked)
    if type.rank > 1 and not type.is_static:
        for axis, size in enumerate(op.shape.match(FromElements).elements):
            if size.splat != type.shape[axis]:
                dim = size.match(Dim)
                require(dim.source == op.source and dim.index.constant() == axis)
    return op.source


@rule(canonical=True, benefit=2)
def concat_of_one(op: Concat) -> Replacement:
    """concat(t) = t"""
    require(len(op.inputs) == 1)
    return cast_to(op.inputs[0], op.type)


@rule(canonical=True)
def concat_of_known_shape(op: Concat) -> Replacement:
    """A concatenation has every size that its inputs imply, before casts too."""
    inputs = [before_cast(input) for input in op.inputs]
    shapes = [input.type.shape for input in inputs]
    shape: list[int] = []
    for axis, declared in enumerate(op.type.shape):
        sizes = [sizes[axis] for sizes in shapes]
        if axis == op.dim:
            sizes = [DYNAMIC if DYNAMIC in sizes else sum(sizes)]
        known = [size for size in (declared, *sizes) if size != DYNAMIC]
        require(len(set(known)) <= 1 and fit_64_bits(known))
        shape.append(known[0] if known else DYNAMIC)
    require(shape != list(op.type.shape) or inputs != list(op.inputs))
    casts = [input.op for input in op.inputs]
    op.replace(cast_to(op.rebuild(inputs, op.type.with_shape(shape)).result, op.type))
    # Left to the driver, each dead cast would bring a wide concat back for another look.
    for cast in casts:
        if isinstance(cast, Cast) and not cast.is_erased and not cast.result.is_used:
            cast.erase()
    return None
