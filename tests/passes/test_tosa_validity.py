"""What `mlir-opt --tosa-validate` accepts, it accepts after each pass on networks."""

from functools import cache

import pytest

import rewright
from rewright import ir
from support.commands import ROOT
from support.tools import run_tool
from support.tosa_graphs import random_graph
from support.tosa_networks import Layers, assert_close, random_network

# At the level 8k, MLIR 22 refuses to pad an image.
FLOATS = "level=none profiles=pro_fp extensions=controlflow"
INTEGERS = "level=none profiles=pro_int,pro_fp extensions=controlflow,doubleround,int16"
PIPELINES = [
    "tosa-simplify",
    "tosa-simplify{demote-f64}",
    "tosa-infer-shapes",
    "tosa-multi-reduce-to-linalg",
    "tosa-node-fusion",
    "tosa-to-dataflow",
    "tosa-to-dataflow,hls-dissolve-nodes",
    "tosa-to-dataflow,hls-outline-nodes",
    "tosa-node-fusion,hls-outline-nodes",
]


def validate(texts, target, pipeline=""):
    modules = [ir.parse(text) for text in texts]
    for module in modules:
        rewright.optimize(module, pipeline)
    text = "\n// -----\n".join(ir.to_text(module, generic=True) for module in modules)
    flags = f"--tosa-attach-target={target}", "--tosa-validate=strict-op-spec-alignment"
    run_tool("mlir-opt-22", text, "--split-input-file", "--allow-unregistered-dialect", *flags)


def accumulated_in_48_bits():
    """One transpose before the rescale would replace two, but no profile has one of i48."""
    b = Layers()
    zero = b.const([0], "i16")
    product = b.op("matmul", [b.argument((1, 3, 2), "i16"), b.argument((1, 2, 4), "i16"), zero, zero], (1, 3, 4), "i48")
    b.lines.append('%zero = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>')
    operands = [product, b.const([9], "i16"), b.const([9], "i8"), zero._replace(name="%zero", element="i48"), zero]
    flags = "scale32 = false, rounding_mode = SINGLE_ROUND, per_channel = false"
    y = b.op("rescale", operands, None, "i16", f"{flags}, input_unsigned = false, output_unsigned = false")
    return b.finish(*(b.transpose(b.clamp(y, 0, bound), (0, 2, 1)) for bound in (1, 2))).text


@cache
def programs(target):
    if target == FLOATS:
        b = Layers()
        # One transpose of the result would replace two, but this profile has none of integers.
        narrowed = b.cast(b.binary("add", *(b.transpose(b.argument((2, 3)), (1, 0)) for _ in range(2))), "i8")
        texts = [random_graph(seed, element=["f32", "f16"][seed % 2]).text for seed in range(8)]
        texts += [b.finish(narrowed).text]
    else:
        texts = [random_network(seed, regions=seed % 3, wide="f32").text for seed in range(16)]
        texts += [accumulated_in_48_bits(), (ROOT / "tests/data/models/tflite_int8.mlir").read_text()]
    validate(texts, target)
    return texts


@pytest.mark.parametrize("pipeline", PIPELINES)
@pytest.mark.parametrize("target", [FLOATS, INTEGERS])
def test_valid_programs_stay_valid(pipeline, target):
    validate(programs(target), target, pipeline)


def test_exported_transformers_become_valid():
    b = Layers()
    mask = b.op(
        "select",
        [b.cast(b.argument((1, 1, 3), "i64"), "i1"), b.const([[[0]]], "f32"), b.const([[[-9]]], "f32")],
        (1, 1, 3),
        "f32",
    )
    masked = b.finish(b.attention(b.argument((1, 3, 4)), mask))
    validate([(ROOT / "examples/encoder.mlir").read_text()], FLOATS, "tosa-simplify{demote-f64}")
    validate([masked.text], "specification_version=1.1.draft profiles=pro_int,pro_fp extensions=int64", PIPELINES[1])
    module = ir.parse(masked.text)
    rewright.optimize(module, PIPELINES[1])
    inputs = [[[[0, -(2**40), 1]]], masked.inputs[1]]
    assert_close(rewright.run(module, *inputs), rewright.run(masked.text, *inputs))
