"""`rewright analyze`."""

from typing import Annotated

import typer

from rewright.cli.files import read_module, write
from rewright.cli.options import AllowUnregistered, Destination, Input, Load, Pipeline, completing
from rewright.cli.terminal import Progress, report
from rewright.pipeline import catalog, optimize


def analyze(
    file: Input,
    analysis: Annotated[
        str,
        typer.Argument(
            metavar="ANALYSIS",
            help="The name of the analysis.",
            show_default=False,
            autocompletion=completing(catalog.analysis_names),
        ),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list, with an object for each value.")] = False,
    pipeline: Pipeline = "",
    output: Destination = "-",
    load: Load = None,
    allow_unregistered: AllowUnregistered = False,
) -> None:
    """Print a program with what an analysis has found about each value beside it."""
    import json

    from rewright.debugging import facts

    chosen = catalog.find_analysis(analysis)
    with Progress(f"analyzing {file}"):
        module = read_module(file, allow_unregistered)
        for remark in optimize(module, pipeline):
            report(remark)
        text = json.dumps(facts.records(module, chosen), indent=2) if as_json else facts.annotate(module, chosen)
    write(output, f"{text}\n")
