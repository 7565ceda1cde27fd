"""The errors of running and checking."""

from rewright.ir import Diagnostic, Error, Op


class UndefinedBehaviour(Error):
    """The program did something that has no defined outcome, such as dividing by zero."""


class CannotRun(Error):
    """The program may be correct, but rewright cannot run it, for example because an op has no `meaning` method."""


class OverBudget(CannotRun):
    """Running would take more steps or memory than the `Budget` allows."""


class Mismatch(Error):
    """An optimized function does not compute what the original does."""


class Stop(Exception):
    """Ends a meaning. The evaluator knows the op, and raises `kind` at its location."""

    def __init__(self, kind: type[Error], reason: str, *notes: Diagnostic) -> None:
        super().__init__(reason)
        self.kind, self.reason, self.notes = kind, reason, notes


def located(op: Op, stop: Stop) -> Error:
    """The error that a `Stop` stands for, at the op that it ended."""
    return stop.kind(op.diagnostic(f"'{op.name}' op {stop.reason}").with_notes(*stop.notes))


def headline(error: Error) -> str:
    """An error's place and message, to quote in another message."""
    return f"{error.place}: {unlocated(error)}" if error.place else unlocated(error)


def unlocated(error: BaseException) -> str:
    return error.message.partition("\n")[0] if isinstance(error, Error) else str(error)
