"""Carries shapes forward through a function, and then gives its values the types that were found."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rewright.define import Isolated
from rewright.dialects import func, hls, tensor, tosa
from rewright.ir import DYNAMIC, Op, Region, Type, Value, before, function_type, tensor_type
from rewright.passes._uses import blocks_of
from rewright.passes.networks._graph import erase_unused, own_ops

Shape = Sequence[int]
_LARGEST_SIZE = 2**63 - 1


class Search(NamedTuple):
    facts: tosa.ShapeInference
    conflicts: dict[Op, bool]
    carried: dict[Op, list[Shape | None]]
    """What each loop is assumed to carry. It only ever gets vaguer, so nested loops converge together."""


def _is_inferable(op: Op) -> bool:
    return tosa.ShapeInference.covers(op) or isinstance(op, tensor.Cast)


def _shape(type: Type) -> Shape | None:
    return type.shape if type.is_ranked else None


def _either(first: Shape | None, second: Shape | None) -> Shape | None:
    if first is None or second is None or len(first) != len(second):
        return None
    return tuple([a if a == b else DYNAMIC for a, b in zip(first, second)])


def _refine(op: Op, values: Sequence[Value], shapes: Sequence[Shape | None], search: Search) -> None:
    """Adds what shapes say to what the values' own types do. Where they disagree, the type stands."""
    for value, shape in zip(values, shapes):
        type = search.facts.types[value] = value.type
        if shape is not None and type.is_tensor:
            sizes = [tosa.ShapeInference.common(pair) for pair in zip(shape, type.shape)] if type.is_ranked else shape
            is_possible = all(size == DYNAMIC or 0 < size <= _LARGEST_SIZE for size in sizes)
            if is_possible and (not type.is_ranked or type.rank == len(shape)):
                search.facts.types[value] = tensor_type(sizes, type.element, type.encoding)
            elif 0 not in type.shape:
                search.conflicts[op] = True


def _shapes(values: Sequence[Value], search: Search) -> list[Shape | None]:
    return [_shape(search.facts.type_of(value)) for value in values]


def _through(region: Region, shapes: Sequence[Shape | None], search: Search) -> list[Shape | None]:
    _refine(region.parent, region.arguments, shapes, search)
    _visit_all(region.entry.ops, search)
    return _shapes(region.entry.terminator.operands, search)


def _visit_loop(op: tosa.While, search: Search) -> None:
    entering = _shapes(op.input_list, search)
    carried = [_either(a, b) for a, b in zip(entering, search.carried.get(op, entering))]
    while True:
        following = [_either(a, b) for a, b in zip(carried, _through(op.body_graph, carried, search))]
        if following == carried:
            break
        carried = following
    search.carried[op] = carried
    _through(op.cond_graph, carried, search)
    _refine(op, op.results, carried, search)


def _computed_list(op: Op, facts: tosa.ShapeInference) -> Sequence[int] | None:
    if isinstance(op, tosa.Dim):
        size = facts.type_of(op.input1).shape[op.axis : op.axis + 1]
        return size if size and DYNAMIC not in size else None
    lists = [sizes for value in op.operands if (sizes := facts.list_of(value)) is not None]
    return op.compute(lists) if len(lists) == len(op.operands) else None  # type: ignore[attr-defined]


def _visit_all(ops: Sequence[Op], search: Search) -> None:
    facts = search.facts
    for op in ops:
        search.conflicts[op] = False
        if _is_inferable(op):
            _refine(op, op.results, [facts.result_shape(op)] * len(op.results), search)
        elif isinstance(op, tosa.If):
            first, second = [_through(region, _shapes(op.input_list, search), search) for region in op.regions]
            _refine(op, op.results, [_either(a, b) for a, b in zip(first, second)], search)
        elif isinstance(op, tosa.While):
            _visit_loop(op, search)
        elif isinstance(op, hls.Node):
            _refine(op, op.results, _through(op.body, [], search), search)
        elif op.regions and not isinstance(op, Isolated):
            _visit_all([inner for block in blocks_of(op) for inner in block.ops], search)
        elif (
            isinstance(op, tosa.TosaOp)
            and op.operands
            and op.results
            and isinstance(op.results[0].type, tosa.ShapeType)
        ):
            facts.lists[op.result] = _computed_list(op, facts)


