"""Constants to and from numpy. Imported on first use, since numpy is slow to load."""

from __future__ import annotations

import math
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rewright import _core
from rewright.ir.attributes import Attribute, Type, dense, number
from rewright.ir.errors import Error
from rewright.ir.types import integer_type, parse_type, tensor_type

_FLOATS = {
    "f16": "float16",
    "f32": "float32",
    "f64": "float64",
    "bf16": "bfloat16",
    "f8E3M4": "float8_e3m4",
    "f8E4M3": "float8_e4m3",
    "f8E4M3B11FNUZ": "float8_e4m3b11fnuz",
    "f8E4M3FN": "float8_e4m3fn",
    "f8E4M3FNUZ": "float8_e4m3fnuz",
    "f8E5M2": "float8_e5m2",
    "f8E5M2FNUZ": "float8_e5m2fnuz",
    "f8E8M0FNU": "float8_e8m0fnu",
    "f6E2M3FN": "float6_e2m3fn",
    "f6E3M2FN": "float6_e3m2fn",
    "f4E2M1FN": "float4_e2m1fn",
    "complex<f32>": "complex64",
    "complex<f64>": "complex128",
}


def dtype_of(element: Type) -> np.dtype[Any]:
    """The smallest dtype that holds an element type. Integers past 64 bits are Python objects."""
    if element.is_integer or element.is_index:
        if element.width == 1 and element.is_signless:
            return np.dtype(np.bool_)
        size = next((size for size in (1, 2, 4, 8) if element.width <= 8 * size), None)
        return np.dtype(f"{'u' if element.is_unsigned else 'i'}{size}" if size else object)
    if str(element) not in _FLOATS:
        raise Error(f"numpy has no dtype for {element}")
    name = _FLOATS[str(element)]
    # ml_dtypes can take a second to import, so only its own types pay for it.
    dtype: np.dtype[Any] = np.dtype(getattr(np if hasattr(np, name) else import_module("ml_dtypes"), name))
    return dtype


def element_of(dtype: np.dtype[Any]) -> Type:
    if dtype.kind in "biu":
        return integer_type(1 if dtype.kind == "b" else 8 * dtype.itemsize, False if dtype.kind == "u" else None)
    for name, known in _FLOATS.items():
        if dtype.name == known:
            return parse_type(name)
    raise Error(f"MLIR has no element type for the dtype {dtype}")


def _stored_as_is(element: Type) -> bool:
    return not element.is_integer or element.width in (8, 16, 32, 64)


def _fits_numpy(type: Type) -> bool:
    """Whether numpy can index the shape, with elements of up to 16 bytes, even if they take no memory."""
    return len(type.shape) <= 64 and math.prod(size or 1 for size in type.shape) < 1 << 59


def to_numpy(constant: Attribute) -> NDArray[Any]:
    type = constant.type
    if type is None or constant.kind not in ("integer", "float", "dense", "dense_resource"):
        raise Error(f"a {constant.kind} attribute has no numpy form")
    dtype = dtype_of(type.element)
    if not _fits_numpy(type):
        raise Error(f"{type} is too large for a numpy array")
    if constant.splat is not None:
        return np.broadcast_to(np.array(constant.splat).astype(dtype), type.shape)
    data = _core.raw_bytes(constant)
    if data is None:
        raise Error(f"the file holds no data for {constant}")
    flat = np.frombuffer(data, dtype) if _stored_as_is(type.element) else _unpack(data, type.element).astype(dtype)
    return np.broadcast_to(flat.reshape(()), type.shape) if flat.size == 1 else flat.reshape(type.shape)


def _unpack(data: bytes, element: Type) -> NDArray[Any]:
    """Integers whose width numpy lacks, from their little-endian bytes."""
    width = element.width
    digits = np.frombuffer(data, np.uint8).reshape(-1, (width + 7) // 8).astype(np.int64 if width < 63 else object)
    joined: Any = sum(digits[:, i] << 8 * i for i in range(digits.shape[1]))
    values: NDArray[Any] = joined & (1 << width) - 1
    return values if element.is_unsigned else values - (values >> width - 1 << width)


def from_numpy(array: NDArray[Any], type: Type | None) -> Attribute:
    array = np.asarray(array)
    type = type or tensor_type(array.shape, element_of(array.dtype))
    if array.size != type.count:
        raise Error(f"an array of shape {array.shape} cannot be a {type}")
    if not type.is_shaped:
        return number(array.item(), type)
    if array.size and not any(array.strides) and array.dtype.kind != "c":
        return number(array.item(0), type)
    if array.dtype == object or not _stored_as_is(type.element):
        return dense(array.ravel().tolist(), type)
    flat = np.ascontiguousarray(array, dtype_of(type.element)).reshape(-1)
    return _core.from_raw_bytes(type, flat.view(np.uint8).data)
