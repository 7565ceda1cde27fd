"""Canonicalization of rotations: the same results from no more rotations."""

import random

import numpy as np
import pytest

import rewright
from rewright.dialects.tensor_ext import Rotate
from rewright.semantics import compare, run


def function(body, type="tensor<12xi32>", results=None, shift="index"):
    """The body returns its results, and writes `rot %t, 3` for a rotation by a constant or by `%k`."""
    lines = []
    for line in body.split(";"):
        name, _, rotation = line.strip().partition(" = rot ")
        if rotation:
            source, amount = rotation.split(", ")
            if amount != "%k":
                lines.append(f"{name}_by = arith.constant {amount} : {shift}")
                amount = f"{name}_by"
            line = f"{name} = tensor_ext.rotate {source}, {amount} : $T, {shift}"
        lines.append(line)
    results = results or "$T"
    head = f"func.func @main(%x: $T, %y: $T, %k: {shift}, %i: index, %c: i1) -> ({results}) {{"
    return "\n".join([head, *lines, f" : {results}\n}}"]).replace("$T", type)


def shifts_left(text):
    module = rewright.parse(text)
    rewright.optimize(module, "canonicalize,cse")
    compare(text, str(module), trials=12)
    return [op.shift.splat for op in module.walk(Rotate)]


@pytest.mark.parametrize("shift", [-25, -12, -1, 0, 5, 12, 13])
def test_meaning(shift):
    x = np.arange(24).reshape(2, 12)
    [rotated] = run(function("%r = rot %x, %k; return %r", "tensor<2x12xi32>", shift="i8"), x, x, shift, 0, False)
    np.testing.assert_array_equal(rotated, np.roll(x, -shift, axis=1))


@pytest.mark.parametrize(
    ("length", "shift", "first", "second", "left"),
    [
        (12, "index", 0, 12, []),
        (12, "index", -1, 0, [11]),
        (12, "i32", 7, 8, [3]),
        (12, "i1", 1, 1, [10]),
        (300, "i8", 100, 100, [200]),
        (12, "i128", 2**100, 1, [5]),
        (12, "i64", 2**63 - 1, 2**63 - 1, [2]),
        (1, "index", "%k", 3, []),
        (12, "index", "%k", 15, [None, 3]),
        ("?", "i8", 100, 100, [200]),
        ("?", "index", 3, -3, []),
        ("?", "index", 2**63 - 1, 2, [2**63 - 1, 2]),
    ],
)
def test_two_rotations(length, shift, first, second, left):
    body = f"%a = rot %x, {first}; %r = rot %a, {second}; return %r"
    assert shifts_left(function(body, f"tensor<{length}xi32>", shift=shift)) == left


@pytest.mark.parametrize("length", [8, 12, "?"])
@pytest.mark.parametrize("shift", ["i1", "i8", "index", "i128"])
@pytest.mark.parametrize("amount", ["%k", "-1"])
def test_extraction(length, shift, amount):
    body = f"%a = rot %x, {amount}; %r = tensor.extract %a[%i, %i] : $T; return %r"
    assert shifts_left(function(body, f"tensor<4x{length}xi32>", "i32", shift)) == []


PAIR = "%a = rot %x, 3; %b = rot %y, 15;"
TABLE = f"%w = arith.constant dense<{list(range(12))}> : $T;"


@pytest.mark.parametrize(
    ("body", "left"),
    [
        (f"{PAIR} %r = arith.subi %a, %b overflow<nsw> : $T", [3]),
        (f"{PAIR} %r = arith.select %c, %a, %b : $T", [3]),
        (f"{PAIR} %m = arith.cmpi slt, %a, %b : $T; %r = arith.select %m, %a, %b : tensor<12xi1>, $T", [3]),
        (f"{PAIR} {TABLE} %p = arith.muli %a, %w : $T; %q = math.absi %b : $T; %r = arith.xori %p, %q : $T", [3]),
        (f"{PAIR} %p = arith.muli %a, %y : $T; %r = arith.addi %p, %b : $T", [3, 3]),
        (f"{PAIR} %p = arith.muli %a, %b : $T; %r = arith.addi %p, %x : $T", [3]),
        ("%a = rot %x, %k; %b = rot %y, %k; %r = arith.maxui %a, %b : $T", [None]),
        ("%a = rot %x, 1; %b = rot %y, 2; %r = arith.addi %a, %b : $T", [1, 2]),
        ("%a = rot %x, 5; %p = arith.muli %a, %a : $T; %r = rot %p, 7", []),
        (f"{TABLE} %r = rot %w, -5", []),
        (f"{TABLE} %r = rot %w, %k", [None]),
        ("%w = arith.constant dense<7> : $T; %r = rot %w, %k", []),
        ("%e = tensor.extract %x[%i] : $T; %w = tensor.splat %e : $T; %r = rot %w, %k", []),
    ],
)
def test_factoring(body, left):
    assert shifts_left(function(f"{body}; return %r")) == left


