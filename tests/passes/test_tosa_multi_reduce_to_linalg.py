"""`tosa-multi-reduce-to-linalg`, judged by what its output computes."""

import random

import numpy as np
import pytest

import rewright
from rewright.semantics import run
from support.tools import compiled, run_tool

PASS = "tosa-multi-reduce-to-linalg"
FLOATS, INTEGERS = ["f16", "bf16", "f32", "f64", "f8E4M3FN", "f8E5M2"], ["i8", "i16", "i32", "i48", "i64", "i1"]
NUMERIC = ["sum", "product", "min", "max"]


def lowered(text, options=""):
    module = rewright.parse(text)
    remarks = rewright.optimize(module, PASS + options)
    return str(module), remarks


class Chains:
    """Reductions and reshapes of one tensor. A dimension is its size, and whether the type hides that."""

    def __init__(self, element, dimensions):
        self.element, self.lines, self.results = element, [], []
        self.source = self.value = "%x", dimensions

    def type(self, dimensions):
        return f"tensor<{''.join('?x' if hidden else f'{size}x' for size, hidden in dimensions)}{self.element}>"

    def emit(self, text, dimensions):
        self.value = f"%v{len(self.lines)}", dimensions
        self.lines.append(f"{self.value[0]} = {text} -> {self.type(dimensions)}")
        return self

    def reduce(self, kind, axis, mode=""):
        name, before = self.value
        after = [*before[:axis], (1, False), *before[axis + 1 :]]
        options = f"axis = {axis} : i32" + (f", nan_mode = {mode}" if mode else "")
        return self.emit(f"tosa.reduce_{kind} {name} {{{options}}} : ({self.type(before)})", after)

    def reshape(self, after):
        (name, before), shape = self.value, f"%s{len(self.lines)}"
        sizes, type = [-1 if hidden else size for size, hidden in after], f"!tosa.shape<{len(after)}>"
        self.lines.append(
            f"{shape} = tosa.const_shape {{values = dense<{sizes}> : tensor<{len(after)}xindex>}} : () -> {type}"
        )
        return self.emit(f"tosa.reshape {name}, {shape} : ({self.type(before)}, {type})", after)

    def export(self):
        self.results.append(self.value)
        return self

    def text(self, in_region=False):
        names, types = ", ".join(name for name, _ in self.results), ", ".join(self.type(d) for _, d in self.results)
        body = "\n".join(self.lines)
        if in_region:
            body = (
                f"%r:{len(self.results)} = scf.execute_region -> ({types}) {{\n{body}\nscf.yield {names} : {types}\n}}"
            )
            names = ", ".join(f"%r#{position}" for position in range(len(self.results)))
        return f"func.func @f(%x: {self.type(self.source[1])}) -> ({types}) {{\n{body}\nreturn {names} : {types}\n}}\n"


def static(*sizes):
    return [(size, False) for size in sizes]


def random_chains(rng, element, dynamic):
    chains = Chains(element, [(rng.randint(1, 3), dynamic and rng.random() < 0.4) for _ in range(rng.randint(1, 4))])
    kinds = NUMERIC + ["all", "any"] * 2 * (element == "i1")
    kind, mode = rng.choice(kinds), rng.choice(["", "IGNORE"])
    for _ in range(rng.randint(1, 5)):
        kind = rng.choice(kinds) if rng.random() < 0.15 else kind
        mode = rng.choice(["PROPAGATE", "IGNORE"]) if rng.random() < 0.2 else mode
        chains.reduce(kind, rng.randrange(len(chains.value[1])), mode if kind in ("min", "max") else "")
        if rng.random() < 0.2:
            chains.export()
        while rng.random() < 0.35 and sum(hidden for _, hidden in chains.value[1]) <= 1:
            after = [dimension for dimension in chains.value[1] if dimension != (1, False)]
            for _ in range(rng.randint(not after, 2)):
                after.insert(rng.randint(0, len(after)), (1, False))
            chains.reshape(after[::-1] if rng.random() < 0.2 else after)
    return chains.export()


def draw(chains, seed):
    """Floats are such that no sum or product rounds, whatever its order."""
    rng, shape = np.random.default_rng(seed), [size for size, _ in chains.source[1]]
    if chains.element == "i1":
        return rng.random(shape) < rng.choice([0.1, 0.9])
    if chains.element in INTEGERS:
        half = 1 << int(chains.element[1:]) - 1
        return rng.choice([-half, -3, -1, 1, 5, half - 1], shape)
    special = [np.nan] if chains.element == "f8E4M3FN" else [np.nan, np.inf, -np.inf]
    numbers = rng.choice([-1.0, 0.0, 1.0] if seed % 2 else [-1.0, 1.0], shape)
    return np.where(rng.random(shape) < rng.choice([0, 0.1, 1]), rng.choice(special, shape), numbers)


