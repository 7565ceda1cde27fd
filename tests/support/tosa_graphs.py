"""Seeded random TOSA graphs, in the style of exported networks.

`random_graph(seed)` has diamonds, values with several users, and layout changes around each convolution.
Its options add regions and a dynamic batch. Floats stay small and finite, so results compare with a tolerance.
"""

import math
import random
from typing import NamedTuple

import numpy as np

TO_NHWC, TO_NCHW = (0, 2, 3, 1), (0, 3, 1, 2)
DTYPES = {f"f{bits}": f"float{bits}" for bits in (16, 32, 64)} | {f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)}
BATCH = 2
"""The size of a dynamic dimension at run time."""


class Tensor(NamedTuple):
    name: str
    shape: tuple  # None is a dynamic size
    element: str

    @property
    def type(self):
        return "tensor<" + "x".join([*(str(size or "?") for size in self.shape), self.element]) + ">"


class Graph(NamedTuple):
    text: str
    """One function, `@main`."""
    inputs: list
    """An array for each of its arguments."""


def work(module):
    """The short names of the TOSA ops other than constants, in the order of the text."""
    names = [op.name for op in module.walk()]
    return [name.removeprefix("tosa.") for name in names if name.startswith("tosa.") and "const" not in name]


def sizes(values):
    return f"array<i64: {', '.join(map(str, values))}>"


class Builder:
    """Writes the ops of one function. Each method returns the `Tensor` that it makes."""

    def __init__(self, seed=0):
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.lines, self.arguments, self.count = [], [], 0

    def fresh(self):
        self.count += 1
        return f"%v{self.count}"

    def sample(self, shape, element):
        shape = [size or BATCH for size in shape]
        values = self.numbers.uniform(-1, 1, shape) if element[0] == "f" else self.numbers.integers(-9, 10, shape)
        return np.asarray(values).astype(DTYPES[element])

    def argument(self, shape, element="f32"):
        self.arguments.append(Tensor(self.fresh(), tuple(shape), element))
        return self.arguments[-1]

    def finish(self, *results):
        arguments = ", ".join(f"{value.name}: {value.type}" for value in self.arguments)
        names, types = ", ".join(value.name for value in results), ", ".join(value.type for value in results)
        lines = [f"func.func @main({arguments}) -> ({types}) {{", *self.lines, f"return {names} : {types}", "}\n"]
        return Graph("\n".join(lines), [self.sample(value.shape, value.element) for value in self.arguments])

    def op(self, name, operands, shape=None, element=None, attributes=""):
        """By default the result is like the first operand. A list among the operands is a constant shape."""
        first = operands[0]
        result = Tensor(self.fresh(), tuple(first.shape if shape is None else shape), element or first.element)
        names, types = zip(*(self.shape(v) if isinstance(v, list) else (v.name, v.type) for v in operands))
        signature = f"({', '.join(types)}) -> {result.type}"
        self.lines.append(f"{result.name} = tosa.{name} {', '.join(names)} {{{attributes}}} : {signature}")
        return result

    def shape(self, values):
        name, type = self.fresh(), f"!tosa.shape<{len(values)}>"
        literal = f"dense<{[-1 if v is None else v for v in values] or ''}> : tensor<{len(values)}xindex>"
        self.lines.append(f"{name} = tosa.const_shape {{values = {literal}}} : () -> {type}")
        return name, type

    def const(self, values, element):
        array = np.asarray(values).astype(DTYPES[element])
        result = Tensor(self.fresh(), array.shape, element)
        literal = f'dense<"0x{array.tobytes().hex()}"> : {result.type}'
        self.lines.append(f'{result.name} = "tosa.const"() <{{values = {literal}}}> : () -> {result.type}')
        return result

    def weights(self, shape, element, scale=1):
        return self.const(self.sample(shape, element) * (scale if element[0] == "f" else 1), element)

    def binary(self, name, a, b):
        shape = [y if x == 1 else x for x, y in zip(a.shape, b.shape)]
        return self.op(name, [a, b, self.const([0], "i8")] if name == "mul" else [a, b], shape)

    def transpose(self, x, perms):
        shape = [x.shape[axis] for axis in perms]
        return self.op("transpose", [x], shape, attributes=f"perms = array<i32: {', '.join(map(str, perms))}>")

    def reshape(self, x, shape):
        return self.op("reshape", [x, list(shape)], shape)

    def reduce(self, name, x, axis, attributes=""):
        shape = [*x.shape[:axis], 1, *x.shape[axis + 1 :]]
        return self.op(f"reduce_{name}", [x], shape, attributes=f"axis = {axis} : i32{attributes}")

    def clamp(self, x, least, greatest):
        number = float if x.element[0] == "f" else int
        bounds = f"min_val = {number(least)} : {x.element}, max_val = {number(greatest)} : {x.element}"
        return self.op("clamp", [x], attributes=bounds)

    def rescale(self, x, element, shift):
        operands = [x, self.const([3 << 29], "i32"), self.const([shift], "i8")]
        operands += [self.const([0], x.element), self.const([0], element)]
        flags = "per_channel = false, input_unsigned = false, output_unsigned = false"
        return self.op("rescale", operands, None, element, f"scale32 = true, rounding_mode = DOUBLE_ROUND, {flags}")

    def accumulate(self, name, x, operands, shape, attributes=""):
        """A sum of products. Integers go through i8, as in a quantized model."""
        if x.element[0] == "f":
            return self.op(name, [x, *operands, *[self.const([0], x.element)] * 2], shape, None, attributes)
        narrow = x if x.element == "i8" else self.rescale(x, "i8", 31)
        zero_points = [self.const([self.random.randint(-3, 3)], "i8"), self.const([0], "i8")]
        return self.rescale(self.op(name, [narrow, *operands, *zero_points], shape, "i32", attributes), x.element, 35)

    def conv(self, x, channels, kernel=1, depthwise=False):
        """Keeps the size of an NHWC image. For a depthwise one, `channels` is the multiplier."""
        stored, summed = (x.element, x.element) if x.element[0] == "f" else ("i8", "i32")
        scale = 1 / kernel if depthwise else 1 / (kernel * math.sqrt(x.shape[3]))
        if depthwise:
            weights = self.weights((kernel, kernel, x.shape[3], channels), stored, scale)
            channels *= x.shape[3]
        else:
            weights = self.transpose(self.weights((channels, x.shape[3], kernel, kernel), stored, scale), TO_NHWC)
        operands = [weights, self.weights([channels], summed)]
        accumulator = "f32" if x.element[0] == "f" else "i32"
        attributes = f"acc_type = {accumulator}, pad = {sizes([kernel // 2] * 4)}, "
        attributes += f"stride = {sizes([1, 1])}, dilation = {sizes([1, 1])}"
        name = "depthwise_conv2d" if depthwise else "conv2d"
        return self.accumulate(name, x, operands, (*x.shape[:3], channels), attributes)

    def per_axis(self, x, axis):
        """A constant that varies along one axis, made of a list as exporters make it."""
        size = x.shape[axis] or 1
        return self.reshape(self.weights([size], x.element), [size if i == axis else 1 for i in range(len(x.shape))])

    def batch_norm(self, x, axis=1):
        for name in ("sub", "mul", "mul", "add"):
            x = self.binary(name, x, self.per_axis(x, axis))
        return x

    def relu6(self, x):
        for name, bound in (("maximum", 0), ("minimum", 6)):
            x = self.binary(name, x, self.const(np.full([1] * len(x.shape), bound), x.element))
        return x


