"""What follows for the lengths, items and products of lists, and for broadcasting."""

from opspec.expr.types import Kind
from opspec.logic.domains import NO, YES, Span, bounds, contains, meet, only, span
from opspec.logic.formulas import at_most, both, either, equal, has_position, holds, in_range, opposite, within
from opspec.logic.state import State
from opspec.logic.terms import Term, item, length, number, plus, times, witness

_MAX_RANK = 8  # Longer lists are not taken apart.


def _shortest(state: State, items: Term) -> int:
    least: int = bounds(state.domain(length(items)))[0]
    return least


def _has(state: State, items: Term, position: Term) -> bool:
    (low, high), size = bounds(state.domain(position)), _shortest(state, items)
    return bool(-size <= low and high < size)


def read_items(state: State, items: Term) -> list[Term]:
    """The items of a list that some fact names."""
    root = state.root(items)
    return [user for user in state.users(items) if user.op == "index" and state.root(user.args[0]) == root]


def _placed_items(state: State, items: Term) -> list[tuple[Term, int]]:
    """Those whose position is known, and inside the list."""
    placed = [(one, state.value(one.args[1])) for one in read_items(state, items) if _has(state, items, one.args[1])]
    return [(one, at) for one, at in placed if at is not None]


def narrow_item(state: State, term: Term) -> None:
    items, position = term.args
    if state.first_time("item", term):
        state.watch(term, length(items))
        state.agenda += [user for user in state.users(items) if user.op not in ("index", "len")]
    at, size = state.value(position), state.value(length(items))
    if at is not None and size is not None and -size <= at < 0:
        state.unite(term, item(items, at + size))


def narrow_list(state: State, term: Term) -> None:
    if state.first_time("list", term):
        state.narrow(length(term), only(len(term.args)))
        for at, one in enumerate(term.args):
            state.unite(item(term, at), one)


def narrow_join(state: State, term: Term) -> None:
    head, tail = term.args
    if state.first_time("join", term):
        state.watch(term, length(head), length(tail), length(term))
        state.unite(length(term), plus(length(head), length(tail)))
    for one, at in _placed_items(state, term):
        near, far = (head, tail) if at >= 0 else (tail, head)
        if _has(state, near, number(at)):
            state.unite(one, item(near, at))
        elif (size := state.value(length(near))) is not None:
            state.unite(one, item(far, at - size if at >= 0 else at + size))
    for part in term.args:
        for one, at in _placed_items(state, part):
            if (at >= 0) == (part is head):
                state.unite(one, item(term, at))
            elif (size := state.value(length(head if at >= 0 else tail))) is not None:
                state.unite(one, item(term, at + size if at >= 0 else at - size))


def narrow_slice(state: State, term: Term) -> None:
    (whole,), (start, stop) = term.args, term.data
    if state.first_time("slice", term):
        state.watch(term, length(whole), length(term))
    sizes = state.domain(length(whole))
    if isinstance(sizes, frozenset) and max(sizes) < 1 << 62:
        kept = {size: len(range(size)[start:stop]) for size in sizes}
        state.narrow(length(term), frozenset(kept.values()))
        state.narrow(length(whole), frozenset(s for s in sizes if contains(state.domain(length(term)), kept[s])))
    elif state.first_time("slice length", term):
        size = length(whole)
        ends = plus(size if stop is None else _clamped(stop, size), _clamped(start or 0, size), -1)
        state.unite(length(term), Term("max", Kind.INT, (ends, number(0))))
    size = state.value(length(whole))
    # Where the slice starts, counted from the front, and where it stops, counted from the back.
    front = start or 0 if (start or 0) >= 0 else None if size is None else max(size + start, 0)
    back = stop or 0 if stop is None or stop < 0 else None if size is None else min(stop - size, 0)
    for one, at in _placed_items(state, term):
        if (shift := front if at >= 0 else back) is not None:
            state.unite(one, item(whole, at + shift))
    for one, at in _placed_items(state, whole):
        shift = front if at >= 0 else back
        if shift is not None and (at - shift >= 0) == (at >= 0) and _has(state, term, number(at - shift)):
            state.unite(one, item(term, at - shift))


def _clamped(end: int, size: Term) -> Term:
    if end < 0:
        return Term("max", Kind.INT, (plus(size, number(end)), number(0)))
    return Term("min", Kind.INT, (number(end), size)) if end else number(0)


def narrow_product(state: State, term: Term) -> None:
    (items,) = term.args
    state.watch(term, length(items))
    size, known = state.value(length(items)), state.domain(term)
    read = [one for one in read_items(state, items) if _has(state, items, one.args[1])]
    state.watch(term, *read)
    # Most rules only ask whether a tensor is empty, which needs no product of dims.
    asks_more = meet(known, Span(1)) != Span(1) or len(state.users(term)) > 1
    if size is not None and size <= _MAX_RANK and (asks_more or read) and state.first_time("product", term):
        state.unite(term, times(item(items, at) for at in range(size)))
    if known == only(0) and state.first_time("empty", term):
        at = witness(f"#{term!r}")
        state.lemmas.append(both(in_range(at, length(items)), within(item(items, at), only(0))))
    for one in read_items(state, items):
        if items.op == "shape" and one.args[1].op != "const" and state.first_time("factor", term, one):
            missing = opposite(has_position(items, one.args[1]))
            state.lemmas.append(either(missing, within(term, only(0)), within(one, Span(1))))
    for one in read:
        if state.value(one) == 0:
            state.narrow(term, only(0))
        elif items.op == "shape" and not contains(known, 0):
            state.narrow(one, span(1, bounds(known)[1]))


def narrow_broadcast(state: State, term: Term) -> None:
    """Where the shapes do not broadcast, the stand-in is a list as long as the longest."""
    if len({state.root(shape) for shape in term.args}) == 1:
        state.unite(term, term.args[0])
    sizes = [length(shape) for shape in term.args]
    state.watch(term, length(term), *sizes)
    ends = [bounds(state.domain(size)) for size in sizes]
    state.narrow(length(term), span(max(low for low, _ in ends), max(high for _, high in ends)))
    for size in sizes:
        state.narrow(size, span(0, bounds(state.domain(length(term)))[1]))


def narrow_broadcasting(state: State, term: Term) -> None:
    """`broadcastable` of two shapes, and `broadcasts_to`."""
    source, target = term.args
    if state.root(source) == state.root(target):
        state.narrow(term, YES)
    if state.domain(term) != YES:
        return
    one_way = term.op == "broadcasts_to"
    if state.first_time("broadcasts", term):
        state.watch(term, length(source), length(target))
        if one_way:
            state.lemmas += [
                at_most(length(source), length(target)),
                holds(Term("broadcastable", Kind.BOOL, term.args)),
            ]
    ours, theirs = (_from_the_back(state, shape) for shape in term.args)
    for at, one in ours.items():
        if at in theirs and state.first_time("facing", term, at):
            stretched = [within(dim, only(1)) for dim in ((one,) if one_way else (one, theirs[at]))]
            state.lemmas.append(either(equal(one, theirs[at]), *stretched))


def _from_the_back(state: State, items: Term) -> dict[int, Term]:
    size = state.value(length(items))
    return {at if at < 0 else at - size: one for one, at in _placed_items(state, items) if at < 0 or size is not None}


def narrow_same(state: State, term: Term) -> None:
    """Two values that differ."""
    left, right = term.args
    if state.identity(left) == state.identity(right):
        state.narrow(term, YES)
    for one, other in ((left, right), (right, left)):
        if (value := state.value(one)) is not None and state.domain(term) == NO:
            state.narrow(other, Span(holes=frozenset({value})))
