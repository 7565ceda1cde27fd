"""Masks, and the op that applies one to another op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from rewright.define import (
    Body,
    Contextual,
    Evaluator,
    IntsAttr,
    Lanes,
    Operand,
    Parser,
    Printer,
    Pure,
    RecursiveEffects,
    Result,
    Speculatable,
    Terminator,
    optional,
    require_types,
    variadic,
)
from rewright.dialects.vector.types import any_mask, mask_with_dimensions, require_type
from rewright.ir import Invalid, Op, Type, at_end, i1, index


class BoxMask(Pure, Speculatable):
    """True in the lanes whose position is below a limit in every dimension."""

    result = Result(any_mask)

    def verify_limits(self, count: int) -> None:
        if count != max(self.type.rank, 1):
            raise Invalid(f"needs {max(self.type.rank, 1)} sizes for {self.type}, but has {count}")

    def below(self, limits: Sequence[Lanes | int], run: Evaluator) -> Lanes:
        import numpy as np

        run.reserve(self.type.shape)
        mask = run.lanes(1, i1)
        for positions, limit in zip(np.indices(self.type.shape or (1,), sparse=True), limits):
            mask &= run.lanes(positions, index).lt(limit)
        return mask.reshape(self.type.shape)


class CreateMask(BoxMask, name="vector.create_mask"):
    """A mask from limits that are known at run time."""

    sizes = variadic(Operand(index))
    syntax = "$sizes attr-dict `:` type($result)"

    def verify(self) -> None:
        self.verify_limits(len(self.sizes))

    def meaning(self, sizes: Sequence[Lanes], *, run: Evaluator) -> Lanes:
        return self.below(sizes, run)


class ConstantMask(BoxMask, name="vector.constant_mask"):
    """A mask from constant limits. That of a scalable dimension is scaled with it."""

    mask_dim_sizes = IntsAttr()
    syntax = "$mask_dim_sizes attr-dict `:` type($result)"

    def verify(self) -> None:
        sizes, type = self.mask_dim_sizes, self.type
        self.verify_limits(len(sizes))
        for size, limit, scalable in zip(sizes, type.shape or (1,), type.scalable or (False,)):
            if not 0 <= size <= limit:
                raise Invalid(f"has size {size} in a dimension of size {limit}")
            if scalable and 0 < size < limit:
                raise Invalid("must set all of a scalable dimension, or none of it")
        if any(sizes) and not all(sizes):
            raise Invalid("needs all sizes to be 0 if one is")

    def meaning(self, *, run: Evaluator) -> Lanes:
        return self.below(self.mask_dim_sizes, run)


class Maskable(Contextual):
    """Inside a `vector.mask`, it leaves out the lanes that are false."""

    takes_passthru: ClassVar[bool] = False

    def mask_type(self) -> Type:
        """The type of the mask that it takes."""
        return self.operands[0].type.with_element(i1)

    def over_result(self, mask: Lanes) -> Lanes:
        """A mask with its dimensions arranged as those of the result are."""
        return mask

    @property
    def is_masked(self) -> bool:
        return isinstance(self.parent, Mask)

    def depends_on_parent(self) -> bool:
        return self.is_masked

    def active(self, run: Evaluator, own: Lanes | None = None) -> Lanes | None:
        """The lanes that both the mask around it and its `own` leave on. None is all of them."""
        parent = self.parent
        if not isinstance(parent, Mask):
            return own
        around: Lanes = run.value(parent.mask)
        return around if own is None else around & own


class Yield(Pure, Terminator, name="vector.yield"):
    """Gives the results of a `vector.mask`."""

    values = variadic(Operand())
    syntax = "attr-dict ($values^ `:` type($values))?"


class Mask(RecursiveEffects, name="vector.mask"):
    """Runs the one op inside it on the lanes that a mask leaves on. The others come from `passthru`."""

    mask = Operand(mask_with_dimensions)
    passthru = optional(Operand())
    results = variadic(Result())
    mask_region = Body(terminator="vector.yield")

    @property
    def masked(self) -> Op | None:
        """The op that the mask applies to, if there is one."""
        return self.mask_region.entry.terminator.previous

    @classmethod
    def parse(cls, p: Parser) -> Self:
        mask = p.operand()
        passthru = p.operand() if p.accept(",") else None
        region = p.region()
        attributes = p.attributes()
        p.expect(":")
        mask_type, types = p.type(), p.arrow_types()
        if passthru is not None and not types:
            p.fail("expected a result type, since there is a passthru value")
        block = region.add_block() if region.is_empty else region.entry
        last = block.last
        if not isinstance(last, Yield):
            with at_end(block):
                Yield(() if last is None else last.results)
        value = None if passthru is None else p.resolve(passthru, types[0])
        return cls(p.resolve(mask, mask_type), value, mask_region=region, type=types, attributes=attributes)

    def has_custom_form(self) -> bool:
        """The terminator is left out behind a masked op, and its attributes would be too."""
        return self.masked is None or not self.mask_region.entry.terminator.attributes.value

    def print(self, p: Printer) -> None:
        p.write(" ", self.operands, " { ")
        p.op(self.mask_region.entry.ops[0])
        p.write(" }")
        p.attributes(self)
        p.write(" : ", self.mask.type)
        if self.results:
            p.write(" -> ", [result.type for result in self.results])

    def verify(self) -> None:
        block, masked = self.mask_region.entry, self.masked
        if block.arguments or len(block.ops) > 2:
            raise Invalid("needs a region without arguments that holds at most one op to mask")
        if masked is None:
            if len(block.terminator.operands) != len(self.results):
                raise Invalid(f"has {len(self.results)} results, but yields {len(block.terminator.operands)} values")
            return
        if not isinstance(masked, Maskable):
            raise Invalid(f"cannot mask '{masked.name}'")
        if block.terminator.operands != masked.results:
            raise Invalid("must yield the results of the masked op")
        require_types(masked.results, [result.type for result in self.results], "its results")
        require_type(self.mask.type, masked.mask_type(), "the mask")
        if self.passthru is not None:
            if not masked.takes_passthru:
                raise Invalid(f"takes no passthru value for '{masked.name}'")
            require_type(self.passthru.type, masked.type, "the passthru value")

    def meaning(self, mask: Lanes, passthru: Lanes | None, *, run: Evaluator) -> Sequence[Any]:
        results = run.region(self.mask_region)
        masked = self.masked
        if passthru is None:
            return results
        if masked is not None:
            assert isinstance(masked, Maskable)
            mask = masked.over_result(mask)
        return [mask.select(results[0], passthru)]
