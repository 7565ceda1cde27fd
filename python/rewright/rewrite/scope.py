"""What a pass works on, and the native engines that it can use."""

from __future__ import annotations

from _thread import allocate_lock
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar, overload

from rewright import _core
from rewright.ir import Error, Op, rebinding
from rewright.rewrite.analysis import in_python
from rewright.rewrite.instruments import Instrument
from rewright.staging import Rule
from rewright.staging.rules import defined
from rewright.staging.source import mistake

OpT = TypeVar("OpT", bound=Op)
V = TypeVar("V")

_NUMBERING = allocate_lock()


class Scope:
    """The ops that a pass runs on: the module, or each op that the pipeline nests the pass under."""

    def __init__(self, roots: Op | Sequence[Op], instruments: Sequence[Instrument] = ()) -> None:
        self.roots = (roots,) if isinstance(roots, Op) else tuple(roots)
        self.instruments = instruments

    @overload
    def walk(self) -> list[Op]: ...
    @overload
    def walk(self, kind: type[OpT]) -> list[OpT]: ...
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
        **options: object,
    ) -> int:
        """Applies rules, with `canonical` those of `canonicalize` too, until none matches. Returns how many fired.

        With `tidy` it also folds constants, shares them, and removes dead code. `options` fill the rules'
        further parameters by name. A function that takes more than `rewrites_per_op` rewrites for each of
        its ops is taken to be in a cycle, which is an error that names the rules.
        """
        run = _Run([rules] if isinstance(rules, Rule) else list(rules), canonical, options, self.instruments)
        if strangers := [rule for rule in run.rules if not isinstance(rule, Rule)]:
            raise TypeError(f"{strangers[0]!r} is not a rule; put @rule or @pattern above it")
        if not 0 < rewrites_per_op < 2**63:
            raise Error(f"error: the rewrites for each op must be from 1 to 2**63 - 1, not {rewrites_per_op}")
        watchers = any(instrument.watches_rewrites for instrument in self.instruments)
        may_share = not watchers and not in_python and all(map(run.is_native, run.candidates()))
        timed = any(instrument.timed for instrument in self.instruments)
        rebinding.refresh()
        tallies = _core.drive(
            self.roots, run.select, run.observe if watchers else None, tidy, may_share, timed, rewrites_per_op
        )
        for rule, (tries, firings, seconds) in zip([None, *run.numbers], tallies):
            for instrument in self.instruments:
                instrument.tally(rule, tries, firings, seconds, rule is None or run.is_native(rule))
        return sum(firings for _, firings, _ in tallies)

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


class _Run:
    """One run of the driver, as the core calls back to it."""

    def __init__(
        self, rules: list[Rule], canonical: bool, options: Mapping[str, object], instruments: Sequence[Instrument]
    ) -> None:
        self.rules, self.canonical, self.options, self.instruments = rules, canonical, options, instruments
        self.eager = any(instrument.eager for instrument in instruments)
        self.numbers: dict[Rule, int] = {}

    def candidates(self) -> list[Rule]:
        """Canonical rules go by name, so that neither the order of imports nor that of files matters."""
        canonical = [
            rule for rule in defined if (rule.repairs or (self.canonical and rule.canonical)) and rule not in self.rules
        ]
        return self.rules + sorted(canonical, key=lambda rule: (rule.name, rule.function.__module__))

    def is_native(self, rule: Rule) -> bool:
        return rule.staged and not self.eager

    def select(self, kind: type[Op]) -> list[tuple[object, ...]]:
        chosen = sorted(
            (rule for rule in self.candidates() if issubclass(kind, rule.roots)), key=lambda rule: -rule.benefit
        )
        return [
            (self.number(rule), rule.function, rule.name, self.is_native(rule), rule.commute, self.arguments(rule))
            for rule in chosen
        ]

    def number(self, rule: Rule) -> int:
        with _NUMBERING:
            return self.numbers.setdefault(rule, len(self.numbers))

    def arguments(self, rule: Rule) -> list[object]:
        defaults = dict(zip(reversed(rule.options), reversed(rule.function.__defaults__ or ())))
        given = {**defaults, **self.options}
        if missing := [name for name in rule.options if name not in given]:
            line = rule.function.__code__.co_firstlineno
            raise mistake(rule.function, line, f"'{rule.name}' needs '{missing[0]}'; pass it to `apply` by name")
        return [given[name] for name in rule.options]

    def observe(self, event: str, number: int | None, op: Op, detail: Any) -> None:
        rule = None if number is None else list(self.numbers)[number]
        for instrument in self.instruments:
            if instrument.watches_rewrites:
                getattr(instrument, event)(rule, op, *(() if event == "trying" else (detail,)))
