"""Break and repair: make a goal true, then mend the rules that this broke, one at a time and without undoing it."""

from collections.abc import Collection
from functools import lru_cache
from itertools import count
from random import Random
from typing import NamedTuple

from opspec.cases.claims import make
from opspec.cases.draft import Draft, Stuck
from opspec.cases.likeness import carried_along
from opspec.cases.problem import Problem, State
from opspec.expr.nodes import Apply, Arith, Expr, IfElse, Implies, Index, ListOf, Named, Not, Or, Slice, conjuncts, walk
from opspec.spec.model import Rule

_DRAFT_WORK = 20  # It takes about as long as so many constraints.
_ATTEMPTS = 4  # At one repair.
# In one walk towards a rejected call. Every rule gets such walks, so longer ones would make the time grow with the
# square of the number of parameters.
_MAX_STEPS = 32
# What a fault costs, against 1 for a broken rule.
_UNDECIDED_COST = 0.25
_SLIGHT_COST = 1 / 64


class Goal(NamedTuple):
    claims: tuple[Expr, ...]  # Made true in this order.
    target: Rule | None = None  # The rule that the claims break, if any.
    waived: Collection[str] = ()  # Ids of the rules that may break along with it.
    tolerated: int = 0  # How many others are known to break along with it.
    settled: Collection[str] = ()  # Parameters that are best left as they are.

    @property
    def parts(self) -> list[Expr]:
        """What holds once the goal is met. To break a conditional rule is also to meet its condition."""
        negated = (claim.operand for claim in self.claims if isinstance(claim, Not))
        conditions = [rule.condition for rule in negated if isinstance(rule, Implies)]
        return [part for claim in (*conditions, *self.claims) for part in conjuncts(claim)]


class Effort(NamedTuple):
    rounds: int  # Each starts afresh.
    plain_rounds: int  # Enough where the faults are in rules without arithmetic or branches, which leave few choices.
    patience: int  # How often one rule is repaired in a round.


def solve(problem: Problem, start: State, goal: Goal, random: Random, effort: Effort) -> State | None:
    """The state with the fewest faults that meets the goal; None if the goal itself was not met."""
    best: State | None = None
    for number in range(1, effort.rounds + 1):
        if problem.work > problem.max_work:
            break
        run = _Run(problem, goal, random)
        entered = run.enter(start, daring=number > 1)
        found = entered and run.repair(entered, effort.patience)
        if found and (best is None or run.cost(found) < run.cost(best)):
            best = found
        if best is None:
            continue
        if run.cost(best) < run.forced + _UNDECIDED_COST or run.is_hopeless:
            break
        faulty = (problem.constraints[position].claim for position in best.faults)
        if number >= effort.plain_rounds and not any(map(_is_intricate, faulty)):
            break
    return best


@lru_cache(maxsize=1 << 14)
def _is_intricate(claim: Expr) -> bool:
    return any(
        isinstance(node, (Arith, Slice, ListOf, Or, Implies, IfElse, Named)) or _is_dim(node) for node in walk(claim)
    )


def _is_dim(node: Expr) -> bool:
    return isinstance(node, Index) and isinstance(node.base, Apply)


