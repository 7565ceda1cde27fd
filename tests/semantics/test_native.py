"""The core's execution against numpy's, which is the reference."""

import random
import signal
import threading
from collections import Counter
from itertools import count

import numpy as np
import pytest

import rewright
from rewright import ir
from rewright.define import Again, Body, Elementwise, Operand, Pure, Result, Terminator, Writes
from rewright.dialects import arith, math
from rewright.semantics import Budget, CannotRun, Mismatch, OverBudget, UndefinedBehaviour, compare, run
from rewright.semantics.running import calling
from rewright.semantics.running.budget import DEFAULT_BUDGET, account
from rewright.semantics.running.functions import find_function
from rewright.semantics.running.inputs import Sampler, landmarks
from rewright.semantics.running.interpreter import Interpreter
from rewright.semantics.running.native.executing import NativeInterpreter
from support import control_programs, programs


def observed(runner, arguments, tally):
    """All that a run shows: its lanes with one NaN for all, its poison and its steps, or else its error."""
    try:
        outcome = runner.run(arguments)
    except UndefinedBehaviour as error:
        tally["undefined"] += 1
        return str(error).partition("\n")[0]
    except OverBudget:
        return "over budget"
    arrays = [output.array for output in outcome.results + outcome.memory]
    tally["poison"] += any(map(np.ma.is_masked, arrays))
    tally["defined"] += 1
    return [(array.dtype, repr(array.tolist())) for array in arrays], tally.pop("steps")


@pytest.fixture
def agree(monkeypatch):
    """Runs a function both ways on seeded inputs, some with poison. Its `tally` says what happened."""
    tally = Counter()

    class Counting:
        def call(self, *arguments):
            results = super().call(*arguments)
            tally["steps"] = account.get().steps + account.get().native_steps
            if self._depth == 0 and isinstance(self, NativeInterpreter):
                tally.update(core=account.get().native_steps, numpy=account.get().steps)
            return results

    class Native(Counting, NativeInterpreter):
        pass

    class Reference(Counting, Interpreter):
        def __init__(self, state, prepared, *others):
            super().__init__(state, prepared.plans, *others)

    def agree(text, trials, inputs=()):
        function = find_function(rewright.parse(text) if isinstance(text, str) else text, None)
        runner, dice = calling.Runner(function, Budget(steps=1000)), np.random.default_rng(0)
        drawn = [
            calling.draw_arguments(function, Sampler(7, trial, landmarks(function)), DEFAULT_BUDGET)
            for trial in range(trials)
        ]
        drawn[3::4] = [[np.ma.MaskedArray(a, dice.random(a.shape) < 0.3) for a in arrays] for arrays in drawn[3::4]]
        for arguments in [*drawn, *inputs]:
            both = []
            for interpreter in (Native, Reference):
                monkeypatch.setattr(calling, "NativeInterpreter", interpreter)
                both.append(observed(runner, arguments, tally))
            assert both[0] == both[1], f"{arguments}\n{text}"

    agree.tally = tally
    return agree


def test_random_arithmetic(agree):
    for seed in range(60):
        agree(programs.random_program(seed).text, trials=4)
    assert min(agree.tally[kind] for kind in ("defined", "poison", "undefined")) >= 20


def test_random_control_flow_and_memory(agree):
    for seed in range(20):
        agree(control_programs.random_program(seed), trials=4)
    assert agree.tally["core"] > 10 * agree.tally["numpy"] and agree.tally["undefined"]


def scalar_forms():
    """Each elementwise op of arith and math, on each kind of operand that it takes."""
    dice = random.Random(0)
    types = [ir.parse_type(name) for name in ["i1", "i7", "i32", "i63", "i64", "index", "f16", "bf16", "f32", "f64"]]
    kinds = [getattr(dialect, name) for dialect in (arith, math) for name in dialect.__all__]
    for kind in kinds:
        if isinstance(kind, type) and issubclass(kind, Elementwise) and (name := ir.registry.names.get(kind)):
            for type_ in types:
                flags = dice.choice(["", "overflow<nsw>", "overflow<nuw>", "fastmath<nnan,ninf>", "exact"])
                other, relation = dice.choice(types), dice.choice(["slt", "uge", "ne", "ule", "oge", "uno"])
                forms = [f"{operands} {flag} : {type_}" for flag in (flags, "") for operands in ("%a, %b", "%a")]
                forms += [f"%a, %b, %c : {type_}", f"{relation}, %a, %b : {type_}", f"%a : {type_} to {other}"]
                forms += [f"%a : {type_} to {each}" for each in dice.sample(types, 4)]
                yield from list(filter(None, (returning(name, form, type_) for form in forms)))[:3]


