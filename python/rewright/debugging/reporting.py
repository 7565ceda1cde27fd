"""What the instruments' reports share."""

from __future__ import annotations

import sys
from collections.abc import Callable

from rewright.staging import Rule

Report = Callable[[str], None]
"""Takes one finding, of one or more lines."""


def to_stderr(text: str) -> None:
    print(text, file=sys.stderr)


def rule_name(rule: Rule | None) -> str:
    return f"'{rule.name}'" if rule else "constant folding"
