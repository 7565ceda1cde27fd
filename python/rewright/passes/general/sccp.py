from __future__ import annotations

from rewright.analyses import Constants
from rewright.define import ConstantLike, Elementwise, FixedBody, Isolated
from rewright.dialects import arith
from rewright.ir import Attribute, Op, Region, Value, at_start
from rewright.rewrite import Scope, define_pass


@define_pass("sccp")
def sccp(scope: Scope) -> None:
    """Replaces values that are constant on every path that can be taken, through branches and loops too."""
    scope.each(_propagate)
    scope.apply()


def _propagate(unit: Op) -> None:
    # All is asked before anything changes, so that the function is solved once.
    for region, known in [(region, _constants_in(region, [])) for region in unit.regions]:
        for value, constant in known:
            with at_start(region.entry):
                op = value.op
                value.replace_uses(
                    op.materialize(constant) if isinstance(op, Elementwise) else arith.Constant(constant)
                )


def _constants_in(region: Region, found: list[tuple[Value, Attribute]]) -> list[tuple[Value, Attribute]]:
    for block in region.blocks:
        values = list(block.arguments)
        for op in block.ops:
            values += () if isinstance(op, ConstantLike) else op.results
            for inner in () if isinstance(op, Isolated | FixedBody) else op.regions:
                _constants_in(inner, found)
        for value in values:
            fact = Constants.of(value) if value.is_used else None
            if fact is not None and fact.value is not None and fact.value.type == value.type and _can_spell(value):
                found.append((value, fact.value))
    return found


def _can_spell(value: Value) -> bool:
    element = value.type.element
    return isinstance(value.op, Elementwise) or element.is_signless or element.is_index or element.is_float
