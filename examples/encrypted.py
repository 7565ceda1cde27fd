"""Runs a kernel on real ciphertexts, before and after `minimize-rotations`, under Microsoft SEAL's BFV scheme.

    pip install 'rewright[seal]'
    python examples/encrypted.py --size 64        # a dot product, written as a scalar loop
    python examples/encrypted.py KERNEL.mlir      # or your own: integer +, -, *, rotations and extractions

All arguments are encrypted. Their length must be a power of two, so that copies of them fill a row of slots.
"""

from __future__ import annotations

import argparse
import operator
import random
import sys
import time
from collections.abc import Callable
from typing import Any

import rewright
from rewright import ir, semantics
from rewright.dialects import arith, func, tensor
from rewright.dialects.tensor_ext import Rotate

try:
    from tenseal import sealapi as seal  # type: ignore[import-untyped]
except ImportError:
    sys.exit("error: this example needs tenseal: pip install 'rewright[seal]'")

DEGREE = 8192
ROW = DEGREE // 2
ARITHMETIC: dict[type[ir.Op], tuple[str, Callable[[int, int], int]]] = {
    arith.AddI: ("add", operator.add),
    arith.SubI: ("sub", operator.sub),
    arith.MulI: ("multiply", operator.mul),
}

DOT_PRODUCT = """
func.func @dot(%x: tensor<{size}xi32>, %y: tensor<{size}xi32>) -> i32 {{
  %zero = arith.constant 0 : i32
  %total = affine.for %i = 0 to {size} iter_args(%sum = %zero) -> (i32) {{
    %a = tensor.extract %x[%i] : tensor<{size}xi32>
    %b = tensor.extract %y[%i] : tensor<{size}xi32>
    %product = arith.muli %a, %b : i32
    %next = arith.addi %sum, %product : i32
    affine.yield %next : i32
  }}
  return %total : i32
}}
"""


