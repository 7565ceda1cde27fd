import pkgutil
from importlib import import_module

import pytest

from rewright import analyses, dialects, passes
from rewright.testing import check_definitions


@pytest.mark.parametrize(("package", "at_least"), [(dialects, 500), (passes, 50), (analyses, 50)])
def test_all_that_is_built_in_can_be_staged(package, at_least):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        import_module(module.name)
    assert check_definitions(package) >= at_least