class _Run:
    """One walk from a start towards a goal."""

    def __init__(self, problem: Problem, goal: Goal, random: Random) -> None:
        self.problem = problem
        self.goal = goal
        self.random = random
        self.settled = set(goal.settled)
        self.repairs = [0] * len(problem.constraints)
        self.forced: float = goal.tolerated  # The cost of the faults that the goal causes and no repair can mend.
        self._kept = frozenset(goal.parts)
        self._named = {name for claim in goal.claims for name in problem.space.part(claim).names}

    @property
    def is_hopeless(self) -> bool:
        return self.goal.target is None and self.forced >= 1

    def _fault_cost(self, position: int, fault: bool | None) -> float:
        rule, target = self.problem.constraints[position].rule, self.goal.target
        if rule is None or rule.id in self.goal.waived:
            return _SLIGHT_COST if fault is False else 0
        if target is None:
            return _UNDECIDED_COST if fault is None else 1
        return 0 if fault is None or rule is target else 1 if rule.enforced else _SLIGHT_COST

    def cost(self, state: State) -> float:
        return sum([self._fault_cost(position, fault) for position, fault in state.faults.items()])

    def _weighted_cost(self, state: State) -> float:
        """A rule that keeps breaking weighs more each time, which pushes the walk out of a loop."""
        return sum([self._fault_cost(at, fault) * (1 + self.repairs[at]) for at, fault in state.faults.items()])

    def _draft(self, state: State, claim: Expr | None, daring: bool) -> Draft | None:
        """A change towards a claim that leaves the goal met."""
        self.problem.work += _DRAFT_WORK
        draft = Draft(self.problem.space, state.args, self.random, self.settled, self._kept, daring)
        try:
            if claim is not None:
                self._mend(draft, claim)
            for _ in range(3):
                if self.problem.meets(draft.args, self.goal.claims):
                    return draft
                for part in self.goal.claims:
                    make(draft, part)
        except Stuck:
            return None
        return None

    def _mend(self, draft: Draft, claim: Expr) -> None:
        """Leaving an optional argument out is the last resort of a valid call, and an early one of a rejected call."""
        space = self.problem.space
        names = draft.names(claim) if draft.daring else ()
        optional = [name for name in names if space.params[name].optional and name not in self._named]
        if optional and draft.chance(0.7 if self.goal.target else 0.2):
            draft.put(draft.pick(optional), None)
        else:
            make(draft, claim)

    def enter(self, start: State, daring: bool) -> State | None:
        for attempt in range(_ATTEMPTS):
            if draft := self._draft(start, None, daring or attempt > 0):
                self.settled |= draft.changed
                alone = self.problem.after(start, draft.args, draft.changed)
                is_done = self.goal.target and not self.cost(alone)
                return alone if is_done else self._alone_or_together(start, alone, draft)
        return None

    def _alone_or_together(self, start: State, alone: State, draft: Draft) -> State:
        args = carried_along(self.problem.space, start.args, alone.args, draft.changed)
        moved = [name for name in args if args[name] is not alone.args[name]]
        if not moved or not self.problem.meets(args, self.goal.claims):
            return alone
        together = self.problem.after(alone, args, moved)
        return together if self.cost(together) <= self.cost(alone) else alone

    def repair(self, state: State, patience: int) -> State:
        best, lowest = state, self.cost(state)
        visited = [state.args]
        for _ in range(_MAX_STEPS) if self.goal.target else count():
            is_done = lowest <= self.forced or self.is_hopeless
            is_done |= bool(self.goal.target) and len(state.faults) > _MAX_STEPS  # Too many to repair in time.
            position = None if is_done else self._next_fault(state, patience)
            if position is None:
                break
            self.repairs[position] += 1
            if mended := self._step(state, position):
                state = mended
                if visited.count(state.args) >= patience - 1:
                    break
                visited.append(state.args)
            elif self._named.issuperset(self.problem.constraints[position].names):
                self.repairs[position] = patience
                self.forced += self._fault_cost(position, state.faults[position])
            if (cost := self.cost(state)) < lowest:
                best, lowest = state, cost
        return best

    def _next_fault(self, state: State, patience: int) -> int | None:
        open_faults = [
            (self.repairs[position], -cost, position)
            for position, fault in state.faults.items()
            if self.repairs[position] < patience and (cost := self._fault_cost(position, fault))
            if not ((rule := self.problem.constraints[position].rule) and rule.id in self.goal.waived)
        ]
        return min(open_faults)[2] if open_faults else None

    def _step(self, state: State, position: int) -> State | None:
        """The first repair that is an improvement, or else the least bad; None if each one undoes the goal."""
        before, claim = self._weighted_cost(state), self.problem.constraints[position].claim
        best: tuple[float, State, set[str]] | None = None
        for attempt in range(_ATTEMPTS):
            daring = attempt > 0 or self.repairs[position] > 1
            draft = self._draft(state, claim, daring)
            if draft is None or draft.args == state.args:
                continue
            after = self.problem.after(state, draft.args, draft.changed)
            if position in after.faults and self._named >= draft.changed and after.faults == state.faults:
                continue
            cost = self._weighted_cost(after)
            if best and after.faults == best[1].faults and not _is_intricate(claim):
                break  # There seems to be one way to mend it.
            if best is None or cost < best[0]:
                best = cost, after, draft.changed
            if cost < before:
                break
        if best is None:
            return None
        self.settled |= best[2]
        return best[1]
