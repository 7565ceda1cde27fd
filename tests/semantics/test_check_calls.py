"""A pass may fit a private function to its callers. The check then compares the callers, and says so."""

import pytest

import rewright
from rewright.dialects import arith, func
from rewright.ir import at_start, function_type, i8
from rewright.rewrite import define_pass
from rewright.semantics import CannotRun, Mismatch, compare

SCALE = """func.func private @scale(%x: i8, %k: i8) -> i8 {
  %y = arith.muli %x, %k : i8
  return %y : i8 }"""
MAIN = """func.func @main(%x: i8) -> i8 {
  %three = arith.constant 3 : i8
  %y = func.call @scale(%x, %three) : (i8, i8) -> i8
  return %y : i8 }"""


@define_pass("test-specialize")
def specialize(scope, *, factor: int = 3, drop: bool = False, public: bool = False):
    """Takes the second argument of @scale to be `factor`, and with `drop` removes it."""
    scale = scope.walk(func.Func)[0]
    if scale.attribute("sym_visibility") is None and not public:
        return
    entry = scale.regions[0].entry
    with at_start(entry):
        entry.arguments[1].replace_uses(arith.constant(factor, i8))
    if drop:
        entry.erase_arguments(entry.arguments[1:])
        scale.function_type = function_type([i8], [i8])
        for call in scope.walk(func.Call):
            call.operands = call.operands[:1]


def checked(text, options=""):
    return rewright.optimize(rewright.parse(text), f"test-specialize{{{options}}},cse", check=True)


@pytest.mark.parametrize(
    ("options", "reason"),
    [("", "specialized it for its callers"), ("drop=1", "changed its type"), ("drop=1 public=1", "changed its type")],
)
def test_a_private_function_is_compared_through_its_callers(options, reason):
    assert checked(SCALE + MAIN, options) == [
        f"note: @scale was checked only through calls: 'test-specialize' {reason}",
        "note: 1 of 1 functions passed the check",
    ]
    with pytest.raises(Mismatch, match="changes what @main computes"):
        checked(SCALE + MAIN, f"{options} factor=4")


def test_a_change_that_takes_no_notice_of_the_callers_is_wrong_in_a_private_function_too():
    with pytest.raises(Mismatch, match="changes what @scale computes"):
        checked(SCALE + MAIN, "public=1")


def test_a_function_that_nothing_compared_is_named():
    assert checked(SCALE, "drop=1")[0].startswith("warning: @scale was not checked")
    with pytest.raises(CannotRun, match="changed its type, and no public function uses it"):
        checked(SCALE, "drop=1 public=1")
    with pytest.raises(CannotRun, match=r"changed @scale, which could not be checked: .* changed its type"):
        checked(SCALE.replace("private", "") + MAIN, "drop=1 public=1")


def test_two_modules_are_compared_in_the_same_way():
    def specialized(options):
        rewright.optimize(module := rewright.parse(SCALE + MAIN), f"test-specialize{{{options}}}")
        return module

    compare(SCALE + MAIN, specialized("drop=1"))
    compare(SCALE + MAIN, specialized(""), private=False)
    with pytest.raises(Mismatch, match="@scale computes"):
        compare(SCALE + MAIN, specialized(""))
    with pytest.raises(Mismatch, match="@main computes"):
        compare(SCALE + MAIN, specialized("drop=1 factor=4"))
    with pytest.raises(CannotRun, match="different number of arguments"):
        compare(SCALE, "func.func private @scale(%x: i8) -> i8 { return %x : i8 }")


def test_a_global_of_another_type_is_no_difference():
    text = """memref.global "private" @g : memref<SIZExi8> = dense<0>
    func.func @f(%x: i8) {
      %g = memref.get_global @g : memref<SIZExi8>
      affine.store %x, %g[0] : memref<SIZExi8>
      return }"""
    with pytest.raises(CannotRun, match="uses @g, whose type has changed"):
        compare(text.replace("SIZE", "1"), text.replace("SIZE", "2"))


def test_functions_of_one_name_in_unnamed_modules_are_kept_apart():
    text = "module { func.func VISIBILITY @f() -> i8 { %c = arith.constant NUMBER : i8  return %c : i8 } }"
    unused, used = text.replace("VISIBILITY", "private"), text.replace("VISIBILITY", "")
    module = rewright.parse(unused.replace("NUMBER", "1") + used.replace("NUMBER", "2"))
    assert rewright.optimize(module, "symbol-dce", check=True) == ["note: 1 of 1 functions passed the check"]
    assert len(module.walk(func.Func)) == 1
