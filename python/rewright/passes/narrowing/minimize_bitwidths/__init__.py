"""Gives each integer op, tensor and buffer the width at which its function costs least on a target, casts included."""

from __future__ import annotations

from rewright.define import SymbolTable
from rewright.dialects.arith import CAST_RULES
from rewright.ir import Diagnostic, Error, Op
from rewright.passes.narrowing._figures import bit_work
from rewright.passes.narrowing._trips import runs_inside
from rewright.passes.narrowing._widths import Widths, checked_widths
from rewright.passes.narrowing.int_range_optimizations import drop_remainder
from rewright.passes.narrowing.minimize_bitwidths import explaining, rescaling
from rewright.passes.narrowing.minimize_bitwidths.bounds import find_bounds
from rewright.passes.narrowing.minimize_bitwidths.costs import USUAL_CAST_COST, Hardware, Processor
from rewright.passes.narrowing.minimize_bitwidths.editing import carry_out
from rewright.passes.narrowing.minimize_bitwidths.graph import read_graph
from rewright.passes.narrowing.minimize_bitwidths.idioms import Idioms, find_idioms
from rewright.passes.narrowing.minimize_bitwidths.search import choose_widths
from rewright.passes.narrowing.minimize_bitwidths.simplifying import drop_clamp, drop_mask, narrow_bit_field, simplify
from rewright.passes.narrowing.minimize_bitwidths.storage import local_buffers
from rewright.passes.narrowing.minimize_bitwidths.values import copies_tensors
from rewright.rewrite import Scope, define_pass

_ANYWHERE = (drop_mask, drop_clamp, drop_remainder, narrow_bit_field, *rescaling.RULES, *CAST_RULES)
RULES = (*_ANYWHERE, rescaling.split_multiplier)


def narrow_function(function: Op, widths: Widths, for_processor: bool, cast_cost: int, explain: bool) -> None:
    if isinstance(function, SymbolTable):
        return
    ops = function.walk()
    buffers = local_buffers(ops)
    bounds = find_bounds(ops, buffers, True)
    graph = read_graph(ops, widths, bounds, buffers, find_idioms(ops) if for_processor else Idioms([], {}))
    costs = Processor(cast_cost, runs_inside(ops)) if for_processor else Hardware(cast_cost, copies_tensors(ops))
    plan = choose_widths(graph, costs)
    if explain:
        explaining.explain(graph, plan, widths[0])
    if plan:
        carry_out(ops, graph, plan)


@define_pass("minimize-bitwidths", rules=RULES, measure=bit_work)
def minimize_bitwidths(
    scope: Scope,
    *,
    target: str = "cpu",
    int_bitwidths_supported: tuple[int, ...] = (8, 16, 32),
    cast_cost: int = USUAL_CAST_COST,
    explain: bool = False,
) -> None:
    """Narrows integer ops, accumulators, tensors and local buffers, where that pays on a processor or in hardware.

    `target` is `cpu` to minimize the running time of machine code, or `hardware` to minimize the bits of a circuit.
    `int-bitwidths-supported` lists the widths that may be used. `cast-cost` is the price of a cast: a higher one keeps
    more values wide. `explain` gives a remark on each value that stays wide, with the reason.
    """
    widths = checked_widths(int_bitwidths_supported, "minimize-bitwidths")
    if target not in ("cpu", "hardware"):
        raise Error(Diagnostic(f"the option 'target' of 'minimize-bitwidths' takes cpu or hardware, not '{target}'"))
    if cast_cost < 0:
        raise Error(
            Diagnostic(f"the option 'cast-cost' of 'minimize-bitwidths' is {cast_cost}, but must not be negative")
        )
    for_processor = target == "cpu"
    scope.each(simplify, for_processor)
    scope.apply(RULES if for_processor else _ANYWHERE, widths=widths, cast_cost=cast_cost, for_processor=for_processor)
    scope.each(narrow_function, widths, for_processor, cast_cost, explain)
    scope.apply([drop_mask])
