"""Seeded programs with all the ops of affine and scf that have a meaning, and a way to run many as machine code."""

from support.control_programs import BUFFER, HELPERS, Writer, random_program

RESULTS = "i64, vector<8xi64>"
SIGNATURE = f"(i64, i64, i1, index) -> ({RESULTS})"
ARGUMENTS = [(5, -7, True, 3), (-(2**62), -(2**31), False, 2), (11, 2**31 - 1, True, 0), (-1, 1, False, 1)]
NARROW_BOUNDS = [(120, -120, 7), (-3, 2, 2), (-9, -4, 3)]


class LoweringWriter(Writer):
    """The trips of its parallel loops commute, so their order does not matter."""

    def block(self, scope, size):
        more = [self.digits, self.division, self.narrow_for, self.scf_parallel, self.affine_parallel, self.forall]
        for _ in range(size):
            if self.random.random() < 0.3:
                self.random.choice(more if scope.depth < 3 else more[:2])(scope)
            else:
                super().block(scope, 1)

    def as_number(self, scope, value):
        scope.numbers.append(self.define(f"arith.index_cast {value} : index to i64"))

    def digits(self, scope):
        basis = self.random.choices(["2", "3", "4", "1", "%c3"], k=self.random.randint(1, 3))
        count = len(basis) + self.random.randrange(2)
        source = self.random.choice(scope.dims + scope.symbols)
        shape = f"({', '.join(basis)}) : {', '.join(['index'] * count)}"
        digits = self.results(scope, count, f"affine.delinearize_index {source} into {shape}")
        self.as_number(scope, self.random.choice(digits))
        self.random.shuffle(digits)
        self.as_number(
            scope, self.define(f"affine.linearize_index [{', '.join(digits)}] by ({', '.join(basis)}) : index")
        )

    def division(self, scope):
        kind = self.random.choice(["mod", "floordiv", "ceildiv"])
        map = f"affine_map<(d0)[s0] -> (d0 {kind} (s0 + 1))>"
        self.as_number(scope, self.define(f"affine.apply {map}({self.random.choice(scope.dims + scope.symbols)})[%n]"))

    def narrow_for(self, scope):
        """Its bounds lie on both sides of the sign bit, so that the two readings differ."""
        bounds = [self.define(f"arith.constant {number} : i8") for number in self.random.choice(NARROW_BOUNDS)]
        is_unsigned, counter, carried = self.random.random() < 0.5, self.name(), self.name()
        header = f"scf.for {'unsigned' * is_unsigned} {counter} = {bounds[0]} to {bounds[1]} step {bounds[2]}"
        results = self.results(scope, 1, f"{header} iter_args({carried} = {self.number(scope)}) -> (i64) : i8 {{")
        self.region(scope.inner([carried, self.define(f"arith.extsi {counter} : i8 to i64")]), "scf.yield", 1)
        self.lines.append("}")
        scope.numbers += results

    def trip(self, scope, counters):
        """Work without effects, and the scope in which it has left its values."""
        inner = scope.inner([self.define(f"arith.index_cast {counter} : index to i64") for counter in counters])
        for _ in range(self.random.randint(1, 3)):
            self.random.choice([self.arithmetic, self.index, self.load])(inner)
        return inner

    def grid(self, lower, upper, step):
        counters = [self.name() for _ in range(self.random.randint(1, 3))]
        bounds = [", ".join(self.random.choices(choices, k=len(counters))) for choices in (lower, upper, step)]
        return counters, f"({', '.join(counters)}) = ({bounds[0]}) to ({bounds[1]}) step ({bounds[2]})"

    def scf_parallel(self, scope):
        counters, grid = self.grid(["%c0", "%c0", "%c1"], ["%c3", "%n"], ["%c1", "%c1", "%c3"])
        results = self.results(scope, 2, f"scf.parallel {grid} init ({self.numbers(scope, 2)}) -> (i64, i64) {{")
        self.lines.append(f"scf.reduce({self.numbers(self.trip(scope, counters), 2)} : i64, i64)")
        for op, end in zip(self.random.choices(["addi", "muli", "xori", "maxsi"], k=2), ",}"):
            x, y = self.name(), self.name()
            self.lines.append(f"{{ ^bb0({x}: i64, {y}: i64):")
            self.lines.append(f"scf.reduce.return {self.define(f'arith.{op} {x}, {y} : i64')} : i64 }}{end}")
        scope.numbers += results

    def affine_parallel(self, scope):
        counters, grid = self.grid(["0", "-1", "max(symbol(%n) - 2, 0)"], ["2", "min(symbol(%n) + 1, 3)"], ["1", "2"])
        kinds = ", ".join(f'"{kind}"' for kind in self.random.choices(["addi", "muli", "andi", "ori"], k=2))
        results = self.results(scope, 2, f"affine.parallel {grid} reduce ({kinds}) -> (i64, i64) {{")
        self.lines.append(f"affine.yield {self.numbers(self.trip(scope, counters), 2)} : i64, i64 }}")
        scope.numbers += results

    def forall(self, scope):
        counter = self.name()
        self.lines.append(f"scf.forall ({counter}) = (1) to ({self.random.choice(['8', '%n'])}) step (2) {{")
        old = self.define(f"memref.load %m[{counter}] : {BUFFER}")
        new = self.define(f"arith.subi {self.number(scope)}, {old} : i64")
        self.lines.append(f"memref.store {new}, %m[{counter}] : {BUFFER} }}")


def program(seed):
    return random_program(seed, 8, LoweringWriter)


def batch(seeds):
    """One module whose first function gives the results of all these programs, so that LLVM is started only once."""
    types = ", ".join([RESULTS] * len(seeds))
    calls = [f"%r{seed}:2 = call @f{seed}(%a, %b, %flag, %any) : {SIGNATURE}" for seed in seeds]
    results = ", ".join(f"%r{seed}#0, %r{seed}#1" for seed in seeds)
    main = f"func.func @main(%a: i64, %b: i64, %flag: i1, %any: index) -> ({types}) {{"
    functions = [program(seed).removesuffix(HELPERS).replace("@main", f"private @f{seed}") for seed in seeds]
    return "\n".join([main, *calls, f"return {results} : {types} }}", *functions, HELPERS])
