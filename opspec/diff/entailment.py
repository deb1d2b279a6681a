"""Whether some claims make another one true. A yes is a proof; a no only means that none was found."""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from opspec.expr.build import MIRRORED, OPPOSITE, all_of, negate
from opspec.expr.nodes import (
    And,
    Apply,
    Compare,
    Const,
    Dtype,
    Expr,
    Format,
    Implies,
    Or,
    Over,
    SetOf,
    Var,
    conjuncts,
    substitute,
)

_MAX_STEPS = 20_000  # Alternatives multiply, and a page is not trusted to keep them few.
_MAX_LISTED = 1024  # A range of whole numbers up to this long is tried value by value.
_WHOLE_NUMBERS = ("rank", "numel", "len")
_SYMMETRIC = ("promotable", "broadcastable")
_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda value, options: value in options,
    "not in": lambda value, options: value not in options,
}

Bound = tuple[Expr, str, Any]  # A value, a key of `_TESTS`, and a number or a set of literals.


def entails(known: Iterable[Expr], claim: Expr) -> bool:
    return _Proof().holds(tuple(part for fact in known for part in conjuncts(fact)), claim)


class _Proof:
    def __init__(self) -> None:
        self._steps = 0

    def holds(self, facts: tuple[Expr, ...], claim: Expr) -> bool:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            return False
        if claim in facts or _follows_directly(facts, claim) or self._holds_by_parts(facts, claim):
            return True
        return any(self._holds_given(fact, facts, claim) for fact in facts if isinstance(fact, (Or, Implies)))

    def _holds_by_parts(self, facts: tuple[Expr, ...], claim: Expr) -> bool:
        match claim:
            case And(items):
                return all(self.holds(facts, item) for item in items)
            case Or(items):
                plain = tuple(fact for fact in facts if not isinstance(fact, (Or, Implies)))
                return any(self.holds(plain, item) for item in items)
            case Implies(condition, then):
                assumed = conjuncts(condition)
                return self.holds(facts + assumed, then) or any(
                    self.holds(facts + assumed[:at] + assumed[at + 1 :], negate(part))
                    for at, part in enumerate(assumed)
                )
            case Over("all", var, source, body):
                bodies = [
                    substitute(fact.body, Var(fact.var), Var(var))
                    for fact in facts
                    if isinstance(fact, Over) and fact.fold == "all" and fact.source == source
                ]
                return bool(bodies) and self.holds(conjuncts(all_of(bodies)), body)
        return False

    def _holds_given(self, fact: Or | Implies, facts: tuple[Expr, ...], claim: Expr) -> bool:
        plain = tuple(other for other in facts if not isinstance(other, (Or, Implies)))
        if isinstance(fact, Or):
            return all(self.holds(plain + conjuncts(item), claim) for item in fact.items)
        return self.holds(plain, fact.condition) and self.holds(plain + conjuncts(fact.then), claim)


def _follows_directly(facts: tuple[Expr, ...], claim: Expr) -> bool:
    match claim:
        case Apply(function, args) if function in _SYMMETRIC:
            alike = (fact for fact in facts if isinstance(fact, Apply) and fact.function == function)
            return any(set(args) <= set(fact.args) for fact in alike)
        case Compare(op, left, right):
            if op in MIRRORED and Compare(MIRRORED[op], right, left) in facts:
                return True
            if bound := _bound(claim):
                same = _equal_values(facts, bound[0])
                return _within(bound, [known for known in map(_bound, facts) if known and known[0] in same])
            return op == "==" and right in _equal_values(facts, left)
    return False


def _equal_values(facts: tuple[Expr, ...], value: Expr) -> set[Expr]:
    """The value, and all that a chain of equalities ties to it."""
    pairs = [{fact.left, fact.right} for fact in facts if isinstance(fact, Compare) and fact.op == "=="]
    same = {value}
    while joining := [pair for pair in pairs if pair & same and pair - same]:
        same.update(*joining)
    return same


def _bound(claim: Expr) -> Bound | None:
    """A comparison with literals."""
    if not isinstance(claim, Compare):
        return None
    op, left, right = claim.op, claim.left, claim.right
    if _literal(left) is not None and op in MIRRORED:
        op, left, right = MIRRORED[op], right, left
    options = [_literal(item) for item in (right.items if isinstance(right, SetOf) else (right,))]
    if None in options:
        return None
    if op in ("==", "in"):
        return left, "in", frozenset(options)
    return (left, "not in", frozenset(options)) if OPPOSITE[op] in ("==", "in") else (left, op, options[0])


def _literal(node: Expr) -> object:
    return node.value if isinstance(node, Const) else node.name if isinstance(node, (Dtype, Format)) else None


def _within(wanted: Bound, known: list[Bound]) -> bool:
    value, op, limit = wanted
    is_count = isinstance(value, Apply) and value.function in _WHOLE_NUMBERS
    if is_count:
        known = [*known, (value, ">=", 0)]
    candidates = next((options for _, test, options in known if test == "in"), None)
    highest = min((number for _, test, number in known if test in ("<", "<=")), default=_MAX_LISTED)
    if candidates is None and is_count and highest < _MAX_LISTED:
        candidates = range(int(highest) + 1)
    if candidates is not None:
        possible = (one for one in candidates if all(_TESTS[test](one, other) for _, test, other in known))
        return all(_TESTS[op](one, limit) for one in possible)
    return any(_is_tighter(test, other, op, limit) for _, test, other in known)


def _is_tighter(known_op: str, known: Any, op: str, limit: Any) -> bool:
    if known_op == "not in":
        return op == "not in" and bool(limit <= known)
    if op == "not in":
        return not any(_TESTS[known_op](one, known) for one in limit)
    return known_op[0] == op[0] and (_TESTS[op](known, limit) or (known == limit and known_op in ("<", ">")))
