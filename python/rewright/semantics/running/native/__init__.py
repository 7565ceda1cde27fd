"""Runs scalar code and control flow in the core, as register programs that are traced from the ops' meanings."""
