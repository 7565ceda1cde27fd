"""Staged code means what Python means, and what cannot be staged is refused at its line."""

import dataclasses
import enum
import inspect
import itertools
import math
import random
from types import MappingProxyType
from typing import NamedTuple, cast

import pytest

from rewright.ir import DefinitionError, Error, attribute
from rewright.rewrite import run_staged

TABLE = MappingProxyType({"one": 1, "two": (2, 2)})
PRIMES = frozenset({2, 3, 7})
CHANGEABLE = [1]
NESTED = (CHANGEABLE,)
INTEGERS = [0, 1, -1, 2, 7, -7, 63, 64, 2**63 - 1, -(2**63), 2**64 + 3, -(3**70), True]
FLOATS = [0.0, -0.0, 1.0, 0.1, -7.5, 1e16, 1e-7, 1e300, math.inf, math.nan, 3]
SEQUENCES = [(), (5,), (3, -1, 3, 0), (9, 8, 2**70, 1, 4)]


class Point(NamedTuple):
    x: int
    y: int = 5

    @property
    def norm(self):
        return abs(self.x) + abs(self.y)

    def moved(self, by=1):
        return Point(self.x + by, y=self.y)

    @classmethod
    def diagonal(cls, size):
        return cls(size, size)


class Modular(NamedTuple):
    value: int

    def __eq__(self, other):
        return (self.value - other.value) % 7 == 0

    __hash__ = None


@dataclasses.dataclass
class Counter:
    count: int


class Level(enum.IntEnum):
    LOW = 1


def gather(first, second=2, *rest, last=None):
    return first, second, rest, last


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def arithmetic(a, b):
    return a + b, a - b, a * b, -a, abs(a), a < b, a <= b, a == b, a != b, a > b, a >= b, not a, a or b, a and b


def division(a, b):
    return a // b, a % b, divmod(a, b), a / b


def bits(a, b):
    by = b % 130
    return a & b, a | b, a ^ b, ~int(a), a << by, a >> by, a**3, pow(a, by % 9), a.bit_length(), a.bit_count()


def conversions(a, b):
    return int(a), float(b), bool(a), str(a), f"{a} and {b}", min(a, b), max(a, b), isinstance(a, int | None)


def float_functions(a, b):
    return math.isnan(a), math.isinf(a), math.isfinite(a), math.copysign(a, b), f"{a}"


def conditions(a, b):
    sign = -1 if a < 0 else 1 if a else 0
    if (total := a + b) > 0 and not (a == b or b < 0):
        sign *= 2
    elif total is None:
        sign = 9
    assert sign != 0 or b != 7, "a message"
    if a == 63:
        raise ValueError("sixty-three")
    return sign, total, 0 <= a < b <= 64, a in PRIMES, b not in (1, 2), math.gcd(a, b), cast(int, a)


def calls(a, b):
    point = Point(a).moved(by=b)
    x, y = point
    made = gather(a), gather(a, b, 3, 4, last=b), gather(*point, *[1]), gather(second=a, first=b)
    return made, point, point.norm, Point.diagonal(x), y, type(point) is Point, issubclass(Point, tuple), fibonacci(9)


def loops(items, other):
    found = []
    for position, item in enumerate(items, 1):
        if item < 0:
            continue
        if item in other:
            break
        found += [position]
    else:
        found.append(None)
    count = 0
    while count < len(other):
        count += 2
        if count == 4:
            break
    else:
        count = -count
    for item in found:
        if item == 1:
            found.append(0)
    return found, count, list(range(count, -9, -2)), list(range(len(items)))


def unpacking(items, other):
    head, *middle, (left, right) = *items, (1, 2)
    left, right = right, left
    first = second = [*other, head]
    first[0], second[-1] = left, right
    return head, middle, first, first is second


def slices(items, other):
    bounds = (None, -9, -2, 0, 1, 9)
    return [items[start:stop:step] for start in bounds for stop in bounds for step in (None, 2, -1)], other[-1]


def comprehensions(items, other):
    item = "outer"
    pairs = [(item, x) for item in items if item for x in other if x != item]
    searches = any(x > 4 for x in items), all(x for x in other), next((x for x in items if x < 4), None)
    return item, pairs, searches, {x % 3 for x in items}, {x: i for i, x in enumerate(items)}, sum(x for x in other)


def sequence_functions(items, other):
    ordered = sorted(items), sorted(other, reverse=True), sorted([(x % 2, str(x)) for x in items])
    totals = sum(items, 1), math.prod(items), any(items), all(items), min(items, default=None), max(other, default=0)
    joined = items + other, [0] * len(items), 2 * other, list(zip(items, other)), tuple(reversed(items))
    return ordered, totals, joined, items < other, items == other, items == list(items), items.count(3), f"{items}"


def list_methods(items, other):
    work = list(items)
    work.extend(other)
    work.insert(-1, 2)
    work.reverse()
    counts = [0, 0, 0]
    counts[work.pop() % 3] += 1
    return work.pop(0), work, counts, work.index(3), max(other), list(zip(items, other, strict=True))


def dicts(items, other):
    table = dict(zip(items, other))
    table.update({0: 1, **TABLE})
    table.setdefault(3, 0)
    table[3] += 1
    taken = table.pop(0), table.pop(77, None), table.get(5), table.get(5, 6), TABLE["two"], len(table)
    return taken, list(table.items()), list(table.keys()), list(table.values()), f"{table}", table | {1: 2}


