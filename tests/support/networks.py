"""Random small networks of linalg and tensor ops, on one secret input."""

import math

import numpy as np


def affine(loops, *results):
    return f"affine_map<({', '.join(f'd{i}' for i in range(loops))}) -> ({', '.join(results)})>"


class Network:
    """Each layer takes the last value, and may read an earlier one, a constant or a new argument."""

    def __init__(self, rng, element, shape, operators=("add",)):
        self.rng, self.element, self.operators, self.lines, self.arguments = rng, element, operators, [], []
        self.suffix = "f" if element[0] == "f" else "i"
        self.value, self.shape = self.argument(shape, secret=True), list(shape)
        self.earlier, self.products = [], 0

    def type(self, shape):
        return f"tensor<{''.join(f'{size}x' for size in shape)}{self.element}>"

    def let(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def argument(self, shape, secret=False):
        self.arguments.append(f"%a{len(self.arguments)}: {self.type(shape)}" + " {secret.secret}" * secret)
        return f"%a{len(self.arguments) - 1}"

    def constant(self, shape):
        if self.rng.random() < 0.15:
            numbers = np.array(self.rng.randint(-2, 2))
        else:
            numbers = np.array([self.rng.randint(-3, 3) for _ in range(math.prod(shape))]).reshape(shape)
        numbers = numbers / 4 if self.suffix == "f" else numbers
        return self.let(f"arith.constant dense<{numbers.tolist()}> : {self.type(shape)}")

    def weights(self, shape, may_be_secret=True):
        choice = self.rng.random()
        if choice < 0.1 and may_be_secret and self.products < 2:
            self.products += 1
            return self.argument(shape, secret=True)
        return self.argument(shape) if choice < 0.3 else self.constant(shape)

    def empty(self, shape):
        return self.let(f"tensor.empty() : {self.type(shape)}")

    def step(self, text, shape):
        self.earlier.append((self.value, self.shape))
        self.value, self.shape = self.let(text), list(shape)

    def structured(self, name, operands, shape, initial=None, attributes=""):
        values, shapes = zip(*operands)
        initial = initial or self.weights(shape, may_be_secret=False)
        inputs = f"ins({', '.join(values)} : {', '.join(map(self.type, shapes))})"
        self.step(
            f"linalg.{name} {attributes} {inputs} outs({initial} : {self.type(shape)}) -> {self.type(shape)}", shape
        )

    def reshape(self, shape):
        count = math.prod(shape)
        if len(self.shape) != 1:
            groups = [list(range(len(self.shape)))]
            self.step(
                f"tensor.collapse_shape {self.value} {groups} : {self.type(self.shape)} into {self.type([count])}",
                [count],
            )
        if len(shape) > 1:
            groups, types = [list(range(len(shape)))], f"{self.type([count])} into {self.type(shape)}"
            self.step(f"tensor.expand_shape {self.value} {groups} output_shape {list(shape)} : {types}", shape)

    def dense(self):
        self.reshape([count := math.prod(self.shape)])
        rows = self.rng.randint(1, 12)
        self.structured("matvec", [(self.weights([rows, count]), [rows, count]), (self.value, self.shape)], [rows])

    def matmul(self):
        inner = self.shape[-1]
        self.reshape([outer := math.prod(self.shape) // inner, inner])
        other = self.rng.randint(1, 6)
        if self.rng.random() < 0.5:
            operands, shape = [(self.value, self.shape), (self.weights([inner, other]), [inner, other])], [outer, other]
        else:
            operands, shape = [(self.weights([other, outer]), [other, outer]), (self.value, self.shape)], [other, inner]
        self.structured("matmul", operands, shape)

    def window(self):
        """The value as an image, and a size, a stride and the sizes of the result of a window that slides over it."""
        *_, height, width = [1, *self.shape]
        self.reshape([1, math.prod(self.shape) // height // width, height, width])
        size = [self.rng.randint(1, min(3, extent)) for extent in (height, width)]
        stride = self.rng.randint(1, 2)
        attributes = f"{{dilations = dense<1> : vector<2xi64>, strides = dense<{stride}> : vector<2xi64>}}"
        return size, attributes, [(extent - each) // stride + 1 for extent, each in zip((height, width), size)]

    def convolution(self):
        size, attributes, out = self.window()
        kernel = [self.rng.randint(1, 3), self.shape[1], *size]
        operands = [(self.value, self.shape), (self.weights(kernel), kernel)]
        self.structured("conv_2d_nchw_fchw", operands, [1, kernel[0], *out], attributes=attributes)

    def pooling(self):
        size, attributes, out = self.window()
        name = "pooling_nchw_max" if len(self.operators) > 1 and self.rng.random() < 0.5 else "pooling_nchw_sum"
        operands = [(self.value, self.shape), (self.empty(size), size)]
        self.structured(name, operands, [*self.shape[:2], *out], attributes=attributes)

    def operator(self):
        name = self.rng.choice(self.operators)
        return (
            f"arith.{'maximumf' if self.suffix == 'f' else 'maxsi'}" if name == "max" else f"arith.{name}{self.suffix}"
        )

    def by_dimension(self, name, shape, initial, tail):
        types = f"ins({self.value} : {self.type(self.shape)}) outs({initial} : {self.type(shape)})"
        self.step(f"linalg.{name} {types} {tail}", shape)

    def reduce(self):
        if len(self.shape) > 1:
            axes = sorted(self.rng.sample(range(len(self.shape)), self.rng.randint(1, len(self.shape) - 1)))
            shape = [size for axis, size in enumerate(self.shape) if axis not in axes]
            self.by_dimension(f"reduce {{ {self.operator()} }}", shape, self.constant(shape), f"dimensions = {axes}")

    def transpose(self):
        order = self.rng.sample(range(len(self.shape)), len(self.shape))
        shape = [self.shape[axis] for axis in order]
        self.by_dimension("transpose", shape, self.empty(shape), f"permutation = {order}")

    def broadcast(self):
        axis = self.rng.randint(0, len(self.shape))
        shape = [*self.shape[:axis], self.rng.randint(2, 4), *self.shape[axis:]]
        if math.prod(shape) < 200:
            self.by_dimension("broadcast", shape, self.empty(shape), f"dimensions = [{axis}]")

    def pad(self):
        low, high = ([self.rng.randint(0, 1) * (size > 1) for size in self.shape] for _ in range(2))
        shape, filler = list(map(sum, zip(low, self.shape, high))), self.rng.choice([0, 0, 1])
        number = self.let(f"arith.constant {float(filler) if self.suffix == 'f' else filler} : {self.element}")
        indices = ", ".join(f"%i{len(self.lines)}_{axis}: index" for axis in range(len(shape)))
        body = f"{{ ^bb0({indices}): tensor.yield {number} : {self.element} }}"
        types = f"{self.type(self.shape)} to {self.type(shape)}"
        self.step(f"tensor.pad {self.value} low{low} high{high} {body} : {types}", shape)

    def slice(self):
        offsets = [self.rng.randrange((size + 1) // 2) for size in self.shape]
        strides = [self.rng.randint(1, 2) for _ in self.shape]
        sizes = [-((offset - size) // stride) for size, offset, stride in zip(self.shape, offsets, strides)]
        types = f"{self.type(self.shape)} to {self.type(sizes)}"
        self.step(f"tensor.extract_slice {self.value}{offsets} {sizes} {strides} : {types}", sizes)

    def concat(self):
        other, shape = self.rng.choice([self.value, self.weights(self.shape)]), [2 * self.shape[0], *self.shape[1:]]
        types = f"({self.type(self.shape)}, {self.type(self.shape)}) -> {self.type(shape)}"
        self.step(f"tensor.concat dim(0) {self.value}, {other} : {types}", shape)

    def elementwise(self):
        others = [value for value, shape in self.earlier if shape == self.shape] or [self.weights(self.shape)]
        name = self.rng.choice([self.operator(), f"arith.sub{self.suffix}", f"arith.mul{self.suffix}"])
        self.step(f"{name} {self.value}, {self.rng.choice(others)} : {self.type(self.shape)}", self.shape)

    def square(self):
        if self.products < 2:
            self.products += 1
            self.structured(
                "square" if self.suffix == "f" else "mul",
                [(self.value, self.shape)] * (1 + (self.suffix == "i")),
                self.shape,
                self.empty(self.shape),
            )

    def centre(self):
        """Subtracts from each element the sum of its row."""
        rank, e, whole, shape = len(self.shape), self.element, self.value, self.shape
        if rank > 1:
            self.by_dimension(
                f"reduce {{ arith.add{self.suffix} }}",
                shape[:-1],
                self.constant(shape[:-1]),
                f"dimensions = [{rank - 1}]",
            )
            dims = [f"d{axis}" for axis in range(rank)]
            maps = ", ".join([affine(rank, *dims), affine(rank, *dims[:-1]), affine(rank, *dims)])
            traits = (
                f"{{indexing_maps = [{maps}], iterator_types = {str(['parallel'] * rank).replace(chr(39), chr(34))}}}"
            )
            operands = f"ins({whole}, {self.value} : {self.type(shape)}, {self.type(shape[:-1])})"
            body = (
                f"{{ ^bb0(%p: {e}, %q: {e}, %o: {e}): %d = arith.sub{self.suffix} %p, %q : {e} linalg.yield %d : {e} }}"
            )
            out = f"outs({self.empty(shape)} : {self.type(shape)})"
            self.step(f"linalg.generic {traits} {operands} {out} {body} -> {self.type(shape)}", shape)

    def text(self):
        head = f"func.func @main({', '.join(self.arguments)}) -> {self.type(self.shape)} {{"
        return "\n".join([head, *self.lines, f"return {self.value} : {self.type(self.shape)}", "}"])


LAYERS = ["dense", "matmul", "convolution", "pooling", "reduce", "transpose", "broadcast"]
LAYERS += ["pad", "slice", "concat", "elementwise", "square", "centre"]


def network(rng, element, operators=("add",), most_layers=5):
    shape = [rng.randint(1, 7) for _ in range(rng.randint(1, 3))]
    made = Network(rng, element, shape, operators)
    for _ in range(rng.randint(1, most_layers)):
        getattr(made, rng.choice(LAYERS) if math.prod(made.shape) < 300 else "slice")()
    return made.text()


def loop_nests(rng, element):
    """Scalar loops over two secret matrices and a plain one, each of which may read what an earlier one wrote."""
    made = Network(rng, element, [rng.randint(1, 6), rng.randint(1, 6)], ("add", "add", "mul", "max"))
    tensors = [(made.value, made.shape), (made.argument([3, 5], secret=True), [3, 5]), (made.argument([4, 2]), [4, 2])]
    tensors.append((made.constant([2, 3]), [2, 3]))

    def scalar(counters, depth):
        if depth and rng.random() < 0.7:
            name = rng.choice([made.operator(), f"arith.sub{made.suffix}"])
            return made.let(f"{name} {scalar(counters, depth - 1)}, {scalar(counters, depth - 1)} : {element}")
        value, shape = rng.choice(tensors)
        position = []
        for size in shape:
            terms = [f"d{at} * {rng.choice([0, 0, 1, 1, -1, 2])}" for at in range(len(counters))]
            formula = affine(len(counters), f"({' + '.join(terms)} + {rng.randint(0, 2)}) mod {size}")
            position.append(made.let(f"affine.apply {formula}({', '.join(counters)})"))
        return made.let(f"tensor.extract {value}[{', '.join(position)}] : {made.type(shape)}")

    def loop(counters, first, limit, initial, type, body):
        counter, carried = f"%i{len(made.lines)}", f"%c{len(made.lines)}"
        result = made.let(f"affine.for {counter} = {first} to {limit} iter_args({carried} = {initial}) -> {type} {{")
        made.lines.append(f"affine.yield {body([*counters, counter], carried)} : {type} }}")
        return result

    def write(counters, dest):
        value, name = scalar(counters, 2), made.operator()
        if rng.random() < 0.5:
            trips = rng.randint(1, 4)
            value = loop(
                counters, 0, trips, value, element, lambda i, a: made.let(f"{name} {a}, {scalar(i, 1)} : {element}")
            )
        return made.let(f"tensor.insert {value} into {dest}[{', '.join(counters)}] : {made.type(made.shape)}")

    def row(counters, dest):
        return loop(counters, rng.choice([0, 0, 1]), made.shape[1], dest, made.type(made.shape), write)

    for _ in range(rng.randint(1, 2)):
        initial, made.shape = rng.choice(tensors)
        made.value = loop([], 0, made.shape[0], initial, made.type(made.shape), row)
        tensors.append((made.value, made.shape))
    return made.text()
