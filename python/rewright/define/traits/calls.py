"""Functions, calls and returns of any dialect.

The defaults read the attributes that MLIR's own functions and calls have: `function_type`, `sym_visibility`, `callee`,
`arg_attrs`, `res_attrs` and `no_inline`. An op that uses these names needs no methods.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from rewright.define.traits.flow import require_types
from rewright.define.traits.structure import Graph, Isolated, Symbol, Terminator
from rewright.ir import Block, Invalid, Op, Type, Value, function_type
from rewright.ir.primitive import primitive


class FunctionLike(Isolated, Symbol):
    """A function. Its first region is its body, and the arguments of that region are its own."""

    @property
    def is_declaration(self) -> bool:
        """Whether its body is elsewhere."""
        return self.regions[0].is_empty

    @property
    def is_public(self) -> bool:
        """Whether code outside the program may call it."""
        visibility = self.attribute("sym_visibility")
        return visibility is None or visibility.value == "public"

    @property
    def is_private(self) -> bool:
        """Whether only its own symbol table can refer to it, so that all its callers can be found."""
        visibility = self.attribute("sym_visibility")
        return visibility is not None and visibility.value == "private"

    def signature(self) -> Type:
        """The function type, whose `inputs` and `results` are the types of its arguments and results."""
        signature = self.attribute("function_type")
        if not isinstance(signature, Type):
            raise Invalid("needs an attribute 'function_type', or methods `signature` and `set_signature`")
        return signature

    def set_signature(self, signature: Type) -> None:
        """Changes the function type alone. The body and the calls are left to the caller."""
        self.set_attribute("function_type", signature)

    def drop_from_signature(self, arguments: Collection[int], results: Collection[int]) -> None:
        """Removes the types and attributes at these positions. The body and the calls are left to the caller."""
        old = self.signature()
        inputs = [type for position, type in enumerate(old.inputs) if position not in arguments]
        outputs = [type for position, type in enumerate(old.results) if position not in results]
        self.set_signature(function_type(inputs, outputs))
        _drop_attributes(self, arguments, results)

    def returns(self) -> list[ReturnLike]:
        """The ops that return from it."""
        return [last for block in self.regions[0].blocks if isinstance(last := block.last, ReturnLike)]

    def can_inline(self) -> bool:
        """Whether a copy of its body does what a call does."""
        is_plain = len(self.regions) == 1 and not isinstance(self, Graph)
        return is_plain and self.attribute("no_inline") is None

    def can_jump(self) -> bool:
        """Whether it has `jump`. Without it, a body of several blocks is not inlined."""
        return False

    def jump(self, target: Block, values: Sequence[Value]) -> Op:
        """Builds the branch that a return becomes when a body of several blocks is inlined."""
        raise NotImplementedError


class CallLike(Op):
    """Runs a function on arguments. Its results are those of the function."""

    def called_function(self) -> FunctionLike | None:
        """The function that it names in an attribute, or None if the call is indirect."""
        callee = self.attribute("callee")
        function = None if callee is None else self.lookup(callee)
        return function if isinstance(function, FunctionLike) else None

    def call_arguments(self) -> Sequence[Value]:
        """The values for the function's arguments. They are its last operands."""
        return self.operands

    def drop_attributes(self, arguments: Collection[int], results: Collection[int]) -> None:
        """Removes what it says of the arguments and results that stood at these positions before a `rebuild`."""
        _drop_attributes(self, arguments, results)

    def can_inline(self) -> bool:
        """Whether it does nothing but run the function, so that a copy of the body can take its place."""
        return self.attribute("no_inline") is None and not self.regions and not isinstance(self, Terminator)


class ReturnLike(Terminator):
    """Ends a block of a function's body. Its operands are the function's results."""

    def verify(self) -> None:
        function = self.parent
        if not isinstance(function, FunctionLike):
            raise Invalid("must be directly in a function")
        require_types(self.operands, function.signature().results, "the function's results")


@primitive
def known_calls(root: Op) -> dict[FunctionLike, tuple[CallLike, ...]]:
    """The private functions inside `root` that direct calls, and nothing else, refer to, each with its calls."""


def _drop_attributes(op: Op, arguments: Collection[int], results: Collection[int]) -> None:
    for name, dropped in (("arg_attrs", arguments), ("res_attrs", results)):
        if (entries := op.attribute(name)) is not None:
            kept = [entry for position, entry in enumerate(entries.value) if position not in dropped]
            op.set_attribute(name, kept if any(entry.value for entry in kept) else None)
