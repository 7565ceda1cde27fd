"""Faults that only particular inputs, or a tolerance that follows the data, bring out."""

import numpy as np
import pytest

import rewright
from rewright.dialects import func
from rewright.rewrite import define_pass
from rewright.semantics import CannotRun, Mismatch, compare, run
from support.commands import opt
from support.commands import rewright as command

SEEDS = range(6)
NUMBERS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in (0, 1, 100))


def hoisting(arguments, bounds, trap, setup=""):
    """A loop with a trap inside it, and the same with the trap before it."""
    start = f"func.func @f(%a: i32, %b: i32, {arguments}) -> i32 {{\n{NUMBERS}{setup}\n"
    loop = f"%r = scf.for %i = {bounds} step %c1 iter_args(%s = %a) -> i32 {{\n"
    end = "%t = arith.addi %s, %q : i32\nscf.yield %t : i32 }\nreturn %r : i32 }"
    return f"{start}{loop}%q = {trap}\n{end}", f"{start}%q = {trap}\n{loop}{end}"


DIVISION = "arith.divsi %a, %b : i32"
HOISTED = {
    "upper bound": hoisting("%n: index", "%c0 to %n", DIVISION),
    "lower bound": hoisting("%n: index", "%n to %c100", DIVISION),
    "both bounds": hoisting("%m: index, %n: index", "%m to %n", DIVISION),
    "cast bound": hoisting("%m: i32", "%c0 to %n", DIVISION, "%n = arith.index_cast %m : i32 to index"),
    "size": hoisting("%m: tensor<?xi8>", "%c0 to %n", DIVISION, "%n = tensor.dim %m, %c0 : tensor<?xi8>"),
    "empty memref": hoisting(
        "%m: memref<?xi32>",
        "%c0 to %n",
        "memref.load %m[%c0] : memref<?xi32>",
        "%n = memref.dim %m, %c0 : memref<?xi32>",
    ),
    "load": hoisting("%n: index, %m: memref<4xi32>, %j: index", "%c0 to %n", "memref.load %m[%j] : memref<4xi32>"),
    "divisor of its own": hoisting(
        "%n: index",
        "%c0 to %n",
        "arith.divui %a, %d : i32",
        "%k = arith.constant 77 : i32\n%d = arith.subi %b, %k : i32",
    ),
}


@pytest.mark.parametrize("name", HOISTED)
def test_a_trap_may_not_leave_a_loop_that_may_not_run(name):
    inside, before = HOISTED[name]
    compare(before, inside, trials=8)
    for seed in SEEDS:
        with pytest.raises(Mismatch, match="the behaviour was defined, and now"):
            compare(inside, before, seed=seed)


def forwarding(first, second, attributes=""):
    """Two stores and a load, and the same with the first stored value in place of the load."""
    text = f"""func.func @f(%a: {first} {attributes}, %b: {second}, %x: i32, %y: i32) -> i32 {{
      affine.store %x, %a[1] : {first}
      affine.store %y, %b[{int("offset" not in first + second)}] : {second}
      %v = affine.load %a[1] : {first}
      return %v : i32 }}"""
    return text, text.replace("return %v", "return %x")


@pytest.mark.parametrize("second", ["memref<2xi32>", "memref<?xi32>", "memref<2xi32, strided<[1], offset: ?>>"])
def test_memref_arguments_may_alias(second):
    with pytest.raises(Mismatch, match="arg0 and arg1 share memory"):
        compare(*forwarding("memref<2xi32>", second))


def test_memref_arguments_that_cannot_alias_do_not():
    compare(*forwarding("memref<2xi32>", "memref<2xi32>", "{llvm.noalias}"))
    compare(*forwarding("memref<2xi32>", "memref<2xi32, 1>"))
    promise = "%p:2 = memref.distinct_objects %a, %b : memref<2xi32>, memref<2xi32>\n%v ="
    compare(*(text.replace("%v =", promise) for text in forwarding("memref<2xi32>", "memref<2xi32>")))


