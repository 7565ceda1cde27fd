"""What the writers of random programs have in common."""

import random


class ProgramWriter:
    """Lines of text with fresh names, and the seeded choices that they follow from."""

    def __init__(self, seed):
        self.random, self.lines, self.names = random.Random(seed), [], 0

    def chance(self, probability):
        return self.random.random() < probability

    def name(self, sigil="%v"):
        self.names += 1
        return f"{sigil}{self.names}"

    def define(self, text):
        name = self.name()
        self.lines.append(f"{name} = {text}")
        return name
