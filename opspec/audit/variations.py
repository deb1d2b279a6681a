"""Changes to a call that may make a wrapper reject it, as claims for the search in `cases` to meet."""

from collections.abc import Iterator, Sequence
from math import isfinite, prod

from opspec.cases.space import Space
from opspec.expr.build import apply
from opspec.expr.nodes import Arg, Compare, Const, Dtype, Expr, Format, Index, Not
from opspec.expr.types import ELEMENT, Kind
from opspec.sources.language.run import Comparison
from opspec.spec.call import Argument, Arguments, Scalar, Tensor

_RANKS = (9, 0, 1, 2, 3, 4, 5, 8)
_INTEGERS = (-1, 0, 1, 2, 3, 100, -100)
_FLOATS = (-1.0, 0.0, 2.0)
_ANY_DTYPE = ("float32", "float16", "int32", "int64", "bool", "complex64")  # where the page lists none
_OTHER_DTYPES = 3
_MAX_ITEMS = 4
_LAST_COMPARISONS = 3
_SMALL = 9  # Values up to here are tried anyway.
_MAX_BOUND = 1 << 62


def variations(space: Space, args: Arguments) -> Iterator[Expr]:
    """The parameters take turns, so that a search that is cut short has tried each."""
    pending = [_of_param(space, name, argument) for name, argument in args.items()]
    while pending:
        turn = [(claims, next(claims, None)) for claims in pending]
        yield from (claim for _, claim in turn if claim is not None)
        pending = [claims for claims, claim in turn if claim is not None]


def _is(subject: Expr, value: Expr | float | str) -> Expr:
    return Compare("==", subject, Const(value) if isinstance(value, int | float | str) else value)


def _of_param(space: Space, name: str, argument: Argument) -> Iterator[Expr]:
    param, subject = space.params[name], Arg(name)
    if param.optional:
        yield apply("present", subject) if argument is None else Not(apply("present", subject))
    if isinstance(argument, tuple):
        lengths = {len(argument) + 1, max(len(argument) - 1, 0), 0}
        yield from (_is(apply("len", subject), length) for length in sorted(lengths, reverse=True))
        positions = range(len(argument))[-1 if param.kind is Kind.TENSOR_LIST else -_MAX_ITEMS :]
        for at in positions:
            yield from _of_value(space, name, ELEMENT[param.kind], Index(subject, Const(at)), argument[at])
    elif argument is not None:
        yield from _of_value(space, name, param.kind, subject, argument)


def _of_value(space: Space, name: str, kind: Kind, subject: Expr, value: Argument) -> Iterator[Expr]:
    dtypes = space.dtypes.get(name) or _ANY_DTYPE
    if isinstance(value, Tensor | Scalar):
        others = [dtype for dtype in dtypes if dtype != value.dtype]
        picked = others if dtypes is _ANY_DTYPE else others[:: max(len(others) // _OTHER_DTYPES, 1)]
        yield from (_is(apply("dtype", subject), Dtype(dtype)) for dtype in picked)
    if isinstance(value, Tensor):
        yield from _of_tensor(space, name, subject, value)
    elif kind is Kind.BOOL:
        yield Not(subject) if value else subject
    elif kind is Kind.INT:
        yield from (_is(subject, number) for number in _INTEGERS)
    elif kind in (Kind.FLOAT, Kind.SCALAR):
        yield from (_is(subject, number) for number in _FLOATS)
    elif kind is Kind.STRING:
        yield from (_is(subject, text) for text in ("other", *space.strings(name)))
    elif kind is Kind.DTYPE:
        yield from (_is(subject, Dtype(dtype)) for dtype in dtypes)


def _of_tensor(space: Space, name: str, subject: Expr, tensor: Tensor) -> Iterator[Expr]:
    shape = tensor.shape or ()
    dims = [(Index(apply("shape", subject), Const(at)), dim) for at, dim in enumerate(shape)]
    yield from (_is(dim, size + 1) for dim, size in dims)
    yield from (_is(apply("rank", subject), rank) for rank in dict.fromkeys((len(shape) + 1, *_RANKS)))
    yield from (_is(dim, size) for size in (0, 1) for dim, _ in dims)
    for layout in space.params[name].formats or ("FRACTAL_NZ", "NCHW"):
        yield _is(apply("format", subject), Format(layout))


def past_bounds(args: Arguments, comparisons: Sequence[Comparison]) -> Iterator[Expr]:
    """Where the wrapper compared a fact of the call with a large number or a string: the fact, on its other side."""
    facts = _by_value(args)
    for each in comparisons:
        for given, bound in ((each.left, each.right), (each.right, each.left)):
            if isinstance(bound, str) and isinstance(given, str):
                yield from (_is(subject, str(bound)) for subject in facts.get(str(given), ()))
            elif _is_bound(bound) and isinstance(given, int | float) and each.symbol[0] in "<>" and bound not in facts:
                beyond = (int(bound) if isinstance(bound, int) else float(bound)) + (1 if bound > given else -1)
                yield from (_is(subject, beyond) for subject in facts.get(given, ())[:_MAX_ITEMS])


def mending(args: Arguments, comparisons: Sequence[Comparison]) -> Iterator[Expr]:
    """For a rejected call: each fact that one of the last comparisons may have been about, as that wanted it."""
    facts = _by_value(args)
    for each in reversed(comparisons[-_LAST_COMPARISONS:]):
        for given, wanted in ((each.left, each.right), (each.right, each.left)):
            if isinstance(given, str) and isinstance(wanted, str):
                yield from (_is(subject, str(wanted)) for subject in facts.get(str(given), ()))
            elif _is_count(given) and _is_count(wanted) and given != wanted:
                yield from (_is(subject, int(wanted)) for subject in reversed(facts.get(int(given), ())))


def _is_count(value: object) -> bool:
    return isinstance(value, int) and not isinstance(value, bool) and abs(value) < _MAX_BOUND


def _by_value(args: Arguments) -> dict[object, list[Expr]]:
    facts: dict[object, list[Expr]] = {}
    for subject, value in (fact for name, argument in args.items() for fact in _facts(Arg(name), argument)):
        facts.setdefault(value, []).append(subject)
    return facts


def _is_bound(value: object) -> bool:
    return isinstance(value, int | float) and isfinite(value) and _SMALL < abs(value) < _MAX_BOUND


def _facts(subject: Expr, argument: Argument) -> Iterator[tuple[Expr, object]]:
    if isinstance(argument, Tensor):
        shape = argument.shape or ()
        yield from ((Index(apply("shape", subject), Const(at)), dim) for at, dim in enumerate(shape))
        yield apply("numel", subject), prod(shape)
        yield apply("rank", subject), len(shape)
    elif isinstance(argument, tuple):
        yield apply("len", subject), len(argument)
        for at, item in enumerate(argument[:_MAX_ITEMS]):
            yield from _facts(Index(subject, Const(at)), item)
    elif isinstance(argument, Scalar):
        yield subject, argument.value
    elif isinstance(argument, int | float | str) and not isinstance(argument, bool):
        yield subject, argument
