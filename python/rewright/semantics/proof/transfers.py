"""Proves that a transfer function makes true facts of true facts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from rewright.define import Elementwise
from rewright.ir import Op
from rewright.ir.errors import NoMatch
from rewright.rewrite import BackwardAnalysis
from rewright.rewrite.analysis import Transfer, transfer_for
from rewright.semantics.errors import unlocated
from rewright.semantics.proof import facts, terms
from rewright.semantics.proof.bounds import Bounds, Family
from rewright.semantics.proof.counterexamples import shown_with
from rewright.semantics.proof.following import Follower
from rewright.semantics.proof.instances import common_obstacle
from rewright.semantics.proof.interception import questioning
from rewright.semantics.proof.merging import merged
from rewright.semantics.proof.paths import Path, current, explore
from rewright.semantics.proof.questions import Inquiry
from rewright.semantics.proof.report import Counterexample
from rewright.semantics.proof.search import Refuted, Search, plainest_witness
from rewright.semantics.proof.sketches import Sketch
from rewright.semantics.proof.solver import CannotFollow
from rewright.semantics.proof.staged import transfer_agrees
from rewright.semantics.proof.terms import Term
from rewright.semantics.proof.tracing import Trace, kinds_of, runnable
from rewright.semantics.proof.unseen import FREE


class TransferClaim(NamedTuple):
    analysis: Any
    transfer: Transfer

    @property
    def name(self) -> str:
        return f"{self.analysis.name}.{self.transfer.function.__name__}"

    @property
    def source(self) -> str:
        code = self.transfer.function.__code__
        return f"{code.co_filename}:{code.co_firstlineno}"

    @property
    def kinds(self) -> list[type[Op]]:
        return [kind for kind in kinds_of(self.transfer.roots) if transfer_for(self.analysis, kind) is self.transfer]

    @property
    def obstacle(self) -> str | None:
        return facts.obstacle(self.analysis) or common_obstacle(self.kinds)

    @property
    def notes(self) -> list[str]:
        return []

    def allows(self, family: Family) -> bool:
        return True

    def families(self, bounds: Bounds) -> Sequence[Family]:
        return bounds.transfer_families

    def kinds_in(self, family: Family, bounds: Bounds) -> list[type[Op]]:
        if family not in bounds.transfer_families:
            return self.kinds
        # Scalars settle an op that works lane by lane, and index is too wide to try where narrow types would do.
        narrow = bounds.transfer_families[0]
        is_redundant = family != narrow and "index" in family.elements
        return [
            kind
            for kind in self.kinds
            if not ((is_redundant or (family.container and issubclass(kind, Elementwise))) and runnable(kind, narrow))
        ]

    def follower(self) -> Follower:
        own, lattice = self.transfer.function, self.analysis.lattice

        def wrap(helper: Any, copy: Any) -> Any:
            is_method = helper.__qualname__.startswith(f"{lattice.__qualname__}.") and helper.__name__[0] != "_"
            is_property = isinstance(getattr(lattice, helper.__name__, None), property)
            return merged(copy) if (is_method and not is_property) or helper.__globals__ is own.__globals__ else copy

        return Follower(own, self.analysis.staged, wrap)

    def searches(self, follower: Follower, family: Family, bounds: Bounds) -> Sequence[Search]:
        return [_Proof(self, follower, family, bounds)]


class _Proof(Search):
    def __init__(self, claim: TransferClaim, follower: Follower, family: Family, bounds: Bounds) -> None:
        super().__init__(follower, family, bounds)
        self.analysis, self.function = claim.analysis, claim.transfer.function
        self.is_backward = issubclass(claim.analysis, BackwardAnalysis)

    def is_wanted(self, sketch: Sketch) -> bool:
        return super().is_wanted(sketch) and all(map(facts.is_integral, sketch.types))

    def prove(self, sketch: Sketch) -> None:
        for path, (trace, given, found) in explore(partial(self._transfer, sketch), self.bounds.effort):
            if isinstance(found, CannotFollow):
                self.follower.doubt(str(found))
                continue
            if found is not None:
                trace.settle(trace.program.nodes.values())
            if isinstance(found, Exception):
                if path.witness(terms.TRUE) is not None:
                    self.follower.doubt(f"it cannot be run on unknowns: {unlocated(found)}")
            elif found is not None:
                goals = partial(self._backward, trace, given) if self.is_backward else partial(self._forward, trace)
                self.discharge(partial(goals, found), path, partial(self._refute, trace, given))
            self.finish(trace, path, found is not None, partial(transfer_agrees, self.function, given, trace))

    def _sources(self, trace: Trace) -> Sequence[int]:
        """The values whose facts the transfer is given."""
        root = trace.sketch.nodes[0]
        return root.results if self.is_backward else root.operands

    def _fact(self, trace: Trace, value: int) -> Any:
        """Going backward, one of several results may be needed by nothing."""
        unneeded = terms.unknown(f"unneeded{value}", 1)
        may_lack = self.is_backward and len(self._sources(trace)) > 1
        if may_lack and self.analysis.unneeded(trace.program.values[value]) is None and current.get().decide(unneeded):
            return None
        return trace.fact(self.analysis, value)

    def _transfer(self, sketch: Sketch) -> tuple[Inquiry, list[Any], Any]:
        trace = self.inquiry(sketch)
        given = [self._fact(trace, value) for value in self._sources(trace)]
        if given and all(fact is None for fact in given):
            return trace, [], None
        try:
            found = questioning(trace, self.follower.function, trace.program.root, *given)
        except NoMatch:
            found = None
        except (Exception, CannotFollow) as error:
            found = error
        if trace.is_edited:
            found = CannotFollow("it edits the program")
        return trace, given, [found] if isinstance(found, self.analysis.lattice) else found

    def _forward(self, trace: Trace, found: Sequence[Any]) -> list[Term]:
        run = trace.evaluate()
        if run.undefined is terms.TRUE:
            return [terms.FALSE]
        given = trace.premise(run)
        results = [run.values[value] for value in trace.sketch.nodes[0].results]
        claims = [lane for fact, lanes in zip(found, results) if fact is not None for lane in facts.holds(fact, lanes)]
        says_something = terms.any_of(terms.invert(poison) for lanes in results for poison in lanes.poison.flat)
        return [terms.both(given, goal) for goal in (says_something, terms.invert(terms.all_of(claims)))]

    def _backward(self, trace: Trace, needed: Sequence[Any], found: Sequence[Any]) -> list[Term]:
        """Runs the op a second time, on other operands that agree with its own."""
        root = trace.sketch.nodes[0]
        alone = Trace(Sketch.around((root.instance,)), self.family, "other")
        twin = alone.sketch.nodes[0]
        first, second = trace.evaluate(), alone.evaluate()
        undefined = terms.either(first.undefined, second.undefined)
        if undefined is terms.TRUE:
            return [terms.FALSE]
        pairs = [(first.values[a], second.values[b]) for a, b in zip(root.operands, twin.operands)]
        given = [lane for fact, (a, b) in zip(found, pairs) for lane in facts.agree(fact, a, b)]
        claims = [
            lane
            for fact, a, b in zip(needed, root.results, twin.results)
            if fact is not None
            for lane in facts.agree(fact, first.values[a], second.values[b])
        ]
        assumed = terms.all_of([terms.invert(undefined), *given])
        return [assumed, terms.both(assumed, terms.invert(terms.all_of(claims)))]

    def _refute(self, trace: Trace, unknown: Sequence[Any], path: Path, goal: Term) -> None:
        model = plainest_witness(trace, path, goal)
        if any(term.form.startswith(FREE) for term in model) or trace.sketch.opaque:
            self.follower.doubt("it may be wrong on a path that depends on more than its pattern")
            return
        real, given = trace.filled_in(model), [facts.known_fact(fact, model) for fact in unknown]
        problem = f"from {given!r} it finds {self.function(real.program.root, *given)!r}, which is not true"
        raise Refuted(Counterexample(*shown_with(real, model), problem))
