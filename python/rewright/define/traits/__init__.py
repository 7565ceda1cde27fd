"""Traits are base classes, so `isinstance`, `Value.match` and a rule's root all accept them."""
