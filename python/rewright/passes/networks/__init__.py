"""Passes for neural networks in TOSA."""
