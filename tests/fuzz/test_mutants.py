"""Short, seeded runs of what is in fuzz/."""

import importlib
import random
import sys
from pathlib import Path

import pytest

import rewright

sys.path.append(str(Path(__file__).parents[2] / "fuzz"))
mutations, seeds, trial, verdicts = map(importlib.import_module, ["mutations", "seeds", "trial", "verdicts"])


@pytest.fixture(scope="module")
def programs():
    return [text for text in seeds.programs([seeds.ROOT / "tests/data/dialects"]) if len(text) < 1000]


def test_verdicts_agree_with_mlir(programs):
    comparison = verdicts.compare(verdicts.mutants(programs, 400, seed=0))
    assert comparison.agreement >= verdicts.REQUIRED, comparison.wrongly_accepted + comparison.wrongly_refused
    assert min(len(comparison.both_accept), len(comparison.both_refuse)) > 40


def test_no_pass_crashes_on_a_mutant(programs):
    rng = random.Random(0)
    mutants = [mutations.repaired(rng.choice(mutations.ALL)(text, rng)) for text in rng.sample(programs, 300)]
    assert sum(is_valid for _, is_valid in mutants) > 100
    assert verdicts.crashes(text for text, _ in mutants) == []


@pytest.mark.parametrize("error", [IndexError("x"), rewright.Error("error: nowhere"), rewright.ir.DefinitionError("x")])
def test_a_fault_in_a_pass_is_a_finding(error, monkeypatch):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(rewright, "optimize", fail)
    assert trial.finding(b"// run: cse\n").startswith(type(error).__name__)
    assert trial.finding(b"// run: cse\nnot MLIR") is None


FINDINGS = (seeds.ROOT / "tests/data/findings.mlir").read_text().split("// -----\n")


@pytest.mark.parametrize("text", FINDINGS, ids=lambda text: text.splitlines()[1].removeprefix("// "))
def test_an_awkward_program_passes_the_trial(text):
    assert seeds.is_valid(text)
    assert trial.finding(text.encode()) is None


REFUSED = {
    "func.func private @f(tensor<4xf32, strided<[1]>>)": "encoding cannot be",
    """"affine.for"() <{lowerBoundMap = affine_map<() -> (0)>, upperBoundMap = affine_map<() -> (4)>, step = -2 : index,
        operandSegmentSizes = array<i32: 0, 0, 0>}> ({^bb0(%i: index): affine.yield}) : () -> ()""": "negative step",
}


@pytest.mark.parametrize(("text", "reason"), REFUSED.items(), ids=REFUSED.values())
def test_an_awkward_invalid_program_is_refused(text, reason):
    with pytest.raises(rewright.Error, match=reason):
        rewright.parse(text)
