"""Writes a Python dialect from TableGen. `rewright import` is its interface."""
