"""Assertions for the tests of a dialect, rule, pass or analysis. They suit pytest, and do not need it."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from difflib import unified_diff
from typing import Any

from rewright._compiler.validation import check_definitions
from rewright.debugging import WhyNot
from rewright.debugging.facts import describe
from rewright.ir import Error, Op, parse, to_text
from rewright.pipeline import optimize
from rewright.pipeline.catalog import find_analysis
from rewright.rewrite import Instrument, Pass, Scope
from rewright.rewrite.analysis import Analysis
from rewright.staging import Rule

__all__ = [
    "assert_refused",
    "assert_rewrites",
    "assert_round_trips",
    "assert_unchanged",
    "check_definitions",
    "returned_facts",
    "rewritten",
]

__tracebackhide__ = True

Rewriting = str | Pass | Rule | Sequence[Rule]
"""A pipeline, a pass, or rules to apply."""


def _rules_of(how: Rewriting) -> list[Rule]:
    return [] if isinstance(how, str | Pass) else [how] if isinstance(how, Rule) else list(how)


def _run(text: str, how: Rewriting, check: bool, instruments: Sequence[Instrument] = ()) -> Op:
    def apply(scope: Scope) -> None:
        scope.apply(_rules_of(how))

    module = parse(text)
    pipeline = how if isinstance(how, str | Pass) else Pass("rules", apply, _rules_of(how), False, None)
    for remark in optimize(module, pipeline, check=check, allow_unchecked=True, instruments=instruments):
        if remark.severity == "warning":
            warnings.warn(remark.message, stacklevel=3)
    return module


def rewritten(text: str, how: Rewriting = "canonicalize", *, check: bool = True) -> Op:
    """Parses the text, runs a pipeline, a pass or some rules on it, and returns the module.

    With `check`, the functions are run before and after, and a different result raises `semantics.Mismatch`. A
    function that cannot be compared gives a warning.
    """
    return _run(text, how, check)


def assert_rewrites(before: str, after: str, how: Rewriting = "canonicalize", *, check: bool = True) -> None:
    """Asserts that `how` rewrites `before` to `after`, apart from white space and the names of values.

    A failure shows a diff, and why each of the given rules did not apply. `check` is as in `rewritten`.
    """
    expected, actual = to_text(parse(after)), to_text(_run(before, how, check))
    if actual != expected:
        lines = [_diff(expected, actual)]
        for rule in _rules_of(how):
            _run(before, how, False, [WhyNot(rule, report=lines.append)])
        raise AssertionError("\n".join(["the rewritten program is not the expected one", *lines]))


def assert_unchanged(text: str, how: Rewriting = "canonicalize") -> None:
    """Asserts that a pipeline, a pass or some rules leave the program as it is."""
    assert_rewrites(text, text, how, check=False)


def assert_round_trips(text: str) -> None:
    """Asserts that printing and parsing the program loses nothing, in the custom and in the generic form."""
    module = parse(text)
    expected = to_text(module, generic=True)
    for form, printed in (("custom", to_text(module)), ("generic", expected)):
        try:
            actual = to_text(parse(printed, f"<{form} form>"), generic=True)
        except Error as error:
            raise AssertionError(f"the {form} form cannot be read again\n{error}") from None
        if actual != expected:
            raise AssertionError(f"the {form} form loses something\n{_diff(expected, actual)}")


def assert_refused(text: str, message: str) -> None:
    """Asserts that parsing or verifying the text fails, with `message` in the first line of the error."""
    try:
        parse(text)
    except Error as error:
        if message not in str(error).partition("\n")[0]:
            raise AssertionError(f"the error does not say {message!r}\n{error}") from None
    else:
        raise AssertionError("the program was accepted")


def returned_facts(text: str, analysis: str | type[Analysis[Any]]) -> list[str]:
    """Returns what an analysis finds for each result of the last function, as `rewright analyze` prints it."""
    chosen = find_analysis(analysis) if isinstance(analysis, str) else analysis
    function = parse(text).regions[0].entry.terminator
    return [describe(chosen, chosen.of(value)) for value in function.regions[0].blocks[-1].terminator.operands]


def _diff(expected: str, actual: str) -> str:
    return "\n".join(unified_diff(expected.splitlines(), actual.splitlines(), "expected", "actual", lineterm=""))
