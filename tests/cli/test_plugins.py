from pathlib import Path

import numpy as np
import pytest

import rewright as package
from support.commands import PROGRAM, ROOT, opt, python, rewright

EXAMPLE = ["--load", ROOT / "examples/plugin/plugin.py", ROOT / "examples/plugin/input.mlir"]
SHIFT = '''
    @rule
    def shift(op: arith.MulI):
        """x * 8 = x << 3"""
        require(op.rhs.constant() == 8)
        return arith.ShLI(op.lhs, arith.constant(3, op.type))
    @define_pass("use-shifts", rules=[shift])
    def use_shifts(scope, *, at_most: int = 5):
        """Shifts instead of multiplying."""
        scope.apply([shift])
    class Nop(Pure, name="mine.nop"):
        syntax = "attr-dict"
'''


def test_the_example_is_rewritten():
    output = opt(*EXAMPLE, "--canonicalize", "--check")
    assert output.stdout.count("sat.add") == 1 and "constant 100 : i8" in output.stdout
    assert "2 of 2 functions passed" in output.stderr


def test_the_example_is_lowered_to_what_it_means():
    lowered = opt(*EXAMPLE, "--canonicalize", "--lower-sat").stdout
    assert package.run(lowered, np.int8(-1), function="brighten")[0].view(np.uint8) == 227
    assert list(package.run(lowered, function="mix")[0].view(np.uint8)) == [255, 140, 30]


def test_the_example_is_analyzed():
    assert "%8: at most 227" in rewright("analyze", *EXAMPLE, "sat-ceiling").stdout


def test_a_plugin_shows_in_help_and_lists(plugin):
    load = plugin(SHIFT)
    assert "arith.shli" in opt("in.mlir", "--use-shifts=at-most=2", load, load).stdout
    assert "Shifts instead of multiplying." in opt(load, "--help").stdout
    assert "use-shifts" in "".join(rewright("optimize", "--help", load).stdout.split())
    listed = rewright("list", load).stdout
    assert all(word in listed for word in ("use-shifts", "at-most=5", "mine ", "constants", "add_back"))
    rules = rewright("list", "rules", load).stdout
    assert "x * 8 = x << 3" in rules
    assert [rules.count(f"Rules of {owner}:") for owner in ("mine", "arith", "tosa_simplify")] == [1, 1, 1]


def test_an_installed_plugin_needs_no_flag(plugin, folder):
    plugin(SHIFT.replace("@rule", "@rule(canonical=True)") + "    print('imported')")
    Path("mine-1.0.dist-info").mkdir()
    Path("mine-1.0.dist-info/entry_points.txt").write_text("[rewright.plugins]\nmine = mine\n\n[other]\nx = absent:y\n")
    env = {"PYTHONPATH": str(folder)}
    assert "arith.shli" in opt("in.mlir", "--canonicalize", env=env).stdout
    assert "arith.shli" in opt("in.mlir", "--use-shifts", env=env).stdout
    assert "mine.nop" in opt(text="mine.nop", env=env).stdout
    assert "imported" in opt("--load", "mine", env=env).stdout
    Path("mine.py").write_text("import absent")
    assert "installed plugin 'mine' cannot be imported" in opt("--help", env=env, status=1).stderr


def test_an_installed_plugins_canonical_rules_run_in_the_api(plugin, folder):
    plugin(SHIFT.replace("@rule", "@rule(canonical=True)"))
    Path("mine-1.0.dist-info").mkdir()
    Path("mine-1.0.dist-info/entry_points.txt").write_text("[rewright.plugins]\nmine = mine\n")
    script = "import rewright as r; m = r.parse(open('in.mlir').read()); r.optimize(m, 'canonicalize'); print(m)"
    assert "arith.shli" in python("-c", script, env={"PYTHONPATH": str(folder)}).stdout


def test_a_plugin_imports_its_neighbours_and_loses_nothing_at_exit():
    Path("code").mkdir()
    Path("code/words.py").write_text("WORD = 'kept'")
    Path("code/json.py").write_text(
        "import atexit, json, words\n"
        "log = open('log', 'w'); log.write(json.dumps(words.WORD))\n"
        "atexit.register(print, 'goodbye')\n"
    )
    assert opt("--load", "code/json.py").stdout.endswith("goodbye\n")
    assert Path("log").read_text() == '"kept"'


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("@rule\ndef r(op: arith.AddI): return op.lsh", "3: error: AddI has no member 'lsh'; did you mean 'lhs'"),
        ("@rule\ndef r(op): pass", "2: error: 'r' does not say which op it rewrites"),
        ("def h(): import os\n@rule\ndef r(op: arith.AddI): h()", "2: error: `import` cannot be staged"),
        ("L = []\n@rule\ndef r(op: arith.AddI): L.pop()", "4: error: 'L' could change after it is staged"),
        (
            "class A(Op, name='x.a'):\n def verify(self): self.check()\n def check(self): undefined",
            "4: error: name 'undefined' is not defined",
        ),
        ("class A(Op, name='x.a'):\n syntax = '$b attr-dict'", "3: error: the syntax of 'x.a' has '$b'"),
        (
            "class A(Op, name='x.a'):\n b = Operand()\n syntax = '$b attr-dict'",
            "4: error: the syntax of 'x.a' does not give the type of 'b'; add `type($b)`",
        ),
        ("class A(Op, name='x.a'):\n b: Operand", "3: error: the field 'b' of 'x.a' is only annotated"),
        ("class A(Op, name='x.a'):\n b = Operand", "3: error: the field 'b' of 'x.a' is not made"),
        ("class A(Op, name='x.a'):\n b = Operand('i32')", "3: error: the type of 'b' of 'x.a' must be a type"),
        ("class A(Op, name='a'): pass", "2: error: the name 'a' lacks its dialect"),
        ("class A(ForwardAnalysis, name='a'): pass", "2: error: the analysis A needs `unknown`, or a `lattice=`"),
    ],
)
def test_mistakes_are_reported_at_their_line_on_loading(plugin, code, message):
    assert opt(plugin(f"\n{code}"), status=1).stderr.startswith(f"mine.py:{message}")


@pytest.mark.parametrize(("code", "message"), [("def f(:", "SyntaxError"), ("import absent", "No module named")])
def test_a_plugin_that_python_refuses(plugin, code, message):
    errors = rewright("list", plugin(f"\n{code}"), status=1).stderr
    assert message in errors and errors.count("File ") == 1 and 'File "mine.py", line 2' in errors


def test_without_source_a_rule_runs_as_python_and_says_so(plugin):
    plugin(SHIFT)
    script = Path("mine.py").read_text() + f"m = parse({PROGRAM!r}); Scope(m).apply([shift]); print(m)"
    done = python("-", text=script)
    assert "arith.shli" in done.stdout
    assert "<stdin>:2: UserWarning: the source of 'shift' is not available, so it runs as plain Python" in done.stderr
