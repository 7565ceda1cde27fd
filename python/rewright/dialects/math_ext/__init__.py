"""HEIR's additions to the math dialect, which it later approximates by polynomials."""

from rewright.dialects.math_ext.ops import Sigmoid, Sign, Softmax

__all__ = ["Sigmoid", "Sign", "Softmax"]
