"""Makes the pack from which `rewright-opt` runs without Python. It asks for this in a process of its own."""

from __future__ import annotations

import site
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple, NoReturn

from rewright import _core
from rewright._compiler import library, members, records
from rewright._compiler.calls import USUAL_COUNTS
from rewright._compiler.functions import compile_function
from rewright.ir import Error, Op, registry
from rewright.ir.blame import refuse_here
from rewright.ir.primitive import primitive
from rewright.pipeline import catalog
from rewright.rewrite import Pass, Strategy, run_staged
from rewright.rewrite.analysis import Analysis
from rewright.rewrite.scope import DEFAULT_STRATEGY
from rewright.staging import Rule
from rewright.staging.source import package_files


class StagedScope(NamedTuple):
    """What a pass gets in place of a `Scope` when it runs in the core."""

    roots: tuple[Op, ...]

    def walk(self, kind: Any = Op) -> list[Op]:
        return [op for root in self.roots for op in (root, *root.walk(kind)) if op != root or isinstance(op, kind)]

    @primitive
    def apply(
        self,
        rules: Any = (),
        *,
        canonical: bool = False,
        tidy: bool = True,
        rewrites_per_op: int = 100,
        strategy: Strategy = DEFAULT_STRATEGY,
        **options: object,
    ) -> int: ...

    @primitive
    def cse(self) -> None: ...

    @primitive
    def each(self, function: Any, *arguments: object) -> Any: ...


@primitive
def call_on_copies(function: Any, *arguments: object) -> Any: ...


def _refuse(message: str) -> NoReturn:
    raise Error(message)


def _staged_form(value: Any) -> Any:
    if isinstance(value, Rule):
        return value.record()
    if isinstance(value, Pass):
        return value.function
    if type(value) is tuple and any(isinstance(item, Rule | Pass) for item in value):
        return tuple(map(_staged_form, value))
    if value is refuse_here:
        return _refuse
    return call_on_copies if value is run_staged else value


def _named_functions(constants: Any) -> Iterator[FunctionType]:
    if isinstance(constants, FunctionType):
        yield constants
    elif isinstance(constants, tuple | list):
        for item in constants:
            yield from _named_functions(item)


def _can_be_staged(function: Callable[..., Any]) -> bool:
    """Whether the function and all that it names compile. A method that does not sends the job to Python later."""
    pending, seen = [function], {function}
    while pending:
        try:
            named = set(_named_functions(compile_function(pending.pop()).program()))
        except Error:
            return False
        pending += named - seen
        seen |= named
    return True


def describe_pass(name: str) -> tuple[object, ...]:
    found = catalog.find_pass(name)
    return catalog.option_table(found), (found.function, StagedScope) if _can_be_staged(found.function) else None


def _members_of(owner: type) -> list[str]:
    stand_ins = (library.METHODS[base] for base in owner.__mro__ if base in library.METHODS)
    fields = ("__replace__", *records.field_names(owner)) if records.is_record(owner) else ()
    names = {"__name__", *fields, *(name for kind in (owner, *stand_ins) for name in dir(kind))}
    # A call with the rarer arguments of these methods asks under another name.
    return sorted(names | {f"{name}#more" for name in names & USUAL_COUNTS.keys()})


def sources() -> bytes:
    """All that the pack depends on: the package's files, and the folders that plugins could be installed in."""
    folders = [*sys.path, *[site.getusersitepackages()] * bool(site.ENABLE_USER_SITE)]
    lines = [f"file {file.path}" for file in package_files()]
    lines += [f"packages {Path(folder).absolute()}" for folder in folders]
    return "".join(f"{line}\0" for line in lines).encode()


def contents() -> bytes:
    """It is empty where plugins are installed. What they define can depend on anything, so they must run each time."""
    if registry.installed_plugins():
        return b""
    catalog.all_dialects()
    passes = [item.name for item in catalog.all_passes()]
    members.for_packing = _staged_form
    _core.bind(describe_pass)
    return _core.record_pack(list(registry.ops), passes, Analysis, _members_of)
