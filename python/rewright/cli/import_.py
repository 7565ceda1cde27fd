"""`rewright import`."""

from typing import Annotated

import typer

from rewright.cli.files import Output
from rewright.cli.options import Destination
from rewright.cli.terminal import report


def import_(
    file: Annotated[str, typer.Argument(metavar="FILE.td", help="The TableGen file with the dialect's ops.")],
    output: Destination = "-",
    include: Annotated[
        list[str] | None, typer.Option("--include", "-I", metavar="FOLDER", help="Look here for included files.")
    ] = None,
    tblgen: Annotated[
        str | None, typer.Option(metavar="PROGRAM", help="By default llvm-tblgen-22, or else llvm-tblgen.")
    ] = None,
) -> None:
    """Write a Python dialect from TableGen, and list what needs C++."""
    from rewright.tablegen.dialect import import_dialect

    imported = import_dialect(file, include or (), tblgen)
    with Output(output) as destination:
        destination.write(imported.text.encode())
    for gap in imported.gaps:
        report(gap)
