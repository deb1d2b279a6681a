"""Find single calls for one set of rules: the plainest valid one, and variations of it that meet a goal."""

from functools import cached_property, lru_cache
from math import prod
from random import Random
from typing import NamedTuple

from opspec.cases.branches import scenarios
from opspec.cases.names import name_for
from opspec.cases.problem import Problem, State
from opspec.cases.search import Effort, Goal, solve
from opspec.cases.space import Space
from opspec.cases.values import default_of
from opspec.expr.nodes import Apply, Arg, Compare, Const, Dtype, Expr, Format, ListOf, Not, applies, walk
from opspec.expr.types import Kind
from opspec.spec.call import Arguments, Tensor
from opspec.spec.model import OpSpec, Param, Rule
from opspec.validate.descriptions import flattened

MAX_VALID_ELEMENTS = 1 << 20  # A bound beyond this is tested from the outside only.

_FOR_BASIC = Effort(rounds=24, plain_rounds=24, patience=6)
_FOR_LISTED = Effort(rounds=8, plain_rounds=6, patience=4)  # For what the page says is allowed, so is likely to be.
_FOR_VARIATION = Effort(rounds=4, plain_rounds=1, patience=2)
_STARTS_FOR_VARIATION = 2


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

    def _random(self, purpose: str) -> Random:
        """Each case has a seed of its own, so that it does not depend on which others there are."""
        self._generator.seed(f"{self._seed} {self.space.spec.name} {purpose}")
        return self._generator

    @cached_property
    def basic(self) -> State:
        """A small valid call with as many optional arguments as can be, or the nearest that there is to one."""
        found = self._afresh(Goal(()), "basic") or self.problem.state(self.space.guesses)
        # With a layout that no named value knows, a call is valid only because the rules say nothing of it.
        if self.problem.rules(found) or not self._is_in_a_scenario(found):
            return next(iter(self._in_scenarios.values()), found)
        return found

    @cached_property
    def scenarios(self) -> list[Expr]:
        return scenarios(rule.tree for rule in self.space.rules)

    @cached_property
    def _in_scenarios(self) -> dict[Expr, State]:
        """A valid call for each scenario that has one."""
        found = {claim: self._afresh(Goal((claim,)), name_for(claim)) for claim in self.scenarios}
        return {claim: state for claim, state in found.items() if state and not self.problem.rules(state)}

    def _is_in_a_scenario(self, state: State) -> bool:
        """True too if no value of the spec can be unknown."""
        is_partial = self.scenarios and any(applies(rule.tree, "unknown") for rule in self.space.rules)
        return not is_partial or any(self.problem.meets(state.args, (claim,)) for claim in self.scenarios)

    def _afresh(self, goal: Goal, purpose: str) -> State | None:
        random = self._random(purpose)
        state = solve(self.problem, self.problem.state(self.space.guesses), goal, random, _FOR_BASIC)
        # To leave an argument out is the easy way to meet its rules, but then none of them has been met.
        optional = [name for name, param in self.space.params.items() if param.optional]
        for name in optional:
            if state and state.args[name] is None and not self.problem.rules(state):
                given = [other for other in optional if state.args[other] is not None]
                claims = (*goal.claims, *(Apply("present", (Arg(other),)) for other in (*given, name)))
                fuller = solve(self.problem, state, Goal(claims), random, _FOR_LISTED)
                state = fuller if fuller and fuller.faults.items() <= state.faults.items() else state
        return state

    def _starts(self, claims: tuple[Expr, ...]) -> list[State]:
        """The valid calls to vary for a goal, the nearest first: a change of layout is too far for a few repairs."""
        if not self.scenarios:
            return [self.basic]
        parts = list(map(self.space.part, Goal(claims).parts))
        states = {repr(state.args): state for state in (self.basic, *self._in_scenarios.values())}

        def distance(state: State) -> int:
            return sum({True: 0, False: 1, None: 2}[part.evaluate(state.args)] for part in parts)

        return sorted(states.values(), key=distance)

    @property
    def conflicts(self) -> list[Rule]:
        """Empty if there is a valid call."""
        return self.problem.rules(self.basic)

    def valid_call(self, claims: tuple[Expr, ...], insist: bool = False) -> Arguments | None:
        """A valid call for which the claims hold. To `insist` is to search for longer, and to accept any size."""
        for start in self._starts(claims)[: None if insist else _STARTS_FOR_VARIATION]:
            if args := self._valid_call_from(start, claims, insist):
                return args
        return None

    def _valid_call_from(self, base: State, claims: tuple[Expr, ...], insist: bool) -> Arguments | None:
        start = self._with_default(base, claims[-1])
        effort = _FOR_LISTED if insist or _picks_from_a_list(claims[-1]) else _FOR_VARIATION
        state = solve(self.problem, start, Goal(claims), self._random(name_for(claims[-1])), effort)
        if state is None or self.problem.rules(state):
            return None
        # A position out of range leaves a rule undecided, which is no proof that the call is valid.
        doubtful = any(fault is None and at not in base.faults for at, fault in state.faults.items())
        too_large = not insist and _largest(state.args) > max(MAX_VALID_ELEMENTS, 4 * _largest(base.args))
        return None if doubtful or too_large else state.args

    def _with_default(self, base: State, claim: Expr) -> State:
        """An argument that is to be left out first gets its default, so that the outputs fit what will happen."""
        match claim:
            case Not(Apply("present", (Arg(name),))) if has_default := _has_default(self.space.params[name]):
                return solve(self.problem, base, Goal((has_default,)), self._random(name), _FOR_LISTED) or base
        return base

    def breaking_call(self, goal: Goal, effort: Effort) -> Found | None:
        """A call that breaks the goal's target, and as few other rules as the search can manage."""
        best = None
        is_variation = len(goal.claims) > 1
        for start in self._starts(goal.claims)[: _STARTS_FOR_VARIATION if is_variation else None]:
            found = self._breaking_call_from(start, goal, effort)
            if found and (best is None or len(found.broken) < len(best.broken)):
                best = found
            if best and sum(rule.id not in goal.waived for rule in best.broken) <= 1 + goal.tolerated:
                break
        return best

    def _breaking_call_from(self, start: State, goal: Goal, effort: Effort) -> Found | None:
        claims, rule = goal.claims, goal.target
        assert rule is not None
        random = self._random(f"{rule.id} {name_for(claims[-2]) if len(claims) > 1 else ''}")
        state = solve(self.problem, start, goal, random, effort)
        if state is None:
            return None
        broken = tuple(other for other in self.problem.rules(state) if other.enforced)
        return Found(f"breaks-{rule.id}", state.args, broken, rule) if rule in broken else None

    def is_covered(self, calls: list[Found], claims: tuple[Expr, ...]) -> bool:
        """Whether the claims hold for one of the calls."""
        last, meets = self.space.part(claims[-1]).evaluate, self.problem.meets
        return any(last(call.args) and meets(call.args, claims) for call in calls)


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
