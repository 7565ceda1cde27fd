"""Runs functions on numbers, by their ops' meanings."""
