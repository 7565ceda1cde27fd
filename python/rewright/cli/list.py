"""`rewright list`."""

from enum import StrEnum
from typing import Annotated

import typer

from rewright.cli.options import Load


class Kind(StrEnum):
    passes = "passes"
    dialects = "dialects"
    ops = "ops"
    analyses = "analyses"
    rules = "rules"


def list(
    kind: Annotated[
        Kind | None, typer.Argument(help="List only this kind, with descriptions.", show_default=False)
    ] = None,
    load: Load = None,
) -> None:
    """Show the passes with their options, and the dialects, analyses and rules."""
    from rewright.cli import listing

    sections = [kind.value] if kind else ["passes", "dialects", "analyses", "rule_names"]
    print("\n\n".join(getattr(listing, f"{section}_section")() for section in sections))
