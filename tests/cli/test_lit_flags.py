"""The flags that lit tests and scripts use, and the names of values."""

from pathlib import Path

import pytest

from support.commands import opt, rewright
from support.tools import run_tool

NAMED = """func.func @f(%arg1: i32, %0: i32, %x_1: i32, %n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %low, %high = arith.mului_extended %arg1, %0 : i32
  %same = arith.addi %low, %zero : i32 loc(#later)
  %pair:2 = scf.for %i = %n to %n step %n iter_args(%a = %same, %b = %high) -> (i32, i32) {
    %sum = arith.addi %a, %x_1 : i32
    scf.yield %sum, %a : i32, i32
  }
  %sum = arith.addi %pair#0, %pair#1 : i32
  return %sum : i32
}
#later = loc("file":1:2)
"""
PLUGIN = """
from rewright.define import Operand, Pure, UnitAttr
from rewright.ir import Error, i32
from rewright.rewrite import define_pass

class Forgets(Pure, name="lossy.op"):
    mark = UnitAttr()
    @classmethod
    def parse(cls, p):
        return cls()
    def print(self, p):
        pass

@define_pass("give-up")
def give_up(scope):
    raise Error("error: no luck")
"""


def test_only_expected_allows_other_diagnostics():
    bad = "func.func @f() { return %x : i32 }"
    opt("--verify-diagnostics=all", text=bad, status=1)
    opt("--verify-diagnostics=only-expected", text=bad)
    missing = opt("--verify-diagnostics=only-expected", text="// expected-error {{x}}", status=1)
    assert "was not produced" in missing.stderr


def test_a_round_trip_finds_what_a_form_loses():
    Path("lossy.py").write_text(PLUGIN)
    assert opt("--verify-roundtrip", text=NAMED).stdout == opt(text=NAMED).stdout
    lost = opt("--load=lossy.py", "--verify-roundtrip", text='"lossy.op"() <{mark}> : () -> ()', status=1)
    assert "custom form of '<stdin>' does not read back" in lost.stderr and not lost.stdout


def test_the_ir_is_shown_only_after_the_pass_that_fails():
    Path("lossy.py").write_text(PLUGIN)
    shown = opt("--load=lossy.py", "--cse", "--give-up", "--mlir-print-ir-after-failure", text=NAMED, status=1).stderr
    assert shown.count("IR Dump") == 1 and "After GiveUp Failed (give-up)" in shown
    assert "func.func @f" in shown and "no luck" in shown


CONSTANTS = """func.func @f() attributes {a = dense<[1, 2, 3]> : tensor<3xi8>, b = dense<MANY> : tensor<101xi8>,
  m = affine_map<(i) -> (i + 1)>, r = dense_resource<r> : tensor<2xi8>} { return }
{-# dialect_resources: { builtin: { r: "0x010000000102" } } #-}""".replace("MANY", str(list(range(101))))


@pytest.mark.parametrize(
    "flag",
    [
        "--mlir-print-elementsattrs-with-hex-if-larger=2",
        "--mlir-print-elementsattrs-with-hex-if-larger=3",
        "--mlir-print-elementsattrs-with-hex-if-larger=-1",
        "--mlir-elide-resource-strings-if-larger=15",
        "--mlir-elide-resource-strings-if-larger=16",
        "--no-implicit-module",
    ],
)
def test_printing_agrees_with_mlir(flag):
    # MLIR leaves an empty section behind.
    expected = " ".join(run_tool("mlir-opt-22", CONSTANTS, flag).split()).removesuffix("{-# #-}")
    assert opt(flag, text=CONSTANTS).stdout.split() == expected.split()


