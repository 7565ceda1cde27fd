"""The prover.

`claims` lists the `rules` and `transfers` to prove, and `workers` shares them out. For each, `search` tries the
`sketches` of programs that `tracing` grows as the code asks about them. Branches on unknown `integers` split `paths`,
and meanings run on `lanes` of `terms`, which `solver` hands to z3. `bounds` and `report` import without z3.
"""
