"""The IR before and after passes, as `mlir-opt` dumps it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rewright.debugging.reporting import Report, to_stderr
from rewright.ir import Op, to_text
from rewright.pipeline.catalog import find_pass
from rewright.rewrite import Instrument, Step

# Tests written for mlir-opt match on its names for these passes.
_TITLES = {
    "affine-scalrep": "AffineScalarReplacement",
    "canonicalize": "Canonicalizer",
    "convert-scf-to-cf": "SCFToControlFlowPass",
    "cse": "CSE",
    "inline": "Inliner",
    "lower-affine": "LowerAffinePass",
    "sccp": "SCCP",
    "symbol-dce": "SymbolDCE",
}


class PrintIR(Instrument):
    """Prints the IR before or after passes, in the form that `mlir-opt` uses.

    `before` and `after` are the names of passes, or True for all of them. With `only_changes`, the IR is printed after
    a pass only if the pass changed it. With `after_failure`, it is also printed after a pass that fails. With
    `module_scope`, a nested pass prints the whole module. `report` receives the text, which by default goes to stderr.
    """

    def __init__(
        self,
        *,
        before: bool | Sequence[str] = False,
        after: bool | Sequence[str] = True,
        only_changes: bool = False,
        after_failure: bool = False,
        module_scope: bool = False,
        to_text: Callable[[Op], str] = to_text,
        report: Report = to_stderr,
    ) -> None:
        self.chosen = {"Before": before, "After": after}
        for names in self.chosen.values():
            for name in () if isinstance(names, bool) else names:
                find_pass(name)
        self.only_changes, self.module_scope, self.to_text, self.report = only_changes, module_scope, to_text, report
        self.after_failure = after_failure
        self.earlier: dict[Op, int] = {}

    def before_pass(self, step: Step, module: Op) -> None:
        for op in self._shown("Before", step, module):
            self._dump("Before", step, op)
        if self.only_changes:
            self.earlier = {op: hash(to_text(op)) for op in self._shown("After", step, module)}

    def after_pass(self, step: Step, module: Op) -> None:
        for op in self._shown("After", step, module):
            if not self.only_changes or self.earlier.get(op) != hash(to_text(op)):
                self._dump("After", step, op)

    def pass_failed(self, step: Step, module: Op) -> None:
        if self.after_failure:
            for op in [module] if self.module_scope else step.roots(module):
                self._dump("After", step, op, " Failed")

    def _shown(self, when: str, step: Step, module: Op) -> list[Op]:
        names = self.chosen[when]
        if not (names if isinstance(names, bool) else step.pass_.name in names):
            return []
        return [module] if self.module_scope else step.roots(module)

    def _dump(self, when: str, step: Step, op: Op, outcome: str = "") -> None:
        name = step.pass_.name
        title = _TITLES.get(name) or name.title().replace("-", "")
        gap = "\n" if op.parent else "\n\n"
        self.report(f"// -----// IR Dump {when} {title}{outcome} ({name}) //----- //\n{self.to_text(op).rstrip()}{gap}")
