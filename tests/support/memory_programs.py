"""Random functions for the passes that move ops and remove accesses. None has undefined behaviour as it is written.

All take `(%n, %d, %x, %y : i64)`. A loop whose body divides by `%d` runs only if `%d` is not 0, and so on.
"""

import random
import re

from support.writing import ProgramWriter

ROW = "memref<4xi64>"
VIEW = "memref<4xi64, strided<[?], offset: ?>>"
ARGUMENTS = [(0, 0, 5, -7), (1, 3, -(2**63), 11), (2, -1, -(2**63), 4), (3, 2, 9, 9), (2, 0, 1, 2), (0, 7, 0, 3)]

HELPERS = f"""
memref.global "private" @first : {ROW} = dense<0>
memref.global "private" @second : {ROW} = dense<0>
func.func private @bump(%m: {VIEW}) {{
  %one = arith.constant 1 : index
  %old = memref.load %m[%one] : {VIEW}
  %three = arith.constant 3 : i64
  %new = arith.addi %old, %three : i64
  memref.store %new, %m[%one] : {VIEW}
  return
}}
func.func private @same(%m: {VIEW}) -> {VIEW} {{
  return %m : {VIEW}
}}
func.func private @bump_first() {{
  %g = memref.get_global @first : {ROW}
  %m = memref.cast %g : {ROW} to {VIEW}
  func.call @bump(%m) : ({VIEW}) -> ()
  return
}}
"""


