"""What a run of claims joined by 且 and 或 requires, as a requirement and as a failure."""

from collections.abc import Iterator

from opspec.expr.build import all_of, negate
from opspec.expr.nodes import Expr
from opspec.extract.prose.comparisons import either
from opspec.extract.prose.conditions import as_condition
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.verbs import Claim

# Alternatives (或), each a list of claims (且). None is a phrase that was not read.
Run = list[list[Claim | None]]
# A claim that must hold, under some guards; None for one that was read but cannot be used.
Demand = tuple[tuple[Expr, ...], Claim] | None


def required(run: Run) -> Iterator[Demand]:
    """Claims joined by 且 stand each by itself. Alternatives are one claim, and all of them must have been read."""
    claims = [claim for option in run for claim in option]
    if len(run) == 1:
        yield from (((), claim) for claim in claims if claim)
    elif all(claim and claim.parts for claim in claims):
        options = (all_of(part for claim in option if claim for part in claim.parts) for option in run)
        yield (), Claim((either(options),), demanded=any(claim and claim.demanded for claim in claims))
    elif any(claims):
        yield None


def forbidden(run: Run, page: PageFacts) -> Iterator[Demand]:
    """Each alternative is a failure: its last claim is denied where the others hold.

    Those others go on guarding the alternatives after it that have none, as in `bias不为空且shape不对或类型不对`.
    """
    guards: tuple[Expr, ...] | None = ()
    for *others, last in run:
        if others:
            held = [_held(claim, page) for claim in others if claim and claim.parts and not claim.effects]
            guards = tuple(held) if len(held) == len(others) else None
        if last and guards is not None:
            yield guards, last if last.demanded else Claim(tuple(map(negate, last.parts)), effects=last.effects)
        elif last or any(others):
            yield None


def _held(guard: Claim, page: PageFacts) -> Expr:
    """A relation in a failure row has already been turned into its requirement."""
    return negate(all_of(guard.parts)) if guard.demanded else as_condition(guard, page)
