"""The reference kernels reach their targets: as they are, under `secret.generic`, and on ciphertexts."""

import csv
from pathlib import Path

import pytest

import rewright
from rewright.semantics import compare
from support.commands import python
from support.tools import need_seal, run_tool

ROOT = Path(__file__).parents[2]
KERNELS = ROOT / "tests" / "data" / "fhe"
ROWS = csv.DictReader((KERNELS / "targets.tsv").read_text().splitlines(), delimiter="\t")
TARGETS = {row["kernel"]: int(row["target"]) for row in ROWS}
SPLIT = "\n// -----\n"


def vectorized(text):
    module = rewright.parse(text)
    remarks = rewright.optimize(module, "minimize-rotations")
    assert len(remarks) == ("4096x" in text) and all("min-slot-count=4096" in remark for remark in remarks)
    names = [op.name for op in module.walk()]
    left = [name for name in names if name.startswith(("affine.", "scf.", "tensor."))]
    assert left in ([], ["tensor.extract"], ["tensor.pad", "tensor.yield", "tensor.extract"])
    return module, names.count("tensor_ext.rotate")


@pytest.mark.parametrize("name", TARGETS)
def test_reaches_target(name):
    text = (KERNELS / f"{name}.mlir").read_text()
    module, rotations = vectorized(text)
    assert rotations <= TARGETS[name]
    if "64x64" not in name:  # Their 4x4 twins are quicker to run.
        compare(text, module, trials=1)
    once = str(module)
    rewright.optimize(module, "minimize-rotations")
    assert str(module) == once


def test_same_counts_on_secret_arguments():
    texts = [(KERNELS / f"{name}.mlir").read_text() for name in TARGETS]
    wrapped = run_tool("heir-opt", SPLIT.join(texts), "--split-input-file", "--secretize", "--wrap-generic")
    modules, counts = zip(*map(vectorized, wrapped.split(SPLIT)))
    assert list(counts) == [vectorized(text)[1] for text in texts]
    accepted = run_tool("heir-opt", SPLIT.join(map(str, modules)), "--split-input-file")
    assert accepted.count("secret.generic") == len(texts)


@pytest.mark.parametrize(
    ("arguments", "before", "after"), [(["--size", "8"], 14, 3), ([KERNELS / "matvec_diag_16.mlir"], 15, 6)]
)
def test_on_ciphertexts(arguments, before, after):
    need_seal()
    done = python(ROOT / "examples" / "encrypted.py", *arguments)
    assert [int(line.split()[3]) for line in done.stdout.splitlines()[:2]] == [before, after]
