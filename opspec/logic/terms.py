"""The values that the solver reasons about, in one normal form.

Every term has a value for every call. Where evaluation would be undecided, it has a stand-in: 0 for a position outside
its list or a division by zero, `undefined` for a failed promotion, and any value for an absent argument.
"""

from collections.abc import Iterable
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from msgspec import Struct

from opspec.catalog.dtypes import DTYPES
from opspec.catalog.formats import FORMATS
from opspec.expr.types import ELEMENT, Kind
from opspec.logic.domains import ANYTHING, Domain, Span, only

_COUNTS = Span(0)
_OF_KIND: dict[Kind, Domain] = {
    Kind.BOOL: frozenset({False, True}),
    Kind.DTYPE: frozenset(DTYPES),
    Kind.FORMAT: frozenset(FORMATS),
}


class Term(Struct, frozen=True, cache_hash=True, gc=False):
    op: str
    kind: Kind
    args: tuple["Term", ...] = ()
    data: Any = None  # a constant's value, a name, a sum's numbers or a slice's ends


class Linear(NamedTuple):
    """A constant, plus each term times its factor."""

    factors: dict[Term, int]
    constant: int


def first_domain(term: Term) -> Domain:
    """What is known of a term before any fact."""
    op = term.op
    if op == "const":
        return only(term.data)
    if op == "len" or (op in ("index", "product") and term.args[0].op == "shape"):
        return _COUNTS
    return _OF_KIND.get(term.kind, ANYTHING)


def number(value: int) -> Term:
    return Term("const", Kind.INT, (), value)


def length(items: Term) -> Term:
    return Term("len", Kind.INT, (items,))


def item(items: Term, position: Term | int) -> Term:
    return Term("index", ELEMENT[items.kind], (items, number(position) if isinstance(position, int) else position))


def witness(name: str) -> Term:
    """A position that is known to exist, such as the one at which a loop fails."""
    return Term("witness", Kind.INT, (), name)


@lru_cache(maxsize=1 << 14)
def sort_key(term: Term) -> str:
    return repr(term)


def linear(parts: Iterable[tuple[int, Term]], constant: int = 0) -> Linear:
    """The sum of the terms, each times its factor, with nested sums opened."""
    factors: dict[Term, int] = {}
    for factor, term in parts:
        if term.op == "const":
            constant += factor * term.data
        elif term.op == "sum":
            constant += factor * term.data[1]
            for inner, part in zip(term.data[0], term.args, strict=True):
                factors[part] = factors.get(part, 0) + factor * inner
        else:
            factors[term] = factors.get(term, 0) + factor
    return Linear({term: factors[term] for term in sorted(factors, key=sort_key) if factors[term]}, constant)


def total(form: Linear) -> Term:
    factors, constant = form
    if not factors:
        return number(constant)
    if not constant and list(factors.values()) == [1]:
        return next(iter(factors))
    return Term("sum", Kind.INT, tuple(factors), (tuple(factors.values()), constant))


def plus(left: Term, right: Term, sign: int = 1) -> Term:
    return total(linear([(1, left), (sign, right)]))


def times(terms: Iterable[Term]) -> Term:
    """A product, with its constants drawn out and the rest in one order."""
    scale, rest, pending = 1, [], list(terms)
    while pending:
        term = pending.pop()
        if term.op == "const":
            scale *= term.data
        elif term.op == "*":
            pending += term.args
        elif term.op == "sum" and len(term.args) == 1 and not term.data[1]:
            scale *= term.data[0][0]
            pending += term.args
        else:
            rest.append(term)
    if not rest:
        return number(scale)
    return total(linear([(scale, reduce(lambda a, b: Term("*", Kind.INT, (a, b)), sorted(rest, key=sort_key)))]))
