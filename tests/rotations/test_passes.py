"""Loop forms, floats, refusals and figures of the rotation passes."""

import random
from pathlib import Path

import pytest

import rewright
from rewright.analyses import Rotations
from rewright.dialects import func
from rewright.passes.encrypted.measuring import measure
from rewright.semantics import compare
from support.refining import remarked
from support.slot_kernels import Writer

DATA = Path(__file__).parents[1] / "data"
FORMS = {function.sym_name: function for function in rewright.parse_file(DATA / "slot_forms.mlir").walk(func.Func)}


def optimized(text, pipeline="minimize-rotations"):
    return remarked(text, pipeline)


def reduction(step, element="i32", limit="16", read="%i"):
    return f"""func.func @main(%x: tensor<16x{element}>, %s: {element}, %k: index) -> {element} {{
      %r = affine.for %i = 0 to {limit} iter_args(%a = %s) -> {element} {{
        %j = affine.apply affine_map<(i) -> (i mod 16)>(%i)
        %e = tensor.extract %x[{read}] : tensor<16x{element}>
        %d = {step} : {element}
        affine.yield %d : {element}
      }}
      return %r : {element}
    }}"""


@pytest.mark.parametrize("name", FORMS)
def test_loop_forms(name):
    text = rewright.ir.to_text(FORMS[name], local_scope=True)
    module, _ = optimized(text)
    figures = measure(module)
    assert figures["rotations"] <= FORMS[name].attribute("rotations").value
    assert figures["slot accesses"] <= FORMS[name].attribute("accesses").value
    compare(text, module, trials=4)
    compare(text, optimized(text, "full-loop-unroll")[0], trials=2)


@pytest.mark.parametrize(
    ("step", "options"),
    [
        ("arith.addf %a, %e fastmath<reassoc>", ""),
        ("arith.mulf %a, %e fastmath<fast>", ""),
        ("arith.subf %a, %e", "{reassociate-floats}"),
        ("arith.maximumf %a, %e", ""),
    ],
)
def test_floats_are_regrouped_where_allowed(step, options):
    text = reduction(step, "f32")
    module, _ = optimized(text, f"minimize-rotations{options}")
    assert measure(module)["rotations"] == 4
    compare(text, module, reassociates="maximumf" not in step)


@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        (reduction("arith.addf %a, %e", "f32"), "", "reassociate-floats"),
        (reduction("arith.subi %e, %a", limit="3000", read="%j"), "{budget=100}", "budget of 100 ops"),
        (reduction("arith.shrui %e, %a"), "", "depends on earlier ones"),
        (reduction("arith.divui %a, %e"), "", "divide by zero"),
        (reduction("arith.addi %a, %e", limit="%k"), "", "depends on a secret"),
        (reduction("arith.addi %a, %e", read="%k"), "", "depends on a secret"),
        (reduction("arith.addi %a, %e").replace("<16x", "<?x"), "", "tensor<?xi32> is not a tensor of"),
    ],
)
def test_what_stays_is_untouched_and_explained(text, options, reason):
    module, remarks = optimized(text, f"minimize-rotations{options}")
    assert str(module) == str(rewright.parse(text))
    assert remarks.count("not vectorized") == 1 and reason in remarks


def test_a_long_loop_is_lifted_without_unrolling():
    module, _ = optimized(reduction("arith.addi %a, %e", limit=str(16 * 10**8), read="%j"))
    assert measure(module)["rotations"] == 4
    assert rewright.semantics.run(module, [1] + [0] * 15, 5, 0)[0] == 10**8 + 5


@pytest.mark.parametrize(
    ("limit", "budget", "reason"), [("16", 59, None), ("16", 58, "budget of 58"), ("%k", 64, "not known")]
)
def test_unrolling_keeps_to_its_budget(limit, budget, reason):
    module, remarks = optimized(reduction("arith.subi %e, %a", limit=limit), f"full-loop-unroll{{budget={budget}}}")
    assert ("affine.for" in str(module)) == bool(reason)
    assert reason in remarks if reason else not remarks


def test_a_recurrence_takes_one_rotation_for_two_slot_accesses():
    w = Writer(random.Random(0), 32)

    def step(i, total):
        return w.op("addi", w.op("muli", total, w.extract("%y", i), "i16"), w.extract("%x", i), "i16")

    text = w.finish(None, (w.loop(0, 32, 1, "%s", "i16", step), "i16")).text
    module, remarks = optimized(text)
    assert measure(module)["rotations"] == 31 and not remarks
    compare(text, module)


def test_figures():
    text = (DATA / "fhe" / "product_16.mlir").read_text()
    assert list(measure(rewright.parse(text)).values()) == [0, 16, 0, 16, 16, 16]
    assert list(measure(optimized(text)[0]).values()) == [4, 1, 4, 4, 4, 4]


def test_facts_keep_the_operator_and_coefficients():
    w = Writer(random.Random(0), 4)
    t = w.tensor
    twice = w.op("addi", w.rotate("%x", 1), w.rotate("%x", -3), t)
    weighted = w.op("subi", twice, w.op("muli", "%x", w.constant(5, t), t), t)
    product = w.op("muli", "%x", "%y", t)
    greatest = w.op("maxsi", w.op("maxsi", product, w.rotate(product, 2), t), product, t)
    unknown = w.op("addi", twice, w.let(f"tensor_ext.rotate %x, %s : {t}, i16"), t)
    module, remarks = optimized(w.finish(None, (weighted, t), (greatest, t), (unknown, t)).text, "rotation-analysis")
    function = module.walk(func.Func)[0]
    values = function.body.entry.terminator.operands
    first, second, third = map(Rotations.of, values)
    assert (first.source, first.operator) == (function.body.arguments[0], "arith.addi")
    assert first.coefficients == {0: -5, 1: 2}
    assert (second.source.op.name, second.operator, second.coefficients) == ("arith.muli", "arith.maxsi", {0: 1, 2: 1})
    assert third.source == values[2]
    assert str(values[0].op.attribute("rotation.fact")) == (
        '{offsets = "-5*0, 2*1", operator = "arith.addi", source = "arg0"}'
    )
    assert function.attribute("rotation.keys").value == (1, 2)
    assert "not a constant" in remarks


def test_rotate_and_reduce_leaves_partial_windows():
    text = (DATA / "fhe" / "sliding_sum_8_of_64.mlir").read_text()
    assert str(optimized(text, "rotate-and-reduce")[0]) == str(rewright.parse(text))
