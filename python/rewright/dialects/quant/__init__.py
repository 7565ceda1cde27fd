"""Quantized types, and the casts to and from them."""

from rewright.dialects._quant_bytecode import ENCODINGS
from rewright.dialects.quant.casts import DequantizeCast, QuantizeCast, StorageCast
from rewright.dialects.quant.types import AnyType, CalibratedType, QuantizedType, UniformType
from rewright.ir import registry

__all__ = ["AnyType", "CalibratedType", "DequantizeCast", "QuantizeCast", "QuantizedType", "StorageCast", "UniformType"]

registry.bytecode_encodings["quant"] = ENCODINGS
