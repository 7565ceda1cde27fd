"""On random kernels no result changes, no rotation is added, and the expert's count is reached."""

import os
import random
import re

import pytest

import rewright
from rewright.dialects.tensor_ext import Rotate
from rewright.passes.encrypted.measuring import measure
from rewright.passes.encrypted.stages import is_packed
from rewright.semantics import compare
from support import slot_kernels as kernels

SEEDS = range(int(os.environ.get("REWRIGHT_SEEDS", "30")))
KINDS = [kernels.reduction, kernels.sliding, kernels.stencil, kernels.diagonals, kernels.weighted_slots, kernels.tangle]


def allowance(kernel):
    """A cycle whose length is no power of two takes two masked rotations for each of its own."""
    return 1 if int(re.search(r"tensor<(\d+)x", kernel.text)[1]).bit_count() == 1 else 2


def optimized(kernel, pipeline):
    """The figures after a pipeline, which must keep the results and cost no more."""
    module = rewright.parse(kernel.text)
    before = measure(module)
    before["rotations"] *= allowance(kernel)
    rewright.optimize(module, pipeline)
    after = measure(module)
    compare(kernel.text, module, trials=2)
    if pipeline == "minimize-rotations" and kernel.target is not None:
        assert all(is_packed(op.type) for op in module.walk(Rotate)), kernel.text
    assert after["rotations"] + after["slot accesses"] <= before["rotations"] + before["slot accesses"], kernel.text
    assert before["slot accesses"] or after["rotations"] <= before["rotations"], kernel.text
    return after


def draw(kind, seed):
    rng = random.Random(seed)
    length = rng.randint(2, 20 if kind is kernels.tangle or seed % 3 == 0 else 130)
    return kind(kernels.Writer(rng, length, rng.choice(["i8", "i16", "i32", "i64"])))


@pytest.mark.parametrize("kind", KINDS)
def test_minimize_rotations(kind):
    for seed in SEEDS:
        kernel = draw(kind, seed)
        after = optimized(kernel, "minimize-rotations")
        if kernel.target is not None:
            assert after["rotations"] <= kernel.target * allowance(kernel) and after["slot accesses"] <= 1, kernel.text


@pytest.mark.parametrize("kind", [kernels.reduction, kernels.sliding, kernels.tangle])
def test_unroll_then_reduce(kind):
    for seed in SEEDS[::3]:
        optimized(draw(kind, seed), "full-loop-unroll,rotate-and-reduce,rotation-analysis")


@pytest.mark.parametrize("pipeline", ["minimize-rotations", "rotate-and-reduce"])
def test_a_full_reduction_in_any_order_takes_logarithmic_steps(pipeline):
    for length in (*range(2, 20), 31, 33, 65, 100, 127, 130):
        w = kernels.Writer(random.Random(length), length)
        name, is_scalar = kernels.OPERATORS[length % 9], length % 4 < 2
        type = w.element if is_scalar else w.tensor
        terms = [(w.extract if is_scalar else w.rotate)("%x", slot) for slot in w.rng.sample(range(length), length)]
        kernel = w.finish(None, (w.tree(name, [w.constant(3, type), *terms], type), type))
        after = optimized(kernel, pipeline)
        most = kernels.steps(length) * (1 if is_scalar else allowance(kernel))
        assert after["rotations"] <= most and after["slot accesses"] == is_scalar, kernel.text
