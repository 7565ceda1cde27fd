"""What later LLVM releases print reads as the same program, and is written as it came."""

import numpy as np
import pytest

import rewright
from rewright.ir import Error, to_text
from support.commands import opt
from support.tools import run_tool

ON_TENSORS = "outs(%t : tensor<4xf32>) -> tensor<4xf32>"
PROGRAM = """
memref.global "private" constant @table : memref<2xf32> = dense<1.0> {global_}
func.func private @callee(i32) -> i32
func.func @f(%i: index, %x: f32, %n: i32, %t: tensor<4xf32>) {{
  %a = memref.alloc(%i) {aligned} : memref<?xf32>
  %b = memref.alloca() {aligned} : memref<4xf32>
  %c = memref.realloc %a {aligned} : memref<?xf32> to memref<8xf32>
  %d = memref.load %b[%i] {hints} : memref<4xf32>
  memref.store %x, %b[%i] {hints} : memref<4xf32>
  %e = math.isnan %x {fastmath} : f32
  %f = func.call @callee(%n) {call} : (i32) -> i32
  %g = linalg.elementwise {kind} ins(%t, %t : tensor<4xf32>, tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %h = bufferization.alloc_tensor() {space} : tensor<4xf32>
  return
}}"""
SPELLINGS = {
    "global_": ("{alignment = 64}", "alignment = 64"),
    "aligned": ("{alignment = 16, note}", "alignment = 16 {note}"),
    "hints": ("{alignment = 4, nontemporal = true}", "alignment(4) nontemporal(true)"),
    "fastmath": ("{fastmath = #arith.fastmath<ninf>}", "fastmath<ninf>"),
    "call": ("{arg_attrs = [{demo.a}], no_inline}", "<arg_attrs = [{demo.a}], no_inline>"),
    "kind": ("kind=#linalg.elementwise_kind<sub>", "<sub>"),
    "space": ("{memory_space = 1}", "<{memory_space = 1}>"),
}
EARLIER, LATER = (PROGRAM.format(**{key: pair[side] for key, pair in SPELLINGS.items()}) for side in (0, 1))


def generic(text):
    return to_text(rewright.parse(text), generic=True)


def test_both_spellings_are_one_program():
    assert generic(LATER) == generic(EARLIER)


def test_what_heir_prints_is_that_program_too():
    assert generic(run_tool("heir-opt", LATER)) == generic(EARLIER)


@pytest.mark.parametrize("key", SPELLINGS)
def test_one_later_spelling_decides_for_the_module(key):
    mixed = PROGRAM.format(**{name: pair[name == key] for name, pair in SPELLINGS.items()})
    assert to_text(rewright.parse(mixed)) == to_text(rewright.parse(LATER)) != to_text(rewright.parse(EARLIER))


@pytest.mark.parametrize("call", ["", "<no_inline>", "<res_attrs = [{demo.r}]>", "<arg_attrs = [{demo.a}]>"])
def test_heir_gets_back_what_it_printed(call):
    printed = run_tool("heir-opt", LATER.replace(SPELLINGS["call"][1], call))
    assert opt(text=printed).stdout.split() == printed.split()


def test_the_flag_overrides_the_input():
    earlier, later = opt(text=EARLIER).stdout, opt(text=LATER).stdout
    assert "alignment(4)" in later and "alignment(4)" not in earlier
    assert opt("--spelling=later", text=EARLIER).stdout == later
    assert opt("--spelling=mlir-22", text=LATER).stdout == earlier
    assert "one of input, mlir-22, later" in opt("--spelling=23", text="", status=1).stderr


def test_each_part_has_its_own_spelling():
    parts = opt("--split-input-file", text="\n// -----\n".join([LATER, EARLIER, LATER])).stdout.split("// -----")
    assert ["alignment(4)" in part for part in parts] == [True, False, True]


def test_a_spelling_counts_wherever_a_thread_reads_it():
    function = "func.func @f{}() {{\n  %a = memref.alloca() {} : memref<f32>\n  return\n}}\n"
    text = "".join(function.format(n, "alignment = 8" if n == 5000 else "{alignment = 8}") for n in range(6000))
    assert opt("--threads=2", text=text).stdout.count("alloca() alignment = 8 :") == 6000


def test_ops_that_a_pass_builds_follow():
    text = """func.func @f(%x: tensor<2x3x4xf32>) -> tensor<4x2x3xf32> {
      %a = tosa.transpose %x perms([1, 2, 0]) : (tensor<2x3x4xf32>) -> tensor<3x4x2xf32>
      %b = tosa.transpose %a perms([1, 2, 0]) : (tensor<3x4x2xf32>) -> tensor<4x2x3xf32>
      return %b : tensor<4x2x3xf32> }"""
    assert "tosa.transpose %arg0 perms([2, 0, 1]) :" in opt("--canonicalize", text=text).stdout


@pytest.mark.parametrize(
    ("old", "new"), [("alignment = 16", "alignment = 3"), ("<sub>", "<minus>"), ("no_inline>", "no_inline, no_inline>")]
)
def test_a_bad_clause_is_refused(old, new):
    with pytest.raises(Error, match=r":\d+:\d+: error"):
        rewright.parse(LATER.replace(old, new))


@pytest.mark.parametrize(("kind", "function"), [("sin", np.sin), ("log1p", np.log1p), ("atanh", np.arctanh)])
def test_later_elementwise_functions_run(kind, function):
    text = f"""func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {{
      %r = linalg.elementwise <{kind}> ins(%t : tensor<4xf32>) {ON_TENSORS}
      return %r : tensor<4xf32> }}"""
    x = np.float32([0.1, -0.2, 0.5, 0.9])
    np.testing.assert_allclose(rewright.run(text, x)[0], function(x), rtol=1e-6)


def test_heirs_earlier_dictionaries_are_read():
    text = """func.func @f(%t: tensor<4xf32>) {{
      %a = mgmt.level_reduce %t {0}levelToDrop = 2{1} : tensor<4xf32>
      %b = mgmt.adjust_scale %t {0}id = 2{1} : tensor<4xf32>
      %c = tensor_ext.assign_layout %t {0}layout = #tensor_ext.layout<"{{ [i] -> [0, i] }}">{1} : tensor<4xf32>
      return }}"""
    assert generic(text.format("{", "}")) == generic(text.format("<", ">"))
