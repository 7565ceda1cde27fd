"""What the writers of random programs have in common."""

import random


class ProgramWriter:
    """Lines of text with fresh names, and the seeded choices that they follow from."""

    def __init__(self, seed):
        """Writers that are given one `random.Random` in place of a seed share it."""
        self.random = seed if isinstance(seed, random.Random) else random.Random(seed)
        self.lines, self.names = [], 0

    def chance(self, probability):
        return self.random.random() < probability

    def name(self, sigil="%v"):
        self.names += 1
        return f"{sigil}{self.names}"

    def define(self, text):
        name = self.name()
        self.lines.append(f"{name} = {text}")
        return name
