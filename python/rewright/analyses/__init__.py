"""The built-in analyses. Each is in the module of its name."""
