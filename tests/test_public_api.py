"""What a release promises. Run this file to add new lines to the record."""

import inspect
import runpy
from pathlib import Path

from typer.main import get_command

from rewright.cli.app import build
from rewright.cli.opt import FLAGS
from rewright.define.fields import fields_of
from rewright.ir import Op, registry
from rewright.pipeline import catalog

RECORD = Path(__file__).parent / "data" / "public_api.txt"
REFERENCE = runpy.run_path(Path(__file__).parents[1] / "docs" / "reference" / "generate.py")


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
    for module in REFERENCE["MODULES"]:
        for name in module.__all__:
            item, path = getattr(module, name), f"{module.__name__}.{name}"
            if module not in REFERENCE["DIALECTS"].values():
                yield from members(path, item)
            elif inspect.isclass(item) and issubclass(item, Op):
                yield f"{path}({', '.join(field.name for field in fields_of(item))})"
            else:
                yield describe(path, item)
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


def test_what_is_public_has_a_docstring():
    names = [
        f"{module}.{name}"
        for module, items in REFERENCE["public_items"]().items()
        for name, item in items.items()
        if not item.docstring
    ]
    ops = [name for op, name in registry.names.items() if op.__module__.startswith("rewright.") and not op.__doc__]
    assert names + ops == []


def test_the_reference_is_up_to_date():
    stale = [path.name for path, text in REFERENCE["pages"]().items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "run `make reference`"


if __name__ == "__main__":
    RECORD.write_text("".join(f"{line}\n" for line in sorted({*RECORD.read_text().splitlines(), *surface()})))
