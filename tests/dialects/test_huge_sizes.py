"""Rules on sizes, offsets and strides whose sums and products do not fit in 64 bits."""

import re

import pytest

import rewright
from rewright.dialects import affine, tensor, tosa, vector
from rewright.semantics import run
from support.refining import canonical, names, optimized
from support.samples import DATA
from support.tools import run_tool

MAX, HALF = 2**63 - 1, 2**62
TEXT = (DATA / "huge_sizes.mlir.in").read_text().replace("MAX", str(MAX)).replace("HALF", str(HALF))
CASES = {re.search(r"@(\w+)", text)[1]: text for text in TEXT.split("\n\n")[1:]}


@pytest.mark.parametrize(
    "pipeline", ["canonicalize,cse", "tosa-simplify,tosa-multi-reduce-to-linalg", "minimize-rotations", "sccp"]
)
def test_the_output_is_valid(pipeline):
    run_tool("mlir-opt-22", str(rewright.parse(optimized(TEXT, pipeline))))


@pytest.mark.parametrize(
    ("case", "left"),
    [
        ("slice_of_splat", ""),
        ("parts_of_sparse", "extract_slice extract"),
        ("part_of_sparse_vector", "extract"),
        ("pad_twice", "pad pad"),
        ("pad_by_constants", "pad"),
        ("slice_of_slice", "const_shape const_shape const_shape slice slice"),
        ("pad_in_convolution", "const_shape const pad conv2d"),
        ("loop_nest", "fill"),
    ],
)
def test_only_what_fits_is_folded(case, left):
    assert names(canonical(CASES[case])) == left


def test_sizes_that_do_not_fit_stay_dynamic():
    module = canonical(CASES["regroup_before_cast"])
    assert not any(op.type.is_static for op in module.walk(tensor.CollapseShape | tensor.Concat | tensor.ExpandShape))
    assert canonical(CASES["shape_arithmetic"]).walk(tosa.MulShape)


def test_a_lane_is_followed_past_64_bits():
    [extract] = canonical(CASES["lane_of_shape_cast"]).walk(vector.Extract)
    assert extract.static_position == divmod(3 * HALF + 7, 4)


def test_a_transfer_that_ends_past_64_bits_is_not_in_bounds():
    reads = canonical(CASES["far_transfer"]).walk(vector.TransferRead)
    assert [read.in_bounds[0].value for read in reads] == [False, False]


def test_digits_in_a_wide_basis():
    module = canonical(CASES["wide_basis"])
    assert not module.walk(affine.DelinearizeIndex)
    assert run(module, 5) == run(CASES["wide_basis"], 5)
