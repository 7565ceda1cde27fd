"""TOSA's canonical rules leave the ops that they should, and exactly the same results."""

import subprocess
import sys

import numpy as np
import pytest

import rewright
from rewright import ir
from rewright.dialects import tosa
from rewright.semantics import compare
from support.tosa_graphs import Builder, random_graph, sizes, work

IGNORE = "nan_mode = IGNORE"


def canonical(text):
    module = ir.parse(text)
    rewright.optimize(module, "canonicalize,cse")
    ir.verify(module)
    compare(ir.parse(text), module)
    return module


def with_number(name, value):
    return lambda b, x: b.binary(name, x, b.const(np.full([1] * len(x.shape), value), x.element))


def with_itself(name, element=None):
    return lambda b, x: b.op(name, [x, x], element=element)


def twice(name, attributes=""):
    return lambda b, x: b.op(name, [b.op(name, [x], attributes=attributes)], attributes=attributes)


def negate_twice(b, x):
    zero = b.const([0], x.element)
    return b.op("negate", [b.op("negate", [x, zero, zero]), zero, zero])


def casts(*elements):
    def build(b, x):
        for element in elements:
            x = b.op("cast", [x], element=element)
        return x

    return build


def clamps(*bounds):
    def build(b, x):
        for least, greatest, *mode in bounds:
            limits = [f"min_val = {least} : {x.element}", f"max_val = {greatest} : {x.element}"]
            x = b.op("clamp", [x], attributes=", ".join(limits + mode))
        return x

    return build


def negated_select(b, x):
    condition = b.op("logical_not", [b.op("cast", [x], element="i1")])
    return b.op("select", [condition, x, b.op("abs", [x])], element=x.element)


def concat(b, *parts):
    return b.op("concat", parts, (sum(part.shape[0] for part in parts), 3), attributes="axis = 0 : i32")


def padded_slice(start, size):
    return lambda b, x: b.op("slice", [b.op("pad", [x, [1] * 4, b.const([7], "f32")], (4, 5)), start, size], size)


def padded_convolution(value):
    def build(b, x):
        zero = b.const([0], "f32")
        padded = b.op(
            "pad", [b.reshape(x, (1, 2, 3, 1)), [0, 0, 1, 0, 0, 1, 0, 0], b.const([value], "f32")], (1, 3, 4, 1)
        )
        window = f"pad = {sizes([0, 1, 0, 0])}, stride = {sizes([1, 1])}, dilation = {sizes([1, 1])}, acc_type = f32"
        return b.op("conv2d", [padded, b.weights((1, 2, 2, 1), "f32"), zero, zero, zero], (1, 3, 3, 1), None, window)

    return build


def on_image(build):
    return lambda b, x: build(b, b.reshape(x, (1, 2, 3, 1)))


def known_branch(b, x):
    b.lines.append(f"""%c = tosa.const values(dense<false> : tensor<i1>) : () -> tensor<i1>
      %r = tosa.cond_if %c (%p = {x.name}) : tensor<i1> ({x.type}) -> {x.type} {{
      ^then(%p: {x.type}): %e = tosa.exp %p : ({x.type}) -> {x.type} tosa.yield %e : {x.type}
      }} else {{ ^else(%q: {x.type}): tosa.yield %q : {x.type} }}""")
    return x._replace(name="%r")


def computed_shape(b, x):
    one, (factor, _) = "!tosa.shape<1>", b.shape([2])
    b.lines.append(f"""%d = tosa.dim {x.name} axis(1) : ({x.type}) -> {one}
      %s = tosa.mul_shape %d, {factor} : ({one}, {one}) -> {one}
      %r = tosa.reshape {x.name}, %s : ({x.type}, {one}) -> tensor<6xf32>""")
    return x._replace(name="%r", shape=(6,))


