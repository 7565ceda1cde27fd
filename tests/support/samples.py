"""Takes sample files apart: into functions to run, and into single ops to mutate."""

import os
import random
import re
import subprocess
from pathlib import Path

import numpy as np

import rewright
from rewright.define import ConstantLike, Terminator
from rewright.semantics import compare, run
from support.refining import canonical
from support.tools import compiled, need

DATA = Path(__file__).parents[1] / "data"


def functions(sample):
    """Each public function of a file in data/dialects, by name, as a module of its own."""
    module = rewright.parse((DATA / "dialects" / sample).read_text())
    found = [op for op in module.walk() if op.name == "func.func" and op.is_public]
    return {op.sym_name: rewright.ir.to_text(op, local_scope=True) for op in found}


def assert_agrees_with_llvm(text, trials=12, tolerance=1e-5):
    native, module, rng = compiled(text), rewright.parse(text), np.random.default_rng(0)
    for _ in range(trials):
        arguments = native.sample(rng)
        narrow = [a.astype(bool) if port.element == "i1" else a for a, port in zip(arguments, native.inputs)]
        for position, (got, want) in enumerate(zip(run(module, *narrow), native(*arguments), strict=True)):
            assert not np.ma.is_masked(got), position
            if want.dtype.kind == "f":
                np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance, err_msg=f"result {position}")
            else:
                np.testing.assert_array_equal(got, want, err_msg=f"result {position}")


def rule_cases(sample):
    """The functions of a file in data/canonicalize, by name, each after the ops that it must be left with."""
    cases = (DATA / "canonicalize" / sample).read_text().split("// LEAVES:")[1:]
    return {re.search(r"@(\w+)", case)[1]: case for case in cases}


def assert_leaves(case, trials=16):
    """Gives the canonicalized text of one of `rule_cases`."""
    leaves, _, text = case.partition("\n")
    module = canonical(text)
    left = [op.name.partition(".")[2] for op in module.walk()[1:] if not isinstance(op, (ConstantLike, Terminator))]
    assert sorted(left) == sorted(leaves.split())
    compare(text, str(module), trials=trials)
    return str(module)


def _isolated(op):
    """The op in generic form, on the arguments of a function, or None if its regions use other values."""
    if any(not op.contains(value.block.parent) for inner in op.walk() for value in inner.operands):
        return None
    text = rewright.ir.to_text(op, generic=True, local_scope=True).strip()
    text = re.sub(r" \{linalg.memoized_indexing_maps = [^{}]*\}", "", text)
    return re.sub(r'^[^"]*("[\w.]+")\([^)]*\)', r"\1(OPERANDS)", text, count=1)


def _mutate(text, rng):
    def one_of(pattern, choose):
        found = list(re.finditer(pattern, text))
        match = rng.choice(found) if found else None
        return text if match is None else text[: match.start()] + choose(match[0]) + text[match.end() :]

    def everywhere(pattern, choose):
        old = rng.choice(re.findall(pattern, text) or ["f32"])
        return text.replace(old, choose(old))

    element = lambda _: rng.choice(["i1", "i8", "i32", "f16", "f32", "index"])  # noqa: E731
    size = lambda _: rng.choice(["1x", "2x", "3x", "4x", "6x", "?x", "[4]x", "", "1x2x"])  # noqa: E731
    return rng.choice(
        [
            lambda: one_of(r"(?<!array<)(?:[if]\d+|index)\b", element),
            lambda: everywhere(r"(?<!array<)(?:i[138]\d?|f32)\b", element),
            lambda: one_of(r"\d+x", size),
            lambda: everywhere(r"\d+x", size),
            lambda: one_of(r"(?<=[ \[<])-?\d+(?=[,>\] ])", lambda _: str(rng.randint(-2, 5))),
            lambda: one_of(r", -?\d+(?=[,>\]])", lambda old: rng.choice(["", old * 2])),
            lambda: one_of(r"(?<=[( ])d\d(?=[,) ])(?![^()]*\) ->)", lambda _: rng.choice(["d0", "d1", "d2", "0"])),
            lambda: one_of(r"tensor|memref|vector(?=<)", lambda _: rng.choice(["tensor", "memref", "vector"])),
            lambda: one_of(r"(?<=kind<)\w+", lambda _: rng.choice(["add", "xor", "maxnumf", "exp"])),
            lambda: one_of(r"parallel|reduction(?=>)", lambda _: rng.choice(["parallel", "reduction"])),
        ]
    )()


def _split_types(text):
    types, depth = [""], 0
    for letter in text:
        depth += (letter in "<([") - (letter in ">)]")
        types[-1:] = [types[-1], ""] if letter == "," and not depth else [types[-1] + letter]
    return [type for type in types if type]


def mutants(samples, count, seed=0):
    """Functions that each hold one op of the samples with a type, a size or an attribute changed."""
    rng, ops = random.Random(seed), {}
    for sample in samples:
        dialect = re.match(r"[a-z]+", sample)[0]
        for op in rewright.parse((DATA / "dialects" / sample).read_text()).walk():
            if op.name.startswith(dialect) and op.parent.name == "func.func" and (text := _isolated(op)):
                ops.setdefault(re.sub(r"_.*", "_", op.name) if "named" in sample else op.name, []).append(text)
    found = {}
    while len(found) < count:
        text = _mutate(rng.choice(rng.choice(list(ops.values()))), rng)
        types = _split_types(re.search(r" : \((.*)\) -> ", text.splitlines()[-1])[1])
        names = [f"%operand{position}" for position in range(len(types))]
        arguments = ", ".join(f"{name}:{type}" for name, type in zip(names, types))
        found[f"func.func @f({arguments}) {{\n{text.replace('OPERANDS', ', '.join(names))}\nreturn\n}}\n"] = None
    return list(found)


def mlir_accepts(texts):
    """mlir-opt's verdict on each text, or None where it crashes."""
    command, quiet = [need("mlir-opt-22"), "--split-input-file"], os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}
    done = subprocess.run(command, input="// -----\n".join(texts), capture_output=True, text=True, env=quiet)
    if done.returncode in (0, 1):
        return [bool(part.strip()) for part in done.stdout.split("// -----")]
    half = len(texts) // 2
    return mlir_accepts(texts[:half]) + mlir_accepts(texts[half:]) if half else [None]


def disagreements(texts):
    """The texts that only mlir-opt accepts, with our errors, and those that only we accept."""
    refused, accepted = [], []
    for text, valid in zip(texts, mlir_accepts(texts), strict=True):
        try:
            rewright.parse(text)
        except rewright.ir.Error as error:
            refused += [f"{text}{error}"] if valid else []
            continue
        accepted += [text] if valid is False else []
    return refused, accepted
