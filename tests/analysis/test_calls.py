"""The solver follows calls, but only where that is sound."""

import pytest

import rewright
from rewright.analyses import Constants, DemandedBits, Ranges
from rewright.define import known_calls
from rewright.dialects import arith, func, scf
from rewright.ir import Op, after, at_end, at_start, before, i32, i64
from rewright.rewrite import BackwardAnalysis, ForwardAnalysis, Scope, define_pass, transfer
from rewright.rewrite.lattices import Flat
from rewright.staging import pattern, rule
from support.call_programs import random_calls
from support.commands import shell

TYPE = "(i32) -> i32"


def program(visibility="private", extra=""):
    return f"""
    func.func {visibility} @double(%x: i32) -> i32 {{ %r = arith.addi %x, %x : i32  return %r : i32 }}
    func.func @main(%y: i32) -> i32 {{
      %two = arith.constant 2 : i32  %five = arith.constant 5 : i32
      %a = call @double(%two) : {TYPE}
      %b = call @double(%five) : {TYPE}
      {extra}
      return %a : i32
    }}"""


def argument(module, name="double"):
    return module.lookup(name).body.arguments[0]


def returned(module, name="main"):
    return module.lookup(name).returns()[0].operands[0]


def bounds(value):
    return Ranges.of(value).bounds(True)


ANY = (-(2**31), 2**31 - 1)


def test_arguments_join_the_calls_and_results_the_returns():
    module = rewright.parse(program())
    assert (bounds(argument(module)), bounds(returned(module))) == ((2, 5), (4, 10))
    assert known_calls(module) == {module.lookup("double"): module.walk(func.Call)}


@pytest.mark.parametrize(
    ("visibility", "extra"),
    [
        ("", ""),
        ("nested", ""),
        ("private", f"%f = constant @double : {TYPE}"),
        ("private", '"other.launch"() {kernels = [{at = @double}]} : () -> ()'),
        ("private", f"%c = call @double(%two) {{then = @double}} : {TYPE}"),
    ],
)
def test_a_function_with_unseen_callers_gets_any_argument(visibility, extra):
    module = rewright.parse(program(visibility, extra), allow_unregistered=True)
    assert bounds(argument(module)) == ANY
    assert known_calls(module) == {}


def test_external_and_indirect_calls_give_anything():
    module = rewright.parse(f"""
    func.func private @external(i32) -> i32
    func.func @one(%x: i32) -> i32 {{ %r = arith.constant 1 : i32  return %r : i32 }}
    func.func @main(%x: i32, %f: {TYPE}) -> (i32, i32, i32) {{
      %a = call @external(%x) : {TYPE}  %b = call_indirect %f(%x) : {TYPE}  %c = call @one(%x) : {TYPE}
      return %a, %b, %c : i32, i32, i32
    }}""")
    assert [bounds(value) for value in module.lookup("main").returns()[0].operands] == [ANY, ANY, (1, 1)]


def test_a_function_that_leaves_by_an_unknown_op_gives_anything():
    text = program().replace("return %r : i32", '"other.leave"(%r) : (i32) -> ()')
    assert bounds(returned(rewright.parse(text, allow_unregistered=True))) == ANY


def test_a_call_that_cannot_run_contributes_nothing():
    extra = f"%no = arith.constant false  scf.if %no {{ %c = func.call @double(%y) : {TYPE} }}"
    assert bounds(argument(rewright.parse(program(extra=extra)))) == (2, 5)


def test_recursion_is_widened():
    module = rewright.parse(f"""
    func.func private @up(%x: i32) -> i32 {{
      %one = arith.constant 1 : i32  %stop = call @random() : () -> i1
      cf.cond_br %stop, ^done(%x : i32), ^more
    ^more:
      %next = arith.addi %x, %one overflow<nsw> : i32  %deep = call @up(%next) : {TYPE}
      %more = arith.addi %deep, %one overflow<nsw> : i32
      cf.br ^done(%more : i32)
    ^done(%r: i32):
      return %r : i32
    }}
    func.func private @random() -> i1
    func.func @main() -> i32 {{ %zero = arith.constant 0 : i32  %r = call @up(%zero) : {TYPE}  return %r : i32 }}""")
    assert bounds(argument(module, "up")) == bounds(returned(module)) == (0, ANY[1])


def test_thousands_of_calls_are_joined_without_widening():
    calls = "\n".join(f"%k{n} = arith.constant {n} : i32  %r{n} = call @double(%k{n}) : {TYPE}" for n in range(3000))
    assert bounds(returned(rewright.parse(program(extra=calls)))) == (0, 5998)


def test_backward_facts_follow_calls():
    text = program(extra="%t = arith.trunci %a : i32 to i8  %w = arith.extui %t : i8 to i32")
    text = text.replace("return %a", "return %w").replace("@double(%two)", "@double(%y)")
    assert DemandedBits.of(argument(rewright.parse(text), "main")).bits == 0xFF
    assert DemandedBits.of(argument(rewright.parse(text.replace("private", "")), "main")).bits == 2**32 - 1


class Trusting(ForwardAnalysis, lattice=Flat):
    @transfer
    def anything(op: Op, *operands):
        return [Flat("op") for _ in op.results]

    @transfer
    def marked(op: func.Call, *operands):
        return Flat("call") if op.attribute("trusted") is not None else None


