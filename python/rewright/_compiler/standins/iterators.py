"""The functions of `itertools`, `functools` and `bisect`.

A generator's body starts only at its first item, but `itertools` takes its iterators when it is called. So most of
these return a generator that another function makes.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rewright._compiler.library import Unassigned


def _natural(number: int) -> int:
    if number | 0 < 0:
        raise ValueError("expected an integer that is not negative")
    return number


def _count(number: Any, step: Any) -> Iterator[Any]:
    while True:
        yield number
        number = number + step


def _accumulated(items: Any, function: Any, initial: Any) -> Iterator[Any]:
    total = next(items, Unassigned) if initial is None else initial
    if total is not Unassigned:
        yield total
        for item in items:
            total = total + item if function is None else function(total, item)
            yield total


def _pairs(items: Any) -> Iterator[Any]:
    last = next(items, Unassigned)
    for item in items:
        yield last, item
        last = item


def _taken_while(predicate: Any, items: Any) -> Iterator[Any]:
    for item in items:
        if not predicate(item):
            break
        yield item


def _dropped_while(predicate: Any, items: Any) -> Iterator[Any]:
    for item in items:
        if not predicate(item):
            yield item
            yield from items


def _sliced(items: Any, start: int, stop: int | None, step: int) -> Iterator[Any]:
    position = 0
    while (stop is None or position < max(start, stop)) and (item := next(items, Unassigned)) is not Unassigned:
        if position >= start and (position - start) % step == 0:
            yield item
        position += 1


def _longest(iterators: list[Any], filling: Any) -> Iterator[Any]:
    while True:
        row = [next(items, Unassigned) for items in iterators]
        if all(item is Unassigned for item in row):
            break
        yield tuple(filling if item is Unassigned else item for item in row)


def _product(pools: list[Any], chosen: tuple[Any, ...]) -> Iterator[Any]:
    if len(chosen) == len(pools):
        yield chosen
    else:
        for item in pools[len(chosen)]:
            yield from _product(pools, (*chosen, item))


def _selections(pool: tuple[Any, ...], count: int, is_ordered: bool) -> Iterator[Any]:
    if count == 0:
        yield ()
    elif count <= len(pool):
        for position, item in enumerate(pool):
            others = (pool[:position] if is_ordered else ()) + pool[position + 1 :]
            yield from ((item, *rest) for rest in _selections(others, count - 1, is_ordered))


class Itertools:
    @staticmethod
    def chain(*parts: Any) -> Any:
        return (item for part in parts for item in part)

    @staticmethod
    def from_iterable(parts: Any, /) -> Any:
        return (item for part in parts for item in part)

    @staticmethod
    def count(start: Any = 0, step: Any = 1) -> Any:
        return _count(start, step)

    @staticmethod
    def repeat(object: Any, times: Any = Unassigned) -> Any:
        return (object for _ in (_count(0, 1) if times is Unassigned else range(times)))

    @staticmethod
    def accumulate(iterable: Any, func: Any = None, *, initial: Any = None) -> Any:
        return _accumulated(iter(iterable), func, initial)

    @staticmethod
    def pairwise(items: Any, /) -> Any:
        return _pairs(iter(items))

    @staticmethod
    def starmap(function: Any, rows: Any, /) -> Any:
        return (function(*row) for row in rows)

    @staticmethod
    def takewhile(predicate: Any, items: Any, /) -> Any:
        return _taken_while(predicate, iter(items))

    @staticmethod
    def dropwhile(predicate: Any, items: Any, /) -> Any:
        return _dropped_while(predicate, iter(items))

    @staticmethod
    def islice(items: Any, first: Any, second: Any = Unassigned, step: Any = None, /) -> Any:
        start, stop = (None, first) if second is Unassigned else (first, second)
        step = 1 if step is None else _natural(step - 1) + 1
        return _sliced(iter(items), _natural(start or 0), None if stop is None else _natural(stop), step)

    @staticmethod
    def zip_longest(*parts: Any, fillvalue: Any = None) -> Any:
        return _longest([iter(part) for part in parts], fillvalue)

    @staticmethod
    def product(*parts: Any, repeat: int = 1) -> Any:
        pools = [tuple(part) for part in parts] * repeat if _natural(repeat) else []
        return _product(pools, ()) if all(pools) else iter(())

    @staticmethod
    def permutations(iterable: Any, r: int | None = None) -> Any:
        pool = tuple(iterable)
        return _selections(pool, len(pool) if r is None else _natural(r), True)

    @staticmethod
    def combinations(iterable: Any, r: int) -> Any:
        return _selections(tuple(iterable), _natural(r), False)


class Functools:
    @staticmethod
    def reduce(function: Any, items: Any, initial: Any = Unassigned, /) -> Any:
        for item in items:
            initial = item if initial is Unassigned else function(initial, item)
        if initial is Unassigned:
            raise TypeError("an empty sequence cannot be reduced without an initial value")
        return initial


def _bisect(items: Any, item: Any, low: int, high: int | None, key: Any, is_right: bool) -> int:
    low, high = _natural(low), len(items) if high is None or high == -1 else high
    while low < high:
        middle = (low + high) // 2
        other = items[middle] if key is None else key(items[middle])
        is_past = not item < other if is_right else other < item
        low, high = (middle + 1, high) if is_past else (low, middle)
    return low


class Bisect:
    @staticmethod
    def bisect_left(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Any = None) -> int:
        return _bisect(a, x, lo, hi, key, is_right=False)

    @staticmethod
    def bisect_right(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Any = None) -> int:
        return _bisect(a, x, lo, hi, key, is_right=True)
