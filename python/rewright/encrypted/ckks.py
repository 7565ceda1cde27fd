"""Floats under CKKS, which computes on fixed-point numbers with a little noise.

A product doubles the bits of the scale, and a division by one prime of the modulus brings it back. That is a level.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from tenseal import sealapi as seal

from rewright.encrypted.circuit import MODULUS_BITS, Circuit, Node, in_the_clear, repeated, too_deep
from rewright.encrypted.report import Parameters
from rewright.encrypted.session import Ciphertext, Session, made
from rewright.semantics.running.floats import Array

_SCALES, _USUAL_SCALE = range(30, 55), 40
_SPECIAL_PRIME = 60
"""It divides the noise of a rotation, so all other primes are kept some bits below it."""
_MOST_INTEGER_BITS = 100
_NOISE_PER_DEGREE = 16
"""The largest error that one operation adds to a slot, in units of the degree over the scale."""
_AIM = 1e-2
"""The share of the tolerance that the estimated error should stay under, where larger parameters can reach that."""
_KEEP_IN_RANGE = "use fewer products in a chain, and keep all values near the size of the result"


def tolerance(values: Array) -> Array:
    """The noise allowed in each element: a thousandth of it, or of 1, or of the largest if all are below 1."""
    sizes = np.abs(values)
    return np.asarray(1e-3 * np.maximum(sizes, np.clip(sizes.max(initial=0), 1e-3, 1)))


class _Estimate(NamedTuple):
    values: Array
    variances: Array
    """Of each slot's error, in units of what one operation adds."""


def choose(circuit: Circuit) -> Parameters:
    """The smallest parameters that are precise enough, or else the most precise."""
    deepest = (max(MODULUS_BITS.values()) - _SPECIAL_PRIME) // _SCALES[0] - 2
    if circuit.counts.levels > deepest:
        raise too_deep(next(node for node in circuit.nodes if node.level > deepest), circuit)
    peaks: dict[Node, float] = {}
    with np.errstate(all="ignore"):
        estimates = circuit.evaluate(lambda node, *operands: _estimate(node, operands, peaks))
    highest = max(peaks, key=peaks.__getitem__)
    fitting = [
        Parameters("CKKS", degree, primes, scale)
        for degree in circuit.degrees
        for scale in _SCALES
        if sum(primes := _primes(scale, peaks[highest], circuit.counts.levels)) <= MODULUS_BITS[degree]
    ]
    if not fitting:
        raise _overflow(highest, peaks[highest], f"at a depth of {circuit.counts.levels}")
    noises = {
        node: float(np.max(np.sqrt(estimate.variances[slots]) / tolerance(estimate.values[slots]), initial=0))
        for (node, slots), estimate in zip(circuit.outputs, estimates)
    }
    noisiest = max(noises, key=noises.__getitem__)

    def error(parameters: Parameters) -> float:
        return noises[noisiest] * _NOISE_PER_DEGREE * parameters.degree / 2.0**parameters.plaintext_bits

    good = (each for each in fitting if each.plaintext_bits >= _USUAL_SCALE and error(each) <= _AIM)
    best = next(good, min(fitting, key=error))
    if not error(best) <= 1:
        is_shallow = best.plaintext_bits == _SCALES[-1]
        raise noisiest.refusal(
            f"{'magnifies the noise too much' if is_shallow else 'is too deep'} for encryption at 128-bit security: "
            f"the finest scale that fits, 2^{best.plaintext_bits}, is too coarse for this result",
            _KEEP_IN_RANGE,
        )
    return best


def check_noise(circuit: Circuit, decrypted: list[Array]) -> None:
    """The choice of parameters rests on an estimate. This holds the real noise to the tolerance."""
    for (node, slots), found, exact in zip(circuit.outputs, decrypted, circuit.evaluate(in_the_clear)):
        noise = np.abs(found - exact[slots])
        if not np.all(noise <= tolerance(exact[slots])):
            raise node.refusal(f"decrypts with a noise of {noise.max():.3g}, too much for its result", _KEEP_IN_RANGE)


def _primes(scale: int, peak: float, levels: int) -> tuple[int, ...]:
    """After the last level, the first primes must still hold the largest value, with its sign and its noise."""
    bits = scale + math.ceil(math.log2(max(peak, 1))) + 3
    count = math.ceil(bits / _SCALES[-1])
    return *[math.ceil(bits / count)] * count, *[scale] * levels, _SPECIAL_PRIME


