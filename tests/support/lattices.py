"""A lattice with which transfer functions are proved."""

from typing import NamedTuple


class Low(NamedTuple):
    """The `count` lowest bits are zero, or going backward, are all that matter."""

    width: int
    count: int

    def is_valid(self):
        return 0 <= self.count <= self.width

    def holds(self, number):
        return number & (1 << self.count) - 1 == 0

    def agrees(self, first, second):
        return self.holds(first ^ second)
