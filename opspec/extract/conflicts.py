"""Sentences that the parameter table rules out, and that would reject calls which it plainly allows."""

from itertools import product

from opspec.catalog.promotion import castable
from opspec.expr.nodes import Apply, Arg, Compare, Expr, arguments
from opspec.extract.prose.facts import PageFacts


def conflict_with_table(rule: Expr, page: PageFacts) -> str | None:
    """What the table says against an unconditional rule, if anything."""
    match rule:
        case Compare("==", Apply("dtype", (Arg(a),)), Apply("dtype", (Arg(b),))):
            if a in page.dtypes and b in page.dtypes and page.dtypes[a].isdisjoint(page.dtypes[b]):
                return f"{a} and {b} have no dtype in common"
        case Compare("==", Apply("rank" | "shape", (Arg(a),)), Apply("rank" | "shape", (Arg(b),))):
            if a in page.ranks and b in page.ranks and page.ranks[a].isdisjoint(page.ranks[b]):
                return f"{a} and {b} have no rank in common"
        case Apply("castable", (Apply() as source, Apply("dtype", (Arg(target),)))) if target in page.dtypes:
            for name in arguments(source)[:1]:
                floats = [dtype for dtype in page.dtypes.get(name, ()) if "float" in dtype]
                if floats and not any(castable(*pair) for pair in product(floats, page.dtypes[target])):
                    return f"no dtype of {target} can hold a floating-point {name}"
    return None
