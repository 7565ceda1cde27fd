"""`rewright import`."""

from typing import Annotated

import typer

from rewright.cli.files import write
from rewright.cli.options import Destination
from rewright.cli.terminal import report


def import_(
    file: Annotated[str, typer.Argument(metavar="FILE.td", help="The TableGen file with the dialect's ops.")],
    output: Destination = "-",
    include: Annotated[
        list[str] | None,
        typer.Option(
            "--include", "-I", metavar="FOLDER", help="Look in this folder for included files. Can be repeated."
        ),
    ] = None,
    tblgen: Annotated[
        str | None,
        typer.Option(metavar="PROGRAM", help="The TableGen program. By default llvm-tblgen-22, or else llvm-tblgen."),
    ] = None,
) -> None:
    """Generate a Python dialect from a TableGen file, and list the parts that depend on C++ code."""
    from rewright.tablegen.dialect import import_dialect

    imported = import_dialect(file, include or (), tblgen)
    write(output, imported.text)
    for gap in imported.gaps:
        report(gap)
