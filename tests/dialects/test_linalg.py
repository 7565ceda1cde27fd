"""The linalg dialect: its verdicts beside mlir-opt's, its meanings beside LLVM's, and its rules."""

import re

import numpy as np
import pytest

import rewright
from rewright.dialects import arith, linalg
from rewright.semantics import UndefinedBehaviour, compare, run
from support.refining import optimized
from support.samples import DATA, assert_agrees_with_llvm, assert_leaves, disagreements, functions, mutants, rule_cases
from support.tools import run_tool

SAMPLES = ["linalg.mlir", "linalg_named.mlir", "linalg_whole.mlir"]
FUNCTIONS = functions("linalg.mlir") | {f"named_{name}": text for name, text in functions("linalg_named.mlir").items()}
RULES = rule_cases("linalg.mlir")

IDENTITY = 'indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]'


@pytest.mark.parametrize("name", FUNCTIONS)
def test_meanings_agree_with_llvm(name):
    assert_agrees_with_llvm(FUNCTIONS[name], trials=3)
    compare(FUNCTIONS[name], optimized(FUNCTIONS[name]), trials=2)


@pytest.mark.parametrize("sample", SAMPLES)
def test_implied_maps_and_bodies_are_those_of_mlir(sample):
    text = (DATA / "dialects" / sample).read_text()
    ours = rewright.ir.to_text(rewright.parse(text), generic=True)
    theirs = run_tool("mlir-opt-22", text, "--mlir-print-op-generic")
    assert str(rewright.ir.to_text(rewright.parse(theirs), generic=True)) == ours


def test_every_op_is_in_a_sample():
    used = {type(op) for sample in SAMPLES for op in rewright.parse((DATA / "dialects" / sample).read_text()).walk()}
    unused = [name for name in linalg.__all__ if isinstance(kind := getattr(linalg, name), type) and kind not in used]
    assert unused == ["Named", "Structured"]


def test_verdicts_agree_with_mlir():
    refused, accepted = disagreements(mutants(SAMPLES, 200))
    assert not refused
    assert len(accepted) <= 3, accepted


@pytest.mark.parametrize("name", RULES)
def test_rules(name):
    run_tool("mlir-opt-22", assert_leaves(RULES[name]))


def test_dynamic_sizes_must_fit_at_run_time():
    text = """func.func @f(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>, %c: tensor<?x?xi32>) -> tensor<?x?xi32> {
      %0 = linalg.matmul ins(%a, %b : tensor<?x?xi32>, tensor<?x?xi32>) outs(%c : tensor<?x?xi32>) -> tensor<?x?xi32>
      return %0 : tensor<?x?xi32>
    }"""
    a, b, c = np.arange(6).reshape(2, 3), np.arange(12).reshape(3, 4), np.ones((2, 4), int)
    np.testing.assert_array_equal(run(text, a, b, c)[0], a @ b + c)
    np.testing.assert_array_equal(run(text, a[:, :0], b[:0], c)[0], c)
    with pytest.raises(UndefinedBehaviour, match="needs size 3 in dimension 0 of operand #1, but has 2"):
        run(text, a, b[:2], c)


def test_packing_and_softmax():
    text = """func.func @f(%m: tensor<3x4xf32>, %pad: f32) -> (tensor<2x2x2x2xf32>, tensor<3x4xf32>, tensor<3x4xf32>) {
      %tiles = tensor.empty() : tensor<2x2x2x2xf32>
      %plain = tensor.empty() : tensor<3x4xf32>
      %0 = linalg.pack %m padding_value(%pad : f32) LAYOUT into %tiles : tensor<3x4xf32> -> tensor<2x2x2x2xf32>
      %1 = linalg.unpack %0 LAYOUT into %plain : tensor<2x2x2x2xf32> -> tensor<3x4xf32>
      %2 = linalg.softmax dimension(0) ins(%m : tensor<3x4xf32>) outs(%plain : tensor<3x4xf32>) -> tensor<3x4xf32>
      return %0, %1, %2 : tensor<2x2x2x2xf32>, tensor<3x4xf32>, tensor<3x4xf32>
    }""".replace("LAYOUT", "outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 2]")
    m = np.arange(12, dtype=np.float32).reshape(3, 4)
    packed, plain, softmax = run(text, m, -1.0)
    np.testing.assert_array_equal(packed, np.vstack([m, [-1] * 4]).reshape(2, 2, 2, 2).transpose(2, 0, 1, 3))
    np.testing.assert_array_equal(plain, m)
    np.testing.assert_allclose(softmax, np.exp(m) / np.exp(m).sum(0), rtol=1e-5)


