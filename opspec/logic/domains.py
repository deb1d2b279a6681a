"""The values that a term may still take: a finite set, or a span of integers."""

from functools import lru_cache
from math import gcd, inf
from typing import Any, TypeAlias

from msgspec import Struct

Bound: TypeAlias = Any  # an int of any size, or an infinity
HUGE = 1 << 128  # Bounds past this are loosened, so that products stay small enough to mix with infinities.
_MAX_LISTED = 32


class Span(Struct, frozen=True, cache_hash=True, gc=False):
    """The integers from `low` to `high` that leave `rest` when divided by `step`, less the holes. Build with `span`.

    An endless span also stands for all strings, and for all lists or tensors.
    """

    low: Bound = -inf
    high: Bound = inf
    step: int = 1
    rest: int = 0
    holes: frozenset[Any] = frozenset()


Domain: TypeAlias = frozenset[Any] | Span
ANYTHING = Span()
NOTHING: Domain = frozenset()
YES, NO = frozenset({True}), frozenset({False})


def span(
    low: Bound = -inf, high: Bound = inf, step: int = 1, rest: int = 0, holes: frozenset[Any] = frozenset()
) -> Domain:
    """A span whose ends are members, or the set of its members if they are few."""
    low, high = _loosened(low, high)
    if not 0 < step <= HUGE:
        step = 1
    if low != -inf:
        low += (rest - low) % step
        while low in holes:
            low += step
    if high != inf:
        high -= (high - rest) % step
        while high in holes:
            high -= step
    if high - low < _MAX_LISTED * step:
        return frozenset(range(low, high + 1, step)) - holes
    return Span(low, high, step, rest % step, holes)


def _loosened(low: Bound, high: Bound) -> tuple[Bound, Bound]:
    return -inf if low < -HUGE else min(low, HUGE), inf if high > HUGE else max(high, -HUGE)


def only(value: object) -> Domain:
    return frozenset((value,))


def fixed(domain: Domain) -> Any:
    """The one value that is left, or None."""
    return next(iter(domain)) if isinstance(domain, frozenset) and len(domain) == 1 else None


def contains(domain: Domain, value: Any) -> bool:
    if isinstance(domain, frozenset):
        return value in domain
    if value in domain.holes:
        return False
    return isinstance(value, str) or (domain.low <= value <= domain.high and value % domain.step == domain.rest)


def members(domain: Domain, at_most: int) -> frozenset[Any] | None:
    if isinstance(domain, frozenset):
        return domain
    if domain.high - domain.low >= at_most * domain.step:
        return None
    return frozenset(range(domain.low, domain.high + 1, domain.step)) - domain.holes


def bounds(domain: Domain) -> tuple[Bound, Bound]:
    return _loosened(min(domain), max(domain)) if isinstance(domain, frozenset) else (domain.low, domain.high)


def stride(domain: Domain) -> tuple[int, int]:
    """A step and a rest that all members share. The step of a single number is 0."""
    if isinstance(domain, Span):
        return domain.step, domain.rest
    first = min(domain)
    return gcd(*[value - first for value in domain]), first


@lru_cache(maxsize=1 << 14)
def meet(one: Domain, other: Domain) -> Domain:
    """What both hold."""
    if isinstance(one, frozenset):
        return one & other if isinstance(other, frozenset) else frozenset(v for v in one if contains(other, v))
    if isinstance(other, frozenset):
        return meet(other, one)
    common = gcd(one.step, other.step)
    if (other.rest - one.rest) % common:
        return NOTHING
    factor = other.step // common  # the Chinese remainder theorem
    rest = one.rest + one.step * ((other.rest - one.rest) // common * pow(one.step // common, -1, factor))
    return span(max(one.low, other.low), min(one.high, other.high), one.step * factor, rest, one.holes | other.holes)
