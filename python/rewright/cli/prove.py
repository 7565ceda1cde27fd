"""`rewright prove`."""

from pathlib import Path
from typing import Annotated

import typer

from rewright.cli.files import write
from rewright.cli.options import Load, completing
from rewright.cli.terminal import Progress
from rewright.ir import Diagnostic, Error
from rewright.pipeline import catalog, plugins
from rewright.pipeline.runner import steps_of


def prove(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PASS]...",
            help="The passes, analyses or rules to prove. By default those that --load defines, or else all of them.",
            show_default=False,
            autocompletion=completing(catalog.pass_names),
        ),
    ] = None,
    counterexamples: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Write each counterexample to this folder, as NAME.mlir and NAME.npz."),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Also fail if something is neither proved nor refuted.")
    ] = False,
    effort: Annotated[
        int,
        typer.Option(min=1, max=1000, help="Multiply the prover's limits on cases and on z3's work by this factor."),
    ] = 1,
    load: Load = None,
) -> None:
    """Prove with z3 that rewrite rules preserve results, and that analyses are sound."""
    from rewright import semantics
    from rewright.semantics.running import npz

    catalog.pass_names()  # Brings in the installed plugins.
    targets = [target for name in names or () for target in (steps_of(name) if {*"{(,"} & {*name} else [name])]
    bounds = semantics.Bounds()
    bounds = bounds._replace(cases=bounds.cases * effort, work=bounds.work * effort, effort=bounds.effort * effort)
    with Progress("proving") as progress:
        found = semantics.prove(
            *(targets or map(plugins.load, load or ())),
            bounds=bounds,
            progress=lambda done, total: progress.show(f"proving, {done:,} of {total:,} done"),
        )
    write("-", f"{found}\n")
    for verdict in found:
        if counterexamples and (example := verdict.counterexample):
            arrays = {f"arg{position}": array for position, array in enumerate(example.inputs)}
            _write(counterexamples, f"{verdict.name}.mlir", str(example))
            _write(counterexamples, f"{verdict.name}.npz", npz.to_bytes(arrays))
    if found.having("refuted") or (strict and found.having("not proved")):
        raise typer.Exit(1)


def _write(folder: Path, name: str, data: str | bytes) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Error(Diagnostic(f"cannot make the folder '{folder}': {error.strerror}")) from None
    write(str(folder / name), data)