def _type_wanted(op: Op, position: int, old: Type, search: Search) -> Type | None:
    """What an operand must be cast to, or None if the op takes a more exact type as it is."""
    parent, facts = op.parent, search.facts
    if search.conflicts.get(op, False):
        return old
    if isinstance(op, tosa.While):
        return facts.type_of(op.results[position])
    if isinstance(op, (tosa.Yield, hls.Output)) and isinstance(parent, (tosa.If, tosa.While, hls.Node)):
        is_test = isinstance(parent, tosa.While) and op.block.region == parent.cond_graph
        return old if is_test else facts.type_of(parent.results[position])
    if isinstance(op, tosa.If):
        return None if position else old
    return None if _is_inferable(op) or isinstance(op, tosa.Dim | tensor.Dim) else old


def _spell_out(op: Op, facts: tosa.ShapeInference) -> list[Op | None]:
    """Makes constants of the shapes that an op takes, without sizes of -1. Returns the ops that gave them."""
    old: list[Op | None] = []
    for position, value in enumerate(op.operands):
        sizes = facts.list_of(value) if isinstance(value.type, tosa.ShapeType) else None
        is_result = isinstance(op, (tosa.Reshape, tosa.Slice)) and position == len(op.operands) - 1
        is_vague = sizes is None or any(size < 0 for size in sizes)
        if is_result and is_vague and op.type.is_static:
            sizes = op.type.shape
        elif sizes is None or value.literal is not None:
            continue
        with before(op):
            op.set_operand(position, tosa.const_shape(sizes))
        old.append(value.op)
    return old


def _commit(root: Op, search: Search, may_retype: bool) -> None:
    ops, facts = own_ops(root, Op), search.facts
    returns = [op for op in ops if isinstance(op, func.Return)]
    free = returns[0] if may_retype and len(returns) == 1 else None
    for value, type in facts.types.items():
        old = value.type
        value.set_type(type)
        for user, position in value.uses if type != old else ():
            wanted = None if user == free else _type_wanted(user, position, old, search)
            if wanted is not None and wanted != type:
                with before(user):
                    user.set_operand(position, tensor.Cast(value, type=wanted))
    if isinstance(root, func.Func) and may_retype:
        results = root.function_type.results if free is None else [value.type for value in free.operands]
        root.function_type = function_type([value.type for value in root.body.arguments], results)
    replaced: list[Op | None] = []
    for op in ops:
        if _is_inferable(op) and not search.conflicts[op]:
            replaced += _spell_out(op, facts)
            if isinstance(op, tensor.Cast) and op.source.type == op.type:
                op.replace(op.source)
    erase_unused(replaced)


def _infer(root: Op, arguments: Sequence[Shape | None]) -> tuple[Search, list[Op]]:
    """What follows from these shapes of a function's arguments, and the ops that contradict it. Nothing is changed."""
    search = Search(tosa.ShapeInference({}, {}), {}, {})
    _refine(root, root.regions[0].arguments, arguments, search)
    _visit_all([op for block in blocks_of(root) for op in block.ops], search)
    return search, [op for op, is_wrong in search.conflicts.items() if is_wrong]


def first_conflict(root: Op, arguments: Sequence[Shape | None]) -> tuple[Op, list[Type]] | None:
    """An op that cannot take what it would get, with the types of those operands."""
    search, conflicts = _infer(root, arguments)
    return (conflicts[0], [search.facts.type_of(value) for value in conflicts[0].operands]) if conflicts else None


def refine(root: Op, arguments: Sequence[Shape | None], may_retype: bool) -> None:
    search, conflicts = _infer(root, arguments)
    for op in conflicts:
        op.remark(f"'{op.name}' keeps its types, since the shapes that reach it do not fit")
    _commit(root, search, may_retype)
