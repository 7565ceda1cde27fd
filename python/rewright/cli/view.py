"""`rewright view`."""

import os
from typing import Annotated

import typer

from rewright.cli.files import Output, read_module
from rewright.cli.options import AllowUnregistered, Destination, Input, Load, Pipeline
from rewright.cli.terminal import Progress, report
from rewright.ir import Error

_FORMATS = ("dot", "svg", "html")


def view(
    file: Input,
    output: Destination = "-",
    pipeline: Pipeline = "",
    function: Annotated[
        str | None, typer.Option(metavar="NAME", help="What to draw. By default main, or the first public function.")
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(metavar="dot|svg|html", help="By default the output's suffix, and dot for standard output."),
    ] = None,
    max_ops: Annotated[
        int, typer.Option(min=1, metavar="N", help="Fold regions, or only count the ops, in a larger graph.")
    ] = 1000,
    boxes: Annotated[
        str | None,
        typer.Option(
            metavar="ops|nodes", help="What a box stands for. By default nodes, in a large network with nodes."
        ),
    ] = None,
    load: Load = None,
    allow_unregistered: AllowUnregistered = False,
) -> None:
    """Draw a function as .dot, .svg or .html. With -p, draw it before and after."""
    from rewright import drawing

    format = format or ("dot" if output == "-" else os.path.splitext(output)[1][1:].lower())
    if format not in _FORMATS:
        raise Error(f"error: '{format}' is no picture format; end the output in .dot, .svg or .html, or pass --format")
    with Progress(f"drawing {file}"):
        module = read_module(file, allow_unregistered)
        picture = drawing.view(module, pipeline, function=function, max_ops=max_ops, boxes=boxes)
        for remark in picture.remarks:
            report(remark)
        text = getattr(picture, f"to_{format}")()
    with Output(output) as destination:
        destination.write(text.encode())
