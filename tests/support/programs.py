"""Seeded random well-typed programs. They reuse values and favour edge constants, so that rules apply to them."""

import math
from contextlib import contextmanager
from typing import NamedTuple

from support.writing import ProgramWriter

INTEGERS = ("i1", "i3", "i7", "i8", "i13", "i16", "i32", "i33", "i64", "index")
FLOATS = ("f16", "f32", "f64")
WRAPPING = ("addi", "addi", "subi", "subi", "muli", "shli")
PLAIN = ("andi", "ori", "xori", "maxsi", "maxui", "minsi", "minui", "shrsi", "shrui")
DIVISIONS = ("divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi")
RELATIONS = ("gt", "ge", "lt", "le")


class Kind(NamedTuple):
    """A type."""

    element: str
    container: str = ""
    shape: tuple = ()

    def __str__(self):
        sizes = "".join(f"{size}x" for size in self.shape)
        return f"{self.container}<{sizes}{self.element}>" if self.container else self.element

    @property
    def is_float(self):
        return self.element in FLOATS

    @property
    def width(self):
        return 64 if self.element == "index" else int(self.element[1:])

    @property
    def count(self):
        return math.prod(self.shape)

    def of(self, element):
        return self._replace(element=element)


INDEX, BOOL = Kind("index"), Kind("i1")


class Program(NamedTuple):
    name: str
    text: str
    inputs: list
    outputs: list


def random_program(seed, size=25):
    """A function `@p<seed>` of about `size` ops. Some inputs may give poison or undefined behaviour."""
    return _Writer(seed).function(f"p{seed}", size)


