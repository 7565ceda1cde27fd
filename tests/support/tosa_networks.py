"""Layers as torch-mlir exports them, and seeded random networks of those. `tosa_graphs` has the simpler ones."""

import math

import numpy as np

from support.tosa_graphs import TO_NCHW, TO_NHWC, Builder, Grower, sizes


def assert_close(got, want):
    """Integers must be equal, and floats may differ by their rounding."""
    for ours, theirs in zip(got, want, strict=True):
        if theirs.dtype.kind == "f":
            tolerance = 3e-2 if theirs.dtype == np.float16 else 1e-4
            peak = np.abs(theirs[np.isfinite(theirs)]).max(initial=1)
            np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance * peak)
        else:
            np.testing.assert_array_equal(ours, theirs)


class Layers(Builder):
    def cast(self, x, element):
        return x if x.element == element else self.op("cast", [x], element=element)

    def with_number(self, name, x, number):
        return self.binary(name, x, self.const(np.full([1] * len(x.shape), number), x.element))

    def matmul(self, a, b):
        return self.op("matmul", [a, b, *[self.const([0], a.element)] * 2], (*a.shape[:2], b.shape[2]))

    def dense(self, x, width):
        """Along the last axis."""
        flat = self.reshape(x, (1, x.shape[0] and math.prod(x.shape[:-1]), x.shape[-1]))
        y = self.matmul(flat, self.weights((1, x.shape[-1], width), x.element, 1 / math.sqrt(x.shape[-1])))
        return self.reshape(self.binary("add", y, self.per_axis(y, 2)), (*x.shape[:-1], width))

    def mean(self, x):
        return self.with_number("mul", self.reduce("sum", x, len(x.shape) - 1), 1 / x.shape[-1])

    def layer_norm(self, x, wide="f64"):
        widened, last = self.cast(x, wide), len(x.shape) - 1
        centred = self.binary("sub", widened, self.mean(widened))
        variance = self.cast(self.mean(self.binary("mul", centred, centred)), x.element)
        scale = self.op("rsqrt", [self.with_number("add", variance, 0.1)])
        y = self.binary("mul", self.binary("sub", x, self.mean(x)), scale)
        return self.binary("add", self.binary("mul", y, self.per_axis(y, last)), self.per_axis(y, last))

    def softmax(self, x):
        last = len(x.shape) - 1
        powers = self.op("exp", [self.binary("sub", x, self.reduce("max", x, last))])
        return self.binary("mul", powers, self.op("reciprocal", [self.reduce("sum", powers, last)]))

    def attention(self, x, mask=None):
        """A block with its norm first, on batch x position x channel."""
        normed, width = self.layer_norm(x), x.shape[2]
        query, key, value = (self.dense(normed, width) for _ in range(3))
        scores = self.with_number("mul", self.matmul(query, self.transpose(key, (0, 2, 1))), 1 / math.sqrt(width))
        weights = self.softmax(self.binary("add", scores, mask) if mask else scores)
        return self.binary("add", x, self.dense(self.matmul(weights, value), width))

    def cut(self, x, axis, first, count):
        shape = [count if i == axis else size for i, size in enumerate(x.shape)]
        return self.op("slice", [x, [first * (i == axis) for i in range(len(shape))], shape], shape)

    def join_along(self, axis, *parts):
        shape = [sum(p.shape[i] for p in parts) if i == axis else size for i, size in enumerate(parts[0].shape)]
        return self.op("concat", parts, shape, attributes=f"axis = {axis} : i32")

    def grouped_conv(self, x, channels):
        """Two groups on NHWC, whose weights are slices of one constant."""
        half, zero = x.shape[3] // 2, self.const([0], x.element)
        weights = self.weights((2 * channels, 1, 1, half), x.element, 1 / math.sqrt(half))
        window = f"pad = {sizes([0] * 4)}, stride = {sizes([1, 1])}, dilation = {sizes([1, 1])}, acc_type = f32"
        groups = [[self.cut(x, 3, i * half, half), self.cut(weights, 0, i * channels, channels)] for i in range(2)]
        shape = (*x.shape[:3], channels)
        return self.join_along(3, *(self.op("conv2d", [*g, zero, zero, zero], shape, None, window) for g in groups))

    def transposed_conv(self, x, channels):
        """Keeps the size of an NHWC image, by cutting off what padding would."""
        weights, zero = self.weights((channels, 2, 2, x.shape[3]), x.element, 0.3), self.const([0], x.element)
        shape = (x.shape[0], x.shape[1] + 1, x.shape[2] + 1, channels)
        window = f"out_pad = {sizes([0] * 4)}, stride = {sizes([1, 1])}, acc_type = f32"
        y = self.op(
            "transpose_conv2d", [x, weights, self.weights([channels], x.element), zero, zero], shape, None, window
        )
        return self.cut(self.cut(y, 1, 1, x.shape[1]), 2, 0, x.shape[2])

    def wide_batch_norm(self, x, axis):
        return self.cast(self.batch_norm(self.cast(x, "f32"), axis), x.element)


