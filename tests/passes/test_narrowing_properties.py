"""Random integer programs, run on every pair of 8-bit inputs before and after each pass."""

import itertools
import random

import numpy as np
import pytest

import rewright
from rewright.analyses import KnownBitsAnalysis, Ranges
from rewright.dialects import affine, func
from rewright.passes.narrowing._figures import bit_work
from rewright.semantics import CannotRun
from support.byte_programs import GRID, byte_program
from support.programs import random_program
from support.refining import refined, reread

WIDTH_LISTS = ("8,16,32", "8,16,32", "1,4,8,9,10,17,24", "16")


def pipelines(seed):
    option = f"{{int-bitwidths-supported={WIDTH_LISTS[seed % len(WIDTH_LISTS)]}}}"
    narrowing = [name + option for name in ("arith-int-narrowing", "arith-int-range-narrowing", "minimize-bitwidths")]
    return [*narrowing, narrowing[-1].replace("{", "{target=hardware "), "int-range-optimizations"]


@pytest.mark.parametrize("seed", range(50))
def test_no_pass_changes_a_result(seed):
    text = byte_program(seed)
    expected = rewright.run(text, *GRID)
    for pipeline in pipelines(seed):
        for old, new in zip(expected, rewright.run(reread(text, pipeline), *GRID), strict=True):
            defined = ~np.ma.getmaskarray(old)
            assert not np.ma.getmaskarray(new)[defined].any(), pipeline
            assert np.array_equal(np.ma.getdata(old)[defined], np.ma.getdata(new)[defined]), pipeline


@pytest.mark.parametrize("seed", range(100, 115))
def test_forward_facts_hold_of_every_lane(seed):
    module = rewright.parse(byte_program(seed, expose=True))
    (exit,) = module.walk(func.Return)
    for value, lanes in zip(exit.operands, rewright.run(module, *GRID), strict=True):
        numbers = np.unique(np.ma.compressed(lanes)).tolist()
        some = numbers[:: len(numbers) // 200 + 1] + numbers[-1:]
        for fact in Ranges.of(value), KnownBitsAnalysis.of(value):
            assert fact.is_valid()
            assert all(map(fact.holds, some)), (value, fact)


def test_minimizing_pays_for_its_casts():
    def cost(module):
        figures = bit_work(module)
        return figures["lanes x bits"] + 4 * 256 * 256 * figures["casts"]

    texts = [text for seed in range(300) if "vector.extract" not in (text := byte_program(seed)) and ".for" not in text]
    costs = [
        (cost(reread(text, "cse")), cost(reread(text, "cse,minimize-bitwidths{target=hardware}"))) for text in texts
    ]
    assert all(new <= old for old, new in costs)
    assert sum(new < old for old, new in costs) > len(costs) / 2


def test_programs_of_other_types_and_shapes_keep_their_results():
    compared = 0
    for seed in range(12):
        for pipeline in pipelines(seed):
            try:
                refined(random_program(seed).text, pipeline, trials=4)
            except CannotRun:
                continue
            compared += 1
    assert compared > 30


def test_the_bounds_of_affine_maps_hold_for_every_counter():
    rng = random.Random(0)

    def expression(depth):
        if depth == 0:
            return rng.choice(("d0", "d0", "d1", "3", "-7"))
        operator = rng.choice(("+", "+", "*", "mod", "floordiv", "ceildiv"))
        number = rng.choice((2, 3, 16, 2**62, *(-5,) * (operator == "*")))
        return f"({expression(depth - 1)} {operator} {expression(depth - 1) if operator == '+' else number})"

    for _ in range(150):
        kind = rng.choice(("apply", "min", "max"))
        results = ", ".join(expression(3) for _ in range(1 if kind == "apply" else 2))
        module = rewright.parse(f"""func.func @f() {{
            affine.for %i = -5 to 6 step 2 {{ affine.for %j = 0 to 4 {{
                %x = affine.{kind} affine_map<(d0, d1) -> ({results})>(%i, %j)
            }} }}
            return
        }}""")
        (op,) = [op for op in module.walk() if op.name == f"affine.{kind}"]
        for point in itertools.product(range(-5, 6, 2), range(4)):
            assert Ranges.of(op).holds((max if kind == "max" else min)(affine.evaluate(op.map, point))), results
