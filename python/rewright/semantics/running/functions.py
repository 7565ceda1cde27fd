"""Finds the functions of a module."""

from __future__ import annotations

import itertools

from rewright.define import Symbol, SymbolTable
from rewright.ir import Diagnostic, Error, Op
from rewright.ir.registry import suggestion


def functions_of(module: Op, qualified: bool = False) -> dict[str, Op]:
    """The functions that have a body, by name. One in a nested module is `outer::name`.

    With `qualified`, the modules without a name are numbered, so that no function's name depends on the others.
    """
    found: dict[str, Op] = {}
    pending = [("", module)]
    for prefix, table in pending:
        ops = [op for region in table.regions for block in region.blocks for op in block.ops]
        numbers = itertools.count()
        for op in ops:
            name = op.attribute("sym_name")
            if isinstance(op, SymbolTable):
                inner = f"{name.value}::" if name else f"{next(numbers)}::" if qualified else ""
                pending.append((prefix + inner, op))
            elif name and isinstance(op, Symbol) and op.regions and not op.regions[0].is_empty:
                key = prefix + name.value
                found[f"{key}#{len(found)}" if key in found else key] = op
    return found


def is_public(function: Op) -> bool:
    visibility = function.attribute("sym_visibility")
    return visibility is None or visibility.value == "public"


def find_function(module: Op, name: str | None) -> Op:
    """The function of that name. By default it is `main`, or else the first public one."""
    if not isinstance(module, SymbolTable):
        return module
    functions = functions_of(module)
    if name is None:
        if not functions:
            raise Error(Diagnostic("there is no function with a body to run"))
        return functions.get("main") or next(filter(is_public, functions.values()), next(iter(functions.values())))
    name = name.removeprefix("@")
    if name not in functions:
        raise Error(Diagnostic(f"there is no function @{name} with a body{suggestion(name, list(functions))}"))
    return functions[name]
