"""Staged code is the function that Python has, whatever has become of its file or of the names that it reads."""

import importlib
import linecache
import sys
from types import SimpleNamespace

import pytest

import rewright
from rewright.ir import DefinitionError
from rewright.rewrite import Scope, run_staged

PROGRAM = "func.func @f(%a: i32, %b: i32) -> i32 { %r = arith.addi %a, %b : i32  return %r : i32 }"
HELPER = "from rewright.dialects import arith\n\ndef build(a, b):\n    return arith.MulI(a, b)\n"
RULE = """\
import {helpers}
from rewright.dialects import arith
from rewright.staging import rule

@rule
def swap(op: arith.AddI):
    return {helpers}.build(op.lhs, op.rhs)
"""


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    helpers, rules = (tmp_path / f"{name}_{tmp_path.name}.py" for name in ("helpers", "rules"))
    helpers.write_text(HELPER)
    rules.write_text(RULE.format(helpers=helpers.stem))
    yield SimpleNamespace(helpers=helpers, rules=rules)
    del sys.modules[helpers.stem], sys.modules[rules.stem]


def result_of(rule):
    module = rewright.parse(PROGRAM)
    Scope(module).apply([rule])
    return rewright.run(module, 5, 3)


def test_files_that_change_after_the_rule_is_defined(files):
    swap = importlib.import_module(files.rules.stem).swap
    files.helpers.write_text(HELPER.replace("MulI", "SubI"))
    files.rules.unlink()
    assert result_of(swap) == [15]


def test_a_helper_that_changed_before_the_rule_was_defined(files):
    helpers = importlib.import_module(files.helpers.stem)
    files.helpers.write_text(HELPER.replace("MulI", "SubI") + "\n")
    swap = importlib.import_module(files.rules.stem).swap
    with pytest.raises(DefinitionError, match=r"py:3: error: the source of 'build' has changed"):
        result_of(swap)
    importlib.reload(helpers)
    assert result_of(swap) == [2]


@pytest.fixture
def notebook():
    """Runs cells as IPython does: each statement by itself, with the text only in `linecache`."""
    import ast

    names, cells = {"__name__": "notebook"}, []

    def run(text):
        cells.append(file := f"<cell {id(names)} {len(cells)}>")
        linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
        for statement in ast.parse(text).body:
            exec(compile(ast.Module([statement], []), file, "exec"), names)
        return names

    yield run
    for file in cells:
        del linecache.cache[file]


@pytest.mark.parametrize(
    "cell",
    [
        "def helper(): return 2",
        "helper = lambda: 2",
        "helper.__code__ = (lambda: 2).__code__",
        "LIMIT = 20",
        "Settings.SCALE = 200",
        "Settings.extra = lambda self: 2000",
        "set_offset(20000)",
        "def abs(number): return 200000",
    ],
)
def test_a_name_that_is_bound_again(notebook, cell):
    total = notebook("""\
import math
from typing import NamedTuple
LIMIT = 10
def helper(): return math.gcd(1)
class Settings(NamedTuple):
    SCALE = 100
    def extra(self): return 1000
def make():
    offset = 10000
    def set_offset(new):
        nonlocal offset
        offset = new
    return lambda: offset, set_offset
get_offset, set_offset = make()
def total(): return helper() + (lambda: LIMIT)() + Settings.SCALE + Settings().extra() + get_offset() + abs(100000)
""")["total"]
    assert run_staged(total) == total() == 111111
    notebook(cell)
    assert run_staged(total) == total() != 111111


def test_a_rule_follows_its_helper(notebook):
    names = notebook(HELPER + RULE.replace("import {helpers}\n", "").replace("{helpers}.", ""))
    assert result_of(names["swap"]) == [15]
    notebook("def build(a, b): return arith.SubI(a, b)")
    assert result_of(names["swap"]) == [2]


def test_lambdas_that_share_a_line():
    functions = [lambda x: x + 1, lambda x: (lambda: x * 3)(), (lambda: lambda x: x - 1)(), lambda x: None]
    assert [run_staged(function, 5) for function in functions] == [6, 15, 4, None]
