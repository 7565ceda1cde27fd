"""TOSA's newer and older spellings, and its verifier."""

import random
import re
from pathlib import Path

import pytest

from rewright import ir
from rewright.dialects import tosa
from support.samples import disagreements

SAMPLE = (Path(__file__).parents[1] / "data/dialects/tosa.mlir").read_text()


def with_clauses(line):
    """A line of MLIR 22's text as later versions print it."""

    def clause(match):
        name, value = match[1], re.sub(r"array<i\d+: (.*)>", r"[\1]", match[2])
        return f"{name}<{value}> " if value.isupper() else f"{name}({value.removesuffix(' : i32')}) "

    line = re.sub(r'"tosa.const"\(\) <(\{.*\})>', r"tosa.const \1", line)
    found = re.search(r"\{(.*?)\} (?=: \()", line)
    if not found or "note" in line:
        return line
    return line.replace(found[0], re.sub(r"(\w+) = (.*?)(?:, (?=\w+ =)|$)", clause, found[1]))


def one_op(name, types, result, attributes=""):
    types = [t if t[0] == "!" else f"tensor<{t}>" for t in types.split()]
    arguments = ", ".join(f"%a{i}: {t}" for i, t in enumerate(types))
    operands = ", ".join(f"%a{i}" for i in range(len(types)))
    head = f"{name}({operands})" if name[0] == '"' else f"{name} {operands}"
    return (
        f"func.func @f({arguments}) {{\n%r = {head} {attributes} : ({', '.join(types)}) -> tensor<{result}>\nreturn\n}}"
    )


def test_the_sample_has_every_op():
    kinds = {getattr(tosa, name) for name in tosa.__all__}
    defined = {
        kind for kind in kinds if isinstance(kind, type) and issubclass(kind, ir.Op) and not kind.__subclasses__()
    }
    assert defined == {type(op) for op in ir.parse(SAMPLE).walk(tosa.TosaOp)}


def test_every_op_is_read_with_clauses():
    newer = "\n".join(map(with_clauses, SAMPLE.splitlines()))
    assert "rounding_mode<DOUBLE_ROUND> scale32(true)" in newer and "tosa.const values(" in newer
    written = ir.to_text(ir.parse(newer))
    assert "scale32(true) rounding_mode<DOUBLE_ROUND> per_channel(" in written and "values(dense<" in written
    for text in (newer, written):
        assert ir.to_text(ir.parse(text), generic=True) == ir.to_text(ir.parse(SAMPLE), generic=True)


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        (one_op("tosa.reduce_prod", "2xf32", "1xf32", "{axis = 0 : i32}"), "tosa.reduce_product %arg0 {axis = 0"),
        (one_op('"tosa.reduce_prod"', "2xf32", "1xf32", "{axis = 0 : i32}"), "tosa.reduce_product %arg0 {axis = 0"),
        (one_op("tosa.int_div", "2xi32 2xi32", "2xi32"), "tosa.intdiv"),
        (one_op("tosa.cast", "2xi8", "2xi32", "input_unsigned(false) {tag}"), "tosa.cast %arg0 {tag} :"),
    ],
)
def test_other_spellings(text, printed):
    assert printed in ir.to_text(ir.parse(text))


def test_an_unsigned_cast_is_not_misread():
    with pytest.raises(ir.Error, match="MLIR 22 has no"):
        ir.parse(one_op("tosa.cast", "2xi8", "2xi32", "input_unsigned(true)"))


WINDOW = "pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>"


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize(
    "old",
    [
        ("const", "", "2xf32", "{value = dense<1.0> : tensor<2xf32>}"),
        ("mul", "2xi32 2xi32", "2xi32", "{shift = 0 : i8}"),
        ("reshape", "2xf32", "1x2xf32", "{new_shape = array<i64: 1, 2>}"),
        ("transpose", "2x3xf32 2xi32", "3x2xf32", ""),
        ("clamp", "2xf32", "2xf32", "{min_fp = 0.0 : f32, max_fp = 1.0 : f32, min_int = 0, max_int = 1}"),
        ("conv2d", "1x1x1x1xf32 1x1x1x1xf32 1xf32", "1x1x1x1xf32", f"{{{WINDOW}, dilation = array<i64: 1, 1>}}"),
        ("matmul", "1x2x2xf32 1x2x2xf32", "1x2x2xf32", ""),
        ("pad", "2xf32 1x2xi32 f32", "4xf32", ""),
        ("fully_connected", "1x2xf32 2x2xf32 2xf32", "1x2xf32", ""),
    ],
)
def test_old_tosa_is_named_as_such(old, quote):
    with pytest.raises(ir.Error, match=r"(?s):2:\d+: error: .*before version 1\.0"):
        ir.parse(one_op(f"{quote}tosa.{old[0]}{quote}", *old[1:]))


QUANTIZED = "!quant.uniform<i8:f32,0.5>"
CONV = f"{{{WINDOW}, dilation = array<i64: 1, 1>, acc_type = f32}}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (one_op("tosa.add", "2xf32 3xf32", "3xf32"), "cannot broadcast 2 and 3"),
        (one_op("tosa.add", "2xf32 1x2xf32", "1x2xf32"), "the rank"),
        (one_op("tosa.add", f"2x{QUANTIZED} 2xi8", "2xi8"), "one element type"),
        (one_op("tosa.abs", "0xf32", "0xf32"), "nonempty"),
        (one_op("tosa.negate", f"2x{QUANTIZED} 1xi16 1xi8", f"2x{QUANTIZED}"), "zero point"),
        (one_op("tosa.reduce_sum", "2xf32", "1xf32", "{axis = 1 : i32}"), "axis 1"),
        (one_op("tosa.transpose", "2x2xf32", "2x2xf32", "{perms = array<i32: 1, 1>}"), "each axis once"),
        (one_op("tosa.clamp", "2xi8", "2xi8", "{min_val = 3 : i8, max_val = -3 : i8}"), "above max_val"),
        (one_op("tosa.reshape", "2xf32 !tosa.shape<1>", "2xf32"), "shape ops"),
        (one_op("tosa.conv2d", "1x4x4x1xf32 1x2x2x1xf32 1xf32 1xf32 1xf32", "1x4x3x1xf32", CONV), "3 and 4"),
        ("func.func @f() {\n%r = tosa.variable_read @v : tensor<1xf32>\nreturn }", "no 'tosa.variable'"),
    ],
)
def test_invalid_ops_are_refused(text, message):
    with pytest.raises(ir.Error, match=message) as refusal:
        ir.parse(text)
    assert "before version" not in str(refusal.value)


def test_verdicts_agree_with_mlir_on_mutants():
    rng, mutants = random.Random(0), []
    functions = re.findall(r"(?ms)^  func\.func @(?!control).*?^  \}", SAMPLE)
    for _ in range(300):
        function = rng.choice(functions)
        old = rng.choice(re.findall(r"tensor<[\dx]+[if]\d+>|array<[^>]*>|axis = \d", function))
        number = rng.choice([*re.finditer(r"(?<![\dif])\d+|(?<=x)[if]\d+", old)])
        choices = (
            ["i8", "i32", "f16", "f32"] if number[0][0] in "if" else ["1", "2", "3", "?" if "tensor" in old else "0"]
        )
        mutants.append(function.replace(old, old[: number.start()] + rng.choice(choices) + old[number.end() :]))
    assert disagreements([f"{mutant}\n" for mutant in mutants]) == ([], [])
