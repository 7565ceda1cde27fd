"""The way out of each thing that staged code cannot do."""

from __future__ import annotations

import builtins
import math
from types import ModuleType

from rewright import ir
from rewright._compiler import library
from rewright.ir.registry import suggestion

USE_PATTERN = "write the rule as a @pattern, which runs as plain Python"
NUMPY = f"needs numpy, which cannot be staged; read `elements` or `splat` and build with `dense`, or {USE_PATTERN}"
KEY = "`key=` cannot be staged; compare pairs, as in `sorted((size(x), i) for i, x in enumerate(items))`"
FORMAT = "a staged f-string takes no format or conversion; write a plain `{value}`"
_SYNTAX = {
    "Try": "`try` cannot be staged; `value.op` and `value.splat` test without failing",
    "Match": "`match` cannot be staged; use `if` and `isinstance`",
    "Global": "staged code cannot assign to a global",
    "Import": "`import` cannot be staged; move it to the top of the file",
    "ImportFrom": "`import` cannot be staged; move it to the top of the file",
    "Delete": "`del` cannot be staged; use `pop`",
}
_FUNCTIONS: tuple[tuple[tuple[object, ...], str], ...] = (
    ((print, breakpoint), "run with --eager while you debug, or use `op.remark`"),
    ((map, filter), "use a comprehension"),
    ((hasattr, getattr), "use `isinstance`, or `op.get(field)`"),
    ((math.log, math.log2), "use `bit_length()` of an integer"),
    ((super,), "call the base's method by name, as in `Base.method(self)`"),
)
_METHODS = {
    "sort": "use `sorted`",
    "copy": "call the constructor, as in `list(items)`",
    "format": "use an f-string",
    "union": "use `|`",
    "intersection": "use `&`",
    "difference": "use `-`",
}


def for_syntax(kind: str) -> str:
    return _SYNTAX.get(kind, f"this {kind} cannot be staged; {USE_PATTERN}")


def for_value(value: object) -> str:
    """What follows the name of a function or another value from outside."""
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    if "numpy" in (str(home).partition(".")[0], type(value).__module__.partition(".")[0]):
        return NUMPY
    if isinstance(value, list | dict | set):
        return "could change after it is staged; make it a tuple, a frozenset or a types.MappingProxyType"
    if callable(value):
        ways = (way for functions, way in _FUNCTIONS if any(value is function for function in functions))
        return f"cannot be staged; {next(ways, f'write a helper with `def`, or {USE_PATTERN}')}"
    return f"is a {type(value).__name__}, which staged code cannot use; use a NamedTuple, or {USE_PATTERN}"


def for_failure(diagnostic: str) -> str:
    """A note for a mistake that shows only when its line runs, since values have no types before."""
    import re

    headline = diagnostic.partition("\n")[0]
    if "no Mod operator for str" in headline:
        return "`%` cannot format in staged code; use an f-string"
    if re.search(r"no \w+ operator for .*\bValue\b", headline):
        return "a Value is not a number; build an op, as in `arith.AddI(a, b)`, or read `value.constant()`"
    if re.search(r"a tuple or list, but got (generator|enumerate|zip|reversed|dict_\w+)", headline):
        return "make a list of it first, as in `list(items)`"
    if re.search(r"\b(Builtins|Int|Tuple|List|Mapping|Dict|Set|Str)\.\w+\(\) (takes at most|got an un)", headline):
        return f"staged code has only the usual arguments of Python's functions; for others, {USE_PATTERN}"
    if not (missing := re.search(r"'(\w+)' has no attribute '(\w+)'", headline)):
        return ""
    owner, name = missing.groups()
    if owner == "NoneType":
        return "if that is `value.op` or `value.splat`, use the guard `value.match(Kind)` or `value.constant()`"
    kind = getattr(builtins, owner, None)
    if isinstance(kind, type):
        staged = [known for known in dir(library.METHODS.get(kind)) if known[0] != "_"]
        way = _METHODS.get(name, f"for others, {USE_PATTERN}")
        return f"the staged methods of {owner} are {', '.join(staged) or 'none'}; {way}"
    return suggestion(name, [known for known in dir(getattr(ir, owner, None)) if known[0] != "_"]).removeprefix("; ")
