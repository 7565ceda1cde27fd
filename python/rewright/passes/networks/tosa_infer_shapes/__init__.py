"""The pass `tosa-infer-shapes`."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.dialects import func
from rewright.ir import DYNAMIC, Diagnostic, Error
from rewright.passes._uses import names_in_program
from rewright.passes.networks.tosa_infer_shapes.propagation import Shape, first_conflict, refine
from rewright.rewrite import Scope, define_pass, run_staged


@define_pass("tosa-infer-shapes")
def tosa_infer_shapes(scope: Scope, *, sizes: tuple[int, ...] = (), function: str = "") -> None:
    """Gives TOSA ops the shapes that follow from their operands, and functions the result types that follow.

    `sizes` fixes the dynamic sizes of the arguments: one number for all, or one for each in the order of the text.
    It applies to `function`, or by default to each public function that nothing calls.
    """
    if any(not 0 < size < 2**63 for size in sizes):
        raise Error(Diagnostic("the option 'sizes' of 'tosa-infer-shapes' takes sizes from 1 to 2**63 - 1"))
    functions = [op for op in scope.walk(func.Func) if not op.is_declaration]
    mentioned = set(run_staged(names_in_program, functions[0]) if functions else ())
    entries = [op for op in functions if op.sym_name not in mentioned]
    chosen = [op for op in entries if (function in (op.sym_name, f"@{op.sym_name}") if function else op.is_public)]
    fixed = {op: _fixed_shapes(op, sizes) for op in chosen if sizes and _dynamic_count(op)}
    if function and not chosen:
        raise Error(Diagnostic(f"'tosa-infer-shapes' finds no function '{function}' that has a body and no caller"))
    for op, shapes in fixed.items():
        if conflict := run_staged(first_conflict, op, shapes):
            user, types = conflict
            given = ", ".join(str(type) for type in types if type.is_tensor)
            raise Error(user.diagnostic(f"'{user.name}' op does not fit the given sizes, with which it gets {given}"))
    is_entry = set(entries)
    for op in functions:
        run_staged(refine, op, fixed.get(op, []), op in is_entry)
    for op in chosen:
        if _dynamic_count(op):
            op.remark("this function's arguments have dynamic sizes; `sizes=N` fixes them")
    if sizes and chosen and not fixed:
        chosen[0].remark("`sizes` has no effect, since no argument has a dynamic size")


def _dynamic_count(function: func.Func) -> int:
    return sum(type.shape.count(DYNAMIC) for type in function.function_type.inputs if type.is_tensor)


def _fixed_shapes(function: func.Func, sizes: Sequence[int]) -> list[Shape | None]:
    count = _dynamic_count(function)
    if len(sizes) not in (1, count):
        message = (
            f"the arguments have {count} dynamic sizes, but 'sizes' gives {len(sizes)}; give one for all or for each"
        )
        raise Error(function.diagnostic(message))
    remaining = list(reversed([*sizes] * (count // len(sizes))))
    return [
        [remaining.pop() if size == DYNAMIC else size for size in type.shape]
        if type.is_tensor and type.is_ranked
        else None
        for type in function.function_type.inputs
    ]