def missing_keys(items, other):
    return dict(zip(items, other)).pop(3), {0: 1}[len(other)]


def sets(items, other):
    a, b = set(items), frozenset(other)
    a.add(7)
    a.discard(3)
    a.update([1])
    return a | b, a & b, a - b, a ^ b, a <= b, a > b, a == b, len(a), set() == {}, sorted([{1}, {1, 2}])


def strings(items, other):
    text = ", ".join(str(x) for x in items) + "é"
    parts = text.split(", "), text.split(), text.replace("3", "x"), text[::-1], text[-1], [c for c in text if c != " "]
    return (
        parts,
        text.startswith(("3", "5")),
        text.endswith("é"),
        "3" in text,
        text < "4",
        text * 2,
        len(text),
        int("-4"),
    )


CASES = {
    arithmetic: INTEGERS + FLOATS[:5],
    division: [0, 1, -7, 2, 2**64, True, 0.1, -7.5, -0.0, 1.0],
    bits: INTEGERS,
    conversions: INTEGERS[:-1] + FLOATS[:6],
    float_functions: FLOATS,
    conditions: INTEGERS,
    calls: INTEGERS[:-1],
} | dict.fromkeys(
    [loops, unpacking, slices, comprehensions, sequence_functions, list_methods, dicts, missing_keys, sets, strings],
    SEQUENCES,
)


def spelled(value):
    """Tells 1 from 1.0 and 0.0 from -0.0, and takes NaN for NaN."""
    if isinstance(value, tuple | list):
        return type(value), [spelled(item) for item in value]
    return (type(value), value) if isinstance(value, set | frozenset) else repr(value)


@pytest.mark.parametrize("function", CASES, ids=lambda function: function.__name__)
def test_results_and_failures_are_those_of_python(function):
    for arguments in itertools.product(CASES[function], repeat=2):
        if function is arithmetic and len({type(number) is float for number in arguments}) == 2:
            arguments = [number if abs(number) < 2**53 else 3 for number in arguments]
        try:
            expected = function(*arguments)
        except (ArithmeticError, AssertionError, LookupError, ValueError):
            with pytest.raises(Error, match=r"test_subset\.py"):
                run_staged(function, *arguments)
        else:
            assert spelled(run_staged(function, *arguments)) == spelled(expected), arguments


def edited_dict(edits):
    table, seen = {}, []
    for kind, key in edits:
        if kind < 4:
            table[key] = len(seen)
        elif kind < 7:
            seen.append(table.pop(key, None))
        elif kind == 7 and table:
            seen.append(table.popitem() if key % 2 else table.pop(next(iter(table))))
        elif kind == 8:
            seen.append((len(table), bool(table), dict(table), table == {**table}, next(reversed(table), None)))
        elif key % 4 == 0:
            seen.append((list(table.items()), [*reversed(table)], str(table)))
    return seen, table


@pytest.mark.parametrize("keys", [2, 8, 60])
def test_a_dict_keeps_its_order_through_removals(keys):
    dice = random.Random(keys)
    edits = [(dice.randrange(10), dice.randrange(keys)) for _ in range(3000)]
    assert repr(run_staged(edited_dict, edits)) == repr(edited_dict(edits))


def with_try(x):
    try:  # refused
        return x
    finally:
        pass


def with_keyword_spread(x):
    return gather(**x)  # refused


def with_changeable_default(x, seen=[]):  # refused  # noqa: B006
    return seen


def with_changeable_part(x):
    return NESTED[0]  # refused


def with_own_equality(x):
    return Modular(x) == Modular(x + 7)  # refused


def with_changeable_dataclass(x):
    return Counter(x)  # refused


def with_integer_enum(x):
    return Level.LOW  # refused


def with_identity_of_equal_tuples(x):
    return Point(x) is Point(x)  # refused


def with_yield_inside_with(x):
    with x:
        yield  # refused


def with_changeable_global(x):
    return x + CHANGEABLE[0]  # refused


def with_instance(x):
    return Exception(x)  # refused


def with_unknown_method(x):
    return [x].__sizeof__()  # refused


@pytest.mark.parametrize("function", [value for name, value in dict(globals()).items() if name.startswith("with_")])
def test_the_rest_is_refused_at_its_line(function):
    lines, first = inspect.getsourcelines(function)
    [line] = [number for number, text in enumerate(lines, first) if "# refused" in text]
    with pytest.raises(DefinitionError, match=rf'test_subset.py(:|", line ){line}\b'):
        run_staged(function, 1)


def knot():
    items = []
    items += [items, items]
    table = {}
    table[0] = table
    return items, table


def chain(length):
    link = ()
    for _ in range(length):
        link = (link, {0: None})
    return link


def returns(which):
    return (*knot(), chain(200_000))[which]


def converts(which):
    return attribute(returns(which))


def compares(which):
    a, b = returns(which), returns(which)
    return a == a, a is a, which == 2 or len(str(b)) > 0


def endless(n):
    return endless(n + 1)


@pytest.mark.parametrize("which", range(3))
def test_values_that_hold_themselves_or_nest_deeply(which):
    for function in (returns, converts):
        with pytest.raises(Error, match=r"too deeply|expected a string"):
            run_staged(function, which)
    assert run_staged(compares, which) == (True, True, True)


def test_endless_recursion_and_arguments():
    with pytest.raises(Error, match="too deeply"):
        run_staged(endless, 0)
    with pytest.raises(TypeError, match="too deeply"):
        run_staged(gather, knot())
