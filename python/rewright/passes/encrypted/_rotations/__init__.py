"""What the rotation passes share. Nothing is edited until the last step.

`lifting` runs a block on symbols, and gives each value as a rotation of a node of a `graph`. `planning` turns those
nodes into a circuit of explicit rotations, with the help of `scheduling`. `rewriting` builds it if it is cheaper.
"""