@pytest.mark.parametrize(("kind", "left"), [("tensor", 0), ("memref", 1)])
def test_only_ops_on_buffers_have_effects(kind, left):
    result = "-> tensor<4xf32>" if kind == "tensor" else ""
    text = f"""func.func @f(%x: f32, %b: {kind}<4xf32>) {{
      linalg.fill ins(%x : f32) outs(%b : {kind}<4xf32>) {result}
      linalg.softmax dimension(0) ins(%b : {kind}<4xf32>) outs(%b : {kind}<4xf32>) {result}
      return
    }}"""
    assert len(re.findall(r"linalg\.", optimized(text))) == 2 * left


def test_counters_of_nested_ops_stay_apart():
    text = f"""func.func @f(%t: tensor<3xindex>) -> tensor<3xindex> {{
      %c2 = arith.constant 2 : index
      %0 = linalg.generic {{{IDENTITY}}} outs(%t : tensor<3xindex>) {{
      ^bb0(%old: index):
        %outer = linalg.index 0 : index
        %row = linalg.generic {{{IDENTITY}}} outs(%t : tensor<3xindex>) {{
        ^bb0(%older: index):
          %inner = linalg.index 0 : index
          %sum = arith.addi %outer, %inner : index
          linalg.yield %sum : index
        }} -> tensor<3xindex>
        %last = tensor.extract %row[%c2] : tensor<3xindex>
        linalg.yield %last : index
      }} -> tensor<3xindex>
      return %0 : tensor<3xindex>
    }}"""
    assert run(optimized(text), [0, 0, 0])[0].tolist() == [2, 3, 4]


def test_ops_built_from_python_get_their_bodies():
    text = "func.func @f(%a: tensor<2x2xi8>, %c: tensor<2x2xi32>) -> tensor<2x2xi32> { return %c : tensor<2x2xi32> }"
    module = rewright.parse(text)
    last = module.walk()[-1]
    a, c = last.block.arguments
    with rewright.ir.before(last):
        start = linalg.fill(arith.constant(1, rewright.ir.i32), c)
        last.set_operand(0, linalg.Matmul([a, a], [start]).complete())
    rewright.ir.verify(module)
    assert run(module, [[100, 0], [0, -2]], np.zeros((2, 2), int))[0].tolist() == [[10001, 1], [1, 5]]


def with_body(name, inputs, properties, body, output="tensor<2x2xi32>"):
    """A named op in generic form, which gives `%r` from `%out`. The body's arguments are `%a`, `%b` and `%old`."""
    names, types = [*inputs, "%out"], [*inputs.values(), output]
    arguments = ", ".join(f"{name}: i32" for name in [*["%a", "%b"][: len(inputs)], "%old"])
    return f"""%r = "linalg.{name}"({", ".join(names)}) <{{{properties}}}> ({{
      ^bb0({arguments}): {body}
    }}) : ({", ".join(types)}) -> {output}"""


def on_matrices(body):
    text = f"func.func @f(%x: i32, %m: MATRIX, %out: MATRIX) -> MATRIX {{ {body}\n return %r : MATRIX }}"
    return text.replace("MATRIX", "tensor<2x2xi32>")


