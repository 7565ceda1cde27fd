"""Turns definitions in Python into tables and programs for the core."""
