"""Run a function on real ciphertexts, under Microsoft SEAL.

`tracing` turns a run into a `circuit`. `bfv` or `ckks` chooses parameters for it, and `session` evaluates it.
"""

from rewright.encrypted.report import EncryptedRun
from rewright.encrypted.running import run_encrypted

__all__ = [
    "EncryptedRun",
    "run_encrypted",
]
