"""Find single calls for one set of rules: the plainest valid one, and variations of it that meet a goal."""

from functools import cached_property, lru_cache
from math import prod
from random import Random
from typing import NamedTuple

from opspec.cases.names import name_for
from opspec.cases.problem import Problem, State
from opspec.cases.search import Effort, Goal, solve
from opspec.cases.space import Space
from opspec.cases.values import default_of
from opspec.expr.nodes import Apply, Arg, Compare, Const, Dtype, Expr, Format, ListOf, Not, walk
from opspec.expr.types import Kind
from opspec.spec.call import Arguments, Tensor
from opspec.spec.model import OpSpec, Param, Rule
from opspec.validate.descriptions import flattened

MAX_VALID_ELEMENTS = 1 << 20  # A bound beyond this is tested from the outside only.

_FOR_BASIC = Effort(rounds=24, plain_rounds=24, patience=6)
_FOR_LISTED = Effort(rounds=8, plain_rounds=6, patience=4)  # For what the page says is allowed, so is likely to be.
_FOR_VARIATION = Effort(rounds=4, plain_rounds=1, patience=2)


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
        start = self.problem.state(self.space.guesses)
        found = solve(self.problem, start, Goal(()), self._random("basic"), _FOR_BASIC)
        return found or start

    @property
    def conflicts(self) -> list[Rule]:
        """Empty if there is a valid call."""
        return self.problem.rules(self.basic)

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

    def breaking_call(self, goal: Goal, effort: Effort) -> Found | None:
        """A call that breaks the goal's target, and as few other rules as the search can manage."""
        claims, rule = goal.claims, goal.target
        assert rule is not None
        random = self._random(f"{rule.id} {name_for(claims[-2]) if len(claims) > 1 else ''}")
        state = solve(self.problem, self.basic, goal, random, effort)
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
