"""Random loops, reductions and buffers on small integers, with the inputs that drive their sums furthest."""

import numpy as np

from support.writing import ProgramWriter

SIDE = 4
BYTES, GRID, ROW = f"tensor<{SIDE}x{SIDE}xi8>", f"tensor<{SIDE}x{SIDE}xi32>", f"tensor<{SIDE}xi32>"
BUFFER, LANES = f"memref<{SIDE}x{SIDE}xi32>", "vector<2xi32>"
COMBINERS = ("addi",) * 6 + ("subi", "subi", "maxsi", "minsi", "maxui", "minui", "xori", "muli")
NAMED = ("matmul", "matmul", "add", "sub", "mul", "max", "min", "copy", "transpose", "quantized_matmul")


class _Writer(ProgramWriter):
    """Each scope has the values of each type that can be used in it. The counters are of type `index`."""

    def __init__(self, seed):
        super().__init__(seed)
        self.scope = {"i32": [], "index": [], GRID: [], BUFFER: [], LANES: []}
        largest = self.random.choice((1, 3, 127))
        self.weights = np.array([self.random.randint(-largest, largest) for _ in range(SIDE**2)]).reshape(SIDE, SIDE)

    def emit(self, text, type=None):
        name = self.define(text)
        self.scope.get(type, []).append(name)
        return name

    def pick(self, type):
        """Recent values are the likeliest, so that chains form."""
        values = self.scope[type]
        return values[-1] if self.random.random() < 0.5 else self.random.choice(values)

    def number(self, type="i32"):
        value = self.random.choice((0, 0, 0, 1, -1, 3, -7, 100, 255, -128, 32000, 2**31 - 9))
        return self.emit(f"arith.constant {value if type == 'i32' else f'dense<{value}>'} : {type}")

    def place(self, last=SIDE):
        counters = self.scope["index"]
        row, column = [self.random.choice(counters * 4 + ["%n0", "%n1"]) for _ in range(2)]
        return f"[{row}, {column if last == SIDE else self.random.choice(('%n0', '%n1', '%n2', *self.even))}]"

    def extend(self, value, type="i32"):
        return self.emit(f"arith.ext{self.random.choice('su')}i {value} : {type.replace('i32', 'i8')} to {type}")

    def byte(self, source, place, type):
        if type == "i32":
            return self.emit(f"tensor.extract {source}{place} : {BYTES}")
        return self.emit(f"vector.transfer_read {source}{place}, %pad {{in_bounds = [true]}} : {BYTES}, vector<2xi8>")

    def term(self, type="i32"):
        kind, place = self.random.random(), self.place(SIDE if type == "i32" else 2)
        if kind < 0.15 and self.scope[type]:
            return self.pick(type)
        value = self.extend(self.byte(self.random.choice(("%a", "%b")), place, type), type)
        if kind < 0.55:
            place = self.random.choice((place, place, self.place(SIDE if type == "i32" else 2)))
            return self.weigh(value, self.extend(self.byte("%w", place, type), type), type)
        return self.number(type) if kind < 0.65 else value

    def weigh(self, value, weight, type="i32"):
        if self.random.random() < 0.2:
            weight = self.emit(f"arith.{self.random.choice(('addi', 'subi'))} {weight}, {self.number(type)} : {type}")
        return self.emit(f"arith.muli {', '.join(self.random.sample([value, weight], 2))} : {type}")

    def combine(self, value, term, type="i32"):
        op, operands = self.random.choice(COMBINERS), [value, term][:: self.random.choice((1, 1, -1))]
        result = self.emit(f"arith.{op} {', '.join(operands)} : {type}", type)
        if self.random.random() < 0.15:
            test = self.emit(f"arith.cmpi sgt, {term}, {self.number(type)} : {type}")
            other = self.random.choice((value, self.number(type)))
            result = self.emit(f"arith.select {test}, {result}, {other} : {type.replace('i32', 'i1')}, {type}", type)
        return result

    def nested(self, head, body, tail="}"):
        saved = {type: list(values) for type, values in self.scope.items()}, self.even
        self.lines.append(head)
        body()
        self.lines.append(tail)
        self.scope, self.even = saved

    def loop(self, depth, type=None, start=None):
        counter, carried, result = self.name(), self.name(), self.name()
        first, limit, step = self.random.choice(((0, 4, 1), (0, 4, 1), (1, 3, 1), (0, 4, 2), (0, 3, 1), (2, 2, 1)))
        dialect = self.random.choice(("scf", "affine"))
        limit = "%count" if dialect == "scf" and self.random.random() < 0.1 else f"%n{limit}"
        bounds = f"%n{first} to {limit} step %n{step}" if dialect == "scf" else f"{first} to {limit[2:]} step {step}"

        def body():
            self.scope["index"].append(counter)
            self.even = (*self.even, counter, counter) if limit == "%n3" or (step, limit) == (2, "%n4") else self.even
            if type is None:
                return [self.use_buffer(depth + 1) for _ in range(self.random.randint(1, 2))]
            self.scope[type].append(carried)
            self.lines.append(f"{dialect}.yield {self.advance(carried, type, depth + 1)} : {type}")

        head = f"{dialect}.for {counter} = {bounds}"
        self.nested(f"{result} = {head} iter_args({carried} = {start}) -> {type} {{" if type else head + " {", body)
        self.scope.get(type, []).append(result)
        return result

    def branch(self, value, type, depth):
        result, test = self.name(), self.emit(f"arith.cmpi sge, {self.term()}, {self.number()} : i32")
        for head, tail in ((f"{result} = scf.if {test} -> {type} {{", "}"), ("else {", "}")):
            self.nested(
                head, lambda: self.lines.append(f"scf.yield {self.advance(value, type, depth + 1)} : {type}"), tail
            )
        return result

    def advance(self, value, type, depth):
        """Another value of the same type that is computed from this one."""
        kind = self.random.random()
        if kind < 0.1 and depth < 4:
            return self.advance(self.advance(value, type, depth + 1), type, depth + 1)
        if kind < 0.45 and depth < 3:
            return self.loop(depth, type, value)
        if kind < 0.52 and depth < 3:
            return self.branch(value, type, depth)
        if type == GRID:
            return self.linalg(value) if kind > 0.85 else self.update(value, GRID, depth)
        if type == LANES and kind > 0.9:
            value = self.emit(f"vector.shuffle {value}, {value} [1, 0] : {LANES}, {LANES}")
        if type == "i32" and kind > 0.9:
            fold = self.random.choice(("add", "add", "maxsi"))
            return self.emit(f"vector.reduction <{fold}>, {self.term(LANES)}, {value} : {LANES} into i32", type)
        return self.combine(value, self.term(type), type)

    def update(self, holder, holder_type, depth):
        """Reads a place, and writes what it makes of it there, or now and then somewhere else."""
        type = self.random.choice(("i32", "i32", LANES))
        place, other = [self.place(SIDE if type == "i32" else 2) for _ in range(2)]
        moved = "{in_bounds = [true]} :"
        if type == LANES:
            old = self.emit(f"vector.transfer_read {holder}{place}, %zero {moved} {holder_type}, {LANES}", type)
        else:
            old = self.emit(
                f"{'tensor.extract' if holder_type == GRID else 'memref.load'} {holder}{place} : {holder_type}", type
            )
        if holder_type == BUFFER and self.random.random() < 0.15:
            self.lines.append(f"memref.store {self.number()}, {holder}{place} : {BUFFER}")
        new = old if self.random.random() < 0.1 else self.advance(old, type, depth + 1)
        place = other if self.random.random() < 0.2 else place
        if type == LANES:
            write = f"vector.transfer_write {new}, {holder}{place} {moved} {LANES}, {holder_type}"
        else:
            write = f"{'tensor.insert' if holder_type == GRID else 'memref.store'} {new}"
            write += f"{' into' if holder_type == GRID else ','} {holder}{place} : {holder_type}"
        return self.emit(write, GRID) if holder_type == GRID else self.lines.append(write)

    def use_buffer(self, depth):
        kind, buffer = self.random.random(), self.pick(BUFFER)
        if kind < 0.45 and depth < 3:
            self.loop(depth)
        elif kind < 0.52:
            self.lines.append(f"linalg.fill ins({self.number()} : i32) outs({buffer} : {BUFFER})")
        elif kind < 0.62:
            self.lines.append(f"memref.store {self.term()}, {buffer}{self.place()} : {BUFFER}")
        elif kind < 0.7:
            inputs = {self.pick(BUFFER): BUFFER}
            self.generic(inputs, buffer, BUFFER)
        elif kind < 0.74 and (source := self.pick(BUFFER)) != buffer:
            self.lines.append(f"memref.copy {source}, {buffer} : {BUFFER} to {BUFFER}")
        elif kind < 0.8:
            view, type = self.name(), "memref<4x4xi32, strided<[1, 4]>>"
            self.lines.append(f"{view} = memref.transpose {buffer} (i, j) -> (j, i) : {BUFFER} to {type}")
            self.update(view, type, depth)
        else:
            self.update(buffer, BUFFER, depth)

    def generic(self, inputs, output, type):
        inputs = {name: held for name, held in inputs.items() if type == GRID or name != output}
        loops = self.random.choice(("ij", "ijk", "ikj")) if inputs else "ij"
        rows = ["ik" if "k" in loops else "ij", *["".join(self.random.sample(loops, 2)) for _ in inputs]][: len(inputs)]
        maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({', '.join(row)})>" for row in (*rows, "ij"))
        kinds = ", ".join('"reduction"' if loop == "k" else '"parallel"' for loop in loops)
        arguments, old, result = {self.name(): held for held in inputs.values()}, self.name(), self.name()

        def body():
            values = [self.extend(name) if held == BYTES else name for name, held in arguments.items()]
            term = self.weigh(*values) if len(values) == 2 else values[0] if values else self.number()
            new = self.combine(old if self.random.random() < 0.7 else self.number(), term)
            self.lines.append(f"linalg.yield {new} : i32")

        typed = [f"{name}: {'i8' if held == BYTES else 'i32'}" for name, held in arguments.items()]
        ins = f"ins({', '.join(inputs)} : {', '.join(inputs.values())})" if inputs else ""
        head = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} {ins} outs({output} : {type})"
        head += f" {{\n^bb0({', '.join([*typed, f'{old}: i32'])}):"
        self.nested(f"{result} = {head}" if type == GRID else head, body, f"}} -> {GRID}" if type == GRID else "}")
        return result

    def linalg(self, output):
        op, small = self.random.choice(NAMED + ("generic",) * 10), {"%a": BYTES, "%b": BYTES, "%w": BYTES}
        wide = [(self.pick(GRID), GRID) for _ in range(2)]
        inputs = self.random.choice(([("%a", BYTES), ("%w", BYTES)], self.random.sample([*small.items(), wide[0]], 2)))
        if op == "generic":
            result = self.generic(dict(inputs[: self.random.choice((1, 2, 2))]), output, GRID)
            self.scope[GRID].append(result)
            return result
        inputs = {"matmul": inputs, "copy": inputs[:1], "transpose": wide[:1]}.get(op, wide)
        if op == "quantized_matmul":
            inputs = [("%a", BYTES), ("%w", BYTES), (self.number(), "i32"), (self.number(), "i32")]
        cast = (
            "{cast = #linalg.type_fn<cast_unsigned>}" if op in ("matmul", "copy") and self.random.random() < 0.3 else ""
        )
        names, types = [", ".join(column) for column in zip(*inputs)]
        tail = "permutation = [1, 0]" if op == "transpose" else f"-> {GRID}"
        return self.emit(f"linalg.{op} {cast} ins({names} : {types}) outs({output} : {GRID}) {tail}", GRID)

    def filled(self):
        blank, number = self.emit(f"tensor.empty() : {GRID}"), self.number()
        return self.emit(f"linalg.fill ins({number} : i32) outs({blank} : {GRID}) -> {GRID}", GRID)

    def statement(self):
        """Returns a value that it has computed, and its type."""
        self.even, type = (), self.random.choice(("i32", LANES, GRID, GRID, GRID, BUFFER, BUFFER))
        if type == GRID:
            start = self.pick(GRID) if self.scope[GRID] and self.random.random() < 0.4 else self.filled()
            return self.linalg(start) if self.random.random() < 0.5 else self.loop(0, GRID, start), GRID
        if type != BUFFER:
            return self.loop(0, type, self.number(type) if self.random.random() < 0.7 else self.term(type)), type
        buffer = self.emit(f"memref.{self.random.choice(('alloc', 'alloca'))}() : {BUFFER}", BUFFER)
        self.lines.append(f"linalg.fill ins({self.number()} : i32) outs({buffer} : {BUFFER})")
        for _ in range(self.random.randint(1, 2)):
            self.use_buffer(0)
        whole = f"vector<{SIDE}x{SIDE}xi32>"
        return self.emit(
            f"vector.transfer_read {buffer}[%n0, %n0], %zero {{in_bounds = [true, true]}} : {BUFFER}, {whole}"
        ), whole


