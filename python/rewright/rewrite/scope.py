"""What a pass works on, and the native engines that it can use."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from types import UnionType
from typing import Any, NamedTuple, TypeVar, overload

from rewright import _core
from rewright.ir import Op, rebinding, registry
from rewright.rewrite.analysis import in_python
from rewright.rewrite.instruments import Instrument
from rewright.staging import Rule
from rewright.staging.rules import defined

OpT = TypeVar("OpT", bound=Op)
V = TypeVar("V")


class Strategy(NamedTuple):
    """How the driver goes about its work. It sweeps over a function until a sweep changes nothing."""

    top_down: bool = True
    """Whether the first sweep starts with the first op or the last. Either way, an op precedes those inside it."""
    simplify_regions: bool = True
    """Whether `tidy` removes the blocks that cannot be reached."""
    max_sweeps: int | None = None
    max_rewrites: int | None = None
    """The most for one function."""
    must_converge: bool = False
    """Whether it is an error if one of these limits ends the work."""
    share_constants: bool = False
    """Whether the constants that rules build go to the start of the function, once each, even without `tidy`."""


DEFAULT_STRATEGY = Strategy()


class Scope:
    """The ops that a pass runs on: the module, or each op that the pipeline nests the pass under."""

    def __init__(self, roots: Op | Sequence[Op], instruments: Sequence[Instrument] = ()) -> None:
        self.roots = (roots,) if isinstance(roots, Op) else tuple(roots)
        self.instruments = instruments

    @overload
    def walk(self) -> list[Op]: ...
    @overload
    def walk(self, kind: type[OpT]) -> list[OpT]: ...
    @overload
    def walk(self, kind: UnionType) -> list[Any]: ...
    def walk(self, kind: Any = Op) -> list[Any]:
        """The roots and all ops in them, or those of one kind, in the order of the text."""
        return [op for root in self.roots for op in (*(root,) * isinstance(root, kind), *root.walk(kind))]

    def apply(
        self,
        rules: Rule | Iterable[Rule] = (),
        *,
        canonical: bool = False,
        tidy: bool = True,
        rewrites_per_op: int = 100,
        strategy: Strategy = DEFAULT_STRATEGY,
        **options: object,
    ) -> int:
        """Applies rules, with `canonical` those of `canonicalize` too, until none matches. Returns how many fired.

        With `tidy` it also folds constants, shares them, and removes dead code. `options` fill the rules'
        further parameters by name. A function that takes more than `rewrites_per_op` rewrites for each of
        its ops is taken to be in a cycle, which is an error that names the rules.
        """
        given = [rules] if isinstance(rules, Rule) else list(rules)
        if strangers := [rule for rule in given if not isinstance(rule, Rule)]:
            raise TypeError(
                f"{strangers[0]!r} is not a rule; put @rule or @pattern above it, or @lowering for `convert`"
            )
        if not isinstance(strategy, Strategy):
            raise TypeError("`strategy` takes a Strategy, so an option of a rule needs another name")
        if canonical:
            registry.load_installed()
        rebinding.refresh()
        watchers = [instrument for instrument in self.instruments if instrument.watches_rewrites]
        timed = any(instrument.timed for instrument in self.instruments)
        eager = any(instrument.eager for instrument in self.instruments)
        candidates = [*given, *(rule for rule in defined if rule.repairs or (canonical and rule.canonical))]
        may_share = not (watchers or eager or in_python) and all(rule.staged for rule in candidates)
        by_number = {rule.number: rule for rule in candidates}

        def find(number: int | None) -> Rule | None:
            """A rule may have imported a dialect, with more rules."""
            return None if number is None else by_number.get(number) or next(r for r in defined if r.number == number)

        def observe(event: str, number: int | None, op: Op, detail: Any) -> None:
            for instrument in watchers:
                getattr(instrument, event)(find(number), op, *(() if event == "trying" else (detail,)))

        plan = [rule.record() for rule in given], canonical, tidy, rewrites_per_op, strategy, options
        tallies = _core.drive(self.roots, plan, observe if watchers else None, may_share, timed, eager)
        for instrument in self.instruments:
            for number, tries, firings, seconds in tallies:
                rule = find(number)
                instrument.tally(rule, tries, firings, seconds, rule is None or (rule.staged and not eager))
        return sum(firings for _, _, firings, _ in tallies)

    def cse(self) -> None:
        """Merges equal ops."""
        _core.cse(self.roots)

    def each(self, function: Callable[..., V | None], *arguments: object) -> list[tuple[Op, V]]:
        """Stages `function(op, *arguments)` and runs it on each root and each isolated op in one, in parallel.

        Inner ops go first. It may edit only inside its op. Returns each op with its result, unless that is None.
        """
        rebinding.refresh()
        return _core.each(self.roots, function, arguments)


def run_staged(function: Callable[..., V], *arguments: object) -> V:
    """Stages a function and runs it in the core. Lists and dicts are copied on the way in and out."""
    rebinding.refresh()
    return _core.call(function, arguments)
