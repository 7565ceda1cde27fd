"""What the ops of memref and affine that touch memory have in common."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import BoolAttr, IntAttr, Parser, Printer, Writes
from rewright.ir import Value, i32


def from_0_to_3(value: int) -> bool:
    return 0 <= value <= 3


class Prefetching(Writes):
    """Hints that an element will soon be needed."""

    is_write = BoolAttr(name="isWrite")
    locality_hint = IntAttr(i32, check=from_0_to_3, name="localityHint")
    is_data_cache = BoolAttr(name="isDataCache")

    def written_buffers(self) -> Sequence[Value]:
        """It counts as a write, so that it stays for as long as its buffer does."""
        return self.operands[:1]

    def print_hints(self, p: Printer) -> None:
        p.write(", write" if self.is_write else ", read", ", locality<", self.locality_hint, ">")
        p.write(", data" if self.is_data_cache else ", instr")
        p.attributes(self, ("isWrite", "localityHint", "isDataCache", "map"))
        p.write(" : ", self.operands[0].type)

    def meaning(self, memref: object, indices: object) -> None:
        return None


def parse_hints(p: Parser) -> tuple[bool, int, bool]:
    """`, read, locality<3>, data`, as the fields of `Prefetching`."""
    p.expect(",")
    is_write = p.accept("write")
    if not is_write and not p.accept("read"):
        p.fail("expected 'read' or 'write'")
    p.expect(",", "locality", "<")
    locality = p.integer()
    p.expect(">", ",")
    is_data = p.accept("data")
    if not is_data and not p.accept("instr"):
        p.fail("expected 'data' or 'instr'")
    return is_write, locality, is_data
