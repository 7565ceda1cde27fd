"""What an encrypted run gives back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from rewright.semantics.running.floats import Array


class Parameters(NamedTuple):
    """Encryption parameters with 128 bits of security."""

    scheme: Literal["BFV", "CKKS"]
    degree: int
    """Of the ring. A tensor has up to half as many slots."""
    primes: tuple[int, ...]
    """The bits in each prime of the coefficient modulus. The last prime is only for switching keys."""
    plaintext_bits: int
    """Of the plaintext modulus under BFV, and of the scale under CKKS."""

    def __str__(self) -> str:
        plaintext = "plaintext modulus of {} bits" if self.scheme == "BFV" else "scale 2^{}"
        return (
            f"{self.scheme} at 128-bit security: degree {self.degree}, modulus of {sum(self.primes)} bits, "
            f"{plaintext.format(self.plaintext_bits)}"
        )


class Counts(NamedTuple):
    """The work on ciphertexts."""

    rotations: int
    rotation_keys: int
    products: int
    """Of two ciphertexts."""
    levels: int
    """The longest chain of products, those with plain values included."""

    def __str__(self) -> str:
        return ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in self._asdict().items())


class Seconds(NamedTuple):
    keys: float
    encryption: float
    kernel: float
    decryption: float

    def __str__(self) -> str:
        return ", ".join(f"{name} {seconds:.3f} s" for name, seconds in self._asdict().items())


@dataclass(frozen=True)
class EncryptedRun:
    """The decrypted results and their cost. `str` gives a report."""

    results: list[Array]
    plain_results: list[Array]
    """Those of the same function in the clear."""
    error: float
    """The largest difference between the two. For integers it is 0."""
    parameters: Parameters
    counts: Counts
    seconds: Seconds
    packed_with: str | None
    """The pipeline that made a ciphertext program of the function, unless it ran as it was."""

    def __str__(self) -> str:
        lines = [f"packed with {self.packed_with}"] if self.packed_with else []
        lines += [str(self.parameters), str(self.counts), str(self.seconds)]
        return "\n".join([*lines, f"largest error against the plain run: {self.error:.2g}"])
