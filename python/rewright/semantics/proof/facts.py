"""Unknown facts of an analysis.

Its lattice must be a NamedTuple of integers, in which a field `width` is that of the type. It says what a fact
claims with `holds(number)`, or going backward with `agrees(first, second)`, and may have `is_valid()`.
"""

from __future__ import annotations

from typing import Any

from rewright.ir import Type
from rewright.rewrite import BackwardAnalysis
from rewright.semantics.proof import terms
from rewright.semantics.proof.integers import Integer
from rewright.semantics.proof.lanes import Symbols
from rewright.semantics.proof.merging import as_condition
from rewright.semantics.proof.paths import current
from rewright.semantics.proof.solver import Model
from rewright.semantics.proof.terms import Term
from rewright.semantics.running.definitions import cached, runs_as


def obstacle(analysis: Any) -> str | None:
    """Why nothing can be proved from this analysis's facts."""
    claim = "agrees" if issubclass(analysis, BackwardAnalysis) else "holds"
    if hasattr(analysis.lattice, "_fields") and hasattr(analysis.lattice, claim):
        return None
    return f"the lattice of '{analysis.name}' is not a NamedTuple of integers with a method `{claim}`"


def is_integral(type: Type) -> bool:
    element = runs_as(type).element
    return element.is_integer or element.is_index


def unknown_fact(analysis: Any, name: str, type: Type) -> Any:
    """Any valid fact about a value of this type. The current path assumes that it is valid."""
    fact, is_valid = _fact_and_validity(analysis, name, runs_as(type).width)
    current.get().assume(is_valid)
    return fact


@cached
def _fact_and_validity(analysis: Any, name: str, width: int) -> tuple[Any, Term]:
    fields = [
        width if field == "width" else Integer(terms.unknown(f"{analysis.name}{name}.{field}", width + 1))
        for field in analysis.lattice._fields
    ]
    fact = analysis.lattice(*fields)
    return fact, as_condition(fact.is_valid) if hasattr(fact, "is_valid") else terms.TRUE


def known_fact(fact: Any, model: Model) -> Any:
    """An `unknown_fact` with a model's values."""
    if fact is None:
        return None
    fields = (terms.as_signed(model.get(x.term, 0), x.term.width) if type(x) is Integer else x for x in fact)
    return type(fact)(*fields)


def holds(fact: Any, lanes: Symbols) -> list[Term]:
    """For each lane, whether it is poison or the fact is true of it."""
    pairs = zip(lanes.data.flat, lanes.poison.flat)
    return [terms.either(poison, as_condition(fact.holds, Integer.reading(lane, True))) for lane, poison in pairs]


def agree(fact: Any, first: Symbols, second: Symbols) -> list[Term]:
    """For each lane, whether one is poison or they are alike as far as the fact demands. None demands all."""
    alike = []
    for a, b, *poison in zip(first.data.flat, second.data.flat, first.poison.flat, second.poison.flat):
        numbers = Integer.reading(a, True), Integer.reading(b, True)
        alike.append(
            terms.any_of([*poison, terms.equal(a, b) if fact is None else as_condition(fact.agrees, *numbers)])
        )
    return alike