class Machine:
    """Evaluates straight-line code. A value is a ciphertext or a list of numbers, and a scalar lies in slot 0."""

    def __init__(self) -> None:
        parameters = seal.EncryptionParameters(seal.SCHEME_TYPE.BFV)
        parameters.set_poly_modulus_degree(DEGREE)
        parameters.set_coeff_modulus(seal.CoeffModulus.BFVDefault(DEGREE, seal.SEC_LEVEL_TYPE.TC128))
        parameters.set_plain_modulus(seal.PlainModulus.Batching(DEGREE, 20))
        self.modulus = parameters.plain_modulus().value()
        context = seal.SEALContext(parameters, True, seal.SEC_LEVEL_TYPE.TC128)
        self.generator = seal.KeyGenerator(context)
        public, self.relin_keys = seal.PublicKey(), seal.RelinKeys()
        self.generator.create_public_key(public)
        self.generator.create_relin_keys(self.relin_keys)
        self.encoder, self.evaluator = seal.BatchEncoder(context), seal.Evaluator(context)
        self.encryptor = seal.Encryptor(context, public)
        self.decryptor = seal.Decryptor(context, self.generator.secret_key())

    def encode(self, numbers: list[int]) -> Any:
        plain = seal.Plaintext()
        self.encoder.encode([number % self.modulus for number in numbers] * (DEGREE // len(numbers)), plain)
        return plain

    def encrypt(self, numbers: list[int]) -> Any:
        cipher = seal.Ciphertext()
        self.encryptor.encrypt(self.encode(numbers), cipher)
        return cipher

    def decrypt(self, value: Any, count: int) -> list[int]:
        if isinstance(value, list):
            value = self.encrypt(value)
        if not self.decryptor.invariant_noise_budget(value):
            raise ir.Error("error: the kernel is too deep for these encryption parameters")
        plain = seal.Plaintext()
        self.decryptor.decrypt(value, plain)
        return list(self.encoder.decode_int64(plain)[:count])

    def rotate(self, value: Any, shift: int, keys: Any) -> Any:
        if isinstance(value, list):
            return value[shift % len(value) :] + value[: shift % len(value)]
        if not shift:
            return value
        result = seal.Ciphertext()
        self.evaluator.rotate_rows(value, shift, keys, result)
        return result

    def combine(self, kind: type[ir.Op], a: Any, b: Any) -> Any:
        name, in_clear = ARITHMETIC[kind]
        if isinstance(a, list) and isinstance(b, list):
            return [in_clear(a[slot % len(a)], b[slot % len(b)]) for slot in range(max(len(a), len(b)))]
        if isinstance(a, list):
            a, b = (self.encrypt(a), b) if kind is arith.SubI else (b, a)
        result = seal.Ciphertext()
        if isinstance(b, list):
            getattr(self.evaluator, f"{name}_plain")(a, self.encode(b), result)
        else:
            getattr(self.evaluator, name)(a, b, result)
            self.evaluator.relinearize_inplace(result, self.relin_keys)
        return result

    def run(self, function: func.Func, arguments: list[list[int]]) -> tuple[list[list[int]], str]:
        """The decrypted results, and what they cost. Making keys, encrypting and decrypting are not timed."""
        *ops, terminator = function.body.entry.ops
        shifts: dict[ir.Op, int] = {op: shift_of(op) for op in ops if isinstance(op, Rotate | tensor.Extract)}
        needed = sorted(set(shifts.values()) - {0})
        keys = seal.GaloisKeys()
        self.generator.create_galois_keys([pow(3, shift, 2 * DEGREE) for shift in needed], keys)
        values = dict(zip(function.body.arguments, map(self.encrypt, arguments)))
        start = time.perf_counter()
        for op in ops:
            if isinstance(op, arith.Constant):
                values[op.result] = list(op.value.elements if op.type.is_tensor else [op.value.splat])
            elif op in shifts:
                values[op.result] = self.rotate(values[op.operands[0]], shifts[op], keys)
            elif type(op) in ARITHMETIC:
                values[op.result] = self.combine(type(op), *(values[value] for value in op.operands))
            else:
                raise ir.Error(op.diagnostic(f"this example cannot run '{op.name}' on ciphertexts"))
        seconds = time.perf_counter() - start
        results = [self.decrypt(values[value], value.type.count or 1) for value in terminator.operands]
        return results, f"{seconds:8.3f} s {sum(map(bool, shifts.values())):5} rotations {len(needed):5} keys"


def shift_of(op: ir.Op) -> int:
    amount = op.operands[-1].splat
    if amount is None:
        raise ir.Error(op.diagnostic("this example needs constant shifts and indices"))
    return int(amount % op.operands[0].type.shape[-1])


def compare(module: ir.Op) -> None:
    functions = [function for function in module.walk(func.Func) if not function.is_declaration]
    if len(functions) != 1:
        raise ir.Error("error: the file must define one function")
    types = [value.type for value in functions[0].body.arguments]
    if not all(t.is_tensor and t.rank == 1 and t.element.is_integer and t.count and ROW % t.count == 0 for t in types):
        raise ir.Error(f"error: each argument must be a tensor of integers whose length divides {ROW}")
    rng, machine = random.Random(0), Machine()
    # BFV computes modulo a prime. With small inputs neither that nor the kernel's own type wraps.
    arguments = [[rng.randrange(8) for _ in range(type.shape[0])] for type in types]
    expected = [result.ravel().tolist() for result in semantics.run(module, *arguments)]
    for label, pipeline in (("before", ""), ("after", "minimize-rotations,")):
        program = ir.copy(module)
        rewright.optimize(program, f"{pipeline}full-loop-unroll,canonicalize,cse")
        results, cost = machine.run(program.walk(func.Func)[0], arguments)
        print(f"{label:6} {cost}")
        if results != expected:
            raise ir.Error(f"error: the decrypted results {label} differ from those computed in the clear")
    print("The decrypted results agree with each other, and with a run in the clear.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kernel", nargs="?", help="an MLIR file with one function")
    parser.add_argument("--size", type=int, default=64, help="the length of the dot product (default: 64)")
    options = parser.parse_args()
    try:
        compare(ir.parse_file(options.kernel) if options.kernel else ir.parse(DOT_PRODUCT.format(size=options.size)))
    except ir.Error as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
