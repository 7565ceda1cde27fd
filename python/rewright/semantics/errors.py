"""How running and checking end badly."""

from rewright.ir import Error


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