class _Network(Layers, Grower):
    """Its regions take what they use as arguments, as `--tosa-validate` wants."""

    def __init__(self, seed, regions, wide):
        super().__init__(seed, regions)
        self.wide, self.depth = wide, 0
        self.layers += [self.attend, self.layer_norm, self.group, self.upsample, self.scaled_dense] * 2
        self.layers += [self.softmax, self.quantize, self.skip]

    def attend(self, x):
        rows = self.reshape(x, (x.shape[0], x.shape[1] * x.shape[2], x.shape[3]))
        return self.reshape(self.attention(rows), x.shape)

    def layer_norm(self, x):
        return super().layer_norm(x, self.wide)

    def group(self, x):
        if x.shape[1] % 2:
            return x
        return self.wide_batch_norm(self.transpose(self.grouped_conv(self.transpose(x, TO_NHWC), 2), TO_NCHW), 1)

    def upsample(self, x):
        return self.wide_batch_norm(self.transpose(self.transposed_conv(self.transpose(x, TO_NHWC), 3), TO_NCHW), 1)

    def scaled_dense(self, x):
        scaled = self.binary("mul", x, self.per_axis(x, self.random.choice([2, 3, 3])))
        return self.wide_batch_norm(self.dense(scaled, self.random.choice([2, 3])), self.random.choice([1, 3, 3]))

    def quantize(self, x):
        """Integers that no rounding can change."""
        steps = self.cast(self.clamp(self.op("abs", [x]), 0, 0.25), "i32")
        return self.binary("add", x, self.cast(self.with_number("maximum", steps, 1), x.element))

    def skip(self, x):
        y = self.clamp(self.transpose(x, TO_NCHW), -1, 1)
        self.values.append(self.join_along(1, y, self.argument(y.shape, y.element)) if not self.depth else y)
        return self.transpose(y, TO_NHWC)

    def body(self, x):
        outer, self.values = self.values, []
        self.depth += 1
        result = super().body(x)
        self.depth -= 1
        self.values = outer
        return result

    def branch(self, x):
        total = x
        for axis in range(4):
            total = self.reduce("max", total, axis)
        flag = self.op("greater", [self.reshape(total, ()), self.const(-100, x.element)], element="i1")
        result, inner = x._replace(name=self.fresh()), x._replace(name=self.fresh())
        signature = f"{flag.type} ({x.type}) -> {x.type}"
        self.lines.append(f"{result.name} = tosa.cond_if {flag.name} ({inner.name} = {x.name}) : {signature} {{")
        for closing in ("} else {", "}"):
            self.lines.append(f"^entry({inner.name}: {x.type}):")
            self.lines += [f"tosa.yield {self.body(inner).name} : {x.type}", closing]
        return result


def random_network(seed, layers=8, *, element="f32", regions=0, dynamic=False, wide="f64"):
    """A graph of floats, with attention, norms that are computed in `wide`, and more kinds of convolution."""
    network = _Network(seed, regions, wide)
    choose = network.random.choice
    shape = (None if dynamic else choose([1, 2]), choose([2, 4]), choose([1, 3]), choose([2, 4]))
    network.values += [network.argument(shape, element)]
    network.grow(layers)
    return network.finish(network.values[-1], choose(network.values[1:]))
