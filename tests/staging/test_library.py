"""The staged forms of `itertools`, `functools`, `operator` and `bisect`, beside Python's own."""

import bisect
import functools
import itertools
import math
import operator
from itertools import chain, islice

import pytest

from rewright.ir import Error, i32, tensor_type
from rewright.rewrite import run_staged

SEQUENCES = [(), (5,), (3, -1, 3, 0), (9, 8, 2**70, 1, 4)]
NUMBERS = [-1, 0, 1, 2, 5]


def joined(items, number):
    both = chain(items, "ab"), chain.from_iterable([x] * number for x in items), chain()
    longest = itertools.zip_longest(items, range(number), fillvalue=7), itertools.zip_longest()
    return [list(each) for each in (*both, *longest)], tensor_type(chain((2,), (3,)), i32)


def running(items, number):
    totals = itertools.accumulate(items), itertools.accumulate(items, max, initial=number), itertools.pairwise(items)
    ends = itertools.takewhile(lambda x: x > number, items), itertools.dropwhile(lambda x: x > number, items)
    endless = zip(items, itertools.count(number, 2), itertools.repeat(None)), itertools.repeat("a", number)
    return [list(each) for each in (*totals, *ends, *endless, itertools.starmap(min, [(*items, 0, 1)]))]


def sliced(items, number):
    """Also how much of the source each slice uses up."""
    found = []
    for bounds in [(number,), (None,), (number, 3), (1, number), (None, None, number + 1), (1, 4, 2)]:
        source = iter(items)
        found.append((list(islice(source, *bounds)), list(source)))
    return found


def chosen(items, number):
    products = itertools.product(items, "ab"), itertools.product(items[:2], repeat=number), itertools.product()
    picks = itertools.permutations(items), itertools.permutations(items, number), itertools.combinations(items, number)
    return [list(each) for each in (*products, *picks)]


def reduced(items, number):
    return functools.reduce(operator.sub, items, number), functools.reduce(lambda a, b: (a, b), items)


def operated(items, number):
    arithmetic = operator.add, operator.sub, operator.mul, operator.truediv, operator.floordiv, operator.mod
    bits = operator.and_, operator.or_, operator.xor, operator.lshift, operator.rshift
    tests = operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge
    results = [function(x, number) for function in (*arithmetic, *bits, *tests) for x in (-7, 1, 2, 12)]
    results += [function(number) for function in (operator.neg, operator.invert, operator.not_)]
    return results, sorted(enumerate(items), key=operator.itemgetter(1)), operator.itemgetter(0, -1)("abc")


def searched(items, number):
    ordered, falling = sorted(items), sorted(items, reverse=True)
    plain = bisect.bisect_left(ordered, number), bisect.bisect(ordered, 3), bisect.bisect_left(ordered, 3, number % 2)
    return plain, bisect.bisect_right(falling, -3, key=operator.neg), bisect.bisect(ordered, 99, 0, len(items) // 2)


def in_ranges(items, number):
    values = (*items, True, 2.0, 2.5, math.nan, "a")
    found = [(x in range(number), x not in range(-1, 9, number), x in range(9, -2, -number)) for x in values]
    return found, [x in range(-(2**63), 2**63) for x in items], 0 <= number in range(2, 4)


def members(items, number):
    table = dict[int, int](enumerate(items))
    order = sorted(range(len(items)), key=items.__getitem__), sorted(table, key=table.__getitem__)
    return order, list(filter({number, 3}.__contains__, items)), items.__class__ is tuple


@pytest.mark.parametrize("function", [joined, running, sliced, chosen, reduced, operated, searched, in_ranges, members])
def test_results_and_failures_are_those_of_python(function):
    results = 0
    for arguments in itertools.product(SEQUENCES, NUMBERS):
        try:
            expected = function(*arguments)
        except (ArithmeticError, TypeError, ValueError):
            with pytest.raises(Error, match=r"test_library\.py"):
                run_staged(function, *arguments)
        else:
            assert repr(run_staged(function, *arguments)) == repr(expected), arguments
            results += 1
    assert results >= 12
