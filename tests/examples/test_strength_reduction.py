import numpy as np
import pytest

import rewright
from rewright.testing import rewritten
from support.examples import load_example

load_example("strength_reduction")

BYTES = np.arange(256, dtype=np.uint8)


def program(op, constant):
    return f"""
    func.func @f(%x: vector<256xi8>) -> vector<256xi8> {{
      %c = arith.constant dense<{constant}> : vector<256xi8>
      %y = arith.{op} %x, %c : vector<256xi8>
      return %y : vector<256xi8>
    }}"""


def results(module):
    return rewright.run(module, BYTES)[0].astype(np.uint8).tolist()


@pytest.mark.parametrize("max_terms", [1, 2, 3])
@pytest.mark.parametrize("factor", [2, 3, 10, 64, 67, 127])
def test_products_of_few_terms_become_shifts(factor, max_terms):
    module = rewritten(program("muli", factor), f"reduce-strength{{max-terms={max_terms}}}", check=False)
    assert ("muli" in str(module)) == (factor.bit_count() > max_terms)
    assert results(module) == (BYTES * factor).tolist()


@pytest.mark.parametrize("divisor", [2, 6, 64])
@pytest.mark.parametrize(("op", "function"), [("divui", np.floor_divide), ("remui", np.remainder)])
def test_division_by_a_power_of_two(op, function, divisor):
    module = rewritten(program(op, divisor), "reduce-strength", check=False)
    assert (op in str(module)) == (divisor == 6)
    assert results(module) == function(BYTES, divisor).tolist()