def loop_program(seed):
    """The text of a function of two tensors of bytes, and pairs of inputs for it."""
    writer = _Writer(seed)
    results, types = [", ".join(column) for column in zip(*[writer.statement() for _ in range(3)])]
    numbers = "\n".join(f"%n{number} = arith.constant {number} : index" for number in range(SIDE + 1))
    body = "\n".join(writer.lines)
    text = f"""func.func @f(%a: {BYTES}, %b: {BYTES}) -> ({types}) {{\n{numbers}
%pad = arith.constant 0 : i8\n%zero = arith.constant 0 : i32
%w = arith.constant dense<{writer.weights.tolist()}> : {BYTES}
%first = tensor.extract %b[%n0, %n0] : {BYTES}\n%any = arith.index_castui %first : i8 to index
%count = arith.minui %any, %n4 : index\n{body}\nreturn {results} : {types}\n}}"""
    matched = [
        np.where(signs > 0, high, low)
        for signs in (writer.weights, writer.weights.T)
        for low, high in ((-128, 127), (127, -128), (0, -1), (-1, 0))
    ]
    extremes = [np.full((SIDE, SIDE), number) for number in (-128, 127, -1, 0)] + matched
    drawn = np.random.default_rng(seed).integers(-128, 128, (2, SIDE, SIDE))
    return text, [*[(array.astype(np.int8),) * 2 for array in extremes], tuple(drawn.astype(np.int8))]