def _estimate(node: Node, operands: tuple[_Estimate, ...], peaks: dict[Node, float]) -> _Estimate:
    values = in_the_clear(node, *(operand.values for operand in operands))
    plain = repeated(node.plain, node.length) if isinstance(node.plain, np.ndarray) else values[:0]
    # Even a slot that no result reads counts: all slots share the coefficients of one polynomial.
    peak = peaks[node] = float(np.abs(np.concatenate([values, plain])).max())
    if not math.isfinite(peak):
        raise node.refusal("meets an infinity or a NaN, which CKKS cannot hold", "use finite inputs and constants")
    if peak > 2.0**_MOST_INTEGER_BITS:
        raise _overflow(node, peak, f"at 2^{_MOST_INTEGER_BITS}")
    if not operands:
        return _Estimate(values, np.ones(node.length))
    a, b = (_Estimate(*(repeated(array, node.length) for array in each)) for each in (operands[0], operands[-1]))
    match node.kind:
        case "add":
            variances = (a.variances + b.variances) * (2 if operands[0] is operands[1] else 1)
        case "multiply":
            variances = (a.values**2 * b.variances + b.values**2 * a.variances) * 2 + 1
        case "multiply_plain":
            variances = plain**2 * a.variances + a.values**2 / 1024 + 1
        case "rotate":
            variances = np.roll(a.variances, -node.plain) + 1
        case _:
            variances = a.variances
    return _Estimate(values, variances)


def _overflow(node: Node, peak: float, where: str) -> Exception:
    return node.refusal(
        f"reaches {peak:.3g}, which overflows the scale of CKKS {where}", "scale the inputs or the weights down"
    )


@dataclass
class _Scaled:
    """A ciphertext and the levels that it has left. A product is rescaled late, so that a sum of them pays once."""

    text: Ciphertext
    level: int
    is_product: bool = False


class Ckks(Session):
    """All ciphertexts of a level have exactly one scale, so that no sum has to pretend that two scales agree."""

    def __init__(self, parameters: Parameters, levels: int) -> None:
        primes = seal.CoeffModulus.Create(parameters.degree, list(parameters.primes))
        super().__init__(parameters, primes)
        self._encoder = seal.CKKSEncoder(self.context)
        self._scales = [2.0**parameters.plaintext_bits]
        for prime in primes[-1 - levels : -1]:
            self._scales.append(math.sqrt(self._scales[-1] * prime.value()))
        self._moduli, data = list[list[int]](), self.context.first_context_data()
        for _ in self._scales:
            self._moduli.insert(0, data.parms_id())
            data = data.next_context_data()

    def _encoded(self, slots: Array, level: int) -> seal.Plaintext:
        values = float(slots[0]) if len(slots) == 1 else slots.tolist() * (self.degree // 2 // len(slots))
        return made(self._encoder.encode, values, self._moduli[level], self._scales[level], kind=seal.Plaintext)

    def _rescaled(self, a: _Scaled) -> _Scaled:
        """In place, so that it is done once for all users."""
        if a.is_product:
            a.text, a.level, a.is_product = made(self.evaluator.rescale_to_next, a.text), a.level - 1, False
            a.text.scale = self._scales[a.level]  # It differs only by the rounding of a double.
        return a

    def _lowered(self, a: _Scaled, level: int) -> Ciphertext:
        """Takes the last step down by a product with 1, at the scale that leads to the level's own."""
        if a.level == level:
            return a.text
        above = self._moduli[level + 1]
        one = made(self._encoder.encode, 1.0, above, self._scales[level + 1] ** 2 / a.text.scale, kind=seal.Plaintext)
        product = self.plain_product(made(self.evaluator.mod_switch_to, a.text, above), one)
        return self._rescaled(_Scaled(product, level + 1, True)).text

    def _matched(self, a: _Scaled, b: _Scaled) -> tuple[Ciphertext, Ciphertext, int]:
        level = min(self._rescaled(a).level, self._rescaled(b).level)
        return self._lowered(a, level), self._lowered(b, level), level

    def encrypt(self, slots: Array) -> _Scaled:
        top = len(self._scales) - 1
        return _Scaled(made(self.encryptor.encrypt, self._encoded(slots, top)), top)

    def decrypt(self, a: _Scaled) -> Array:
        return np.array(self._encoder.decode_double(made(self.decryptor.decrypt, a.text, kind=seal.Plaintext)))

    def negate(self, a: _Scaled) -> _Scaled:
        return _Scaled(made(self.evaluator.negate, a.text), a.level, a.is_product)

    def rotate(self, a: _Scaled, shift: int) -> _Scaled:
        return _Scaled(self.rotated(self._rescaled(a).text, shift), a.level)

    def add(self, a: _Scaled, b: _Scaled) -> _Scaled:
        if a.is_product and b.is_product and a.level == b.level:
            return _Scaled(self.sum(a.text, b.text), a.level, True)
        first, second, level = self._matched(a, b)
        return _Scaled(self.sum(first, second), level)

    def add_plain(self, a: _Scaled, slots: Array) -> _Scaled:
        self._rescaled(a)
        return _Scaled(made(self.evaluator.add_plain, a.text, self._encoded(slots, a.level)), a.level)

    def multiply(self, a: _Scaled, b: _Scaled) -> _Scaled:
        first, second, level = self._matched(a, b)
        return _Scaled(self.product(first, second), level, True)

    def multiply_plain(self, a: _Scaled, slots: Array) -> _Scaled:
        self._rescaled(a)
        return _Scaled(self.plain_product(a.text, self._encoded(slots, a.level)), a.level, True)
