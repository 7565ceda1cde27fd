"""Built-in dialects, analyses and passes need nothing of the core that a plugin could not import."""

import ast
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import pytest

import rewright

ROOT = Path(rewright.__file__).parent
BUILT_IN = ("dialects", "analyses", "passes")
PUBLIC = "ir define define.constraints define.directives staging rewrite rewrite.lattices semantics"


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


def private_names(source, package):
    modules = {f"rewright.{name}" for name in PUBLIC.split()}
    names = {f"{module}.{name}" for module in modules for name in import_module(module).__all__}
    return sorted(
        name
        for name in set(references(source, package)) - modules - names
        if name.startswith("rewright.") and name.split(".")[1] not in BUILT_IN and name.rpartition(".")[0] not in names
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
        ("import rewright.staging.compiler", "rewright.staging.compiler"),
    ],
)
def test_a_private_name_is_noticed(source, name):
    assert private_names(source, "rewright.passes") == [name]
