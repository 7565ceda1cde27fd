"""Random loops, reductions and buffers, at the inputs that make their bounds tight."""

import numpy as np
import pytest

import rewright
from rewright.dialects import func
from rewright.passes.narrowing.minimize_bitwidths.bounds import find_bounds
from rewright.passes.narrowing.minimize_bitwidths.storage import local_buffers
from rewright.rewrite import run_staged
from support.loop_programs import loop_program
from support.refining import optimized, reread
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
    narrowed = reread(text, PIPELINES[seed % 3])
    for pair in inputs:
        for fact, old, new in zip(facts, rewright.run(module, *pair), rewright.run(narrowed, *pair), strict=True):
            assert fact is None or all(map(fact.holds, np.unique(old).tolist())), (fact, old)
            assert not np.ma.is_masked(new) and np.array_equal(old, new)


TRAPS = {
    "a read before the reset": """%old = memref.load %m[%c0] : memref<8xi32>
        memref.store %zero, %m[%c0] : memref<8xi32>
        %new = arith.addi %old, %x : i32
        memref.store %new, %m[%c0] : memref<8xi32>""",
    "vectors that overlap": """%old = vector.load %m[%i] : memref<8xi32>, vector<2xi32>
        %both = vector.broadcast %x : i32 to vector<2xi32>
        %new = arith.addi %old, %both : vector<2xi32>
        vector.store %new, %m[%i] : memref<8xi32>, vector<2xi32>""",
    "a sum that moves on to the next element": """%old = affine.load %m[%i] : memref<8xi32>
        %new = arith.addi %old, %x : i32
        affine.store %new, %m[%i] : memref<8xi32>
        affine.store %new, %m[%i + 1] : memref<8xi32>""",
    "a copy between two sums in place": """%old = affine.load %m[%i] : memref<8xi32>
        %new = arith.addi %old, %x : i32
        affine.store %new, %m[%i] : memref<8xi32>
        %copy = affine.load %m[%i] : memref<8xi32>
        affine.store %copy, %m[%i + 1] : memref<8xi32>""",
    "weights along a diagonal": """%table = arith.constant
            dense<[[9, 0, 0, 0], [0, 9, 0, 0], [0, 0, 9, 0], [0, 0, 0, 9]]> : tensor<4x4xi32>
        %j = arith.minui %i, %c4 : index
        %weight = tensor.extract %table[%i, %j] : tensor<4x4xi32>
        %term = arith.muli %x, %weight : i32
        %old = memref.load %m[%c0] : memref<8xi32>
        %new = arith.addi %old, %term : i32
        memref.store %new, %m[%c0] : memref<8xi32>""",
}


@pytest.mark.parametrize("name", TRAPS)
def test_a_buffer_is_bounded_by_all_that_can_reach_an_element(name):
    module = rewright.parse(f"""func.func @f(%a: i8) -> vector<8xi32> {{
        %c0 = arith.constant 0 : index
        %c4 = arith.constant 4 : index
        %zero = arith.constant 0 : i32
        %x = arith.extui %a : i8 to i32
        %m = memref.alloca() : memref<8xi32>
        linalg.fill ins(%zero : i32) outs(%m : memref<8xi32>)
        affine.for %i = 0 to 4 {{ {TRAPS[name]} }}
        %r = vector.load %m[%c0] : memref<8xi32>, vector<8xi32>
        return %r : vector<8xi32>
    }}""")
    (fact,) = run_staged(bounds_of_results, module.walk(func.Return)[0])
    assert rewright.run(module, -1)[0].max() <= fact.umax < 1 << 16


@pytest.mark.parametrize("seed", range(100, 109))
def test_machine_code_gives_the_same_results(seed):
    text, inputs = loop_program(seed)
    original, narrowed = compiled(text), compiled(optimized(text, PIPELINES[seed % 3]))
    for pair in inputs:
        assert all(map(np.array_equal, original(*pair), narrowed(*pair)))
