"""The search for calls on which a page and its wrapper differ.

It starts from generated cases and from the tree's own calls. A call that the page allows, and that makes the wrapper
compare something new, is varied in turn. Effort is counted in steps, never in time, so results are repeatable.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from random import Random

from opspec.audit.bench import Bench, Trial
from opspec.audit.finding import Witness
from opspec.audit.values import has_empty, size_of
from opspec.audit.variations import mending, past_bounds, variations
from opspec.cases.claims import make
from opspec.cases.draft import Draft, Stuck
from opspec.cases.finder import Finder
from opspec.cases.problem import State
from opspec.cases.rejected import rejected_calls
from opspec.cases.search import Effort, Goal, solve
from opspec.cases.valid import valid_calls
from opspec.expr.nodes import Dtype, Expr, Format
from opspec.sources.cann.enums import DATA_TYPE, DTYPE_NAMES, FORMAT, FORMAT_NAMES
from opspec.sources.language.values import Site
from opspec.spec.call import Arguments

# In the units of `Bench.effort`.
_BUDGET = 1000  # for an API; past it, each further product gets only a few calls
_CASES_BUDGET = 400  # for the valid cases of one product, and again for its rejected ones
_FIRST_BUDGET = 250  # for variations on the first product
_LATER_BUDGET = 60  # on each other one that differs from it
_CLIMBING_BUDGET = 250
# In the units of `Problem.work`, for the first product.
_VALID_WORK = 60_000
_REJECTED_WORK = 150_000
_VARYING_WORK = 60_000
_LATER_SHARE = 3  # Each other product gets a third.
_MAX_UNDECIDED = 12  # in a row; each can take very many steps
_REPAIR = Effort(rounds=1, plain_rounds=1, patience=2)
_FEW_COMPARISONS = 4
_ONE_OF_EACH_KIND: tuple[Expr, ...] = (
    *map(Dtype, ("float64", "int32", "bool", "complex64")),
    Format("NCHW"),
    Format("FRACTAL_NZ"),
)

_Mark = tuple[Site, str, bool]


def search(bench: Bench, samples: Sequence[Witness]) -> None:
    """Leaves its trials on the bench."""
    spec = bench.spec
    calls = [(each.soc, args) for each in samples if each.soc in spec.targets and (args := bench.read(each))]
    starts = sorted((args for _, args in calls), key=size_of)
    finders: dict[object, Finder] = {}
    ways: set[object] = set()
    coverage = _Coverage()
    for soc in spec.targets:
        rules = tuple(rule.id for rule in spec.rules_for(soc))
        finder = finders.get(rules) or finders.setdefault(rules, Finder(spec, soc))
        finder.problem.max_work = finder.problem.work + _VALID_WORK
        if finder.conflicts:  # The tree may have a call that obeys the page, where the search for one has failed.
            states = (finder.problem.state(args) for args in starts)
            finder.basic = next((state for state in states if not finder.problem.rules(state)), finder.basic)
        if finder.conflicts:
            continue
        start, one = _start(bench, soc, finder, starts), _Search(bench, soc, finder, coverage)
        # Products that have the same rules, and take much the same way through the wrapper, need one full search.
        if (rules, _route(start)) not in ways and bench.effort < _BUDGET:
            start = one.run(start, _LATER_BUDGET if ways else _FIRST_BUDGET)
            coverage.has_searched = True
        else:
            one.repeat(with_valid_cases=(rules, _marks(start)) not in ways)
        ways |= {(rules, _route(start)), (rules, _marks(start))}
        if start.agreed:
            starts.insert(0, start.args)
    for soc, args in calls:
        bench.put(soc, args)


def _start(bench: Bench, soc: str | None, finder: Finder, samples: list[Arguments]) -> Trial:
    """A call that both sides take, if there is one. Any other would hide the checks behind the one that it fails."""
    basic = bench.put(soc, finder.basic.args)
    allowed = (args for args in samples if not bench.checker(soc).broken(args))
    return next((trial for trial in chain([basic], (bench.put(soc, args) for args in allowed)) if trial.agreed), basic)


def _marks(trial: Trial) -> frozenset[_Mark]:
    """Each comparison with its result."""
    return frozenset([(each.site, each.text, each.result is True) for each in trial.outcome.comparisons])


def _route(trial: Trial) -> frozenset[object]:
    """The statements that compare something, with the lists that they look in."""
    comparisons = trial.outcome.comparisons
    return frozenset((each.site, tuple(map(repr, each.right)) if each.symbol == "in" else None) for each in comparisons)


def _suspects(trials: list[Trial], soc: str | None) -> set[Expr]:
    """The dtypes and formats that the wrapper names. A few can stand for all the others."""
    comparisons = (each for trial in trials if trial.soc == soc for each in trial.outcome.comparisons)
    operands = (each.right if each.symbol == "in" else (each.left, each.right) for each in comparisons)
    values = {(type(value), value) for row in operands for value in row if type(value) in (DATA_TYPE.cls, FORMAT.cls)}
    dtypes = [Dtype(DTYPE_NAMES[value]) for cls, value in values if cls is DATA_TYPE.cls and value in DTYPE_NAMES]
    formats = [Format(FORMAT_NAMES[value]) for cls, value in values if cls is FORMAT.cls and value in FORMAT_NAMES]
    return {*dtypes, *formats, *_ONE_OF_EACH_KIND}


class _Coverage:
    """What the searches on all products have seen."""

    def __init__(self) -> None:
        self.has_searched = False
        self.marks: set[_Mark] = set()
        self.calls: list[Arguments] = []  # each was the first to show some mark
        self.valid_cases: dict[Finder, list[Arguments]] = {}


def _named_in(comparisons: list[str], args: Arguments) -> Arguments:
    """The arguments that some comparisons seem to be about; all, if they name none."""
    text = " ".join(comparisons).lower()
    return {name: argument for name, argument in args.items() if name.lower() in text} or args


def _depth(trial: Trial) -> tuple[int, int]:
    comparisons = trial.outcome.comparisons
    return len({each.site for each in comparisons}), len(comparisons)


class _Search:
    def __init__(self, bench: Bench, soc: str | None, finder: Finder, coverage: _Coverage) -> None:
        self._bench, self._soc, self._finder, self._coverage = bench, soc, finder, coverage
        self._seeds: list[tuple[list[str], Trial]] = []  # with the comparisons that were new
        self._random = Random(bench.spec.name)
        self._undecided = 0

    def run(self, start: Trial, budget: int) -> Trial:
        """Gives the call that the others were made from."""
        finder = self._finder
        self._note(start)
        if not start.agreed:
            self._allow(_VARYING_WORK)
            start = self._climb(start) or start
        if start.agreed and start.args != self._bench.put(self._soc, finder.basic.args).args:
            finder.basic = finder.problem.state(start.args)
        self._allow(_VALID_WORK)
        valid = self._coverage.valid_cases[finder] = [found.args for found in valid_calls(finder)]
        self._put_all(valid, _CASES_BUDGET)
        self._allow(_REJECTED_WORK)
        rejected = rejected_calls(finder, exhaustive=False, suspects=_suspects(self._bench.trials, self._soc))
        self._put_all((found.args for found in rejected), _CASES_BUDGET)
        self._allow(_VARYING_WORK)
        self._vary(budget)
        return start

    def _allow(self, work: int) -> None:
        """On a page with hundreds of rules, making a call costs far more than putting it to the wrapper."""
        problem = self._finder.problem
        problem.max_work = problem.work + work // (_LATER_SHARE if self._coverage.has_searched else 1)

    def repeat(self, *, with_valid_cases: bool) -> None:
        """Puts the calls that told most on other products."""
        coverage = self._coverage
        valid = coverage.valid_cases.get(self._finder, []) if with_valid_cases else []
        self._put_all(coverage.calls + valid, _LATER_BUDGET * (2 if self._bench.effort < _BUDGET else 1))

    def _climb(self, start: Trial) -> Trial | None:
        """Towards a call that both sides take: what gets furthest through the wrapper is changed next."""
        bench, tried = self._bench, set()
        limit, reached = bench.effort + _CLIMBING_BUDGET, [start]
        while reached and bench.effort < limit:
            seed = reached.pop(max(range(len(reached)), key=lambda at: (_depth(reached[at]), -at)))
            state = self._finder.problem.state(seed.args)
            claims = chain(mending(seed.args, seed.outcome.comparisons), variations(self._finder.space, seed.args))
            for args in (args for claim in claims for args in self._varied(state, claim)):
                trial = bench.put(self._soc, args)
                self._note(trial)
                if trial.agreed:
                    return trial
                if bench.effort >= limit or self._undecided >= _MAX_UNDECIDED:
                    return None
                if id(trial) not in tried and trial.outcome.kind == "rejected" and not has_empty(args):
                    tried.add(id(trial))
                    reached.append(trial)
                    if _depth(trial) > _depth(seed):
                        break
        return None

    def _put_all(self, calls: Iterable[Arguments], budget: int) -> None:
        limit = self._bench.effort + budget
        for args in calls:
            if self._bench.effort >= limit or self._undecided >= _MAX_UNDECIDED:
                return
            self._note(self._bench.put(self._soc, args))

    def _note(self, trial: Trial) -> None:
        self._undecided = self._undecided + 1 if trial.outcome.kind == "undecided" else 0
        if not trial.broken and not has_empty(trial.args) and (new := _marks(trial) - self._coverage.marks):
            # Where the other result was seen before, there is nothing left to reach.
            untried = [text for site, text, result in new if (site, text, not result) not in self._coverage.marks]
            self._coverage.marks |= new
            self._coverage.calls.append(trial.args)
            self._seeds += [(untried, trial)] if untried else []

    def _vary(self, budget: int) -> None:
        finder, limit = self._finder, self._bench.effort + budget
        while self._seeds:
            texts, seed = best = max(self._seeds, key=lambda seed: (seed[1].agreed, len(seed[0])))
            self._seeds = [other for other in self._seeds if other is not best]
            state = finder.problem.state(seed.args)
            varied = _named_in(texts, seed.args) if len(texts) <= _FEW_COMPARISONS else seed.args
            claims = chain(past_bounds(seed.args, seed.outcome.comparisons), variations(finder.space, varied))
            for claim in dict.fromkeys(claims):
                if self._bench.effort >= limit or self._undecided >= _MAX_UNDECIDED:
                    return
                self._put_all(self._varied(state, claim), budget)

    def _varied(self, state: State, claim: Expr) -> Iterator[Arguments]:
        """The change alone, then with what the page demands along with it, as far as the page allows these."""
        finder = self._finder
        problem, draft = finder.problem, Draft(finder.space, state.args, self._random, (), (), daring=False)
        with suppress(Stuck):
            make(draft, claim)
        if not draft.changed:
            return
        if not problem.rules(problem.after(state, draft.args, draft.changed)):
            yield draft.args
        repaired = solve(problem, state, Goal((claim,)), self._random, _REPAIR)
        if repaired and not problem.rules(repaired):
            yield repaired.args
