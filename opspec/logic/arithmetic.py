"""How sums, products, quotients and tabulated functions narrow their operands and their results."""

import operator
from collections.abc import Callable
from functools import lru_cache
from itertools import product
from math import gcd, inf, prod
from typing import Any

from opspec.catalog import promotion
from opspec.catalog.dtypes import ITEM_SIZES
from opspec.catalog.formats import PUBLIC_FORMATS
from opspec.expr.runtime import power_of_two
from opspec.logic.domains import HUGE, Bound, Span, bounds, contains, fixed, only, span, stride
from opspec.logic.formulas import at_most, either, equal
from opspec.logic.state import State
from opspec.logic.terms import Term

_MAX_ROWS = 256
_POWERS_OF_TWO = frozenset(1 << exponent for exponent in range(63))
_NONZERO = Span(holes=frozenset({0}))
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "*": operator.mul,
    "//": lambda a, b: a // b if b else 0,
    "%": lambda a, b: a % b if b else 0,
    "min": min,
    "max": max,
    "castable": promotion.castable,
    "promote": lambda a, b: promotion.promote(a, b) or "undefined",
    "promote_scalar": lambda a, b: promotion.promote_scalar(a, b) or "undefined",
    "itemsize": lambda dtype: ITEM_SIZES.get(dtype, 0),
    "power_of_two": power_of_two,
    "is_public": PUBLIC_FORMATS.__contains__,
}


def narrow_function(state: State, term: Term) -> None:
    """Row by row where the operands have few values, and otherwise by their bounds."""
    columns = tuple(map(state.domain, term.args))
    sizes = [len(column) if isinstance(column, frozenset) else inf for column in columns]
    if term.op in _BY_BOUNDS and (prod(sizes) > _MAX_ROWS or any(max(map(abs, bounds(c))) >= HUGE for c in columns)):
        _BY_BOUNDS[term.op](state, term, *term.args)
        return
    tied = len(columns) == 2 and state.root(term.args[0]) == state.root(term.args[1])
    for part, left in zip((term, *term.args), _rows(term.op, state.domain(term), columns, tied), strict=True):
        state.narrow(part, left)


@lru_cache(maxsize=1 << 12)
def _rows(op: str, results: Any, columns: tuple[Any, ...], tied: bool) -> list[frozenset[Any]]:
    """The results and the operands that occur in some possible row."""
    function = FUNCTIONS[op]
    choices = [(value, value) for value in columns[0]] if tied else product(*columns)
    rows = [(result, *row) for row in choices if contains(results, result := function(*row))]
    return [frozenset(row[at] for row in rows) for at in range(len(columns) + 1)]


def equation(state: State, term: Term) -> tuple[dict[Term, int], int]:
    """A sum less itself, which is 0: factors by root, and a constant that takes in every known value."""
    factors: dict[Term, int] = {}
    constant = term.data[1]
    for factor, part in zip((*term.data[0], -1), (*term.args, term), strict=True):
        value = state.value(part)
        if value is None or abs(value) > HUGE:
            root = state.root(part)
            factors[root] = factors.get(root, 0) + factor
        else:
            constant += factor * value
    return {root: factor for root, factor in factors.items() if factor}, constant


def narrow_sum(state: State, term: Term) -> None:
    factors, constant = equation(state, term)
    if not factors and constant:
        state.narrow(term, frozenset())
    if len(factors) == 2 and not constant and not sum(factors.values()):
        state.unite(*factors)
        return
    shares = []  # of each term, once it is moved to the other side: its least, its most, its step and its rest
    for part, factor in factors.items():
        domain = state.domain(part)
        (low, high), (step, rest) = bounds(domain), stride(domain)
        least, most = (high, low) if factor > 0 else (low, high)
        shares.append((part, -factor * least, -factor * most, factor * step, -factor * rest))
    for target, scale in factors.items():
        low = high = rest = -constant
        step = 0
        for part, least, most, part_step, part_rest in shares:
            if part is not target:
                low, high, step, rest = low + least, high + most, gcd(step, part_step), rest + part_rest
        if step == 1 and low == -inf and high == inf:
            continue
        if scale < 0:
            scale, low, high, rest = -scale, -high, -low, -rest
        common = gcd(scale, step)  # `scale * target` leaves `rest` when divided by `step`
        if rest % common:
            state.narrow(target, frozenset())
        step = step // common or 1
        rest = rest // common * pow(scale // common, -1, step)
        state.narrow(target, span(-_floored(-low, scale), _floored(high, scale), step, rest))


