"""What HEIR decrypts after the passes."""

import os
import random

import pytest

import rewright
from rewright.semantics import compare
from support import slot_kernels as kernels
from support.heir import assert_decrypts

KINDS = [kernels.reduction, kernels.sliding, kernels.stencil, kernels.diagonals, kernels.weighted_slots]


def marked(text):
    """With %x and %y secret."""
    head, _, body = text.partition("\n")
    return head.replace(">, ", "> {secret.secret}, ") + "\n" + body


def packed(text, pipeline="minimize-rotations"):
    module = rewright.parse(text)
    remarks = rewright.optimize(module, pipeline)
    compare(text, module, trials=1, reassociates="reassociate" in pipeline)
    return module, remarks


@pytest.mark.parametrize("seed", range(int(os.environ.get("REWRIGHT_SEEDS", "10"))))
def test_random_kernels_decrypt_to_their_results(seed, monkeypatch):
    monkeypatch.setattr(kernels, "OPERATORS", ("addi", "addi", "muli"))
    rng = random.Random(seed)
    text = marked(KINDS[seed % len(KINDS)](kernels.Writer(rng, rng.randint(2, 130))).text)
    assert_decrypts(*packed(text))


def summed(length):
    w = kernels.Writer(random.Random(0), length)
    total = w.loop(0, length, 1, "%s", "i16", lambda i, a: w.op("addi", a, w.extract("%x", i), "i16"))
    return marked(w.finish(None, (total, "i16")).text)


def test_a_padded_sum_needs_no_outlining():
    module, remarks = packed(summed(11))
    assert not remarks and not assert_decrypts(module, remarks)


def test_more_slots_than_the_default_get_the_flag():
    module = rewright.parse(summed(1500))
    (remark,) = rewright.optimize(module, "minimize-rotations")
    assert "--mlir-to-secret-arithmetic=min-slot-count=2048" in remark
    assert_decrypts(module, [remark])
