"""The methods of tuples, lists, dicts and sets, and the statements that edit them."""

from __future__ import annotations

from typing import Any


def _clamped(position: int | None, default: int, length: int) -> int:
    if position is None:
        return default
    position |= 0  # Only an integer can do this.
    return max(position + length, 0) if position < 0 else min(position, length)


def set_slice(items: Any, start: Any, stop: Any, step: Any, new: Any) -> None:
    """`items[start:stop:step] = new`"""
    if not isinstance(items, list):
        raise TypeError("only a list can be assigned a slice")
    new = list(new)
    if step is None or step | 0 == 1:
        start = _clamped(start, 0, len(items))
        new += items[max(_clamped(stop, len(items), len(items)), start) :]
        _truncate(items, start)
        items += new
        return
    for position, item in list(zip(range(len(items))[start:stop:step], new, strict=True)):
        items[position] = item


def delete_slice(items: Any, start: Any, stop: Any, step: Any) -> None:
    """`del items[start:stop:step]`"""
    dropped = set(range(len(items))[start:stop:step])
    items[:] = [item for position, item in enumerate(items) if position not in dropped]


def delete_item(container: Any, key: Any) -> None:
    """`del container[key]`"""
    if not isinstance(container, list | dict):
        raise TypeError(f"`del` needs a list or a dict, but got a {type(container).__name__}")
    container.pop(key)


def _truncate(items: list[Any], length: int) -> None:
    while len(items) > length:
        items.pop()


def is_in_range(item: Any, start: int, stop: int, step: int) -> bool:
    """`item in range(start, stop, step)`, without making the range, which the core holds as a tuple."""
    if not isinstance(start | stop | step, int) or step == 0:
        raise ValueError("a range takes integers, and a step that is not zero")
    is_inside = isinstance(item, int | float) and (start <= item < stop if step > 0 else stop < item <= start)
    return is_inside and item == int(item) and (int(item) - start) % step == 0


class Container:
    """These are for use as values, as in `key=sizes.__getitem__`."""

    def __getitem__(self: Any, key: Any, /) -> Any:
        return self[key]

    def __contains__(self: Any, item: Any, /) -> bool:
        return item in self


class Tuple(Container):
    def index(self: Any, item: Any, start: int, stop: int = 1 << 62, /) -> Any:
        return self[start | 0 : stop | 0].index(item) + _clamped(start, 0, len(self))


class List(Tuple):
    def clear(self: Any) -> None:
        _truncate(self, 0)

    def copy(self: Any) -> Any:
        return self[:]

    def remove(self: Any, item: Any, /) -> None:
        self.pop(self.index(item))

    def sort(self: Any, *, key: Any = None, reverse: bool = False) -> None:
        # As in Python, the list looks empty while it is sorted.
        items = self[:]
        self.clear()
        items = sorted(items, key=key, reverse=reverse)
        if self:
            raise ValueError("the list changed while it was sorted")
        self += items


class Mapping(Container):
    def copy(self: Any) -> Any:
        return dict(self)


class Dict(Mapping):
    def clear(self: Any) -> None:
        while self:
            self.popitem()

    def popitem(self: Any) -> Any:
        key = next(reversed(self))
        return key, self.pop(key)

    @staticmethod
    def fromkeys(keys: Any, value: Any = None, /) -> Any:
        return {key: value for key in keys}  # noqa: C420  This is that method.


class View:
    def isdisjoint(self: Any, other: Any, /) -> bool:
        return not any(item in self for item in other)

    def __repr__(self: Any) -> str:
        return f"{type(self).__name__}({list(self)})"


class FrozenSet(Container):
    def copy(self: Any) -> Any:
        return type(self)(self)

    def union(self: Any, *others: Any) -> Any:
        result = set(self)
        for other in others:
            result.update(other)
        return type(self)(result)

    def intersection(self: Any, *others: Any) -> Any:
        result = self.copy()
        for other in others:
            result &= set(other)
        return result

    def difference(self: Any, *others: Any) -> Any:
        return self - set().union(*others)

    def symmetric_difference(self: Any, other: Any, /) -> Any:
        return self ^ set(other)

    def issubset(self: Any, other: Any, /) -> Any:
        return self <= set(other)

    def issuperset(self: Any, other: Any, /) -> Any:
        return all(item in self for item in other)

    def isdisjoint(self: Any, other: Any, /) -> Any:
        return not any(item in self for item in other)


class Set(FrozenSet):
    def update(self: Any, *others: Any) -> None:
        for other in others:
            self.update(other)

    def intersection_update(self: Any, *others: Any) -> None:
        for other in others:
            self &= set(other)

    def difference_update(self: Any, *others: Any) -> None:
        for other in others:
            self -= set(other)

    def symmetric_difference_update(self: Any, other: Any, /) -> None:
        self ^= set(other)

    def clear(self: Any) -> None:
        self -= self

    def remove(self: Any, item: Any, /) -> None:
        if item not in self:
            raise KeyError("the item is not in the set")
        self.discard(item)

    def pop(self: Any) -> Any:
        item = next(iter(self))
        self.discard(item)
        return item
