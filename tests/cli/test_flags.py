import json
from pathlib import Path

import pytest

import rewright as package
from rewright.cli import opt as command
from support.commands import PROGRAM, ROOT, opt, python, rewright
from support.tools import run_tool

GOOD = "func.func @g() {\n  return\n}\n"


@pytest.fixture
def run(capfd):
    """`rewright-opt` in this process. Returns its output and its diagnostics."""

    def run(*arguments, status=0):
        assert command.run(arguments) == status
        return capfd.readouterr()

    return run


def test_both_commands_give_the_same_result():
    result = opt("--canonicalize", "--cse", text=PROGRAM).stdout
    assert "addi" not in result and "muli" in result
    assert rewright("optimize", "in.mlir").stdout == result


@pytest.mark.parametrize(
    "flags",
    [
        ["-canonicalize", "-o", "out"],
        ["-o=out", "--canonicalize=top-down=true max-iterations=3 region-simplify=normal"],
        ["--o", "out", "--pass-pipeline", "builtin.module(func.func(canonicalize{top-down=false}), cse)"],
        ["-pass-pipeline=canonicalize", "-o", "out", "--mlir-disable-threading", "--verify-each=0", "--"],
        ["--canonicalize", "--verify-each", "--mlir-print-op-generic=false", "--threads=2", "-o", "out"],
    ],
)
def test_spellings_of_flags(run, flags):
    run(*flags, "in.mlir")
    assert Path("out").read_text() == run("in.mlir", "--canonicalize").out


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--mlir-print-op-generic"],
        ["--mlir-print-local-scope"],
        ["--mlir-elide-elementsattrs-if-larger=2"],
        ["--split-input-file", "--output-split-marker=// cut"],
        ["--split-input-file=// -----", "--cse"],
    ],
)
def test_printing_is_that_of_mlir_opt(run, flags):
    text = f"""{GOOD}// -----
    func.func @h(%i: index) -> (index, tensor<3xi8>) {{
      %0 = affine.apply affine_map<(d0) -> (d0 * 2)>(%i)
      %1 = arith.constant dense<[1, 2, 3]> : tensor<3xi8>
      return %0, %1 : index, tensor<3xi8>
    }}"""
    Path("in.mlir").write_text(text)
    assert run("in.mlir", *flags).out == run_tool("mlir-opt-22", text, *flags)


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--canonicalise", "no pass or flag 'canonicalise'; did you mean 'canonicalize'"),
        ("--split-input", "did you mean 'split-input-file'"),
        ("--canonicalize=rewrite-per-op=1", "has no option 'rewrite-per-op'; did you mean 'rewrites-per-op'"),
        ("--canonicalize=rewrites-per-op=x", "takes an integer, not 'x'"),
        ("--canonicalize=rewrites-per-op=-1", "must be from 1 to"),
        ("--pass-pipeline=builtin.module(cse", "lacks a '\\)'"),
        ("--pass-pipeline=cse(x)", "options go in braces"),
        ("--pass-pipeline=canonicalize{top-down} cse", "lacks a ','"),
        ("--mlir-print-ir-after=cs", "no pass 'cs'; did you mean 'cse'"),
        ("--why-not=add_bak", "no rule 'add_bak'; did you mean 'add_back'"),
        ("--mlir-elide-elementsattrs-if-larger=-1", "takes a count"),
        ("--trace=3", "takes true or false"),
        ("--load=absent.py", "cannot load the plugin 'absent.py'"),
        ("-o", "needs a value"),
        ("out.mlir", "-o names the output"),
    ],
)
def test_bad_flags_are_named(flag, message):
    with pytest.raises(package.Error, match=message):
        command.run(["in.mlir", flag])


def test_bad_input_is_one_located_error():
    text = "func.func @f() {\n  return %x : i32\n}"
    for done in (opt(text=text, status=1), rewright("optimize", "-", text=text, status=1)):
        head, line, caret = done.stderr.splitlines()
        assert head.startswith("<stdin>:2:10: error: ") and not done.stdout
        assert line[caret.index("^") :].startswith("%x")


def test_a_failing_chunk_leaves_its_place_empty(run):
    Path("in.mlir").write_text(f"{GOOD}// -----\n// ----------\nbad\n// -----\n{GOOD}")
    output, errors = run("in.mlir", "--split-input-file", status=1)
    assert ["@g" in chunk for chunk in output.split("// -----\n")] == [True, False, True]
    assert errors.startswith("in.mlir:6:1: error: unknown op 'bad'")


def test_expected_diagnostics(run):
    Path("in.mlir").write_text(
        "bad // expected-error {{unknown op}}\n// -----\n"
        "// expected-error @+2 {{'worse'}}\n\nworse\n// -----\n"
        "// expected-error-re @below {{op '{{w.*t}}'}}\nworst\n// -----\n"
        f"awful\n// expected-error@above {{{{awful}}}}\n// -----\n{GOOD}"
    )
    output, errors = run("in.mlir", "--split-input-file", "--verify-diagnostics")
    assert "@g" in output and not errors