ONE, TWO = "operandSegmentSizes = array<i32: 1, 1>", "operandSegmentSizes = array<i32: 2, 1>"
PAIR = {"%m": "MATRIX", "%m ": "MATRIX"}
SWAP = "permutation = array<i64: 1, 0>"
ACCUMULATE = "%s = arith.addi %a, %old : i32  linalg.yield %s : i32"
LOW_BYTE = "%p = arith.muli %a, %b : i32  %t = arith.trunci %p : i32 to i8  %e = arith.extsi %t : i8 to i32  "
FILLED = "%filled = linalg.fill ins(%x : i32) outs(%out : MATRIX) -> MATRIX\n"
SWAPPED = "%swapped = linalg.transpose ins(%m : MATRIX) outs(%m : MATRIX) permutation = [1, 0]\n"
THEN_SWAP = "\n%last = linalg.transpose ins(%r : MATRIX) outs(%m : MATRIX) permutation = [1, 0]"
OWN_BODIES = {
    "another op": with_body("add", PAIR, TWO, "%s = arith.muli %a, %b : i32  linalg.yield %s : i32"),
    "another order": with_body("sub", PAIR, TWO, "%s = arith.subi %b, %a : i32  linalg.yield %s : i32"),
    "a flag": with_body("add", PAIR, TWO, "%s = arith.addi %a, %b overflow<nsw> : i32  linalg.yield %s : i32"),
    "an outer value": with_body("add", PAIR, TWO, "%s = arith.addi %a, %x : i32  linalg.yield %s : i32"),
    "a matmul": with_body("matmul", PAIR, TWO, LOW_BYTE + ACCUMULATE.replace("%a", "%e")),
    "a fill over a fill": FILLED + with_body("fill", {"%x": "i32"}, ONE, ACCUMULATE).replace("%out", "%filled"),
    "a transposed fill": with_body("fill", {"%x": "i32"}, ONE, ACCUMULATE) + THEN_SWAP,
    "a transpose of a fill": FILLED + with_body("transpose", {"%filled": "MATRIX"}, SWAP, ACCUMULATE),
    "an inner transpose": with_body("transpose", {"%m": "MATRIX"}, SWAP, ACCUMULATE) + THEN_SWAP,
    "an outer transpose": SWAPPED + with_body("transpose", {"%swapped": "MATRIX"}, SWAP, ACCUMULATE),
}


@pytest.mark.parametrize("case", OWN_BODIES)
def test_a_named_op_computes_what_its_body_says(case):
    text = on_matrices(OWN_BODIES[case])
    text = text.replace("return %r", "return %last") if "%last" in text else text
    result = optimized(text)
    assert result.count('= "linalg.') == 1
    run_tool("mlir-opt-22", result)
    compare(run_tool("mlir-opt-22", text, "--linalg-generalize-named-ops"), result, trials=4)


def test_an_effect_is_no_part_of_an_implied_body():
    body = "vector.print %a : i32  %s = arith.addi %a, %b : i32  linalg.yield %s : i32"
    assert "vector.print" in optimized(on_matrices(with_body("add", PAIR, TWO, body)))


@pytest.mark.parametrize("name", ["exp", "powf"])
def test_a_body_for_types_that_imply_none(name):
    inputs, sizes = ({"%m": "MATRIX"}, ONE) if name == "exp" else (PAIR, TWO)
    text = on_matrices(with_body(name, inputs, sizes, ACCUMULATE))
    compare(run_tool("mlir-opt-22", text, "--linalg-generalize-named-ops"), optimized(text), trials=2)


def test_implied_bodies_keep_their_custom_form():
    generic = rewright.ir.to_text(rewright.parse((DATA / "dialects" / "linalg_named.mlir").read_text()), generic=True)
    assert '"linalg.' not in optimized(generic)


@pytest.mark.parametrize(
    "pipeline",
    ["canonicalize,cse", "sccp", "minimize-bitwidths", "arith-int-narrowing{int-bitwidths-supported=8,16,32}"],
)
def test_passes_leave_an_implied_body_alone(pipeline):
    text = """func.func @f(%a: tensor<4xi8>, %c: tensor<i32>, %x: f64, %n: i32, %m: memref<2x2xf32>) -> tensor<i32> {
      %0 = linalg.dot ins(%a, %a : tensor<4xi8>, tensor<4xi8>) outs(%c : tensor<i32>) -> tensor<i32>
      linalg.fill_rng_2d ins(%x, %x, %n : f64, f64, i32) outs(%m : memref<2x2xf32>)
      return %0 : tensor<i32>
    }"""
    assert optimized(text, pipeline) == str(rewright.parse(text))
