"""What a phrase can say other than a plain rule. These are settled once the whole page has been read."""

from typing import Literal, NamedTuple

from opspec.expr.nodes import Apply, Compare, Dtype, Expr, Format, Or, SetOf

Listable = Literal["dtype", "format"]
Edit = Literal["list", "only", "remove", "add", "open"]


class Listing(NamedTuple):
    """Sets or changes the dtypes or formats of some parameters. "open": others than those listed will do too."""

    about: Listable
    params: tuple[str, ...]  # empty if the phrase names none
    edit: Edit
    names: frozenset[str]


class Restated(NamedTuple):
    """`不在支持的范围之内`: points at a rule that stands elsewhere on the page."""

    param: str
    about: str


class Permitted(NamedTuple):
    """`支持空Tensor`: outranks a blanket or general ban."""

    param: str
    what: str


Effect = Listing | Restated | Permitted


def listed_names(claim: Expr) -> tuple[Listable, frozenset[str]] | None:
    """The dtypes or formats that a claim lists, if it does nothing else."""
    match claim:
        case Apply("is_public"):
            return "format", frozenset({"ND"})
        case Compare("==" | "in", _, allowed):
            items = allowed.items if isinstance(allowed, SetOf) else (allowed,)
            names = frozenset(item.name for item in items if isinstance(item, (Dtype, Format)))
            if len(names) == len(items):
                return "dtype" if isinstance(items[0], Dtype) else "format", names
        case Or(options):
            lists = [found for found in map(listed_names, options) if found]
            if len(lists) == len(options) and len({about for about, _ in lists}) == 1:
                return lists[0][0], frozenset().union(*(names for _, names in lists))
    return None