def returning(name, form, type_):
    for results in (["%r"], ["%r", "%s"]):
        start = f"func.func @f(%a: {type_}, %b: {type_}, %c: {type_})"
        body = f"{{\n{', '.join(results)} = {name} {form}\nreturn"
        try:
            (op, _) = rewright.parse(f"{start} {body} }}").regions[0].entry.first.regions[0].entry.ops
        except ir.Error:
            continue
        types = ", ".join(str(result.type) for result in op.results)
        return f"{start} -> ({types}) {body} {', '.join(results)} : {types} }}"


def test_every_scalar_op(agree):
    for text in scalar_forms():
        agree(text, trials=6)
    assert agree.tally["defined"] > 4000 and agree.tally["core"] > 0.9 * agree.tally["numpy"]


@pytest.mark.parametrize("type_", ["i33", "i50", "i64"])
def test_products_past_64_bits_stay_in_the_core(agree, type_):
    for name in ("arith.mulsi_extended", "arith.mului_extended", "arith.muli"):
        for flag in ("overflow<nsw>", "overflow<nuw>") if name == "arith.muli" else ("",):
            agree(returning(name, f"%a, %b {flag} : {type_}", type_), trials=24)
    assert agree.tally["core"] == agree.tally["defined"] / 2


@pytest.mark.parametrize("type_", ["i4", "i64"])
@pytest.mark.parametrize("reading", ["", "unsigned"])
def test_loops_at_the_limits_of_their_counters(agree, type_, reading):
    text = f"""func.func @f(%a: {type_}, %b: {type_}, %c: {type_}) -> ({type_}, {type_}) {{
      %r:2 = scf.for {reading} %i = %a to %b step %c iter_args(%x = %a, %y = %b) -> ({type_}, {type_}) : {type_} {{
        %z = arith.addi %x, %i : {type_}
        scf.yield %y, %z : {type_}, {type_} }}
      return %r#0, %r#1 : {type_}, {type_} }}"""
    half = 1 << int(type_[1:]) - 1
    ends = [(end - 5, end - gap, step) for end in (half, 2 * half) for gap in (1, 2) for step in (0, 1, 2, 3)]
    agree(text, trials=12, inputs=ends)
    assert agree.tally["defined"] and agree.tally["undefined"]


MEMORY = """func.func @f(%m: memref<?x2xTYPE>, %bytes: memref<17xi8>, %i: index, %j: index, %free: i1)
    -> (TYPE, index) {
  %c0 = arith.constant 0 : index
  %t = memref.transpose %m (a, b) -> (b, a) : memref<?x2xTYPE> to memref<2x?xTYPE, strided<[1, 2]>>
  %v = memref.view %bytes[%i][] : memref<17xi8> to memref<2xTYPE>
  %new = memref.alloc() : memref<2xTYPE>
  %rows = memref.dim %m, %c0 : memref<?x2xTYPE>
  %p:2 = affine.for %k = 0 to %rows iter_args(%from = %v, %to = %new) -> (memref<2xTYPE>, memref<2xTYPE>) {
    %x = memref.load %from[%j] : memref<2xTYPE>
    %y = memref.load %t[%i, %k] : memref<2x?xTYPE, strided<[1, 2]>>
    memref.store %x, %m[%k, %i] : memref<?x2xTYPE>
    memref.store %y, %to[%i] : memref<2xTYPE>
    affine.yield %to, %from : memref<2xTYPE>, memref<2xTYPE> }
  scf.if %free { memref.dealloc %new : memref<2xTYPE> }
  %r = memref.load %p#1[%i] : memref<2xTYPE>
  return %r, %rows : TYPE, index }"""


