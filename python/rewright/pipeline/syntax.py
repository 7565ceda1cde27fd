"""MLIR's pipeline syntax: `builtin.module(func.func(a{key=value flag}, b))`, or just `a,b`."""

from __future__ import annotations

from rewright.ir import Error
from rewright.pipeline.catalog import find_pass
from rewright.rewrite import Step

# mlir-opt's options that tune its own driver. Scripts pass them, and they mean nothing here.
_IGNORED_OPTIONS = {
    "canonicalize": ("max-iterations", "max-num-rewrites", "region-simplify", "test-convergence", "top-down"),
}


def parse_step(name: str, options: str, nesting: tuple[str, ...] = ()) -> Step:
    """A pass with its options, as `key=value` words."""
    given: dict[str, str | None] = {}
    rest = options.strip()
    while rest:
        end = _find(rest, " \t\r\n")
        key, equals, value = rest[:end].partition("=")
        is_quoted = value[:1] + value[-1:] in ("{}", '""', "''")
        given[key] = (value[1:-1] if is_quoted else value) if equals else None
        rest = rest[end:].strip()
    found = find_pass(name)
    for ignored in _IGNORED_OPTIONS.get(name, ()):
        given.pop(ignored, None)
    return Step(found, found.read_options(given), nesting)


def parse_pipeline(text: str) -> list[Step]:
    steps = []
    nesting: list[str] = []
    rest = text.strip()
    while rest:
        end = _find(rest, ",()")
        item, mark, rest = rest[:end].strip(), rest[end : end + 1], rest[end + 1 :].strip()
        if mark == "(":
            if item != "any" and "." not in item:
                problem = f"'{item}(' must name an op, as in 'func.func('; a pass's options go in braces"
                raise Error(f"error: in the pipeline '{text}', {problem}")
            nesting.append(item)
        elif item:
            name, _, options = item.partition("{")
            if options and not options.endswith("}"):
                raise Error(f"error: the pipeline '{text}' lacks a ',' after the options of '{name}'")
            inner = nesting[1:] if nesting[:1] in (["builtin.module"], ["any"]) else nesting
            steps.append(parse_step(name.strip(), options.removesuffix("}"), tuple(inner)))
        if mark == ")":
            if not nesting:
                raise Error(f"error: the pipeline '{text}' has a ')' too many")
            nesting.pop()
    if nesting:
        raise Error(f"error: the pipeline '{text}' lacks a ')'")
    return steps


def _find(text: str, marks: str) -> int:
    """Where the first of the marks stands outside braces and quotes, or the end."""
    closers: list[str] = []
    for position, character in enumerate(text):
        if closers and character == closers[-1]:
            closers.pop()
        elif character in "{\"'" and closers[-1:] in ([], ["}"]):
            closers.append("}" if character == "{" else character)
        elif not closers and character in marks:
            return position
    if closers:
        raise Error(f"error: '{text}' in the pipeline lacks a closing {closers[-1]}")
    return len(text)
