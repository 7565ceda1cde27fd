"""`rewright-opt`, which takes the flags of `mlir-opt`. Its start-up time counts, so it reads them by hand."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator, Sequence
from typing import NoReturn

from rewright import __version__
from rewright.cli.job import SPLIT_MARKER, Job, Settings
from rewright.cli.process import run_and_exit
from rewright.ir import Error
from rewright.ir.registry import suggestion
from rewright.pipeline import catalog, plugins
from rewright.pipeline.syntax import parse_pipeline, parse_step
from rewright.rewrite import Step

# For each flag: the setting, the name of its value if it needs one, and its help.
FLAGS = {
    "o": ("output", "FILE", "Write to this file instead of standard output."),
    "pass-pipeline": ("", "PIPELINE", "Run passes, as in 'builtin.module(canonicalize,cse)'."),
    "load": ("", "FILE.py", "Load dialects, rules, passes and analyses first. Can be repeated."),
    "allow-unregistered-dialect": ("allow_unregistered", "", "Keep unknown ops that are in generic form."),
    "split-input-file": ("split_marker", "", "Treat each part between `// -----`, or =MARKER, as a file."),
    "output-split-marker": ("output_split_marker", "TEXT", "Write this between the parts."),
    "verify-diagnostics": ("verify_diagnostics", "", "Compare diagnostics with `// expected-error {{...}}` comments."),
    "verify-each": ("verify_each", "", "Verify after each pass, and not only after the last."),
    "check": ("check", "", "Run each function before and after each pass, and compare."),
    "allow-unchecked": ("allow_unchecked", "", "With --check, only warn if a changed function cannot be compared."),
    "max-steps": ("max_steps", "N", "The ops that one run of a function may execute."),
    "max-memory": ("max_memory", "N", "The MiB of arrays that one run of a function may hold."),
    "why-not": ("why_not", "RULE", "For each op that the rule was tried on, show the guard that failed."),
    "trace": ("trace", "", "Show each rewrite as a diff."),
    "stats": ("stats", "", "Show each pass's figures, and each rule's firings and time."),
    "verify-each-rewrite": ("verify_each_rewrite", "", "Name the rule that makes the IR invalid."),
    "eager": ("eager", "", "Run rules as plain Python, for a debugger."),
    "mlir-print-op-generic": ("generic", "", "Print ops in generic form."),
    "mlir-print-debuginfo": ("locations", "", "Print locations."),
    "mlir-print-local-scope": ("local_scope", "", "Print no aliases."),
    "mlir-elide-elementsattrs-if-larger": ("elide", "N", "Leave out constants of more than N elements."),
    "mlir-print-ir-before-all": ("print_before_all", "", "Show the IR before each pass."),
    "mlir-print-ir-after-all": ("print_after_all", "", "Show the IR after each pass."),
    "mlir-print-ir-before": ("print_before", "PASS", "Show the IR before these passes."),
    "mlir-print-ir-after": ("print_after", "PASS", "Show the IR after these passes."),
    "mlir-print-ir-after-change": ("print_after_change", "", "Show the IR only after a pass that changed it."),
    "mlir-print-ir-module-scope": ("print_module_scope", "", "Show the whole module, even for a nested pass."),
    "mlir-pass-statistics": ("stats", "", "The same as --stats."),
    "mlir-timing": ("timing", "", "Show the time of reading, each pass, and writing."),
    "mlir-disable-threading": ("threads", "", "Use one thread."),
    "threads": ("threads", "N", "Use at most N threads."),
    "list-passes": ("", "", "Show the passes and their options."),
    "show-dialects": ("", "", "Show the names of the dialects."),
    "version": ("", "", "Show the version."),
    "help": ("", "", "Show this help."),
}
_SYNONYMS = {"h": "help", "p": "pass-pipeline"}
_QUESTIONS = ("help", "version", "list-passes", "show-dialects")
# These choose among displays of which there is only one here.
_IGNORED = ("mlir-print-op-on-diagnostic", "mlir-timing-display", "mlir-pass-statistics-display")
_TRUTHS = {None: True, "true": True, "1": True, "false": False, "0": False}

Flag = tuple[str, str | None]


def main() -> NoReturn:
    # A run makes few cycles, and collecting them takes a tenth of a short one.
    gc.set_threshold(100_000)
    run_and_exit(lambda: run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> int:
    """Returns the exit status, or raises `Error`."""
    flags = list(_flags(arguments))
    eager = any(name == "eager" and _read(name, value, False) for name, value in flags)
    for name, value in flags:
        if name == "load":
            plugins.load(value or "", eager=eager)
    if question := next((name for name, _ in flags if name in _QUESTIONS), None):
        print(_answer(question))
        return 0
    return Job(_settings(flags)).run()


def _flags(arguments: Sequence[str]) -> Iterator[Flag]:
    """Names without their dashes, each with its value. The name of an input file is empty."""
    words = iter(arguments)
    for word in words:
        name, equals, value = word.removeprefix("-").removeprefix("-").partition("=")
        name = _SYNONYMS.get(name, name)
        if word == "--":
            yield from (("", rest) for rest in words)
        elif not name or not word.startswith("-"):
            yield "", word
        elif name in FLAGS and FLAGS[name][1] and not equals:
            if (following := next(words, None)) is None:
                raise Error(f"error: {word} needs a value, as in {word}={FLAGS[name][1]}")
            yield name, following
        else:
            yield name, value if equals else None


def _settings(flags: Sequence[Flag]) -> Settings:
    inputs = [value for name, value in flags if not name]
    if len(inputs) > 1:
        raise Error(f"error: there can be one input, not '{inputs[0]}' and '{inputs[1]}'; -o names the output")
    steps: list[Step] = []
    settings = Settings(input=inputs[0] if inputs else "-", steps=steps)
    for name, value in flags:
        if name == "pass-pipeline":
            steps += parse_pipeline(value or "")
        elif name in FLAGS and (setting := FLAGS[name][0]):
            setattr(settings, setting, _read(name, value, getattr(settings, setting)))
        elif name not in ("", "load", *_IGNORED):
            steps.append(_step(name, value))
    return settings


def _read(name: str, value: str | None, earlier: object) -> object:
    kind, text = FLAGS[name][1], value or ""
    if name == "split-input-file":
        return text or SPLIT_MARKER
    if isinstance(earlier, tuple):
        return (*earlier, *text.split(","))
    if kind == "N":
        if not (text.isdecimal() and len(text) < 100):
            raise Error(f"error: --{name} takes a count, not '{text}'")
        return int(text)
    if kind:
        return text
    if (truth := _TRUTHS.get(value and value.lower())) is None:
        raise Error(f"error: --{name} takes true or false, not '{value}'")
    return truth


def _step(name: str, options: str | None) -> Step:
    if name == "emit-bytecode":
        raise Error("error: only text can be written; pipe it through `mlir-opt --emit-bytecode`")
    if not catalog.has_pass(name):
        hint = suggestion(name, [*FLAGS, *catalog.pass_names()]) or "; --help shows all"
        raise Error(f"error: there is no pass or flag '{name}'{hint}")
    return parse_step(name, options or "")


def _answer(question: str) -> str:
    if question == "version":
        return f"rewright {__version__}"
    if question == "show-dialects":
        return f"Available Dialects: {','.join(catalog.all_dialects())}"
    from rewright.cli.listing import columns, passes_section

    if question == "list-passes":
        return passes_section("--")
    flags = [
        (f"{'-' * min(len(name), 2)}{name}{'=' * bool(kind)}{kind}", text) for name, (_, kind, text) in FLAGS.items()
    ]
    usage = "Usage: rewright-opt [FILE] [--PASS[='option=value ...']]... [FLAG]..."
    summary = "Reads MLIR from FILE or standard input, runs the passes in order, and prints the result."
    return f"{usage}\n\n{summary}\n\nFlags, with one dash or two:\n{columns(flags)}\n\n{passes_section('--')}"
