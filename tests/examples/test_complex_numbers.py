import numpy as np
import pytest

import rewright
from rewright.semantics import prove
from rewright.testing import assert_refused, assert_rewrites, assert_round_trips, rewritten
from support.examples import load_example

load_example("complex_numbers")

ORBIT = """
!c = !cplx.complex<f64>
func.func private @declared(!c {some.note}, i1) -> !c
func.func private @step(%z: !c, %turn: i1, %c: !c) -> !c {
  %square = cplx.mul %z, %z : !c
  %next = scf.if %turn -> !c {
    %sum = cplx.add %square, %c : !c
    scf.yield %sum : !c
  } else {
    scf.yield %square : !c
  }
  return %next : !c
}
func.func @main(%x: f64, %y: f64, %add: i1) -> (f64, f64) {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %3 = arith.constant 3 : index
  %c = cplx.create %x, %y : !c
  %start = cplx.constant 0.5, -1.0 : !c
  %end = scf.for %i = %0 to %3 step %1 iter_args(%z = %start) -> !c {
    %next = func.call @step(%z, %add, %c) : (!c, i1, !c) -> !c
    scf.yield %next : !c
  }
  %re = cplx.re %end : !c
  %im = cplx.im %end : !c
  return %re, %im : f64, f64
}"""


def test_the_syntax_round_trips():
    assert_round_trips(ORBIT)


@pytest.mark.parametrize("add", [False, True])
def test_it_computes_as_python_does_before_and_after_lowering(add):
    lowered = rewritten(ORBIT, "lower-cplx")
    assert "cplx" not in str(lowered)
    c, z = 0.3 + 0.7j, 0.5 - 1j
    for _ in range(3):
        z = z * z + c * add
    for program in (ORBIT, lowered):
        np.testing.assert_allclose(rewright.run(program, c.real, c.imag, add), [z.real, z.imag])


def test_branches_and_selects_are_lowered():
    text = """
    !c = !cplx.complex<f32>
    func.func @main(%x: f32, %k: i32, %flip: i1) -> f32 {
      %z = cplx.create %x, %x : !c
      %i = cplx.constant 0.0, 1.0 : !c
      cf.switch %k : i32, [default: ^end(%z : !c), 1: ^turn(%z, %i : !c, !c), 2: ^end(%i : !c)]
    ^turn(%a: !c, %b: !c):
      %turned = cplx.mul %a, %b : !c
      %chosen = arith.select %flip, %turned, %a : !c
      cf.br ^end(%chosen : !c)
    ^end(%w: !c):
      %re = cplx.re %w : !c
      return %re : f32
    }"""
    lowered = rewritten(text, "lower-cplx", check=False)
    assert "cplx" not in str(lowered)
    cases = [(0, True), (1, True), (1, False), (2, True)]
    assert [rewright.run(lowered, 3.0, *case)[0] for case in cases] == [3, -3, 3, 0]


def test_the_prover_does_not_take_a_lowering_for_a_wrong_rule():
    [verdict] = prove("lower_select")
    assert "it is a lowering" in repr(verdict)


def test_parts_and_wholes_cancel():
    before = """
    func.func @f(%z: !cplx.complex<f32>) -> (!cplx.complex<f32>, f32) {
      %re = cplx.re %z : !cplx.complex<f32>
      %im = cplx.im %z : !cplx.complex<f32>
      %same = cplx.create %re, %im : !cplx.complex<f32>
      %swapped = cplx.create %im, %re : !cplx.complex<f32>
      %part = cplx.im %swapped : !cplx.complex<f32>
      return %same, %part : !cplx.complex<f32>, f32
    }"""
    after = """
    func.func @f(%z: !cplx.complex<f32>) -> (!cplx.complex<f32>, f32) {
      %re = cplx.re %z : !cplx.complex<f32>
      return %z, %re : !cplx.complex<f32>, f32
    }"""
    assert_rewrites(before, after, "canonicalize", check=False)  # No inputs can be drawn for such a type.


def test_bad_constants_are_refused():
    assert_refused("%z = cplx.constant 1.0, 2.0 : !cplx.complex<i32>", "complex of floats")
    assert_refused("%z = cplx.constant 1.0, 0x7FF8000000000000 : !cplx.complex<f64>", "not a number")
