"""HEIR's management of ciphertexts: their levels, scales and sizes. The dialect's attributes are kept as written.

On plain values each op is the identity. None is folded, since they are there for what they do to a ciphertext.
"""

from rewright.dialects.mgmt.ops import AdjustScale, Bootstrap, Init, LevelReduce, LevelReduceMin, ModReduce, Relinearize

__all__ = ["AdjustScale", "Bootstrap", "Init", "LevelReduce", "LevelReduceMin", "ModReduce", "Relinearize"]
