"""Edits that make an op with regions carry fewer values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from rewright.ir import Op, Region, before

T = TypeVar("T")


def pick(items: Sequence[T], positions: Sequence[int]) -> list[T]:
    return [items[position] for position in positions]


def keep_results(op: Op, kept: Sequence[int]) -> None:
    """Replaces an op by one with only these results. The others must be unused."""
    results = pick(op.results, kept)
    smaller = op.rebuild(op.operands, [result.type for result in results])
    for new, old in zip(smaller.regions, op.regions):
        new.take_blocks(old)
    for result, value in zip(results, smaller.results):
        result.replace_uses(value)
    op.erase()


def keep_arguments(region: Region, kept: Sequence[int], start: int = 0) -> None:
    """Erases the arguments from `start` on, but for those at `kept` positions counted from there."""
    staying = set(kept)
    region.entry.erase_arguments([value for value in region.arguments[start:] if value.index - start not in staying])


def keep_yielded(region: Region, kept: Sequence[int]) -> None:
    terminator = region.entry.terminator
    with before(terminator):
        terminator.replace(terminator.rebuild(pick(terminator.operands, kept)))
