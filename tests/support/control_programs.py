"""Seeded programs of nested loops, branches, affine maps, memory accesses and calls, free of undefined behaviour."""

from dataclasses import dataclass, field, replace

from support.writing import ProgramWriter

BUFFER = "memref<8xi64>"
START = """
  %true = arith.constant true
  %false = arith.constant false
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i64
  %prime = arith.constant 31 : i64
  %n = arith.andi %any, %c3 : index
  %small = arith.index_cast %n : index to i64
  %short = arith.trunci %b : i64 to i32
  %wide = arith.index_cast %short : i32 to index
"""
"""The values that the first `Scope` of a function names."""
HELPERS = f"""
func.func private @bump(%m: {BUFFER}, %x: i64) -> i64 {{
  %old = affine.load %m[3] : {BUFFER}
  %new = arith.addi %old, %x : i64
  affine.store %new, %m[3] : {BUFFER}
  return %old : i64
}}
func.func private @least(%x: i64, %y: i64) -> i64 {{
  %less = arith.cmpi slt, %x, %y : i64
  cf.cond_br %less, ^first, ^second
^first:
  return %x : i64
^second:
  return %y : i64
}}
"""


@dataclass
class Scope:
    """The values that an op may use."""

    numbers: list = field(default_factory=lambda: ["%a", "%b"])
    flags: list = field(default_factory=lambda: ["%flag", "%true", "%false"])
    symbols: list = field(default_factory=lambda: ["%n", "%wide", "%c0", "%c1", "%c3"])
    dims: list = field(default_factory=list)
    depth: int = 0

    def inner(self, numbers=(), dims=()):
        return replace(
            self,
            numbers=[*self.numbers, *numbers],
            flags=[*self.flags],
            dims=[*self.dims, *dims],
            depth=self.depth + 1,
        )


