"""Integers under BFV, which computes modulo a prime.

MLIR's integers wrap at a power of two instead. Sums and products respect both moduli, so the prime is chosen above
every value that the run would reach without wrapping, and a result wraps once, after it is decrypted.
"""

from __future__ import annotations

import math

import numpy as np
from tenseal import sealapi as seal

from rewright.encrypted.circuit import Circuit, Node, in_the_clear, repeated, too_deep
from rewright.encrypted.report import Parameters
from rewright.encrypted.session import Ciphertext, Session, made
from rewright.semantics.running.floats import Array

_PLAINTEXT_BITS = (17, 20, 30, 40, 50, 60)
"""SEAL takes at most 60. No prime of its coefficient moduli has one of these sizes, so none is used twice."""
_FRESH_NOISE, _ROTATION_NOISE, _SPARE_BITS = 8, 14, 6


def choose(circuit: Circuit) -> Parameters:
    """The smallest parameters that hold the values and the noise."""
    largest = _largest_value(circuit)
    for degree in circuit.degrees:
        bits = next(bits for bits in _PLAINTEXT_BITS if largest <= _capacity(degree, bits))
        parameters = Parameters("BFV", degree, tuple(prime.bit_count() for prime in _primes(degree)), bits)
        if (drowned := _first_drowned(circuit, parameters)) is None:
            return parameters
    assert drowned is not None
    raise too_deep(drowned, circuit)


def _primes(degree: int) -> list[seal.Modulus]:
    return list(seal.CoeffModulus.BFVDefault(degree, seal.SEC_LEVEL_TYPE.TC128))


def _capacity(degree: int, bits: int) -> int:
    return int(seal.PlainModulus.Batching(degree, bits).value()) // 2


def _live_slots(circuit: Circuit) -> dict[Node, Array]:
    """The slots of each node that reach a result. The others may overflow, since slots do not disturb one another."""
    live = {node: np.zeros(node.length, bool) for node in circuit.nodes}
    for node, slots in circuit.outputs:
        live[node][slots] = True
    for node in reversed(circuit.nodes):
        wanted = np.roll(live[node], node.plain) if node.kind == "rotate" else live[node]
        if node.kind == "multiply_plain":
            wanted = wanted & (repeated(node.plain, node.length) != 0)
        for operand in node.operands:
            live[operand] |= wanted.reshape(-1, operand.length).any(axis=0)
    return live


def _largest_value(circuit: Circuit) -> int:
    live, largest = _live_slots(circuit), 0
    limit = min(_capacity(degree, _PLAINTEXT_BITS[-1]) for degree in circuit.degrees)

    def step(node: Node, *operands: Array) -> Array:
        nonlocal largest
        values = np.where(live[node], in_the_clear(node, *operands), 0)
        for value in (values.min(), values.max()):
            largest = max(largest, abs(value))
            if largest > limit:
                raise node.refusal(
                    f"reaches an integer of {value.bit_length() + 1} bits, which leaves the plaintext modulus "
                    f"of at most {_PLAINTEXT_BITS[-1]} bits",
                    "ciphertexts do not wrap as the op's type does, so the exact value must fit; use smaller inputs",
                )
            if node.kind == "extend" and value not in node.plain:
                raise node.refusal(
                    f"extends {value}, which would first have to wrap into {node.plain[0]}..{node.plain[-1]}",
                    "ciphertexts do not wrap as the op's type does; extend the operands before computing on them",
                )
        return values

    circuit.evaluate(step)
    return largest


def _first_drowned(circuit: Circuit, parameters: Parameters) -> Node | None:
    """Estimates the bits of noise in each node. The constants bound what SEAL's noise budget shows."""
    plaintext, ring = parameters.plaintext_bits, math.log2(parameters.degree)
    room, drowned = sum(parameters.primes[:-1]) - plaintext - _SPARE_BITS, []

    def step(node: Node, *operands: float) -> float:
        noise = max(operands, default=_FRESH_NOISE)
        match node.kind:
            case "add":
                noise = np.logaddexp2(noise, min(operands))
            case "rotate":
                noise = np.logaddexp2(noise, _ROTATION_NOISE)
            case "multiply":
                noise += plaintext + ring
            case "multiply_plain" if len(node.plain) == 1:
                noise += min(abs(node.plain[0]).bit_length(), plaintext)
            case "multiply_plain":
                noise += plaintext + ring / 2
        if noise > room:
            drowned.append(node)
        return noise

    circuit.evaluate(step)
    return drowned[0] if drowned else None


class Bfv(Session):
    def __init__(self, parameters: Parameters) -> None:
        modulus = seal.PlainModulus.Batching(parameters.degree, parameters.plaintext_bits)
        super().__init__(parameters, _primes(parameters.degree), modulus)
        self._modulus, self._encoder = modulus.value(), seal.BatchEncoder(self.context)

    def _encoded(self, slots: Array) -> seal.Plaintext:
        values = (slots % self._modulus).tolist() * (self.degree // len(slots))
        return made(self._encoder.encode, values, kind=seal.Plaintext)

    def encrypt(self, slots: Array) -> Ciphertext:
        return made(self.encryptor.encrypt, self._encoded(slots))

    def decrypt(self, a: Ciphertext) -> Array:
        return np.array(self._encoder.decode_int64(made(self.decryptor.decrypt, a, kind=seal.Plaintext)))

    def negate(self, a: Ciphertext) -> Ciphertext:
        return made(self.evaluator.negate, a)

    def add_plain(self, a: Ciphertext, slots: Array) -> Ciphertext:
        return made(self.evaluator.add_plain, a, self._encoded(slots))

    def multiply_plain(self, a: Ciphertext, slots: Array) -> Ciphertext:
        if len(slots) == 1 and slots[0] < 0:
            # SEAL may take a negative constant for its large residue, with the noise of that.
            return self.negate(self.multiply_plain(a, -slots))
        return self.plain_product(a, self._encoded(slots))

    add, multiply, rotate = Session.sum, Session.product, Session.rotated
