"""Rules that compare one quantity with numbers, such as `1 <= rank(x) <= 8`, and how two of them relate."""

import operator
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from opspec.expr.nodes import And, Apply, Arg, Compare, Const, Expr, Or, Over, SetOf

_MAX_RANK = 25  # the capacity of CANN's shapes
_TESTS: dict[str, Callable[[float, float], bool]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


class Limit(NamedTuple):
    quantity: Expr
    marks: frozenset[float]  # the numbers that it is compared with
    admits: Callable[[float], bool]


def _number(node: Expr) -> float | None:
    return node.value if isinstance(node, Const) and not isinstance(node.value, (str, bool)) else None


@lru_cache(maxsize=1 << 12)
def limit_of(rule: Expr) -> Limit | None:
    match rule:
        case Compare("in" | "not in" as op, quantity, SetOf(items)):
            options = frozenset(number for number in map(_number, items) if number is not None)
            if len(options) == len(items):
                return Limit(quantity, options, lambda value: (value in options) == (op == "in"))
        case Compare(op, left, right) if op in _TESTS:
            low, high = _number(left), _number(right)
            if high is not None:
                return Limit(left, frozenset({high}), lambda value: _TESTS[op](value, high))
            if low is not None:
                return Limit(right, frozenset({low}), lambda value: _TESTS[op](low, value))
        case And(items) | Or(items):
            parts = [limit for limit in map(limit_of, items) if limit]
            if len(parts) == len(items) and len({part.quantity for part in parts}) == 1:
                join = all if isinstance(rule, And) else any
                marks = frozenset().union(*(part.marks for part in parts))
                return Limit(parts[0].quantity, marks, lambda value: join(part.admits(value) for part in parts))
        case Over("all", var, source, body) if inner := limit_of(body):
            return inner._replace(quantity=Over("all", var, source, inner.quantity))
    return None


def ranks_allowed(rule: Expr) -> tuple[str, frozenset[int]] | None:
    """The parameter and its ranks, if the rule limits a rank."""
    match limit_of(rule):
        case Limit(Apply("rank", (Arg(name),)), _, admits):
            return name, frozenset(filter(admits, range(_MAX_RANK + 1)))
    return None


def compare_limits(first: Limit, second: Limit, whole: bool) -> tuple[bool, bool, bool]:
    """Whether some value passes both, only the first, and only the second. `whole`: the quantity is an integer."""
    marks = sorted(first.marks | second.marks)
    probes: list[float]
    if whole:
        probes = [int(mark) + step for mark in marks for step in (-1, 0, 1)]
    else:
        probes = [*marks, marks[0] - 1, marks[-1] + 1, *((a + b) / 2 for a, b in pairwise(marks))]
    if isinstance(first.quantity, Apply) and first.quantity.function in ("rank", "len", "numel"):
        probes = [probe for probe in probes if probe >= 0]
    outcomes = {(first.admits(probe), second.admits(probe)) for probe in probes}
    return (True, True) in outcomes, (True, False) in outcomes, (False, True) in outcomes
