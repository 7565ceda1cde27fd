"""How a network is cut into the stages of a pipeline, and what they cost."""