def test_unmet_expectations(run):
    Path("in.mlir").write_text("// expected-error @+1 {{something else}}\nbad\n")
    errors = run("in.mlir", "--verify-diagnostics", status=1).err
    assert "in.mlir:2:1: error: unexpected error: unknown op 'bad'" in errors
    assert 'in.mlir:1:4: error: expected error "something else" was not produced' in errors


def test_remarks_are_shown_and_can_be_expected(plugin):
    load = plugin("""
        @define_pass("comment")
        def comment(scope):
            scope.walk(arith.AddI)[0].remark("a sum")
    """)
    assert opt(load, "in.mlir", "--comment").stderr.startswith("in.mlir:4:11: remark: a sum")
    text = PROGRAM.replace("%c0 : i32", "%c0 : i32 // expected-remark {{a sum}}")
    assert not opt(load, "--comment", "--verify-diagnostics", text=text).stderr


@pytest.mark.parametrize(
    ("flags", "dumps"),
    [
        (["--mlir-print-ir-before-all"], ["Before Canonicalizer (canonicalize)", "Before CSE (cse)"]),
        (["--mlir-print-ir-after-all"], ["After Canonicalizer (canonicalize)", "After CSE (cse)"]),
        (["--mlir-print-ir-after=cse", "-mlir-print-ir-before", "cse"], ["Before CSE (cse)", "After CSE (cse)"]),
        (["--mlir-print-ir-after-all", "--mlir-print-ir-after-change"], ["After Canonicalizer (canonicalize)"]),
    ],
)
def test_dumps_between_passes(run, flags, dumps):
    errors = run("in.mlir", "--canonicalize", "--cse", *flags).err
    heads = [line for line in errors.splitlines() if line.startswith("//")]
    assert heads == [f"// -----// IR Dump {dump} //----- //" for dump in dumps]
    assert errors.count("func.func @f") == len(dumps)


def test_timing_has_each_phase(run):
    rows = run("in.mlir", "--cse", "--canonicalize", "--cse", "--mlir-timing").err.splitlines()[-7:]
    assert [row.split()[-1] for row in rows] == ["Parser", "cse", "canonicalize", "cse", "Verifier", "Output", "Total"]


def test_questions(run):
    assert run("--version").out == f"rewright {package.__version__}\n"
    assert {"arith", "builtin", "tosa"} <= set(run("--show-dialects").out.split(","))
    assert all(name in run("-h").out for name in ("--split-input-file", "--canonicalize", "rewrites-per-op=100"))


def test_the_manual_has_every_flag():
    manual = (ROOT / "docs/commands.md").read_text()
    assert [flag.name for flag in command.FLAGS if f"-{flag.name}" not in manual] == []


def test_an_ordinary_run_in_python_imports_nothing_slow():
    code = """if True:
        import sys
        import importlib.metadata  # Installed plugins are found with it, and what it imports depends on the version.
        already = set(sys.modules)
        from rewright.cli.opt import run
        run(["in.mlir", "--canonicalize", "--cse", "-o", "out"])
        print(*set(sys.modules) - already)
    """
    imported = set(python("-c", code).stdout.split())
    slow = {"typer", "argparse", "dataclasses", "numpy", "rich", "inspect", "rewright.debugging"}
    assert "rewright.dialects.arith" in imported and not imported & slow


def test_analyze_puts_facts_beside_their_values():
    Path("in.mlir").write_text("""
    func.func @f(%n: index, %t: tensor<2x2xf32>) -> i8 {
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : i8
      %p = linalg.add ins(%t, %t : tensor<2x2xf32>, tensor<2x2xf32>) outs(%t : tensor<2x2xf32>) -> tensor<2x2xf32>
      %r:2 = scf.for %i = %c1 to %n step %c1 iter_args(%a = %c3, %b = %c3) -> (i8, i8) {
        %sum = arith.addi %a, %b : i8
        scf.yield %a, %sum : i8, i8
      }
      cf.br ^end(%r#0 : i8)
    ^end(%last: i8):
      return %last : i8
    }""")
    records = json.loads(rewright("analyze", "in.mlir", "constants", "--json").stdout)
    threes = [record["value"] for record in records if record["fact"].startswith("3")]
    assert threes == ["%c3_i8", "%1#0", "%arg3", "%2"] and len(records) == 12
    text = rewright("analyze", "in.mlir", "constants").stdout
    assert str(package.parse(text)) == str(package.parse_file("in.mlir"))
    assert "%arg3: 3" in next(line for line in text.splitlines() if "scf.for" in line)
    assert "did you mean 'constants'" in rewright("analyze", "in.mlir", "constant", status=1).stderr


def test_the_shell_completes_pass_names():
    words = {"_REWRIGHT_COMPLETE": "complete_bash", "COMP_WORDS": "rewright optimize -p cse,canon", "COMP_CWORD": "3"}
    assert rewright(env=words).stdout.split() == ["cse,canonicalize"]
