"""Every function and method of `rewright.ir`, on arguments that it may not expect. A panic is no `Exception`."""

import contextlib
import inspect
import math
import random

import numpy as np

import rewright
from rewright import ir

PROGRAM = "func.func @f(%x: i32) -> i32 {\n%y = arith.muli %x, %x : i32\nreturn %y : i32\n}"
TYPES = "i0 i1 i128 index f8E5M2 f80 none complex<f32> tuple<> tensor<*xi8> tensor<0xi1> tensor<2xi32> tensor<?xf32>"
MORE_TYPES = "vector<[2]xf16> vector<i3> memref<2xf64> tensor<9223372036854775807x4xi8> tensor<2xcomplex<f32>> !a.b"
ATTRIBUTES = [
    "dense<[1, 2]> : tensor<2xi32>",
    "dense<1> : tensor<9223372036854775807x4xi8>",
    'dense<"a"> : tensor<2x!a.b>',
    "dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>",
    "dense_resource<absent> : tensor<2xi32>",
    "sparse<[[0]], [1]> : tensor<2xi32>",
    "array<f32: 1.0>",
    "affine_map<(i)[n] -> (i mod n)>",
    "affine_set<(i) : (i >= 0)>",
    "strided<[1]>",
    "loc(unknown)",
    "@a::@b",
    '"\\FF"',
    "{a}",
]
NUMBERS = [0, 1, -1, 64, 2**31, 2**63 - 1, -(2**63), 2**200, 0.5, math.nan, True]
OTHERS = [None, "", "x", "\0", "\udc80", b"x", {"": 1}, {1: 2}, np.zeros(2, np.int32), np.array(["a"]), object(), len]
FUNCTIONS = [getattr(ir, name) for name in ir.__all__ if name[0].islower() and name != "parse_file"]


def misuse(seed):
    draw = random.Random(seed)
    module = rewright.parse(PROGRAM)
    function, product, _ = module.walk()
    types = [ir.parse_type(text) for text in f"{TYPES} {MORE_TYPES}".split()]
    attributes = [*map(ir.parse_attribute, ATTRIBUTES), ir.affine_dim(0), ir.affine_dim(7) * 3, ir.affine_constant(0)]
    handles = [module, function, product, product.result, product.block, function.body]

    def argument():
        group = draw.choice([types, types, attributes, handles, NUMBERS, NUMBERS, OTHERS])
        return draw.choices(group, k=draw.randrange(3)) if draw.random() < 0.3 else draw.choice(group)

    for _ in range(500):
        receiver = draw.choice(draw.choice([types, attributes, handles]))
        with contextlib.suppress(Exception):
            name = draw.choice([name for name in dir(receiver) if name[0] != "_" or name in ("__mod__", "__mul__")])
            result = getattr(receiver, name) if draw.random() < 0.5 else draw.choice(FUNCTIONS)
            if callable(result):
                parameters = inspect.signature(result).parameters.values()
                result = result(*[argument() for one in parameters if one.kind != one.KEYWORD_ONLY])
            if not isinstance(result, np.ndarray):
                repr(result)
    return module


def test_odd_arguments_are_refused_or_harmless():
    for seed in range(20):
        assert "module" in str(misuse(seed))
