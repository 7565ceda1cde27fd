"""Cuts valid files into small valid programs, since a mutant of a small program is quick to run and to read."""

import re
from contextlib import suppress
from pathlib import Path

import rewright
from rewright.ir import to_text

ROOT = Path(__file__).parents[1]
OWN_FOLDERS = (ROOT / "tests" / "data", ROOT / "examples")
LONGEST = 6000
_SLICES_PER_KIND = 2
_NAME = re.compile(r"%[\w$.]+")


def programs(folders=OWN_FOLDERS):
    """Each short file, each function, and each op with what it needs, in a fixed order."""
    found = {}
    for path in sorted(path for folder in folders for path in Path(folder).rglob("*.mlir")):
        for text in path.read_text().split("// -----"):
            with suppress(rewright.Error):
                functions = [op for op in rewright.parse(text).walk() if op.name == "func.func"]
                found[re.sub(r"(?m)^\s*//.*\n", "", text)] = None
                for function in functions:
                    found |= dict.fromkeys([to_text(function, local_scope=True), *_slices(function)])
    return [text.strip() + "\n" for text in found if len(text) <= LONGEST and is_valid(text)]


def is_valid(text):
    try:
        rewright.parse(text)
    except rewright.Error:
        return False
    return True


def _slices(function):
    """Functions of one op each. They keep its constants, and take its other operands as arguments."""
    if len(function.body.blocks) != 1:
        return
    ops, (header, *lines, _) = function.body.entry.ops, to_text(function, local_scope=True).strip().split("\n")
    statements = re.split(r"\n(?=  [%\"a-z])(?!  (?:case|default|ins|outs)\b)", "\n".join(lines))
    if len(statements) != len(ops):
        return
    names = dict(zip(function.body.arguments, _NAME.findall(header)))
    constants, kinds = {}, []
    for op, statement in zip(ops[:-1], statements):
        if op.results:
            head = statement.partition(" = ")[0]
            group = [f"{_NAME.search(head)[0]}#{index}" for index in range(len(op.results))]
            names |= zip(op.results, group if ":" in head else _NAME.findall(head))
        if op.results and op.results[0].literal is not None:
            constants[op.results[0]] = statement
        kinds.append(op.name)
        if kinds.count(op.name) <= _SLICES_PER_KIND:
            used = dict.fromkeys(value for inner in (op, *op.walk()) for value in inner.operands if value in names)
            arguments = ", ".join(f"{names[value]}: {value.type}" for value in used if value not in constants)
            body = "\n".join([*(constants[value] for value in used if value in constants), statement])
            yield re.sub(r"(%\w+)#(\d+)", r"%r\2", f"func.func @f({arguments}) {{\n{body}\n  return\n}}")
