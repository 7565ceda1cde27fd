"""What a function decrypts to after HEIR has packed it: its encrypt, kernel and decrypt functions, run in the clear."""

import re
import subprocess

import numpy as np

import rewright
from rewright.dialects import func
from support.tools import compiled, need

_SIGNATURE = re.compile(r"func\.func @(\w+)\((.*?)\) -> (.*?)(?: attributes .*)? \{$", re.M)


def _types(listed):
    while "{" in listed:
        listed = re.sub(r"\{[^{}]*\}", "", listed)
    return re.findall(r"(?:^|[:,(] ?)(tensor<[^>]*>|[if]\d+)", listed)


def through_heir(text, slots=1024):
    """HEIR's form of a function of one result, behind an `@entry` with its own signature. None if HEIR refuses."""
    flags = [
        f"--annotate-module=backend=openfhe scheme={'ckks' if 'f32' in text else 'bgv'}",
        f"--mlir-to-secret-arithmetic=min-slot-count={slots} unroll-fhe-kernel-loops=true",
        "--secret-forget-secrets",
        "--mlir-print-elementsattrs-with-hex-if-larger=-1",
    ]
    done = subprocess.run([need("heir-opt"), *flags], input=text, capture_output=True, text=True, timeout=120)
    if done.returncode:
        return None
    signatures = {name: (_types(ins), _types(outs)) for name, ins, outs in _SIGNATURE.findall(done.stdout)}
    name, ins, outs = _SIGNATURE.search(text).groups()
    ins, (result,), body = _types(ins), _types(outs), []

    def call(callee, *values):
        if callee not in signatures:
            return values[0]
        takes, gives = signatures[callee]
        body.append(f"%v{len(body)} = func.call @{callee}({', '.join(values)}) : ({', '.join(takes)}) -> {gives[0]}")
        return f"%v{len(body) - 1}"

    encrypted = [call(f"{name}__encrypt__arg{i}", f"%a{i}") for i in range(len(ins))]
    last = call(f"{name}__decrypt__result0", call(name, *encrypted))
    arguments = ", ".join(f"%a{i}: {type}" for i, type in enumerate(ins))
    entry = "\n".join([f"func.func @entry({arguments}) -> {result} {{", *body, f"return {last} : {result}", "}"])
    head, _, rest = done.stdout.partition("\n  func.func")
    return f"{head}\n{entry}\n  func.func{rest}"


def assert_decrypts(module, remarks):
    """HEIR gets a packed module right, or else refuses it and gets its kernel right. Returns whether it refused."""
    slots = max([1024, *map(int, re.findall(r"min-slot-count=(\d+)", "\n".join(remarks)))])
    refused = (lowered := through_heir(str(module), slots)) is None
    if refused:
        module = rewright.parse(str(module))
        assert rewright.optimize(module, "outline-packing{kernel-only}") == []
        lowered = through_heir(str(module), slots)
        assert lowered is not None, str(module)
    rng = np.random.default_rng(0)
    arguments = [rng.integers(-9, 10, type.shape) for type in module.walk(func.Func)[0].function_type.inputs]
    (got,), (want,) = compiled(lowered)(*arguments), rewright.semantics.run(module, *arguments)
    np.testing.assert_allclose(got, want, rtol=1e-3 * (got.dtype.kind == "f"), atol=1e-3, err_msg=str(module))
    return refused
