"""Every element that a block computes has a number, and a tensor is an array of such numbers.

So slices, reshapes, transposes and broadcasts are numpy indexing, and leave no trace but the order in which the next
op reads its operands.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rewright import semantics
from rewright.dialects import arith
from rewright.ir import Attribute, Op, Type, Value, before, from_numpy, tensor_type
from rewright.passes.encrypted._rotations.algebra import Call, Operator
from rewright.passes.encrypted._rotations.graph import Budget

Array: TypeAlias = NDArray[Any]
Ids: TypeAlias = NDArray[np.int64]

NONE = -1
MOST_ELEMENTS = 1 << 24


class Terms(NamedTuple):
    """A sparse matrix: each row combines its columns, each times a factor and a plain element, or `NONE`."""

    rows: Ids
    columns: Ids
    factors: Array
    plains: Ids

    @classmethod
    def of(cls, columns: Ids, element: Type, factor: float = 1, rows: Ids | None = None) -> Terms:
        size = columns.size
        rows = np.arange(size) if rows is None else rows.ravel()
        return cls(rows, columns.ravel(), np.full(size, factor, dtype_for(element)), np.full(size, NONE))

    @classmethod
    def joined(cls, parts: Sequence[Terms]) -> Terms:
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts)))

    def where(self, chosen: Array | slice) -> Terms:
        return Terms(*(column[chosen] for column in self))


@dataclass(eq=False)
class Group:
    """Elements that are numbered in a row, and made in one way.

    kind      detail            elements
    input     a `Value`         those of that value
    constant  an array          those numbers
    map       how to build it   an elementwise op on its `operands`
    fold      an `Operator`     the rows of its `terms`; always secret
    """

    kind: Literal["input", "constant", "map", "fold"]
    detail: Any
    shape: tuple[int, ...]
    element: Type
    is_secret: bool
    start: int
    operands: Sequence[Ids] = ()
    terms: Terms = field(init=False)
    views: list[tuple[int, ...]] = field(default_factory=list)
    """Other shapes that the program gives to all of it."""

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def ids(self) -> Ids:
        return np.arange(self.start, self.start + self.count).reshape(self.shape)


def dtype_for(element: Type) -> type[np.generic]:
    return np.float64 if element.is_float else np.int64


def wrapped(numbers: Array, element: Type) -> Array:
    """Integers in the signed reading of their type."""
    spare = 64 - element.width
    return numbers if element.is_float else numbers << spare >> spare


def literal(numbers: Array, element: Type) -> Attribute:
    with np.errstate(over="ignore"):
        return from_numpy(numbers, tensor_type(numbers.shape, element))


def numbers_of(constant: Attribute) -> Array:
    assert constant.type is not None
    return wrapped(constant.to_numpy().astype(dtype_for(constant.type.element)), constant.type.element)


def is_uniform(array: Array) -> bool:
    """Whether all entries are the same, bit for bit."""
    bits = array.view(np.int64) if array.dtype == np.float64 else array
    return bool((bits == bits.flat[0]).all())


def ranks(keys: Ids) -> Ids:
    """For each key, how many equal ones come before it."""
    order = np.argsort(keys, kind="stable")
    ordered, result = keys[order], np.empty(keys.size, np.int64)
    result[order] = np.arange(keys.size) - np.searchsorted(ordered, ordered)
    return result


class Elements:
    """Makes groups. What depends on constants alone is computed at once, in ops that briefly stand before `anchor`."""

    def __init__(self, anchor: Op) -> None:
        self._anchor = anchor
        self.groups: list[Group] = []
        self._starts: list[int] = []
        self._end = 0
        self._applied: dict[tuple[object, ...], Ids] = {}
        self.budget = Budget(4 * MOST_ELEMENTS, "the program computes too many elements to follow each of them")

    def new(self, kind: Any, detail: object, shape: Sequence[int], element: Type, is_secret: bool) -> Group:
        group = Group(kind, detail, tuple(shape), element, is_secret, self._end)
        self.budget.spend(group.count)
        self.groups.append(group)
        self._starts.append(self._end)
        self._end += group.count
        return group

    def input(self, value: Value, is_secret: bool) -> Ids:
        return self.new("input", value, value.type.shape, value.type.element, is_secret).ids

    def constant(self, numbers: Array | float, element: Type) -> Ids:
        array = wrapped(np.asarray(numbers).astype(dtype_for(element)), element)
        if array.size > 1 and is_uniform(array):
            return np.broadcast_to(self.constant(array.flat[0], element), array.shape)
        return self.new("constant", array.ravel(), array.shape, element, False).ids

    def owner(self, id: int) -> Group:
        return self.groups[bisect_right(self._starts, id) - 1]

    def parts(self, ids: Ids) -> Iterator[tuple[Group, Array | slice]]:
        """The groups that have elements in a flat array, each with where those are."""
        if not ids.size:
            return
        first, last = (bisect_right(self._starts, end) - 1 for end in (int(ids.min()), int(ids.max())))
        if first == last:
            yield self.groups[first], slice(None)
            return
        owners = np.searchsorted(self._starts[first : last + 1], ids, "right") - 1
        order = np.argsort(owners, kind="stable")
        counts = np.bincount(owners)
        for position, end in zip(np.flatnonzero(counts), np.cumsum(counts[counts > 0])):
            yield self.groups[first + position], order[end - counts[position] : end]

    def whole(self, ids: Ids) -> Group | None:
        """The group that has just these elements, in this order."""
        group = self.owner(int(ids.flat[0]))
        return group if group.count == ids.size and np.array_equal(ids.ravel(), group.ids.ravel()) else None

    def is_secret(self, ids: Ids) -> bool:
        return any(group.is_secret for group, _ in self.parts(_squeezed(ids).ravel()))

    def secrecy(self, ids: Ids) -> Array:
        found = np.zeros(ids.size, bool)
        for group, where in self.parts(ids):
            found[where] = group.is_secret
        return found

    def numbers(self, ids: Ids) -> Array | None:
        """The elements, if all are constants."""
        few = _squeezed(ids)
        flat, found = few.ravel(), None
        for group, where in self.parts(flat):
            if group.kind != "constant":
                return None
            found = np.empty(flat.size, group.detail.dtype) if found is None else found
            found[where] = group.detail[flat[where] - group.start]
        return None if found is None else np.broadcast_to(found.reshape(few.shape), ids.shape)

    def apply(self, recipe: Any, element: Type, operands: Sequence[Ids]) -> Ids:
        """An elementwise op. It is done once for elements that a broadcast or a sliding window repeats."""
        shape = np.broadcast_shapes(*(operand.shape for operand in operands))
        operands = [_squeezed(operand) for operand in operands]
        varying = [operand for operand in operands if operand.size > 1 or self.is_secret(operand)]
        if varying and self.is_secret(varying[0]) and all(np.array_equal(each, varying[0]) for each in varying[1:]):
            result = self._on_whole_groups(recipe, element, operands, varying)
        else:
            result = self._on_distinct(recipe, element, np.broadcast_arrays(*operands))
        return np.broadcast_to(result, shape)

    def _on_whole_groups(self, recipe: Any, element: Type, operands: Sequence[Ids], varying: Sequence[Ids]) -> Ids:
        """With one variable, the op goes before the moves that made its operand, where the shape is still known."""
        flat = varying[0].ravel()
        result = np.empty_like(flat)
        fixed = [None if any(each is operand for each in varying) else operand.reshape(()) for operand in operands]
        for group, where in self.parts(flat):
            if not group.is_secret:
                given = [flat[where] if each is None else each for each in fixed]
                result[where] = self._made(recipe, element, np.broadcast_arrays(*given))
                continue
            key = (recipe, element, group, *(None if each is None else int(each) for each in fixed))
            if key not in self._applied:
                given = [group.ids if each is None else each for each in fixed]
                self._applied[key] = self._made(recipe, element, np.broadcast_arrays(*given)).ravel()
            result[where] = self._applied[key][flat[where] - group.start]
        return result.reshape(varying[0].shape)

    def _on_distinct(self, recipe: Any, element: Type, operands: Sequence[Ids]) -> Ids:
        if len(operands) == 2 and any(map(self.is_secret, operands)):
            pairs = operands[0].ravel() * self._end + operands[1].ravel()
            _, first, inverse = np.unique(pairs, return_index=True, return_inverse=True)
            if first.size < pairs.size:
                made = self._made(recipe, element, [operand.ravel()[first] for operand in operands])
                return made[inverse].reshape(operands[0].shape)
        return self._made(recipe, element, operands)

    def _made(self, recipe: Any, element: Type, operands: Sequence[Ids]) -> Ids:
        known = [numbers for operand in operands if (numbers := self.numbers(operand)) is not None]
        if len(known) == len(operands):
            types = [self.owner(int(operand.flat[0])).element for operand in operands]
            if (result := self._folded(recipe, element, known, types)) is not None:
                return self.constant(result.reshape(operands[0].shape), element)
        group = self.new("map", recipe, operands[0].shape, element, any(map(self.is_secret, operands)))
        group.operands = [operand.ravel() for operand in operands]
        return group.ids

    def _folded(self, recipe: Any, element: Type, operands: Sequence[Array], types: Sequence[Type]) -> Array | None:
        with before(self._anchor):
            constants = [arith.Constant(literal(each.ravel(), type)) for each, type in zip(operands, types)]
            op = recipe.build([each.result for each in constants], tensor_type([operands[0].size], element)).op
        try:
            return numbers_of(semantics.evaluate(op)[0])
        except (semantics.CannotRun, semantics.UndefinedBehaviour):
            return None
        finally:
            for each in (op, *constants):
                each.erase()

    def fold(self, operator: Operator, shape: Sequence[int], terms: Terms) -> Ids:
        if not self.is_secret(terms.columns):
            return self.total(operator, math.prod(shape), terms).reshape(shape)
        return self.secret_fold(operator, shape, terms).ids

    def secret_fold(self, operator: Operator, shape: Sequence[int], terms: Terms) -> Group:
        self.budget.spend(terms.rows.size)
        group = self.new("fold", operator, shape, operator.element, True)
        group.terms = terms
        return group

    def times(self, first: Ids, second: Ids, element: Type) -> Ids:
        """Products of plain elements, of which `NONE` stands for 1."""
        result, both = np.where(first == NONE, second, first), (first != NONE) & (second != NONE)
        if both.any():
            multiply = Call(arith.MulF if element.is_float else arith.MulI)
            result[both] = self.apply(multiply, element, [first[both], second[both]])
        return result

    def weights(self, factors: Array, plains: Ids, element: Type) -> Ids:
        """Factors times plain elements."""
        needed = (factors != 1) | (plains == NONE)
        ids = np.full(factors.size, NONE)
        if needed.any():
            ids[needed] = self.constant(factors[needed], element)
        return self.times(ids, plains, element)

    def total(self, operator: Operator, count: int, terms: Terms) -> Ids:
        """The rows of terms that are all plain."""
        element = operator.element
        result = np.full(count, self.constant(operator.neutral, element))
        if operator.is_sum:
            known = terms.plains == NONE
            for group, where in self.parts(terms.columns):
                known[where] &= group.kind == "constant"
            if (numbers := self.numbers(terms.columns[known])) is not None:
                sums = np.full(count, operator.neutral, numbers.dtype)
                with np.errstate(all="ignore"):
                    np.add.at(sums, terms.rows[known], numbers * terms.factors[known])
                if known.all() or sums.any() or not np.signbit(sums).all():
                    result = self.constant(sums, element).copy()
                terms = terms.where(~known)
        values = self.weights(terms.factors, self.times(terms.columns, terms.plains, element), element)
        layers = ranks(terms.rows)
        for layer in range(layers.max(initial=-1) + 1):
            rows, added = terms.rows[layers == layer], values[layers == layer]
            so_far = None if layer else self.numbers(result)
            if so_far is None or not is_uniform(np.append(so_far, operator.neutral)):
                added = self.apply(Call(operator.kind), element, [result[rows], added])
            result[rows] = added
        return result


def _squeezed(ids: Ids) -> Ids:
    """An array with size 1 along each axis along which it does not change."""
    for axis, size in enumerate(ids.shape):
        if size > 1:
            head = ids[(slice(None),) * axis + (slice(1),)]
            if not ids.strides[axis] or (
                ids.flat[0] == ids.flat[math.prod(ids.shape[axis + 1 :])] and (ids == head).all()
            ):
                ids = head
    return ids
