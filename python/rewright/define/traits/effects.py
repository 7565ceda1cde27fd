"""What an op does beside giving results. An op that declares nothing may do anything.

The traits say which kinds of effect an op has, which is all that the core asks. Their methods say on which buffers.
An op that names a buffer there promises to keep no reference to it, and to show nobody its address.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from rewright.define.traits.structure import Terminator
from rewright.ir import Op, Value


class Pure(Op):
    """Has no effect but its results. Its behaviour may still be undefined for some operands: see `Speculatable`."""


class Reads(Op):
    """Reads memory. Removed if unused, and merged where nothing writes in between."""

    def read_buffers(self) -> Sequence[Value] | None:
        """The operands that it reads from. None stands for any memory."""
        return None


class Writes(Op):
    """Writes or frees memory, or is visible in another way."""

    def written_buffers(self) -> Sequence[Value] | None:
        """The operands that it writes to, if nothing else shows that it ran.

        With None it may do anything. With an empty sequence it changes no memory, but prints or may stop the program.
        """
        return None


class Frees(Writes):
    """Ends the life of buffers."""

    def freed_buffers(self) -> Sequence[Value] | None:
        """The operands that it frees. None stands for any memory."""
        return None

    def written_buffers(self) -> Sequence[Value] | None:
        return self.freed_buffers()


class Allocates(Op):
    """Gives new memory. Removed if unused, and never merged."""

    def new_buffers(self) -> Sequence[Value]:
        """The results that share memory with nothing that was there before, nor with one another."""
        return self.results if len(self.results) == 1 else ()


class OnlyOnBuffers(Op):
    """Its `Reads` and `Writes` apply only when an operand is a memref."""


class RecursiveEffects(Op):
    """Has the effects of the ops in its regions, beside any that it declares."""


class Contextual(Op):
    """What it computes depends on the op that holds it, so it is merged only with ops of its own block."""

    def depends_on_parent(self) -> bool:
        """Whether it must stay in the op that holds it now."""
        return True


class Speculatable(Op):
    """Always comes to an end, and can tell whether its behaviour is defined for all that its operands may be."""

    def is_speculatable(self) -> bool:
        """Whether it is defined even for poison operands. Its effects and the ops inside it do not count here.

        By default it is, unless it takes several tensors whose sizes may disagree.
        """
        for value in self.operands:
            if value.type.is_tensor and not value.type.is_static:
                return all(other == value or not other.type.is_tensor for other in self.operands)
        return True


DECLARING = Pure | Reads | Writes | Allocates | RecursiveEffects
"""An op with none of these may do anything."""


class Effect(NamedTuple):
    """One thing that an op may do."""

    kind: Literal["read", "write", "allocate", "free", "visible"]
    """A "visible" effect is anything else that shows, such as printing or stopping the program."""
    buffer: Value | None = None
    """An operand or a result. None stands for any memory that the op can reach."""


_ANYTHING = (Effect("read"), Effect("write"), Effect("allocate"), Effect("free"), Effect("visible"))


def effects_of(op: Op, nested: bool = True) -> list[Effect]:
    """What an op may do. Unless `nested` is False, that includes what the ops in its regions may do."""
    effects = _own_effects(op)
    if not nested:
        return effects
    pending = [op]
    for outer in pending:
        for region in outer.regions if isinstance(outer, RecursiveEffects) else ():
            for block in region.blocks:
                for inner in block.ops:
                    effects += _own_effects(inner)
                    pending.append(inner)
    return effects


def _own_effects(op: Op) -> list[Effect]:
    if isinstance(op, OnlyOnBuffers) and not _has_buffer(op):
        return []
    if not isinstance(op, Reads | Writes | Allocates):
        return [] if isinstance(op, DECLARING) else list(_ANYTHING)
    effects: list[Effect] = []
    if isinstance(op, Reads):
        read = op.read_buffers()
        for buffer in (None,) if read is None else read:
            effects.append(Effect("read", buffer))
    if isinstance(op, Writes):
        written = op.written_buffers()
        freed = op.freed_buffers() if isinstance(op, Frees) else ()
        if written is None or freed is None:
            return list(_ANYTHING)
        for buffer in freed:
            effects.append(Effect("free", buffer))
        for buffer in () if written == freed else written:
            effects.append(Effect("write", buffer))
        if not written and not freed:
            effects.append(Effect("visible"))
    if isinstance(op, Allocates):
        effects += [Effect("allocate", buffer) for buffer in op.new_buffers()] or [Effect("allocate")]
    return effects


def _has_buffer(op: Op) -> bool:
    for value in op.operands:  # noqa: SIM110 (a generator takes several times as long)
        if value.type.is_memref:
            return True
    return False


def can_speculate(op: Op) -> bool:
    """Whether an op, with all that it holds, may run where the program would not have run it."""
    return op.is_pure and _is_defined(op) and all(_is_exit(inner) or _is_defined(inner) for inner in op.walk())


def _is_defined(op: Op) -> bool:
    return isinstance(op, Speculatable) and op.is_speculatable()


def _is_exit(op: Op) -> bool:
    return isinstance(op, Terminator) and not op.successors
