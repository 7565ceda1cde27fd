"""Sparse conditional constant propagation."""

from __future__ import annotations

from typing import Any

from rewright.analyses import Constants
from rewright.define import (
    Branch,
    CallLike,
    ConstantLike,
    Elementwise,
    FixedBody,
    Isolated,
    Loop,
    RegionFlow,
    SymbolTable,
)
from rewright.dialects import arith
from rewright.ir import Attribute, Op, Value, at_start, before
from rewright.rewrite import Scope, define_pass, run_staged

_SOURCES: Any = Branch | RegionFlow | CallLike | arith.Select
"""Once all is folded, a further constant can only start at one of these."""


@define_pass("sccp")
def sccp(scope: Scope) -> None:
    """Replaces values that are constant on every path that can be taken, through branches, loops and calls."""
    # Folding and merging constants first leaves less to solve.
    scope.apply()
    if any(isinstance(root, SymbolTable) and root.walk(CallLike) for root in scope.roots):
        replaced = [root for root in scope.roots if run_staged(_propagate, root, True)]
    else:
        replaced = [unit for unit, is_changed in scope.each(_propagate, False) if is_changed]
    if replaced:
        scope.apply()


def _propagate(root: Op, across_calls: bool) -> bool:
    if not any(_may_reveal_constants(op) for op in root.walk(_SOURCES)):
        return False
    # All is asked before anything changes, so that it is solved once.
    found = _constants_in(root, across_calls)
    for value, constant in found:
        op = value.op
        # The driver then moves it as far out as it may go.
        with at_start(value.block) if op is None else before(op):
            value.replace_uses(op.materialize(constant) if isinstance(op, Elementwise) else arith.Constant(constant))
    return len(found) > 0


def _may_reveal_constants(op: Op) -> bool:
    if isinstance(op, arith.Select):
        return op.operands[0].literal is not None or op.operands[1] == op.operands[2]
    return len(op.results) > 0 or not isinstance(op, Loop)


def _constants_in(root: Op, across_calls: bool) -> list[tuple[Value, Attribute]]:
    values: list[Value] = []
    holders = [root]
    for holder in holders:
        for region in holder.regions:
            for block in region.blocks:
                values += block.arguments
                for op in block.ops:
                    if not isinstance(op, ConstantLike):
                        values += op.results
                    if op.regions and not isinstance(op, FixedBody) and (across_calls or not isinstance(op, Isolated)):
                        holders.append(op)
    found = []
    for value in values:
        fact = Constants.of(value) if value.is_used else None
        if fact is not None and fact.value is not None and _can_spell(fact.value, value):
            found.append((value, fact.value))
    return found


def _can_spell(constant: Attribute, value: Value) -> bool:
    element = value.type.element
    is_number = constant.kind not in ("dialect", "opaque", "string")
    is_number = is_number and (element.is_signless or element.is_index or element.is_float)
    return constant.type == value.type and (is_number or isinstance(value.op, Elementwise))
