"""Reads, optimizes and writes: the one code path behind `rewright optimize` and `rewright-opt`."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from rewright import _core
from rewright.cli.files import Output, display_name, read_bytes, read_module
from rewright.cli.process import describe
from rewright.cli.terminal import Progress, report
from rewright.ir import Error, Op, parse
from rewright.pipeline import optimize
from rewright.rewrite import Instrument, Step

SPLIT_MARKER = "// -----"
_MOST = 2**62

# Freeing a large module takes time that the exit of the process saves.
_last_module: list[Op] = []


class Settings:
    """All that flags can change, with the defaults."""

    input = "-"
    output = "-"
    steps: Sequence[Step] = ()
    allow_unregistered = False
    split_marker = ""
    output_split_marker = SPLIT_MARKER
    verify_diagnostics = False
    threads = 0

    generic = False
    locations = False
    local_scope = False
    elide: int | None = None

    check = False
    allow_unchecked = False
    max_steps: int | None = None
    max_memory: int | None = None
    verify_each = False
    verify_each_rewrite = False
    why_not: Sequence[str] = ()
    trace = False
    stats = False
    eager = False
    timing = False
    print_before: Sequence[str] = ()
    print_after: Sequence[str] = ()
    print_before_all = False
    print_after_all = False
    print_after_change = False
    print_module_scope = False

    def __init__(self, **values: object) -> None:
        vars(self).update(values)


class Job(Instrument):
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        elide = settings.elide and min(settings.elide, _MOST)
        self.printing = settings.generic, settings.locations, settings.local_scope, elide
        self.instruments = [*self._debugging_instruments(), self]
        self.progress = Progress("", enabled=not settings.eager)
        self.seconds: dict[tuple[int, str], float] = {}
        self._phase, self._since = (0, "Parser"), time.perf_counter()

    def run(self) -> int:
        """Returns the exit status."""
        settings = self.settings
        _core.set_threads(min(settings.threads, _MOST))
        in_chunks = settings.split_marker or settings.verify_diagnostics
        succeeded = self._run_chunks() if in_chunks else self._run_whole()
        if settings.timing:
            from rewright.debugging.statistics import timing_report

            self._enter(0, "")
            report(timing_report([(name, seconds) for (_, name), seconds in sorted(self.seconds.items())]))
        return 0 if succeeded else 1

    def _run_whole(self) -> bool:
        with self.progress:
            self._enter(0, "Parser")
            module = read_module(self.settings.input, self.settings.allow_unregistered)
            _last_module[:] = [module]
            for remark in self._optimize(module):
                report(remark)
        with Output(self.settings.output, self.settings.input) as file:
            self._write(module, file)
        return True

    def _run_chunks(self) -> bool:
        settings, succeeded = self.settings, True
        text, output = read_bytes(settings.input), Output(settings.output, settings.input)
        with output as file:
            for position, (chunk, first_line) in enumerate(_split(text, os.fsencode(settings.split_marker))):
                if position:
                    file.write(os.fsencode(f"{settings.output_split_marker}\n"))
                succeeded &= self._run_chunk(chunk, first_line, file)
            output.is_wanted = succeeded
        return succeeded

    def _run_chunk(self, chunk: bytes, first_line: int, file: BinaryIO) -> bool:
        name, module = display_name(self.settings.input), None
        self._enter(0, "Parser")
        try:
            module = parse(chunk, name, allow_unregistered=self.settings.allow_unregistered, first_line=first_line)
            diagnostics, succeeded = self._optimize(module), True
        except Error as error:
            diagnostics, succeeded = [*(_core.take_remarks(module) if module else ()), describe(error)], False
        if module and succeeded:
            self._write(module, file)
        if self.settings.verify_diagnostics:
            from rewright.debugging.expectations import unmet_expectations

            diagnostics = unmet_expectations(chunk.decode("utf-8-sig", "replace"), name, first_line, diagnostics)
            succeeded = not diagnostics
        for diagnostic in diagnostics:
            file.flush()
            report(diagnostic)
        return succeeded

    def _optimize(self, module: Op) -> list[str]:
        settings = self.settings
        if not settings.check:
            return optimize(module, settings.steps, instruments=self.instruments)
        from rewright.semantics import Budget

        budget = Budget.given(settings.max_steps, settings.max_memory)
        return optimize(
            module, settings.steps, check=budget, allow_unchecked=settings.allow_unchecked, instruments=self.instruments
        )

    def _write(self, module: Op, file: BinaryIO) -> None:
        self._enter(len(self.settings.steps) + 2, "Output")
        _core.write(module, file, *self.printing)
        if not self.settings.local_scope:
            file.write(b"\n")  # As mlir-opt does.

    def _to_text(self, op: Op) -> str:
        return _core.to_text(op, *self.printing)

    def before_pass(self, step: Step, module: Op) -> None:
        position = next(number for number, other in enumerate(self.settings.steps, 1) if other is step)
        self._enter(position, step.pass_.name)
        self.progress.label = f"{step.pass_.name} (pass {position} of {len(self.settings.steps)})"

    def after_pass(self, step: Step, module: Op) -> None:
        self._enter(len(self.settings.steps) + 1, "Verifier")

    def _enter(self, position: int, name: str) -> None:
        """Books the time so far to the phase that ends."""
        now = time.perf_counter()
        self.seconds[self._phase] = self.seconds.get(self._phase, 0) + now - self._since
        self._phase, self._since = (position, name), now
        self.progress.label = "verifying" if position else f"reading {display_name(self.settings.input)}"

    def _debugging_instruments(self) -> list[Instrument]:
        settings = self.settings
        before = settings.print_before_all or settings.print_before
        after = settings.print_after_all or settings.print_after or settings.print_after_change
        switches = settings.stats, settings.trace, settings.eager, settings.verify_each, settings.verify_each_rewrite
        if not (before or after or settings.why_not or any(switches)):
            return []
        from rewright import debugging

        instruments: list[Instrument] = [debugging.WhyNot(name, settings.steps, report) for name in settings.why_not]
        if before or after:
            printer = debugging.PrintIR(
                before=before,
                after=after,
                only_changes=settings.print_after_change,
                module_scope=settings.print_module_scope,
                to_text=self._to_text,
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
        return instruments + [instrument for instrument, is_on in zip(optional, switches) if is_on]


def _split(text: bytes, marker: bytes) -> Iterator[tuple[bytes, int]]:
    """Each chunk, with the number of its first line. A longer run of dashes is only a comment."""
    start, searched, line = 0, 0, 1
    while marker and (end := text.find(marker, searched)) >= 0:
        searched = end + len(marker)
        if text[searched : searched + 1] != b"-":
            yield text[start:end], line
            start, line = searched, line + text.count(b"\n", start, end)
    yield text[start:], line