def _floored(top: Bound, bottom: Bound) -> Bound:
    """`top // bottom` for a positive `bottom`, or its limit."""
    return top if abs(top) == inf else -(top < 0) if bottom == inf else top // bottom


def _corners(one: tuple[Bound, Bound], other: tuple[Bound, Bound]) -> tuple[Bound, Bound]:
    ends = [a * b if a and b else 0 for a in one for b in other]
    return min(ends), max(ends)


def _product(state: State, term: Term, left: Term, right: Term) -> None:
    one, other = state.domain(left), state.domain(right)
    low, high = _corners(bounds(one), bounds(other))
    (step_a, rest_a), (step_b, rest_b) = stride(one), stride(other)
    step = gcd(step_a * step_b, step_a * rest_b, step_b * rest_a)
    square = state.root(left) == state.root(right)
    state.narrow(term, span(max(low, 0) if square else low, high, step, rest_a * rest_b))
    for part, partner in ((left, right), (right, left)):
        if not contains(state.domain(term), 0):
            state.narrow(part, _NONZERO)
        if state.value(partner) == 1:
            state.unite(term, part)
        (low, high), (least, most) = bounds(state.domain(term)), bounds(state.domain(partner))
        if least > 0:
            ends = (least, most)
            state.narrow(part, span(-max(_floored(-low, e) for e in ends), max(_floored(high, e) for e in ends)))


def _quotient(state: State, term: Term, top: Term, bottom: Term) -> None:
    (low, high), (least, most) = bounds(state.domain(top)), bounds(state.domain(bottom))
    if least > 0:
        ends = (least, most)
        state.narrow(term, span(min(_floored(low, e) for e in ends), max(_floored(high, e) for e in ends)))
        low, high = bounds(state.domain(term))
        state.narrow(top, span(_corners((low, low), ends)[0], _corners((high + 1, high + 1), ends)[1] - 1))


def _remainder(state: State, term: Term, top: Term, bottom: Term) -> None:
    (low, high), (least, most) = bounds(state.domain(top)), bounds(state.domain(bottom))
    if state.root(top) == state.root(bottom):
        state.narrow(term, only(0))
    elif least > 0 and low >= 0 and high < least:
        state.unite(term, top)
    elif least > 0:
        (step, rest), (divisor_step, divisor_rest) = stride(state.domain(top)), stride(state.domain(bottom))
        divisor = gcd(divisor_step, divisor_rest)  # It divides `top - term`.
        state.narrow(term, span(0, min(most - 1, high if low >= 0 else inf), gcd(step, divisor), rest))
        step, rest = stride(state.domain(term))
        state.narrow(top, span(-inf, inf, gcd(step, divisor), rest))
        if low > 0 and fixed(state.domain(term)) == 0 and least != most and state.first_time("divides", term):
            state.lemmas.append(at_most(bottom, top))


def _extreme(state: State, term: Term, left: Term, right: Term) -> None:
    pick = FUNCTIONS[term.op]
    state.narrow(term, span(*map(pick, bounds(state.domain(left)), bounds(state.domain(right)))))
    for low, high in ((left, right), (right, left)):
        if bounds(state.domain(low))[1] <= bounds(state.domain(high))[0]:
            state.unite(term, low if pick is min else high)
            return
    if state.first_time("extreme", term):
        beyond = [at_most(term, part) if pick is min else at_most(part, term) for part in (left, right)]
        state.lemmas += [*beyond, either(equal(term, left), equal(term, right))]


def _power_of_two(state: State, term: Term, operand: Term) -> None:
    if state.value(term):
        state.narrow(operand, _POWERS_OF_TWO)


_BY_BOUNDS: dict[str, Callable[..., None]] = {
    "power_of_two": _power_of_two,
    "*": _product,
    "//": _quotient,
    "%": _remainder,
    "min": _extreme,
    "max": _extreme,
}
