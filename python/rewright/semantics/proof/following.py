"""Runs instrumented copies of a rule and of all that it calls, and notes what they do that no proof can rest on."""

from __future__ import annotations

import dis
import enum
import functools
import math
import operator
import sys
from collections.abc import Callable, Mapping, Set
from types import (
    BuiltinFunctionType,
    FunctionType,
    MappingProxyType,
    MethodType,
    ModuleType,
    NoneType,
    UnionType,
)
from typing import Any

from rewright import _core
from rewright._compiler.functions import compile_function
from rewright.ir import Attribute, Error, Op
from rewright.ir.errors import NoMatch
from rewright.rewrite import Pass
from rewright.semantics.errors import unlocated
from rewright.semantics.proof import reals
from rewright.semantics.proof.constants import Literal
from rewright.semantics.proof.instrumenting import Test, instrumented
from rewright.semantics.proof.integers import Integer
from rewright.semantics.proof.interception import Unseen, ask_class, listening
from rewright.semantics.proof.paths import current
from rewright.semantics.proof.reals import Real
from rewright.semantics.proof.solver import CannotFollow
from rewright.semantics.proof.unseen import UnseenKind, UnseenOp, UnseenUses, either_way

_NUMBERS = (Integer, Real)
_TRUSTED = ("rewright.ir.", "rewright.define.fields.", "rewright.rewrite.analysis.", "rewright.semantics.proof.")
"""These only pass a call on to the core, or to the prover."""
_PURE_LIBRARIES = frozenset(
    ("builtins", "math", "_operator", "itertools", "functools", "_functools", "typing", "fractions", "numpy")
)
_IMPURE = frozenset(
    (id, hash, open, input, eval, exec, globals, locals, vars, setattr, delattr, __import__, super, object)
) | {operator.is_, operator.is_not, operator.attrgetter, operator.methodcaller}
_TAKE_FUNCTIONS = ("map", "filter", "sorted", "sort", "min", "max", "reduce", "partial", "iter")
_IMMUTABLE = (NoneType, int, float, complex, str, bytes, range, UnionType, type, ModuleType, Attribute, enum.Enum)
_CODE = (FunctionType, BuiltinFunctionType, _core.Primitive, functools._lru_cache_wrapper)
_ABOUT_LOOPS = ("is_valid_dim", "is_valid_symbol", "has_short_rows", "stays_scalar")
"""Built-in questions about the loops around an op. They only read, and no result depends on their answers."""
_PLAIN_METHODS = frozenset(("__new__", "__repr__", "__str__", "__getnewargs__", "__replace__", "__annotate_func__"))


def _type(item: Any, *more: Any) -> Any:
    if more:
        raise CannotFollow("it makes a class")
    if type(item) is UnseenOp:
        return UnseenKind(item)
    if type(item) in (*_NUMBERS, Literal) or isinstance(item, Unseen):
        return item.__class__
    ask_class(item, None)
    return type(item)


def _keeping(kind: type, plain: Callable[..., Any], unknown: Callable[..., Any]) -> Callable[..., Any]:
    """`plain`, but for a first argument of this kind."""
    return lambda *given, **named: unknown(*given) if given and type(given[0]) is kind else plain(*given, **named)


_AWARE: dict[object, Callable[..., Any]] = {
    type: _type,
    len: _keeping(UnseenUses, len, lambda uses: uses.number),
    issubclass: _keeping(UnseenKind, issubclass, lambda kind, others: isinstance(kind.op, others)),
    int: _keeping(Real, _keeping(Integer, int, lambda number: number), Real.truncated),
    float: _keeping(Real, float, lambda number: number),
    math.isnan: _keeping(Real, math.isnan, Real.is_nan),
    math.isinf: _keeping(Real, math.isinf, Real.is_infinite),
    math.isfinite: _keeping(Real, math.isfinite, Real.is_finite),
    math.copysign: reals.copysign,
}
"""In place of the library's functions that cannot be overloaded, or that must return a plain number."""


def _library(item: Any) -> str:
    """The module that a function, a class or a method of a built-in type comes from."""
    owner = getattr(item, "__self__", None)
    if owner is not None and not isinstance(owner, ModuleType):
        item = owner if isinstance(owner, type) else type(owner)
        return "builtins" if issubclass(item, tuple) else item.__module__
    return getattr(item, "__module__", None) or type(item).__module__


def _is_pure(item: Any) -> bool:
    library = _library(item)
    return library.partition(".")[0] in _PURE_LIBRARIES and "random" not in library and item not in _IMPURE