@pytest.mark.parametrize("element", FLOATS + INTEGERS)
def test_random_chains(element):
    outputs = []
    for seed in range(24):
        rng = random.Random(f"{element} {seed}")
        chains = random_chains(rng, element, dynamic=seed % 2)
        text = chains.text(in_region=seed % 3 == 0)
        output, remarks = lowered(text, "{wide-accumulator}" if seed % 5 == 0 else "")
        assert "tosa.reduce" not in output and not remarks, text
        assert lowered(output)[0] == output
        for trial in range(3):
            x = draw(chains, 3 * seed + trial)
            for got, want in zip(run(output, x), run(text, x), strict=True):
                assert not np.ma.is_masked(got)
                if element in FLOATS:
                    got, want = got.astype(float), want.astype(float)
                np.testing.assert_array_equal(got, want, err_msg=text, strict=True)
        outputs.append(output)
    run_tool("mlir-opt-22", "\n// -----\n".join(outputs), "--split-input-file")


@pytest.mark.parametrize(
    ("kind", "mode", "reference"),
    [("sum", "", np.sum), ("product", "", np.prod), ("max", "", np.max), ("min", "IGNORE", np.fmin.reduce)],
)
def test_machine_code_agrees_with_numpy(kind, mode, reference):
    chains = Chains("f32", static(2, 3, 4, 5)).reduce(kind, 3, mode).reshape(static(2, 3, 1, 4)).reduce(kind, 0, mode)
    output, _ = lowered(chains.export().text())
    assert output.count("linalg.generic") == 1 and "tosa." not in output
    x = np.random.default_rng(0).standard_normal((2, 3, 4, 5))
    x[:, 0, 0], x[:, 1, 1], x[:, 2, 2], x[0, 2, 3, 1] = np.nan, -np.inf, np.inf, np.nan
    np.testing.assert_allclose(compiled(output)(x)[0], reference(x, axis=(0, 3)).reshape(1, 3, 1, 4), rtol=1e-4)


@pytest.mark.parametrize(
    ("build", "count"),
    [
        (lambda c: c.reduce("sum", 0).reduce("sum", 2).reduce("sum", 1), 1),
        (lambda c: c.reduce("sum", 0).export().reduce("sum", 2), 2),
        (lambda c: c.reduce("sum", 0).reduce("max", 2), 2),
        (lambda c: c.reduce("max", 0).reduce("max", 2, "IGNORE"), 2),
        (lambda c: c.reduce("max", 0).reshape(static(3, 4)).reshape(static(3, 1, 4)).reduce("max", 2), 1),
        (lambda c: c.reduce("max", 0).reshape(static(4, 3)).reduce("max", 1), 2),
        (lambda c: c.reduce("max", 0).reshape(static(3, 4)).export().reduce("max", 1), 2),
    ],
)
def test_what_merges(build, count):
    assert lowered(build(Chains("f32", static(2, 3, 4))).export().text())[0].count("linalg.generic") == count


@pytest.mark.parametrize(
    ("axes", "groups"), [((0, 2), "[[0, 1], [2, 3]]"), ((1, 3), "[[0], [1, 2, 3]]"), (range(4), "[]")]
)
def test_groups_of_unit_dimensions(axes, groups):
    chains = Chains("i32", static(2, 3, 4, 5))
    for axis in axes:
        chains.reduce("sum", axis)
    assert f" {groups} output_shape" in lowered(chains.export().text())[0]


@pytest.mark.parametrize(
    ("element", "options", "values", "total"),
    [
        ("f16", "", [2048, 1, 1, 1, 1], 2052),
        ("bf16", "", [256, 1, 1], 258),
        ("f32", "{wide-accumulator}", [2**24, 1, 1], 2**24 + 2),
    ],
)
def test_accumulators(element, options, values, total):
    output, _ = lowered(Chains(element, static(len(values))).reduce("sum", 0).export().text(), options)
    assert run(output, np.array(values, float))[0].tolist() == [total]


@pytest.mark.parametrize("result", ["tensor<*xf32>", "tensor<?x?xf32>", "tensor<2x1xf32>"])
def test_result_types_that_say_more_or_less(result):
    text = f"""func.func @f(%x: tensor<?x3xf32>) -> {result} {{
      %0 = tosa.reduce_sum %x {{axis = 1 : i32}} : (tensor<?x3xf32>) -> {result}
      return %0 : {result}
    }}"""
    output, _ = lowered(text)
    assert "tosa." not in run_tool("mlir-opt-22", output)
    assert run(output, np.ones((2, 3)))[0].tolist() == [[3], [3]]


@pytest.mark.parametrize(("type", "reason"), [("tensor<*xf32>", "no rank"), ("tensor<1xui8>", "operation on ui8")])
def test_what_is_left_gets_a_remark(type, reason):
    text = f"""func.func @f(%x: {type}) -> {type} {{
      %0 = tosa.reduce_max %x {{axis = 0 : i32}} : ({type}) -> {type}
      return %0 : {type}
    }}"""
    output, remarks = lowered(text)
    assert output == str(rewright.parse(text))
    assert [reason in str(remark) for remark in remarks] == [True]


def test_a_long_chain_is_one_loop():
    chains = Chains("i32", static(2, 3))
    for link in range(5000):
        chains.reduce("sum", 0).reshape(static(1, 3) if link % 2 else static(1, 3, 1))
    assert lowered(chains.export().text())[0].count("linalg.generic") == 1
