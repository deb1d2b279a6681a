"""What a clause inherits from its markers, its parents and the clauses before it, and what it gives."""

from msgspec import Struct
from msgspec.structs import replace

from opspec.expr.nodes import Expr
from opspec.extract.outline import Passage
from opspec.extract.prose.effects import Effect
from opspec.extract.prose.operands import Aspect


class Scope(Struct, frozen=True):
    subject: tuple[Expr, ...] = ()
    aspect: Aspect | None = None
    products: tuple[str, ...] | None = None  # None: every product
    conditions: tuple[Expr, ...] = ()
    failure: bool = False  # the text says what is rejected
    blocked: bool = False  # under a condition that was not understood, so nothing becomes a rule
    scenario: Passage | None = None  # the title that blocks it, if nothing else does; see `scenarios`
    informative: bool = False  # under a heading such as 确定性计算
    enforced: bool = True

    def under(self, condition: Expr | None) -> "Scope":
        """With one more condition; None is one that was not understood."""
        if condition is None:
            return replace(self, blocked=True, scenario=None)
        return replace(self, conditions=(*self.conditions, condition))


class Found(Struct, frozen=True):
    """One thing that a clause says. A listing comes with `claims`, which stand for it under a condition."""

    scope: Scope
    claims: tuple[Expr, ...] = ()
    effects: tuple[Effect, ...] = ()
    tabular: bool = False  # from a combination table rather than a sentence
