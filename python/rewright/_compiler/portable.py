"""Turns a program into plain data and back. What it has from outside is named, and looked up afresh each time."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from enum import EnumType
from functools import _lru_cache_wrapper, reduce
from importlib import import_module
from types import BuiltinFunctionType, FunctionType, MappingProxyType, NoneType, UnionType
from typing import Any

from rewright._compiler import members
from rewright._compiler.assembler import Assembler

_ATOMS = (NoneType, bool, int, float, str)


class NotPortable(Exception):
    """The program holds something that another process could not find."""


class Surroundings:
    """The values that a function names, with all that the compiler could have learned about them."""

    def __init__(self, values: Iterable[object]) -> None:
        self.objects: list[object] = []
        self.positions: dict[int, int] = {}
        self.facts = repr([(self._describe(value), members.check_constant(value)) for value in values])

    def _add(self, value: object) -> None:
        self.positions[id(value)] = len(self.objects)
        self.objects.append(value)

    def _describe(self, value: Any) -> object:
        kind = type(value)
        if kind in _ATOMS:
            return hex(value) if kind is int else repr(value)
        if id(value) in self.positions:
            return self.positions[id(value)]
        self._add(value)
        facts: object = None
        parts: Iterable[object] = ()
        if isinstance(value, type):
            facts = [_name_of(base) for base in value.__mro__], getattr(value, "__match_args__", None)
            parts = value.__members__.items() if isinstance(value, EnumType) else ()
        elif kind is FunctionType:
            code = value.__code__
            signature = code.co_varnames, code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
            defaults = len(value.__defaults__ or ()), list(value.__kwdefaults__ or ())
            facts = _name_of(value), code.co_filename, code.co_flags, signature, defaults
        elif isinstance(value, _lru_cache_wrapper):
            parts = [value.__wrapped__]
        elif kind is BuiltinFunctionType:
            facts, parts = _name_of(value), [members.stand_in(value)]
        elif kind is UnionType:
            parts = value.__args__
        elif isinstance(value, tuple):
            parts = value
        else:
            facts = getattr(value, "__name__", None), getattr(value, "__qualname__", None)
        return _name_of(kind), facts, [self._describe(part) for part in parts]

    def plain(self, value: Any) -> object:
        """Each tuple of the result starts with a word that says what it stands for."""
        kind = type(value)
        if kind in _ATOMS:
            return value
        if id(value) in self.positions:
            return "named", self.positions[id(value)]
        if kind is list:
            return [self.plain(item) for item in value]
        if kind is tuple:
            return "tuple", self.plain(list(value))
        if kind is MappingProxyType:
            return "mapping", self.plain(list(value.items()))
        if isinstance(value, Assembler):
            return "program", self.plain(list(value.program()))
        if kind is FunctionType and "assembled" in vars(value):
            defaults = value.__defaults__, list((value.__kwdefaults__ or {}).items())
            # It may name itself.
            self._add(value)
            return "nested", (vars(value)["heading"], self.plain([*defaults, *vars(value)["assembled"].program()]))
        return "library", _place_in_library(value)

    def live(self, data: Any) -> Any:
        if type(data) is list:
            return [item if type(item) in _ATOMS else self.live(item) for item in data]
        word, rest = data
        if word == "named":
            return self.objects[rest]
        if word == "library":
            return _found(*rest)
        if word == "tuple":
            return tuple(self.live(rest))
        if word == "mapping":
            return MappingProxyType(dict(self.live(rest)))
        program = Assembler()
        if word == "program":
            program.instructions, program.lines, program.constants, program.registers = self.live(rest)
            return program
        self._add(function := program.stub(*rest[0]))
        function.__defaults__, keywords, *parts = self.live(rest[1])
        function.__kwdefaults__ = dict(keywords)
        program.instructions, program.lines, program.constants, program.registers = parts
        return function


def _name_of(item: Any) -> tuple[str, str]:
    return item.__module__, item.__qualname__


def _found(module: str, name: str) -> object:
    return reduce(getattr, name.split("."), sys.modules.get(module) or import_module(module))


def _place_in_library(value: Any) -> tuple[str, str]:
    try:
        module, name = _name_of(getattr(value, "__wrapped__", value))
        if module.partition(".")[0] in ("rewright", "builtins") and _found(module, name) is value:
            return module, name
    except AttributeError:
        pass
    raise NotPortable
