"""Run a function on real ciphertexts, under Microsoft SEAL.

`tracing` turns a run into a `circuit`. `bfv` or `ckks` chooses parameters for it, and `session` evaluates it.
"""

from rewright.encrypted.report import Counts, EncryptedRun, Parameters, Seconds
from rewright.encrypted.running import run_encrypted

__all__ = ["Counts", "EncryptedRun", "Parameters", "Seconds", "run_encrypted"]
