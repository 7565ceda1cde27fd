"""What later LLVM releases print reads as the same program."""

import numpy as np
import pytest

import rewright
from rewright.ir import Error, to_text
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