class _Writer(ProgramWriter):
    def __init__(self, seed):
        super().__init__(seed)
        self.pick = self.random.choice
        self.elements = self.random.sample(INTEGERS, 3) + [self.pick(FLOATS)] * self.chance(0.4)
        length = self.pick((1, 2, 3, 4, 5, 7, 8))
        containers = [("", ()), ("vector", (length,)), ("tensor", (length,)), ("vector", (2, 3)), ("tensor", (2, 3))]
        self.containers = [("", ()), *[self.pick(containers[:3] + containers)] * 2]
        self.values, self.depth = [], 0

    def kind(self):
        return Kind(self.pick(self.elements), *self.pick(self.containers))

    def emit(self, kind, text):
        name = self.define(text)
        self.values.append((name, kind))
        return name

    def function(self, name, size):
        self.values = [(self.name(), self.kind()) for _ in range(self.random.randint(2, 4))]
        arguments = list(self.values)
        while len(self.lines) < size:
            self.step()
        text = "\n".join(self.lines) + "\n"
        unused = [
            (value, kind)
            for value, kind in self.values[len(arguments) :]
            if text.count(f"{value},") + text.count(f"{value} ") == 1
        ]
        results = unused[-5:] or self.values[-1:]
        types = ", ".join(str(kind) for _, kind in results)
        header = f"func.func @{name}({', '.join(f'{value}: {kind}' for value, kind in arguments)}) -> ({types}) {{\n"
        text = f"{header}{text}return {', '.join(value for value, _ in results)} : {types}\n}}\n"
        return Program(name, text, [kind for _, kind in arguments], [kind for _, kind in results])

    def number(self, kind):
        if kind.is_float:
            return self.pick(("0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "2.5", "-7.25", "1000.0"))
        half = 1 << kind.width - 1
        value = self.pick((0, 0, 1, 1, -1, -1, 2, 3, -half, half - 1, kind.width - 1, self.random.randrange(half)))
        return str((value + half) % (2 * half) - half) if kind.width > 1 else self.pick(("true", "false"))

    def constant(self, kind, value=None):
        def nested(shape):
            return f"[{', '.join(nested(shape[1:]) for _ in range(shape[0]))}]" if shape else self.number(kind)

        text = str(value) if value is not None else nested(kind.shape if self.chance(0.3) else ())
        if kind == BOOL:
            return self.emit(kind, f"arith.constant {'false' if text in ('0', 'false') else 'true'}")
        return self.emit(kind, f"arith.constant {f'dense<{text}>' if kind.container else text} : {kind}")

    def value(self, kind, constants=0.15):
        known = [name for name, other in self.values if other == kind]
        if not known or self.chance(constants):
            return self.constant(kind)
        return self.pick(known[-3:] if self.chance(0.7) else known)

    def position(self, size):
        """An index below `size`."""
        if self.chance(0.6):
            return self.constant(INDEX, self.random.randrange(size))
        return self.emit(INDEX, f"arith.remui {self.any_index()}, {self.constant(INDEX, size)} : index")

    def any_index(self):
        scalars = [(name, kind) for name, kind in self.values if not kind.container and not kind.is_float]
        name, kind = self.pick(scalars) if scalars else (self.constant(INDEX), INDEX)
        return name if kind == INDEX else self.emit(INDEX, f"arith.index_cast {name} : {kind} to index")

    def step(self):
        name, kind = self.pick(self.values[-4:] if self.chance(0.7) else self.values)
        steps = [self.float_arithmetic if kind.is_float else self.integer_arithmetic] * 7
        steps += [self.cast, self.cast, self.compare, self.select]
        steps += {"": [self.spread], "vector": [self.vector_op] * 5, "tensor": [self.tensor_op, self.rotate] * 3}[
            kind.container
        ]
        steps += [self.pick((self.loop, self.branch, self.affine))] * (self.depth < 2)
        self.pick(steps)(name, kind)

    def integer_arithmetic(self, x, kind):
        if self.chance(0.08) and kind.element != "index" and len(kind.shape) < 2:
            return self.emit(kind, f"math.{self.pick(('absi', 'ctlz', 'cttz', 'ctpop'))} {x} : {kind}")
        op, y = self.pick(WRAPPING * 2 + PLAIN + DIVISIONS[: 7 * self.chance(0.5)]), self.value(kind, 0.45)
        if op.startswith("sh") and self.chance(0.8):
            y = self.emit(
                kind, f"arith.andi {y}, {self.constant(kind, (1 << kind.width.bit_length() - 1) - 1)} : {kind}"
            )
        elif op in DIVISIONS and self.chance(0.8):
            y = self.emit(kind, f"arith.ori {y}, {self.constant(kind, 1)} : {kind}")
        elif self.chance(0.2):
            x, y = y, x
        flags = f" overflow<{self.pick(('nsw', 'nuw', 'nsw, nuw'))}>" * (op in WRAPPING and self.chance(0.15))
        return self.emit(kind, f"arith.{op} {x}, {y}{flags} : {kind}")

    def float_arithmetic(self, x, kind):
        if self.chance(0.3):
            op = self.pick(("arith.negf", "math.absf", "math.sqrt", "math.floor", "math.ceil"))
            return self.emit(kind, f"{op} {x} : {kind}")
        op = self.pick(("addf", "subf", "mulf", "divf", "maximumf", "minimumf"))
        return self.emit(kind, f"arith.{op} {x}, {self.value(kind, 0.4)} : {kind}")

    def cast(self, x, kind):
        target = kind.of(self.pick([element for element in self.elements if element != kind.element]))
        wider = target.width > kind.width
        if "index" in (kind.element, target.element):
            op = None if kind.is_float or target.is_float else self.pick(("index_cast", "index_castui"))
        elif kind.is_float or target.is_float:
            op = self.pick(("fptosi", "fptoui") if kind.is_float else ("sitofp", "uitofp"))
        else:
            op = self.pick(("extsi", "extui")) if wider else "trunci"
        return op and self.emit(target, f"arith.{op} {x} : {kind} to {target}")

    def compare(self, x, kind):
        if kind.is_float:
            test = f"cmpf {self.pick('ou')}{self.pick(('eq', 'ne', *RELATIONS))}"
        else:
            test = f"cmpi {self.pick(('eq', 'ne', *(sign + relation for sign in 'su' for relation in RELATIONS)))}"
        return self.emit(kind.of("i1"), f"arith.{test}, {x}, {self.value(kind, 0.4)} : {kind}")

    def select(self, x, kind):
        condition = self.compare(x, kind) if self.chance(0.6) else self.value(kind.of("i1"))
        types = f"{kind.of('i1')}, {kind}" if kind.container else kind
        self.emit(kind, f"arith.select {condition}, {self.value(kind)}, {self.value(kind)} : {types}")

    def spread(self, x, scalar):
        kind = Kind(scalar.element, *self.containers[-1])
        if kind.container and self.chance(0.4):
            elements = ", ".join(self.value(scalar) for _ in range(kind.count))
            self.emit(kind, f"{kind.container}.from_elements {elements} : {kind}")
        elif kind.container == "vector":
            self.emit(kind, f"vector.broadcast {x} : {scalar} to {kind}")
        elif kind.container:
            self.emit(kind, f"tensor.splat {x} : {kind}")

    def vector_op(self, x, kind):
        scalar, shape = Kind(kind.element), kind.shape
        op = self.pick(("extract", "extract", "insert", "insert", "slice", "reshape", "permute", "reduce"))
        if op in ("extract", "insert"):
            position = [str(self.random.randrange(size)) for size in shape[: self.random.randint(1, len(shape))]]
            if len(shape) == 1 and self.chance(0.3):
                position = [self.position(shape[0])]
            part = kind._replace(shape=shape[len(position) :]) if shape[len(position) :] else scalar
            if op == "extract":
                self.emit(part, f"vector.extract {x}[{', '.join(position)}] : {part} from {kind}")
            else:
                self.emit(kind, f"vector.insert {self.value(part)}, {x}[{', '.join(position)}] : {part} into {kind}")
        elif op == "slice":
            offsets = [self.random.randrange(size) for size in shape]
            sizes = [self.random.randint(1, size - offset) for size, offset in zip(shape, offsets)]
            part, common = kind._replace(shape=tuple(sizes)), f"offsets = {offsets}, strides = {[1] * len(shape)}"
            y = self.emit(part, f"vector.extract_strided_slice {x} {{{common}, sizes = {sizes}}} : {kind} to {part}")
            self.emit(kind, f"vector.insert_strided_slice {y}, {self.value(kind)} {{{common}}} : {part} into {kind}")
        elif op == "reshape":
            target = kind._replace(shape=(kind.count,) if len(shape) > 1 else self.pick(((1, *shape), (*shape, 1))))
            self.emit(target, f"vector.shape_cast {x} : {kind} to {target}")
        elif len(shape) > 1:
            target = kind._replace(shape=shape[::-1])
            self.emit(target, f"vector.transpose {x}, [1, 0] : {kind} to {target}")
        elif op == "permute" or kind.is_float:
            mask = [self.random.randrange(2 * shape[0]) for _ in range(shape[0])]
            self.emit(kind, f"vector.shuffle {x}, {self.value(kind)} {mask} : {kind}, {kind}")
        else:
            combine = self.pick(("add", "mul", "and", "or", "xor", "minsi", "maxui"))
            self.emit(scalar, f"vector.reduction <{combine}>, {x} : {kind} into {scalar}")

    def tensor_op(self, x, kind):
        scalar, position = Kind(kind.element), ", ".join([self.position(size) for size in kind.shape])
        if self.chance(0.6):
            self.emit(scalar, f"tensor.extract {x}[{position}] : {kind}")
        else:
            self.emit(kind, f"tensor.insert {self.value(scalar)} into {x}[{position}] : {kind}")

    def rotate(self, x, kind):
        type = Kind(self.pick([element for element in self.elements if element not in FLOATS]))
        shift = self.value(type, 0.6)
        rotated = self.emit(kind, f"tensor_ext.rotate {x}, {shift} : {kind}, {type}")
        if self.chance(0.4):
            other = self.emit(kind, f"tensor_ext.rotate {self.value(kind)}, {shift} : {kind}, {type}")
            self.emit(kind, f"arith.{'mulf' if kind.is_float else self.pick(WRAPPING[:5])} {rotated}, {other} : {kind}")

    @contextmanager
    def body(self, header, arguments, terminator, kind):
        """A region, whose values are out of scope after it."""
        around = self.values
        self.lines.append(f"{header} {{")
        self.values, self.depth = [*around, *arguments], self.depth + 1
        yield
        for _ in range(self.random.randrange(4)):
            self.step()
        self.lines += [f"{terminator} {self.value(kind, 0.05)} : {kind}", "}"]
        self.values, self.depth = around, self.depth - 1

    def loop(self, x, kind):
        start, end, step = self.position(3), self.position(6), self.constant(INDEX, self.pick((1, 1, 2, 3)))
        self.counted("scf", f"{start} to {end} step {step}", x, kind)

    def affine(self, x, kind):
        self.counted(
            "affine", f"{self.pick((0, 0, 1, -2))} to {self.pick((0, 1, 2, 5))} step {self.pick((1, 2))}", x, kind
        )

    def counted(self, dialect, bounds, x, kind):
        result, counter, carried = self.name(), self.name(), self.name()
        header = f"{result} = {dialect}.for {counter} = {bounds} iter_args({carried} = {x}) -> ({kind})"
        with self.body(header, [(counter, INDEX), (carried, kind)], f"{dialect}.yield", kind):
            if dialect == "affine":
                operator = self.pick(("mod", "floordiv", "ceildiv", "*"))
                expression = (
                    f"(d0 * {self.pick((1, 2, -3))} + {self.pick((0, 1, -5))}) {operator} {self.pick((1, 2, 3))}"
                )
                op, more = self.pick((("apply", ""), ("min", ", d0"), ("max", ", 1")))
                self.emit(INDEX, f"affine.{op} affine_map<(d0) -> ({expression}{more})>({counter})")
                self.cast(self.values[-1][0], INDEX)
            (self.float_arithmetic if kind.is_float else self.integer_arithmetic)(carried, kind)
        self.values.append((result, kind))

    def branch(self, x, kind):
        scalars = [(name, other) for name, other in self.values if not other.container]
        condition = self.compare(*self.pick(scalars)) if scalars and self.chance(0.7) else self.value(BOOL)
        result = self.name()
        with self.body(f"{result} = scf.if {condition} -> ({kind})", [(x, kind)], "scf.yield", kind):
            pass
        with self.body("else", [], "scf.yield", kind):
            pass
        self.values.append((result, kind))
