"""Whether a fault that the suite missed changes any verdict at all.

That cannot be decided in general, so two searches look for a call that tells the checks apart: the generator's own,
aimed at the changed rule, and a blind random walk that shares no code with it.
"""

from collections.abc import Sequence
from math import prod
from random import Random

from msgspec.structs import replace

from opspec.cases.examples import distinguishing_call
from opspec.catalog.dtypes import DTYPES
from opspec.catalog.formats import FORMATS
from opspec.expr.nodes import arguments
from opspec.spec.call import Argument, Arguments, Scalar, Tensor
from opspec.spec.model import Rule
from opspec.validate.checker import Checker, status_of

_WALKS = 1500
_NUMBERS = (-2, -1, 0, 1, 2, 3, 4, 7, 8, 9, 16, 32, 64)


def differ(right: Checker, wrong: Checker, args: Arguments) -> bool:
    """What a conformance test can see of a call is its status, not which rule fired."""
    first, second = (status_of([rule.code for rule in checker.broken(args)]) for checker in (right, wrong))
    return first != second


def changes_behaviour(right: Checker, wrong: Checker, rule: Rule, calls: Sequence[Arguments], random: Random) -> bool:
    if distinguishing_call(right.spec, wrong.spec, right.soc) or distinguishing_call(wrong.spec, right.spec, right.soc):
        return True
    names = arguments(rule.tree)
    return any(differ(right, wrong, _nearby(random.choice(calls), names, random)) for _ in range(_WALKS))


def _nearby(args: Arguments, names: Sequence[str], random: Random) -> Arguments:
    """A call with a few random changes, the first to an argument that the rule names."""
    changed = dict(args)
    for name in [random.choice(names or list(args)), *random.choices(list(args), k=random.randrange(3))]:
        old, new = changed[name], _perturbed(changed[name], random)
        together = random.random() < 0.5
        changed |= {other: new for other in args if other == name or (together and _same_tensor(changed[other], old))}
    return changed


def _same_tensor(first: Argument, second: Argument) -> bool:
    return isinstance(first, Tensor) and first == second


def _perturbed(argument: Argument, random: Random) -> Argument:
    match argument:
        case Tensor():
            return _perturbed_tensor(argument, random)
        case Scalar(value, dtype):
            return random.choice([Scalar(value, random.choice(list(DTYPES))), Scalar(random.choice(_NUMBERS), dtype)])
        case bool():
            return not argument
        case int() | float():
            return type(argument)(random.choice([argument - 1, argument + 1, random.choice(_NUMBERS)]))
        case (*items, last):
            return random.choice([(*items, _perturbed(last, random)), tuple(items), (*items, last, last)])
    return argument


def _perturbed_tensor(tensor: Tensor, random: Random) -> Tensor:
    aspect = random.choice(["dtype", "format", "rank", "dim", "data"])
    if aspect == "dtype":
        return replace(tensor, dtype=random.choice(list(DTYPES)))
    if aspect == "format":
        return replace(tensor, format=random.choice(list(FORMATS)))
    if aspect == "data":
        return replace(tensor, data=tensor.data and (*tensor.data[:-1], random.choice(_NUMBERS)))
    dims = list(tensor.shape or ())
    if aspect == "dim" and dims:
        dims[random.randrange(len(dims))] = abs(random.choice(_NUMBERS))
    else:
        dims = ([1] * 9 + dims)[9 + len(dims) - random.randrange(10) :]
    return replace(
        tensor, shape=tuple(dims), strides=None, data=tensor.data if prod(dims) == len(tensor.data or ()) else None
    )
