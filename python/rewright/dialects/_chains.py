"""A guard for rules that move an op up a chain of others, one link at each rewrite."""

from __future__ import annotations

from typing import Any

from rewright.ir import Op
from rewright.staging import require

_LONGEST_CHAIN = 32


def require_short_chain(last: Op, kinds: Any) -> None:
    """A guard: few ops of these kinds lead up to `last`.

    Otherwise the readers of each link would all walk to the start, which takes quadratic time.
    """
    pending, seen = [last], {last}
    while pending:
        for operand in pending.pop().operands:
            source = operand.op
            if source is not None and isinstance(source, kinds) and source not in seen:
                require(len(seen) < _LONGEST_CHAIN)
                seen.add(source)
                pending.append(source)
