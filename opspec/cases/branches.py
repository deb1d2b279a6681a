"""The branches of a spec: which one a call takes, and the layouts and modes that choose between them."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from opspec.expr.named import unwrapped
from opspec.expr.nodes import (
    Arg,
    Compare,
    Const,
    Expr,
    IfElse,
    Implies,
    Not,
    SetOf,
    Var,
    applies,
    children,
    conjuncts,
    map_children,
    walk,
)

_MAX_SCENARIOS = 32


@lru_cache(maxsize=1 << 16)
def conditions(node: Expr) -> tuple[Expr, ...]:
    """The conditions of the `if`s in an expression, but for those that depend on a loop."""
    own = [node.condition] if isinstance(node, IfElse) and _is_closed(node.condition) else []
    return tuple(dict.fromkeys([*own, *(condition for child in children(node) for condition in conditions(child))]))


@lru_cache(maxsize=1 << 16)
def taking(node: Expr, outcomes: tuple[bool | None, ...]) -> Expr:
    """The expression without names, and with just the branches that these outcomes of its `conditions` lead to."""
    return _taking(node, dict(zip(conditions(node), outcomes, strict=True)))


def _taking(node: Expr, outcomes: Mapping[Expr, bool | None]) -> Expr:
    node = unwrapped(node)
    if isinstance(node, IfElse) and (test := outcomes.get(node.condition)) is not None:
        return _taking(node.then if test else node.otherwise, outcomes)
    return map_children(node, lambda child: _taking(child, outcomes))


def scenarios(rules: Iterable[Expr]) -> list[Expr]:
    """Claims that each pick a layout or the like. Many rules change with it, so each needs a search of its own."""
    found = (claim for rule in rules for claim in _scenarios(rule))
    return list(dict.fromkeys(found))[:_MAX_SCENARIOS]


@lru_cache(maxsize=1 << 14)
def _scenarios(node: Expr) -> tuple[Expr, ...]:
    own = _picks(node) if isinstance(node, (IfElse, Implies)) else ()
    return tuple(dict.fromkeys([*own, *(claim for child in children(node) for claim in _scenarios(child))]))


def _picks(node: IfElse | Implies) -> Iterator[Expr]:
    strings = [claim for part in conjuncts(node.condition) for claim in _string_choices(part)]
    yield from strings
    if isinstance(node, IfElse) and not strings and _is_closed(node.condition):
        yield node.condition
        if not isinstance(node.otherwise, IfElse) and not applies(node.otherwise, "unknown"):
            yield Not(node.condition)


def _string_choices(claim: Expr) -> list[Expr]:
    match claim:
        case Compare("==" | "in", Arg() as attribute, right):
            options = right.items if isinstance(right, SetOf) else (right,)
            return [
                Compare("==", attribute, one) for one in options if isinstance(one, Const) and type(one.value) is str
            ]
    return []


def _is_closed(claim: Expr) -> bool:
    return not any(isinstance(part, Var) for part in walk(claim))