class Grower(Builder):
    """Grows a graph of tensors of rank 4 whose batch is axis 0, one random layer at a time."""

    def __init__(self, seed, regions):
        super().__init__(seed)
        self.values, self.depth_left = [], int(regions)
        self.layers = [self.convolution] * 3 + [self.join] * 3 + [self.activation] * 2
        self.layers += [self.pool, self.linear, self.normalize, self.statistic, self.permute, self.window, self.widen]
        self.layers += [self.regroup, self.choose]

    def grow(self, steps):
        layers = self.layers + [self.branch, self.loop] * bool(self.depth_left)
        for _ in range(steps):
            source = self.values[-1] if self.random.random() < 0.7 else self.random.choice(self.values)
            self.values.append(self.random.choice(layers)(source))

    def like(self, x):
        """Some value so far that broadcasts to the shape of `x`."""
        fitting = [v for v in self.values if all(a in (1, b) for a, b in zip(v.shape, x.shape))]
        return self.random.choice([v for v in fitting if v != x] or [x])

    def convolution(self, x):
        depthwise = self.random.random() < 0.3 and x.shape[1] <= 4
        channels = self.random.choice([1, 2] if depthwise else [x.shape[1], x.shape[1], 3, 4])
        y = self.conv(self.transpose(x, TO_NHWC), channels, self.random.choice([1, 3]), depthwise)
        y = self.transpose(y, TO_NCHW)
        return self.batch_norm(y) if self.random.random() < 0.6 else y

    def pool(self, x):
        image = self.transpose(x, TO_NHWC)
        window = f"kernel = {sizes([2, 2])}, stride = {sizes([1, 1])}, pad = {sizes([1, 0, 0, 1])}"
        if self.random.random() < 0.5:
            return self.transpose(self.op("max_pool2d", [image], attributes=window), TO_NCHW)
        zero, accumulator = self.const([0], x.element), "f32" if x.element[0] == "f" else "i32"
        pooled = self.op("avg_pool2d", [image, zero, zero], attributes=f"{window}, acc_type = {accumulator}")
        return self.transpose(pooled, TO_NCHW)

    def linear(self, x):
        width = x.shape[3]
        rows = x.shape[0] and math.prod(x.shape[:3])
        weights = self.weights((1, width, width), x.element if x.element[0] == "f" else "i8", 1 / math.sqrt(width))
        flat = self.reshape(x, (1, rows, width))
        y = self.reshape(self.accumulate("matmul", flat, [weights], flat.shape), (rows, width))
        return self.reshape(self.binary("add", y, self.per_axis(y, 1)), x.shape)

    def join(self, x):
        name = self.random.choice(["add", "add", "sub", "mul", "maximum", "minimum"])
        other = self.clamp(self.like(x), -1, 1) if name == "mul" else self.like(x)
        return self.binary(name, *self.random.sample([x, other], 2))

    def activation(self, x):
        kind = self.random.choice(["relu6", "clamp", "abs", *(["tanh", "sigmoid"] if x.element[0] == "f" else [])])
        return self.relu6(x) if kind == "relu6" else self.clamp(x, -1, 2) if kind == "clamp" else self.op(kind, [x])

    def normalize(self, x):
        return self.batch_norm(x, self.random.randrange(1, 4))

    def statistic(self, x):
        name, y = self.random.choice(["sum", "max", "min"]), x
        for axis in self.random.sample([1, 2, 3], self.random.randint(1, 2)):
            y = self.reduce(name, y, axis)
        return y if self.random.random() < 0.3 else self.binary("sub", x, self.clamp(y, -3, 3))

    def permute(self, x):
        return self.transpose(x, (0, *self.random.sample([1, 2, 3], 3)))

    def regroup(self, x):
        return self.reshape(x, (x.shape[0], *self.random.sample(x.shape[1:], 3)))

    def window(self, x):
        axis = self.random.randrange(1, 4)
        padding = [int(i // 2 == axis) for i in range(8)]
        shape = [size + 2 if i == axis else size for i, size in enumerate(x.shape)]
        padded = self.op("pad", [x, padding, self.const([self.random.randrange(2)], x.element)], shape)
        start = [self.random.randrange(3) if i == axis else 0 for i in range(4)]
        return self.op(
            "reverse", [self.op("slice", [padded, start, list(x.shape)], x.shape)], attributes=f"axis = {axis} : i32"
        )

    def widen(self, x):
        axis = self.random.randrange(1, 4)
        if x.shape[axis] > 4:
            return x
        shape = [size * 2 if i == axis else size for i, size in enumerate(x.shape)]
        if self.random.random() < 0.3:
            return self.op("tile", [x, [1 + (i == axis) for i in range(4)]], shape)
        return self.op("concat", [x, self.activation(x)], shape, attributes=f"axis = {axis} : i32")

    def choose(self, x):
        other = self.like(x)
        return self.op("select", [self.op("greater", [x, other], element="i1"), other, x], x.shape, x.element)

    def body(self, x):
        """Ops in a region, which see the values around it, and give a tensor like `x`."""
        outer, self.values = self.values, [*self.values, x]
        self.depth_left -= 1
        self.grow(3)
        result = self.binary("add", x, self.like(x))
        self.depth_left += 1
        self.values = outer
        return result

    def branch(self, x):
        flag = self.op("greater", [self.argument([], "i32"), self.const(0, "i32")], element="i1")
        result = x._replace(name=self.fresh())
        self.lines.append(f"{result.name} = tosa.cond_if {flag.name} : {flag.type} -> {x.type} {{")
        for closing in ("} else {", "}"):
            self.lines += [f"tosa.yield {self.body(x).name} : {x.type}", closing]
        return result

    def loop(self, x):
        zero = self.const(0, "i32")
        name, counter, state = self.fresh(), zero._replace(name=self.fresh()), x._replace(name=self.fresh())
        types = f"{zero.type}, {x.type}"
        initial = f"{counter.name} = {zero.name}, {state.name} = {x.name}"
        self.lines.append(f"{name}:2 = tosa.while_loop ({initial}) : ({types}) -> ({types}) {{")
        more = self.op("greater", [self.const(2, "i32"), counter], element="i1")
        self.lines += [f"tosa.yield {more.name} : {more.type}", "} do {"]
        self.lines.append(f"^body({counter.name}: {counter.type}, {state.name}: {state.type}):")
        following = self.binary("add", counter, self.const(1, "i32")), self.body(state)
        self.lines += [f"tosa.yield {following[0].name}, {following[1].name} : {types}", "}"]
        return x._replace(name=f"{name}#1")


def random_graph(seed, layers=10, *, element="f32", regions=False, dynamic=False):
    """A graph of f16, f32, i8, i16 or i32. Branches and loops nest `regions` deep; `dynamic` is for the batch."""
    grower = Grower(seed, regions)
    choose = grower.random.choice
    shape = (None if dynamic else choose([1, 2]), choose([2, 3, 4]), choose([1, 3, 4]), choose([1, 2, 4]))
    grower.values += [grower.argument(shape, element), grower.argument(shape, element)]
    grower.grow(layers)
    return grower.finish(grower.values[-1], *grower.random.sample(grower.values[2:-1], min(2, max(layers - 1, 0))))
