"""Which symbols a program still needs."""

from __future__ import annotations

from collections.abc import Sequence

from rewright.define import FunctionLike, Symbol, SymbolTable
from rewright.ir import Op


def members(table: Op) -> list[Op]:
    return [op for region in table.regions for block in region.blocks for op in block.ops]


def _visibility(op: Op) -> str:
    if isinstance(op, FunctionLike):
        return "private" if op.is_private else "public" if op.is_public else "nested"
    visibility = op.attribute("sym_visibility")
    return "public" if visibility is None else str(visibility.value)


def is_discardable(op: Op, root: Op) -> bool:
    """Whether an op defines a symbol that nothing outside `root` can refer to."""
    if not isinstance(op, Symbol | SymbolTable) or op.attribute("sym_name") is None or _visibility(op) == "public":
        return False
    scope: Op | None = op
    while scope is not None and scope != root.parent:
        if scope.attribute("sym_name") is None or _visibility(scope) == "private":
            return True
        scope = scope.parent
    return root.parent is None


def _scopes(user: Op) -> list[Op]:
    """Where a name in an op may be looked up from.

    A table's own attributes may name its members or its neighbours, and an unknown op may be a table or not.
    """
    scopes, holder = [user], user
    while (outer := holder.parent) is not None and (holder == user or not isinstance(holder, SymbolTable)):
        if isinstance(holder, SymbolTable) or not holder.is_registered:
            scopes.append(outer)
        if isinstance(holder, SymbolTable):
            break
        holder = outer
    return scopes


def needed_by(op: Op, root: Op) -> Sequence[Op]:
    """The members of symbol tables that are needed if this op is: those it refers to, and those it exports."""
    found = []
    pending = [op]
    while pending:
        user = pending.pop()
        for reference in user.symbol_references:
            for scope in _scopes(user):
                symbol: Op | None = scope
                for name in reference.value:
                    symbol = None if symbol is None else symbol.lookup(name)
                    if symbol is not None:
                        found.append(symbol)
        if isinstance(user, SymbolTable):
            found += [member for member in members(user) if not is_discardable(member, root)]
        elif user.regions:
            pending += members(user)
    return found


def unneeded(root: Op, kept: Sequence[Op] = ()) -> list[Op]:
    """The outermost symbols under `root` that neither what it exports nor the `kept` ops can reach."""
    pending = [root, *kept]
    live = set(pending)
    if not any(op not in live and is_discardable(op, root) for op in (*root.walk(Symbol), *root.walk(SymbolTable))):
        return []
    while pending:
        for op in needed_by(pending.pop(), root):
            if op not in live and root.contains(op):
                live.add(op)
                pending.append(op)
    dead = []
    pending = [root]
    while pending:
        holder = pending.pop()
        for op in members(holder):
            if isinstance(holder, SymbolTable) and op not in live:
                dead.append(op)
            elif op.regions:
                pending.append(op)
    return dead
