"""Seeded random integer programs on two bytes. Their arguments are grids, so one run covers every pair of inputs.

No input gives undefined behaviour, which would hide the other lanes. Some give poison.
"""

import numpy as np

from support.writing import ProgramWriter

GRID = np.meshgrid(*[np.arange(-128, 128, dtype=np.int8)] * 2, indexing="ij")
ELEMENTS = ("i8", "i12", "i16", "i32", "i32", "i32", "i64", "index")
NUMBERS = (0, 1, 1, 2, 3, 5, 7, 15, 16, 100, 127, 128, 200, 255, 256, 0xF0, 0xFF00, 32767, 65535, -1, -2, -16, -128)
WRAPPING = ("addi", "addi", "subi", "muli")
PLAIN = ("andi", "andi", "ori", "xori", "maxsi", "maxui", "minsi", "minui")
DIVISIONS = ("divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi")
PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
FOLDS = ("add", "add", "mul", "and", "or", "xor", "minsi", "minui", "maxsi", "maxui")


def width_of(element):
    return 64 if element == "index" else int(element[1:])


def grid(element):
    return f"vector<256x256x{element}>"


def row(element):
    return f"vector<256x{element}>"


def byte_program(seed, size=22, expose=False):
    """The text of a function. With `expose`, it returns every grid that it computes outside a region."""
    return _Writer(seed).function(size, expose)


