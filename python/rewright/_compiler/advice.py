"""The way out of each thing that staged code cannot do."""

from __future__ import annotations

import builtins
import os
import sys
from types import ModuleType

from rewright import ir
from rewright._compiler import library, standins
from rewright.ir.registry import suggestion

USE_PATTERN = "write the rule as a @pattern, which runs as plain Python"
NUMPY = f"needs numpy, which cannot be staged; read `elements` or `splat` and build with `dense`, or {USE_PATTERN}"
PERCENT = "`%` cannot format in staged code; use an f-string"
VALUE = "a Value is not a number; build an op, as in `arith.AddI(a, b)`, or read `value.constant()`"
SET_ORDER = "a set has no order; use `sorted` without a key, or keep the items as the keys of a dict"
_LIBRARY = os.path.dirname(os.__file__)
_SYNTAX = {
    "Try": "`try` cannot be staged; `value.op` and `value.splat` test without failing",
    "Global": "staged code cannot assign to a global",
    "Import": "`import` cannot be staged; move it to the top of the file",
    "ImportFrom": "`import` cannot be staged; move it to the top of the file",
    "ClassDef": "a class cannot be defined in staged code; move it to the top of the file",
    "Slice": "a slice can be staged only as the whole of an index",
}
_FUNCTIONS = {
    "breakpoint": "run with --eager while you debug",
    **dict.fromkeys(("hasattr", "getattr"), "use `isinstance`, or `op.get(field)`"),
    **dict.fromkeys(("id", "hash"), "ops, values and types are keys of dicts themselves"),
    "super": "call the base's method by name, as in `Base.method(self)`",
    "defaultdict": "use a dict, as in `groups.setdefault(key, []).append(item)`",
    "Counter": "use a dict, as in `counts[key] = counts.get(key, 0) + 1`",
    "OrderedDict": "use a dict, which keeps its order too",
    "deque": "use a list; a `for` loop over it also visits what is appended meanwhile",
    **dict.fromkeys(("partial", "attrgetter", "methodcaller"), "use a `lambda`"),
}


def for_syntax(kind: str) -> str:
    return _SYNTAX.get(kind, f"this {kind} cannot be staged; {USE_PATTERN}")


def for_identity(kind: str) -> str:
    return f"`is` cannot compare two of class {kind}, since equal ones may be two objects; use `==`"


def for_arguments(reason: str) -> str:
    return f"{reason} in staged code, which has only the usual arguments of Python's functions"


def for_method(kind: type, name: str) -> str:
    if name == "format":
        return "use an f-string, or call it on a literal"
    names = [known for known in dir(kind) if known[0] != "_"]
    staged = [known for known in names if hasattr(library.METHODS.get(kind), known) or standins.method(kind, known)]
    return f"the staged methods of {kind.__name__} are {', '.join(staged) or 'none'}; for others, {USE_PATTERN}"


def for_member(kind: type, name: str) -> str:
    return f"{kind.__name__} has no member '{name}'{_nearest_member(kind, name)}"


def _nearest_member(kind: type | None, name: str) -> str:
    names = {*dir(kind), *getattr(kind, "__dataclass_fields__", ())}
    return suggestion(name, sorted(known for known in names if known[0] != "_"))


def for_value(value: object) -> str:
    """What follows the name of a function or another value from outside."""
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    if "numpy" in (str(home).partition(".")[0], type(value).__module__.partition(".")[0]):
        return NUMPY
    if isinstance(value, list | dict | set):
        return "could change after it is staged; make it a tuple, a frozenset or a types.MappingProxyType"
    if callable(value) and (not isinstance(value, type) or is_from_library(value)):
        way = _FUNCTIONS.get(getattr(value, "__name__", "")) if is_from_library(value) else None
        if is_from_library(value) and (library.FUNCTIONS.get(value) or standins.function(value)):
            way = "name it in the staged function itself, or wrap it in a `lambda`"
        return f"cannot be staged; {way or f'write a helper with `def`, or {USE_PATTERN}'}"
    what = "a class" if isinstance(value, type) else f"a {type(value).__name__}"
    return f"is {what}, which staged code cannot use; use a NamedTuple or a frozen dataclass, or {USE_PATTERN}"


def is_from_library(item: object) -> bool:
    """Whether it is Python's own, as opposed to that of a user's module with the same name."""
    home = standins.module_of(item).partition(".")[0]
    if home not in sys.stdlib_module_names:
        return False
    return str(getattr(sys.modules.get(home), "__file__", _LIBRARY)).startswith(_LIBRARY)


def for_failure(diagnostic: str) -> str:
    """A note for a mistake that shows only when its line runs, since values have no types before."""
    import re

    headline = diagnostic.partition("\n")[0]
    if "no Mod operator for str" in headline:
        return PERCENT
    if re.search(r"no \w+ operator for .*\bValue\b", headline):
        return VALUE
    if re.search(r"but got (generator|enumerate|zip|reversed|dict_\w+)", headline):
        return "make a list of it first, as in `list(items)`"
    if re.search(r"\b(Builtins|Int|Tuple|List|Mapping|Dict|Set|Str)\.\w+\(\) (takes at most|got an un)", headline):
        return f"staged code has only the usual arguments of Python's functions; for others, {USE_PATTERN}"
    if not (missing := re.search(r"'(\w+)' has no attribute '(\w+)'", headline)):
        return ""
    owner, name = missing.groups()
    if owner == "NoneType":
        return "if that is `value.op` or `value.splat`, use the guard `value.match(Kind)` or `value.constant()`"
    if isinstance(kind := getattr(builtins, owner, None), type):
        return for_method(kind, name)
    return _nearest_member(getattr(ir, owner, None), name).removeprefix("; ")
