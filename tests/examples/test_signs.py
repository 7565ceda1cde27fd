import pytest

import rewright
from rewright.testing import returned_facts, rewritten
from support.examples import load_example

load_example("signs")


def program(start, flags):
    return f"""
    func.func @f(%byte: i8) -> (i16, i16, i16) {{
      %start = arith.constant {start} : i16
      %five = arith.constant 5 : i16
      %step = arith.extui %byte : i8 to i16
      %sum = affine.for %i = 0 to 3 iter_args(%acc = %start) -> i16 {{
        %next = arith.addi %acc, %step {flags} : i16
        affine.yield %next : i16
      }}
      %quotient = arith.divsi %sum, %five : i16
      %rest = arith.remsi %sum, %five : i16
      return %sum, %quotient, %rest : i16, i16, i16
    }}"""


@pytest.mark.parametrize(
    ("start", "flags", "signs", "results"),
    [
        (7, "overflow<nsw>", "+", [13, 2, 3]),
        (0, "overflow<nsw>", "0+", [6, 1, 1]),
        (-13, "overflow<nsw>", "-0+", [-7, -1, -2]),
        (32767, "", "-0+", [-32763, -6552, -3]),
    ],
)
def test_signs_go_through_a_loop(start, flags, signs, results):
    text = program(start, flags)
    assert returned_facts(text, "signs")[0] == signs
    module = rewritten(text, "use-signs")
    assert ("divui" in str(module)) == ("remui" in str(module)) == ("-" not in signs)
    assert rewright.run(module, 2) == results