class _Writer(ProgramWriter):
    def __init__(self, seed):
        super().__init__(seed)
        self.pick = self.random.choice
        self.values, self.depth = [("%a", "i8"), ("%b", "i8")], 0

    def emit(self, text, element=None):
        name = self.define(text)
        self.values += [(name, element)] * bool(element)
        return name

    def function(self, size, expose):
        wide = self.pick(ELEMENTS[1:])
        for argument in ("%a", "%b", self.pick(("%a", "%b"))):
            self.cast(argument, "i8", wide)
        while len(self.lines) < size:
            self.step()
        for value, element in self.random.sample(self.values[-6:], 2):
            if self.chance(0.6) and element != "i8":
                self.cast(value, element, "i8")
        results = self.values if expose else self.values[-2:]
        types = ", ".join(grid(element) for _, element in results)
        self.lines.append(f"return {', '.join(value for value, _ in results)} : {types}")
        return "\n".join([f"func.func @main(%a: {grid('i8')}, %b: {grid('i8')}) -> ({types}) {{", *self.lines, "}"])

    def step(self):
        value, element = self.pick(self.values[-3:] if self.chance(0.8) else self.values[2:])
        steps = [self.arithmetic] * 9 + [self.shift] * 3 + [self.divide, self.cast, self.select, self.move] * 2
        steps += [self.count, self.through_float, self.fold] + [self.loop, self.branch] * (self.depth < 2)
        self.pick(steps)(value, element)

    def constant(self, element, number=None):
        half = 1 << width_of(element) - 1
        number = self.pick(NUMBERS) if number is None else number
        return self.emit(f"arith.constant dense<{(number + half) % (2 * half) - half}> : {grid(element)}")

    def other(self, element):
        known = [value for value, kind in self.values if kind == element]
        return self.pick(known[-5:]) if self.chance(0.6) else self.constant(element)

    def binary(self, op, x, y, element, flags=""):
        return self.emit(f"arith.{op} {x}, {y}{flags} : {grid(element)}", element)

    def overflow(self):
        return f" overflow<{self.pick(('nsw', 'nuw', 'nsw, nuw'))}>" * self.chance(0.25)

    def arithmetic(self, x, element):
        op, operands = self.pick(WRAPPING * 2 + PLAIN), self.random.sample([x, self.other(element)], 2)
        self.binary(op, *operands, element, self.overflow() * (op in WRAPPING))

    def shift(self, x, element):
        if self.chance(0.7):
            amount = self.constant(element, self.pick((1, 2, 4, 7, 8, 9, 15, 16, width_of(element) - 1)))
        else:
            amount = self.binary("andi", self.other(element), self.constant(element, self.pick((3, 7, 15))), element)
        op = self.pick(("shli", "shrsi", "shrui"))
        self.binary(op, x, amount, element, self.overflow() if op == "shli" else " exact" * self.chance(0.1))

    def divide(self, x, element):
        """The divisor comes from an argument, so it is never poison. Only a byte is divided by -1."""
        byte = self.cast(self.pick(("%a", "%b")), "i8", element)
        if self.chance(0.5):
            divisor = self.constant(element, self.pick((2, 3, 7, 100, 200, -2, -128)))
        elif self.chance(0.5) and element != "i8":
            x = self.cast(self.pick(("%a", "%b")), "i8", element)
            divisor = self.binary("ori", byte, self.constant(element, 1), element)
        else:
            even = self.binary("andi", byte, self.constant(element, self.pick((-2, 6, 0xFE))), element)
            divisor = self.binary("ori", even, self.constant(element, 2), element)
        self.binary(self.pick(DIVISIONS), x, divisor, element)

    def cast(self, x, element, target=None):
        target = target or self.pick(ELEMENTS)
        if target == element:
            return x
        if "index" in (element, target):
            op = self.pick(("index_cast", "index_castui"))
        else:
            op = self.pick(("extsi", "extui")) if width_of(target) > width_of(element) else "trunci"
        flags = self.overflow() * (op == "trunci")
        return self.emit(f"arith.{op} {x}{flags} : {grid(element)} to {grid(target)}", target)

    def select(self, x, element):
        y = self.other(element)
        test = self.emit(f"arith.cmpi {self.pick(PREDICATES)}, {x}, {y} : {grid(element)}")
        if self.chance(0.2):
            return self.cast(test, "i1", element)
        arms = self.random.sample([x, y if self.chance(0.6) else self.other(element)], 2)
        return self.emit(f"arith.select {test}, {', '.join(arms)} : {grid('i1')}, {grid(element)}", element)

    def count(self, x, element):
        self.emit(f"math.{self.pick(('absi', 'absi', 'ctpop', 'ctlz', 'cttz'))} {x} : {grid(element)}", element)

    def through_float(self, x, element):
        if element != "index":
            real = self.emit(f"arith.{self.pick('su')}itofp {x} : {grid(element)} to {grid('f32')}")
            self.emit(f"arith.bitcast {real} : {grid('f32')} to {grid('i32')}", "i32")

    def extract(self, x, element):
        return self.emit(f"vector.extract {x}[{self.random.randrange(256)}] : {row(element)} from {grid(element)}")

    def move(self, x, element):
        whole = grid(element)
        if self.chance(0.3):
            self.emit(f"vector.transpose {x}, [1, 0] : {whole} to {whole}", element)
        elif self.chance(0.5):
            self.emit(f"vector.broadcast {self.extract(x, element)} : {row(element)} to {whole}", element)
        else:
            part, dest = self.extract(x, element), self.other(element)
            self.emit(f"vector.insert {part}, {dest}[3] : {row(element)} into {whole}", element)

    def fold(self, x, element):
        few, start = f"vector<3x256x{element}>", self.extract(self.other(element), element)
        window = f"{{offsets = [{self.random.randrange(254)}], sizes = [3], strides = [1]}}"
        rows = self.emit(f"vector.extract_strided_slice {x} {window} : {grid(element)} to {few}")
        total = self.emit(f"vector.multi_reduction <{self.pick(FOLDS)}>, {rows}, {start} [0] : {few} to {row(element)}")
        self.emit(f"vector.broadcast {total} : {row(element)} to {grid(element)}", element)

    def body(self, header, arguments, terminator, element, counter=None):
        around, self.values = self.values, [*self.values, *arguments]
        self.lines.append(f"{header} {{")
        self.depth += 1
        if counter:
            scalar = counter if element == "index" else self.emit(f"arith.index_cast {counter} : index to {element}")
            self.emit(f"vector.broadcast {scalar} : {element} to {grid(element)}", element)
        for _ in range(self.random.randint(1, 3)):
            self.step()
        self.lines += [f"{terminator} {self.cast(*self.values[-1], element)} : {grid(element)}", "}"]
        self.values, self.depth = around, self.depth - 1

    def loop(self, x, element):
        first, step = self.pick((0, 0, -2, 126, 254)), self.pick((1, 2, 64))
        bounds, dialect = (first, first + step * self.random.randrange(4), step), self.pick(("scf", "affine"))
        if dialect == "scf":
            bounds = [self.emit(f"arith.constant {bound} : index") for bound in bounds]
        result, counter, carried = self.name(), self.name(), self.name()
        header = f"{result} = {dialect}.for {counter} = {bounds[0]} to {bounds[1]} step {bounds[2]}"
        header += f" iter_args({carried} = {x}) -> ({grid(element)})"
        self.body(header, [(carried, element)], f"{dialect}.yield", element, counter)
        self.values.append((result, element))

    def branch(self, x, element):
        lane = self.emit(f"vector.extract %a[{self.random.randrange(256)}, 0] : i8 from {grid('i8')}")
        test, result = self.emit(f"arith.trunci {lane} : i8 to i1"), self.name()
        self.body(f"{result} = scf.if {test} -> ({grid(element)})", [(x, element)], "scf.yield", element)
        self.body("else", [], "scf.yield", element)
        self.values.append((result, element))
