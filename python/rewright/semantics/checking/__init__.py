"""Compares two versions of a function by running both."""
