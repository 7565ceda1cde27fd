"""The index dialect folds only what holds for both 32 and 64 bits."""

import itertools

import pytest

import rewright
from rewright.dialects import func, index
from support.refining import canonical
from support.samples import assert_agrees_with_llvm, functions
from support.tools import run_tool

NUMBERS = (0, 1, -1, 7, -7, 31, 32, 2**31 - 1, -(2**31), 2**32, 2**32 + 3, -(2**63))
ARITH = {
    **{name: f"{name}i" for name in ("add", "sub", "mul", "and", "or", "xor", "shl")},
    **{f"{name}{sign}": f"{name}{sign}i" for name in ("div", "ceildiv", "rem", "max", "min", "shr") for sign in "su"},
    "floordivs": "floordivsi",
}


def folded(lines, type):
    """The constant that each `%r{n} = ...` becomes, or None."""
    names, types = ", ".join(f"%r{n}" for n in range(len(lines))), ", ".join([type] * len(lines))
    body = "\n".join(lines)
    [end] = canonical(f"func.func @f() -> ({types}) {{\n{body}\nreturn {names} : {types} }}").walk(func.Return)
    return [value.splat for value in end.operands]


def on_pairs(op, type, result):
    def constant(number):
        if type == "index":
            return f"index.constant {number}"
        return f"arith.constant {number % 2 ** int(type[1:])} : {type}"

    lines = [
        f"%a{n} = {constant(a)}\n%b{n} = {constant(b)}\n%r{n} = {op.format(f'%a{n}, %b{n}', type)}"
        for n, (a, b) in enumerate(itertools.product(NUMBERS, repeat=2))
    ]
    return folded(lines, result or type)


def assert_folds_where_widths_agree(ours, theirs, result=None):
    got = on_pairs(ours, "index", result)
    narrow, wide = on_pairs(theirs, "i32", result), on_pairs(theirs, "i64", result)
    assert sum(number is not None for number in got) > 20
    for number, low, whole in zip(got, narrow, wide, strict=True):
        # Where 32 bits give poison or undefined behaviour, any result will do.
        assert number is None or (whole in (None, number) and (low is None or (number - low) % 2**32 == 0))


@pytest.mark.parametrize("name", ARITH)
def test_a_fold_is_right_for_both_widths(name):
    assert_folds_where_widths_agree(f"index.{name} {{0}}", f"arith.{ARITH[name]} {{0}} : {{1}}")


@pytest.mark.parametrize("predicate", ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"])
def test_a_comparison_is_right_for_both_widths(predicate):
    assert_folds_where_widths_agree(f"index.cmp {predicate}({{0}})", f"arith.cmpi {predicate}, {{0}} : {{1}}", "i1")


def test_what_shows_the_width_is_not_folded():
    casts = [("casts", -5), ("castu", -5), ("castu", 5), ("casts", 2**31)]
    lines = [f"%a{n} = index.constant {a}\n%r{n} = index.{op} %a{n} : index to i64" for n, (op, a) in enumerate(casts)]
    assert folded(lines, "i64") == [-5, None, 5, None]
    lines = ["%r0 = index.sizeof", "%c = arith.constant -2 : i8\n%r1 = index.castu %c : i8 to index"]
    assert folded(lines, "index") == [None, 254]


def test_constants_along_a_chain_merge():
    module = canonical("""func.func @f(%x: index) -> index {
      %two = index.constant 2
      %one = index.constant 1
      %a = index.add %two, %x
      %b = index.add %a, %one
      %c = index.divu %b, %one
      %d = index.mul %c, %two
      return %d : index }""")
    assert [type(op) for op in module.walk(index.Add) + module.walk(index.DivU)] == [index.Add]
    assert rewright.run(module, 10) == [26]


def test_the_meanings_agree_with_machine_code():
    assert_agrees_with_llvm(run_tool("mlir-opt-22", functions("index.mlir")["binary"]))