class Distrusting(BackwardAnalysis, lattice=Flat):
    @transfer
    def marked(op: func.Call, result):
        return [Flat("call")] if op.attribute("trusted") is not None else None


class Local(Ranges, follow_calls=False):
    pass


def test_a_transfer_function_for_calls_stands_in_for_the_body():
    module = rewright.parse(program().replace("(%five)", "(%five) {trusted}"))
    assert [Trusting.of(call) for call in module.walk(func.Call)] == [Flat("op"), Flat("call")]
    assert [Distrusting.of(call.operands[0]) for call in module.walk(func.Call)] == [Flat(None), Flat("call")]


def test_an_analysis_can_keep_to_one_function():
    assert Local.of(argument(rewright.parse(program()))).bounds(True) == ANY


def test_edits_in_one_function_reach_the_others():
    module = rewright.parse(program())
    first, add = module.walk(func.Call)[0], module.walk(arith.AddI)[0]
    assert bounds(returned(module)) == (4, 10)
    with before(add):
        add.rhs = arith.constant(1, i32)
    assert bounds(returned(module)) == (3, 6)
    with before(first):
        func.Call("double", [arith.constant(9, i32)], type=[i32])
    assert bounds(returned(module)) == (3, 10)
    end = module.lookup("double").returns()[0]
    with before(end):
        func.Return([argument(module)])
    end.erase()
    assert bounds(returned(module)) == (2, 9)
    module.lookup("double").sym_visibility = None
    assert bounds(returned(module)) == ANY


def test_taking_an_address_opens_a_function():
    module = rewright.parse(program())
    assert bounds(argument(module)) == (2, 5)
    with before(module.walk(func.Call)[0]):
        func.Constant("double", type=module.lookup("double").signature())
    assert bounds(argument(module)) == ANY


seen = []


@pattern
def look(op: arith.AddI):
    seen.append(bounds(op.lhs))


@define_pass("test-look-at-arguments")
def look_at_arguments(scope):
    seen.extend(bounds(op.lhs) for op in scope.walk(arith.AddI))


@pytest.mark.parametrize(
    ("pipeline", "expected"),
    [("test-look-at-arguments", (2, 5)), ("builtin.module(func.func(test-look-at-arguments))", ANY)],
)
def test_a_pass_sees_only_what_it_runs_on(pipeline, expected):
    seen.clear()
    module = rewright.parse(program())
    assert bounds(argument(module)) == (2, 5)
    rewright.optimize(module, pipeline)
    assert seen == [expected]
    assert bounds(argument(module)) == (2, 5)


def test_a_rule_sees_only_its_function():
    seen.clear()
    Scope(rewright.parse(program())).apply([look], tidy=False)
    assert seen == [ANY]


@pytest.mark.parametrize(("pipeline", "is_folded"), [("sccp", True), ("func.func(sccp)", False)])
def test_the_native_command_confines_nested_passes_too(tmp_path, pipeline, is_folded):
    (path := tmp_path / "in.mlir").write_text(program().replace("@double(%five)", "@double(%two)"))
    output = shell(f"rewright-opt {path} '--pass-pipeline=builtin.module({pipeline})'").stdout
    assert ("arith.addi" not in output) == is_folded


@rule
def as_choice(op: arith.Select):
    choice = scf.If(op.operands[0], type=[op.type])
    for region, value in zip(choice.regions, op.operands[1:]):
        with at_end(region.add_block()):
            scf.Yield([arith.AddI(value, value)])
    return choice.results


@rule
def fold_by_facts(op: arith.MulI):
    return arith.Constant(Constants.known(op.lhs).known())


def test_an_op_with_regions_that_was_built_after_the_solution_gets_facts():
    module = rewright.parse("""func.func @main(%c: i1, %x: i32) -> (i32, i32) {
      %three = arith.constant 3 : i32
      %early = arith.muli %x, %x : i32
      %s = arith.select %c, %three, %three : i32
      %late = arith.muli %s, %x : i32
      return %late, %early : i32, i32
    }""")
    Scope(module).apply([as_choice, fold_by_facts], tidy=False)
    assert returned(module).splat == 6


def act_on_facts(module):
    """Clamps each i64 to its range, and spoils it if nothing demands it. With true facts, that changes no result."""
    ops = module.walk()
    blocks = [block for op in ops for region in op.regions for block in region.blocks]
    values = [*(value for op in ops for value in op.results), *(value for block in blocks for value in block.arguments)]
    facts = [(value, Ranges.of(value), DemandedBits.of(value)) for value in values if value.type == i64]
    for value, interval, demand in facts:
        is_idle = interval is None or demand is None or not demand.bits
        low, high = (77, 77) if is_idle else interval.bounds(True)
        uses = value.uses
        with at_start(value.block) if value.op is None else after(value.op):
            changed = arith.MinSI(arith.MaxSI(value, arith.constant(low, i64)), arith.constant(high, i64))
        for user, position in uses:
            user.set_operand(position, changed)


def test_the_facts_of_random_programs_are_true():
    text = random_calls(range(30, 36))
    module = rewright.parse(text)
    act_on_facts(module)
    for inputs in [(3, -7, 0, 2), (1, 31, 1, 3)]:
        assert rewright.run(module, *inputs) == rewright.run(text, *inputs)