UNIT_WINDOW = f"kernel = {sizes([1, 1])}, stride = {sizes([1, 1])}, pad = {sizes([0] * 4)}"
CASES = [
    ("i32", with_number("add", 0), ""),
    ("f32", with_number("add", -0.0), ""),
    ("f32", with_number("add", 0.0), "add"),
    ("f32", with_number("sub", 0.0), ""),
    ("f32", with_number("sub", -0.0), "sub"),
    ("f32", with_number("mul", 1), ""),
    ("f32", with_number("mul", 0), "mul"),
    ("i32", with_number("mul", 0), ""),
    ("i32", lambda b, x: b.op("mul", [b.const([[8]], "i32"), x, b.const([3], "i8")], x.shape), ""),
    ("i32", lambda b, x: b.op("mul", [x, b.const([[1]], "i32"), b.const([3], "i8")]), "mul"),
    ("i32", with_number("intdiv", 1), ""),
    ("i8", with_number("bitwise_and", -1), ""),
    ("i8", with_number("bitwise_and", 0), ""),
    ("i8", with_number("bitwise_xor", 0), ""),
    ("i8", with_number("logical_left_shift", 0), ""),
    ("f32", with_itself("maximum"), ""),
    ("i32", with_itself("sub"), ""),
    ("f32", with_itself("sub"), "sub"),
    ("i32", with_itself("greater_equal", "i1"), ""),
    ("f32", with_itself("equal", "i1"), "equal"),
    ("f32", with_itself("greater", "i1"), ""),
    ("i8", twice("abs"), "abs"),
    ("i8", lambda b, x: b.op("abs", [b.const([[-128]], "i8")]), ""),
    ("i8", twice("bitwise_not"), ""),
    ("f32", twice("identity"), ""),
    ("f32", twice("reverse", "axis = 1 : i32"), ""),
    ("f32", negate_twice, ""),
    ("i8", negate_twice, "negate negate"),
    ("i8", casts("i32", "i8"), ""),
    ("i8", casts("i16", "i32"), "cast"),
    ("i32", casts("i8", "i32"), "cast cast"),
    ("f16", casts("f32", "f16"), ""),
    ("f32", casts("f16", "f32"), "cast cast"),
    ("i8", clamps((-128, 127)), ""),
    ("f32", clamps(("0xFF800000", "0x7F800000")), ""),
    ("f32", clamps(("0xFF800000", "0x7F800000", IGNORE)), "clamp"),
    ("i8", clamps((-9, -5), (3, 20)), "clamp"),
    ("f32", clamps((-0.0, 9.0), (0.0, 6.0)), "clamp"),
    ("f32", clamps((-1.0, 9.0, IGNORE), (0.0, 6.0)), "clamp"),
    ("f32", clamps((-1.0, 9.0), (0.0, 6.0, IGNORE)), "clamp"),
    ("f32", clamps((1.0, 9.0), (0.0, 6.0, IGNORE)), "clamp clamp"),
    ("f32", negated_select, "cast abs select"),
    ("f32", lambda b, x: b.op("select", [b.op("cast", [x], element="i1"), x, x], element="f32"), ""),
    ("f32", lambda b, x: b.reshape(b.reshape(x, (6,)), (2, 3)), ""),
    ("f32", lambda b, x: b.reshape(b.weights((2, 3), "f32"), (6,)), ""),
    ("f32", lambda b, x: b.transpose(b.const(np.ones((2, 3)), "f32"), (1, 0)), ""),
    ("f32", lambda b, x: b.transpose(b.transpose(x, (1, 0)), (1, 0)), ""),
    ("f32", on_image(lambda b, x: b.transpose(x, (0, 3, 1, 2))), "reshape"),
    ("i32", on_image(lambda b, x: b.reduce("sum", x, 3)), "reshape"),
    ("f32", on_image(lambda b, x: b.reduce("sum", x, 3)), "reshape reduce_sum"),
    ("f32", on_image(lambda b, x: b.op("argmax", [x], (1, 2, 3), "i32", "axis = 3 : i32")), ""),
    ("f32", on_image(lambda b, x: b.op("max_pool2d", [x], attributes=UNIT_WINDOW)), "reshape"),
    (
        "f32",
        on_image(lambda b, x: b.op("resize", [x, [2, 2, 1, 1], [0, 0], [0, 0]], attributes="mode = NEAREST_NEIGHBOR")),
        "reshape",
    ),
    ("f32", lambda b, x: concat(b, concat(b, concat(b, x, x), x), concat(b, x)), "concat"),
    ("f32", lambda b, x: b.op("pad", [b.op("tile", [x, [1, 1]]), [0] * 4, b.const([1], "f32")]), ""),
    ("f32", lambda b, x: b.op("slice", [b.op("slice", [x, [0, 1], [2, 2]], (2, 2)), [1, 1], [1, 1]], (1, 1)), "slice"),
    ("f32", lambda b, x: b.op("slice", [concat(b, b.op("exp", [x]), x), [2, 0], [2, 3]], (2, 3)), ""),
    ("f32", lambda b, x: b.op("slice", [concat(b, x, x), [1, 0], [2, 3]], (2, 3)), "concat slice"),
    ("f32", padded_slice([1, 2], [2, 2]), "slice"),
    ("f32", padded_slice([0, 1], [4, 3]), "pad"),
    ("f32", padded_slice([0, 1], [2, 3]), "pad slice"),
    ("f32", padded_convolution(0), "reshape conv2d"),
    ("f32", padded_convolution(1), "reshape pad conv2d"),
    ("f32", known_branch, ""),
    ("f32", computed_shape, "reshape"),
    ("i32", lambda b, x: b.binary("mul", b.const([[3, 3]], "i32"), b.const([[5], [5]], "i32")), ""),
]


@pytest.mark.parametrize(("element", "build", "left"), CASES)
def test_rule(element, build, left):
    b = Builder()
    assert work(canonical(b.finish(build(b, b.argument((2, 3), element))).text)) == left.split()


def test_a_dynamic_size_may_be_broadcast():
    b = Builder()
    stretched = b.op("add", [b.argument((None,), "i32"), b.const([0, 0, 0], "i32")])
    assert work(canonical(b.finish(stretched).text)) == ["add"]


def test_an_op_on_a_type_without_a_meaning_stays():
    b = Builder()
    module = ir.parse(b.finish(b.op("exp", [b.const([1], "i32")])).text)
    rewright.optimize(module, "canonicalize")
    assert work(module) == ["exp"]


def test_folded_constants_are_tosa_constants():
    b = Builder()
    module = canonical(b.finish(b.binary("add", b.const([[1, 2]], "i32"), b.const([[10]], "i32"))).text)
    assert [op.values.elements for op in module.walk(tosa.Const)] == [(11, 12)]


@pytest.mark.parametrize("seed", range(12))
def test_random_graphs_keep_their_results(seed):
    canonical(random_graph(seed, element=["f32", "i8", "i32"][seed % 3], regions=seed % 2, dynamic=seed % 4 == 0).text)


def test_canonicalize_does_without_numpy():
    script = (
        "import sys, rewright; rewright.optimize(rewright.parse(sys.stdin.read())); assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], input=random_graph(0, 30).text, text=True, check=True)
