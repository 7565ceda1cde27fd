"""Resampling and Fourier transforms."""

from __future__ import annotations

from rewright.define import BoolAttr, EnumAttr, Evaluator, Lanes, Operand, Result, optional
from rewright.dialects.tosa.base import (
    Operator,
    TakesShapes,
    agree,
    dims,
    known,
    require_at_least,
    require_same_element,
    require_same_shape,
    require_shape,
)
from rewright.dialects.tosa.types import RESIZE_MODE, ShapeType, tensor_3d, tensor_4d
from rewright.ir import DYNAMIC, Invalid, Type, f64


def _shape_of_4(type: Type) -> bool:
    return type == ShapeType(4)


def _shape_of_2(type: Type) -> bool:
    return type == ShapeType(2)


class Resize(TakesShapes, name="tosa.resize"):
    """Samples an image. `scale` is a numerator and a denominator for the height, and then for the width.

    Bilinear sampling of integers leaves them multiplied by both numerators.
    """

    input = Operand(tensor_4d)
    scale = Operand(_shape_of_4)
    offset = Operand(_shape_of_2)
    border = Operand(_shape_of_2)
    mode = EnumAttr(RESIZE_MODE)
    result = Result(tensor_4d)

    def verify(self) -> None:
        scale, offset, border = known(self.scale), known(self.offset), known(self.border)
        if scale is None or offset is None or border is None:
            return
        require_at_least(1, scale, "scale")
        for axis, size in enumerate(self.input.type.shape[1:3]):
            if size not in (DYNAMIC, 1) and self.type.is_ranked:
                steps, rest = divmod((size - 1) * scale[2 * axis] - offset[axis] + border[axis], scale[2 * axis + 1])
                if rest:
                    raise Invalid(f"has a scale that gives no whole number of samples along axis {axis + 1}")
                agree(f"dimension {axis + 1} of the result", steps + 1, self.type.shape[axis + 1])

    def meaning(self, x: Lanes, scale: Lanes, offset: Lanes, border: Lanes, *, run: Evaluator) -> Lanes:
        from rewright.dialects.tosa import kernels

        grid = (lanes.to_numpy().tolist() for lanes in (scale, offset, border))
        return kernels.resize(x, tuple(grid), self.mode == "BILINEAR", self.type, run)


class Fourier(Operator):
    """Transforms the last two axes, whose sizes are powers of two."""

    input_real = Operand(tensor_3d)
    local_bound = optional(BoolAttr())
    first_clauses = ("inverse",)
    output_real = Result(tensor_3d)
    output_imag = Result(tensor_3d)

    def result_name(self) -> tuple[str, str]:
        return "output_real", "output_imag"

    def verify(self) -> None:
        require_same_element([*self.operands, *self.results])
        require_same_shape(self.results)
        if not self.input_real.type.element.is_float:
            raise Invalid("needs floats")
        for operand in self.operands:
            if any(size != DYNAMIC and size & (size - 1) for size in operand.type.shape[1:]):
                raise Invalid(f"needs a height and a width that are powers of two, but has {operand.type}")


class FFT2D(Fourier, name="tosa.fft2d"):
    """The discrete Fourier transform of complex numbers, or its inverse without the division by the size."""

    input_imag = Operand(tensor_3d)
    inverse = BoolAttr()

    def verify(self) -> None:
        require_same_shape([*self.operands, *self.results])

    def meaning(self, real: Lanes, imag: Lanes, *, run: Evaluator) -> tuple[Lanes, Lanes]:
        import numpy as np

        if len(real.shape) != 3 or real.shape != imag.shape:
            run.undefined(f"cannot transform the shapes {real.shape} and {imag.shape}")
        signal = real.cast(f64).to_numpy() + 1j * imag.cast(f64).to_numpy()
        spectrum = np.fft.ifft2(signal, norm="forward") if self.inverse else np.fft.fft2(signal)
        return run.lanes(spectrum.real, real.type), run.lanes(spectrum.imag, real.type)


class RFFT2D(Fourier, name="tosa.rfft2d"):
    """The discrete Fourier transform of real numbers, without the half of the width that mirrors the other."""

    def verify(self) -> None:
        batch, height, width = dims(self.input_real, 3)
        require_shape(self.output_real.type, [batch, height, DYNAMIC if width == DYNAMIC else width // 2 + 1])

    def meaning(self, real: Lanes, *, run: Evaluator) -> tuple[Lanes, Lanes]:
        import numpy as np

        if len(real.shape) != 3:
            run.undefined(f"cannot transform the shape {real.shape}")
        spectrum = np.fft.rfft2(real.cast(f64).to_numpy())
        return run.lanes(spectrum.real, real.type), run.lanes(spectrum.imag, real.type)
