"""Staged code may call functions under `functools.lru_cache`."""

from functools import lru_cache

import pytest

from rewright.ir import Error, i8, i32
from rewright.rewrite.scope import run_staged


@lru_cache
def bits(type, lanes):
    return type.width * sum(lanes)


def many_calls(types):
    return [bits(type, (count % 5000, 1)) for count in range(6000) for type in types]


def with_a_list():
    return bits(i8, [1])


def test_results_are_those_of_python():
    assert run_staged(many_calls, (i8, i32, i8)) == many_calls((i8, i32, i8))


def test_arguments_that_can_change_are_refused():
    with pytest.raises(Error, match=r"bits\(\) is cached"):
        run_staged(with_a_list)
