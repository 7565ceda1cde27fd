"""How running and checking end badly."""

import re

from rewright.ir import Error, Op


class UndefinedBehaviour(Error):
    """The program did something that has no defined outcome, such as dividing by zero."""


class CannotRun(Error):
    """The program may well be right, but it cannot be run here, as when an op has no meaning."""


class OverBudget(CannotRun):
    """Running would take more steps or memory than the `Budget` allows."""


class Mismatch(Error):
    """An optimized function does not compute what the original does."""


class Stop(Exception):
    """Ends a meaning. The evaluator knows the op, and raises `kind` at its location."""

    def __init__(self, kind: type[Error], reason: str) -> None:
        super().__init__(reason)
        self.kind, self.reason = kind, reason


def located(op: Op, stop: Stop) -> Error:
    """The error that a `Stop` stands for, at the op that it ended."""
    reason, _, notes = stop.reason.partition("\n")
    return stop.kind(op.diagnostic(f"'{op.name}' op {reason}").rstrip("\n") + (notes and "\n" + notes))


def headline(error: BaseException) -> str:
    """An error's first line, to quote in another message."""
    return str(error).partition("\n")[0].replace("error: ", "", 1)


def unlocated(error: BaseException) -> str:
    return re.sub(r"^\S*:\d+: ", "", headline(error)) if isinstance(error, Error) else str(error)
