"""A loop taken apart into its items, as expressions."""

from functools import lru_cache

from opspec.expr.nodes import Apply, Const, Expr, Index, Over, Var, substitute


def loop_size(loop: Over) -> Expr:
    """The number of items."""
    match loop.source:
        case Apply("range", (count,)):
            return count
    return Apply("len", (loop.source,))


@lru_cache(maxsize=1 << 14)
def body_at(loop: Over, position: int) -> Expr:
    """The body, for the item at one position."""
    counts = isinstance(loop.source, Apply) and loop.source.function == "range"
    return substitute(loop.body, Var(loop.var), Const(position) if counts else Index(loop.source, Const(position)))
