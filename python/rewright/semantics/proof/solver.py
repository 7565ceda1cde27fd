"""Asks z3."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

import z3

from rewright.semantics.proof import terms
from rewright.semantics.proof.terms import Term

Model = dict[Term, int]
"""A value for each unknown in a query."""


_Z3_STEPS_PER_UNIT = 1500
_MOST_MEBIBYTES = 2048
_MOST_FACTORS = 1024
"""z3 multiplies nested products out before it counts any effort, so repeated squaring can fill all memory."""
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


class CannotFollow(GiveUp):
    """A path goes on in a way that the prover cannot. A plain `GiveUp` only leaves one family out of the bounds."""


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
    factors: dict[Term, int] = {}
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
            if term.form.startswith("(bvmul"):
                factors[term] = sum(factors.get(part, 1) for part in term.arguments)
            names[term] = f"t{len(bindings)}"
            bindings.append(f"(let (({names[term]} {term.form.format(*(names[part] for part in term.arguments))}))")
    if max(factors.values(), default=0) > _MOST_FACTORS:
        raise GiveUp("it has a product of too many factors for z3")
    goal = "".join([*(f"(= {names[condition]} #b1)" for condition in conditions), *facts])
    assertion = f"(assert {''.join(bindings)}(and true {goal}){')' * len(bindings)})"
    answer = _answer(assertion, tuple(term.width for term in unknowns), effort)
    if isinstance(answer, str):
        raise GiveUp(answer)
    return None if answer is None else dict(zip(unknowns, answer))


class OutOfWork(GiveUp):
    pass


class Session:
    """z3, and the account of one claim's work. A unit is one run of a rule, or about as much of z3's time."""

    def __init__(self, limit: int) -> None:
        z3.set_param("memory_max_size", _MOST_MEBIBYTES)
        self.context, self.limit = z3.Context(), limit
        self.spent = self._z3_steps = 0

    def say(self, commands: str) -> str:
        """SMT-LIB commands cost a fifth of what z3's solver objects do for a small query."""
        return str(z3.Z3_eval_smtlib2_string(self.context.ref(), commands))

    def charge(self, units: int) -> None:
        self.spent += units
        if self.spent > self.limit:
            raise OutOfWork("it takes more work than the effort allows")

    def charge_for_z3(self) -> None:
        before, self._z3_steps = self._z3_steps, int(self.say("(get-info :rlimit)").strip("(:rlimt )\n"))
        self.charge(1 + (self._z3_steps - before) % 2**32 // _Z3_STEPS_PER_UNIT)


session: Session


def start(limit: int) -> None:
    """Starts afresh, so that what z3 finds next does not depend on what it was asked before."""
    global session
    session = Session(limit)
    _answer.cache_clear()


@lru_cache(1 << 15)
def _answer(assertion: str, widths: tuple[int, ...], effort: int) -> tuple[int, ...] | str | None:
    declarations = "".join(f"(declare-const u{n} (_ BitVec {width}))" for n, width in enumerate(widths))
    session.say(f"(set-option :rlimit 0)(push){declarations}{assertion}")
    tactic = "default" if "fp" in assertion else "(then simplify bit-blast aig sat)"
    try:
        # The incremental solver starts fastest, which is all that counts for most queries.
        for check, limit in (("(check-sat)", min(effort, 50_000)), (f"(check-sat-using {tactic})", effort)):
            verdict = session.say(f"(set-option :rlimit {limit}){check}(set-option :rlimit 0)").strip()
            if verdict == "unsat":
                return None
            if verdict == "sat":
                values = session.say("".join(f"(eval u{n} :completion true)" for n in range(len(widths))))
                return tuple(int(value.replace("#", "0"), 0) for value in values.split())
    except z3.Z3Exception as error:
        if not re.search("limit|canceled|memory", str(error)):
            raise
    finally:
        session.say("(set-option :rlimit 0)(pop)")
        session.charge_for_z3()
    return "z3 found no answer within its effort"
