"""Splits rules into groups that say nothing about each other, so that each search is small and often cached."""

from collections.abc import Collection, Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

from opspec.expr.nodes import Apply, Arg, Expr, Over, Var, children

# A tensor's dtype, its format and the rest of it are independent.
_ASPECTS = {"dtype": "dtype", "promote": "dtype", "promotable": "dtype", "format": "format", "present": "present"}


class Mentions(NamedTuple):
    names: tuple[str, ...]
    topics: tuple[tuple[str, str], ...]  # an aspect, and a name
    asked: tuple[str, ...]  # the names in `present(…)`


@lru_cache(maxsize=1 << 16)
def mentions(node: Expr) -> Mentions:
    topics: dict[tuple[str, str], None] = {}
    pending: list[tuple[Expr, str, tuple[str, ...]]] = [(node, "", ())]
    while pending:
        part, aspect, bound = pending.pop()
        if isinstance(part, (Arg, Var)):
            if part.name not in bound:
                topics[aspect, part.name] = None
            continue
        aspect = _ASPECTS.get(part.function, "") if isinstance(part, Apply) else ""
        bound = (*bound, part.var) if isinstance(part, Over) else bound
        pending += [(child, aspect, bound) for child in children(part)]
    names = tuple(dict.fromkeys(name for _, name in topics))
    return Mentions(names, tuple(topics), tuple(name for aspect, name in topics if aspect == "present"))


def independent_groups(rules: Sequence[Expr], optional: Collection[str]) -> list[list[int]]:
    """The positions in each group, in order. All rules on an optional argument hang together through its presence."""
    leaders = list(range(len(rules)))
    first_on: dict[Hashable, int] = {}

    def leader(at: int) -> int:
        while leaders[at] != at:
            leaders[at] = leaders[leaders[at]]
            at = leaders[at]
        return at

    for at, rule in enumerate(rules):
        for topic in mentions(rule).topics:
            earlier = first_on.setdefault(topic[1] if topic[1] in optional else topic, at)
            if earlier != at:
                leaders[leader(at)] = leader(earlier)
    groups: dict[int, list[int]] = {}
    for at in range(len(rules)):
        groups.setdefault(leader(at), []).append(at)
    return list(groups.values())
