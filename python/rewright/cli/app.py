"""`rewright`. Each command is the function of its name in the module of its name."""

import sys
from collections.abc import Sequence
from importlib import import_module
from keyword import iskeyword
from typing import TYPE_CHECKING, Annotated, NoReturn

from rewright._core import __version__
from rewright.cli.process import run_and_exit
from rewright.pipeline import catalog, plugins

if TYPE_CHECKING:
    from typer import Typer

COMMANDS = ("optimize", "run", "prove", "analyze", "view", "report", "import", "list")
_REQUESTS = ("_opt", "_opt-from-stdin", "_sources", "_pack")
"""What the program `rewright-opt` asks of Python."""


def main() -> NoReturn:
    arguments = sys.argv[1:]
    if arguments[:1] and arguments[0] in _REQUESTS:
        run_and_exit(lambda: _serve(*arguments))
    run_and_exit(lambda: build(arguments)(prog_name="rewright"))


def _serve(request: str, *arguments: str) -> int:
    if request in ("_sources", "_pack"):
        from rewright.pipeline import packing

        sys.stdout.buffer.write(packing.sources() if request == "_sources" else packing.contents())
        return 0
    from rewright.cli import opt

    return opt.run(arguments, input_is_stdin=request == "_opt-from-stdin")


def build(arguments: Sequence[str]) -> "Typer":
    """The application, with only as much in it as these arguments need."""
    import typer  # Here, Ctrl-C during this slow import is handled like any other.

    def show_version(is_wanted: bool) -> None:
        if is_wanted:
            print(f"rewright {__version__}")
            raise typer.Exit

    def rewright(
        version: Annotated[
            bool, typer.Option("--version", help="Show the version.", callback=show_version, is_eager=True)
        ] = False,
    ) -> None:
        """An MLIR optimizer whose dialects and passes are written in Python and run in Rust."""

    chosen = [name for name in arguments[:1] if name in COMMANDS]
    app = typer.Typer(
        callback=rewright,
        no_args_is_help=True,
        add_completion=not chosen,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in chosen or COMMANDS:
        epilog = _epilog(name, arguments) if chosen and {"-h", "--help"} & {*arguments} else None
        function = f"{name}_" if iskeyword(name) else name
        app.command(name, epilog=epilog)(getattr(import_module(f"rewright.cli.{function}"), function))
    return app


def _epilog(command: str, arguments: Sequence[str]) -> str | None:
    """The names that the command takes. Help is shown before options are read, so plugins are loaded here."""
    for earlier, word in zip(arguments, arguments[1:]):  # noqa: RUF007
        if earlier == "--load" or word.startswith("--load="):
            plugins.load(word.removeprefix("--load="))
    if command == "analyze":
        return f"Analyses: {', '.join(catalog.analysis_names())}. `rewright list` describes them."
    if command in ("optimize", "prove", "view", "report"):
        return f"Passes: {', '.join(catalog.pass_names())}. `rewright list` describes them."
    return None
