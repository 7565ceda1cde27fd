"""Seeded programs of several functions, with recursion, loops of blocks, stores, and many constant or dead values."""

from support.control_programs import BUFFER, START, Scope, Writer, types

INPUTS = "i64, i64, i1, index"
SHARED = f"{BUFFER}, index, i1, index"
"""What every helper takes first: the memory, how deep it may still recurse, a flag and a small index."""


class FunctionWriter(Writer):
    """Helpers call later ones freely, and earlier ones or themselves only while their fuel lasts."""

    def __init__(self, seed):
        super().__init__(seed)
        self.seed, self.current = seed, -1
        self.shapes = [(self.random.randint(2, 4), self.random.randint(1, 3)) for _ in range(self.random.randint(2, 4))]

    def number(self, scope):
        return self.random.choice(["%one", "%prime"]) if self.random.random() < 0.3 else super().number(scope)

    def call_of(self, scope, callee, fuel):
        (inputs, outputs), name = self.shapes[callee], f"@helper{self.seed}_{callee}"
        signature = f"({SHARED}, {types(inputs)}) -> ({types(outputs)})"
        shared = f"%m, {fuel}, {self.random.choice(scope.flags)}, {self.random.choice(['%n', '%c1'])}"
        arguments = f"({shared}, {self.numbers(scope, inputs)}) : {signature}"
        if self.random.random() < 0.1:
            address = self.define(f"func.constant {name} : {signature}")
            return self.results(scope, outputs, f"func.call_indirect {address}{arguments}")
        return self.results(scope, outputs, f"func.call {name}{arguments}")

    def call(self, scope):
        later = range(self.current + 1, len(self.shapes))
        if later and scope.depth < 2:
            scope.numbers += self.call_of(scope, self.random.choice(later), "%c0" if scope.depth else "%fuel")

    def recursion(self, scope):
        may_go_on = self.define("arith.cmpi sgt, %fuel, %c0 : index")
        results = self.results(scope, 1, f"scf.if {may_go_on} -> i64 {{")
        less = self.define("arith.subi %fuel, %c1 : index")
        inner = self.call_of(scope, self.random.randint(0, self.current), less)
        self.lines.append(f"scf.yield {self.random.choice(inner)} : i64 }} else {{")
        self.lines.append(f"scf.yield {self.number(scope)} : i64 }}")
        scope.numbers += results

    def loop_of_blocks(self, scope):
        head, end, (counter, x, y, z) = self.name("^b"), self.name("^b"), (self.name() for _ in range(4))
        self.lines.append(f"cf.br {head}(%c0, {self.numbers(scope, 2)} : index, i64, i64)")
        self.lines.append(f"{head}({counter}: index, {x}: i64, {y}: i64):")
        scope.numbers += [x, y]
        self.arithmetic(scope)
        again = self.define(f"arith.cmpi slt, {counter}, %n : index")
        back = (
            f"{head}({self.define(f'arith.addi {counter}, %c1 : index')}, {self.numbers(scope, 2)} : index, i64, i64)"
        )
        self.lines.append(f"cf.cond_br {again}, {back}, {end}({self.number(scope)} : i64)\n{end}({z}: i64):")
        scope.numbers.append(z)

    def helper(self, position):
        self.current, (inputs, outputs) = position, self.shapes[position]
        numbers = ["%a", "%b", "%c", "%d"][:inputs]
        listed = ", ".join(f"{number}: i64" for number in numbers)
        heading = f"(%m: {BUFFER}, %fuel: index, %flag: i1, %any: index, {listed}) -> ({types(outputs)})"
        visibility = "" if self.random.random() < 0.15 else "private"
        self.lines.append(f"func.func {visibility} @helper{self.seed}_{position}{heading} {{{START}")
        scope = Scope(numbers, depth=1)
        self.block(scope, self.random.randrange(3))
        scope.depth = 0
        for step in (self.call, self.recursion, self.loop_of_blocks, self.store):
            if self.random.random() < 0.4:
                step(scope)
        if self.random.random() < 0.4:
            early, late = self.name("^b"), self.name("^b")
            self.lines.append(f"cf.cond_br {self.random.choice(scope.flags)}, {early}, {late}\n{early}:")
            self.lines.append(f"return {self.numbers(scope, outputs)} : {types(outputs)}\n{late}:")
        self.lines.append(f"return {self.numbers(scope, outputs)} : {types(outputs)} }}")

    def main(self):
        self.lines.append(f"""func.func @main{self.seed}(%a: i64, %b: i64, %flag: i1, %any: index) -> i64 {{{START}
          %fuel = arith.constant 2 : index
          %m = memref.alloc() : {BUFFER}
          affine.for %i = 0 to 8 {{ affine.store %a, %m[%i] : {BUFFER} }}""")
        scope = Scope()
        scope.numbers += self.call_of(scope, 0, "%fuel")
        self.block(scope, 3)
        self.call(scope)
        used = [value for value in scope.numbers if self.random.random() < 0.5]
        used += [self.define(f"affine.load %m[{place}] : {BUFFER}") for place in range(8)]
        total = "%a"
        for value in used:
            total = self.define(f"arith.addi {self.define(f'arith.muli {total}, %prime : i64')}, {value} : i64")
        self.lines.append(f"memref.dealloc %m : {BUFFER}\nreturn {total} : i64 }}")


def random_calls(seeds):
    """A module whose `main` takes two i64, an i1 and an index, and gives a digest of each seed's results and memory."""
    lines = [f"func.func @main(%a: i64, %b: i64, %flag: i1, %any: index) -> ({types(len(seeds))}) {{"]
    lines += [f"%r{seed} = call @main{seed}(%a, %b, %flag, %any) {{no_inline}} : ({INPUTS}) -> i64" for seed in seeds]
    lines.append(f"return {', '.join(f'%r{seed}' for seed in seeds)} : {types(len(seeds))} }}")
    for writer in map(FunctionWriter, seeds):
        writer.main()
        for position in range(len(writer.shapes)):
            writer.helper(position)
        lines += writer.lines
    return "\n".join(lines)
