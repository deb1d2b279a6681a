"""The repair for arithmetic that cannot be run backwards exactly: try nearby values for one of its numbers."""

from contextlib import suppress
from functools import lru_cache

from opspec.cases.draft import Draft, Stuck
from opspec.expr.nodes import Apply, Arg, Arith, Expr, Index, Over, children
from opspec.expr.types import Kind

_STEPS = (1, -1, 2, -2, 3, -3, 4, 5, 6, 7, 8)
_FACTORS = (2, 4, 8, 16, 32)
_ROUNDING = frozenset({"floor", "ceil", "ceil_div", "pow", "sqrt", "itemsize"})


def nudge(draft: Draft, claim: Expr, truth: bool) -> bool:
    """Whether a change to one number gave the claim this truth. If not, the draft is as it was."""
    numbers = numbers_in(draft, claim)
    args, changed = draft.args, draft.changed
    while numbers:
        number = numbers.pop(draft.easiest(numbers))
        old = draft.peek(number)
        for value in () if old is None else (*(old + step for step in _STEPS), *(old * each for each in _FACTORS)):
            draft.args, draft.changed = dict(args), set(changed)
            with suppress(Stuck):
                draft.assign(number, value)
                if draft.peek(claim) is truth:
                    return True
        draft.args, draft.changed = args, changed
    return False


def numbers_in(draft: Draft, claim: Expr) -> list[Expr]:
    terms = _terms(draft.resolved(claim))
    return [term for term in terms if draft.space.part(term).kind in (Kind.INT, Kind.FLOAT) and draft.names(term)]


@lru_cache(maxsize=1 << 14)
def _terms(node: Expr, is_computed: bool = False) -> tuple[Expr, ...]:
    """The attributes, dims and items that go into some arithmetic."""
    if isinstance(node, (Arg, Index, Over)):
        return (node,) if is_computed else ()
    is_computed |= isinstance(node, Arith) or (isinstance(node, Apply) and node.function in _ROUNDING)
    return tuple(dict.fromkeys(term for child in children(node) for term in _terms(child, is_computed)))