class Writer(ProgramWriter):
    """Writes the body of one function. Lists of values are cut back when a region ends."""

    def __init__(self, rng, loops):
        super().__init__(rng)
        self.loops = loops
        self.numbers, self.divisors = ["%x", "%y", "%n"], ["%k3", "%k7"]
        self.indices, self.dims, self.buffers = ["%c0", "%c1", "%c2", "%c3"], [], [("%p", VIEW), ("%q", VIEW)]
        self.depth, self.cells = 0, 0

    def line(self, text):
        self.lines.append(text)

    def pick(self, items):
        """Recent ones are likelier, so that accesses meet."""
        return self.random.choice(items[-3:] if self.random.random() < 0.5 else items)

    def region(self, ending=None, **more):
        lists = {name: list(getattr(self, name)) for name in ("numbers", "divisors", "indices", "dims", "buffers")}
        for name, items in more.items():
            getattr(self, name).extend(items)
        self.depth += 1
        self.statements(self.random.randint(1, 6))
        if ending:
            self.line(ending())
        self.depth -= 1
        vars(self).update(lists)

    def statements(self, count):
        flat = [self.load] * 5 + [self.store] * 5 + [self.view, self.view, self.call, self.bulk, self.index]
        if self.loops:
            flat = [self.compute] * 6 + [self.divide] * 4 + [self.index, self.extract, self.store, self.load, self.call]
        nested = [self.counted, self.affine, self.conditional, self.repeat, self.parallel, self.branches]
        for _ in range(count):
            is_nested = self.depth < 4 and self.random.random() < (0.35 if self.loops else 0.15)
            self.random.choice(nested if is_nested else [*flat, self.compute, self.allocate])()

    def compute(self):
        kind = self.random.choice(["addi", "muli", "xori", "subi"])
        self.numbers.append(self.define(f"arith.{kind} {self.pick(self.numbers)}, {self.pick(self.numbers)} : i64"))

    def divide(self):
        kind = self.random.choice(["divsi", "divui", "remsi", "remui", "floordivsi"])
        self.numbers.append(self.define(f"arith.{kind} {self.pick(self.numbers)}, {self.pick(self.divisors)} : i64"))

    def extract(self):
        if "%d" in self.divisors:
            at = self.define("affine.apply affine_map<()[s0] -> (3 mod s0)>()[%di]")
            self.numbers.append(self.define(f"tensor.extract %table[{at}] : tensor<4xi64>"))
        self.numbers.append(self.define(f"tensor.extract %table[{self.pick(self.indices)}] : tensor<4xi64>"))

    def index(self):
        if self.dims and self.random.random() < 0.5:
            self.indices.append(self.define(f"arith.addi {self.pick(self.dims)}, %c1 : index"))
        else:
            low = self.define(f"arith.andi {self.pick(self.numbers)}, %k3 : i64")
            self.indices.append(self.define(f"arith.index_cast {low} : i64 to index"))

    def place(self):
        buffer, type = self.pick(self.buffers)
        if self.random.random() < 0.5:
            return "memref", f"{buffer}[{self.pick(self.indices)}] : {type}"
        options = ["0", "1", *(f"{dim}{more}" for dim in self.dims for more in ("", "", " + 1", " mod 2"))]
        return "affine", f"{buffer}[{self.pick(options)}] : {type}"

    def load(self):
        dialect, place = self.place()
        self.numbers.append(self.define(f"{dialect}.load {place}"))
        self.observe()

    def store(self):
        dialect, place = self.place()
        self.line(f"{dialect}.store {self.pick(self.numbers)}, {place}")

    def observe(self):
        old = self.define("memref.load %sum[] : memref<i64>")
        scaled = self.define(f"arith.muli {old}, %k7 : i64")
        self.line(f"memref.store {self.define(f'arith.addi {scaled}, {self.numbers[-1]} : i64')}, %sum[] : memref<i64>")

    def allocate(self):
        buffer = self.define(f"memref.{self.random.choice(['alloc', 'alloca'])}() : {ROW}")
        for at in range(4):
            self.line(f"affine.store {self.pick(self.numbers)}, {buffer}[{at}] : {ROW}")
        self.buffers.append((buffer, ROW))

    def general(self):
        buffer, type = self.pick(self.buffers)
        return buffer if type == VIEW else self.define(f"memref.cast {buffer} : {type} to {VIEW}")

    def condition(self):
        return self.define(f"arith.cmpi slt, {self.pick(self.numbers)}, {self.pick(self.numbers)} : i64")

    def view(self):
        kind = self.random.randrange(6)
        if kind == 0:
            self.buffers.append(
                (self.define(f"memref.get_global @{self.random.choice(['first', 'second'])} : {ROW}"), ROW)
            )
            return
        if kind == 1:
            view = self.define(f"arith.select {self.condition()}, {self.general()}, {self.general()} : {VIEW}")
        elif kind == 2:
            view = self.define(f"func.call @same({self.general()}) : ({VIEW}) -> {VIEW}")
        elif kind == 3:
            start, step = self.random.choice([("%c3", "%back"), ("%c1", "%c0"), ("%c0", "%c1")])
            view = self.define(f"memref.subview {self.general()}[{start}] [4] [{step}] : {VIEW} to {VIEW}")
        elif kind == 4:
            cell = self.define(f"memref.alloca() : memref<{VIEW}>") if self.random.random() < self.cells else None
            view = self.general()
            if cell:
                self.line(f"memref.store {view}, {cell}[] : memref<{VIEW}>")
                view = self.define(f"memref.load {cell}[] : memref<{VIEW}>")
        else:
            view = self.general()
        self.buffers.append((view, VIEW))

    def call(self):
        if self.random.random() < 0.7:
            self.line(f"func.call @bump({self.general()}) : ({VIEW}) -> ()")
        else:
            self.line("func.call @bump_first() : () -> ()")

    def bulk(self):
        buffer, type = self.pick(self.buffers)
        kind = self.random.randrange(3)
        if kind == 0:
            self.line(f"linalg.fill ins({self.pick(self.numbers)} : i64) outs({buffer} : {type})")
        elif kind == 1:
            copy = self.define(f"memref.alloca() : {ROW}")
            self.line(f"linalg.copy ins({buffer} : {type}) outs({copy} : {ROW})")
            self.buffers.append((copy, ROW))
        elif type == ROW:
            pair = self.define(f"vector.broadcast {self.pick(self.numbers)} : i64 to vector<2xi64>")
            self.line(f"vector.store {pair}, {buffer}[%c{self.random.randrange(3)}] : {ROW}, vector<2xi64>")

    def trips(self):
        """A limit from 0 to 3, and what may be divided by below it."""
        return self.random.choice([("%ni", []), ("%guard", ["%d"]), ("%guard", ["%d"]), ("%c2", []), ("%c0", ["%k0"])])

    def counted(self):
        (limit, divisors), counter, number, buffer, result = self.trips(), *[self.name() for _ in range(4)]
        carried = f"iter_args({number} = {self.pick(self.numbers)}"
        if self.loops:
            self.line(f"{result} = scf.for {counter} = %c0 to {limit} step %c1 {carried}) -> i64 {{")
            self.region(self.yielding("scf"), numbers=[number], divisors=divisors, indices=[counter])
            self.finish(result)
            return
        carried += f", {buffer} = {self.general()}) -> (i64, {VIEW})"
        self.line(f"{result}:2 = scf.for {counter} = %c0 to {limit} step %c1 {carried} {{")
        self.region(
            lambda: f"scf.yield {self.pick(self.numbers)}, {self.general()} : i64, {VIEW}",
            numbers=[number],
            indices=[counter],
            buffers=[(buffer, VIEW)],
        )
        self.finish(f"{result}#0")
        self.buffers.append((f"{result}#1", VIEW))

    def yielding(self, dialect):
        return lambda: f"{dialect}.yield {self.numbers[-1]} : i64"

    def finish(self, result):
        self.line("}")
        self.numbers.append(result)

    def affine(self):
        (limit, divisors), counter, number, result = self.trips(), self.name(), self.name(), self.name()
        self.line(f"{result} = affine.for {counter} = 0 to {limit} iter_args({number} = %y) -> i64 {{")
        self.region(self.yielding("affine"), numbers=[number], divisors=divisors, indices=[counter], dims=[counter])
        self.finish(result)

    def conditional(self):
        condition, divisors = self.random.choice([("%positive", ["%d"]), (self.condition(), []), ("%false", ["%k0"])])
        result = self.define(f"scf.if {condition} -> i64 {{")
        self.region(self.yielding("scf"), divisors=divisors)
        self.line("} else {")
        self.region(self.yielding("scf"))
        self.finish(result)

    def repeat(self):
        (limit, divisors), counter, number, later, carried, result = self.trips(), *[self.name() for _ in range(5)]
        self.line(f"{result}:2 = scf.while ({counter} = %c0, {number} = %x) : (index, i64) -> (index, i64) {{")
        goes_on = self.define(f"arith.cmpi slt, {counter}, {limit} : index")
        self.region(lambda: f"scf.condition({goes_on}) {counter}, {self.numbers[-1]} : index, i64", numbers=[number])
        self.line(f"}} do {{\n^bb0({later}: index, {carried}: i64):")
        following = self.define(f"arith.addi {later}, %c1 : index")
        self.region(lambda: f"scf.yield {following}, {self.numbers[-1]} : index, i64", divisors=divisors)
        self.finish(f"{result}#1")

    def parallel(self):
        """It makes at most one trip, so that its accesses cannot race."""
        limit, divisors = self.random.choice([("%guard", ["%d"]), ("%c1", []), ("%c0", ["%k0"])])
        counter = self.name()
        heads = [f"scf.parallel ({counter}) = (%c0) to ({limit}) step (%c3)"]
        heads += [f"scf.forall ({counter}) = (0) to ({limit}) step (3)"]
        heads += [f"affine.parallel ({counter}) = (0) to (symbol({limit})) step (3)"]
        self.line(self.random.choice(heads) + " {")
        self.region(self.observe_last, divisors=divisors)
        self.line("}")

    def observe_last(self):
        self.observe()
        return ""

    def branches(self):
        """A loop of blocks, which carries a buffer."""
        counter, buffer, result = self.name(), self.name(), self.name()
        self.line(f"{result} = scf.execute_region -> i64 {{")
        outer = {name: list(getattr(self, name)) for name in ("numbers", "indices", "buffers")}
        self.random.choice([self.store, self.load])()
        self.line(f"cf.br ^loop(%c0, {self.general()} : index, {VIEW})\n^loop({counter}: index, {buffer}: {VIEW}):")
        following = self.define(f"arith.addi {counter}, %c1 : index")
        goes_on = self.define(f"arith.cmpi slt, {following}, %ni : index")
        self.region(
            lambda: (
                f"cf.cond_br {goes_on}, ^loop({following}, {self.general()} : index, {VIEW}), ^end\n"
                f"^end:\nscf.yield {self.numbers[-1]} : i64"
            ),
            buffers=[(buffer, VIEW)],
        )
        vars(self).update(outer)
        self.finish(result)


