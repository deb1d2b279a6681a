"""`<algorithm>`, `<numeric>`, `<utility>` and `<memory>`."""

from collections.abc import Callable, Iterable
from functools import cmp_to_key, reduce

from opspec.sources.language.arrays import ArrayType
from opspec.sources.language.calls import ALL, references_of
from opspec.sources.language.library import Native, Template
from opspec.sources.language.operators import assign, between, equal, less, operate
from opspec.sources.language.types import AUTO, HandleType, PointerType, Type, type_of
from opspec.sources.language.unseen import forget_through
from opspec.sources.language.values import (
    Object,
    Pointer,
    Reference,
    Unknown,
    Value,
    bounded,
    clone,
    first_unknown,
    plain,
)

Callback = Callable[..., Value]


def _callback(function: Value, default: Callback | None = None) -> Callback:
    if function is None and default:
        return default
    return lambda *arguments: plain(function.invoke(list(arguments)))


def _write(start: Value, values: Iterable[Value]) -> Value:
    for value in list(values):
        if isinstance(start, Pointer):
            assign(start, value)
            start = start.moved(1)
        else:
            start.push_back(value)  # `back_inserter` gives the container itself
    return start


def _changing(function: Callback) -> Native:
    """A function that writes through iterators."""

    def run(*arguments: Value) -> Value:
        if (unknown := first_unknown(arguments)) is None:
            return function(*arguments)
        for argument in arguments:
            forget_through(argument, unknown)
            if hasattr(argument, "push_back"):
                argument.overwrite(unknown)
        return unknown

    return Native(run, tolerant=True)


def _find(first: Value, last: Value, test: Callback) -> Value:
    return next((first.moved(index) for index, item in enumerate(between(first, last)) if test(item)), last)


def _find_value(first: Value, last: Value, value: Value) -> Value:
    unknown = first_unknown((first, last))
    return _find(first, last, lambda item: equal(item, value)) if unknown is None else unknown


def _sort(first: Value, last: Value, order: Value = None) -> None:
    before = _callback(order, less)
    _write(first, sorted(map(clone, between(first, last)), key=cmp_to_key(lambda a, b: -1 if before(a, b) else 0)))


def _unique(first: Value, last: Value) -> Value:
    items = between(first, last)
    return _write(first, [clone(item) for at, item in enumerate(items) if not at or not equal(items[at - 1], item)])


def _extreme(largest: bool, order: Value = None) -> Callable[[list[Value]], int]:
    before = _callback(order, less)

    def position(items: list[Value]) -> int:
        best = 0
        for index, item in enumerate(items[1:], 1):
            best = index if (before(items[best], item) if largest else before(item, items[best])) else best
        return best

    return position


def _min_or_max(largest: bool) -> Native:
    def pick(given: list[Value], first: Value, *rest: Value) -> Value:
        items, order = (first, rest) if isinstance(first, list) else ([first, rest[0]], rest[1:])
        items = [(given[0] if given else AUTO).convert(item) for item in items]
        unknown = first_unknown(items)
        return items[_extreme(largest, *order)(items)] if unknown is None else unknown

    return Native(pick, templated=True)


def _accumulate(first: Value, last: Value, total: Value, join: Value = None) -> Value:
    combine, kind = _callback(join, lambda left, right: operate("+", left, right)), type_of(total)
    return reduce(lambda so_far, item: kind.convert(combine(so_far, item)), between(first, last), total)


def _transform(first: Value, last: Value, *rest: Value) -> Value:
    *second, out, function = rest
    items = between(first, last)
    return _write(out, map(_callback(function), items, *(start.take(len(items)) for start in second)))


def _for_each(first: Value, last: Value, action: Value) -> Value:
    for index in range(len(between(first, last))):
        place = first.moved(index)
        action.invoke([Reference(place.store, place.key) if 0 in action.references else place.get()])
    return action


def _equal(first: Value, last: Value, other: Value, end: Value = None) -> Value:
    items = between(first, last)
    others = other.take(len(items)) if end is None else between(other, end)
    return len(items) == len(others) and all(map(equal, items, others))


def _swap(left: Reference, right: Reference) -> None:
    first, second = clone(left.get()), clone(right.get())
    assign(left, second)
    assign(right, first)


def _make_pointer(given: list[Value], *arguments: Value) -> Value:
    if isinstance(given[0], ArrayType):
        return Pointer(ArrayType(given[0].element, bounded(plain(arguments[0]))).of([]).items)
    wanted = references_of(given[0])
    return Pointer([given[0].construct([each if at in wanted else plain(each) for at, each in enumerate(arguments)])])


