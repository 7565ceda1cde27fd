"""From a TableGen file to the text of a Python module."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rewright.ir import Diagnostic, Error, Place
from rewright.tablegen.definitions import Definitions
from rewright.tablegen.ops import OpWriter, op_name
from rewright.tablegen.records import Record, read_records
from rewright.tablegen.source import Source


class Imported(NamedTuple):
    text: str
    gaps: Sequence[Diagnostic]
    """One remark for each definition that lacks something."""


def import_dialect(file: str, includes: Sequence[str] = (), program: str | None = None) -> Imported:
    records = read_records(file, includes, program)
    ops = [record for record in records if record.is_a("Op")]
    kinds = [record for record in records if record.is_a("AttrOrTypeDef") and record["mnemonic"]]
    # Included files bring in other dialects, which count only if the file itself defines nothing.
    own = [record for record in ops + kinds if record.place.file == Path(file).name]
    dialects = sorted({_dialect(record) for record in own or ops or kinds} - {"builtin"})
    if not dialects:
        raise Error(Diagnostic("this file defines no op, type or attribute", place=Place(file)))
    source = Source()
    definitions = Definitions(source, records)
    for record in kinds:
        if _dialect(record) in dialects:
            definitions.write(record)
    for dialect in dialects:
        members = [record for record in ops if _dialect(record) == dialect]
        op_names = {record.name.partition("_")[2] or record.name: op_name(record) for record in members}
        for record in members:
            OpWriter(record, definitions, op_names).write()
    return Imported(source.text(f"The dialect {', '.join(dialects)}, imported from {Path(file).name}."), source.gaps)


def _dialect(record: Record) -> str:
    return str((record["opDialect"] or record["dialect"])["name"])
