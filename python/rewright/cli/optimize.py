"""`rewright optimize`. Most of its options are those of `rewright-opt`, and are declared from that list."""

import inspect
from typing import Annotated, Any

import typer

from rewright.cli import opt
from rewright.cli.options import Destination, Input, Load, Pipeline
from rewright.pipeline.runner import DEFAULT_PIPELINE

_SHARED = {flag.shared_as.replace("-", "_"): flag for flag in opt.FLAGS if flag.shared_as}
_TYPES: dict[str, Any] = {"switch": bool, "count": int | None, "text": str | None, "list": list[str] | None}


def optimize(
    file: Input, pipeline: Pipeline = DEFAULT_PIPELINE, output: Destination = "-", load: Load = None, **shared: Any
) -> None:
    """Run passes on an MLIR file, and print the result."""
    flags = [
        f"--{_SHARED[name].name}" + ("" if item is True else f"={item}")
        for name, value in shared.items()
        for item in (value if isinstance(value, list) else [value])
        if item is not None and item is not False
    ]
    raise typer.Exit(opt.run([*flags, f"--pass-pipeline={pipeline}", f"-o={output}", "--", file]))


def _parameter(name: str, flag: opt.Flag) -> inspect.Parameter:
    # Plugins are loaded as their option is read, and must know by then whether to be staged.
    option = typer.Option(
        f"--{flag.shared_as}",
        metavar=flag.value_name,
        help=flag.help,
        show_default=False,
        is_eager=name == "eager",
        min=0 if flag.kind == "count" else None,
    )
    default = False if flag.kind == "switch" else None
    annotation: Any = Annotated[_TYPES[flag.kind], option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


_parameters = [*inspect.signature(optimize).parameters.values()][:-1] + [_parameter(*item) for item in _SHARED.items()]
vars(optimize)["__signature__"] = inspect.Signature(_parameters)
optimize.__annotations__ = {parameter.name: parameter.annotation for parameter in _parameters}
