"""Every sample of every dialect reads and prints as it does in the reference tools."""

import pytest

import rewright
from rewright.ir import to_text
from support.samples import DATA
from support.tools import run_tool

SAMPLES = sorted(path.stem for path in (DATA / "dialects").glob("*.mlir"))
OTHER_TOOLS = dict.fromkeys(["secret", "tensor_ext", "tensor_ext_layouts", "mgmt", "math_ext"], "heir-opt") | {
    "hls": None
}


def read(sample):
    return (DATA / "dialects" / f"{sample}.mlir").read_text()


@pytest.mark.parametrize("generic", [False, True], ids=["custom", "generic"])
@pytest.mark.parametrize("sample", SAMPLES)
def test_a_sample_survives_printing(sample, generic):
    module = rewright.parse(read(sample))
    again = rewright.parse(printed := to_text(module, generic=generic))
    assert to_text(again, generic=generic) == printed
    assert str(again) == str(module)


@pytest.mark.parametrize("generic", [False, True], ids=["custom", "generic"])
@pytest.mark.parametrize("sample", [sample for sample in SAMPLES if OTHER_TOOLS.get(sample, True)])
def test_a_sample_prints_as_in_the_reference(sample, generic):
    # These tools have aliases for their own attributes, which we write in place.
    local_scope = sample in (*OTHER_TOOLS, "ml_program")
    flags = ["--mlir-print-op-generic"] * generic + ["--mlir-print-local-scope"] * local_scope
    expected = run_tool(OTHER_TOOLS.get(sample, "mlir-opt-22"), read(sample), *flags).strip()
    for text in (read(sample), expected):
        assert to_text(rewright.parse(text), generic=generic, local_scope=local_scope).strip() == expected
