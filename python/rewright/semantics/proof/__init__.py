"""The prover. Only `solver` needs z3."""
