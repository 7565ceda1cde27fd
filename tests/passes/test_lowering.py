"""`lower-affine` and `convert-scf-to-cf`, by what their output computes."""

import math

import numpy as np
import pytest

import rewright
from rewright.dialects import cf
from rewright.ir import Error
from rewright.testing import rewritten
from support.lowering_programs import ARGUMENTS, batch, program
from support.tools import compiled, run_tool

BOTH = "lower-affine,convert-scf-to-cf"
GONE = {"lower-affine": {"affine"}, BOTH: {"affine", "scf"}}


def lowered(text, pipeline):
    module = rewritten(text, pipeline, check=False)
    assert not {op.name.partition(".")[0] for op in module.walk()} & GONE[pipeline]
    return str(module)


def assert_same(expected, actual):
    for one, other in zip(expected, actual, strict=True):
        np.testing.assert_array_equal(one, other)


@pytest.mark.parametrize("seed", range(20))
def test_random_programs_compute_the_same_in_the_interpreter(seed):
    text = program(seed)
    modules = [rewright.parse(each) for each in (text, *[lowered(text, pipeline) for pipeline in GONE])]
    for arguments in ARGUMENTS[:2]:
        expected, *others = [rewright.run(module, *arguments) for module in modules]
        for actual in others:
            assert_same(expected, actual)


def test_random_programs_compute_the_same_as_machine_code(seeds=range(100, 130)):
    text = batch(seeds)
    expected, *others = [compiled(each) for each in (text, *[lowered(text, pipeline) for pipeline in GONE])]
    for arguments in ARGUMENTS:
        for actual in others:
            assert_same(expected(*arguments), actual(*arguments))


