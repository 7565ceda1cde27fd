"""Random networks keep their results, and become ciphertext programs."""

import os
import random

import pytest

import rewright
from rewright.analyses import secret_values
from rewright.dialects import func
from rewright.passes.encrypted.stages import Stages, is_packed
from rewright.semantics import compare
from support.heir import assert_decrypts
from support.networks import loop_nests, network

COUNT = int(os.environ.get("REWRIGHT_SEEDS", "60"))
PASS = "minimize-rotations{reassociate-floats}"


def assert_is_ciphertext_program(module):
    (function,) = module.walk(func.Func)
    stages = Stages(function.body.entry, secret_values(function))
    assert not stages.strays
    assert sum(op.name.startswith("tensor.extract") for op in stages.unpacking) <= 1


@pytest.mark.parametrize("seed", range(COUNT))
def test_random_networks(seed):
    rng = random.Random(seed)
    text = network(rng, rng.choice(["i16", "i32", "f32", "f64"]), ("add", "add", "max"))
    module = rewright.parse(text)
    remarks = rewright.optimize(module, PASS)
    assert not [remark for remark in remarks if "not vectorized" in remark], text
    assert_is_ciphertext_program(module)
    compare(text, module, trials=2, reassociates=True)
    assert rewright.optimize(module, "outline-packing") == []
    compare(text, module, trials=1, reassociates=True)
    for kernel in (each for each in module.walk(func.Func) if each.sym_name == "main_kernel"):
        assert all(map(is_packed, [*kernel.function_type.inputs, *kernel.function_type.results]))


@pytest.mark.parametrize("seed", range(COUNT // 3))
def test_floats_keep_every_bit_without_the_option(seed):
    text = network(random.Random(seed), "f32", ("add", "max", "max"), most_layers=3)
    module = rewright.parse(text)
    remarks = [remark for remark in rewright.optimize(module, "minimize-rotations") if "not vectorized" in remark]
    assert not remarks or any("reassociate-floats" in remark for remark in remarks), text
    compare(text, module, trials=4)


@pytest.mark.parametrize("seed", range(COUNT // 2))
def test_random_loop_nests(seed):
    rng = random.Random(seed)
    text, pipeline = loop_nests(rng, rng.choice(["i8", "i32", "f64"])), rng.choice([PASS, PASS, "minimize-rotations"])
    module = rewright.parse(text)
    remarks = [remark for remark in rewright.optimize(module, pipeline) if "not vectorized" in remark]
    assert all("would take" in remark or "reassociate-floats" in remark for remark in remarks), remarks
    compare(text, module, trials=3, reassociates=pipeline == PASS)
    if not remarks:
        assert_is_ciphertext_program(module)


@pytest.mark.parametrize("seed", range(COUNT // 10))
def test_random_networks_decrypt_to_their_results(seed):
    text = network(random.Random(seed), "i32", most_layers=3)
    module = rewright.parse(text)
    assert_decrypts(module, rewright.optimize(module, PASS))
