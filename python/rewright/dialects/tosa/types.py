"""TOSA's types and attributes, and the predicates for its operands."""

from __future__ import annotations

from collections.abc import Callable

from rewright.define import DialectAttribute, DialectType, Enum, Parameter
from rewright.dialects._quantized import is_quantized
from rewright.ir import Invalid, Type, i1, i8, i16, i32, i64, integer_type, parse_type

Predicate = Callable[[Type], bool]

NAN_MODE = Enum("tosa.nan_mode", ("PROPAGATE", "IGNORE"))
ROUNDING_MODE = Enum("tosa.rounding_mode", ("SINGLE_ROUND", "INEXACT_ROUND", "DOUBLE_ROUND"))
RESIZE_MODE = Enum("tosa.resize_mode", ("NEAREST_NEIGHBOR", "BILINEAR"))
BLOCK_SIZE = Enum("tosa.block_size", ("BLOCK_SIZE_32",))
# No op has these two. Defining them lets a file hold `#tosa.prof<...>` and `#tosa.ext<...>`.
PROFILE = Enum("tosa.prof", ("none", "pro_int", "pro_fp"))
EXTENSION = Enum(
    "tosa.ext",
    (
        *("none", "int16", "int4", "bf16", "fp8e4m3", "fp8e5m2", "fft", "variable", "controlflow"),
        *("doubleround", "inexactround", "dynamic", "mxfp", "int64", "shape"),
    ),
)


class ShapeType(DialectType, name="tosa.shape"):
    """A list of `length` sizes or offsets. It runs as elements of index."""

    length = Parameter("integer")

    def verify(self) -> None:
        if self.length < 0:
            raise Invalid("cannot have a negative length")


class MXInt8Type(DialectType, name="tosa.mxint8"):
    """An 8-bit integer that stands for 1/64 of its value."""

    @property
    def runs_as(self) -> Type:
        return i8


class Level(DialectAttribute, name="tosa.level"):
    """The limits on sizes that a target has: `none` or `"8k"`."""

    level = Parameter("attribute")


class SpecificationVersion(DialectAttribute, name="tosa.specification_version"):
    """`"1.0"` or `"1.1.draft"`."""

    version = Parameter("attribute")


class TargetEnv(DialectAttribute, name="tosa.target_env"):
    """What the target of a module supports."""

    version = Parameter("attribute")
    level = Parameter("attribute")
    profiles = Parameter("keywords")
    extensions = Parameter("keywords")
    syntax = (
        "`<` `specification_version` `=` $version `,` `level` `=` $level `,` "
        "`profiles` `=` `[` $profiles `]` `,` `extensions` `=` `[` $extensions `]` `>`"
    )


def _zero_points(name: str, *keys: str) -> type:
    """An attribute that holds zero points, as ops did before they took them as operands."""
    syntax = "`<` " + " `,` ".join(f"`{key}` `=` ${key}" for key in keys) + " `>`"
    members = {key: Parameter("integer") for key in keys}
    return type(name.title().replace("_", ""), (DialectAttribute,), {**members, "syntax": syntax}, name=f"tosa.{name}")


_zero_points("unary_quant", "input_zp", "output_zp")
_zero_points("conv_quant", "input_zp", "weight_zp")
_zero_points("matmul_quant", "a_zp", "b_zp")
_zero_points("pad_quant", "input_zp")

i48 = integer_type(48)
FP8 = (parse_type("f8E4M3FN"), parse_type("f8E5M2"))
BLOCK_SCALE = parse_type("f8E8M0FNU")
BLOCK_ELEMENTS = (*FP8, parse_type("f4E2M1FN"), parse_type("f6E2M3FN"), parse_type("f6E3M2FN"), MXInt8Type())


def integer(element: Type) -> bool:
    return element.is_signless or element.is_unsigned


def plain_number(element: Type) -> bool:
    return element.is_float or integer(element)


def any_number(element: Type) -> bool:
    return plain_number(element) or is_quantized(element) or isinstance(element, MXInt8Type)


def _floating(element: Type) -> bool:
    return element.is_float


def _one_of(*elements: Type) -> Predicate:
    def allowed(element: Type) -> bool:
        return element in elements

    return allowed


def _tensor(description: str, allowed: Predicate, rank: int | None = None, least_rank: int = 0) -> Predicate:
    def predicate(type: Type) -> bool:
        if not type.is_tensor or not allowed(type.element) or 0 in type.shape:
            return False
        return not type.is_ranked or (type.rank >= least_rank if rank is None else type.rank == rank)

    predicate.__name__ = description
    return predicate


def _single(description: str, allowed: Predicate) -> Predicate:
    def predicate(type: Type) -> bool:
        return type.is_tensor and allowed(type.element) and (not type.is_ranked or type.shape == (1,))

    predicate.__name__ = description
    return predicate


tensor = _tensor("nonempty_tensor_of_numbers", any_number)
tensor_with_axes = _tensor("nonempty_tensor_of_rank_1_or_more", any_number, least_rank=1)
tensor_1d, tensor_3d, tensor_4d, tensor_5d = (
    _tensor(f"nonempty_tensor_of_rank_{rank}", any_number, rank) for rank in (1, 3, 4, 5)
)
bool_tensor = _tensor("nonempty_tensor_of_i1", _one_of(i1))
float_tensor = _tensor("nonempty_tensor_of_floats", _floating)
wide_integer_tensor = _tensor("nonempty_tensor_of_i32_or_i64", _one_of(i32, i64))
block_data = _tensor("tensor_of_microscaling_numbers", _one_of(*BLOCK_ELEMENTS), least_rank=1)
block_scales = _tensor("tensor_of_f8E8M0FNU", _one_of(BLOCK_SCALE), least_rank=1)
single_number = _single("tensor_of_one_number", any_number)
zero_point = _single("tensor_of_one_integer_or_float", plain_number)
single_i8 = _single("tensor_of_one_i8", _one_of(i8))
single_i32 = _single("tensor_of_one_i32", _one_of(i32))


def matrix_of_indices(type: Type) -> bool:
    return tensor(type) and (not type.is_ranked or (type.rank == 2 and type.element in (i32, i64)))


def list_of_i16_or_i32(type: Type) -> bool:
    return type.is_tensor and type.rank == 1 and type.element in (i16, i32)


def list_of_i8(type: Type) -> bool:
    return type.is_tensor and type.rank == 1 and type.element == i8


def tosa_shape(type: Type) -> bool:
    return isinstance(type, ShapeType)
