"""The parts of Python's own library that staged code can call, as primitives of the core."""

from __future__ import annotations

import builtins
import math
import sys
from enum import Enum
from types import GeneratorType, MappingProxyType, MethodType
from typing import Any

from rewright import _core
from rewright.ir.primitive import primitive

_NOT_GIVEN = type(None)


class Unassigned:
    """What a variable holds at first, if it may be read too early."""


@primitive
def set_item(container: Any, key: Any, value: Any) -> Any: ...


@primitive
def get_slice(whole: Any, start: Any, stop: Any, step: Any) -> Any: ...


@primitive
def concatenate(*parts: Any) -> Any: ...


@primitive
def iterable(source: Any) -> Any: ...


@primitive
def closure(function: Any, captured: Any) -> Any: ...


@primitive
def generator(step: Any, state: Any) -> Any: ...


@primitive
def instance(kind: Any, fields: Any) -> Any: ...


@primitive
def sorted_by_first(pairs: Any, reverse: Any) -> Any: ...


@primitive
def write_text(text: Any, is_error: Any) -> Any: ...


@primitive
def real_function(name: Any, a: Any, b: Any = 0) -> Any: ...


@primitive
def float_digits(value: Any, precision: Any, is_scientific: Any) -> Any: ...


@primitive
def float_bits(value: Any) -> Any: ...


@primitive
def op_text(op: Any) -> Any: ...


@primitive
def fail(is_about_input: Any, message: Any) -> Any: ...


@primitive
def recall(function: Any, arguments: Any) -> Any: ...


def cached(function: Any) -> Any:
    """What stands for a function under `functools.lru_cache` or `cache`. It takes only positional arguments."""

    def call(*arguments: Any) -> Any:
        return recall(function, arguments)

    return call


class Builtins:
    @staticmethod
    @primitive
    def len(value: Any) -> Any: ...
    @staticmethod
    @primitive
    def ord(text: Any) -> Any: ...
    @staticmethod
    @primitive
    def chr(code: Any) -> Any: ...
    @staticmethod
    @primitive
    def iter(items: Any) -> Any: ...
    @staticmethod
    @primitive
    def next(iterator: Any, *default: Any) -> Any: ...
    @staticmethod
    @primitive
    def repr(value: Any) -> Any: ...
    @staticmethod
    @primitive
    def frozenset(items: Any = ()) -> Any: ...
    @staticmethod
    @primitive
    def range(first: Any, second: Any = None, step: Any = 1) -> Any: ...
    @staticmethod
    @primitive
    def enumerate(iterable: Any, start: Any = 0) -> Any: ...
    @staticmethod
    @primitive
    def zip(*sequences: Any, strict: Any = False) -> Any: ...
    @staticmethod
    @primitive
    def reversed(items: Any) -> Any: ...
    @staticmethod
    @primitive
    def sorted(items: Any, *, reverse: Any = False) -> Any: ...
    @staticmethod
    @primitive
    def min(*items: Any, default: Any = _NOT_GIVEN) -> Any: ...
    @staticmethod
    @primitive
    def max(*items: Any, default: Any = _NOT_GIVEN) -> Any: ...
    @staticmethod
    @primitive
    def sum(items: Any, start: Any = 0, *, _python: int = sys.version_info.minor) -> Any: ...
    @staticmethod
    @primitive
    def prod(items: Any, *, start: Any = 1) -> Any: ...
    @staticmethod
    @primitive
    def any(items: Any) -> Any: ...
    @staticmethod
    @primitive
    def all(items: Any) -> Any: ...
    @staticmethod
    @primitive
    def abs(value: Any) -> Any: ...
    @staticmethod
    @primitive
    def divmod(a: Any, b: Any) -> Any: ...
    @staticmethod
    @primitive
    def pow(base: Any, exponent: Any) -> Any: ...
    @staticmethod
    @primitive
    def gcd(*values: Any) -> Any: ...
    @staticmethod
    @primitive
    def isnan(value: Any) -> Any: ...
    @staticmethod
    @primitive
    def isinf(value: Any) -> Any: ...
    @staticmethod
    @primitive
    def isfinite(value: Any) -> Any: ...
    @staticmethod
    @primitive
    def copysign(value: Any, sign: Any) -> Any: ...
    @staticmethod
    @primitive
    def isinstance(value: Any, kinds: Any) -> Any: ...
    @staticmethod
    @primitive
    def issubclass(kind: Any, kinds: Any) -> Any: ...
    @staticmethod
    @primitive
    def type(value: Any) -> Any: ...
    @staticmethod
    @primitive
    def int(value: Any = 0) -> Any: ...
    @staticmethod
    @primitive
    def bool(value: Any = False) -> Any: ...
    @staticmethod
    @primitive
    def float(value: Any = 0) -> Any: ...
    @staticmethod
    @primitive
    def str(value: Any = "") -> Any: ...
    @staticmethod
    @primitive
    def tuple(items: Any = ()) -> Any: ...
    @staticmethod
    @primitive
    def list(items: Any = ()) -> Any: ...
    @staticmethod
    @primitive
    def set(items: Any = ()) -> Any: ...
    @staticmethod
    @primitive
    def dict(pairs: Any = ()) -> Any: ...


class Int:
    @primitive
    def bit_length(self) -> Any: ...
    @primitive
    def bit_count(self) -> Any: ...


class Tuple:
    @primitive
    def index(self, item: Any) -> Any: ...
    @primitive
    def count(self, item: Any) -> Any: ...


class List(Tuple):
    @primitive
    def append(self, item: Any) -> Any: ...
    @primitive
    def extend(self, items: Any) -> Any: ...
    @primitive
    def pop(self, index: Any = -1) -> Any: ...
    @primitive
    def insert(self, index: Any, item: Any) -> Any: ...
    @primitive
    def reverse(self) -> Any: ...


class Mapping:
    @primitive
    def get(self, key: Any, default: Any = None) -> Any: ...
    @primitive
    def items(self) -> Any: ...
    @primitive
    def keys(self) -> Any: ...
    @primitive
    def values(self) -> Any: ...


class Dict(Mapping):
    @primitive
    def setdefault(self, key: Any, default: Any = None) -> Any: ...
    @primitive
    def pop(self, key: Any, *default: Any) -> Any: ...
    @primitive
    def update(self, more: Any) -> Any: ...


class Set:
    @primitive
    def add(self, item: Any) -> Any: ...
    @primitive
    def discard(self, item: Any) -> Any: ...
    @primitive
    def update(self, more: Any) -> Any: ...


class Str:
    @primitive
    def join(self, parts: Any) -> Any: ...
    @primitive
    def startswith(self, starts: Any) -> Any: ...
    @primitive
    def endswith(self, ends: Any) -> Any: ...
    @primitive
    def split(self, separator: Any = None) -> Any: ...
    @primitive
    def replace(self, old: Any, new: Any) -> Any: ...


FUNCTIONS: dict[Any, Any] = {
    getattr(builtins, name, None) or getattr(math, name): getattr(Builtins, name)
    for name in vars(Builtins)
    if not name.startswith("_")
}
"""What stands in for each function and constructor."""

METHODS: dict[type, type] = {
    int: Int, tuple: Tuple, range: Tuple, list: List, MappingProxyType: Mapping, dict: Dict, set: Set, str: Str,
}  # fmt: skip

_VIEWS: tuple[type, ...] = type({}.keys()), type({}.values()), type({}.items())
for _kind in (MappingProxyType, range, *_VIEWS, MethodType, GeneratorType, enumerate, zip, reversed, Enum):
    _core.bind(_kind)
