"""The vector dialect: its verdicts beside mlir-opt's, its meanings beside LLVM's, and its rules."""

import math
import random

import numpy as np
import pytest

import rewright
from rewright.semantics import UndefinedBehaviour, compare, run
from support.refining import optimized
from support.samples import assert_agrees_with_llvm, assert_leaves, disagreements, functions, mutants, rule_cases
from support.tools import run_tool

FUNCTIONS = functions("vector.mlir")
RULES = rule_cases("vector.mlir")

OLDER_OPS = """
func.func @f(%v: vector<6xi8>, %i: i2, %z: vector<i8>) -> (i8, vector<6xi8>, vector<6xi8>, vector<i8>) {
  %0 = vector.extractelement %v[%i : i2] : vector<6xi8>
  %1 = vector.extractelement %z[] : vector<i8>
  %2 = vector.insertelement %1, %v[%i : i2] : vector<6xi8>
  %3 = vector.flat_transpose %v {columns = 3 : i32, rows = 2 : i32} : vector<6xi8> -> vector<6xi8>
  %4 = vector.insertelement %0, %z[] : vector<i8>
  return %0, %2, %3, %4 : i8, vector<6xi8>, vector<6xi8>, vector<i8>
}
"""


def function(arguments, results, body):
    return f"func.func @f({arguments}) -> ({results}) {{\n{body} : {results}\n}}"


@pytest.mark.parametrize("name", FUNCTIONS)
def test_meanings_agree_with_llvm(name):
    assert_agrees_with_llvm(FUNCTIONS[name])
    compare(FUNCTIONS[name], optimized(FUNCTIONS[name]), trials=4)


def test_verdicts_agree_with_mlir():
    refused, accepted = disagreements(mutants(["vector.mlir", "vector_special.mlir"], 600))
    assert not refused
    assert len(accepted) <= 3, accepted


@pytest.mark.parametrize("name", RULES)
def test_rules(name):
    run_tool("mlir-opt-22", assert_leaves(RULES[name]))


def test_older_ops_are_printed_as_they_came():
    assert str(rewright.parse(OLDER_OPS)).strip() == run_tool("mlir-opt-19", OLDER_OPS).strip()


def test_older_ops_read_unsigned_positions_and_columns():
    results = [array.tolist() for array in run(OLDER_OPS, np.arange(6), -1, 9)]
    assert results == [3, [0, 1, 2, 9, 4, 5], [0, 2, 4, 1, 3, 5], 3]


@pytest.mark.parametrize("splat", ["vector.splat %x : vector<2xf32>", '"vector.splat"(%x) : (f32) -> vector<2xf32>'])
def test_splat_is_a_broadcast(splat):
    module = rewright.parse(function("%x: f32", "vector<2xf32>", f"%0 = {splat}\nreturn %0"))
    assert "vector.broadcast %arg0 : f32 to vector<2xf32>" in str(module)


@pytest.mark.parametrize(
    ("inclusive", "totals"), [("true", [[1, 3, 6], [4, 9, 15]]), ("false", [[7, 8, 10], [8, 12, 17]])]
)
def test_scan(inclusive, totals):
    types = "vector<2x3xi8>, vector<2xi8>"
    body = (
        f"%0:2 = vector.scan <add>, %m, %v {{inclusive = {inclusive}, reduction_dim = 1}} : {types}\nreturn %0#0, %0#1"
    )
    running, last = run(function("%m: vector<2x3xi8>, %v: vector<2xi8>", types, body), [[1, 2, 3], [4, 5, 6]], [7, 8])
    assert (running.tolist(), last.tolist()) == (totals, [row[-1] for row in totals])


def test_bad_positions_give_poison_and_bad_addresses_are_undefined():
    body = """%0 = vector.extract %v[%i] : i8 from vector<2xi8>
              %1 = vector.shuffle %v, %v [3, -1] : vector<2xi8>, vector<2xi8>
              return %0, %1"""
    results = run(function("%v: vector<2xi8>, %i: index", "i8, vector<2xi8>", body), [5, 6], 2)
    assert [array.tolist() for array in results] == [None, [6, None]]
    load = "%0 = vector.load %m[%i] : memref<4xi8>, vector<2xi8>\nreturn %0"
    with pytest.raises(UndefinedBehaviour):
        run(function("%m: memref<4xi8>, %i: index", "vector<2xi8>", load), np.arange(4), 3)


