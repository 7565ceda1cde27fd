"""Each dialect has a stub that shows editors and type checkers its constructors. Run this file to write them anew.

A stub stands in for the dialect's `__init__.py`. It declares each op as a subclass of the real one, with a `__new__`.
"""

import ast
import inspect
import re
import textwrap
from importlib import import_module
from pathlib import Path

import jedi

from rewright.define.signatures import arguments_of
from rewright.dialects import CATALOG
from rewright.ir import registry

SOURCES = Path(__file__).parents[1] / "python"
HEAD = "# Generated from the definitions by `make stubs`. Do not edit.\n"
HOMES = {
    "collections.abc": ("Iterable", "Mapping", "Sequence"),
    "typing": ("Any", "Self", "overload"),
    "rewright.ir": ("Attribute", "Block", "Op", "Region", "Type", "Value"),
}


def constructors(op):
    """A `def` cannot have a required parameter after an optional one, so that takes two: by position, and by name."""
    arguments = arguments_of(op)
    last = max((at for at, argument in enumerate(arguments) if argument.default is None), default=0)
    positional = sum(argument.is_positional for argument in arguments)

    def declaration(required, by_position):
        parts = [
            f"{name}: {annotation}" + (f" = {default}" if default and at >= required else "")
            for at, (name, annotation, default, _) in enumerate(arguments)
        ]
        return f"def __new__(cls, /, {', '.join([*parts[:by_position], '*', *parts[by_position:]])}) -> Self: ..."

    gaps = [at for at in range(1, last + 1) if arguments[at].default is None and arguments[at - 1].default]
    if not gaps:
        return [declaration(0, positional)]
    return ["@overload", declaration(last, positional), "@overload", declaration(0, gaps[0])]


def redeclared(function, ops):
    """What returns an op is declared again, so that it returns the stub's class and not the base of that."""
    if not inspect.isfunction(function) or not ops & set(
        re.findall(r"\w+", str(function.__annotations__.get("return")))
    ):
        return []
    [node] = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    return [f"def {node.name}({ast.unparse(node.args)}) -> {ast.unparse(node.returns)}: {function.__doc__!r}"]


def stub_of(module):
    statements = [
        node for node in ast.parse(Path(module.__file__).read_text()).body if isinstance(node, ast.ImportFrom)
    ]
    exported = {a.name: node.module for node in statements for a in node.names if a.name in (a.asname, *module.__all__)}
    ops = {name for name in module.__all__ if any(getattr(module, name) is op for op in registry.names)}
    imports, classes = [], []
    for name in sorted(name for name in exported.keys() - ops if not inspect.ismodule(getattr(module, name))):
        classes += (lines := redeclared(getattr(module, name), ops))
        imports += [] if lines else [f"from {exported[name]} import {name} as {name}"]
    for name in sorted(ops):
        op = getattr(module, name)
        # An op that is made from a table has no name to import.
        base = next(base for base in op.__mro__ if base.__module__ != module.__name__)
        imports.append(f"from {base.__module__} import {base.__name__} as _{base.__name__}")
        body = constructors(op)
        for _, member in inspect.getmembers(op, lambda member: isinstance(member, property)):
            body += [part for line in redeclared(member.fget, ops) for part in ("@property", line)]
        classes += [f"class {name}(_{base.__name__}):", *(f"    {line}" for line in body)]
    words = set(re.findall(r"\w+", " ".join(line for line in classes if not line.startswith("class "))))
    for home, names in HOMES.items():
        imports += [f"from {home} import {', '.join(sorted(words & set(names)))}"] * bool(words & set(names))
    return "\n".join([HEAD, *sorted(set(imports)), "", f"__all__ = {module.__all__}", "", *classes, ""])


def stubs():
    modules = {name: import_module(f"rewright.dialects.{name}") for name in CATALOG.values()}
    return {SOURCES / "rewright" / "dialects" / name / "__init__.pyi": stub_of(item) for name, item in modules.items()}


def test_the_stubs_are_current():
    stale = [path.parent.name for path, text in stubs().items() if not path.exists() or path.read_text() != text]
    assert stale == [], "run `make stubs`"


def test_an_editor_shows_the_parameters():
    script = jedi.Script("from rewright.dialects import arith\narith.AddI(", project=jedi.Project(SOURCES))
    assert [parameter.name for parameter in script.get_signatures()[0].params][:2] == ["lhs", "rhs"]


if __name__ == "__main__":
    for path, text in stubs().items():
        path.write_text(text)
