"""Lets the prover answer the questions that plain Python code puts to the core."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, NoReturn, Protocol, TypeVar

from rewright import _core
from rewright.define import ConstantLike
from rewright.ir import Op, Type, Value
from rewright.semantics.proof.integers import Integer, extremum
from rewright.semantics.proof.solver import CannotFollow

T = TypeVar("T")
_isinstance = builtins.isinstance
_TYPE_PROPERTIES: list[Any] = [(name, item) for name, item in vars(Type).items() if isinstance(item, property)]
_TYPES_OF_HANDLES = [(kind, vars(kind)["type"]) for kind in (Value, Op)]
_TEXTS = ((Op, "__str__"), (Op, "__repr__"), (Value, "__repr__"))


class Listener(Protocol):
    def primitive(self, primitive: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any: ...
    def construct(self, kind: Any, arguments: tuple[Any, ...], fields: dict[str, Any]) -> Any: ...


class Questioned(Listener, Protocol):
    """The listener of a rule, which also hears what is asked of handles."""

    def ask_same(self, first: Any, second: Any) -> None: ...
    def ask_hash(self, handle: Any) -> None: ...
    def ask_class(self, op: Op, kinds: Any) -> None: ...
    def name_of(self, item: object) -> str: ...


class Unseen:
    """Stands for a part of the program that no sketch has. What a subclass does not answer cannot be followed."""

    def __init__(self, what: str) -> None:
        self.what = what

    def refuse(self, *_: object) -> NoReturn:
        raise CannotFollow(f"it looks into {self.what}")

    def is_instance(self, kinds: Any) -> bool:
        self.refuse()

    def __eq__(self, other: object) -> bool:
        self.refuse()

    def __bool__(self) -> bool:
        self.refuse()

    def __getattr__(self, name: str) -> Any:
        raise CannotFollow(f"it reads '{name}' of {self.what}")

    __hash__ = __repr__ = __len__ = __iter__ = __getitem__ = __call__ = refuse
    __class__ = property(refuse)

    def is_same(self, other: object) -> bool:
        self.refuse()


_listener: Any = None
_questioned: Questioned | None = None


def listening(listener: Listener | None, function: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
    """Calls a function, whose calls into the core go to the listener."""
    global _listener
    around, _listener = _listener, listener
    vars(builtins).update(_PLAIN if listener is None else _AWARE)
    try:
        return function(*arguments, **keywords)
    finally:
        _listener = around
        vars(builtins).update(_PLAIN if around is None else _AWARE)


def questioning(listener: Questioned, function: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
    """`listening` to a rule. In a set or a dict, two values would differ without being compared."""
    global _questioned
    _questioned, Value.__hash__ = listener, _asking_hash  # type: ignore[method-assign, assignment]
    try:
        return listening(listener, function, *arguments, **keywords)
    finally:
        _questioned, Value.__hash__ = None, _core.Handle.__hash__  # type: ignore[method-assign]


def ask_class(item: Any, kinds: Any) -> None:
    """Tells the listener that the rule tests a constant op for `kinds`, or with None, reads its class."""
    if _listener and _questioned and issubclass(type(item), ConstantLike):
        listening(None, _questioned.ask_class, item, kinds)


def name_of(item: object) -> str:
    """What tells a value or an op from the others, in every run on one sketch."""
    assert _questioned is not None
    return listening(None, _questioned.name_of, item)


def _asking_hash(handle: _core.Handle) -> int:
    if _listener and _questioned:
        listening(None, _questioned.ask_hash, handle)
    return _core.Handle.__hash__(handle)


def _asking_equal(first: _core.Handle, second: object) -> bool:
    equal = _core.Handle.__eq__(first, second)
    if equal is False and _listener and _questioned:
        listening(None, _questioned.ask_same, first, second)
    return equal


def _asking_unequal(first: _core.Handle, second: object) -> bool:
    equal = _asking_equal(first, second)
    return equal if equal is NotImplemented else not equal


def _refusing(plain: Callable[[Any], str]) -> Callable[[Any], str]:
    def text(handle: Any) -> str:
        if _listener and _questioned:
            raise CannotFollow("it reads the text of an op or a value")
        return plain(handle)

    return text


def _asking_isinstance(item: Any, kinds: Any) -> bool:
    if issubclass(type(kinds), Unseen):
        kinds.refuse()
    if issubclass(type(item), Unseen):
        return kinds is Unseen or listening(None, item.is_instance, kinds)
    ask_class(item, kinds)
    return _isinstance(item, kinds)


def _extremum(name: str, *arguments: Any, **keywords: Any) -> Any:
    values = arguments if len(arguments) > 1 else list(*arguments)
    if "key" in keywords or Integer not in map(type, values):
        return _PLAIN[name](values, **keywords)
    return listening(None, extremum, values, name == "max")


_PLAIN: dict[str, Any] = {"isinstance": isinstance, "min": min, "max": max}
_AWARE = {"isinstance": _asking_isinstance, "min": partial(_extremum, "min"), "max": partial(_extremum, "max")}
"""The builtins that must know about unknowns, while code is being listened to."""


@cache
def _is_plain_reader(primitive: Any) -> bool:
    """Whether no listener has anything to say about it. These make up most calls."""
    name: str = primitive.__qualname__
    return name.startswith(("Type.", "Attribute.")) or name in ("Value.type", "Op.type", "Op.operands", "Op.results")


class _Shortcut(property):
    """A property that Python reads past the hooks, and that the core still finds to be its own."""

    fget: Any = None

    def __init__(self, original: property, getter: Callable[[Any], Any]) -> None:
        super().__init__(getter)
        self.fget = original.fget


@contextmanager
def installed() -> Iterator[None]:
    """Puts the hooks in place. They are process-wide, which is one reason that proofs run in worker processes."""
    call, construct = _core.Primitive.__call__, _core.construct

    def hooked_call(primitive: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if _listener is None or (len(arguments) == 1 and not keywords and _is_plain_reader(primitive)):
            return call(primitive, *arguments, **keywords)
        return listening(None, _listener.primitive, primitive, arguments, keywords)

    def hooked_construct(kind: Any, arguments: tuple[Any, ...], fields: dict[str, Any]) -> Any:
        if _listener is None:
            return construct(kind, arguments, fields)
        return listening(None, _listener.construct, kind, arguments, fields)

    hooks: list[tuple[Any, str, Any]] = [
        (_core.Primitive, "__call__", hooked_call),
        (_core, "construct", hooked_construct),
        (Value, "__hash__", _core.Handle.__hash__),
        (Op, "__hash__", _asking_hash),
        *((kind, "__eq__", _asking_equal) for kind in (Value, Op)),
        *((kind, "__ne__", _asking_unequal) for kind in (Value, Op)),
        *((kind, name, _refusing(vars(kind)[name])) for kind, name in _TEXTS),
        # Types never change, and meanings ask about them more than about anything else.
        *((Type, name, _Shortcut(item, cache(partial(call, item.fget)))) for name, item in _TYPE_PROPERTIES),
        *((kind, "type", _Shortcut(item, partial(call, item.fget))) for kind, item in _TYPES_OF_HANDLES),
    ]
    originals = [vars(owner).get(name) for owner, name, _ in hooks]
    for owner, name, hook in hooks:
        setattr(owner, name, hook)
    try:
        yield
    finally:
        for (owner, name, _), original in zip(hooks, originals):
            if original is None:
                delattr(owner, name)
            else:
                setattr(owner, name, original)
