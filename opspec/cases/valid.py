"""The valid calls of a suite: one for each option and boundary that no earlier call covers."""

from collections.abc import Iterable
from itertools import islice

from opspec.cases import coverage
from opspec.cases.boundaries import MAX_WAYS, Situation, ways_to_hold
from opspec.cases.finder import Finder, Found
from opspec.cases.names import Names


def valid_calls(finder: Finder, pairwise: bool = False) -> list[Found]:
    if finder.conflicts:
        return []
    space, names = finder.space, Names()
    found = [Found("valid-basic", finder.basic.args)]

    def cover(situations: Iterable[Situation], named_by: int) -> None:
        for claims in dict.fromkeys(situation.claims for situation in situations):
            if not finder.is_covered(found, claims) and (args := finder.valid_call(claims)):
                found.append(Found(names.new("valid", claims, named_by), args))

    aspects = coverage.options(space)
    options = [Situation((claim,)) for aspect in aspects for claim in aspect]
    boundaries = [way for rule in space.rules for way in islice(ways_to_hold(rule.tree, space.kinds), MAX_WAYS)]
    scenarios = [Situation((claim,)) for claim in finder.scenarios]
    cover(options + scenarios + boundaries, named_by=1)
    if pairwise:
        reached = [[claim for claim in aspect if finder.is_covered(found, (claim,))] for aspect in aspects]
        cover(coverage.pairs(reached), named_by=2)
    return found