class Writer(ProgramWriter):
    def number(self, scope):
        return self.random.choice(scope.numbers[-4:] if self.random.random() < 0.7 else scope.numbers)

    def numbers(self, scope, count):
        return ", ".join(self.number(scope) for _ in range(count))

    def block(self, scope, size):
        leaves = [self.arithmetic, self.comparison, self.index, self.index, self.load, self.store, self.call]
        nests = [self.scf_for, self.scf_if, self.scf_while, self.switch, self.branches, self.affine_for, self.affine_if]
        for _ in range(size):
            self.random.choice(leaves + nests if scope.depth < 3 else leaves)(scope)

    def region(self, scope, terminator, count):
        self.block(scope, self.random.randrange(4))
        self.lines.append(f"{terminator} {self.numbers(scope, count)} : {types(count)}")

    def results(self, scope, count, text):
        name = self.name()
        self.lines.append(f"{name}:{count} = {text}")
        return [f"{name}#{position}" for position in range(count)]

    def arithmetic(self, scope):
        op = self.random.choice(["addi", "subi", "muli", "xori"])
        scope.numbers.append(self.define(f"arith.{op} {self.numbers(scope, 2)} : i64"))

    def comparison(self, scope):
        flag = self.define(f"arith.cmpi slt, {self.numbers(scope, 2)} : i64")
        scope.flags += [flag, self.define(f"arith.xori {flag}, %true : i1")]

    def expression(self, depth=2):
        kind = self.random.choice(["+", "+", "-", "*", "mod", "floordiv", "ceildiv"])
        if depth == 0:
            return self.random.choice(["d0", "d1", "s0", "d0", str(self.random.randrange(-9, 9))])
        rhs = self.expression(depth - 1) if kind in "+-" else self.random.choice([2, 3, 4, 6])
        return f"({self.expression(self.random.randrange(depth))} {kind} {rhs})"

    def operands(self, scope):
        dims = [self.random.choice(scope.dims[-3:] or scope.symbols), self.random.choice(scope.dims + scope.symbols)]
        return f"({', '.join(dims)})[{self.random.choice(scope.symbols)}]"

    def mapped(self, scope, results):
        return f"affine_map<(d0, d1)[s0] -> ({results})>{self.operands(scope)}"

    def index(self, scope):
        op = self.random.choice(["apply", "apply", "apply", "min", "max"])
        results = ", ".join(self.expression() for _ in range(1 if op == "apply" else self.random.randint(1, 3)))
        value = self.define(f"affine.{op} {self.mapped(scope, results)}")
        if op == "apply":
            scope.dims.append(value)
        scope.numbers.append(self.define(f"arith.index_cast {value} : index to i64"))

    def place(self, scope):
        dialect = self.random.choice(["affine", "memref"])
        if self.random.random() < 0.6:
            return dialect, f"%m[%c3] : {BUFFER}"
        at = self.define(f"affine.apply {self.mapped(scope, f'{self.expression(1)} mod 8')}")
        return dialect, f"%m[{at}] : {BUFFER}"

    def load(self, scope):
        dialect, place = self.place(scope)
        scope.numbers.append(self.define(f"{dialect}.load {place}"))

    def store(self, scope):
        dialect, place = self.place(scope)
        self.lines.append(f"{dialect}.store {self.number(scope)}, {place}")

    def call(self, scope):
        bump = f"@bump(%m, {self.number(scope)}) : ({BUFFER}, i64) -> i64"
        least = f"@least({self.numbers(scope, 2)}) : (i64, i64) -> i64"
        scope.numbers.append(self.define(f"func.call {self.random.choice([bump, least])}"))

    def loop(self, scope, dialect, bounds):
        count, counter = self.random.randint(1, 3), self.name()
        carried = [self.name() for _ in range(count)]
        initial = ", ".join(f"{name} = {self.number(scope)}" for name in carried)
        header = f"{dialect}.for {counter} = {bounds} iter_args({initial}) -> ({types(count)}) {{"
        results = self.results(scope, count, header)
        number = self.define(f"arith.index_cast {counter} : index to i64")
        self.region(scope.inner([number, *carried], [counter] * (dialect == "affine")), f"{dialect}.yield", count)
        self.lines.append("}")
        scope.numbers += results

    def scf_for(self, scope):
        lower, upper = self.random.choices(["%c0", "%c1", "%n"])[0], self.random.choice(["%c1", "%c3", "%n"])
        self.loop(scope, "scf", f"{lower} to {upper} step {self.random.choice(['%c1', '%c3'])}")

    def affine_for(self, scope):
        lower = self.random.choice(["0", "-2", f"max {self.mapped(scope, f'{self.expression(1)} mod 3, -1')}"])
        upper = self.random.choice(["0", "1", "3", "%n", f"min {self.mapped(scope, f'{self.expression(1)}, 4')}"])
        self.loop(scope, "affine", f"{lower} to {upper} step {self.random.randint(1, 3)}")

    def conditional(self, scope, dialect, condition):
        count = self.random.randint(1, 2)
        results = self.results(scope, count, f"{dialect}.if {condition} -> ({types(count)}) {{")
        for closing in ("} else {", "}"):
            self.region(scope.inner(), f"{dialect}.yield", count)
            self.lines.append(closing)
        scope.numbers += results

    def scf_if(self, scope):
        self.conditional(scope, "scf", self.random.choice(scope.flags))

    def affine_if(self, scope):
        test = f"{self.expression(1)} {self.random.choice(['>=', '=='])} 0"
        self.conditional(scope, "affine", f"affine_set<(d0, d1)[s0] : ({test})>{self.operands(scope)}")

    def switch(self, scope):
        results = self.results(scope, 1, f"scf.index_switch {self.random.choice(['%n', '%c1', '%c3'])} -> i64")
        for label in ("case 1", "case 2", "default"):
            self.lines.append(f"{label} {{")
            self.region(scope.inner(), "scf.yield", 1)
            self.lines.append("}")
        scope.numbers += results

    def scf_while(self, scope):
        counter, x, y, count, p, q = (self.name() for _ in range(6))
        signature = "(index, i64, i64)"
        initial = f"{counter} = %c0, {x} = {self.number(scope)}, {y} = {self.number(scope)}"
        results = self.results(scope, 3, f"scf.while ({initial}) : {signature} -> {signature} {{")
        before, after = scope.inner([x, y]), scope.inner([p, q])
        self.block(before, self.random.randrange(2))
        again = self.random.choice([self.define(f"arith.cmpi slt, {counter}, %n : index")] * 3 + ["%false"])
        self.lines.append(f"scf.condition({again}) {counter}, {self.numbers(before, 2)} : index, i64, i64")
        self.lines.append(f"}} do {{ ^bb0({count}: index, {p}: i64, {q}: i64):")
        self.block(after, self.random.randrange(3))
        following = self.define(f"arith.addi {count}, %c1 : index")
        self.lines.append(f"scf.yield {following}, {self.numbers(after, 2)} : index, i64, i64 }}")
        scope.numbers += results[1:]

    def graph(self, scope, terminator):
        """Blocks that only branch forward, and end in the terminator."""
        labels = [self.name("^b") for _ in range(self.random.randrange(6))]
        inner = scope
        for position, label in enumerate(labels):

            def target(later=labels[position : position + 3], inner=inner):
                return f"{self.random.choice(later)}({self.number(inner)} : i64)"

            key = self.random.choice(["%small", "%one"])
            branches = [
                f"cf.br {target()}",
                f"cf.cond_br {self.random.choice(inner.flags)}, {target()}, {target()}",
                f"cf.switch {key} : i64, [default: {label}(%b : i64), 1: {target()}, 2: {target()}]",
            ]
            argument = self.name()
            self.lines += [self.random.choice(branches), f"{label}({argument}: i64):"]
            inner = scope.inner([argument])
            self.block(inner, self.random.randrange(2))
        self.lines.append(f"{terminator} {self.number(inner)} : i64")

    def branches(self, scope):
        results = self.results(scope, 1, "scf.execute_region -> i64 {")
        self.graph(scope.inner(), "scf.yield")
        self.lines.append("}")
        scope.numbers += results


def types(count):
    return ", ".join(["i64"] * count)


def random_program(seed, size=12, writer=Writer):
    """A module whose function `main` takes two i64, an i1 and a small index, and gives an i64 and its memory."""
    writer, scope = writer(seed), Scope()
    writer.block(scope, size)
    total = "%a"
    for value in scope.numbers[2:]:
        if writer.random.random() < 0.6:
            total = writer.define(f"arith.addi {writer.define(f'arith.muli {total}, %prime : i64')}, {value} : i64")
    body = "\n".join(writer.lines)
    return f"""
func.func @main(%a: i64, %b: i64, %flag: i1, %any: index) -> (i64, vector<8xi64>) {{{START}
  %m = memref.alloc() : {BUFFER}
  affine.for %i = 0 to 8 {{ affine.store %a, %m[%i] : {BUFFER} }}
{body}
  %memory = affine.vector_load %m[0] : {BUFFER}, vector<8xi64>
  memref.dealloc %m : {BUFFER}
  return {total}, %memory : i64, vector<8xi64>
}}
{HELPERS}"""
