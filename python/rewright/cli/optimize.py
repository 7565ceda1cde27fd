"""`rewright optimize`."""

from typing import Annotated, Any

import typer

from rewright.cli.job import SPLIT_MARKER, Job, Settings
from rewright.cli.opt import FLAGS
from rewright.cli.options import AllowUnregistered, Destination, Input, Load, MaxMemory, MaxSteps, Pipeline
from rewright.pipeline.runner import DEFAULT_PIPELINE
from rewright.pipeline.syntax import parse_pipeline


def _like(flag: str, name: str = "", **options: Any) -> Any:
    """An option that does what a flag of `rewright-opt` does."""
    _, value, text = FLAGS[flag]
    return typer.Option(f"--{name or flag}", metavar=value or None, help=text, show_default=False, **options)


def optimize(
    file: Input,
    pipeline: Pipeline = DEFAULT_PIPELINE,
    output: Destination = "-",
    load: Load = None,
    check: Annotated[bool, _like("check")] = False,
    allow_unchecked: Annotated[bool, _like("allow-unchecked")] = False,
    max_steps: MaxSteps = None,
    max_memory: MaxMemory = None,
    allow_unregistered: AllowUnregistered = False,
    split: Annotated[
        bool, typer.Option("--split-input-file", help="Treat each part between `// -----` as a file.")
    ] = False,
    threads: Annotated[int, _like("threads", min=0)] = 0,
    generic: Annotated[bool, _like("mlir-print-op-generic", "generic")] = False,
    locations: Annotated[bool, _like("mlir-print-debuginfo", "locations")] = False,
    elide: Annotated[int | None, _like("mlir-elide-elementsattrs-if-larger", "elide", min=0)] = None,
    why_not: Annotated[list[str] | None, _like("why-not")] = None,
    trace: Annotated[bool, _like("trace")] = False,
    stats: Annotated[bool, _like("stats")] = False,
    timing: Annotated[bool, _like("mlir-timing", "timing")] = False,
    print_changes: Annotated[bool, _like("mlir-print-ir-after-change", "print-changes")] = False,
    verify_each: Annotated[bool, _like("verify-each")] = False,
    verify_each_rewrite: Annotated[bool, _like("verify-each-rewrite")] = False,
    eager: Annotated[bool, _like("eager", is_eager=True)] = False,
) -> None:
    """Run passes on an MLIR file, and print the result."""
    settings = Settings(
        input=file,
        output=output,
        steps=parse_pipeline(pipeline),
        check=check,
        allow_unchecked=allow_unchecked,
        max_steps=max_steps,
        max_memory=max_memory,
        allow_unregistered=allow_unregistered,
        split_marker=SPLIT_MARKER if split else "",
        threads=threads,
        generic=generic,
        locations=locations,
        elide=elide,
        why_not=why_not or (),
        trace=trace,
        stats=stats,
        timing=timing,
        print_after_change=print_changes,
        verify_each=verify_each,
        verify_each_rewrite=verify_each_rewrite,
        eager=eager,
    )
    raise typer.Exit(Job(settings).run())
