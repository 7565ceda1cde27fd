"""Random loops, reductions and buffers, at the inputs that make their bounds tight."""

import numpy as np
import pytest

import rewright
from rewright.dialects import func
from rewright.passes.narrowing.minimize_bitwidths.bounds import find_bounds
from rewright.passes.narrowing.minimize_bitwidths.storage import local_buffers
from rewright.rewrite import run_staged
from support.loop_programs import loop_program
from support.refining import optimized
from support.tools import compiled

EVERY_WIDTH = ",".join(map(str, range(1, 32)))
PIPELINES = (
    "minimize-bitwidths",
    "minimize-bitwidths{target=hardware}",
    f"minimize-bitwidths{{target=hardware cast-cost=0 int-bitwidths-supported={EVERY_WIDTH}}}",
)


def bounds_of_results(end):
    ops = end.parent.walk()
    bounds = find_bounds(ops, local_buffers(ops), True)
    return [bounds.get(value) for value in end.operands]


@pytest.mark.parametrize("seed", range(24))
def test_bounds_hold_and_results_stay(seed):
    text, inputs = loop_program(seed)
    module = rewright.parse(text)
    facts = run_staged(bounds_of_results, module.walk(func.Return)[0])
    narrowed = rewright.parse(optimized(text, PIPELINES[seed % 3]))
    for pair in inputs:
        for fact, old, new in zip(facts, rewright.run(module, *pair), rewright.run(narrowed, *pair), strict=True):
            assert fact is None or all(map(fact.holds, np.unique(old).tolist())), (fact, old)
            assert not np.ma.is_masked(new) and np.array_equal(old, new)


@pytest.mark.parametrize("seed", range(100, 109))
def test_machine_code_gives_the_same_results(seed):
    text, inputs = loop_program(seed)
    original, narrowed = compiled(text), compiled(optimized(text, PIPELINES[seed % 3]))
    for pair in inputs:
        assert all(map(np.array_equal, original(*pair), narrowed(*pair)))
