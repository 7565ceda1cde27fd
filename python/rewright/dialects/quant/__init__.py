"""Quantized types, and the casts to and from them."""

from rewright.define import bytecode_encodings
from rewright.dialects._quant_bytecode import ENCODINGS
from rewright.dialects.quant.casts import DequantizeCast, QuantizeCast, StorageCast
from rewright.dialects.quant.types import AnyType, CalibratedType, QuantizedType, UniformType

__all__ = ["AnyType", "CalibratedType", "DequantizeCast", "QuantizeCast", "QuantizedType", "StorageCast", "UniformType"]

bytecode_encodings("quant", ENCODINGS)
