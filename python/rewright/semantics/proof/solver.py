"""Asks z3."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import z3

from rewright.semantics.proof import terms
from rewright.semantics.proof.terms import Term

Model = dict[Term, int]
"""A value for each unknown in a query."""


_REMAINDERS = {
    "(bvurem {} {})": "(bvult {r} {n}) (=> (bvult {a} {n}) (= {r} {a}))",
    "(bvsrem {} {})": "(bvslt {r} {n}) (bvslt (bvneg {n}) {r})"
    " (ite (bvslt {a} {zero}) (bvsle {r} {zero}) (bvsle {zero} {r}))"
    " (=> (and (bvslt {a} {n}) (bvslt (bvneg {n}) {a})) (= {r} {a}))",
}


def _is_wide_remainder(term: Term) -> bool:
    """Whether it is that of a wide unknown by a small positive number."""
    if term.form not in _REMAINDERS or term.width <= 16:
        return False
    dividend, divisor = term.arguments
    return dividend.form[0] == "?" and 0 < (divisor.value or 0) < 256


class GiveUp(BaseException):
    """The proof cannot go on. No rule or meaning that catches `Exception` may swallow this."""


def solve(conditions: Sequence[Term], effort: int, relaxed: bool = False) -> Model | None:
    """Values that satisfy all conditions, or None if there are none. `effort` is in z3's own steps.

    `relaxed` keeps only simple facts about wide remainders, which are slow to solve. None is then still certain.
    """
    if terms.FALSE in conditions:
        return None
    names: dict[Term, str] = {}
    unknowns: list[Term] = []
    bindings: list[str] = []
    facts = []
    for term in terms.in_order(conditions):
        if term.value is not None:
            names[term] = term.form
        elif term.form[0] == "?":
            names[term] = f"u{len(unknowns)}"
            unknowns.append(term)
        elif relaxed and _is_wide_remainder(term):
            names[term] = f"u{len(unknowns)}"
            unknowns.append(term)
            a, n = (names[part] for part in term.arguments)
            facts.append(_REMAINDERS[term.form].format(r=names[term], a=a, n=n, zero=f"(_ bv0 {term.width})"))
        else:
            names[term] = f"t{len(bindings)}"
            bindings.append(f"(let (({names[term]} {term.form.format(*(names[part] for part in term.arguments))}))")
    goal = "".join([*(f"(= {names[condition]} #b1)" for condition in conditions), *facts])
    assertion = f"(assert {''.join(bindings)}(and true {goal}){')' * len(bindings)})"
    answer = _answer(assertion, tuple(term.width for term in unknowns), effort)
    if isinstance(answer, str):
        raise GiveUp(answer)
    return None if answer is None else dict(zip(unknowns, answer))


@lru_cache(1 << 15)
def _answer(assertion: str, widths: tuple[int, ...], effort: int) -> tuple[int, ...] | str | None:
    text = "".join(f"(declare-const u{n} (_ BitVec {width}))" for n, width in enumerate(widths)) + assertion
    # The plain solver starts fastest, which is all that counts for most queries.
    for solver, limit in ((z3.SimpleSolver, min(effort, 100_000)), (z3.Solver, effort)):
        attempt = solver()
        attempt.set("rlimit", limit)
        attempt.from_string(text)
        verdict = attempt.check()
        if verdict == z3.unsat:
            return None
        if verdict == z3.sat:
            model = attempt.model()
            return tuple(model.eval(z3.BitVec(f"u{n}", width), True).as_long() for n, width in enumerate(widths))
    return "z3 found no answer within its effort"