def test_arrays_that_share_memory_alias_in_a_run(tmp_path):
    text, memory = forwarding("memref<2xi32>", "memref<2xi32>")[0], np.arange(4, dtype=np.int32)
    assert run(text, memory[:2], memory[1:3], 7, 8) == [7] and memory.tolist() == [0, 7, 8, 3]
    assert run(text, memory[1:3], memory[::2], 5, 6) == [6] and memory.tolist() == [0, 7, 6, 3]
    with pytest.raises(rewright.Error, match="arg0 and arg1 share memory, but not whole elements"):
        run(text, memory[:2], memory.view(np.int16)[:2], 5, 6)
    np.savez(tmp_path / "in.npz", arg0=[0, 0], arg1="arg0", arg2=1, arg3=2)
    assert command("run", "-", "--inputs", tmp_path / "in.npz", text=text).stdout.startswith("out0 = 2\n")


@pytest.mark.parametrize(("type", "scale"), [("f32", 1e-6), ("f64", 1e-200), ("f16", 1e-3), ("bf16", 1e-9)])
def test_an_error_in_a_small_lane_shows_beside_a_large_one(type, scale):
    def scaling(factor):
        return f"""func.func @f(%x: tensor<2x{type}>) -> tensor<2x{type}> {{
          %k = arith.constant dense<[100.0, {factor:e}]> : tensor<2x{type}>
          %y = arith.mulf %x, %k : tensor<2x{type}>
          return %y : tensor<2x{type}> }}"""

    with pytest.raises(Mismatch, match=r"out0\[1\] was"):
        compare(scaling(scale), scaling(1.5 * scale), reassociates=True)


@pytest.mark.parametrize("type", ["f32", "tensor<2000xf32>", "tensor<2000xf16>", "tensor<2000xbf16>"])
def test_terms_that_cancel_may_round_differently(type):
    def total(*steps):
        body = "".join(f"%{result} = arith.{op}f %{a}, %{b} : {type}\n" for result, op, a, b in map(str.split, steps))
        return f"func.func @f(%a: {type}, %b: {type}, %c: {type}) -> {type} {{\n{body}return %r : {type} }}"

    compare(total("p add a b", "r add p c"), total("p add b c", "r add a p"), reassociates=True, trials=8)
    nothing = total("p add a b", "q sub p a", "r sub q b"), total("p add a b", "r sub p p")
    compare(*nothing, reassociates=True, trials=8)
    compare(*nothing[::-1], reassociates=True, trials=8)


@pytest.mark.parametrize("bounds", ["%c0 to %n", "%n to %c1"])
def test_bounds_are_tamed_and_other_arguments_stay_wild(bounds):
    text = hoisting("%m: i32", bounds, "arith.addi %b, %b : i32", "%n = arith.index_cast %m : i32 to index")[0]
    compare(text, text)
    with pytest.raises(Mismatch, match="now is poison"):
        compare(text, text.replace("%b, %b :", "%b, %b overflow<nsw> :"))


OPAQUE = """func.func @f(%x: i32) -> i32 {
  %y = func.call @g(%x) : (i32) -> i32
  %z = "other.op"(%y) : (i32) -> i32
  return %z : i32 }
func.func @g(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %y = arith.addi %x, %zero : i32
  return %y : i32 }"""


def test_a_change_that_cannot_be_compared_fails_unless_it_is_allowed():
    flags = ("--allow-unregistered-dialect", "--check")
    failed = opt(*flags, "--canonicalize", text=OPAQUE, status=1)
    assert "'canonicalize' changed @f, which could not be checked" in failed.stderr and not failed.stdout
    assert "@f was not checked" in opt(*flags, "--canonicalize", "--allow-unchecked", text=OPAQUE).stderr
    unchanged = rewright.optimize(rewright.parse(OPAQUE, allow_unregistered=True), "cse", check=True)
    assert unchanged[-1] == "note: 1 of 2 functions passed the check"


def test_a_public_function_may_not_vanish():
    @define_pass("test-remove")
    def remove(scope):
        scope.walk(func.Func)[0].erase()

    rewright.optimize(rewright.parse("func.func private @f() { return }"), remove, check=True)
    with pytest.raises(CannotRun, match="'test-remove' removed it"):
        rewright.optimize(rewright.parse("func.func @f() { return }"), remove, check=True)
