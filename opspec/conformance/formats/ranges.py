"""TTK and ATK draw a tensor's contents at random from a range. Find the range that keeps a case valid."""

from functools import partial
from itertools import product

from msgspec.structs import replace

from opspec.cases.case import Case
from opspec.conformance.descriptions import Oracle, map_members, tensors_in
from opspec.conformance.formats.output import Inexpressible
from opspec.spec.call import Argument, Tensor

Range = tuple[float, float]


def range_of(tensor: Tensor) -> Range | None:
    """None where any contents will do."""
    if not tensor.data:
        return None
    numbers = [each.real for each in tensor.data]
    return min(numbers), max(numbers)


def require_ranges_suffice(oracle: Oracle, case: Case, exact: frozenset[str | None] = frozenset()) -> None:
    """Rules on order, repeats or sums need more than a range. `exact` names the tensors that are written in full."""
    for name, argument in case.args.items():
        if name in exact or not any(tensor.data for tensor in tensors_in(argument)):
            continue
        for first, rest in product((0, 1), repeat=2):
            drawn = map_members(argument, partial(_redrawn, first=first, rest=rest))
            if oracle.forbids(case.args | {name: drawn}, case.soc):
                raise Inexpressible("a rule needs exact contents, and the format has only ranges")


def _redrawn(member: Argument, first: int, rest: int) -> Argument:
    """With the first element at one end of the range, and all the others at one end."""
    if not isinstance(member, Tensor) or not member.data or not (ends := range_of(member)):
        return member
    return replace(member, data=(ends[first], *[ends[rest]] * (len(member.data) - 1)))
