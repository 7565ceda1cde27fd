"""Everyday Python on ops and values."""

import sys
from dataclasses import dataclass
from enum import Enum

import pytest

import rewright
from rewright.dialects import arith
from rewright.ir import i32, tensor_type
from rewright.rewrite import Scope, run_staged
from rewright.staging import pattern, rule
from rewright.testing import rewritten

PROGRAM = """func.func @f(%a: i32, %b: i32) -> i32 {
  %c = arith.constant 2 : i32
  %m = arith.muli %a, %c : i32
  %r = arith.subi %m, %b : i32
  return %r : i32
}"""


class Side(Enum):
    LEFT = 0
    RIGHT = 1


@dataclass(frozen=True)
class Use:
    side: Side
    value: object


def doubled(op: arith.MulI):
    uses = sorted((Use(side, op.operands[side.value]) for side in Side), key=lambda use: use.value.splat is None)
    print(op, uses, op.block, [op, op.type])
    print(f"{op.lhs} of {op.type}", file=sys.stderr)
    match uses:
        case [Use(Side.RIGHT, rewright.ir.Value(op=arith.Constant(), splat=2)), Use(value=other)]:
            return arith.AddI(*(other for _ in uses))
    return None


def test_a_rule_does_and_prints_the_same_staged_or_not(capsys):
    seen = []
    for kind in (rule, pattern):
        module = rewritten(PROGRAM, kind(doubled))
        seen.append((str(module), capsys.readouterr()))
        assert not module.walk(arith.MulI) and rewright.run(module, 5, 3) == [7]
    assert seen[0] == seen[1]
    assert "arith.muli" in seen[0][1].out and "of i32" in seen[0][1].err


def transposed(shape):
    sizes = dict(enumerate(shape))
    return tensor_type(reversed(shape), i32), tensor_type(sizes.values(), i32), tensor_type((n for n in shape), i32)


def test_an_iterator_can_be_given_to_the_ir_where_it_is_made():
    assert run_staged(transposed, (2, 3)) == transposed((2, 3))


@pytest.mark.parametrize("value", [Use(Side.LEFT, (1, Side.RIGHT)), {1}, frozenset({1}), range(9, 0, -2)], ids=repr)
def test_values_come_back_as_they_went_in(value):
    returned = run_staged(lambda given: given, value)
    assert (type(returned), returned) == (type(value), value)


@rule
def halves(op: arith.MulSIExtended):
    return reversed([arith.constant(0, i32), op.lhs])


def test_a_rule_can_return_an_iterator():
    text = """func.func @f(%a: i32, %b: i32) -> (i32, i32) {
      %low, %high = arith.mulsi_extended %a, %b : i32
      return %low, %high : i32, i32
    }"""
    module = rewright.parse(text)
    Scope(module).apply([halves])
    assert rewright.run(module, 7, 3) == [7, 0]


def test_an_erased_op_says_so():
    def erase(op):
        was = op.is_erased
        op.erase()
        return was, op.is_erased

    module = rewright.parse("%c = arith.constant 1 : i8")
    assert run_staged(erase, module.walk(arith.Constant)[0]) == (False, True)


def argument_at(region, position):
    return region.arguments[position], region.entry.arguments[position]


def test_one_argument_is_taken_as_from_a_tuple():
    body = rewright.parse(PROGRAM).walk()[0].body
    for position in (0, 1, -1, -2):
        assert tuple(run_staged(argument_at, body, position)) == argument_at(body, position)
    with pytest.raises(rewright.Error, match="out of range"):
        run_staged(argument_at, body, 2)
