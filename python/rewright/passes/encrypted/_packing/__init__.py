"""The packing compiler, for tensors of any shape. It needs numpy, so it is imported only where a block needs it.

`tracing` runs a block on numbered `elements`, so that moving them costs nothing, and what remains is slotwise ops and
linear maps. `fusing` joins those maps. `search` gives each a layout, from those that `layouts` proposes, by what
`diagonals` says that it costs. `building` makes the circuit.
"""
