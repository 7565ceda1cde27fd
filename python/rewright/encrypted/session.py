"""SEAL's keys, and the operations that BFV and CKKS have in common."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from tenseal import sealapi as seal

from rewright.encrypted.circuit import Circuit, Node
from rewright.encrypted.report import Parameters, Seconds
from rewright.semantics.running.floats import Array

Ciphertext = Any


def made(operation: Callable[..., None], *operands: Any, kind: Any = seal.Ciphertext) -> Any:
    """SEAL writes each result into its last argument."""
    result = kind()
    operation(*operands, result)
    return result


def bytes_needed(circuit: Circuit, parameters: Parameters) -> int:
    """For the keys and the ciphertexts. A key holds a ciphertext for each prime."""
    primes, counts = len(parameters.primes), circuit.counts
    keys = counts.rotation_keys + bool(counts.products)
    return 16 * parameters.degree * primes * (keys * (primes - 1) + circuit.most_alive())


class Session(ABC):
    """One set of keys. There is a method for each kind of node, and only `decrypt` uses the secret key."""

    def __init__(self, parameters: Parameters, primes: list[Any], plain_modulus: Any = None) -> None:
        settings = seal.EncryptionParameters(getattr(seal.SCHEME_TYPE, parameters.scheme))
        settings.set_poly_modulus_degree(parameters.degree)
        settings.set_coeff_modulus(primes)
        if plain_modulus is not None:
            settings.set_plain_modulus(plain_modulus)
        self.degree = parameters.degree
        # SEAL itself refuses to make keys for a context below this level of security.
        self.context = seal.SEALContext(settings, True, seal.SEC_LEVEL_TYPE.TC128)
        self._generator = seal.KeyGenerator(self.context)
        self.encryptor = seal.Encryptor(self.context, made(self._generator.create_public_key, kind=seal.PublicKey))
        self.decryptor = seal.Decryptor(self.context, self._generator.secret_key())
        self.evaluator = seal.Evaluator(self.context)
        self._rotation_keys: dict[int, Any] = {}

    def run(self, circuit: Circuit, progress: Callable[[str], None]) -> tuple[list[Array], Seconds]:
        """The elements of each output."""
        start = time.perf_counter()
        self._make_keys(circuit, progress)
        keyed, done, encrypting = time.perf_counter(), 0, 0.0

        def step(node: Node, *operands: Any) -> Any:
            nonlocal done, encrypting
            done += 1
            progress(f"computing on ciphertexts, operation {done:,} of {len(circuit.nodes):,}")
            if node.kind == "extend":
                return operands[0]
            began = time.perf_counter()
            result = getattr(self, node.kind)(*operands, *(() if node.plain is None else (node.plain,)))
            encrypting += 0 if operands else time.perf_counter() - began
            return result

        outputs = circuit.evaluate(step)
        computed = time.perf_counter()
        progress("decrypting")
        elements = [self.decrypt(output)[slots, ...] for output, (_, slots) in zip(outputs, circuit.outputs)]
        seconds = Seconds(keyed - start, encrypting, computed - keyed - encrypting, time.perf_counter() - computed)
        return elements, seconds

    def _make_keys(self, circuit: Circuit, progress: Callable[[str], None]) -> None:
        if circuit.counts.products:
            self._relinearization_key = made(self._generator.create_relin_keys, kind=seal.RelinKeys)
        for number, shift in enumerate(circuit.shifts, 1):
            progress(f"making rotation key {number:,} of {len(circuit.shifts):,}")
            elements = [self._galois_element(shift)]
            self._rotation_keys[shift] = made(self._generator.create_galois_keys, elements, kind=seal.GaloisKeys)

    def _galois_element(self, shift: int) -> int:
        return pow(3, shift, 2 * self.degree)

    def rotated(self, a: Ciphertext, shift: int) -> Ciphertext:
        return made(self.evaluator.apply_galois, a, self._galois_element(shift), self._rotation_keys[shift])

    def product(self, a: Ciphertext, b: Ciphertext) -> Ciphertext:
        result = made(self.evaluator.square, a) if a is b else made(self.evaluator.multiply, a, b)
        self.evaluator.relinearize_inplace(result, self._relinearization_key)
        return result

    def plain_product(self, a: Ciphertext, plain: Any) -> Ciphertext:
        if plain.is_zero():
            return self._zero(a, a.scale * plain.scale)
        return made(self.evaluator.multiply_plain, a, plain)

    def sum(self, a: Ciphertext, b: Ciphertext) -> Ciphertext:
        try:
            return made(self.evaluator.add, a, b)
        except RuntimeError:
            # The randomness has cancelled, as in x - x, and SEAL refuses a result that anyone could read.
            return made(self.evaluator.add, made(self.evaluator.add, a, self._zero(a, a.scale)), b)

    def _zero(self, like: Ciphertext, scale: float) -> Ciphertext:
        zero = made(self.encryptor.encrypt_zero, like.parms_id())
        zero.scale = scale
        return zero

    @abstractmethod
    def decrypt(self, a: Any) -> Array: ...
