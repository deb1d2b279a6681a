"""Two-valued claims about terms, with every negation pushed to the leaves."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from math import gcd, inf
from typing import NamedTuple, TypeAlias

from msgspec import Struct

from opspec.expr.nodes import Over
from opspec.expr.types import Kind
from opspec.logic.domains import NO, YES, Domain, Span, meet, only
from opspec.logic.terms import Linear, Term, first_domain, length, linear, number, total


class _Formula(Struct, frozen=True, cache_hash=True, gc=False):
    pass


class In(_Formula, frozen=True):
    term: Term
    domain: Domain  # a set, all but a set, or all numbers to one side


class Same(_Formula, frozen=True):
    left: Term
    right: Term
    holds: bool = True


class AllOf(_Formula, frozen=True):
    parts: tuple[Formula, ...]


class AnyOf(_Formula, frozen=True):
    parts: tuple[Formula, ...]


class Setting(_Formula, frozen=True):
    """What a rule's translation depends on."""

    kinds: tuple[tuple[str, Kind], ...]
    optional: frozenset[str]  # may be given or not
    absent: frozenset[str]  # All other arguments are given.


class Each(_Formula, frozen=True):
    """The loop's body has this outcome at every position. The search picks the positions to look at."""

    loop: Over
    outcome: bool
    items: Term | None  # None for a range
    size: Term
    setting: Setting


Formula: TypeAlias = In | Same | AllOf | AnyOf | Each
TRUE, FALSE = AllOf(()), AnyOf(())


class Outcomes(NamedTuple):
    """What must hold if a rule is true, if it is false, and if it is undecided."""

    true: Formula
    false: Formula
    undecided: Formula

    def negated(self) -> Outcomes:
        return Outcomes(self.false, self.true, self.undecided)


def _joined(kind: type[AllOf] | type[AnyOf], decisive: Formula, parts: Iterable[Formula]) -> Formula:
    flat = dict.fromkeys(inner for part in parts for inner in (part.parts if isinstance(part, kind) else (part,)))
    if decisive in flat:
        return decisive
    return next(iter(flat)) if len(flat) == 1 else kind(tuple(flat))


def both(*parts: Formula) -> Formula:
    return _joined(AllOf, FALSE, parts)


def either(*parts: Formula) -> Formula:
    return _joined(AnyOf, TRUE, parts)


@lru_cache(maxsize=1 << 15)
def weight(formula: Formula) -> int:
    """Roughly, how much work it is to assume the formula."""
    if isinstance(formula, (AllOf, AnyOf)):
        return sum(map(weight, formula.parts))
    return 4 if isinstance(formula, Each) else 1


def within(term: Term, domain: Domain) -> Formula:
    known = first_domain(term)
    left = meet(known, domain)
    return TRUE if left == known else In(term, domain) if left else FALSE


def outside(term: Term, values: frozenset[object]) -> Formula:
    known = first_domain(term)
    return within(term, known - values if isinstance(known, frozenset) else Span(holes=values))


def holds(term: Term, truth: bool = True) -> Formula:
    return within(term, YES if truth else NO)


def opposite(formula: Formula) -> Formula:
    match formula:
        case In(term, Span(low, high, holes=holes)):
            return within(term, holes or (Span(high + 1) if low == -inf else Span(-inf, low - 1)))
        case In(term, frozenset() as values):
            return outside(term, values)
        case Same(left, right, truth):
            return Same(left, right, not truth)
        case AllOf(parts):
            return either(*map(opposite, parts))
        case AnyOf(parts):
            return both(*map(opposite, parts))
    raise AssertionError(f"{formula} has no opposite")


def _primitive(factors: dict[Term, int]) -> tuple[int, Term]:
    """A scale and a term whose product is the sum, so that `a - b` and `2 * b - 2 * a` share one term."""
    scale = gcd(*factors.values()) * (1 if next(iter(factors.values())) > 0 else -1)
    return scale, total(Linear({term: factor // scale for term, factor in factors.items()}, 0))


def at_most(left: Term, right: Term, margin: int = 0) -> Formula:
    """`left + margin <= right`, for integers."""
    factors, constant = linear([(1, left), (-1, right)], margin)
    if not factors:
        return TRUE if constant <= 0 else FALSE
    scale, term = _primitive(factors)
    return within(term, Span(-inf, -constant // scale) if scale > 0 else Span(-(constant // scale)))


def equal(left: Term, right: Term) -> Formula:
    if left == right:
        return TRUE
    if left.kind is Kind.INT:
        factors, constant = linear([(1, left), (-1, right)])
        if not factors:
            return FALSE if constant else TRUE
        if len(factors) == 2 and not constant and not sum(factors.values()):
            first, second = factors
            return Same(first, second)
        scale, term = _primitive(factors)
        return FALSE if constant % scale else within(term, only(-constant // scale))
    if "const" in (left.op, right.op):
        return within(left, only(right.data)) if right.op == "const" else within(right, only(left.data))
    return Same(left, right)


def in_range(position: Term, size: Term) -> Formula:
    return both(at_most(number(0), position), at_most(position, size, 1))


def has_position(items: Term, position: Term) -> Formula:
    """Counted from either end."""
    size = length(items)
    return both(at_most(position, size, 1), at_most(total(linear([(-1, size)])), position))
