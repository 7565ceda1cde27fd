"""Random programs and attributes mean the same after printing and reading."""

import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import rewright
from rewright import ir
from support import control_programs, programs, tosa_graphs

GENERATORS = {
    "arithmetic": lambda seed: programs.random_program(seed).text,
    "control": control_programs.random_program,
    "tosa": lambda seed: tosa_graphs.random_graph(seed).text,
}


@pytest.mark.parametrize("kind", GENERATORS)
def test_programs(kind):
    for seed in range(15):
        # As in MLIR, an affine sum is printed without its brackets, and may simplify further when it is read again.
        rng, module = random.Random(seed), rewright.parse(str(rewright.parse(GENERATORS[kind](seed))))
        rewright.optimize(module, rng.choice(["", "canonicalize"]))
        options = {name: rng.random() < 0.5 for name in ("generic", "locations", "local_scope")}
        printed = ir.to_text(module, **options)
        again = rewright.parse(printed)
        assert ir.to_text(again, **options) == printed, seed
        assert ir.to_text(again, generic=True) == ir.to_text(module, generic=True), seed


def integers(width):
    return st.integers(-(1 << width - 1), (1 << width - 1) - 1)


def constants(type, values):
    def dense(items):
        return ir.dense(items, ir.tensor_type([len(items)], type))

    return values.map(lambda value: ir.number(value, type)) | st.lists(values, max_size=4).map(dense)


def float_from_bits(name, width):
    return st.integers(0, (1 << width) - 1).map(lambda bits: ir.parse_attribute(f"{bits:#x} : {name}"))


NAMES = st.text(min_size=1, max_size=5)
ELEMENTS = st.sampled_from(["i1", "si7", "ui64", "index", "bf16", "f32"]).map(ir.parse_type)
LEAVES = st.one_of(
    st.integers(2, 130).flatmap(lambda width: constants(ir.integer_type(width), integers(width))),
    constants(ir.parse_type("f64"), st.floats()),
    *(float_from_bits(*kind) for kind in [("f8E5M2", 8), ("bf16", 16), ("f16", 16), ("f32", 32), ("f128", 128)]),
    st.text(max_size=8).map(ir.attribute),
    st.lists(NAMES, min_size=1, max_size=3).map(lambda names: ir.symbol_ref(*names)),
    st.lists(integers(64), max_size=3).map(lambda values: ir.dense_array(values, ir.integer_type(64))),
    st.builds(ir.tensor_type, st.none() | st.lists(st.integers(0, 2**62), max_size=3), ELEMENTS),
    st.builds(ir.function_type, st.lists(ELEMENTS, max_size=2), st.lists(ELEMENTS, max_size=2)),
)
ATTRIBUTES = st.recursive(
    LEAVES, lambda inner: (st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3)).map(ir.attribute)
)


@settings(derandomize=True, max_examples=200, deadline=None, suppress_health_check=list(HealthCheck))
@given(ATTRIBUTES)
def test_attributes(attribute):
    assert ir.parse_attribute(str(attribute)) == attribute
