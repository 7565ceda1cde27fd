"""The built-in dialects."""

CATALOG = {
    "affine": "affine",
    "arith": "arith",
    "bufferization": "bufferization",
    "builtin": "builtin",
    "cf": "cf",
    "complex": "complex",
    "func": "func",
    "hls": "hls",
    "index": "index",
    "linalg": "linalg",
    "math": "math",
    "math_ext": "math_ext",
    "memref": "memref",
    "mgmt": "mgmt",
    "ml_program": "ml_program",
    "quant": "quant",
    "scf": "scf",
    "secret": "secret",
    "tensor": "tensor",
    "tensor_ext": "tensor_ext",
    "tosa": "tosa",
    "ub": "ub",
    "vector": "vector",
}
"""The module under this package that defines each dialect."""

REPLACEABLE = ("bufferization", "complex", "index", "math_ext", "mgmt", "ml_program", "quant", "tensor_ext.layouts")
"""The modules whose ops, types and attributes give way to a plugin's of the same name.

No other built-in code uses their classes, so a plugin's definition is safe there. Elsewhere a second definition is an
error. Installed plugins are looked for before one of these is used, which takes too long to do for every dialect.
"""