def _is_python_function(item: object) -> bool:
    return type(item) in (FunctionType, MethodType)


def _is_constant(value: object) -> bool:
    if isinstance(value, MappingProxyType):
        value = (*value, *value.values())
    if isinstance(value, tuple | frozenset):
        return all(map(_is_constant, value))
    return isinstance(value, _IMMUTABLE + _CODE) or (callable(value) and _is_pure(value))


def _reassigned(names: Mapping[str, Any]) -> set[str]:
    """The globals that some function or pass of their module assigns to."""
    functions = [item.function if isinstance(item, Pass) else item for item in names.values()]
    codes = [item.__code__ for item in functions if type(item) is FunctionType and item.__globals__ is names]
    storing = [code for code in codes if dis.opmap["STORE_GLOBAL"] in code.co_code[::2]]
    return {step.argval for code in storing for step in dis.get_instructions(code) if step.opname == "STORE_GLOBAL"}


def _or_either_way(predicate: Callable[..., bool]) -> Callable[..., bool]:
    """Where a predicate cannot be followed, the rule must be right for both of its answers."""

    def answer(*given: Any, **named: Any) -> bool:
        try:
            return predicate(*given, **named)
        except CannotFollow:
            return either_way(f"{predicate.__name__} {len(current.get().conditions)}")

    return answer


def _asks_about_loops(function: Any) -> bool:
    return function.__module__.startswith("rewright.") and function.__name__ in _ABOUT_LOOPS


