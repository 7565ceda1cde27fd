"""The loop nest that indexing maps describe: its bounds, and how the interpreter runs it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Any

from rewright.define import Evaluator, Lanes
from rewright.ir import DYNAMIC, AffineExpr, AffineMap, Region, index


def _apply(kind: str, lhs: Any, rhs: Any) -> Any:
    if kind in ("add", "mul"):
        return lhs + rhs if kind == "add" else lhs * rhs
    if kind == "mod":
        return lhs % rhs
    return lhs // rhs if kind == "floordiv" else -(-lhs // rhs)


def evaluate(expr: AffineExpr, point: Sequence[Any]) -> Any:
    """An expression without symbols at a point, whose coordinates are numbers or arrays of them."""
    return expr.fold(len(point), point, _apply)


def loop_sizes(count: int, maps: Sequence[AffineMap], shapes: Sequence[Sequence[int]]) -> list[int | None]:
    """For each loop, the first dimension that it indexes directly, if there is one."""
    sizes: list[int | None] = [None for _ in range(count)]
    for map, shape in zip(maps, shapes):
        for expr, size in zip(map.results, shape):
            if expr.kind == "dim" and sizes[expr.value] is None:
                sizes[expr.value] = size
    return sizes


def misfit(sizes: Sequence[int], maps: Sequence[AffineMap], shapes: Sequence[Sequence[int]]) -> str:
    """What is wrong with the shapes, judged at the first and the last iteration, or an empty string."""
    first, last = [0 for _ in sizes], [size - 1 for size in sizes]
    for operand, map in enumerate(maps):
        for axis, expr in enumerate(map.results):
            size = shapes[operand][axis]
            if (expr.kind == "dim" and sizes[expr.value] == size) or size in (DYNAMIC, 0):
                continue
            ends = (evaluate(expr, first), evaluate(expr, last))
            if min(ends) < 0:
                return f"has a negative index in dimension {axis} of operand #{operand}"
            if max(ends) >= size or (expr.kind == "dim" and max(ends) + 1 != size):
                return f"needs size {max(ends) + 1} in dimension {axis} of operand #{operand}, but has {size}"
    return ""


def _moves_with(expr: AffineExpr, loops: Sequence[int]) -> bool:
    return any(part.kind == "dim" and part.value in loops for part in expr.parts)


def run_loops(
    body: Region, count: int, maps: Sequence[AffineMap], operands: Sequence[Lanes], outputs: int, run: Evaluator
) -> list[Lanes]:
    """Runs a body at every point, and gives the last `outputs` operands with what it yielded.

    Loops that index every output directly touch distinct elements, so they run at once. The others run in order.
    """
    import numpy as np

    shapes = [operand.shape for operand in operands]
    sizes = [size or 0 for size in loop_sizes(count, maps, shapes)]
    values, written = list(operands), range(len(operands) - outputs, len(operands))
    if 0 in sizes:
        return [values[position] for position in written]
    if reason := misfit(sizes, maps, shapes):
        run.undefined(reason)
    direct = [{expr.value for expr in maps[position].results if expr.kind == "dim"} for position in written]
    together = [loop for loop in range(count) if direct and all(loop in loops for loops in direct)]
    in_order = [loop for loop in range(count) if loop not in together]
    shape = [sizes[loop] for loop in together]
    run.reserve(shape)
    point: list[Any] = [0] * count
    for loop, positions in zip(together, np.indices(shape, sparse=True)):
        point[loop] = positions

    def place(position: int) -> tuple[Any, ...]:
        key = tuple(evaluate(expr, point) for expr in maps[position].results)
        for expr, at, size in zip(maps[position].results, key, shapes[position]):
            if not size or (expr.kind != "dim" and (np.min(at) < 0 or np.max(at) >= size)):
                run.undefined(f"goes out of the bounds of operand #{position}")
        return key

    # What stays in place, above all an accumulator, is read once and written once.
    moving = [position for position, map in enumerate(maps) if any(_moves_with(e, in_order) for e in map.results)]
    current = [value[place(position)] for position, value in enumerate(values)]
    indices = [run.lanes(at, index) for at in point]
    for step in product(*(range(sizes[loop]) for loop in in_order)):
        for loop, at in zip(in_order, step):
            point[loop], indices[loop] = at, indices[loop].like(at)
        for position in moving:
            current[position] = values[position][place(position)]
        for position, result in zip(written, run.map(body, current, shape, indices)):
            current[position] = result
            if position in moving:
                values[position] = values[position].updated(place(position), result)
    return [values[at] if at in moving else values[at].updated(place(at), current[at]) for at in written]
