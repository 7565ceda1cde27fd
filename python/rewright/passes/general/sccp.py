from __future__ import annotations

from rewright.analyses import Constants
from rewright.define import ConstantLike, Elementwise, FixedBody, Isolated
from rewright.dialects import arith
from rewright.ir import Attribute, Op, Region, Value, at_start, before
from rewright.rewrite import Scope, define_pass


@define_pass("sccp")
def sccp(scope: Scope) -> None:
    """Replaces values that are constant on every path that can be taken, through branches and loops too."""
    scope.each(_propagate)
    scope.apply()


def _propagate(unit: Op) -> None:
    # All is asked before anything changes, so that the function is solved once.
    found: list[tuple[Value, Attribute]] = []
    for region in unit.regions:
        _find_constants(region, found)
    for value, constant in found:
        op = value.op
        # The driver then moves it as far out as it may go.
        with at_start(value.block) if op is None else before(op):
            value.replace_uses(op.materialize(constant) if isinstance(op, Elementwise) else arith.Constant(constant))


def _find_constants(region: Region, found: list[tuple[Value, Attribute]]) -> None:
    for block in region.blocks:
        values = list(block.arguments)
        for op in block.ops:
            values += () if isinstance(op, ConstantLike) else op.results
            for inner in () if isinstance(op, Isolated | FixedBody) else op.regions:
                _find_constants(inner, found)
        for value in values:
            fact = Constants.of(value) if value.is_used else None
            if fact is not None and fact.value is not None and fact.value.type == value.type and _can_spell(value):
                found.append((value, fact.value))


def _can_spell(value: Value) -> bool:
    element = value.type.element
    return isinstance(value.op, Elementwise) or element.is_signless or element.is_index or element.is_float
