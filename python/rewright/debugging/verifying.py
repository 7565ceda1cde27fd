"""Instruments that help to find where the IR goes wrong."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.debugging.reporting import rule_name
from rewright.define import Isolated
from rewright.ir import Error, Op, verify
from rewright.rewrite import Instrument, Step
from rewright.staging import Rule


class Eager(Instrument):
    """Runs rules as plain Python instead of compiling them, so that a debugger can stop in them."""

    eager = True


class VerifyEachPass(Instrument):
    """Verifies the module after each pass, so that the error names the pass that left invalid IR."""

    def after_pass(self, step: Step, module: Op) -> None:
        try:
            verify(module)
        except Error as error:
            raise Error(error.diagnostic.with_notes(f"the pass '{step.pass_.name}' left the IR invalid")) from None


class VerifyEachRewrite(VerifyEachPass):
    """Verifies the function after each rewrite, so that the error names the rule that left invalid IR."""

    watches_rewrites = True

    def trying(self, rule: Rule | None, op: Op) -> None:
        self.name, self.around = op.name, op.parent or op

    def applied(self, rule: Rule | None, op: Op, built: Sequence[Op]) -> None:
        function = self.around
        while not isinstance(function, Isolated) and function.parent:
            function = function.parent
        try:
            verify(function)
        except Error as error:
            place = f" ({rule.source})" if rule else ""
            message = f"{rule_name(rule)}{place} left the IR invalid when it rewrote this '{self.name}'"
            raise Error(error.diagnostic.with_notes(op.diagnostic(message, "note"))) from None
