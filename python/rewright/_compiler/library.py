"""The parts of Python's own library that staged code can call, as primitives of the core."""

from __future__ import annotations

import builtins
import math
from typing import Any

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
def add_in_place(target: Any, value: Any) -> Any: ...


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
    def range(first: Any, second: Any = None, step: Any = 1) -> Any: ...
    @staticmethod
    @primitive
    def enumerate(items: Any, start: Any = 0) -> Any: ...
    @staticmethod
    @primitive
    def zip(*sequences: Any, strict: Any = False) -> Any: ...
    @staticmethod
    @primitive
    def reversed(items: Any) -> Any: ...
    @staticmethod
    @primitive
    def sorted(items: Any, reverse: Any = False) -> Any: ...
    @staticmethod
    @primitive
    def min(*items: Any, default: Any = _NOT_GIVEN) -> Any: ...
    @staticmethod
    @primitive
    def max(*items: Any, default: Any = _NOT_GIVEN) -> Any: ...
    @staticmethod
    @primitive
    def sum(items: Any, start: Any = 0) -> Any: ...
    @staticmethod
    @primitive
    def prod(items: Any, start: Any = 1) -> Any: ...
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


class Dict:
    @primitive
    def get(self, key: Any, default: Any = None) -> Any: ...
    @primitive
    def items(self) -> Any: ...
    @primitive
    def keys(self) -> Any: ...
    @primitive
    def values(self) -> Any: ...
    @primitive
    def setdefault(self, key: Any, default: Any) -> Any: ...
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
} | {frozenset: Builtins.set}
"""What stands in for each function and constructor."""

METHODS: dict[type, type] = {int: Int, tuple: Tuple, list: List, dict: Dict, set: Set, str: Str}
