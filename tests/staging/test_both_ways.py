"""Random functions give the same values, printed text and failing line staged as they do in Python, or are refused."""

import contextlib
import dataclasses
import io
import os
import re
import traceback
import warnings
from collections import Counter
from types import MappingProxyType

import pytest

from rewright.ir import DefinitionError, Error
from rewright.rewrite import run_staged
from support import python_programs

FUNCTIONS = 400
BATCHES = int(os.environ.get("REWRIGHT_BATCHES", "3"))
REFUSALS = re.compile(
    "a set has no order|`is` cannot compare|NaNs? (in containers|cannot be a key)|only of ASCII|items have no order"
    "|is no fraction|no real float|quotient is too|cannot be staged|cannot turn this|cannot format|at most 64 bits"
    "|a set can change"
)
"""What Python can do, and staged code says that it cannot."""


def spelled(value, depth=0):
    """Tells 1 from 1.0 and a set from a frozenset, and takes NaN for NaN."""
    if depth > 8:
        return ...
    if isinstance(value, dict | MappingProxyType):
        parts = list(value.items())
    elif isinstance(value, set | frozenset):
        return type(value), frozenset(value)
    elif dataclasses.is_dataclass(value):
        parts = list(vars(value).values())
    elif isinstance(value, tuple | list | range):
        parts = value
    else:
        return repr(value)
    return type(value), [spelled(part, depth + 1) for part in parts]


def in_python(function, arguments):
    try:
        return "value", spelled(function(*arguments))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        return "failure", next(frame.lineno for frame in frames if frame.name == function.__name__)


def staged(function, arguments):
    try:
        return "value", spelled(run_staged(function, *arguments))
    except DefinitionError as error:
        headline = str(error).partition("\n")[0]
        if is_early := re.search(r"batch\.py:\d+: error: ", headline):
            return "refusal when compiled", headline[is_early.end() :]
        line = int(re.search(r'batch\.py", line (\d+)', str(error))[1])
        return ("refusal", headline) if REFUSALS.search(headline) else ("failure", line, headline)
    except Error as error:
        assert "holds itself" in str(error)
        return "refusal", str(error)


def with_output(run, function, seed):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        return run(function, python_programs.arguments(seed)), output.getvalue()


def is_valid(text):
    try:
        compile(text, "", "exec")
    except SyntaxError:
        return False
    return True


@pytest.mark.parametrize("batch", range(BATCHES))
def test_random_functions(batch, tmp_path):
    warnings.simplefilter("ignore", SyntaxWarning)
    seeds = range(batch * FUNCTIONS, (batch + 1) * FUNCTIONS)
    texts = {seed: text for seed in seeds if is_valid(text := python_programs.function(f"f{seed}", seed))}
    path = tmp_path / "batch.py"
    path.write_text("\n\n".join([python_programs.PRELUDE, *texts.values()]), encoding="utf-8")
    names = {"__name__": __name__}
    exec(compile(path.read_bytes(), path, "exec"), names)
    tally, differences = Counter(), []
    for seed, text in texts.items():
        for inputs in range(4 * seed, 4 * seed + 4):
            expected, printed = with_output(in_python, names[f"f{seed}"], inputs)
            actual, output = with_output(staged, names[f"f{seed}"], inputs)
            tally[actual[0]] += 1
            if not actual[0].startswith("refusal") and (actual[:2], output) != (expected, printed):
                differences.append(
                    f"{text}on {python_programs.arguments(inputs)}\n{expected} {printed!r}\n{actual} {output!r}"
                )
                break
    assert not differences, differences[0]
    assert tally["value"] > 0.4 * tally.total() and tally["failure"] > 0.1 * tally.total(), tally
    assert tally["refusal"] + tally["refusal when compiled"] < 0.08 * tally.total(), tally
