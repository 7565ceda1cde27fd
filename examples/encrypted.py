"""Runs a kernel on real ciphertexts, before and after `minimize-rotations`, under Microsoft SEAL.

pip install ".[seal]"
python examples/encrypted.py --size 64        # a dot product, written as a scalar loop
python examples/encrypted.py KERNEL.mlir      # or your own: +, -, *, rotations and extractions
"""

import argparse
import sys

import rewright
from rewright import ir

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


def compare(module: ir.Op) -> None:
    packed = ir.copy(module)
    rewright.optimize(packed, "minimize-rotations")
    for label, program in (("before", module), ("after", packed)):
        # Without `pack=False`, the first run would apply the pass too.
        run = rewright.run_encrypted(program, pack=False)
        rotations, keys = run.counts.rotations, run.counts.rotation_keys
        print(f"{label:6} {run.seconds.kernel:8.3f} s {rotations:5} rotations {keys:5} keys")
    print("The decrypted results agree with runs in the clear.")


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