class Follower:
    """Follows the code of one claim. Instrumented code calls the methods from `test` on."""

    def __init__(self, function: Any, is_staged: bool, wrap: Callable[[Any, Any], Any] | None = None) -> None:
        self.is_staged, self._wrap = is_staged, wrap
        self.doubts: list[str] = []
        """Why there can be no proof. The search goes on, as it may still find a counterexample."""
        self.tests: list[Test] = []
        self.taken: set[tuple[int, bool]] = set()
        """The outcomes of tests in this run."""
        self.ever_taken: set[tuple[int, bool]] = set()
        self.on_unknowns: set[int] = set()
        """The comparisons that an unknown number has reached."""
        self.kinds_asked_for: dict[type[Op], None] = {}
        self.reads_numbers = False
        """Whether it has read an attribute for which only a few numbers are tried."""
        self._codes: set[object] = set()
        self._callees: dict[object, Any] = {}
        self._getters: dict[tuple[type, str], Any] = {}
        self.function = self._copy(function, is_own=True)

    def doubt(self, reason: str) -> None:
        if reason not in self.doubts:
            self.doubts.append(reason)

    def start(self) -> None:
        self.ever_taken |= self.taken
        self.taken = set()

    def _copy(self, function: Any, is_own: bool = False) -> Any:
        name = function.__name__
        try:
            if self.is_staged:
                compile_function(function)
            made = instrumented(function, self, self.tests, is_own, self.is_staged)
        except Error as error:
            self.doubt(f"'{name}' cannot be {'staged' if self.is_staged else 'read'}: {unlocated(error)}")
            return function
        self._codes.update(made.codes)
        for keyword in made.unfollowed:
            self.doubt(f"'{name}' uses `{keyword}` in a way that the prover cannot follow")
        reassigned = _reassigned(function.__globals__)
        for variable, value in made.outside.items():
            self._check_constant(variable, value, variable in reassigned)
        return _or_either_way(made.function) if made.is_predicate and not is_own else made.function

    def _check_constant(self, name: str, value: object, is_reassigned: bool = False) -> None:
        if is_reassigned or not _is_constant(value):
            self.doubt(f"it reads '{name}', which can change between runs")

    def test(self, test: int, value: Any) -> Any:
        if getattr(type(value), "ndim", None) is None or value.size == 1:
            self.taken.add((test, bool(value)))
        return value

    def side(self, test: int, value: Any) -> Any:
        if type(value) in _NUMBERS:
            self.on_unknowns.add(test)
        return value

    def is_same(self, first: Any, second: Any) -> bool:
        if first is second:
            return True
        for one, other in ((first, second), (second, first)):
            if issubclass(type(one), Unseen):
                return bool(one == other) if self.is_staged or other is None else one.is_same(other)
            if type(one) in (*_NUMBERS, Literal) and other is not None:
                raise CannotFollow("it compares a constant with `is`")
        # Python makes a new handle each time, where the core has only the one.
        return self.is_staged and isinstance(first, _core.Handle) and first == second

    def is_in(self, item: Any, items: Any) -> bool:
        if issubclass(type(item), (*_NUMBERS, Unseen)) and isinstance(items, Set | Mapping):
            return any(item == other for other in items)
        if type(item) is Integer and type(items) is range and items.step == 1:
            return bool(items.start <= item < items.stop)
        return item in items

    def member(self, owner: Any, name: str) -> Any:
        kind = type(owner)
        getter = self._getters.get((kind, name)) or self._getter(kind, name)
        return getter(owner)

    def _getter(self, kind: type, name: str) -> Any:
        item = next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), None)
        getter: Any = operator.attrgetter(name)
        if name == "__class__":
            getter = _type
        elif isinstance(item, property) and type(item.fget) is FunctionType:
            getter = self.callee(item.fget)
        elif issubclass(kind, type | ModuleType | FunctionType):
            getter = functools.partial(self._shared_member, name)
        elif not hasattr(item, "__get__"):
            self._check_constant(f"{kind.__name__}.{name}", item)
        self._getters[kind, name] = getter
        return getter

    def _shared_member(self, name: str, owner: Any) -> Any:
        value = getattr(owner, name)
        if not isinstance(value, MethodType) and not hasattr(value, "__get__"):
            self._check_constant(f"{owner.__name__}.{name}", value)
        return value

    def changed(self, owner: Any) -> Any:
        if not isinstance(owner, Op):
            self.doubt("it assigns to a member of something that is not an op")
        return owner

    def caught(self) -> None:
        error = sys.exception()
        if error is not None and not isinstance(error, Exception):
            raise error
        if not isinstance(error, NoMatch | LookupError | ArithmeticError):
            self.doubt(f"it catches {type(error).__name__}, which an unknown may raise where a number would not")

    def callee(self, function: Any) -> Any:
        kind = type(function)
        if kind is MethodType:
            called = self.callee(function.__func__)
            return function if called is function.__func__ else MethodType(called, function.__self__)
        if kind is _core.Primitive or issubclass(kind, Unseen):
            return function
        if kind is BuiltinFunctionType and not isinstance(function.__self__, ModuleType):
            return self._foreign(function)
        if kind is FunctionType and function.__code__ in self._codes:
            return function
        if function not in self._callees:
            self._callees[function] = listening(None, self._followed, function)
        return self._callees[function]

    def _followed(self, function: Any) -> Any:
        if function in _AWARE:
            return _AWARE[function]
        if function is getattr:
            return lambda owner, name, *default: (
                self.member(owner, name) if not default or hasattr(owner, name) else default[0]
            )
        if isinstance(function, functools.partial):  # `min` and `max` are among these, while a rule runs.
            self._check_constant("partial", (*function.args, *function.keywords.values()))
            return self._with_callees(
                functools.partial(self.callee(function.func), *function.args, **function.keywords)
            )
        if isinstance(function, functools._lru_cache_wrapper):
            return self.callee(function.__wrapped__)
        library = _library(function)
        if f"{library}.".startswith(_TRUSTED):
            return function
        if isinstance(function, type) and issubclass(function, Op | Attribute | BaseException):
            return function
        if isinstance(function, type) and issubclass(function, tuple) and hasattr(function, "_fields"):
            methods = [name for name, item in vars(function).items() if name[:2] == "__" and callable(item)]
            if operators := sorted(set(methods) - _PLAIN_METHODS):
                self.doubt(f"it uses '{function.__name__}', whose `{operators[0]}` the prover cannot follow")
            return function
        if library == "collections" and function.__name__ in ("_replace", "_make", "_asdict"):
            return function
        package = library.partition(".")[0]
        if type(function) is not FunctionType or package in sys.stdlib_module_names or package in _PURE_LIBRARIES:
            return self._foreign(function)
        if _asks_about_loops(function):
            return lambda *values: either_way(function.__name__, *values)
        copy = self._copy(function)
        return self._wrap(function, copy) if self._wrap else copy

    def _foreign(self, function: Any) -> Any:
        name = getattr(function, "__name__", type(function).__name__)
        if not _is_pure(function):
            self.doubt(f"it calls '{name}', which the prover cannot follow")
        library = _library(function)
        if name in _TAKE_FUNCTIONS or library == "itertools":
            return self._with_callees(function)
        # Any other library may call a function that it is given, but takes a class as data, as numpy does a dtype.
        return function if library in ("builtins", "math") else self._with_callees(function, _is_python_function)

    def _with_callees(self, function: Any, is_called: Callable[[Any], bool] = callable) -> Any:
        def followed(item: Any) -> Any:
            return self.callee(item) if is_called(item) else item

        return lambda *given, **named: function(*map(followed, given), **{k: followed(v) for k, v in named.items()})
