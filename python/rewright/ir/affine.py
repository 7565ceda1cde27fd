"""Affine expressions, maps and sets."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeVar

from rewright import _core
from rewright.ir.attributes import Attribute
from rewright.ir.primitive import primitive

T = TypeVar("T")

_LEAVES = ("dim", "symbol_ref", "constant")


@_core.bind
class AffineExpr(Attribute):
    """An expression over dimensions and symbols. The operators simplify as MLIR's do."""

    __slots__ = ()

    @property
    @primitive
    def lhs(self) -> AffineExpr:
        """The left side of an add, mul, mod, floordiv or ceildiv."""

    @property
    @primitive
    def rhs(self) -> AffineExpr:
        """The right side."""

    @primitive
    def __add__(self, other: AffineExpr | int) -> AffineExpr:
        """The sum."""

    @primitive
    def __mul__(self, other: AffineExpr | int) -> AffineExpr:
        """The product."""

    @primitive
    def __mod__(self, other: AffineExpr | int) -> AffineExpr:
        """The remainder, never negative."""

    @primitive
    def __floordiv__(self, other: AffineExpr | int) -> AffineExpr:
        """The quotient, rounded down."""

    @primitive
    def ceildiv(self, other: AffineExpr | int) -> AffineExpr:
        """The quotient, rounded up."""

    def __sub__(self, other: AffineExpr | int) -> AffineExpr:
        return self + other * -1

    @primitive
    def substitute(self, dims: Sequence[AffineExpr | int], symbols: Sequence[AffineExpr | int] = ()) -> AffineExpr:
        """This expression with its dimensions and symbols replaced, and simplified."""

    @property
    def parts(self) -> tuple[AffineExpr, ...]:
        """All subexpressions in postorder, so the last one is the expression itself."""
        return _parts(self)

    def fold(
        self,
        dims: int,
        inputs: Sequence[T],
        combine: Callable[[str, T, T], T],
        constant: Callable[[int], T] | None = None,
    ) -> T:
        """Computes it on any kind of value. `inputs` has one for each of `dims` dimensions, and then for each symbol.

        `combine` gets an operator's `kind` and the values of its two sides. `constant` makes a value of a number, where
        that is not one already.
        """
        if self.kind == "dim":
            return inputs[int(self.value)]
        stack: list[T] = []
        for part in _parts(self):
            kind = part.kind
            if kind == "constant":
                stack.append(part.value if constant is None else constant(part.value))
            elif kind in _LEAVES:
                stack.append(inputs[part.value if kind == "dim" else dims + part.value])
            else:
                stack.append(combine(kind, stack.pop(-2), stack.pop()))
        return stack[0]


@lru_cache(maxsize=256)
def _parts(expr: AffineExpr) -> tuple[AffineExpr, ...]:
    """Without recursion, since an expression can be deeper than Python allows."""
    found, pending = [], [expr]
    while pending:
        part = pending.pop()
        found.append(part)
        if part.kind not in _LEAVES:
            pending += [part.lhs, part.rhs]
    return tuple(reversed(found))


@_core.bind
class AffineMap(Attribute):
    """An affine map, such as `affine_map<(d0)[s0] -> (d0 + s0)>`."""

    __slots__ = ()

    @property
    @primitive
    def dims(self) -> int:
        """The number of dimensions."""

    @property
    @primitive
    def symbols(self) -> int:
        """The number of symbols."""

    @property
    @primitive
    def results(self) -> tuple[AffineExpr, ...]:
        """The result expressions."""


@_core.bind
class AffineSet(Attribute):
    """An integer set, such as `affine_set<(d0) : (d0 - 1 >= 0)>`."""

    __slots__ = ()

    @property
    @primitive
    def dims(self) -> int:
        """The number of dimensions."""

    @property
    @primitive
    def symbols(self) -> int:
        """The number of symbols."""

    @property
    @primitive
    def constraints(self) -> tuple[tuple[AffineExpr, bool], ...]:
        """Each expression, and whether it must equal zero rather than be at least zero."""


@primitive
def affine_dim(position: int) -> AffineExpr:
    """Makes the expression for a dimension, such as `d0`."""


@primitive
def affine_symbol(position: int) -> AffineExpr:
    """Makes the expression for a symbol, such as `s0`."""


@primitive
def affine_constant(value: int) -> AffineExpr:
    """Makes a constant expression."""


@primitive
def affine_map(dims: int, symbols: int, results: Sequence[AffineExpr | int]) -> AffineMap:
    """Makes an affine map from its numbers of dimensions and symbols, and its results."""


@primitive
def affine_set(dims: int, symbols: int, constraints: Sequence[tuple[AffineExpr, bool]]) -> AffineSet:
    """Makes an integer set. Each constraint is an expression, and whether it must be 0 rather than at least 0."""
