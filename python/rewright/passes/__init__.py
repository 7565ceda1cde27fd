"""The built-in passes, grouped by field."""

CATALOG = {
    "canonicalize": "general.canonicalize",
    "convert-scf-to-cf": "general.convert_scf_to_cf",
    "cse": "general.cse",
    "full-loop-unroll": "general.full_loop_unroll",
    "inline": "general.inline",
    "lower-affine": "general.lower_affine",
    "sccp": "general.sccp",
    "symbol-dce": "general.symbol_dce",
    "minimize-rotations": "encrypted.minimize_rotations",
    "outline-packing": "encrypted.outline_packing",
    "rotate-and-reduce": "encrypted.rotate_and_reduce",
    "rotation-analysis": "encrypted.rotation_analysis",
    "arith-int-narrowing": "narrowing.arith_int_narrowing",
    "arith-int-range-narrowing": "narrowing.arith_int_range_narrowing",
    "int-range-optimizations": "narrowing.int_range_optimizations",
    "minimize-bitwidths": "narrowing.minimize_bitwidths",
    "hls-dissolve-nodes": "networks.hls_dissolve_nodes",
    "hls-outline-nodes": "networks.hls_outline_nodes",
    "tosa-infer-shapes": "networks.tosa_infer_shapes",
    "tosa-multi-reduce-to-linalg": "networks.tosa_multi_reduce_to_linalg",
    "tosa-node-fusion": "networks.tosa_node_fusion",
    "tosa-simplify": "networks.tosa_simplify",
    "tosa-to-dataflow": "networks.tosa_to_dataflow",
}
"""The module under this package that defines each pass."""
