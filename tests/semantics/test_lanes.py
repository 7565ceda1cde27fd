"""The primitives on numbers, against Python's own integers and exact fractions."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from rewright.dialects.arith import as_signed, as_unsigned
from rewright.ir import bf16, f16, f32, f64, integer_type
from rewright.semantics.running.budget import DEFAULT_BUDGET, Account, account
from rewright.semantics.running.numbers import Numbers


@pytest.fixture(autouse=True)
def running():
    token = account.set(Account(DEFAULT_BUDGET))
    with np.errstate(all="ignore"):
        yield
    account.reset(token)


def quotient(a, b):
    return int(Fraction(a, b)) if b else 0


def primitives(width):
    """Each primitive, whether it reads its operands as signed, and what it gives."""
    yield lambda a, b: a + b, True, lambda a, b: a + b
    yield lambda a, b: -a - ~b, True, lambda a, b: -a - ~b
    yield lambda a, b: a * b, True, lambda a, b: a * b
    yield lambda a, b: (a & b) ^ (a | b), True, lambda a, b: a ^ b
    yield lambda a, b: a << b, False, lambda a, b: a << min(b, width)
    yield lambda a, b: a.apply("ctlz"), False, lambda a, b: width - a.bit_length()
    yield lambda a, b: a.apply("cttz"), False, lambda a, b: f"1{a:0{width}b}"[::-1].index("1")
    yield lambda a, b: a.apply("ctpop"), False, lambda a, b: a.bit_count()
    for s in (True, False):
        yield lambda a, b, s=s: a.shr(b, s), s, lambda a, b: a >> min(as_unsigned(b, width), width)
        yield lambda a, b, s=s: a.div(b, s), s, quotient
        yield lambda a, b, s=s: a.rem(b, s), s, lambda a, b: b and a - b * quotient(a, b)
        yield lambda a, b, s=s: a.lt(b, s).select(a, b), s, min
        yield lambda a, b, s=s: a.cast(integer_type(2 * width), s).shr(1, False).cast(a.type), s, lambda a, b: a >> 1


@pytest.mark.parametrize("width", [1, 3, 8, 33, 63, 64, 65, 130])
def test_integers_wrap_exactly(width):
    type, half = integer_type(width), 1 << width - 1
    edges = {as_signed(value, width) for value in (0, 1, -1, 3, -7, half, half - 1, width, width - 1, half // 3)}
    pairs = list(itertools.product(sorted(edges), repeat=2))
    for primitive, signed, model in primitives(width):
        read = as_signed if signed else as_unsigned
        expected = [as_signed(model(read(a, width), read(b, width)), width) for a, b in pairs]
        assert primitive(*(Numbers.of(list(side), type) for side in zip(*pairs))).to_numpy().tolist() == expected
        assert [primitive(Numbers.of(a, type), Numbers.of(b, type)).to_int() for a, b in pairs] == expected


def test_conversions_round_once():
    just_over_a_tie = 1 + 2**-8 + 2**-40
    assert float(Numbers.of(just_over_a_tie, f64).cast(bf16).to_numpy()) == 1 + 2**-7
    assert float(Numbers.of(2**62 + 2**54 + 1, integer_type(64)).cast(bf16).to_numpy()) == 2**62 + 2**55
    assert float(Numbers.of(2**100 + 2**76 + 1, integer_type(128)).cast(f32).to_numpy()) == 2**100 + 2**77
    assert float(Numbers.of(-1, integer_type(64)).cast(f16, signed=False).to_numpy()) == math.inf


@pytest.mark.parametrize(("type", "step"), [(f32, 2**-23), (f64, 2**-52)])
def test_fma_does_not_round_its_product(type, step):
    a, b, c = (Numbers.of(value, type) for value in (1 + step, 1 - step, -1))
    assert float(a.apply("fma", b, c).to_numpy()) == -(step**2)


def test_a_float_that_does_not_fit_is_poison():
    floats = Numbers.of([-0.9, -1, 255.9, 256, math.nan], f32)
    assert (floats.cast(integer_type(8), signed=False).full_poison() != 0).tolist() == [0, 1, 0, 1, 1]
    assert Numbers.of(2.0**63, f64).cast(integer_type(64), signed=False).to_int(signed=False) == 2**63