def _total(writer, buffers):
    for buffer, type in buffers:
        for at in range(4):
            writer.numbers.append(writer.define(f"affine.load {buffer}[{at}] : {type}"))
            writer.observe()


def memory_program(seed, loops=False, buffers_in_memory=False):
    """With `loops`, it is mostly arithmetic in loops. The interpreter cannot keep buffers in memory."""
    rng = random.Random(seed)
    body, main = Writer(rng, loops), Writer(rng, loops)
    body.cells = 0.7 if buffers_in_memory else 0
    body.allocate()
    body.statements(rng.randint(4, 10) if loops else rng.randint(10, 30))
    for number in body.numbers[3:]:
        body.numbers.append(number)
        body.observe()
    _total(body, rng.sample(body.buffers, 2))
    main.buffers = [(main.define(f"memref.get_global @{name} : {ROW}"), ROW) for name in ("first", "second")]
    for buffer, _ in main.buffers:
        main.line(f"linalg.fill ins(%y : i64) outs({buffer} : {ROW})")
    main.allocate()
    main.allocate()
    first = main.general()
    second = first if rng.random() < 0.4 else main.general()
    signature = f"(i64, i64, i64, i64, {VIEW}, {VIEW}) -> i64"
    result = main.define(f"func.call @work(%n, %d, %x, %y, {first}, {second}) : {signature}")
    _total(main, main.buffers)
    start = f"""
{"".join(f"%c{number} = arith.constant {number} : index{chr(10)}" for number in range(4))}
{"".join(f"%k{number} = arith.constant {number} : i64{chr(10)}" for number in (0, 3, 7))}
%back = arith.constant -1 : index
%false = arith.constant false
%table = arith.constant dense<[5, 6, 7, 8]> : tensor<4xi64>
%ni = arith.index_cast %n : i64 to index
%di = arith.index_cast %d : i64 to index
%positive = arith.cmpi sgt, %d, %k0 : i64
%guard = arith.select %positive, %ni, %c0 : index
%sum = memref.alloca() : memref<i64>
memref.store %k0, %sum[] : memref<i64>
"""
    end = "%total = memref.load %sum[] : memref<i64>"
    numbers = "%n: i64, %d: i64, %x: i64, %y: i64"
    newline = "\n"
    return f"""
func.func @main({numbers}) -> (i64, i64) {{{start}{newline.join(main.lines)}
{end}
return {result}, %total : i64, i64
}}
func.func private @work({numbers}, %p: {VIEW}, %q: {VIEW}) -> i64 {{{start}{newline.join(body.lines)}
{end}
return %total : i64
}}{HELPERS}"""


def linked(programs):
    """One module whose first function runs all the programs, since each call of LLVM takes long."""
    count, numbers = len(programs), "%n: i64, %d: i64, %x: i64, %y: i64"
    calls = [f"%r{at}:2 = call @main{at}(%n, %d, %x, %y) : (i64, i64, i64, i64) -> (i64, i64)" for at in range(count)]
    results, type = ", ".join(f"%r{at}#0, %r{at}#1" for at in range(count)), f"tensor<{count}x2xi64>"
    lines = [f"func.func @all({numbers}) -> {type} {{", *calls, f"%all = tensor.from_elements {results} : {type}"]
    renamed = [re.sub(r"@\w+", rf"\g<0>{at}", program) for at, program in enumerate(programs)]
    return "\n".join([*lines, f"return %all : {type}", "}", *renamed])
