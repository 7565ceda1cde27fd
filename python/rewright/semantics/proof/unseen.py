"""What a rule gets when it looks beyond its sketch.

Where an op stands changes no result, so a question about blocks or parents is answered both ways. Not all those
answers fit a real program, which can cost a proof but cannot give a false one.
"""

from __future__ import annotations

from types import NoneType
from typing import Any, Protocol

from rewright.ir import Block, Op, Value, registry
from rewright.semantics.proof import terms
from rewright.semantics.proof.interception import Unseen, listening, name_of
from rewright.semantics.proof.paths import current

FREE = "?whether"
"""How the names of such answers start."""
_DEEPEST = 3
"""How many parents up a rule is followed."""


def either_way(question: str, *about: object) -> bool:
    """An answer of which nothing is known, and which stays the same along one path."""
    keys = (item._key if type(item) is UnseenOp else item for item in about)
    names = (key if type(key) is str else name_of(key) for key in keys)
    return current.get().decide(terms.unknown(" ".join((FREE[1:], question, *names)), 1))


class Definition(Protocol):
    """Grows a sketch at one input. Each method returns only where the answer is no."""

    kind: type[Op] | None

    def ask_kind(self, kinds: Any) -> None: ...
    def ask_any_op(self) -> None: ...
    def ask_op(self, other: Any) -> bool: ...


def _is(item: object, kind: type) -> bool:
    return issubclass(type(item), kind)


class UnseenOp(Unseen):
    """An op around the sketch, or the one that defines an input. It may also be None."""

    def __init__(self, key: str, definition: Definition | None = None, depth: int = 0) -> None:
        kind = definition and definition.kind
        super().__init__(
            f"an op '{registry.names[kind]}', which the prover cannot build"
            if kind
            else f"an op {'whose kind it has not tested' if definition else 'around its pattern'}"
        )
        self._key, self._definition, self._depth, self._kind = key, definition, depth, kind

    def _is_none(self) -> bool:
        if self._definition and not self._kind:
            listening(None, self._definition.ask_any_op)
        is_optional = not self._kind and self._depth != 1
        return is_optional and either_way("none", self._key)

    def is_instance(self, kinds: Any) -> bool:
        if self._kind:
            return issubclass(self._kind, kinds)
        if issubclass(NoneType, kinds) and self._is_none():
            return True
        if issubclass(Op, kinds):
            return not self._is_none()
        if self._definition:
            listening(None, self._definition.ask_kind, kinds)
            return False
        return either_way(f"is {kinds}", self._key)

    def __eq__(self, other: Any) -> bool:
        if other is None:
            return self._is_none()
        if _is(other, Value):
            self.refuse()
        if _is(other, UnseenOp):
            if self._key == other._key:
                return True
            if self._definition and other._definition:
                listening(None, self._definition.ask_op, other._definition)
            return either_way("same", *sorted((self._key, other._key)))
        return bool(_is(other, Op) and self._definition and listening(None, self._definition.ask_op, other))

    def __bool__(self) -> bool:
        return not self._is_none()

    @property
    def name(self) -> Any:
        return registry.names[self._kind] if self._kind else _UnseenName(self)

    @property
    def block(self) -> UnseenBlock:
        if self._depth >= _DEEPEST:
            self.refuse()
        return UnseenBlock(self._key, self._depth)

    @property
    def parent(self) -> UnseenOp:
        return self.block.parent

    __hash__ = Unseen.refuse


class UnseenBlock(Unseen):
    def __init__(self, key: str, depth: int = 0) -> None:
        super().__init__("a block")
        self._key, self._depth = f"block of {key}", depth

    def is_instance(self, kinds: Any) -> bool:
        return issubclass(Block, kinds)

    def __eq__(self, other: Any) -> bool:
        if not _is(other, UnseenBlock):
            return False
        return self._key == other._key or either_way("same", *sorted((self._key, other._key)))

    def __bool__(self) -> bool:
        return True

    @property
    def parent(self) -> UnseenOp:
        return UnseenOp(f"parent of {self._key}", None, self._depth + 1)

    __hash__ = Unseen.refuse


class UnseenKind(Unseen):
    """`type(op)`."""

    def __init__(self, op: UnseenOp) -> None:
        super().__init__(f"the class of {op.what}")
        self.op = op

    def __eq__(self, other: Any) -> bool:
        if _is(other, UnseenKind):
            return either_way("same class", *sorted((self.op._key, other.op._key)))
        if other is Op:
            return either_way("unregistered", self.op._key)
        return (other is NoneType or (_is(other, type) and other in registry.names)) and self.op.is_instance(other)

    def is_same(self, other: object) -> bool:
        return self == other

    __hash__ = Unseen.refuse


class _UnseenName(Unseen):
    def __init__(self, op: UnseenOp) -> None:
        super().__init__(f"the name of {op.what}")
        self._op = op

    def __eq__(self, other: Any) -> bool:
        if type(other) is not str:
            self.refuse()
        kind = listening(None, registry.find_op, other)
        return self._op.is_instance(kind) if kind else either_way(f"named {other}", self._op._key)

    __hash__ = Unseen.refuse


class UnseenUses(Unseen):
    """The uses of a value that has some beyond the sketch. Only their number can be asked for."""

    def __init__(self, number: Any) -> None:
        super().__init__("the users of a value")
        self.number = number

    def __bool__(self) -> bool:
        return True


class Carried(Unseen):
    """An op's location or its undeclared attributes, which have no meaning, and may be handed on to another op."""

    def __init__(self, what: str, value: object) -> None:
        super().__init__(what)
        self.carried = value
