"""The built-in dialects. Each is imported when its name is first met."""
