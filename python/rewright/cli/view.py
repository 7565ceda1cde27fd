"""`rewright view`."""

import os
from typing import Annotated

import typer

from rewright.cli.files import read_module, write
from rewright.cli.options import AllowUnregistered, Destination, Input, Load, Pipeline
from rewright.cli.terminal import Progress, report
from rewright.ir import Diagnostic, Error

_FORMATS = ("dot", "svg", "html")


def view(
    file: Input,
    output: Destination = "-",
    pipeline: Pipeline = "",
    function: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The function to draw. By default main, or else the first public function."),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="dot|svg|html",
            help="The format. By default the suffix of the output file, or dot for standard output.",
        ),
    ] = None,
    max_ops: Annotated[
        int,
        typer.Option(
            min=1, metavar="N", help="In a graph of more ops than this, collapse regions or only count the ops."
        ),
    ] = 1000,
    boxes: Annotated[
        str | None,
        typer.Option(
            metavar="ops|nodes",
            help="Draw a box for each op, or for each dataflow node. By default nodes are used in a large network.",
        ),
    ] = None,
    load: Load = None,
    allow_unregistered: AllowUnregistered = False,
) -> None:
    """Draw a function as .dot, .svg or .html. With -p, draw it before and after."""
    from rewright import drawing

    format = format or ("dot" if output == "-" else os.path.splitext(output)[1][1:].lower())
    if format not in _FORMATS:
        problem = f"there is no picture format '{format}'" if format else f"'{output}' has no suffix"
        raise Error(Diagnostic(f"{problem}; end the output in .dot, .svg or .html, or pass --format"))
    with Progress(f"drawing {file}"):
        module = read_module(file, allow_unregistered)
        picture = drawing.view(module, pipeline, function=function, max_ops=max_ops, boxes=boxes)
        for remark in picture.remarks:
            report(remark)
        text = getattr(picture, f"to_{format}")()
    write(output, text)
