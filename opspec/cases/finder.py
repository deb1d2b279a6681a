"""Find the calls for one set of rules: a plain valid one, its variations, and those that break each rule."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import islice
from math import prod
from random import Random
from typing import NamedTuple

from opspec.cases import coverage
from opspec.cases.boundaries import Situation, ways_to_fail, ways_to_hold
from opspec.cases.names import mark, name_for
from opspec.cases.problem import Problem, State
from opspec.cases.search import Effort, Goal, solve
from opspec.cases.space import Space
from opspec.cases.values import default_of
from opspec.catalog.codes import PARAM_NULLPTR
from opspec.expr.nodes import Apply, Arg, Compare, Const, Dtype, Expr, Format, ListOf, Not, walk
from opspec.expr.printer import show
from opspec.expr.types import Kind
from opspec.spec.call import Arguments, Tensor
from opspec.spec.dtypes import dtype_list
from opspec.spec.model import OpSpec, Param, Rule
from opspec.validate.descriptions import flattened

MAX_VALID_ELEMENTS = 1 << 20  # A bound beyond this is tested from the outside only.
_MAX_WAYS = 96  # For one rule.

_FOR_BASIC = Effort(rounds=24, plain_rounds=24, patience=6)
_FOR_LISTED = Effort(rounds=8, plain_rounds=6, patience=4)  # For what the page says is allowed, so is likely to be.
_FOR_VARIATION = Effort(rounds=4, plain_rounds=1, patience=2)
_FOR_BREAKING = Effort(rounds=5, plain_rounds=2, patience=2)
_ONCE = Effort(rounds=1, plain_rounds=1, patience=2)


class Found(NamedTuple):
    name: str
    args: Arguments
    broken: tuple[Rule, ...] = ()  # Enforced rules only.
    target: Rule | None = None


class Finder:
    def __init__(self, spec: OpSpec, soc: str | None, seed: int = 0) -> None:
        self.space = Space(spec, soc)
        self.problem = Problem(self.space)
        self._seed = seed
        self._generator = Random()
        self._names: set[str] = set()

    def _random(self, purpose: str) -> Random:
        """Each case has a seed of its own, so that it does not depend on which others there are."""
        self._generator.seed(f"{self._seed} {self.space.spec.name} {purpose}")
        return self._generator

    @cached_property
    def basic(self) -> State:
        """A small valid call with as many optional arguments as can be, or the nearest that there is to one."""
        start = self.problem.state(self.space.guesses)
        found = solve(self.problem, start, Goal(()), self._random("basic"), _FOR_BASIC)
        return found or start

    @property
    def conflicts(self) -> list[Rule]:
        """Empty if there is a valid call."""
        return self.problem.rules(self.basic)

    def valid_calls(self, pairwise: bool = False) -> list[Found]:
        if self.conflicts:
            return []
        found = [Found("valid-basic", self.basic.args)]
        aspects = coverage.options(self.space)
        situations = [Situation((claim,)) for aspect in aspects for claim in aspect]
        for rule in self.space.rules:
            situations += islice(ways_to_hold(rule.tree, self.space.kinds), _MAX_WAYS)
        self._cover(found, situations, words=1)
        if pairwise:
            reached = [[claim for claim in aspect if self._is_covered(found, (claim,))] for aspect in aspects]
            self._cover(found, coverage.pairs(reached), words=2)
        return found

    def _cover(self, found: list[Found], situations: Iterable[Situation], words: int) -> None:
        for claims in dict.fromkeys(situation.claims for situation in situations):
            if not self._is_covered(found, claims) and (args := self.valid_call(claims)):
                found.append(Found(self._name("valid", claims, words), args))

    def _is_covered(self, found: list[Found], claims: tuple[Expr, ...]) -> bool:
        first, meets = self.space.part(claims[-1]).evaluate, self.problem.meets
        return any(first(call.args) and meets(call.args, claims) for call in found)

    def valid_call(self, claims: tuple[Expr, ...], insist: bool = False) -> Arguments | None:
        """A valid call for which the claims hold. To `insist` is to search for longer, and to accept any size."""
        start = self._with_default(claims[-1])
        effort = _FOR_LISTED if insist or _picks_from_a_list(claims[-1]) else _FOR_VARIATION
        state = solve(self.problem, start, Goal(claims), self._random(name_for(claims[-1])), effort)
        if state is None or self.problem.rules(state):
            return None
        # A position out of range leaves a rule undecided, which is no proof that the call is valid.
        doubtful = any(fault is None and at not in self.basic.faults for at, fault in state.faults.items())
        too_large = not insist and _largest(state.args) > max(MAX_VALID_ELEMENTS, 4 * _largest(self.basic.args))
        return None if doubtful or too_large else state.args

    def _with_default(self, claim: Expr) -> State:
        """An argument that is to be left out first gets its default, so that the outputs fit what will happen."""
        match claim:
            case Not(Apply("present", (Arg(name),))) if has_default := _has_default(self.space.params[name]):
                return (
                    solve(self.problem, self.basic, Goal((has_default,)), self._random(name), _FOR_LISTED) or self.basic
                )
        return self.basic

    def rejected_calls(self) -> Iterator[Found]:
        lists = frozenset(rule.id for rule in self.space.rules if dtype_list(rule.tree))
        strays: list[Found] = []
        emptied: set[str] = set()
        for rule in self.space.rules:
            if rule.enforced:
                found = self._breaking(rule, lists)
                yield from found
                if rule.id in lists and found and len(found[0].broken) > 1:
                    yield from self._unlisted_dtypes(rule, lists, strays)
                topic = rule.id.partition("-")[0]
                if found and topic not in emptied and (call := self._with_empty_input(found[0])):
                    emptied.add(topic)
                    yield call

    def _with_empty_input(self, call: Found) -> Found | None:
        """The same fault beside an empty tensor, for which wrappers often return before they check anything."""
        rule, empty = call.target, self._empty_input
        if rule is None or empty is None or rule.code == PARAM_NULLPTR:
            return None
        goal = Goal((empty, Not(rule.tree)), rule, [other.id for other in call.broken])
        found = self._break(goal, _ONCE)
        if found is None or not set(found.broken) <= set(call.broken):
            return None
        return found._replace(name=self._name(found.name, (empty,)))

    @cached_property
    def _empty_input(self) -> Expr | None:
        """The claim that the first input tensor is empty, if a valid call can meet it."""
        inputs = (param for param in self.space.params.values() if param.role != "output")
        first = next((param for param in inputs if param.kind is Kind.TENSOR), None)
        claim = first and Compare("==", Apply("numel", (Arg(first.name),)), Const(0))
        return claim if claim and self.valid_call((claim,)) else None

    def one_breaking(self, rule: Rule) -> Found | None:
        """A call that breaks the rule, and as few others as possible."""
        return self._break(Goal((Not(rule.tree),), rule), _FOR_BREAKING)

    def _breaking(self, rule: Rule, lists: frozenset[str]) -> list[Found]:
        """A call for each way to break the rule alone; failing that, the one call that breaks the fewest others."""
        broken = Not(rule.tree)
        ways = [(*way.claims, broken) for way in islice(ways_to_fail(rule.tree, self.space.kinds), _MAX_WAYS)]
        plain = self.one_breaking(rule)
        if plain is None or (len(plain.broken) > 1 and rule.id in lists):
            return [plain] if plain else []
        found: list[Found] = []
        others = len(plain.broken) - 1
        for claims in dict.fromkeys(ways):
            if len(ways) > 1 or not self.problem.meets(plain.args, claims):
                call = (
                    None
                    if self._is_covered(found, claims)
                    else self._break(Goal(claims, rule, (), others), _FOR_BREAKING)
                )
                if call and len(call.broken) <= len(plain.broken):
                    found.append(call._replace(name=self._name(plain.name, claims[:-1])))
        fewest = min(len(call.broken) for call in [plain, *found])
        return [call for call in found if len(call.broken) == fewest] or [plain]

    def _unlisted_dtypes(self, rule: Rule, lists: frozenset[str], strays: list[Found]) -> Iterator[Found]:
        """Where tensors must share a dtype, each dtype that is not listed, for all of them together."""
        for way in ways_to_fail(rule.tree, self.space.kinds):
            claims = (*way.claims, Not(rule.tree))
            if not self._is_covered(strays, claims):
                call = self._break(Goal(claims, rule, lists), _ONCE)
                if call and all(other.id in lists for other in call.broken):
                    strays.append(call._replace(name=self._name(call.name, way.claims)))
                    yield strays[-1]

    def _break(self, goal: Goal, effort: Effort) -> Found | None:
        claims, rule = goal.claims, goal.target
        assert rule is not None
        random = self._random(f"{rule.id} {name_for(claims[-2]) if len(claims) > 1 else ''}")
        state = solve(self.problem, self.basic, goal, random, effort)
        if state is None:
            return None
        broken = tuple(other for other in self.problem.rules(state) if other.enforced)
        return Found(f"breaks-{rule.id}", state.args, broken, rule) if rule in broken else None

    def _name(self, prefix: str, claims: tuple[Expr, ...], words: int = 1) -> str:
        name = "-".join([prefix, *map(name_for, claims[-words:])])
        if name in self._names:
            name += f"-{mark(' '.join(map(show, claims)))}"
        while name in self._names:
            name += "-again"
        self._names.add(name)
        return name


@lru_cache(maxsize=1 << 14)
def _picks_from_a_list(claim: Expr) -> bool:
    return any(
        isinstance(node, (Dtype, Format)) or (isinstance(node, Apply) and node.function == "present")
        for node in walk(claim)
    )


def _has_default(param: Param) -> Expr | None:
    """The claim that an argument equals its default, where the rule language can say so."""
    default = default_of(param)
    if isinstance(default, tuple) and param.kind is Kind.INT_LIST:
        return Compare("==", Arg(param.name), ListOf(tuple(Const(item) for item in default if isinstance(item, int))))
    if isinstance(default, (int, float, str)) and param.kind not in (Kind.DTYPE, Kind.FORMAT):
        return Compare("==", Arg(param.name), Const(default))
    return None


def _largest(args: Arguments) -> int:
    tensors = [item for argument in args.values() for item in flattened(argument) if isinstance(item, Tensor)]
    return max([prod(dim or 1 for dim in tensor.shape or ()) for tensor in tensors], default=0)
