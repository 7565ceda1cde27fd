"""The built-in dialects."""

CATALOG = {
    "affine": "affine",
    "arith": "arith",
    "builtin": "builtin",
    "cf": "cf",
    "func": "func",
    "hls": "hls",
    "linalg": "linalg",
    "math": "math",
    "memref": "memref",
    "scf": "scf",
    "secret": "secret",
    "tensor": "tensor",
    "tensor_ext": "tensor_ext",
    "tosa": "tosa",
    "ub": "ub",
    "vector": "vector",
}
"""The module under this package that defines each dialect."""
