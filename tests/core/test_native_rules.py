"""Staged rules never call Python for an op, and do what they do as plain Python."""

import sys
from pathlib import Path

import pytest

import rewright
from rewright.pipeline.catalog import find_pass
from rewright.rewrite import Instrument
from support import control_programs, programs
from support.refining import every_pass

DATA = Path(__file__).parents[1] / "data"
SAMPLES = sorted(
    path for folder in ("canonicalize", "dialects", "narrowing") for path in (DATA / folder).glob("*.mlir")
)
OF_OTHER_PASSES = ("arith", "tosa", "vector")


class Eager(Instrument):
    eager = True


def python_calls(text, copies):
    module = rewright.parse(f"module {{{text}}}\n" * copies)
    calls = []
    sys.setprofile(lambda frame, event, argument: calls.append(event))
    try:
        rewright.optimize(module, "canonicalize,cse")
    finally:
        sys.setprofile(None)
    return len(calls)


@pytest.mark.parametrize("generator", [programs, control_programs])
def test_python_calls_do_not_grow_with_the_input(generator):
    for seed in range(3):
        program = generator.random_program(seed)
        text = rewright.ir.to_text(rewright.parse(getattr(program, "text", program)), local_scope=True)
        python_calls(text, 1)
        # The profile sees only this thread, so the module stays too small for others.
        assert python_calls(text, 10) == python_calls(text, 2)


def optimized(path, pipeline, instruments):
    module = rewright.parse_file(path, allow_unregistered=True)
    rewright.optimize(module, pipeline, instruments=instruments)
    return str(module)


@pytest.mark.parametrize(
    "pipeline", ["canonicalize", *(step for step in every_pass() if find_pass(step.partition("{")[0]).rules)]
)
def test_rules_give_the_same_as_plain_python(pipeline):
    for path in SAMPLES:
        if pipeline != "canonicalize" and path.parent.name != "narrowing" and path.stem not in OF_OTHER_PASSES:
            continue
        assert optimized(path, pipeline, []) == optimized(path, pipeline, [Eager()]), path.name