@pytest.mark.parametrize("type", ["tensor<2x6xf32>", "tensor<?xf64>"])
def test_factoring_floats(type):
    body = "%a = rot %x, 3; %b = rot %y, 3; %r = math.fma %a, %b, %a fastmath<contract> : $T; return %r"
    assert shifts_left(function(body, type)) == [3]


def test_factoring_keeps_flags():
    module = rewright.parse(function(f"{PAIR} %r = arith.addi %a, %b overflow<nuw> : $T; return %r"))
    rewright.optimize(module, "canonicalize")
    assert module.walk(Rotate)[0].tensor.op.overflow == ("nuw",)


def test_no_rotation_is_added():
    shared = f"{PAIR} %r = arith.addi %a, %b : $T; return %a, %b, %r"
    assert shifts_left(function(shared, results="$T, $T, $T")) == [3, 3]


def test_no_rotation_moves_into_a_loop():
    body = f"""{PAIR} %c1 = arith.constant 1 : index; %c4 = arith.constant 4 : index;
      %r = scf.for %j = %c1 to %c4 step %c1 iter_args(%sum = %x) -> $T {{
        %p = arith.muli %a, %b : $T
        %next = arith.addi %p, %sum : $T
        scf.yield %next : $T
      }}; return %r"""
    assert shifts_left(function(body)) == [3, 3]


@pytest.mark.parametrize("seed", range(30))
def test_random_programs(seed):
    rng, values, lines = random.Random(seed), ["%x", "%y", "%w"], [TABLE[:-1]]
    for position in range(16):
        a, b = rng.choices(values[-4:], k=2)
        op = rng.choice(["addi", "subi", "xori", "maxsi"])
        rotation = f"rot {a}, {rng.choice([1, 1, 13, -1, '%k'])}"
        lines.append(f"%v{position} = {rotation if rng.random() < 0.55 else f'arith.{op} {a}, {b} : $T'}")
        values.append(f"%v{position}")
    text = function(";".join([*lines, f"return {values[-1]}, {values[-3]}"]), results="$T, $T")
    assert len(shifts_left(text)) <= text.count("tensor_ext.rotate")


@pytest.mark.parametrize("size", ["4", "?"])
def test_reads_along_a_chain_of_rotations_stay_linear(size):
    text = f"""func.func @main(%x: tensor<{size}xi32>, %k: index) -> i32 {{
      %z = arith.constant 0 : i32
      %c0 = arith.constant 0 : index
      %r:2 = affine.for %i = 0 to 200 iter_args(%v = %x, %s = %z) -> (tensor<{size}xi32>, i32) {{
        %e = tensor.extract %v[%c0] : tensor<{size}xi32>
        %n = tensor.dim %v, %c0 : tensor<{size}xi32>
        %m = arith.index_cast %n : index to i32
        %p = arith.muli %e, %m : i32
        %t = arith.addi %s, %p : i32
        %w = tensor_ext.rotate %v, %k : tensor<{size}xi32>, index
        affine.yield %w, %t : tensor<{size}xi32>, i32
      }}
      return %r#1 : i32
    }}"""
    module = rewright.parse(text)
    rewright.optimize(module, "full-loop-unroll,canonicalize")
    once = str(module)
    rewright.optimize(module, "canonicalize")
    assert str(module) == once and len(module.walk()) < 200 * 7
    assert rewright.semantics.run(module, [1, 2, 3, 4], 1)[0] == 2000
