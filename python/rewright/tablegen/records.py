"""TableGen's records, as `llvm-tblgen --dump-json` gives them."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rewright.ir import Diagnostic, Error, Place

_PROGRAMS = ("llvm-tblgen-22", "llvm-tblgen")
_BUILTIN_TYPE = r"(?:Shaped|Complex|Vector|(?:Ranked|Unranked)?Tensor|(?:Base|Unranked)?MemRef)Type"


class Record:
    """One `def`. A field that refers to another gives that record, and one that is missing or unset gives None."""

    def __init__(self, name: str, fields: dict[str, Any], records: dict[str, Record]) -> None:
        self.name, self._fields, self._records = name, fields, records

    def __getitem__(self, field: str) -> Any:
        return self._value(self._fields.get(field))

    def _value(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._value(item) for item in value]
        if not isinstance(value, dict):
            return value
        if value["kind"] == "dag":
            return [(self._value(item), name) for item, name in value["args"]]
        return self._records[value["def"]] if value["kind"] == "def" else None

    def is_a(self, *classes: str) -> bool:
        return any(name in self["!superclasses"] for name in classes)

    def text(self, field: str) -> str:
        """A string field on one line."""
        return " ".join((self[field] or "").split())

    @property
    def label(self) -> str:
        """Its name, or that of its class if it has none."""
        return str(self["!superclasses"][-1]) if self["!anonymous"] else self.name

    @property
    def place(self) -> Place:
        file, _, line = (self["!locs"] or [":0"])[-1].rpartition(":")
        return Place(file, int(line))


def plain_cpp(code: str) -> str:
    """C++ without spaces, MLIR's namespaces, casts to its builtin types and outer parentheses, to be compared."""
    code = re.sub(r"\s+|(::)?\b(mlir|llvm)::", "", code)
    count = 1
    while count:
        code, count = re.subn(rf"\bcast<{_BUILTIN_TYPE}>\((\$_self(?:\.\w+\(\))*)\)", r"\1", code)
    return code[1:-1] if code.startswith("(") and code.endswith(")") else code


def read_records(file: str, includes: Sequence[str], program: str | None) -> list[Record]:
    """The records of a file and of all that it includes, in the order of their places."""
    found = next(filter(None, map(shutil.which, [program] if program else _PROGRAMS)), None)
    if not found:
        missing = Diagnostic(f"cannot find the program {program or ' or '.join(_PROGRAMS)}")
        raise Error(missing.with_notes("it comes with LLVM; install that, or pass its path with --tblgen"))
    path = Path(file).absolute()
    if not path.is_file():
        raise Error(Diagnostic(f"cannot read '{file}': there is no such file"))
    folders = [*includes, path.parent, Path(found).resolve().parent.parent / "include"]
    command = [found, "--dump-json", *(f"-I={folder}" for folder in folders), str(path)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise Error(_failure(done.stderr, file))
    try:
        dump = json.loads(done.stdout)
    except ValueError:
        raise Error(Diagnostic(f"{found} did not write JSON")) from None
    records: dict[str, Record] = {}
    records |= {name: Record(name, fields, records) for name, fields in dump.items() if not name.startswith("!")}
    return sorted(records.values(), key=lambda record: (record.place[:2], record.name))


def _failure(said: str, file: str) -> Diagnostic:
    if not (first := re.search(r"(?m)^(.+):(\d+):(\d+): error: (.*)\n(.*)", said)):
        return Diagnostic(f"llvm-tblgen failed: {said.strip()}", place=Place(file))
    path, line, column, message, excerpt = first.groups()
    failure = Diagnostic(message, place=Place(path, int(line), int(column), excerpt, int(column) - 1))
    is_include = "include file" in message
    return failure.with_notes("name its folder with -I; Debian has MLIR's in libmlir-22-dev") if is_include else failure
