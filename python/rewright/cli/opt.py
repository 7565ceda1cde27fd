"""The jobs of `rewright-opt` that need Python, and all those of `rewright optimize`. The core reads and writes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from rewright import _core
from rewright.cli.files import flush_stdout
from rewright.cli.process import diagnose
from rewright.cli.terminal import report
from rewright.ir import Op
from rewright.pipeline import catalog, plugins
from rewright.pipeline.runner import Passes, as_steps
from rewright.rewrite import Instrument, Step


class Flag(NamedTuple):
    name: str
    kind: str
    value_name: str | None
    help: str
    shared_as: str | None
    """Its name in `rewright optimize`."""


FLAGS = [Flag(*flag) for flag in _core.flags()]
_QUESTIONS = ("help", "version", "list-passes", "show-dialects")
_SWITCHES = ("stats", "trace", "eager", "verify-each", "verify-each-rewrite")


def run(arguments: Sequence[str], input_is_stdin: bool = False) -> int:
    """Returns the exit status, or raises `Error`. With `input_is_stdin` the named input was read already."""
    settings = _core.Settings(list(arguments))
    for plugin in settings.get("load") or ():
        plugins.load(plugin, eager=bool(settings.get("eager")))
    if question := next(filter(settings.get, _QUESTIONS), None):
        print(_answer(question))
        return 0
    steps = as_steps(settings.steps())
    if settings.get("dump-pass-pipeline"):
        report(_pipeline_text(steps))
    check = settings.get("check") or False
    if check:
        from rewright.semantics import Budget

        check = Budget.given(settings.get("max-steps"), settings.get("max-memory"))
    passes = _Flushing(steps, _instruments(settings, steps), check, bool(settings.get("allow-unchecked")))
    flush_stdout()
    return 0 if settings.run(passes.names, passes, diagnose, input_is_stdin) else 1


class _Flushing(Passes):
    def run_pass(self, module: Op, position: int) -> None:
        super().run_pass(module, position)
        flush_stdout()


def _pipeline_text(steps: Sequence[Step]) -> str:
    """The passes with the options that were given, in a form that `--pass-pipeline` reads."""
    from rewright.cli.listing import option_text

    def spelled(value: object) -> str:
        text = option_text(value)
        return text if re.fullmatch(r"[\w.+-]+", text) else f"'{text}'" if '"' in text else f'"{text}"'

    def line(step: Step) -> str:
        options = " ".join(
            f"{name.rstrip('_').replace('_', '-')}={spelled(value)}" for name, value in step.options.items()
        )
        inner = step.pass_.name + (f"{{{options}}}" if options else "")
        return "\n  " + "".join(f"{name}(" for name in step.nesting) + inner + ")" * len(step.nesting)

    return f"Pass Manager with {len(steps)} passes:\nbuiltin.module({','.join(map(line, steps))}\n)\n"


def _instruments(settings: _core.Settings, steps: Sequence[Step]) -> list[Instrument]:
    before = settings.get("mlir-print-ir-before-all") or settings.get("mlir-print-ir-before")
    only_changes = bool(settings.get("mlir-print-ir-after-change"))
    after = settings.get("mlir-print-ir-after-all") or settings.get("mlir-print-ir-after") or only_changes
    after_failure = bool(settings.get("mlir-print-ir-after-failure"))
    if not (before or after or after_failure or any(map(settings.get, ("why-not", *_SWITCHES)))):
        return []
    from rewright import debugging

    def to_text(op: Op) -> str:
        switches = (bool(settings.get(f"mlir-print-{name}")) for name in ("op-generic", "debuginfo", "local-scope"))
        generic, locations, local_scope = switches
        return _core.to_text(op, generic, locations, local_scope, settings.get("mlir-elide-elementsattrs-if-larger"))

    instruments: list[Instrument] = [debugging.WhyNot(name, steps, report) for name in settings.get("why-not") or ()]
    if before or after or after_failure:
        printer = debugging.PrintIR(
            before=before or False,
            after=after,
            only_changes=only_changes,
            after_failure=after_failure,
            module_scope=bool(settings.get("mlir-print-ir-module-scope")),
            to_text=to_text,
            report=report,
        )
        instruments.append(printer)
    optional = (
        debugging.Statistics(report),
        debugging.Trace(report),
        debugging.Eager(),
        debugging.VerifyEachPass(),
        debugging.VerifyEachRewrite(),
    )
    # A pass that leaves invalid IR has failed too.
    implied = "verify-each" if after_failure else None
    return instruments + [
        each for each, switch in zip(optional, _SWITCHES) if settings.get(switch) or switch == implied
    ]


def _answer(question: str) -> str:
    if question == "version":
        return f"rewright {_core.__version__}"
    if question == "show-dialects":
        return f"Available Dialects: {','.join(catalog.all_dialects())}"
    from rewright.cli.listing import columns, passes_section

    if question == "list-passes":
        return passes_section("--")
    flags = [
        ("-" * min(len(flag.name), 2) + "=".join(filter(None, [flag.name, flag.value_name])), flag.help)
        for flag in FLAGS
    ]
    usage = "Usage: rewright-opt [FILE] [--PASS[='option=value ...']]... [FLAG]..."
    summary = "Reads MLIR from FILE or standard input, runs the passes in order, and prints the result."
    return f"{usage}\n\n{summary}\n\nFlags, with one dash or two:\n{columns(flags)}\n\n{passes_section('--')}"
