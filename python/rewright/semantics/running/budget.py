"""Limits on a run, and the account of what it has used."""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from rewright.ir import Op
from rewright.semantics.errors import OverBudget, Stop, located

_SMALL = 1 << 14
"""Arrays of fewer elements are not worth an entry in the account."""
_LANES_PER_STEP = 1 << 12
_DEFAULT_WORK = 5_000_000
_NATIVE_STEPS_PER_WORK = 400
_ENDLESS = 1 << 50


class Budget(NamedTuple):
    """The limits on one run of a function. A run that exceeds one raises `OverBudget`."""

    steps: int | None = None
    """The most ops that may execute. An op on a large array counts one more step for each 4,096 elements.

    By default the limit is 5,000,000 steps, and 400 scalar ops that run in the Rust core count as one step.
    """
    memory: int = 2 << 30
    """The most bytes that all live arrays may take together."""

    @staticmethod
    def given(steps: int | None, mebibytes: int | None) -> Budget:
        """Makes a budget from `--max-steps` and `--max-memory`, where None stands for the default."""
        return Budget(steps or None, mebibytes << 20 if mebibytes else DEFAULT_BUDGET.memory)


DEFAULT_BUDGET = Budget()


class Account:
    """The state of one run that lanes need: what is spent, and which op any new poison is due to."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.allowance = _DEFAULT_WORK if budget.steps is None else _ENDLESS
        """The `work` after which this run is given up."""
        self.steps = 0
        self.native_steps = 0
        """Those in the core, which are not among `steps`."""
        self.bytes = 0
        self.op: Op | None = None
        self.poison_read = 0
        """The origin of poison that the running meaning has handed to numpy, or 0."""
        self.origins: dict[Op | None, int] = {}

    def origin(self) -> int:
        """A positive number that stands for the running op."""
        return self.origins.setdefault(self.op, len(self.origins) + 1)

    def origin_op(self, origin: int) -> Op | None:
        return list(self.origins)[origin - 1]

    @property
    def work(self) -> int:
        """A measure of the time taken, in numpy's steps."""
        return self.steps + self.native_steps // _NATIVE_STEPS_PER_WORK

    def native_steps_left(self) -> int:
        left = (self.allowance - self.steps) * _NATIVE_STEPS_PER_WORK
        return (left if self.budget.steps is None else min(left, self.budget.steps - self.steps)) - self.native_steps

    def step(self) -> None:
        self.steps += 1
        if self.native_steps_left() < 0:
            self.give_up()

    def give_up(self) -> NoReturn:
        passed = f"the default budget after {self.steps + self.native_steps:,}"
        if self.budget.steps is not None:
            passed = f"the budget of {self.budget.steps:,}"
        raise Stop(OverBudget, f"exceeds {passed} steps; raise it with --max-steps")

    def fits(self, count: int, item_size: int = 8) -> bool:
        return self.bytes + count * item_size <= self.budget.memory

    def reserve(self, count: int, item_size: int = 8) -> None:
        if not self.fits(count, item_size):
            raise Stop(
                OverBudget,
                f"needs {count:,} elements, which exceeds the memory budget of {self.budget.memory >> 20:,} MiB; "
                "raise it with --max-memory",
            )

    def keep(self, size: int) -> None:
        """Charges for bytes that stay until the run ends."""
        self.reserve(size, 1)
        self.bytes += size

    def hold(self, array: NDArray[Any]) -> None:
        """Charges for a new array until it is dropped."""
        if array.size >= _SMALL and array.base is None:
            self.reserve(array.size, array.itemsize)
            self.steps += array.size // _LANES_PER_STEP
            self.bytes += array.nbytes
            weakref.finalize(array, self._release, array.nbytes)

    def _release(self, size: int) -> None:
        self.bytes -= size


account: ContextVar[Account] = ContextVar("account")


@contextmanager
def spending(op: Op, budget: Budget) -> Iterator[Account]:
    """Opens the account that lanes charge to. A `Stop` from outside any meaning is reported at `op`."""
    token = account.set(Account(budget))
    try:
        with np.errstate(all="ignore"):
            yield account.get()
    except Stop as stop:
        raise located(op, stop) from None
    finally:
        account.reset(token)
