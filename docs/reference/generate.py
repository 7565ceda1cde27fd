"""Writes the reference pages in this folder from the code. `make reference` runs it."""

from __future__ import annotations

import inspect
import re
from collections.abc import Container, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import griffe

import rewright
from rewright.cli.listing import summary
from rewright.define.fields import AttributeField, Field, fields_of
from rewright.define.syntax import spellings_of
from rewright.dialects import CATALOG
from rewright.ir import Op, registry

PACKAGES = """ir define define.constraints define.directives staging rewrite rewrite.lattices analyses semantics testing
    pipeline debugging drawing encrypted"""
DIALECTS = {name: import_module(f"rewright.dialects.{module}") for name, module in CATALOG.items()}
MODULES = [rewright, *(import_module(f"rewright.{name}") for name in PACKAGES.split()), *DIALECTS.values()]
"""The modules whose `__all__` is the public API."""

GENERATED = "This page is generated from the code by `make reference`. To change it, edit the docstrings."
OPS_HEAD = """# Op reference

Each op has a class in the module of its dialect, such as `rewright.dialects.arith`. Calling the class builds the op.
The positional parameters are shown here, and `help()` shows their types and the keyword parameters. The operands,
attributes, results and regions of an op are fields of the object. In a list of fields, `?` marks an optional
one and `*` a variadic one. The syntax is given in [MLIR's assembly format](../dialects.md#syntax). An op that shows no
syntax has a parser and a printer in Python. The [Python reference](api.md) describes the traits."""
API_HEAD = """# Python reference

This page lists every public name except the classes of ops, which are in the [op reference](ops.md). The
[glossary](../glossary.md) defines words such as "staged", "fact" and "lane"."""


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _contents(names: list[str]) -> str:
    return ", ".join(f"[{name}](#{name.replace('.', '')})" for name in names)


def _field(field: Field[Any]) -> str:
    name = field.name + {"one": "", "optional": "?", "variadic": "*"}[field.arity]
    if isinstance(field, AttributeField):
        name += f": {type(field).__name__}" + (f" = {field.default}" if field.default is not None else "")
        return _code(name) + (f" (`{field.mlir_name}` in MLIR)" if field.mlir_name else "")
    return _code(name)


def _op(name: str, definition: type[Op], class_names: dict[type, str]) -> str:
    fields = fields_of(definition)
    parts = {
        f"{role.title()}s": [_field(field) for field in fields if field.role == role]
        for role in ("operand", "attribute", "result", "region", "successor")
    }
    parts["Traits"] = sorted(class_names[base] for base in definition.__mro__[1:] if base in class_names)
    rows = [" ".join(f"{title}: {', '.join(items)}." for title, items in parts.items() if items)]
    if syntax := next(iter(spellings_of(definition)["syntax"]), None):
        rows.append(f"Syntax: {_code(' '.join(syntax.split()))}")
    elif not hasattr(definition, "parse"):
        rows.append("It has only the generic form.")
    parameters = inspect.signature(definition).parameters.values()
    positional = ", ".join(each.name for each in parameters if each.kind is not each.KEYWORD_ONLY)
    head = f"**`{name}`**, class `{definition.__name__}({positional})`. {summary(definition)}\n"
    return "\n- ".join([head, *filter(None, rows)])


def _is_op(item: object) -> bool:
    return inspect.isclass(item) and item in registry.names


def _ops() -> Iterator[str]:
    yield from (OPS_HEAD, GENERATED, _contents(list(DIALECTS)))
    traits = {
        item: name
        for module in MODULES
        for name in module.__all__
        if inspect.isclass(item := getattr(module, name)) and item is not Op
    }
    for dialect, module in DIALECTS.items():
        yield from (f"## {dialect}", summary(module))
        ops = {registry.names[item]: item for name in module.__all__ if _is_op(item := getattr(module, name))}
        yield from (_op(name, ops[name], traits) for name in sorted(ops))


def _bases(item: Any, public: Container[str]) -> list[str]:
    """The nearest ones that have an entry."""
    bases = map(_definition, item.resolved_bases)
    names = [name for base in bases for name in ([base.name] if base.path in public else _bases(base, public))]
    return [name for name in names if name != "Op"] or names[:1]


def _signature(name: str, item: Any, public: Container[str]) -> str:
    if item.is_class:
        bases = _bases(item, public)
        return _code(f"class {name}({', '.join(bases)})" if bases else f"class {name}")
    if item.is_attribute:
        return _code(f"{name}: {item.annotation}" if item.annotation else name)
    if any(str(decorator.value) == "Member" for decorator in item.decorators):
        return _code(f"{name}: {item.returns}")
    forms = [form.signature(name=name) for form in item.overloads or [item]]
    return " or ".join(_code(re.sub(r"\(self(, )?", "(", form)) for form in forms)


def _members(item: Any, public: Container[str]) -> Iterator[tuple[str, Any]]:
    """Those of a class that are worth showing. Outside the dialects, that includes those of bases without an entry."""
    # A built-in analysis or instrument offers only what its base class does.
    is_closed = item.path.startswith(("rewright.analyses.", "rewright.debugging."))
    for name, member in item.all_members.items():
        member = _definition(member)
        is_own = member.parent is item
        if not is_own and (member.parent.path in public or item.path.startswith("rewright.dialects.")):
            continue
        is_field = is_own and member.is_attribute and (member.annotation or "class-attribute" in member.labels)
        is_described = member.docstring or (is_field and name not in ("role", "codec", "syntax"))
        if name == "__init__" or (is_described and not name.startswith("_") and not is_closed):
            yield name, member


def _entry(name: str, item: Any, public: Container[str], indent: str = "") -> Iterator[str]:
    """An item of a list, and inside it one for each member of a class."""
    text = item.docstring.value if item.docstring else ""
    yield f"{indent}- {_signature(name, item, public)} {text}".replace("\n", f"\n{indent}  ")
    for member in _members(item, public) if item.is_class else ():
        yield from _entry(*member, public, indent + "  ")


def _definition(item: Any) -> Any:
    return item.final_target if item.is_alias else item


@cache
def public_items() -> dict[str, dict[str, Any]]:
    """For each public module, the definitions in the source of all that it exports, except ops."""
    source = griffe.load("rewright", search_paths=[Path(rewright.__file__).parents[1]], allow_inspection=False)
    return {
        module.__name__: {
            name: _definition(source.modules_collection[f"{module.__name__}.{name}"])
            for name in sorted(module.__all__, key=str.lower)
            if not _is_op(getattr(module, name))
        }
        for module in MODULES
    }


def _api() -> Iterator[str]:
    modules = {name: items for name, items in public_items().items() if items}
    yield from (API_HEAD, GENERATED, _contents(list(modules)))
    homes = {item.path: module for module, items in reversed(modules.items()) for item in items.values()}
    for module, items in modules.items():
        lines: list[str] = []
        for name, item in items.items():
            home = homes[item.path]
            lines += _entry(name, item, homes) if home == module else [f"- `{name}` The same as `{home}.{name}`."]
        yield from (f"## {module}", summary(import_module(module)), "\n".join(lines))


def pages() -> dict[Path, str]:
    texts = {"ops.md": "\n\n".join(_ops()), "api.md": "\n\n".join(_api())}
    return {
        Path(__file__).with_name(name): "".join(f"{line.rstrip()}\n" for line in text.splitlines())
        for name, text in texts.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
