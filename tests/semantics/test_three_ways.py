from collections import Counter

import pytest

from rewright.semantics import UndefinedBehaviour, run
from support.commands import ROOT, python
from support.three_ways import disagreements
from support.tools import compiled

SQUARE_OVER = """func.func @f(%x: i32, %y: i32) -> i32 {{
  %square = arith.muli %x, %x overflow<nsw> : i32
  %r = arith.{} %square, %y : i32
  return %r : i32
}}"""


def test_random_programs_agree_with_their_optimized_form_and_with_llvm():
    tally = Counter()
    assert list(disagreements(range(100), tally=tally)) == []
    assert tally["programs compared after optimizing"] > 85 and tally["runs against LLVM"] > 300


@pytest.mark.parametrize("name", ["divsi", "remsi", "ceildivsi", "floordivsi"])
def test_a_poison_dividend_is_undefined_only_over_zero_and_minus_one(name):
    text = SQUARE_OVER.format(name)
    assert [run(text, 46341, divisor)[0].tolist() for divisor in (1, -2, 7)] == [None] * 3
    for divisor in (0, -1):
        with pytest.raises(UndefinedBehaviour, match=name):
            run(text, 46341, divisor)


def test_a_poison_dividend_does_not_trap_in_the_machine_code():
    """Seed 6423 takes the remainder of a wrapped `nsw` square by 1. A trap would end its process."""
    assert compiled(SQUARE_OVER.format("remsi"))(46340, 7)[0] == 46340**2 % 7
    assert "'runs against LLVM': 4" in python("-m", "support.three_ways", 6423, 1, cwd=ROOT / "tests").stdout
