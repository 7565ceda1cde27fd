"""An op equals its one result, and an enum's case its string, in plain Python and in staged code alike."""

import pytest

import rewright
from rewright import ir
from rewright.analyses import Aliases
from rewright.define import Enum
from rewright.dialects import arith, index
from rewright.rewrite import run_staged
from rewright.staging import require

COLOUR = Enum("compared.colour", ("red", "green"))
SHADE = Enum("compared.shade", ("red", "dark"), flags=True)
RED, SHADE_RED = COLOUR.cases["red"], SHADE.cases["red"]
PROGRAM = """
func.func @f(%x: i8) -> i8 {
  %a = arith.addi %x, %x : i8
  %low, %high = arith.mului_extended %a, %x : i8
  return %low : i8
}"""


def both_ways(function, *arguments):
    plain = function(*arguments)
    assert run_staged(function, *arguments) == plain
    return plain


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (lambda add, mul: add == mul.lhs, True),
        (lambda add, mul: mul.lhs == add, True),
        (lambda add, mul: add != mul.lhs, False),
        (lambda add, mul: add == mul.rhs, False),
        (lambda add, mul: mul == add.result, False),
        (lambda add, mul: add in mul.operands, True),
        (lambda add, mul: add.result in [mul, add], True),
        (lambda add, mul: (mul.operands.index(add), mul.operands.count(add)), (0, 1)),
        (lambda add, mul: mul.operands == (add, mul.rhs), True),
        (lambda add, mul: mul.operands == [add, mul.rhs], False),
        (lambda add, mul: {1: [add]} == {1: [mul.lhs]}, True),
        (lambda add, mul: len({add, add.result}), 2),
    ],
)
def test_an_op_equals_its_one_result(question, answer):
    _, add, mul, _ = rewright.parse(PROGRAM).walk()
    assert both_ways(question, add, mul) == answer


@pytest.mark.parametrize("others", [0, 100])
def test_an_op_stands_for_its_result_in_the_mapping_of_a_clone(others):
    def copied(add, mul):
        with ir.before(mul):
            mapping = {add.clone().result: mul.rhs for _ in range(others)}
            return mul.clone(mapping | {add: mul.rhs}).lhs == mul.rhs

    assert both_ways(copied, *rewright.parse(PROGRAM).walk()[1:3])


def test_an_op_stands_for_its_buffer():
    def ask(first, second):
        aliases = Aliases()
        return aliases.alias(first, second), aliases.alias(first, first.result), aliases.is_private(first)

    module = rewright.parse("%a = memref.alloc() : memref<i8>  %b = memref.alloc() : memref<i8>")
    assert both_ways(ask, *module.walk()) == ("no", "must", True)


def is_low(mul):
    return mul == mul.results[0]


def test_an_op_with_several_results_says_why_not():
    [mul] = rewright.parse(PROGRAM).walk(arith.MulUIExtended)
    for ask in is_low, lambda op: run_staged(is_low, op):
        with pytest.raises(rewright.Error, match=r"has 2 results.*`value\.op`"):
            ask(mul)


def by_match(case):
    match case:
        case "green":
            return 1
        case "red":
            return 2


@pytest.mark.parametrize("red", [RED, SHADE_RED, index.Predicate("red"), ir.attribute("red")], ids=str)
def test_a_case_equals_its_string(red):
    def ask(red):
        return red == "red", red != "green", "red" in [red], {"red": 1}[red], "red" in {red}, by_match(red)

    assert both_ways(ask, red) == (True, True, True, 1, True, 2)


def misspelled(op: arith.CmpI):
    return op.predicate in ("slt", "stl")


def test_staged_code_refuses_a_string_that_is_no_case():
    with pytest.raises(ir.DefinitionError, match="'stl' is no case of 'predicate', which has eq, ne"):
        run_staged(misspelled, None)


def test_other_attributes_equal_no_string():
    both = ir.parse_attribute("#compared.shade<red, dark>")
    assert both_ways(lambda: (both == "red", SHADE_RED == RED, ir.i8 == "i8")) == (False, False, False)


def test_require_returns_the_very_object():
    def grown():
        items = [1]
        require(items).append(2)
        return items

    assert both_ways(grown) == [1, 2]
