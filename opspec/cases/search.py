"""Break and repair: make a goal true, then mend the rules that this broke, one at a time and without undoing it."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from random import Random
from typing import NamedTuple

from opspec.cases import values
from opspec.cases.claims import make
from opspec.cases.draft import Draft, Stuck
from opspec.cases.space import Space
from opspec.catalog.formats import FORMATS
from opspec.expr.build import apply
from opspec.expr.lower import Evaluator, named_in, rule_evaluator
from opspec.expr.nodes import (
    Apply,
    Arg,
    Arith,
    Compare,
    Const,
    Expr,
    Format,
    IfElse,
    Implies,
    Index,
    ListOf,
    Or,
    Slice,
    walk,
)
from opspec.expr.types import Kind
from opspec.spec.call import Argument, Arguments, Tensor
from opspec.spec.model import Rule

_ATTEMPTS = 4  # At one repair.
# What a fault costs, against 1 for a broken rule.
_UNDECIDED_COST = 0.25
_SLIGHT_COST = 1 / 64


class Constraint(NamedTuple):
    claim: Expr
    evaluate: Evaluator
    names: tuple[str, ...]
    rule: Rule | None  # None for a mere preference.


class State(NamedTuple):
    args: Arguments
    # By position of the constraint: False if it is broken, None if it is undecided though its arguments are given.
    faults: dict[int, bool | None]


class Goal(NamedTuple):
    claims: tuple[Expr, ...]  # Made true in this order.
    target: Rule | None = None  # The rule that the claims break, if any.
    waived: Collection[str] = ()  # Ids of the rules that may break along with it.
    tolerated: int = 0  # How many others are known to break along with it.


class Problem:
    """The rules of a spec on one product, and the search among them."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.constraints = [
            Constraint(rule.tree, rule_evaluator(rule.expr, space.kinds), named_in(rule.expr), rule)
            for rule in space.rules
        ]
        for claim in _preferences(space):
            part = space.part(claim)
            self.constraints.append(Constraint(claim, part.evaluate, part.names, None))
        self._about: dict[str, list[int]] = {name: [] for name in space.params}
        for position, constraint in enumerate(self.constraints):
            for name in constraint.names:
                self._about[name].append(position)

    def state(self, args: Arguments) -> State:
        return State(args, self._faults(args, range(len(self.constraints))))

    def after(self, before: State, args: Arguments, changed: Collection[str]) -> State:
        """The state for arguments that differ from those before in the named ones alone."""
        affected = {position for name in changed for position in self._about[name]}
        kept = {position: fault for position, fault in before.faults.items() if position not in affected}
        return State(args, kept | self._faults(args, affected))

    def _faults(self, args: Arguments, positions: Collection[int]) -> dict[int, bool | None]:
        faults: dict[int, bool | None] = {}
        constraints = self.constraints
        for position in positions:
            outcome = constraints[position].evaluate(args)
            if not outcome and (outcome is False or None not in [args[name] for name in constraints[position].names]):
                faults[position] = outcome
        return faults

    def rules(self, state: State, outcome: bool | None = False) -> list[Rule]:
        """The broken rules, duties included; with `outcome` None, those left undecided by a position out of range."""
        found = (
            self.constraints[position].rule for position in sorted(state.faults) if state.faults[position] is outcome
        )
        return [rule for rule in found if rule]

    def meets(self, args: Arguments, claims: tuple[Expr, ...]) -> bool:
        part = self.space.part
        for claim in claims:  # noqa: SIM110 - this is the innermost loop, and all() is twice as slow
            if not part(claim).evaluate(args):
                return False
        return True

    def _is_intricate(self, state: State) -> bool:
        return any(_is_intricate(self.constraints[position].claim) for position in state.faults)

    def solve(self, start: State, goal: Goal, random: Random, rounds: int = 1, patience: int = 2) -> State | None:
        """The state with the fewest faults that meets the goal; None if the goal itself was not met.

        Each of the `rounds` starts afresh. In one, a rule is repaired at most `patience` times.
        """
        best: State | None = None
        for number in range(rounds):
            run = _Run(self, goal, random)
            entered = run.enter(start, daring=number > 0)
            found = entered and run.repair(entered, patience)
            if found and (best is None or run.cost(found) < run.cost(best)):
                best = found
            if best and (run.cost(best) < run.forced + _UNDECIDED_COST or run.is_hopeless):
                break
            if best and goal.claims and not self._is_intricate(best) and number >= bool(goal.target):
                break  # Plain rules leave few choices, so another round would end the same way.
        return best


