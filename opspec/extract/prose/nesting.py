"""The conditions and products in force while one clause is read."""

from msgspec.structs import replace

from opspec.expr.build import any_of, negate
from opspec.expr.nodes import Expr, arguments
from opspec.extract.prose.scope import Scope


class Nesting:
    """`branches` holds the conditions so far in the same list or cell, for 否则; None was not understood."""

    def __init__(self, base: Scope, scope: Scope, branches: list[Expr | None], outside: Scope) -> None:
        self.base = base  # what a new condition starts from
        self.scope = scope  # may still be under the condition of an earlier clause
        self.claimed = scope != outside  # whether a claim has followed the latest condition
        self._branches = branches
        self._outside = outside  # the scope that the passage began in
        self._entered = False  # whether this clause has had a condition

    def enter_scenario(self, condition: Expr | None) -> None:
        """A scenario or a label holds for the rest of its passage, whatever conditions come inside it."""
        if self.claimed and not (self._entered and self.scope.blocked):  # the next scenario
            outside = self._outside
            self.scope = replace(
                self.base, conditions=outside.conditions, blocked=outside.blocked, scenario=outside.scenario
            )
            self.claimed = False
        self.enter(condition)
        self.base = self.scope

    def enter(self, condition: Expr | None, is_branch: bool = True) -> None:
        """A condition narrows the one just before it, and replaces one that has had its claims."""
        outer = self.scope
        if self.claimed and not self._entered:
            outer = self.base
        elif self.claimed:  # within a clause, it may be a case of an earlier condition on something else
            about = set(arguments(condition)) if condition else set()
            own = outer.conditions[len(self.base.conditions) :]
            kept = tuple(other for other in own if about.isdisjoint(arguments(other)))
            outer = replace(outer, conditions=self.base.conditions + kept)
        self.scope = outer.under(condition)
        self._entered, self.claimed = True, False
        if is_branch:
            self._branches.append(condition)

    def otherwise(self) -> Expr | None:
        """That none of the latest cases holds."""
        known = [branch for branch in self._branches if branch is not None]
        if not known or len(known) < len(self._branches):
            return None
        about = set(arguments(known[-1]))
        return negate(any_of(branch for branch in known if not about.isdisjoint(arguments(branch))))

    def limit_to(self, products: tuple[str, ...]) -> None:
        """Product names hold for the rest of the passage, or until the next ones."""
        inherited = self.base.products
        if inherited is not None and not self.claimed:
            products = tuple(product for product in products if product in inherited)
        self.base = self.scope = replace(self.base, products=products)

    def relabel(self, scope: Scope) -> None:
        """A heading sets the subject or the topic, also for conditions that come after it."""
        self.base = replace(self.base, subject=scope.subject, aspect=scope.aspect, failure=scope.failure)
        self.scope = scope