def test_no_implicit_module():
    assert opt("--no-implicit-module", "-p=func.func(canonicalize)", text=NAMED).stdout.startswith("func.func @f(")
    assert opt("--no-implicit-module", text="module {}").stdout.startswith("module {")
    assert "the input has 2" in opt("--no-implicit-module", text="module {} module {}", status=1).stderr
    assert "always holds a module" in opt("--no-implicit-module", "--emit-bytecode", text=NAMED, status=1).stderr
    unused = "func.func private @f()"
    assert "the passes left 0" in opt("--no-implicit-module", "--symbol-dce", text=unused, status=1).stderr


def test_the_dumped_pipeline_can_be_read():
    flags = ["--inline=default-pipeline= max-ops=5", "-p=func.func(canonicalize{top-down=0})"]
    title, _, pipeline = opt("--dump-pass-pipeline", *flags, text=NAMED).stderr.partition("\n")
    assert title == "Pass Manager with 2 passes:" and "func.func(canonicalize{top-down=false})" in pipeline
    assert opt("--dump-pass-pipeline", "-p", pipeline, text=NAMED).stderr == f"{title}\n{pipeline}"


def test_arguments_from_files():
    Path("outer").write_text("'--canonicalize=top-down=true max-iterations=3'\n@inner")
    Path("inner").write_text("--mlir-print-op-generic")
    assert opt("@outer", text=NAMED).stdout == opt("--canonicalize", "--mlir-print-op-generic", text=NAMED).stdout
    for text, problem in [("@outer", "leads back to itself"), ("'--cse", "closing quote")]:
        Path("inner").write_text(text)
        assert problem in opt("@outer", text="", status=1).stderr


@pytest.mark.parametrize("flags", [[], ["--canonicalize"], ["--mlir-print-op-generic"]])
def test_kept_names_leave_the_program_as_it_is(flags):
    kept = opt("--keep-value-names", *flags, text=NAMED).stdout
    assert "%low, %high =" in kept and "%x_1: i32" in kept and "%arg1: i32" in kept
    assert opt(*flags, text=kept).stdout == opt(*flags, text=NAMED).stdout


def test_names_travel_in_locations():
    kept = opt("--keep-value-names", text=NAMED).stdout
    assert "%pair:2 = scf.for %i =" in kept and "%same = " in kept and "%sum_0 = arith.addi %a, %x_1" in kept
    located = opt("--keep-value-names", "--mlir-print-debuginfo", text=NAMED).stdout
    again = opt("--mlir-use-nameloc-as-prefix", text=located).stdout
    assert "%low, %high = " in again and "%pair:2 = " in again and "%x_1: i32" in again
    assert opt(text=again).stdout == opt(text=NAMED).stdout
    Path("named.mlir").write_text(NAMED)
    assert "%low, %high" in rewright("optimize", "--keep-value-names", "--spelling", "later", "named.mlir").stdout


CALLS = """func.func private @leaf(%x: i32) -> i32 { %y = arith.muli %x, %x : i32  return %y : i32 }
func.func private @apply(%f: (i32) -> i32, %x: i32) -> i32 {
  %y = func.call_indirect %f(%x) : (i32) -> i32
  return %y : i32 }
func.func @main(%x: i32) -> i32 {
  %f = func.constant @leaf : (i32) -> i32
  %y = func.call @apply(%f, %x) : ((i32) -> i32, i32) -> i32
  return %y : i32 }"""


@pytest.mark.parametrize(
    ("options", "left"),
    [
        ("", ""),
        ("max-iterations=1", "call @leaf"),
        ("inlining-threshold=0", "call @apply"),
        ("inlining-threshold=74", "call @apply"),
        ("inlining-threshold=100", ""),
        ("op-pipelines=func.func()", "call_indirect"),
        ("default-pipeline= op-pipelines=func.func(canonicalize)", ""),
    ],
)
def test_inline_honours_mlirs_options(options, left):
    main = opt(f"--inline={options}", text=CALLS).stdout.partition("@main")[2]
    assert left in main if left else "call" not in main


def test_inline_refuses_other_pipelines():
    assert "op-pipelines" in opt("--inline=op-pipelines=func.func(cse)", text=CALLS, status=1).stderr
