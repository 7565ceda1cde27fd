"""Constants to and from numpy."""

import ml_dtypes
import numpy as np
import pytest

import rewright
from rewright.ir import from_numpy, parse_attribute, parse_type

DTYPES = {
    "i8": np.int8,
    "ui16": np.uint16,
    "i32": np.int32,
    "i64": np.int64,
    "ui64": np.uint64,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
    "bf16": ml_dtypes.bfloat16,
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "complex<f32>": np.complex64,
}


@pytest.mark.parametrize("shape", [(), (0, 2), (1,), (2, 3), (20, 30)], ids=str)
@pytest.mark.parametrize("element", DTYPES)
def test_every_bit_survives_the_text(element, shape):
    dtype = np.dtype(DTYPES[element])
    data = np.random.default_rng(0).bytes(dtype.itemsize * int(np.prod(shape)))
    constant = from_numpy(np.frombuffer(data, dtype).reshape(shape))
    assert str(constant.type) == f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"
    array = parse_attribute(str(constant)).to_numpy()
    assert (array.dtype, array.shape, array.tobytes()) == (dtype, shape, data)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("dense<[true, false, true]> : tensor<3xi1>", [True, False, True]),
        ("dense<[7, -8, -1]> : tensor<3xi4>", [7, -8, -1]),
        ("dense<[15, 0]> : vector<2xui4>", [15, 0]),
        ("dense<[-140737488355328, 1]> : tensor<2xi48>", [-(2**47), 1]),
        ("dense<[-1, 18446744073709551616]> : tensor<2xi128>", [-1, 2**64]),
        ("dense<[[1], [-2]]> : tensor<2x1xindex>", [[1], [-2]]),
        ("dense<-3> : tensor<2xi5>", [-3, -3]),
        ("dense<(1.0,2.0)> : tensor<2xcomplex<f64>>", [1 + 2j, 1 + 2j]),
        ("2.5 : f32", 2.5),
    ],
)
def test_values_keep_their_sign_and_width(text, values):
    constant = parse_attribute(text)
    assert constant.to_numpy().tolist() == values
    assert from_numpy(constant.to_numpy(), constant.type) == constant


def test_the_layout_of_an_array_does_not_matter():
    array = np.arange(12, dtype=np.int32).reshape(3, 4)
    for view in (array.T, array[::2, ::-1]):
        assert from_numpy(view).to_numpy().tolist() == view.tolist()
    assert from_numpy(array.astype(">i4")) == from_numpy(array)


def test_a_huge_splat_takes_no_memory_in_either_direction():
    constant = parse_attribute("dense<1.5> : tensor<1000000x1000000xf32>")
    array = constant.to_numpy()
    assert array.strides == (0, 0) and array[-1, -1] == 1.5
    assert from_numpy(array) == constant


def test_a_constant_cannot_be_changed_through_an_array():
    source = np.array([1, 2], np.int8)
    constant = from_numpy(source)
    source[0] = 9
    with pytest.raises(ValueError, match="read-only"):
        constant.to_numpy()[1] = 9
    assert str(constant) == "dense<[1, 2]> : tensor<2xi8>"


def test_what_does_not_fit_is_refused():
    with pytest.raises(rewright.Error, match="too large"):
        parse_attribute("dense<1> : tensor<4294967296x4294967296xi8>").to_numpy()
    with pytest.raises(rewright.Error, match="cannot be a tensor<3xi8>"):
        from_numpy(np.zeros(2, np.int8), parse_type("tensor<3xi8>"))
    with pytest.raises(rewright.Error, match="no element type"):
        from_numpy(np.array(["a"]))
    with pytest.raises(rewright.Error, match="no numpy form"):
        parse_attribute('"text"').to_numpy()
    with pytest.raises(rewright.Error, match="no dtype for f80"):
        parse_attribute("dense<1.0> : tensor<2xf80>").to_numpy()
