"""The insertions that have led to a tensor."""

from __future__ import annotations

from bisect import bisect_left
from typing import Generic, TypeVar

from rewright.passes.encrypted._rotations.graph import Budget

Entry = TypeVar("Entry")


class History(Generic[Entry]):
    """A chain of insertions shares one log, of which each link sees the first `_version` entries."""

    def __init__(self) -> None:
        self._log: list[tuple[int, Entry]] = []
        self._times: dict[int, list[int]] = {}
        self._version = 0

    def follow(self, earlier: History[Entry], entries: list[tuple[int, Entry]], budget: Budget) -> None:
        """Makes a new history that of another tensor, with more insertions. Where a chain forks, the log is copied."""
        if earlier._version == len(earlier._log):
            self._log, self._times = earlier._log, earlier._times
        else:
            budget.spend(earlier._version)
            entries = earlier.insertions() + entries
        for entry in entries:
            self._times.setdefault(entry[0], []).append(len(self._log))
            self._log.append(entry)
        self._version = len(self._log)

    def insertions(self) -> list[tuple[int, Entry]]:
        return self._log[: self._version]

    def inserted_at(self, position: int) -> Entry | None:
        times = self._times.get(position, ())
        count = bisect_left(times, self._version)
        return self._log[times[count - 1]][1] if count else None
