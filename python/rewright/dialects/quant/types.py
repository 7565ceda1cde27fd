"""The quantized types. Each is kept as its text in MLIR's form, from which its parameters are read."""

from __future__ import annotations

from functools import lru_cache

from rewright.define import DialectType, Parameter
from rewright.dialects._quantized import is_quantized, storage
from rewright.dialects.quant.text import (
    Uniform,
    accept,
    expect,
    float_text,
    read_expressed,
    read_float,
    read_storage,
    read_uniform,
    tokens_of,
    uniform_text,
)
from rewright.ir import Invalid, Type


class QuantizedType(DialectType):
    """Any of the dialect's types."""

    @property
    def expressed(self) -> Type | None:
        """The float type that it stands for."""
        raise NotImplementedError

    @property
    def storage_width(self) -> int:
        """The bits that hold a value, or 0 if that is not chosen yet."""
        return 0

    @property
    def runs_as(self) -> Type | None:
        return storage(self) if is_quantized(self) else None


class AnyType(QuantizedType, name="quant.any"):
    """`!quant.any<i8<-8:7>:f32>`: the storage is chosen, but not the scales."""

    text = Parameter("text")

    @staticmethod
    def normalize(text: str) -> str:
        tokens = tokens_of(text)
        stored = read_storage(tokens).spelled()
        expressed = f":{read_expressed(tokens)}" if accept(tokens, ":") else ""
        expect(tokens, "")
        return stored + expressed

    @property
    def expressed(self) -> Type | None:
        tokens = tokens_of(self.text)
        read_storage(tokens)
        return read_expressed(tokens) if accept(tokens, ":") else None

    @property
    def storage_width(self) -> int:
        return read_storage(tokens_of(self.text)).width

    @property
    def limits(self) -> tuple[int, int]:
        """The least and the greatest stored value."""
        return read_storage(tokens_of(self.text)).limits


def _read_calibrated(text: str) -> tuple[Type, float, float]:
    tokens = tokens_of(text)
    expressed = read_expressed(tokens)
    expect(tokens, "<")
    low = read_float(tokens)
    expect(tokens, ":")
    high = read_float(tokens)
    expect(tokens, ">")
    expect(tokens, "")
    if not low < high:
        raise Invalid(f"needs a rising range, but has {low}:{high}")
    return expressed, low, high


class CalibratedType(QuantizedType, name="quant.calibrated"):
    """`!quant.calibrated<f32<-1.0:1.0>>`: only the range of the values is known."""

    text = Parameter("text")

    @staticmethod
    def normalize(text: str) -> str:
        expressed, low, high = _read_calibrated(text)
        return f"{expressed}<{float_text(low)}:{float_text(high)}>"

    @property
    def expressed(self) -> Type:
        return _read_calibrated(self.text)[0]

    @property
    def range(self) -> tuple[float, float]:
        return _read_calibrated(self.text)[1:]


@lru_cache(maxsize=256)
def _parts(text: str) -> Uniform:
    return read_uniform(text)


class UniformType(QuantizedType, name="quant.uniform"):
    """`!quant.uniform<i8:f32, 0.5:3>`: a stored value stands for (value - zero point) * scale."""

    text = Parameter("text")

    @staticmethod
    def normalize(text: str) -> str:
        return uniform_text(read_uniform(text))

    @property
    def expressed(self) -> Type:
        return _parts(self.text).expressed

    @property
    def storage_width(self) -> int:
        return _parts(self.text).storage.width

    @property
    def limits(self) -> tuple[int, int]:
        """The least and the greatest stored value."""
        return _parts(self.text).storage.limits

    @property
    def axis(self) -> int | None:
        """The axis along which each position has its own scale."""
        return _parts(self.text).axis

    @property
    def blocks(self) -> tuple[tuple[int, int], ...] | None:
        """Axes with the sizes of their blocks, if each block has its own scale."""
        return _parts(self.text).blocks

    @property
    def scales(self) -> tuple[float, ...]:
        """In row-major order."""
        return _parts(self.text).scales

    @property
    def zero_points(self) -> tuple[int, ...]:
        """One for each scale."""
        return _parts(self.text).zero_points