@lru_cache(maxsize=1 << 14)
def _is_intricate(claim: Expr) -> bool:
    return any(isinstance(node, (Arith, Slice, ListOf, Or, Implies, IfElse)) or _is_dim(node) for node in walk(claim))


def _is_dim(node: Expr) -> bool:
    return isinstance(node, Index) and isinstance(node.base, Apply)


def _preferences(space: Space) -> Iterator[Expr]:
    """What goes without saying: a list of tensors is not empty, and a format such as NCHW spells out a rank."""
    for param in space.params.values():
        if param.kind is Kind.TENSOR_LIST:
            yield Compare(">", apply("len", Arg(param.name)), Const(0))
        for layout in param.formats if param.kind is Kind.TENSOR else ():
            if rank := FORMATS[layout].rank:
                tensor = Arg(param.name)
                has_layout = Compare("==", apply("format", tensor), Format(layout))
                yield Implies(has_layout, Compare("==", apply("rank", tensor), Const(rank)))


class _Run:
    """One walk from a start towards a goal."""

    def __init__(self, problem: Problem, goal: Goal, random: Random) -> None:
        self.problem = problem
        self.goal = goal
        self.random = random
        self.settled: set[str] = set()
        self.repairs = [0] * len(problem.constraints)
        self.forced = float(
            goal.tolerated
        )  # The cost of the faults that the goal itself causes, and that no repair can mend.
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
        draft = Draft(self.problem.space, state.args, self.random, self.settled, daring)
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
        names = space.part(claim).names if draft.daring else ()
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
                return alone if self.goal.target and not self.cost(alone) else self._carried_along(start, alone, draft)
        return None

    def _carried_along(self, start: State, alone: State, draft: Draft) -> State:
        """Tensors that were alike stay alike if they may. That is what most operators want, said or not."""
        space, args = self.problem.space, dict(alone.args)
        for name in sorted(draft.changed):
            old, new = _first(start.args[name]), _first(alone.args[name])
            if isinstance(old, Tensor) and isinstance(new, Tensor):
                for other in args.keys() - draft.changed:
                    args[other] = _alike(space, other, args[other], old, new)
        moved = [name for name in args if args[name] is not alone.args[name]]
        if not moved or not self.problem.meets(args, self.goal.claims):
            return alone
        together = self.problem.after(alone, args, moved)
        return together if self.cost(together) <= self.cost(alone) else alone

    def repair(self, state: State, patience: int) -> State:
        best, lowest = state, self.cost(state)
        visited = [state.args]
        while lowest > self.forced and not self.is_hopeless:
            position = self._next_fault(state, patience)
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


def _first(argument: Argument) -> Argument:
    return argument[-1] if isinstance(argument, tuple) and argument else argument


def _alike(space: Space, name: str, argument: Argument, old: Tensor, new: Tensor) -> Argument:
    """The argument, with the change from `old` to `new` made to whatever it shared with `old`."""
    if isinstance(argument, tuple) and space.kinds[name] is Kind.TENSOR_LIST:
        return tuple(_alike(space, name, item, old, new) for item in argument)
    if not isinstance(argument, Tensor):
        return argument
    if argument.shape == old.shape != new.shape and new.shape is not None:
        argument = values.with_shape(argument, new.shape, name in space.with_data)
    if argument.format == old.format != new.format and new.format in space.params[name].formats:
        argument = Tensor(argument.shape, argument.dtype, new.format, argument.strides, argument.data)
    if new.strides and not old.strides and argument.shape:
        argument = Tensor(
            argument.shape, argument.dtype, argument.format, values.loose_strides(argument.shape), argument.data
        )
    if argument.dtype == old.dtype != new.dtype and new.dtype and new.dtype in space.dtypes.get(name, (new.dtype,)):
        return values.with_dtype(argument, new.dtype)
    return argument
