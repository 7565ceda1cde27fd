"""Multiplies sums into the sums that use them, where that repeats no work, so that each costs one linear map."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from heapq import heappop, heappush

import numpy as np

from rewright.passes.encrypted._packing.elements import NONE, Array, Elements, Group, Ids, Terms, wrapped


def sources(elements: Elements, group: Group) -> list[Group]:
    """The secret groups that a group reads."""
    read = [group.terms.columns] if group.kind == "fold" else group.operands
    return list(dict.fromkeys(source for ids in read for source, _ in elements.parts(ids) if source.is_secret))


def _needed(elements: Elements, outputs: Sequence[Group]) -> dict[Group, list[Group]]:
    """The groups that the outputs need, in order, each with its sources."""
    found: dict[Group, list[Group]] = {}
    stack = list(outputs)
    while stack:
        if (group := stack.pop()) not in found:
            found[group] = sources(elements, group)
            stack += found[group]
    return dict(sorted(found.items(), key=lambda entry: entry[0].start))


def fuse(elements: Elements, outputs: Sequence[Group]) -> list[Group]:
    """Rewrites the terms of folds. Returns the groups that are still needed, each after its sources."""
    needed = _needed(elements, outputs)
    users = Counter([*outputs, *(source for read in needed.values() for source in read)])
    widths: dict[Group, Array] = {}
    opened: dict[Group, set[Group]] = {}
    varying: set[Group] = set()
    for group in (group for group in needed if group.kind == "fold"):
        terms, opened[group] = group.terms, set()
        width = np.zeros(terms.rows.size)
        if (terms.plains != NONE).any():
            varying.add(group)
        for source, where in elements.parts(terms.columns):
            width[where] = source.is_secret
            if not source.is_secret and source.kind != "constant":
                varying.add(group)
            if source.kind == "fold" and source.detail.kind == group.detail.kind:
                local = terms.columns[where] - source.start
                is_used_once = np.bincount(local).max() == 1
                # Weights that are known only at run time would be gathered again for each use.
                is_thin = widths[source].max() <= 1 and (is_used_once or source not in varying)
                if is_thin or (is_used_once and users[source] == 1):
                    opened[group].add(source)
                    width[where] = widths[source][local]
                    varying.update([group] if source in varying else [])
        widths[group] = np.bincount(terms.rows, width, group.count)
    fused: dict[Group, Terms] = {}
    kept = set(outputs)
    for group in reversed(needed):
        if group in kept and group.kind == "fold":
            fused[group] = _multiplied_out(elements, group, opened)
            kept.update(source for source, _ in elements.parts(fused[group].columns))
        elif group in kept:
            kept.update(needed[group])
    order = []
    for group in (group for group in needed if group in kept):
        if group in fused:
            group.terms = _merged(fused[group], group)
            order += _once_for_all_rows(elements, group)
        order.append(group)
    return order


def _multiplied_out(elements: Elements, root: Group, opened: dict[Group, set[Group]]) -> Terms:
    done: list[Terms] = []
    waiting: dict[Group, list[Terms]] = {}
    queue: list[tuple[int, Group]] = []
    group, terms = root, root.terms
    while True:
        for source, where in elements.parts(terms.columns):
            if source not in opened[group]:
                done.append(terms.where(where))
                continue
            if source not in waiting:
                heappush(queue, (-source.start, source))
            waiting.setdefault(source, []).append(terms.where(where))
        if not queue:
            return Terms.joined(done or [terms])
        group = heappop(queue)[1]
        terms = _product(elements, Terms.joined(waiting.pop(group)), group)


def _product(elements: Elements, outer: Terms, group: Group) -> Terms:
    """Terms whose columns are rows of a group, as terms of that group's columns."""
    inner, local = group.terms, outer.columns - group.start
    counts = np.bincount(inner.rows, minlength=group.count)
    repeats = counts[local]
    elements.budget.spend(int(repeats.sum()))
    which = np.repeat(np.arange(local.size), repeats)
    within = np.arange(which.size) - (np.cumsum(repeats) - repeats)[which]
    chosen = np.argsort(inner.rows, kind="stable")[(np.cumsum(counts) - counts)[local][which] + within]
    plains = elements.times(outer.plains[which], inner.plains[chosen], group.element)
    with np.errstate(all="ignore"):
        return Terms(outer.rows[which], inner.columns[chosen], outer.factors[which] * inner.factors[chosen], plains)


def _merged(terms: Terms, group: Group) -> Terms:
    """Sorted by row and column. In a sum, equal terms become one."""
    if not terms.rows.size:
        return terms
    terms = terms.where(np.argsort(terms.rows * (terms.columns.max() + 1) + terms.columns, kind="stable"))
    if not group.detail.is_sum:
        return terms
    keys: Sequence[Ids] = (terms.rows, terms.columns, terms.plains)
    firsts = np.flatnonzero(np.append(True, np.any([np.diff(key) != 0 for key in keys], axis=0)))
    with np.errstate(all="ignore"):
        return terms.where(firsts)._replace(factors=wrapped(np.add.reduceat(terms.factors, firsts), group.element))


def _once_for_all_rows(elements: Elements, group: Group) -> list[Group]:
    """Where all rows are the same, a new group computes one, and this one repeats it."""
    terms, count = group.terms, group.count
    width, rest = divmod(terms.rows.size, count)
    if count == 1 or rest or width < 2 or (terms.rows != np.arange(terms.rows.size) // width).any():
        return []
    if not all((column.reshape(count, width) == column[:width]).all() for column in terms[1:]):
        return []
    single = elements.secret_fold(group.detail, (), terms.where(slice(width)))
    group.terms = Terms.of(np.full(count, single.start), group.element)
    return [single]
