"""Changes the types of the chosen nodes in place, and builds the casts between them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rewright.dialects import arith, linalg, tensor
from rewright.ir import DYNAMIC, Op, Type, Value, after, at_start, before, dense
from rewright.passes.narrowing._narrow_forms import data_positions, rebuild
from rewright.passes.narrowing._widths import convert
from rewright.passes.narrowing.minimize_bitwidths.graph import Graph, has_flags, is_partial
from rewright.passes.narrowing.minimize_bitwidths.search import Plan, held_as, wanted_as
from rewright.passes.narrowing.minimize_bitwidths.storage import ImpliedBody
from rewright.passes.narrowing.minimize_bitwidths.values import Cast, casts_between, copies_tensors, is_remade


def _remade(value: Value, element: Type, signed: bool) -> Value:
    """A constant, blank or filled tensor with another element type."""
    op, type = value.op, value.type.with_element(element)
    assert op is not None
    if isinstance(op, linalg.Fill):
        return linalg.fill(_remade(op.inputs[0], element, signed), _remade(op.outputs[0], element, signed))
    if not isinstance(op, arith.Constant):
        return op.rebuild(op.operands, type).result
    mask = -1 if signed else (1 << value.type.width) - 1
    if value.splat is not None:
        return arith.constant(value.splat & mask, type)
    numbers = [arith.as_signed(number & mask, element.width) for number in op.value.elements or ()]
    return arith.Constant(dense(numbers, type), type=type).result


def _copied(value: Value, element: Type, signed: bool) -> Value:
    type = value.type.with_element(element)
    sizes = [tensor.dimension(value, axis) for axis, size in enumerate(type.shape) if size == DYNAMIC]
    copy = linalg.Copy([value], [tensor.Empty(sizes, type=type).result], type=[type])
    if not signed and element.width > value.type.width:
        copy.cast = "cast_unsigned"
    return copy.complete().result


class _Caster(NamedTuple):
    built: dict[tuple[Value, Cast], Value]
    copies_tensors: bool

    def cast(self, value: Value, cast: Cast) -> Value:
        """One cast of a value, right behind its definition, where all its uses can share it."""
        if (value, cast) not in self.built:
            type = value.type
            is_integer = type.element.is_signless and cast[0].is_signless
            with at_start(value.block) if value.op is None else after(value.op):
                if is_remade(value):
                    self.built[value, cast] = _remade(value, *cast)
                elif self.copies_tensors and type.is_tensor and type.is_ranked and is_integer:
                    self.built[value, cast] = _copied(value, *cast)
                else:
                    self.built[value, cast] = convert(value, *cast)
        return self.built[value, cast]


def _drop_flags(ops: Sequence[Op]) -> None:
    """Narrowing may change the bits that nothing demands, and so break a flag of the ops that see them."""
    for op in [op for op in ops if has_flags(op) and any(is_partial(value) for value in op.operands)]:
        if isinstance(op, arith.Overflowing):
            op.set("overflow", ())
        else:
            op.set("exact", False)


def carry_out(ops: Sequence[Op], graph: Graph, plan: Plan) -> None:
    # All facts are read before the first edit, which would have some of them found again.
    members = [(op, element) for index, element in plan.items() for op in graph.nodes[index].ops]
    named = {op: None for op, _ in members if isinstance(op, ImpliedBody)}
    forms = [
        (op, element, bool(graph.reading(op, element.width)))
        for op, element in members
        if op.parent not in named and data_positions(op)
    ]
    roots = [
        (root, held_as(graph, root, plan), uses)
        for root, uses in graph.uses.items()
        if graph.owners.get(root) in plan or any(use.node in plan for use in uses)
    ]
    caster = _Caster({}, copies_tensors(ops))
    if any(is_partial(value) for index in plan for value in graph.nodes[index].values):
        _drop_flags(ops)
    for index, element in plan.items():
        for value in graph.nodes[index].values:
            value.set_type(value.type.with_element(element))
    for root, held, uses in roots:
        for use in uses:
            if use.op.parent not in named:
                value, casts = root, casts_between(held, use.source.bits, use.source.signed, wanted_as(use, plan))
                assert casts is not None
                for cast in casts:
                    value = caster.cast(value, cast)
                use.op.set_operand(use.position, value)
    for cast_op in reversed(graph.casts):
        if not cast_op.result.is_used:
            cast_op.erase()
    for op, element, form in forms:
        with before(op):
            op.replace(rebuild(op, op.operands, element, form))
    for op in named:
        op.regions[0].entry.erase()
        op.complete()
