"""The parameters that several commands of `rewright` share."""

from collections.abc import Callable
from typing import Annotated

import typer

from rewright.pipeline import catalog, plugins


def _load(context: typer.Context, paths: list[str] | None) -> list[str] | None:
    for path in paths or ():
        plugins.load(path, eager=context.params.get("eager", False))
    return paths


def completing(names: Callable[[], list[str]]) -> Callable[[str], list[str]]:
    """Shell completion of the last name in a list with commas between."""

    def complete(incomplete: str) -> list[str]:
        earlier, comma, last = incomplete.rpartition(",")
        return [earlier + comma + name for name in names() if name.startswith(last)]

    return complete


Input = Annotated[
    str,
    typer.Argument(metavar="FILE", help="An MLIR text or bytecode file, or - for standard input.", show_default=False),
]
Destination = Annotated[
    str,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="The file to write, or - for standard output. It is replaced only on success.",
    ),
]
Pipeline = Annotated[
    str,
    typer.Option(
        "--pipeline",
        "-p",
        metavar="PASSES",
        help="The passes to run, as in 'a,b{option=1}' or 'builtin.module(func.func(a))'.",
        autocompletion=completing(catalog.pass_names),
    ),
]
Load = Annotated[
    list[str] | None,
    typer.Option(
        "--load",
        metavar="FILE.py",
        help="Load a plugin with dialects, rules, passes or analyses. Can be repeated.",
        callback=_load,
        show_default=False,
    ),
]
"""Declaring it is enough: the plugins are loaded before the command starts."""
AllowUnregistered = Annotated[
    bool,
    typer.Option("--allow-unregistered-dialect", help="Accept ops of unknown dialects, if they are in generic form."),
]
MaxSteps = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="The most ops that one run of a function may execute.")
]
MaxMemory = Annotated[
    int | None,
    typer.Option(
        metavar="MIB", min=1, help="The most memory that the arrays of one run may take, in MiB. [default: 2048]"
    ),
]
