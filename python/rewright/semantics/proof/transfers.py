"""Proves that a transfer function makes true facts of true facts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from rewright.define import Elementwise
from rewright.ir import NoMatch, Op
from rewright.rewrite import BackwardAnalysis
from rewright.rewrite.analysis import Transfer, transfer_for
from rewright.semantics.errors import unlocated
from rewright.semantics.proof import facts, terms
from rewright.semantics.proof.bounds import Bounds, Family
from rewright.semantics.proof.counterexamples import fill_in
from rewright.semantics.proof.instances import common_obstacle
from rewright.semantics.proof.interception import listening
from rewright.semantics.proof.merging import merged_methods, with_merged_helpers
from rewright.semantics.proof.paths import Path, explore
from rewright.semantics.proof.report import Counterexample, Finding
from rewright.semantics.proof.search import USER_ERRORS, Refuted, Search, plainest_witness
from rewright.semantics.proof.sketches import Sketch
from rewright.semantics.proof.solver import GiveUp
from rewright.semantics.proof.terms import Term
from rewright.semantics.proof.tracing import Trace, kinds_of, runnable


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

    def families(self, bounds: Bounds) -> Sequence[Family]:
        return bounds.transfer_families

    def prove(self, family: Family, bounds: Bounds) -> Finding:
        # Scalars settle an op that works lane by lane, and index is too wide to try where narrow types would do.
        kinds = [kind for kind in self.kinds if not (family.container and issubclass(kind, Elementwise))]
        if "index" in family.elements:
            kinds = [kind for kind in kinds if not runnable(kind, bounds.transfer_families[0])]
        return _Proof(self, family, bounds).run(kinds)


class _Proof(Search):
    def __init__(self, claim: TransferClaim, family: Family, bounds: Bounds) -> None:
        super().__init__(family, bounds)
        self.analysis, self.function = claim.analysis, claim.transfer.function
        self.merged = with_merged_helpers(self.function)
        self.is_backward = issubclass(claim.analysis, BackwardAnalysis)

    def is_wanted(self, sketch: Sketch) -> bool:
        return super().is_wanted(sketch) and all(map(facts.is_integral, sketch.types))

    def prove(self, sketch: Sketch) -> None:
        for path, (trace, found) in explore(partial(self._transfer, sketch), self.bounds.effort):
            if found is not None:
                trace.settle(trace.program.nodes.values())
            if isinstance(found, Exception):
                if path.witness(terms.TRUE) is not None:
                    raise GiveUp(f"it cannot be run on unknowns: {unlocated(found)}")
            elif found is not None:
                goals = partial(self._backward if self.is_backward else self._forward, trace, found)
                self.discharge(goals, path, partial(self._refute, trace))

    def _sources(self, trace: Trace) -> Sequence[int]:
        """The values whose facts the transfer is given."""
        root = trace.sketch.nodes[0]
        return root.results if self.is_backward else root.operands

    def _transfer(self, sketch: Sketch) -> tuple[Trace, Any]:
        self.count_case()
        trace = Trace(sketch, self.family)
        trace.assume_constants()
        given = [trace.fact(self.analysis, value) for value in self._sources(trace)]
        try:
            with merged_methods(self.analysis.lattice):
                found = listening(trace, self.merged, trace.program.root, *given)
        except NoMatch:
            return trace, None
        except USER_ERRORS as error:
            return trace, error
        return trace, [found] if isinstance(found, self.analysis.lattice) else found

    def _forward(self, trace: Trace, found: Sequence[Any]) -> list[Term]:
        run = trace.evaluate()
        if run.undefined is terms.TRUE:
            return [terms.FALSE]
        given = trace.premise(run)
        results = [run.values[value] for value in trace.sketch.nodes[0].results]
        claims = [lane for fact, lanes in zip(found, results) if fact is not None for lane in facts.holds(fact, lanes)]
        says_something = terms.any_of(terms.invert(poison) for lanes in results for poison in lanes.poison.flat)
        return [terms.both(given, goal) for goal in (says_something, terms.invert(terms.all_of(claims)))]

    def _backward(self, trace: Trace, found: Sequence[Any]) -> list[Term]:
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
            for a, b in zip(root.results, twin.results)
            for lane in facts.agree(trace.facts[self.analysis, a], first.values[a], second.values[b])
        ]
        assumed = terms.all_of([terms.invert(undefined), *given])
        return [assumed, terms.both(assumed, terms.invert(terms.all_of(claims)))]

    def _refute(self, trace: Trace, path: Path, goal: Term) -> None:
        model = plainest_witness(trace, path, goal)
        text, inputs = fill_in(trace, model)
        given = [facts.known_fact(trace.facts[self.analysis, value], model) for value in self._sources(trace)]
        found = self.function(trace.program.root, *given)
        raise Refuted(Counterexample(text, inputs, f"from {given!r} it finds {found!r}, which is not true"))