def test_a_mask_reaches_the_op_inside_it():
    read = "vector.transfer_read %t[%i, %i], %x {permutation_map = affine_map<(r, c) -> (c, r)>}"
    maps = ", ".join(f"affine_map<(k, m) -> ({loops})>" for loops in ("k, m", "k, m", "m"))
    matrix, mask = "vector<2x3xi8>", "vector<2x3xi1>"
    body = f"""
      %all = vector.transfer_read %t[%i, %i], %x : tensor<2x3xi8>, {matrix}
      %0 = vector.mask %on, %others {{ {read} : tensor<2x3xi8>, vector<3x2xi8> }} : {mask} -> vector<3x2xi8>
      %1 = vector.mask %on {{ vector.multi_reduction <mul>, %all, %x [0, 1] : {matrix} to i8 }} : {mask} -> i8
      %2 = vector.mask %on {{
        vector.contract {{indexing_maps = [{maps}], iterator_types = ["reduction", "parallel"]}} %all, %all, %v
          : {matrix}, {matrix} into vector<3xi8>
      }} : {mask} -> vector<3xi8>
      return %0, %1, %2"""
    arguments = f"%t: tensor<2x3xi8>, %i: index, %x: i8, %on: {mask}, %others: vector<3x2xi8>, %v: vector<3xi8>"
    text = function(arguments, "vector<3x2xi8>, i8, vector<3xi8>", body)
    on = np.array([[1, 1, 0], [0, 1, 0]], bool)
    results = run(text, [[1, 2, 3], [4, 5, 6]], 0, 3, on, np.full((3, 2), -1), [10, 20, 30])
    assert [array.tolist() for array in results] == [[[1, -1], [2, 5], [-1, -1]], 30, [11, 49, 30]]


@pytest.mark.parametrize(("kind", "reads", "writes"), [("tensor", 1, 0), ("memref", 2, 1)])
def test_only_transfers_on_buffers_have_effects(kind, reads, writes):
    body = f"""%0 = vector.transfer_read %b[%i], %x : {kind}<8xi8>, vector<4xi8>
               vector.transfer_write %v, %b[%i] : vector<4xi8>, {kind}<8xi8>
               %1 = vector.transfer_read %b[%i], %x : {kind}<8xi8>, vector<4xi8>
               return %0, %1"""
    text = optimized(
        function(f"%b: {kind}<8xi8>, %i: index, %x: i8, %v: vector<4xi8>", "vector<4xi8>, vector<4xi8>", body)
    )
    assert (text.count("transfer_read"), text.count("transfer_write")) == (reads, writes)


def test_huge_and_scalable_splats_stay_splats():
    body = """%c = arith.constant 1.5 : f32
              %0 = vector.broadcast %c : f32 to vector<100000x[100000]xf32>
              %1 = vector.transpose %0, [1, 0] : vector<100000x[100000]xf32> to vector<[100000]x100000xf32>
              %2 = vector.extract %1[7] : vector<100000xf32> from vector<[100000]x100000xf32>
              return %2"""
    assert "vector." not in optimized(function("", "vector<100000xf32>", body))


