"""`rewright run`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from rewright.cli.files import read_module, write
from rewright.cli.options import AllowUnregistered, Input, Load, MaxMemory, MaxSteps, Pipeline
from rewright.cli.terminal import Progress, report
from rewright.ir import Diagnostic, Error
from rewright.pipeline import optimize


def run(
    file: Input,
    function: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The function to run. By default main, or else the first public function."),
    ] = None,
    inputs: Annotated[
        Path | None,
        typer.Option(
            metavar="IN.npz", help="The arguments, as arrays named arg0, arg1, ... By default they are random."
        ),
    ] = None,
    outputs: Annotated[
        str | None, typer.Option(metavar="OUT.npz", help="Write arrays named out0, out1, ... instead of printing them.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The seed of the random arguments.")] = 0,
    pipeline: Pipeline = "",
    encrypted: Annotated[
        bool, typer.Option("--encrypted", help="Run on ciphertexts under Microsoft SEAL, and report time and error.")
    ] = False,
    max_steps: MaxSteps = None,
    max_memory: MaxMemory = None,
    load: Load = None,
    allow_unregistered: AllowUnregistered = False,
) -> None:
    """Run a function on numpy arrays."""
    # Once numpy is loaded, its idle BLAS threads would spin for longer than most runs take.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "10")
    from rewright.semantics import Budget
    from rewright.semantics.running import calling, functions, npz
    from rewright.semantics.running import inputs as drawing
    from rewright.semantics.running.showing import shown

    if encrypted:
        from rewright.encrypted import running as encryption

        encryption.require_seal()
    budget = Budget.given(max_steps, max_memory)
    with Progress(f"running {file}") as progress:
        module = read_module(file, allow_unregistered)
        for remark in optimize(module, pipeline):
            report(remark)
        entry = functions.find_function(module, function)
        if inputs:
            arguments = npz.read_arguments(inputs, calling.argument_types(entry), budget)
        else:
            sampler = encryption.sampler(seed) if encrypted else drawing.Sampler(seed, 0)
            arguments = calling.draw_arguments(entry, sampler, budget)
            for position, array in enumerate(arguments):
                report(Diagnostic(f"drew arg{position} = {shown(array)}", "note"))
        if encrypted:
            done = encryption.run_encrypted(
                module, *arguments, function=function, budget=budget, progress=progress.show
            )
            report(str(done))
            results = [calling.Output(f"out{position}", array) for position, array in enumerate(done.results)]
        else:
            outcome = calling.execute(entry, arguments, budget, lambda text: write("-", text))
            results = outcome.results + [output for output in outcome.memory if output.name.startswith("arg")]
    for result in results:
        if result.poisoned_by:
            report(result.poisoned_by.diagnostic(f"{result.name} has poison that comes from here", "warning"))
    if outputs and sum(result.array.nbytes for result in results) > budget.memory:
        raise Error(
            Diagnostic("the results exceed the memory budget when they are written out; raise it with --max-memory")
        )
    if outputs:
        write(outputs, npz.to_bytes({result.name: result.array for result in results}))
    else:
        write("-", "".join(f"{result.name} = {shown(result.array)}\n" for result in results))