def _operator_object(symbol: str) -> Template:
    def make(given: list[Value]) -> Type:
        take = (given[0] if given else AUTO).convert
        return HandleType(symbol, lambda: Native(lambda left, right: operate(symbol, take(left), take(right))))

    return make


class _FunctionType(PointerType):
    """`std::function`, which holds whatever can be called."""

    def convert(self, value: Value) -> Value:
        return clone(value)

    bind = convert

    def default(self) -> Value:
        return None


class _SmartPointerType(PointerType):
    def default(self) -> Value:
        return None

    def construct(self, arguments: list[Value]) -> Value:
        return super().construct(arguments[:1])


class _Atomic(Object):
    def __init__(self, value: Value) -> None:
        self.place = Pointer([value])

    def __bool__(self) -> bool:
        return bool(self.load())

    def load(self, *_: Value) -> Value:
        return self.place.get()

    def exchange(self, value: Value, *_: Value) -> Value:
        old = self.load()
        assign(self.place, value)
        return old

    store = exchange


def _copy_memory(target: Value, *rest: Value) -> Value:
    why = Unknown("memory is copied as bytes")
    forget_through(PointerType(AUTO).convert(target), why)
    return 0


_SAME = Native(lambda value: value, tolerant=True)
TEMPLATES: dict[str, Template] = {
    **dict.fromkeys(("unique_ptr", "shared_ptr"), lambda given: _SmartPointerType(given[0] if given else AUTO)),
    "function": lambda _: _FunctionType(AUTO),
    "atomic": lambda given: HandleType("_Atomic", lambda first=0: _Atomic(given[0].convert(first))),
    **dict.fromkeys(("lock_guard", "unique_lock", "scoped_lock"), lambda _: AUTO),
    **{
        name: _operator_object(symbol)
        for name, symbol in {"multiplies": "*", "plus": "+", "less": "<", "greater": ">"}.items()
    },
}
NAMES: dict[str, Value] = {
    **dict.fromkeys(("forward", "ref"), Native(lambda place: place, (0,), tolerant=True)),
    **dict.fromkeys(("move", "make_move_iterator", "back_inserter", "cref"), _SAME),
    **dict.fromkeys(("make_unique", "make_shared"), Native(_make_pointer, ALL, tolerant=True, templated=True)),
    **dict.fromkeys(("memcpy", "memcpy_s", "memset", "memset_s"), Native(_copy_memory, tolerant=True)),
    "call_once": Native(lambda _, action, *rest: action.invoke(list(rest)), tolerant=True),
    "swap": Native(_swap, (0, 1), tolerant=True),
    "min": _min_or_max(False),
    "max": _min_or_max(True),
    "clamp": Native(lambda value, low, high: low if less(value, low) else high if less(high, value) else value),
    "min_element": Native(lambda first, last, *by: first.moved(_extreme(False, *by)(between(first, last)))),
    "max_element": Native(lambda first, last, *by: first.moved(_extreme(True, *by)(between(first, last)))),
    "find": Native(_find_value, tolerant=True),
    "find_if": Native(lambda first, last, test: _find(first, last, _callback(test))),
    "count": Native(lambda first, last, value: sum(bool(equal(item, value)) for item in between(first, last))),
    "count_if": Native(lambda first, last, test: sum(map(bool, map(_callback(test), between(first, last))))),
    "any_of": Native(lambda first, last, test: any(map(_callback(test), between(first, last)))),
    "all_of": Native(lambda first, last, test: all(map(_callback(test), between(first, last)))),
    "none_of": Native(lambda first, last, test: not any(map(_callback(test), between(first, last)))),
    "equal": Native(_equal),
    "accumulate": Native(_accumulate),
    "distance": Native(lambda first, last: operate("-", last, first)),
    "next": Native(lambda start, count=1: start.moved(count)),
    "prev": Native(lambda start, count=1: start.moved(-count)),
    "for_each": _changing(_for_each),
    **dict.fromkeys(("sort", "stable_sort"), _changing(_sort)),
    "reverse": _changing(lambda first, last: _write(first, map(clone, between(first, last)[::-1]))),
    "unique": _changing(_unique),
    "copy": _changing(lambda first, last, out: _write(out, between(first, last))),
    "copy_n": _changing(lambda first, count, out: _write(out, first.take(count))),
    "fill": _changing(lambda first, last, value: _write(first, [value] * len(between(first, last)))),
    "fill_n": _changing(lambda first, count, value: _write(first, [value] * bounded(count))),
    "iota": _changing(lambda first, last, start: _write(first, range(start, start + len(between(first, last))))),
    "transform": _changing(_transform),
}