class Movements:
    """A random function that only moves lanes. A shape of None is a scalar."""

    def __init__(self, seed):
        self.rng, self.lines = random.Random(seed), []
        self.values = [("%x", None), ("%v", (2, 1, 3)), ("%w", (4,)), ("%z", ())]
        arguments = ", ".join(f"{name}: {self.type(shape)}" for name, shape in self.values)
        self.lines.append("%one = arith.constant 1 : index")
        self.emit("arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : RESULT", (3, 2))
        while len(self.values) < 16:
            self.step(*self.rng.choice(self.values[-3:] if self.rng.random() < 0.7 else self.values))
        names, shapes = zip(*self.values[5:])
        self.lines.append(f"return {', '.join(names)}")
        self.text = function(arguments, ", ".join(map(self.type, shapes)), "\n".join(self.lines))

    def type(self, shape):
        return "i8" if shape is None else f"vector<{''.join(f'{size}x' for size in shape)}i8>"

    def emit(self, text, shape):
        self.values.append((f"%{len(self.values)}", None if shape is None else tuple(shape)))
        self.lines.append(f"{self.values[-1][0]} = {text.replace('RESULT', self.type(shape))}")

    def step(self, name, shape):
        rng, source = self.rng, self.type(shape)
        kind = "broadcast" if shape is None else rng.choice(["broadcast", "cast", "transpose", "part", "part", "slice"])
        if kind == "broadcast" and len(shape or ()) < 4:
            stretched = [rng.randint(1, 3) if size == 1 else size for size in (1,) * rng.randint(0, 1) + (shape or ())]
            self.emit(f"vector.broadcast {name} : {source} to RESULT", stretched)
        elif kind == "cast":
            sizes = rng.choice([[math.prod(shape)], [*shape[:3], math.prod(shape[3:])], [s for s in shape if s > 1]])
            self.emit(f"vector.shape_cast {name} : {source} to RESULT", rng.sample(sizes, len(sizes)))
        elif kind == "transpose":
            order = rng.sample(range(len(shape)), len(shape))
            self.emit(f"vector.transpose {name}, {order} : {source} to RESULT", [shape[axis] for axis in order])
        elif kind == "part":
            self.part(name, shape)
        elif kind == "slice" and shape:
            self.slice(name, shape)

    def part(self, name, shape):
        count = self.rng.randint(0, len(shape))
        position = ", ".join(self.rng.choice(["0", *["1", "%one"] * (size > 1)]) for size in shape[:count])
        part = shape[count:] or None
        fitting = [other for other, other_shape in self.values if other_shape == part]
        if fitting and self.rng.random() < 0.5:
            self.emit(
                f"vector.insert {self.rng.choice(fitting)}, {name}[{position}] : {self.type(part)} into RESULT", shape
            )
        else:
            self.emit(f"vector.extract {name}[{position}] : RESULT from {self.type(shape)}", part)

    def slice(self, name, shape):
        rng, source = self.rng, self.type(shape)
        sizes = [rng.randint(1, size) for size in shape[: rng.randint(1, len(shape))]]
        offsets = [rng.randint(0, whole - size) for whole, size in zip(shape, sizes)]
        window = f"offsets = {offsets}, sizes = {sizes}, strides = {[1] * len(sizes)}"
        self.emit(
            f"vector.extract_strided_slice {name} {{{window}}} : {source} to RESULT", [*sizes, *shape[len(sizes) :]]
        )
        part, sizes = self.values[-1]
        if rng.random() < 0.4:
            window = f"offsets = {[rng.randint(0, a - b) for a, b in zip(shape, sizes)]}, strides = {[1] * len(shape)}"
            self.emit(
                f"vector.insert_strided_slice {part}, {name} {{{window}}} : {self.type(sizes)} into RESULT", shape
            )
        elif sizes[1:] == shape[1:]:
            rows = rng.choices(range(shape[0] + sizes[0]), k=rng.randint(1, 3))
            self.emit(f"vector.shuffle {name}, {part} {rows} : {source}, {self.type(sizes)}", [len(rows), *shape[1:]])


def test_random_movements_keep_every_lane():
    outputs = []
    for seed in range(300):
        text = Movements(seed).text
        outputs.append(optimized(text))
        arguments = 10, np.arange(11, 17).reshape(2, 1, 3), np.arange(17, 21), 21
        assert [a.tolist() for a in run(outputs[-1], *arguments)] == [a.tolist() for a in run(text, *arguments)], text
    run_tool("mlir-opt-22", "\n// -----\n".join(outputs), "--split-input-file")


@pytest.mark.parametrize("kind", ["maximumf", "minimumf"])
@pytest.mark.parametrize("type", ["f16", "f8E4M3FN", "f8E4M3FNUZ", "f8E4M3B11FNUZ", "f8E5M2FNUZ", "f4E2M1FN"])
def test_a_masked_lane_counts_for_nothing_in_floats_without_infinity(type, kind):
    body = f"""%v = arith.constant dense<[2.0, 4.0, 1.0]> : vector<3x{type}>
               %on = arith.constant dense<[true, false, false]> : vector<3xi1>
               %0 = vector.mask %on {{ vector.reduction <{kind}>, %v : vector<3x{type}> into {type} }}
                 : vector<3xi1> -> {type}
               return %0"""
    assert float(run(function("", type, body))[0]) == 2
