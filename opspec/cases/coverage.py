"""What the valid cases of a spec should cover besides the boundaries of its rules: the options of each parameter."""

from collections.abc import Iterator
from itertools import combinations

from opspec.cases.boundaries import Situation
from opspec.cases.space import Space
from opspec.expr.build import apply
from opspec.expr.nodes import Arg, Compare, Const, Dtype, Expr, Format, Not, Over, Var
from opspec.expr.types import TENSORS, Kind
from opspec.spec.model import Param

_RANKS = (0, 1, 8)  # The ends of CANN's usual range. A page's own bounds are covered as any others are.
_TYPED = TENSORS | {Kind.SCALAR, Kind.SCALAR_LIST}


def options(space: Space) -> list[list[Expr]]:
    """For each aspect of each parameter, such as its dtype, the claims that pick one option."""
    return [aspect for param in space.params.values() for aspect in _aspects(space, param) if aspect]


def layouts(space: Space) -> list[Expr]:
    """The claims that pick a format of the first tensor, which the others tend to follow."""
    tensors = [param for param in space.params.values() if param.kind in TENSORS][:1]
    return [_each(space, param, "format", Format(name)) for param in tensors for name in param.formats]


def pairs(aspects: list[list[Expr]]) -> Iterator[Situation]:
    for first, second in combinations(aspects, 2):
        yield from (Situation((one, other)) for one in first for other in second)


def _aspects(space: Space, param: Param) -> Iterator[list[Expr]]:
    argument = Arg(param.name)
    dtypes = space.dtypes.get(param.name, ())
    if param.kind in _TYPED:
        yield [_each(space, param, "dtype", Dtype(name)) for name in dtypes]
    elif param.kind is Kind.DTYPE:
        yield [Compare("==", argument, Dtype(name)) for name in dtypes]
    elif param.kind is Kind.BOOL:
        yield [argument, Not(argument)]
    if param.optional and param.name not in space.by_value:
        yield [apply("present", argument), Not(apply("present", argument))]
    if param.kind not in TENSORS:
        return
    yield [_each(space, param, "format", Format(name)) for name in param.formats]
    yield [_each(space, param, "rank", Const(rank)) for rank in _RANKS]
    if param.role != "output":
        yield [_each(space, param, "numel", Const(0))]
    if space.spec.layer == "aclnn":  # Graph mode has no strides.
        yield [_each(space, param, "contiguous", Const(False))]
    if param.kind is Kind.TENSOR_LIST:
        yield [Compare("==", apply("len", argument), Const(1))]


def _each(space: Space, param: Param, function: str, value: Expr) -> Expr:
    """The claim about a tensor or scalar, or about each one in a list."""
    if param.kind in (Kind.TENSOR, Kind.SCALAR):
        return Compare("==", apply(function, Arg(param.name)), value)
    item = "each"
    while item in space.kinds:
        item += "_"
    return Over("all", item, Arg(param.name), Compare("==", apply(function, Var(item)), value))
