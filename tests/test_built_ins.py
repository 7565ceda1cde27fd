"""Built-in dialects, analyses and passes use nothing of one another, or of the core, that a plugin could not import."""

import ast
import pkgutil
from functools import cache
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import pytest

import rewright

ROOT = Path(rewright.__file__).parent
BUILT_IN = ("dialects", "analyses", "passes")
PUBLIC = "ir define define.constraints define.directives staging rewrite rewrite.lattices analyses semantics"


def references(source, package):
    """The dotted names that a file imports, and those that it reads from what it has imported."""
    nodes, bound = list(ast.walk(ast.parse(source))), {}
    for node in nodes:
        if isinstance(node, ast.Import):
            bound |= {alias.asname or alias.name: alias.name for alias in node.names}
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            bound |= {alias.asname or alias.name: f"{module}.{alias.name}" for alias in node.names}
            yield from (f"{module}.{alias.name}" for alias in node.names)
    for node in nodes:
        if isinstance(node, ast.Attribute) and (owner := bound.get(ast.unparse(node.value))):
            yield f"{owner}.{node.attr}"


@cache
def public_names():
    """The public modules, and what each promises."""
    dialects = [f"dialects.{found.name}" for found in pkgutil.iter_modules([str(ROOT / "dialects")])]
    modules = {f"rewright.{name}" for name in [*PUBLIC.split(), *dialects] if "._" not in name}
    return modules, {f"{module}.{name}" for module in modules for name in import_module(module).__all__}


def private_names(source, package):
    """Like the modules of one plugin, those of one folder may share helpers."""
    (modules, names), own = public_names(), package.split(".")[1]
    return sorted(
        name
        for name in set(references(source, package)) - modules - names
        if name.startswith("rewright.") and name.split(".")[1] != own and name.rpartition(".")[0] not in names
    )


@pytest.mark.parametrize("folder", BUILT_IN)
def test_built_ins_use_only_public_names(folder):
    found = {
        str(path.relative_to(ROOT)): private_names(path.read_text(), ".".join(path.relative_to(ROOT.parent).parts[:-1]))
        for path in (ROOT / folder).rglob("*.py")
    }
    assert found
    assert {path: names for path, names in found.items() if names} == {}


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("from rewright import _core", "rewright._core"),
        ("from rewright.ir import Op, registry", "rewright.ir.registry"),
        ("from rewright import ir; ir.registry.ops", "rewright.ir.registry"),
        ("def f(): from ..define.schema import fields_of", "rewright.define.schema.fields_of"),
        ("import rewright._compiler.statements", "rewright._compiler.statements"),
        ("from rewright.dialects import arith; arith.is_nan", "rewright.dialects.arith.is_nan"),
        ("from rewright.dialects.arith.casts import Cast", "rewright.dialects.arith.casts.Cast"),
        ("from rewright.dialects import _shapes", "rewright.dialects._shapes"),
        ("from rewright.analyses._lanes import Move", "rewright.analyses._lanes.Move"),
    ],
)
def test_a_private_name_is_noticed(source, name):
    assert private_names(source, "rewright.passes") == [name]
