"""A plugin's counted loop gets what the built-in ones get."""

import subprocess
import sys

import pytest

import rewright
from rewright.define import (
    Body,
    IntAttr,
    Loop,
    Operand,
    Pure,
    RecursiveEffects,
    Result,
    Terminator,
    Writes,
    variadic,
)
from rewright.ir import i8
from rewright.testing import assert_unchanged, returned_facts, rewritten


class Next(Pure, Terminator, name="count.next"):
    values = variadic(Operand())
    syntax = "$values attr-dict `:` type($values)"


class Counting(Loop, RecursiveEffects):
    inits = variadic(Operand())
    limit = Operand(i8)
    first = IntAttr()
    results = variadic(Result())
    body = Body(terminator="count.next")
    syntax = "$first `to` $limit `with` $inits `:` functional-type($inits, $results) $body attr-dict"

    def bounds(self):
        return self.first, self.limit, 2

    def initial_values(self):
        return self.inits

    def meaning(self, inits, limit, *, run):
        return self.iterate(self.first, limit.to_int(), 2, inits, run)


class Fixed(Counting, name="count.fixed"):
    pass


class Up(Counting, name="count.up"):
    def set_initial_values(self, values):
        self.inits = values


class Logged(Counting, Writes, name="count.logged"):
    pass


def summing(limit, op="up"):
    return f"""func.func @f(%x: i8, %n: i8) -> (i8, i8, i8) {{
      %limit = {limit} : i8
      %r:3 = count.{op} -3 to %limit with %x, %limit, %limit : (i8, i8, i8) -> (i8, i8, i8) {{
      ^bb0(%i: i8, %sum: i8, %same: i8, %last: i8):
        %more = arith.addi %sum, %i : i8
        count.next %more, %same, %i : i8, i8, i8
      }}
      return %r#0, %r#1, %r#2 : i8, i8, i8
    }}"""


@pytest.mark.parametrize(("limit", "results"), [(-3, [5, -3, -3]), (-2, [2, -2, -3])])
def test_a_loop_of_at_most_one_trip_goes(limit, results):
    module = rewritten(summing(f"arith.constant {limit}"))
    assert not module.walk(Loop) and rewright.run(module, 5, 0) == results


@pytest.mark.parametrize(("op", "carried"), [("up", 2), ("fixed", 3)])
def test_an_unchanging_value_is_dropped_if_the_loop_says_how(op, carried):
    [loop] = rewritten(summing("arith.constant 9", op)).walk(Loop)
    assert len(loop.results) == carried


def test_it_is_unrolled():
    module = rewritten(summing("arith.constant 9"), "full-loop-unroll")
    assert not module.walk(Loop) and rewright.run(module, 5, 0) == [5 + sum(range(-3, 9, 2)), 9, 7]


@pytest.mark.parametrize("pipeline", ["canonicalize", "full-loop-unroll"])
def test_a_loop_with_an_effect_of_its_own_stays(pipeline):
    assert_unchanged(summing("arith.constant -2", "logged"), pipeline)


@pytest.mark.parametrize(("limit", "last"), [("arith.constant 9", 7), ("arith.maxsi %n, %n", 125)])
def test_the_range_of_its_counter_is_known(limit, last):
    text = summing(limit).replace("with %x, %limit, %limit", "with %x, %limit, %zero")
    text = text.replace("%limit =", "%zero = arith.constant 0 : i8  %limit =")
    assert f"[-3, {last}]" in returned_facts(text, "ranges")[2]


def test_the_rules_need_no_built_in_loop_to_be_loaded():
    script = f"""import runpy, sys, rewright
module = rewright.parse(runpy.run_path({__file__!r})["summing"]("arith.constant -2"))
rewright.optimize(module, "canonicalize")
print(module, [name for name in sys.modules if name.endswith((".scf", ".affine.control"))])"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "arith.addi" in printed and "count." not in printed and printed.endswith("[]\n")
