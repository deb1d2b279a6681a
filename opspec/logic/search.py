"""Looks for a contradiction among formulas: narrow what can be narrowed, then try each case."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from opspec.expr.types import Kind
from opspec.logic import arithmetic, lists
from opspec.logic.domains import NO, bounds, meet, only
from opspec.logic.formulas import AllOf, AnyOf, Each, Formula, In, Same, at_most
from opspec.logic.inequalities import sums_conflict
from opspec.logic.outcomes import instance
from opspec.logic.state import Refuted, State
from opspec.logic.terms import Term, number

_MAX_STEPS = 30_000  # Cases multiply, and a page is not trusted to keep them few.
_MAX_VISITS = 24  # `a < b < a` would raise both lower bounds for ever.
_MAX_POSITIONS = 8

_NARROWERS: dict[str, Callable[[State, Term], None]] = {
    **dict.fromkeys(arithmetic.FUNCTIONS, arithmetic.narrow_function),
    "sum": arithmetic.narrow_sum,
    "index": lists.narrow_item,
    "list": lists.narrow_list,
    "join": lists.narrow_join,
    "slice": lists.narrow_slice,
    "product": lists.narrow_product,
    "broadcast": lists.narrow_broadcast,
    "broadcastable": lists.narrow_broadcasting,
    "broadcasts_to": lists.narrow_broadcasting,
    "same": lists.narrow_same,
}
_SYMMETRIC = frozenset({"*", "min", "max", "broadcastable", "broadcast", "same"})

Choice = tuple[AnyOf, tuple[Formula, ...]]  # with the alternatives that are still open
Branch = tuple[State, list[Choice], Formula, object]  # what to assume next, and the choice that it comes from


class OutOfSteps(Exception):
    """The search gave up, and has shown nothing."""


def refuted(formulas: Iterable[Formula]) -> bool:
    try:
        return next(Search().open_cases(AllOf(tuple(formulas))), None) is None
    except OutOfSteps:
        return False


class Search:
    def __init__(self) -> None:
        self._steps = 0
        self._failures: Counter[object] = Counter()  # Choices that have failed are tried first from then on.

    def open_cases(self, formula: Formula, value_by_value: bool = True) -> Iterator[State]:
        """Cases in which no contradiction was found. Together they cover every way in which the formula can hold."""
        stack: list[Branch] = [(State(), [], formula, None)]
        while stack:
            parent, choices, assumed, source = stack.pop()
            state = parent.copy()
            try:
                choices = self._settle(state, list(choices), assumed)
            except Refuted:
                self._failures[source] += 1
                continue
            if choices:
                at = min(range(len(choices)), key=lambda i: (-self._failures[choices[i][0]], len(choices[i][1])))
                choice, alternatives = choices.pop(at)
                stack += [(state, choices, alternative, choice) for alternative in reversed(alternatives)]
            elif sums_conflict(state):
                self._spend(100)
            elif unequal := _unequal_sums(state):
                stack += [(state, [], at_most(a, b, 1), unequal) for a, b in (unequal.args, unequal.args[::-1])]
            elif value_by_value and (term := self._worth_trying(state)):
                values = sorted(state.domain(term))  # type: ignore[arg-type]
                stack += [(state, [], In(term, only(value)), term) for value in values]
            else:
                yield state

    def narrowed(self, formula: Formula) -> State:
        """What follows without trying cases. Raises `Refuted`."""
        self._settle(state := State(), [], formula)
        return state

    def _spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > _MAX_STEPS:
            raise OutOfSteps

    def _settle(self, state: State, choices: list[Choice], assumed: Formula) -> list[Choice]:
        state.lemmas.append(assumed)
        while True:
            while state.lemmas:
                self._assume(state, choices, state.lemmas.pop())
            self._narrow(state)
            if not state.lemmas:
                choices = self._weed(state, choices)
            if not state.lemmas:
                _open_loops(state)
            if not state.lemmas:
                return choices

    def _assume(self, state: State, choices: list[Choice], formula: Formula) -> None:
        self._spend()
        if isinstance(formula, In):
            state.narrow(formula.term, formula.domain)
        elif isinstance(formula, AllOf):
            state.lemmas += formula.parts
        elif isinstance(formula, AnyOf):
            if state.first_time(formula):
                choices.append((formula, formula.parts))
        elif isinstance(formula, Each):
            state.add(formula.size)
            state.loops += (formula,)
        elif formula.holds:
            state.unite(formula.left, formula.right)
        else:
            state.narrow(Term("same", Kind.BOOL, (formula.left, formula.right)), NO)

    def _narrow(self, state: State) -> None:
        visits: dict[Term, int] = {}
        while state.agenda:
            batch = dict.fromkeys(state.agenda)
            state.agenda.clear()
            self._spend(len(batch))
            for term in batch:
                visits[term] = count = visits.get(term, 0) + 1
                if count > _MAX_VISITS:
                    continue
                operands = tuple(map(state.identity, term.args))
                state.unite_alike(
                    term, (term.op, term.data, frozenset(operands) if term.op in _SYMMETRIC else operands)
                )
                if narrower := _NARROWERS.get(term.op):
                    narrower(state, term)

    def _weed(self, state: State, choices: list[Choice]) -> list[Choice]:
        """The choices that are still open. One with a single alternative left becomes a lemma."""
        still_open = []
        for choice, alternatives in choices:
            left = []
            for alternative in alternatives:
                truth = self._truth(state, alternative)
                if truth:
                    break
                if truth is None:
                    left.append(alternative)
            else:
                if not left:
                    self._failures[choice] += 1
                    raise Refuted
                if len(left) == 1:
                    state.lemmas += left
                else:
                    still_open.append((choice, tuple(left)))
        return still_open

    def _truth(self, state: State, formula: Formula) -> bool | None:
        """Whether the formula is plainly true or plainly false by now."""
        if isinstance(formula, In):
            known = state.domain(formula.term)
            left = meet(known, formula.domain)
            return False if not left else left == known or None
        if isinstance(formula, Same):
            if state.identity(formula.left) == state.identity(formula.right):
                return formula.holds
            return None if meet(state.domain(formula.left), state.domain(formula.right)) else not formula.holds
        if isinstance(formula, Each):
            return formula in state.loops or None
        self._spend()
        decisive = isinstance(formula, AnyOf)
        result: bool | None = not decisive
        for part in formula.parts:
            truth = self._truth(state, part)
            if truth is decisive:
                return decisive
            if truth is None:
                result = None
        return result

    def _worth_trying(self, state: State) -> Term | None:
        """A term with few values left, on which other terms depend."""
        found = {}
        for user in state.terms("index", "product", "sum", "same", *arithmetic.FUNCTIONS):
            parts = user.args
            if user.op in ("index", "product"):
                parts = (Term("len", Kind.INT, parts[:1]), *parts[1:])
            for part in parts:
                if isinstance(domain := state.domain(part), frozenset) and len(domain) > 1:
                    found[part] = (-self._failures[part], len(domain))
        return min(found, key=found.__getitem__, default=None)


def _unequal_sums(state: State) -> Term | None:
    """Two numbers that differ and occur in sums, which can use `a < b` or `a > b` but not `a != b`."""
    summed = {state.root(part) for term in state.terms("sum") for part in (term, *term.args)}
    for term in state.terms("same") if summed else ():
        if (
            state.domain(term) == NO
            and summed.issuperset(map(state.root, term.args))
            and state.first_time("ordered", term)
        ):
            return term
    return None


def _open_loops(state: State) -> None:
    """Apply each loop to its first positions, and to every position that another fact names."""
    for loop in state.loops:
        low, high = bounds(state.domain(loop.size))
        count = low if low == high or loop.items is None else min(low, 1)
        positions = [number(at) for at in range(max(0, min(count, _MAX_POSITIONS)))]
        if loop.items is None:
            positions += state.terms("witness")
        else:
            named = (one.args[1] for one in lists.read_items(state, loop.items))
            positions += [at for at in named if at.op in ("const", "witness")]
        state.lemmas += [instance(loop, at) for at in positions if state.first_time(loop, at)]