@pytest.mark.parametrize("type_", ["i1", "i20", "index", "f16", "f32", "f64"])
def test_views_bounds_and_lifetimes(agree, type_):
    valid = [(np.eye(3, 2, dtype=int), np.arange(-8, 9) * 15, 1, j, free) for j in (0, 1) for free in (0, 1)]
    agree(MEMORY.replace("TYPE", type_), trials=24, inputs=valid)
    assert min(agree.tally[kind] for kind in ("defined", "poison", "undefined")) > 0


class Average(Elementwise, Pure, name="native.average"):
    lhs, rhs, result = Operand(), Operand(), Result()

    def meaning(self, lhs, rhs):
        return (lhs & rhs) + (lhs ^ rhs).shr(1, True)


class End(Terminator, name="native.end"):
    value = Operand()


class Times(Pure, name="native.times"):
    """Runs its body twice as often as a count says, less one."""

    count, initial, result, body = Operand(), Operand(), Result(), Body()

    def meaning(self, count, initial, *, run):
        def turn(left, value):
            return Again([left - 1, *run.region(self.body, [value])]) if left.to_int() > 0 else value

        return run.repeat(turn, [run.lanes(2 * count.to_int() - 1, ir.i64), initial])


class PlainTimes(Pure, name="native.plain_times"):
    count, initial, result, body = Operand(), Operand(), Result(), Body()

    def meaning(self, count, value, *, run):
        for _ in range(2 * count.to_int() - 1):
            (value,) = run.region(self.body, [value])
        return value


class Tick(Writes, name="native.tick"):
    result, clock = Result(), count()

    def meaning(self, *, run):
        return run.lanes(next(Tick.clock), self.type)


def plugin_loop(loop, op='"native.average"(%x, %b) : (i64, i64) -> i64'):
    return f"""func.func @f(%n: i64, %a: i64, %b: i64) -> i64 {{
      %r = "native.{loop}"(%n, %a) ({{ ^body(%x: i64): %y = {op}
        "native.end"(%y) : (i64) -> () }}) : (i64, i64) -> i64
      return %r : i64 }}"""


def test_a_plugin_takes_the_same_road(agree):
    agree(plugin_loop("times"), trials=0, inputs=[(50, 0, 1000)])
    assert (agree.tally["core"], agree.tally["numpy"]) == (199, 1)
    for loop in ("times", "plain_times"):
        agree(plugin_loop(loop), trials=8, inputs=[(-(2**62) - 1, 0, 0)])
        assert run(plugin_loop(loop), 2, 0, 800) == [700]


def test_a_meaning_with_effects_in_python_runs_each_time():
    first = next(Tick.clock)
    assert run(plugin_loop("times", '"native.tick"() : () -> i64'), 3, 0, 0) == [first + 5]


SUM = """func.func @f(%x: memref<4000xf32>) -> f32 {
  %zero = arith.constant 0.0 : f32
  %r = affine.for %i = 0 to 4000 iter_args(%total = %zero) -> f32 {
    %v = affine.load %x[INDEX] : memref<4000xf32>
    %sum = arith.addf %total, %v : f32
    affine.yield %sum : f32 }
  %first = affine.load %x[0] : memref<4000xf32>
  %large = arith.addf %r, %first : f32
  %rest = arith.subf %large, %r : f32
  %nothing = arith.subf %rest, %first : f32
  return %nothing : f32 }"""


def test_rounding_is_measured_in_the_core_too():
    forward, backward = SUM.replace("INDEX", "%i"), SUM.replace("INDEX", "3999 - %i")
    compare(forward, backward, reassociates=True)
    with pytest.raises(Mismatch):
        compare(forward, backward)


ENDLESS = "func.func @f() { cf.br ^again\n^again: cf.br ^again }"


def test_long_loops_fit_the_default_budget_but_not_a_given_one():
    text = plugin_loop("times", "arith.addi %x, %b : i64")
    assert run(text, 2_000_000, 0, 1) == [3_999_999]
    with pytest.raises(CannotRun, match="budget of 5,000,000 steps"):
        run(text, 2_000_000, 0, 1, budget=Budget(steps=5_000_000))


def test_ctrl_c_ends_a_loop_in_the_core():
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        run(ENDLESS, budget=Budget(steps=10**11))
