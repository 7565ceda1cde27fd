"""Compiles `match`."""

from __future__ import annotations

from types import MappingProxyType

from rewright._compiler import library
from rewright._compiler.assembler import Operand
from rewright._compiler.scopes import UNKNOWN
from rewright._compiler.statements import StatementCompiler
from rewright.staging.source import ast

_MATCH_THEMSELVES = (int, float, str, tuple, list, dict, set, frozenset)


class PatternCompiler(StatementCompiler):
    """Each method for a kind of pattern emits its tests, and returns the jumps that are taken if one fails."""

    captures: dict[str, Operand]
    """Where the names of a case wait, since they are bound only once its whole pattern has matched."""

    def Match(self, node: ast.Match) -> None:
        subject, done = self.value(node.subject, self.register()), []
        for case in node.cases:
            outer, self.guard_line = self.guard_line, case.pattern.lineno + self.unit.line_offset
            self.line, self.statement, self.captures = self.guard_line, node, {}
            failures = self.test(case.pattern, subject)
            for name, register in self.captures.items():
                self.store(name, register)
            failures += self.jumps(case.guard, False) if case.guard else []
            self.block(case.body)
            done += self.jump()
            self.land(failures)
            self.guard_line = outer
        self.land(done)

    def test(self, pattern: ast.pattern, subject: Operand) -> list[int]:
        failures: list[int] = getattr(self, type(pattern).__name__)(pattern, subject)
        return failures

    def _keep(self, name: str | None, value: Operand) -> None:
        if name:
            self.captures[name] = self.produce(self.captures.get(name), "move", value)

    def _unless(self, operator: str, left: Operand, right: Operand) -> list[int]:
        return self.branch(self.binary(operator, left, right), False)

    def _unless_instance(self, subject: Operand, kinds: Operand) -> list[int]:
        return self.branch(self.call(None, library.Builtins.isinstance, subject, kinds), False)

    def MatchValue(self, pattern: ast.MatchValue, subject: Operand) -> list[int]:
        return self._unless("eq", subject, self.value(pattern.value))

    def MatchSingleton(self, pattern: ast.MatchSingleton, subject: Operand) -> list[int]:
        return self._unless("is", subject, self.constant(pattern.value))

    def MatchAs(self, pattern: ast.MatchAs, subject: Operand) -> list[int]:
        failures = self.test(pattern.pattern, subject) if pattern.pattern else []
        self._keep(pattern.name, subject)
        return failures

    def MatchStar(self, pattern: ast.MatchStar, subject: Operand) -> list[int]:
        self._keep(pattern.name, subject)
        return []

    def MatchOr(self, pattern: ast.MatchOr, subject: Operand) -> list[int]:
        matched = []
        for alternative in pattern.patterns[:-1]:
            failures = self.test(alternative, subject)
            matched += self.jump()
            self.land(failures)
        failures = self.test(pattern.patterns[-1], subject)
        self.land(matched)
        return failures

    def MatchSequence(self, pattern: ast.MatchSequence, subject: Operand) -> list[int]:
        count = len(pattern.patterns)
        star = next((at for at, part in enumerate(pattern.patterns) if isinstance(part, ast.MatchStar)), count)
        failures = self._unless_instance(subject, self.constant((tuple, list, range)))
        length = self.call(None, library.Builtins.len, subject)
        failures += self._unless("ge" if star < count else "eq", length, self.constant(count - (star < count)))
        for at, part in enumerate(pattern.patterns):
            if at == star:
                bounds = map(self.constant, (at, at + 1 - count or None, None))
                item = self.call(None, library.get_slice, self.call(None, library.Builtins.list, subject), *bounds)
            else:
                item = self.binary("getitem", subject, self.constant(at if at < star else at - count))
            failures += self.test(part, item)
        return failures

    def MatchMapping(self, pattern: ast.MatchMapping, subject: Operand) -> list[int]:
        failures = self._unless_instance(subject, self.constant((dict, MappingProxyType)))
        keys = [self.value(key) for key in pattern.keys]
        for key, part in zip(keys, pattern.patterns):
            failures += self._unless("in", key, subject)
            failures += self.test(part, self.binary("getitem", subject, key))
        if pattern.rest:
            rest = self.call(None, library.Builtins.dict, subject)
            for key in keys:
                self.method(rest, "pop", key)
            self._keep(pattern.rest, rest)
        return failures

    def MatchClass(self, pattern: ast.MatchClass, subject: Operand) -> list[int]:
        failures = self._unless_instance(subject, self.value(pattern.cls))
        kind = self.static(pattern.cls)
        names: tuple[str | None, ...] = getattr(kind, "__match_args__", ())
        if not names and isinstance(kind, type) and issubclass(kind, _MATCH_THEMSELVES):
            names = (None,)
        if len(pattern.patterns) > len(names):
            whose = "a class in a variable" if kind is UNKNOWN else kind.__name__
            self.refuse(pattern, f"{whose} takes {len(names)} patterns by position; name the others, as in `lhs=x`")
        for name, part in [*zip(names, pattern.patterns), *zip(pattern.kwd_attrs, pattern.kwd_patterns)]:
            item = self.produce(None, "member", subject, self.member_name(name)) if name else subject
            failures += self.test(part, item)
        return failures
