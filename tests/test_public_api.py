"""What a release promises. Run this file to add new lines to the record."""

import inspect
import pkgutil
import re
from importlib import import_module
from pathlib import Path

from typer.main import get_command

from rewright.cli.app import build
from rewright.cli.opt import FLAGS
from rewright.define.fields import fields_of
from rewright.ir import Op, registry
from rewright.pipeline import catalog

RECORD = Path(__file__).parent / "data" / "public_api.txt"
PACKAGES = """ir define define.constraints define.directives staging rewrite rewrite.lattices analyses semantics testing
    pipeline debugging drawing encrypted"""


def parameters(function):
    """Names, kinds and whether they have defaults."""
    bare = [
        parameter.replace(
            annotation=parameter.empty, default=parameter.empty if parameter.default is parameter.empty else ...
        )
        for parameter in inspect.signature(inspect.unwrap(function)).parameters.values()
    ]
    return str(inspect.Signature(bare)).replace("Ellipsis", "...")


def describe(name, item):
    item = getattr(item, "__func__", item)
    is_function = inspect.isfunction(item) or (callable(item) and hasattr(item, "__wrapped__"))
    return name + (parameters(item) if is_function else "")


def members(name, item):
    yield describe(name, item)
    # A built-in analysis or instrument offers what its base class does. Its other methods are its own business.
    is_built_in = name.startswith(("rewright.analyses.", "rewright.debugging."))
    is_made_by_users = name != "rewright.drawing.Picture"
    if inspect.isclass(item):
        for member, value in vars(item).items():
            if is_made_by_users if member == "__init__" else not (member.startswith("_") or is_built_in):
                yield describe(f"{name}.{member}", value)


def surface():
    for package in ["rewright", *(f"rewright.{name}" for name in PACKAGES.split())]:
        module = import_module(package)
        for name in module.__all__:
            yield from members(f"{package}.{name}", getattr(module, name))
    for dialect in pkgutil.iter_modules(import_module("rewright.dialects").__path__):
        if not dialect.name.startswith("_"):
            module = import_module(f"rewright.dialects.{dialect.name}")
            for name in module.__all__:
                item = getattr(module, name)
                is_op = inspect.isclass(item) and issubclass(item, Op)
                fields = f"({', '.join(field.name for field in fields_of(item))})" if is_op else ""
                yield describe(f"{module.__name__}.{name}", item) + fields
    for name in catalog.pass_names():
        found = catalog.find_pass(name)
        if found.function.__module__.startswith("rewright."):
            yield from (f"pass {name} {option}".strip() for option in ["", *found.options])
    yield from (f"rewright-opt --{flag}" for flag in [*(flag.name for flag in FLAGS), "mlir-pass-statistics"])
    for name, command in get_command(build([])).commands.items():
        yield from (f"rewright {name} {flag}" for parameter in command.params for flag in parameter.opts)


def test_nothing_that_was_promised_has_changed():
    assert sorted(set(RECORD.read_text().splitlines()) - set(surface())) == []


def test_nothing_is_promised_by_accident():
    assert sorted(set(surface()) - set(RECORD.read_text().splitlines())) == []


def test_what_is_public_is_shown():
    """In the code of the docs, or in an example. Op classes need not be."""
    root = Path(__file__).parents[1]
    pages = [page.read_text() for page in [root / "README.md", *(root / "docs").rglob("*.md")]]
    code = [part for page in pages for part in re.findall(r"```.*?```|`[^`]*`", page, re.DOTALL)]
    shown = set(re.findall(r"\w+", " ".join([*code, *(file.read_text() for file in root.glob("examples/**/*.py"))])))
    dialects = [f"dialects.{found.name}" for found in pkgutil.iter_modules(import_module("rewright.dialects").__path__)]
    names = ["rewright", *(f"rewright.{name}" for name in [*PACKAGES.split(), *dialects] if "._" not in name)]
    missing = [
        f"{module.__name__}.{name}"
        for module in map(import_module, names)
        for name in module.__all__
        if name not in shown and not any(getattr(module, name) is op for op in registry.names)
    ]
    assert missing == []


if __name__ == "__main__":
    RECORD.write_text("".join(f"{line}\n" for line in sorted({*RECORD.read_text().splitlines(), *surface()})))
