"""The built-in passes. Each is in the module of its name, and is imported when a pipeline names it."""
