"""Holds random programs to three judges: the interpreter, the interpreter after optimizing, and LLVM's machine code.

For a long run, from tests/: `python -m support.three_ways FIRST_SEED COUNT [PIPELINE]`.
"""

import sys
from collections import Counter

import numpy as np

import rewright
from rewright.semantics import CannotRun, Mismatch, UndefinedBehaviour, compare
from rewright.semantics.running.budget import DEFAULT_BUDGET
from rewright.semantics.running.calling import draw_arguments
from rewright.semantics.running.functions import functions_of
from rewright.semantics.running.inputs import Sampler
from support.native import LOWER
from support.programs import random_program
from support.tools import compiled

TRIALS = 4
BATCH = 50
# arith-expand makes minimumf and maximumf into selects that take -0.0 and 0.0 as equal.
PASSES = LOWER.replace("arith-expand", "convert-arith-to-llvm")


def _conversions(kind):
    """The casts, each with its result, that take a lane from an i64 word. Reversed, they bring it back."""
    if kind.is_float:
        return [("bitcast", "bitcast", "f64"), ("truncf", "extf", kind.element)][: 1 + (kind.element != "f64")]
    if kind.element == "index":
        return [("index_cast", "index_cast", "index")]
    return [("trunci", "extui" if kind.width == 1 else "extsi", kind.element)] * (kind.element != "i64")


class _Driver:
    """One function that runs many programs, on 64-bit words. Each has a word that says whether it may run."""

    def __init__(self, programs):
        self.lines, self.read, self.written = [], 0, []
        for program in programs:
            self.call(program)
        words, results = f"tensor<{self.read}xi64>", f"tensor<{len(self.written)}xi64>"
        body = "\n".join(self.lines).replace("WORDS", words)
        self.text = f"""func.func @driver(%words: {words}) -> {results} {{
            {body}
            %results = tensor.from_elements {", ".join(self.written)} : {results}
            return %results : {results}
        }}\n""" + "".join(program.text for program in programs)

    def emit(self, text):
        self.lines.append(f"%d{len(self.lines)} = {text}")
        return f"%d{len(self.lines) - 1}"

    def index(self, value):
        return self.emit(f"arith.constant {value} : index")

    def word(self):
        self.read += 1
        return self.emit(f"tensor.extract %words[{self.index(self.read - 1)}] : WORDS")

    def argument(self, kind):
        lanes = []
        for _ in range(kind.count):
            lane, type = self.word(), "i64"
            for inward, _, target in _conversions(kind):
                lane, type = self.emit(f"arith.{inward} {lane} : {type} to {target}"), target
            lanes.append(lane)
        return self.emit(f"{kind.container}.from_elements {', '.join(lanes)} : {kind}") if kind.container else lanes[0]

    def words(self, value, kind):
        for position in np.ndindex(kind.shape):
            lane, steps = value, _conversions(kind)
            if kind.container == "vector":
                lane = self.emit(f"vector.extract {value}{list(position)} : {kind.element} from {kind}")
            elif kind.container:
                lane = self.emit(f"tensor.extract {value}[{', '.join([*map(self.index, position)])}] : {kind}")
            for (_, outward, type), target in reversed(list(zip(steps, ["i64", "f64"]))):
                lane = self.emit(f"arith.{outward} {lane} : {type} to {target}")
            yield lane

    def call(self, program):
        enabled, count = self.emit(f"arith.trunci {self.word()} : i64 to i1"), sum(k.count for k in program.outputs)
        types, zero = ", ".join(["i64"] * count), self.emit("arith.constant 0 : i64")
        self.lines.append(f"%{program.name}:{count} = scf.if {enabled} -> ({types}) {{")
        arguments = ", ".join([self.argument(kind) for kind in program.inputs])
        signature = " -> ".join(f"({', '.join(map(str, kinds))})" for kinds in (program.inputs, program.outputs))
        self.lines.append(f"%r:{len(program.outputs)} = func.call @{program.name}({arguments}) : {signature}")
        words = [word for n, kind in enumerate(program.outputs) for word in self.words(f"%r#{n}", kind)]
        self.lines += [f"scf.yield {', '.join(words)} : {types}", "} else {"]
        self.lines += [f"scf.yield {', '.join([zero] * count)} : {types}", "}"]
        self.written += [f"%{program.name}#{n}" for n in range(count)]


def _words(arrays):
    """Lanes as words, with one NaN for all."""
    flat = [np.ma.getdata(array).ravel() for array in arrays]
    floats = [np.where(np.isnan(a), np.nan, a.astype(float)).view(np.int64) if a.dtype.kind == "f" else a for a in flat]
    return np.concatenate([array.astype(np.int64) for array in floats])


def _against_llvm(programs, functions, tally):
    # In vectors of odd widths, x86 code generation lets unused bits, and poison, leak into other lanes.
    # Scalarizing prevents most of that.
    native = compiled(_Driver(programs).text, passes=PASSES, scalarize=True)
    for trial in range(TRIALS):
        words, runs = [], []
        for program in programs:
            function = functions[program.name]
            arguments = draw_arguments(function, Sampler(int(program.name[1:]), trial), DEFAULT_BUDGET)
            try:
                results = rewright.run(function, *arguments)
            except UndefinedBehaviour:
                results = None
            words += [results is not None, *_words(arguments)]
            runs.append((program, arguments, results))
        remaining = native(words)[0]
        for program, arguments, results in runs:
            tally["runs with undefined behaviour" if results is None else "runs against LLVM"] += 1
            for position, kind in enumerate(program.outputs):
                actual, remaining = np.split(remaining, [kind.count])
                if results is not None:
                    sound = ~np.ma.getmaskarray(results[position]).ravel()
                    actual = actual.view(float) if kind.is_float else actual
                    tally["lanes against LLVM"] += int(sound.sum())
                    if (_words([results[position]]) != _words([actual]))[sound].any():
                        yield f"out{position} is {results[position]}, not LLVM's {actual}: {arguments}\n{program.text}"


def disagreements(seeds, pipeline="canonicalize,cse", tally=None):
    """A description of each disagreement. `tally` counts what was compared."""
    tally = Counter() if tally is None else tally
    for start in range(0, len(seeds), BATCH):
        programs = [random_program(seed) for seed in seeds[start : start + BATCH]]
        modules = [rewright.parse(program.text) for program in programs]
        for program, module in zip(programs, modules):
            optimized = rewright.parse(program.text)
            rewright.optimize(optimized, pipeline)
            tally["programs"] += 1
            try:
                compare(module, optimized, trials=2 * TRIALS)
                tally["programs compared after optimizing"] += 1
            except Mismatch as mismatch:
                yield f"{mismatch}\n{program.text}"
            except CannotRun as reason:
                assert "every input tried" in str(reason), reason
        yield from _against_llvm(programs, {k: v for module in modules for k, v in functions_of(module).items()}, tally)


if __name__ == "__main__":
    first, total, counts = int(sys.argv[1]), int(sys.argv[2]), Counter()
    for description in disagreements(range(first, first + total), *sys.argv[3:], tally=counts):
        counts["disagreements"] += 1
        print(description, flush=True)
    print(dict(counts))
    sys.exit(bool(counts["disagreements"]))
