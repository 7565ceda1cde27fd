"""Keeps programs between processes, in one pack for each file of source.

A program is taken only if the package, the file's text and the function's code are the same, and if all that the
function names from outside is still of the same sort.
"""

from __future__ import annotations

import atexit
import marshal
import os
import sys
from collections.abc import Callable
from types import CodeType
from typing import Any

from rewright import _core
from rewright._compiler import members
from rewright._compiler.assembler import Assembler
from rewright._compiler.portable import NotPortable, Surroundings
from rewright._compiler.scopes import Scope, Unit
from rewright.ir import DefinitionError
from rewright.staging.source import current_lines, package_version, source_lines

# The functions of a factory share their code. One that is given new values in every run must not fill the disk.
_MOST_VARIANTS = 256


def _stable(item: object) -> object:
    """Code, or a constant of it, as data whose `repr` is the same in every process."""
    if isinstance(item, CodeType):
        names = item.co_qualname, item.co_names, item.co_varnames, item.co_freevars, item.co_cellvars
        shape = item.co_flags, item.co_argcount, item.co_posonlyargcount, item.co_kwonlyargcount
        return names, shape, item.co_firstlineno, item.co_linetable, item.co_code, _stable(item.co_consts)
    if isinstance(item, frozenset):
        return sorted(repr(_stable(part)) for part in item)
    if isinstance(item, tuple):
        return tuple(map(_stable, item))
    # Python refuses to write a huge integer in decimal.
    return [hex(item), int] if type(item) is int else item


class _Pack:
    def __init__(self, file: str, lines: list[str]) -> None:
        self.key, self.lines, self.has_grown = f"{sys.prefix}\0{__file__}\0{file}", lines, False
        self.version = _core.digest(repr((sys.version, sys.flags.optimize, package_version(), lines)).encode())
        stored = _core.take_pack(os.fsencode(self.key)) or b""
        self.programs: dict[bytes, dict[tuple[Any, ...], dict[bytes, bytes]]] = {}
        """By the function's code, then by what it names, and then by the facts about that."""
        if stored.startswith(self.version):
            self.programs = marshal.loads(stored.removeprefix(self.version))

    def variants(self, function: Callable[..., Any]) -> dict[tuple[Any, ...], dict[bytes, bytes]]:
        return self.programs.setdefault(_core.digest(repr(_stable(function.__code__)).encode()), {})


_packs: dict[str, _Pack | None] = {}


@atexit.register
def _save() -> None:
    for pack in list(_packs.values()):
        if pack and pack.has_grown:
            _core.put_pack(os.fsencode(pack.key), pack.version + marshal.dumps(pack.programs))


def _pack_of(function: Callable[..., Any]) -> _Pack | None:
    if not _core.cache_folder() or members.for_packing or members.were_reassigned():
        return None
    if (file := function.__code__.co_filename) not in _packs:
        lines = current_lines(file) if os.path.isfile(file) and package_version() else None
        # Another thread may have come first.
        _packs.setdefault(file, _Pack(file, lines) if lines else None)
    return _packs[file]


def _digest(surroundings: Surroundings) -> bytes:
    return _core.digest(surroundings.facts.encode())


def take(function: Callable[..., Any]) -> Assembler | None:
    pack = _pack_of(function)
    for (paths, spelled), programs in list(pack.variants(function).items()) if pack else ():
        scope = Scope(Unit(function, 0))
        try:
            surroundings = Surroundings([scope.follow(path) for path in paths])
        except DefinitionError:
            continue
        if program := programs.get(_digest(surroundings)):
            for name in spelled:
                scope.member_name(name)
            return surroundings.live(marshal.loads(program))  # type: ignore[no-any-return]
    return None


def keep(unit: Unit, program: Assembler) -> None:
    pack = _pack_of(unit.function)
    if not pack or source_lines(unit.function) != pack.lines:
        return
    surroundings = Surroundings(unit.outside.values())
    try:
        data = marshal.dumps(surroundings.plain(program))  # type: ignore[arg-type]
    except NotPortable:
        return
    programs = pack.variants(unit.function).setdefault((tuple(unit.outside), tuple(unit.spelled)), {})
    if len(programs) >= _MOST_VARIANTS:
        programs.clear()
    programs[_digest(surroundings)] = data
    pack.has_grown = True