@pytest.mark.parametrize("divisor", [1, 3, 4, 2**62, 2**63 - 1])
def test_divisions_round_as_they_should_for_every_sign(divisor):
    kinds = ("floordiv", "ceildiv", "mod")
    lines = [f"%{kind} = affine.apply affine_map<(d0) -> (d0 {kind} {divisor})>(%x)" for kind in kinds]
    lines += [f"%s{kind} = affine.apply affine_map<(d0)[s0] -> (d0 {kind} s0)>(%x)[%y]" for kind in kinds]
    results, types = ", ".join(line.split()[0] for line in lines), ", ".join(["index"] * 6)
    text = f"func.func @f(%x: index, %y: index) -> ({types}) {{ {' '.join(lines)} return {results} : {types} }}"
    module = rewright.parse(lowered(text, "lower-affine"))
    for x in (-(2**63), -(2**63) + 1, -5, -4, -3, -1, 0, 1, 3, 4, 5, 2**63 - 1):
        assert rewright.run(module, x, divisor) == [x // divisor, -(-x // divisor), x % divisor] * 2


def test_products_wrap_and_are_not_poison():
    text = "func.func @f(%x: index) -> index { %y = affine.apply affine_map<(d0) -> (d0 * 4)>(%x)  return %y : index }"
    assert rewright.run(lowered(text, "lower-affine"), 2**62 + 1) == [4]


@pytest.mark.parametrize(
    ("kind", "empty", "full"),
    [
        *[("addf", 0, -1.5), ("mulf", 1, -10), ("maximumf", -math.inf, 2.5), ("minimumf", math.inf, -4)],
        *[("maxnumf", math.nan, 2.5), ("minnumf", math.nan, -4), ("assign", 0, -4)],
    ],
)
def test_reductions_of_floats_start_from_their_neutral_value(kind, empty, full):
    text = f"""func.func @f(%t: tensor<2xf32>, %n: index) -> f32 {{
      %r = affine.parallel (%i) = (0) to (symbol(%n)) reduce ("{kind}") -> f32 {{
        %x = tensor.extract %t[%i] : tensor<2xf32>
        affine.yield %x : f32
      }}
      return %r : f32 }}"""
    numbers = np.array([2.5, -4], np.float32)
    for each in (text, lowered(text, BOTH)):
        assert_same([empty, full], [rewright.run(each, numbers, n)[0] for n in (0, 2)])


@pytest.mark.parametrize("loop", ["affine.parallel () = () to ()", "scf.forall () in ()"])
def test_a_grid_without_dimensions_runs_once(loop):
    text = f"""func.func @f(%x: i32) -> i32 {{
      %m = memref.alloca() : memref<i32>
      memref.store %x, %m[] : memref<i32>
      {loop} {{
        %old = memref.load %m[] : memref<i32>
        %new = arith.addi %old, %x : i32
        memref.store %new, %m[] : memref<i32>
      }}
      %r = memref.load %m[] : memref<i32>
      return %r : i32 }}"""
    assert rewright.run(lowered(text, BOTH), 4) == [8]


def test_a_switch_tells_apart_indices_that_agree_in_32_bits():
    text = """func.func @f(%k: index, %a: i8, %b: i8) -> i8 {
      %r = scf.index_switch %k -> i8 case 4294967298 { scf.yield %a : i8 } default { scf.yield %b : i8 }
      return %r : i8 }"""
    assert [rewright.run(lowered(text, BOTH), key, 1, 0) for key in (2, 2**32 + 2)] == [[0], [1]]


def test_transfers_and_prefetches_become_what_mlir_makes_of_them():
    text = """func.func @f(%a: memref<64xf32>, %b: memref<8x8xf32, 1>, %tag: memref<2xi32>, %i: index, %n: index) {
      affine.dma_start %a[%i + 3], %b[%i, 2], %tag[1], %n, %i, %n : memref<64xf32>, memref<8x8xf32, 1>, memref<2xi32>
      affine.dma_wait %tag[%i + 1], %n : memref<2xi32>
      affine.prefetch %a[%i + 8], write, locality<2>, data : memref<64xf32>
      return }"""
    ours = run_tool("mlir-opt-22", lowered(text, "lower-affine"), "--canonicalize")
    theirs = run_tool("mlir-opt-22", text, "--lower-affine", "--canonicalize")
    ours, theirs = [[line for line in each.splitlines() if "constant" not in line] for each in (ours, theirs)]
    assert ours == theirs


def in_function(body):
    return f"func.func @f(%c: i1, %n: index, %t: tensor<4xf32>, %x: f32) {{\n{body}\nreturn }}"


@pytest.mark.parametrize(
    ("body", "pipeline", "message"),
    [
        ("affine.for %i = 0 to 4 {\n scf.if %c {} }", "convert-scf-to-cf", "3:2: .*'scf.if'.*region of 'affine.for'"),
        ("scf.if %c { memref.alloca_scope {\n scf.if %c {} } }", BOTH, "3:2: .*region of 'memref.alloca_scope'"),
        (
            "%r = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> { scf.if %c {} }",
            "convert-scf-to-cf",
            "2:6: .*'scf.forall'.*bufferized first",
        ),
        (
            """%u = ub.poison : ui8 %r = affine.parallel (%i) = (0) to (4) reduce ("maxu") -> ui8 {
            affine.yield %u : ui8 }""",
            "lower-affine",
            "2:27: .*'affine.parallel'.*ui8",
        ),
    ],
)
def test_what_cannot_be_lowered_is_an_error_at_its_place(body, pipeline, message):
    with pytest.raises(Error, match=message) as caught:
        rewritten(in_function(body), pipeline, check=False)
    assert str(caught.value).count("illegal") <= 1


def test_the_region_of_an_unknown_op_keeps_its_single_block():
    text = in_function('"some.op"() ({ scf.if %c {} "some.end"() : () -> () }) : () -> ()')
    module = rewright.parse(text, allow_unregistered=True)
    [remark] = rewright.optimize(module, "convert-scf-to-cf")
    assert "'some.op'" in remark.message and not module.walk(cf.CondBr)


def test_an_unknown_function_is_lowered():
    text = """"gpu.func"() ({ ^bb0(%c: i1): scf.if %c {} "gpu.return"() : () -> () })
      {function_type = (i1) -> ()} : () -> ()"""
    module = rewright.parse(text, allow_unregistered=True)
    assert not rewright.optimize(module, "convert-scf-to-cf") and module.walk(cf.CondBr)


def test_an_execute_region_gives_room_for_branches():
    text = """func.func @f(%c: i1, %x: i8) -> i8 {
      %r = affine.for %i = 0 to 3 iter_args(%a = %x) -> i8 {
        %b = scf.execute_region -> i8 {
          %d = scf.if %c -> i8 { %s = arith.addi %a, %x : i8  scf.yield %s : i8 } else { scf.yield %a : i8 }
          scf.yield %d : i8
        }
        affine.yield %b : i8
      }
      return %r : i8 }"""
    module = rewritten(text, "convert-scf-to-cf")
    assert module.walk(cf.CondBr) and rewright.run(module, True, 2) == [8]


def test_new_ops_have_the_location_of_the_op_that_they_come_from():
    body = """affine.for %i = 0 to %n { scf.if %c {} else {} loc("if") } loc("for")"""
    branches = rewritten(in_function(body), BOTH, check=False).walk(cf.Br | cf.CondBr)
    assert sorted(str(op.location) for op in branches) == ['loc("for")'] * 3 + ['loc("if")'] * 3


def test_attributes_gain_no_meaning_on_the_new_ops():
    text = """func.func @f(%m: memref<4xi32>) -> i32 {
      %zero = arith.constant 0 : i32
      %r = affine.for %i = -2 to 2 iter_args(%sum = %zero) -> i32 {
        %x = affine.load %m[%i + 2] {alignment = 64, nontemporal} : memref<4xi32>
        %more = arith.addi %sum, %x : i32
        affine.yield %more : i32
      } {unsignedCmp, pipeline}
      return %r : i32
    }"""
    output = lowered(text, "lower-affine")
    assert rewright.run(output, [1, 2, 3, 4]) == [10]
    assert "pipeline" in output and "alignment" not in output


def reduction(kind, type):
    return f"""func.func @f(%x: {type}) -> {type} {{
      %r = affine.parallel (%i) = (0) to (2) reduce ("{kind}") -> {type} {{ affine.yield %x : {type} }}
      return %r : {type}
    }}"""


@pytest.mark.parametrize("type", ["si32", "complex<f32>", "memref<4xf32>", "tensor<?xf32>"])
def test_a_value_of_any_type_can_be_assigned(type):
    module = rewritten(reduction("assign", type), f"{BOTH},canonicalize", check=False)
    assert [str(value.type) for value in module.walk(cf.Br)[-1].operands] == ["index", type]


def test_a_maximum_is_not_started_from_nan():
    with pytest.raises(Error, match="f8E4M3FN has no infinity"):
        lowered(reduction("maximumf", "f8E4M3FN"), "lower-affine")
