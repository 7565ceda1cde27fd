"""Quantized types are read, checked and printed as MLIR does."""

import pytest

from rewright.define import DialectType, Parameter
from rewright.dialects import quant
from rewright.ir import DefinitionError, Error, f16, f32, parse_type
from support.commands import opt
from support.tools import run_tool

SPELLINGS = [
    ("uniform<si8<-128:127> : f32,0.5:0>", "uniform<i8:f32, 5.000000e-01>"),
    ("uniform<i8<-0x7F:127>:f32, 0x3FF0000000000000:-3>", "uniform<i8<-127:127>:f32, 1.000000e+00:-3>"),
    ("uniform<ui8:f64:1, {0.123456789, 2.:3}>", "uniform<u8:f64:1, {0.123456789,2.000000e+00:3}>"),
    ("uniform<i4:f16:{1:2,0:1},{{0.1},{2.0:3}}>", "uniform<i4:f16:{1:2, 0:1}, {{9.997550e-02}, {2.000000e+00:3}}>"),
    ("any<ui3<0:7>>", "any<u3>"),
    ("any<i8<-8:7> : bf16>", "any<i8<-8:7>:bf16>"),
    ("calibrated<f32<-0.998 : 1.0E+1>>", "calibrated<f32<-0.998:1.000000e+01>>"),
]
PROGRAM = "".join(f"func.func private @f{n}(tensor<2x!quant.{pair[0]}>)\n" for n, pair in enumerate(SPELLINGS))


@pytest.mark.parametrize(("given", "normal"), SPELLINGS)
def test_two_spellings_are_one_type(given, normal):
    type = parse_type(f"!quant.{given}")
    assert str(type) == f"!quant.{normal}"
    assert type == parse_type(f"!quant.{normal}") == parse_type(f"!quant<{given}>")


def test_the_command_prints_what_mlir_prints():
    assert opt(text=PROGRAM).stdout == run_tool("mlir-opt-22", PROGRAM)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("uniform", "expected '<'"),
        ("uniform<>", "storage type"),
        ("uniform<i33:f32, 1.0>", "storage type"),
        ("uniform<i8<3:3>:f32, 1.0>", "rising limits"),
        ("uniform<u8<-1:3>:f32, 1.0>", "rising limits"),
        ("uniform<i8:i32, 1.0>", "float type"),
        ("uniform<i8:f32, 1>", "a float"),
        ("uniform<i8:f32, 1.0e>", "a float"),
        ("uniform<i8:f32, 0.0>", "above 0"),
        ("uniform<i8:f16, 1.0e9>", "f16 can hold"),
        ("uniform<i8:f32, 1.0:x>", "an integer"),
        ("uniform<i8:f32, 1.0, 2.0>", "needs '>'"),
        ("uniform<i8:f32:-1, {1.0}>", "axis -1"),
        ("uniform<i8:f32:0, 1.0>", "needs '{'"),
        ("uniform<i8:f32:0, {}>", "a float"),
        ("uniform<i8:f32:{0:0}, {1.0}>", "blocks of 0"),
        ("uniform<i8:f32:{0:1}, {{1.0}, {1.0, 2.0}}>", "one shape"),
        ("calibrated<f32<1.0:1.0>>", "rising range"),
    ],
)
def test_a_bad_type_is_refused(text, problem):
    message = opt(text=f"func.func private @f(!quant.{text})", status=1).stderr
    assert message.startswith("<stdin>:1:") and problem in message


def test_parameters():
    type = parse_type("!quant.uniform<u8<1:255>:f32:1, {0.5:128, 0.25}>")
    assert isinstance(type, quant.UniformType) and type == quant.UniformType("ui8<1:255>:f32:1,{0.5:128,0.25:0}")
    assert (type.storage_width, type.limits, type.expressed) == (8, (1, 255), f32)
    assert (type.axis, type.blocks, type.scales, type.zero_points) == (1, None, (0.5, 0.25), (128, 0))
    assert quant.CalibratedType("f16<-1.0:2.0>").range == (-1, 2)
    assert (quant.AnyType("i4:f16").expressed, quant.AnyType("i4").expressed) == (f16, None)
    with pytest.raises(Error, match="storage type"):
        quant.AnyType("f32")


def test_a_text_parameter_needs_its_hook():
    with pytest.raises(DefinitionError, match="needs `normalize`"):

        class Loose(DialectType, name="loose.text"):
            text = Parameter("text")
