"""Every valid form of an op over a family of types, found from its fields with its own verifier as the judge."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rewright.define import ConstantLike, DialectType, TypeVariable
from rewright.define.fields import DerivedType, Field
from rewright.ir import (
    DYNAMIC,
    Block,
    Error,
    Op,
    Type,
    Value,
    at_end,
    before,
    number,
    parse,
    parse_attribute,
    registry,
    verify,
)
from rewright.semantics.proof.bounds import FLOATS, Family
from rewright.semantics.running.definitions import cached, fields_of, has_meaning

_LISTS = ("ints", "int_list")
_MOST_OPERANDS = 4
"""In a variadic field."""
_MOST_ATTEMPTS = 30_000
_INTEGERS = (0, 1, 2, 3, 4, -1, -2)
_VARIED = ("bool", "unit", "flags", "enum", "int_enum", "int", "float")
_FEW_FLAGS = 2
_SAMPLES = {
    ("vector.contract", "indexing_maps"): (
        "[affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]",
        "[affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]",
    ),
    ("vector.contract", "iterator_types"): (
        "[#vector.iterator_type<reduction>]",
        "[#vector.iterator_type<parallel>, #vector.iterator_type<reduction>]",
    ),
}
"""For attributes whose valid values no enumeration would hit upon."""


@cached
def choice_fields(kind: type[Op]) -> frozenset[str]:
    fields: Sequence[Any] = fields_of(kind, "attribute")
    return frozenset(field.name for field in fields if field.codec in ("bool", "unit", "flags", "enum", "int_enum"))


@cached
def number_fields(kind: type[Op]) -> frozenset[str]:
    fields: Sequence[Any] = fields_of(kind, "attribute")
    return frozenset(field.name for field in fields if field.codec in ("int", "float"))


@cached
def fixed_fields(kind: type[Op]) -> frozenset[str]:
    """The attributes that every instance leaves out, although an op may have them."""
    fields: Sequence[Any] = fields_of(kind, "attribute")
    omitted = (field for field in fields if field.arity == "optional" or field.default is not None)
    return frozenset(f.name for f in omitted if f.codec not in _VARIED and (f.codec not in _LISTS or f.arity != "one"))


@cached
def many_flags(kind: type[Op], name: str) -> tuple[tuple[str, ...], ...]:
    """Every setting of a field of so many flags that instances have only none and all of them."""
    fields: Sequence[Any] = fields_of(kind, "attribute")
    cases = next((field.enum.cases for field in fields if field.name == name and field.codec == "flags"), ())
    return _subsets(cases) if len(cases) > _FEW_FLAGS else ()


def _subsets(cases: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    return tuple(subset for size in range(len(cases) + 1) for subset in itertools.combinations(cases, size))


class Instance(NamedTuple):
    """An op but for which values it uses."""

    kind: type[Op]
    operands: tuple[tuple[Type, ...], ...]
    """For each operand field, the type of each of its values."""
    attributes: tuple[tuple[str, Any], ...]
    results: tuple[Type, ...]

    @property
    def operand_types(self) -> list[Type]:
        return [type for field in self.operands for type in field]

    @property
    def outline(self) -> Instance:
        """All but the attributes that choose among cases, such as flags and predicates."""
        choices = choice_fields(self.kind)
        return self._replace(attributes=tuple(pair for pair in self.attributes if pair[0] not in choices))

    def build(self, operands: Sequence[Value], infer: bool = False) -> Op:
        values, fields = iter(operands), dict(self.attributes)
        for field, types in zip(fields_of(self.kind, "operand"), self.operands):
            group = [next(values) for _ in types]
            fields[field.name] = group if field.arity == "variadic" else next(iter(group), None)
        return self.kind(**fields) if infer else self.kind(**fields, type=self.results)


def _empty_functions() -> Iterator[Op]:
    """Many share a module, since a new one costs more than most proofs of a case. It is freed with its last handle."""
    while True:
        template = parse("func.func @example() { return }").regions[0].entry.ops[0]
        for _ in range(1000):
            with before(template):
                function = template.clone()
            yield function


empty_function = _empty_functions().__next__


class _TooManyForms(Exception):
    pass


def _obstacle(kind: type[Op]) -> str | None:
    """Why no program with this op can be made up."""
    if fields_of(kind, "region") or fields_of(kind, "successor"):
        return "has regions or successors"
    return None if has_meaning(kind) else "has no meaning"


def common_obstacle(kinds: Sequence[type[Op]]) -> str | None:
    """Why a claim about these ops can be tried on none of them."""
    reasons = [_obstacle(kind) for kind in kinds]
    return f"its op {reasons[0]}" if reasons and all(reasons) else None


def instances(kind: type[Op], family: Family) -> tuple[Instance, ...]:
    try:
        return () if _obstacle(kind) else tuple(_Enumeration(kind, family).run())
    except _TooManyForms:
        return ()


def _own_types(kind: type[Op], types: Sequence[Type]) -> Iterator[Type]:
    """The types of the op's dialect that can be run, made from the family's."""
    for wrapper in DialectType.__subclasses__():
        if hasattr(wrapper, "runs_as") and wrapper.__module__ == kind.__module__:
            roles = [member.kind for member in vars(wrapper).values() if hasattr(member, "position")]
            widths = sorted({type.width for type in types})
            for parameters in itertools.product(*({"type": types, "integer": widths}.get(role, ()) for role in roles)):
                try:
                    made = wrapper(*parameters)
                    if made.runs_as.width:  # type: ignore[attr-defined]
                        yield made
                except Error:
                    continue


class _Enumeration:
    def __init__(self, kind: type[Op], family: Family) -> None:
        self.kind, self.types, self.numbers = kind, family.types(), family.numbers
        self.types += _own_types(kind, self.types[:])
        self.function = empty_function()
        self.block: Block = self.function.regions[0].entry
        self.block.terminator.erase()
        self.attempts = 0
        self.arguments: dict[Type, Value] = {}
        attributes: Sequence[Any] = fields_of(kind, "attribute")
        self.lists = [field.name for field in attributes if field.codec in _LISTS and field.arity == "one"]
        self.others = [field for field in attributes if field.name not in self.lists]

    def run(self) -> Iterator[Instance]:
        operands, results = fields_of(self.kind, "operand"), fields_of(self.kind, "result")
        constraints = [getattr(field, "type", None) for field in operands + results]
        shared = [each.variable if isinstance(each, DerivedType) else each for each in constraints]
        variables = list(dict.fromkeys(each for each in shared if isinstance(each, TypeVariable)))
        settings = list(itertools.product(*([(f.name, v) for v in self._settings(f)] for f in self.others)))
        for chosen in itertools.product(*(self._allowed(variable.allowed, {}) for variable in variables)):
            bound = dict(zip(variables, chosen))
            result_choices = [sum(types, ()) for types in itertools.product(*(self._groups(f, bound) for f in results))]
            for operand_types in itertools.product(*(self._groups(field, bound) for field in operands)):
                for setting in settings:
                    yield from self._with_lists(Instance(self.kind, operand_types, setting, ()), result_choices)

    def _allowed(self, constraint: Any, bound: dict[TypeVariable, Type]) -> list[Type]:
        if isinstance(constraint, Type):
            return [constraint]
        if isinstance(constraint, TypeVariable):
            return [bound[constraint]]
        if isinstance(constraint, DerivedType):
            try:
                return [constraint.function(bound[constraint.variable])]
            except (Error, IndexError):
                return []
        return [type for type in self.types if constraint is None or constraint(type)]

    def _groups(self, field: Field[Any], bound: dict[TypeVariable, Type]) -> list[tuple[Type, ...]]:
        # Beside lists, variadic operands are their dynamic entries. Beside several lists, those are too many.
        most = 1 if field.arity != "variadic" else {0: _MOST_OPERANDS, 1: 2}.get(len(self.lists), 0)
        allowed = self._allowed(getattr(field, "type", None), bound)
        return [()] * (field.arity != "one") + [(type,) * count for type in allowed for count in range(1, most + 1)]

    def _settings(self, field: Any) -> Sequence[Any]:
        """The values to try for an attribute. None leaves it out."""
        if samples := _SAMPLES.get((registry.names[self.kind], field.name)):
            return [parse_attribute(text).value for text in samples]
        absent = [None] if field.arity == "optional" else []
        if field.codec in ("bool", "unit"):
            return [*absent, False, True]
        if field.codec == "int":
            integers = [*_INTEGERS, *(each for each in self.numbers if isinstance(each, int))]
            return [*absent, *integers[: 1 if issubclass(self.kind, ConstantLike) else None]]
        if field.codec == "float":
            return [*absent, *FLOATS, *map(float, self.numbers)]
        if field.codec == "int_enum":
            return [*absent, *field.detail[0]]
        if field.codec in ("enum", "flags"):
            cases = list(field.enum.cases)
            if field.codec == "enum":
                return [*absent, *cases]
            return _subsets(cases) if len(cases) <= _FEW_FLAGS else [None if absent else (), tuple(cases)]
        if absent or field.default is not None or field.codec != "any":
            return [None]
        numbers = _INTEGERS[: 1 if issubclass(self.kind, ConstantLike) else 3]
        return [number(value, type) for type in self.types if type.width and type.count for value in numbers]

    def _with_lists(self, base: Instance, result_choices: list[tuple[Type, ...]]) -> Iterator[Instance]:
        """All lists of a few small numbers are too many, so valid ones are varied one field at a time."""
        if not self.lists:
            yield from self._valid(base, result_choices)
            return
        shaped = [type for type in base.operand_types if type.is_shaped]
        if len({type.element for type in shaped}) > 1:
            return
        if shaped and len(result_choices) > 1:
            result_choices = [types for types in result_choices if all(t.element == shaped[0].element for t in types)]
        rank = max((type.rank for type in shaped), default=1)
        size = max((size for type in shaped for size in type.shape), default=2)
        numbers = [
            *range(-1, size + 1),
            *[DYNAMIC] * any(f.arity == "variadic" for f in fields_of(self.kind, "operand")),
        ]
        lengths = range(max(rank, 2 if len(self.lists) == 1 else 0) + 1)
        candidates = [items for length in lengths for items in itertools.product(numbers, repeat=length)]
        uniform = [items for items in candidates if set(items) <= {0} or set(items) == {1}]
        pending = list(itertools.product(candidates if len(self.lists) == 1 else uniform, repeat=len(self.lists)))
        seen = set(pending)
        for lists in pending:
            found = self._valid(
                base._replace(attributes=base.attributes + tuple(zip(self.lists, lists))), result_choices
            )
            yield from found
            for position, old in enumerate(lists if found else ()):
                for items in candidates:
                    varied = (*lists[:position], items, *lists[position + 1 :])
                    if len(items) == len(old) and varied not in seen:
                        seen.add(varied)
                        pending.append(varied)

    def _valid(self, base: Instance, result_choices: list[tuple[Type, ...]]) -> list[Instance]:
        # An op may allow other result types than it infers, unless its verifier compares them.
        verify = getattr(self.kind, "verify", None)
        if len(self.lists) > 1 and verify and "result_types" in verify.__code__.co_names:
            inferred = self._verified(base, infer=True)
            return [] if inferred is None else [base._replace(results=inferred)]
        candidates = (base._replace(results=results) for results in result_choices)
        return [candidate for candidate in candidates if self._verified(candidate) is not None]

    def _verified(self, candidate: Instance, infer: bool = False) -> tuple[Type, ...] | None:
        """The result types, if the op is valid."""
        for type in candidate.operand_types:
            if type not in self.arguments:
                self.arguments[type] = self.block.add_argument(type)
        self.attempts += 1
        if self.attempts > _MOST_ATTEMPTS:
            raise _TooManyForms
        op = None
        try:
            with at_end(self.block):
                op = candidate.build([self.arguments[type] for type in candidate.operand_types], infer)
            verify(op)
            return tuple(result.type for result in op.results)
        except Error:
            return None
        finally:
            if op is not None:
                op.erase()
