"""Passes for programs on ciphertexts."""
