"""Sums that contradict each other only together, as `a < b`, `b < c` and `c < a` do. Fourier-Motzkin elimination."""

from collections import Counter
from math import gcd, inf

from opspec.logic.arithmetic import equation
from opspec.logic.domains import bounds
from opspec.logic.state import State
from opspec.logic.terms import Term

_MAX_ROWS = 120

Row = tuple[dict[Term, int], int]  # The terms times their factors, plus the constant, are at most 0.


def sums_conflict(state: State) -> bool:
    equations = _entangled([equation(state, term) for term in state.terms("sum")])
    rows = equations + [({term: -factor for term, factor in factors.items()}, -rest) for factors, rest in equations]
    left = dict.fromkeys(term for factors, _ in equations for term in factors)
    for term in left:
        rows += [
            ({term: s}, -s * end) for s, end in zip((-1, 1), bounds(state.domain(term)), strict=True) if abs(end) < inf
        ]
    while left and len(rows) <= _MAX_ROWS:
        signs = Counter((term, factor > 0) for factors, _ in rows for term, factor in factors.items())
        del left[term := min(left, key=lambda one: signs[one, True] * signs[one, False])]
        above = [row for row in rows if row[0].get(term, 0) > 0]
        below = [row for row in rows if row[0].get(term, 0) < 0]
        joined = [_without(term, one, other) for one in above for other in below]
        if any(not factors and constant > 0 for factors, constant in joined):
            return True
        rows = [row for row in rows if term not in row[0]] + [row for row in joined if row[0]]
    return False


def _entangled(equations: list[Row]) -> list[Row]:
    """Those that form cycles. Narrowing has already said all that there is to say of the others."""
    while True:
        uses = Counter(term for factors, _ in equations for term in factors)
        kept = [row for row in equations if sum(uses[term] > 1 for term in row[0]) > 1]
        if len(kept) == len(equations):
            return kept
        equations = kept


def _without(term: Term, above: Row, below: Row) -> Row:
    up, down = -below[0][term], above[0][term]
    factors = {one: up * above[0].get(one, 0) + down * below[0].get(one, 0) for one in above[0] | below[0]}
    scale = gcd(*factors.values()) or 1
    constant = -(-(up * above[1] + down * below[1]) // scale)  # rounded up, as the terms are integers
    return {one: factor // scale for one, factor in factors.items() if factor}, constant
