"""Extreme programs, through the commands, under caps on time and memory."""

import ast

import pytest

from support import extremes
from support.commands import ROOT, opt, python, rewright
from support.extremes import CAPPED, DEEP
from support.refining import every_pass

DEPTH = 4096
NOWHERE = ["-o", "/dev/null"]

EACH_PASS = """
import sys, rewright
module = rewright.parse(sys.stdin.read())
for step in sys.argv[1:]:
    rewright.optimize(rewright.ir.copy(module), step)
"""


@pytest.mark.parametrize("nest", DEEP)
def test_every_pass_at_the_greatest_depth(nest):
    python("-c", EACH_PASS, *every_pass(), text=nest(DEPTH), **CAPPED)


@pytest.mark.parametrize("nest", [extremes.conditionals, extremes.affine_expressions])
def test_every_command_at_the_greatest_depth(nest):
    text = nest(DEPTH)
    assert "1 of 1 functions passed" in opt("--canonicalize", "--check", *NOWHERE, text=text, **CAPPED).stderr
    assert "out0 = " in rewright("run", "-", text=text, **CAPPED).stdout
    rewright("analyze", "-", "ranges", *NOWHERE, text=text, **CAPPED)
    assert "digraph" in rewright("view", "-", text=text, **CAPPED).stdout


@pytest.mark.parametrize("nest", [extremes.types, extremes.arrays, extremes.dictionaries, extremes.affine_expressions])
def test_what_is_deep_is_written_as_it_was_read(nest):
    once = opt(text=nest(DEPTH), **CAPPED).stdout
    assert len(once) > 2 * DEPTH and opt(text=once, **CAPPED).stdout == once


@pytest.mark.parametrize("nest", DEEP)
def test_past_the_limit_there_is_an_error_about_nesting(nest):
    error = opt(text=nest(10 * DEPTH), status=1, **CAPPED).stderr
    assert error.startswith("<stdin>:") and "nest" in error.splitlines()[0] and len(error) < 1000


def test_splats_stay_symbolic():
    result = opt(
        f"--pass-pipeline=builtin.module({','.join(every_pass())})", text=extremes.huge_splats(), **CAPPED
    ).stdout
    assert "dense<9> : vector<100000x100000x1000xi32>" in result and "arith.constant 10 : i32" in result
    assert "vector.insert" in result and "tensor.insert" in result


@pytest.mark.parametrize("width", [8192, 2**24 - 1])
def test_wide_integers_do_not_hang(width):
    python("-c", EACH_PASS, *every_pass(), text=extremes.wide_integers(width), **CAPPED)


@pytest.mark.parametrize(
    "line",
    ['module attributes {{test.a = "{}", = }} {{}}', "{}.op", "func.return %{} : i32", "%0 = arith.constant 1 : {}"],
)
def test_a_diagnostic_is_short_on_a_line_of_100_megabytes(line):
    error = opt(text=line.format("a" * 100_000_000), status=1, **CAPPED).stderr
    assert error.startswith("<stdin>:1:") and len(error) < 2000


def test_many_attributes_and_many_expectations_take_linear_time():
    entries = ", ".join(f"t.a{index} = 1" for index in range(400_000))
    op = f"%0 = tosa.abs %a {{{entries}}} : (tensor<f32>) -> tensor<f32>"
    opt(*NOWHERE, text=f"func.func @f(%a: tensor<f32>) {{ {op}\n return }}", **CAPPED)
    opt("--verify-diagnostics", text="// expected-error @below {{expected}}\n" * 100_000 + "?", **CAPPED)


STRINGS_AND_SETS = """
from rewright.rewrite import run_staged

def count_pairs(text):
    return sum(text[at] == "a" and text[at : at + 2] == "ab" for at in range(len(text))) + sum(1 for _ in text)

def count_sets(count):
    return len({frozenset((number, -number)) for number in range(count)})

print(run_staged(count_pairs, "ab" * 200_000), run_staged(count_sets, 200_000))
"""


def test_staged_strings_and_frozen_sets_take_linear_time(tmp_path):
    (tmp_path / "counts.py").write_text(STRINGS_AND_SETS)
    assert python(tmp_path / "counts.py", **CAPPED).stdout == "600000 200000\n"


INTERRUPTED = """
import signal, rewright
from rewright.rewrite import Scope, run_staged

def loops(op):
    while True:
        pass

def recurses(depth):
    return depth and recurses(depth - 1) + recurses(depth - 1)

module = rewright.parse("".join(f"func.func @f{i}() {{ return }}\\n" for i in range(5000)))
signal.signal(signal.SIGVTALRM, signal.default_int_handler)
for work in (lambda: Scope(module).each(loops), lambda: run_staged(recurses, 100)):
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.2)
        work()
    except KeyboardInterrupt:
        print("stopped")
rewright.optimize(module)
"""


def test_native_work_can_be_interrupted_and_the_module_used_again(tmp_path):
    (tmp_path / "script.py").write_text(INTERRUPTED)
    assert python(tmp_path / "script.py", **CAPPED).stdout.split() == ["stopped", "stopped"]


def test_nothing_leaks():
    """Keeping the weights alone would take 60 MiB."""
    for name, early, late in ast.literal_eval(python(ROOT / "benchmarks" / "leaks.py", 500, **CAPPED).stdout):
        assert late - early < 20, name
