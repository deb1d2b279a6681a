"""Constructors that keep a tree in its one canonical form, so that equal rules print alike."""

from collections.abc import Iterable

from opspec.catalog.dtypes import DTYPES
from opspec.catalog.formats import FORMATS
from opspec.expr.nodes import (
    And,
    Apply,
    Compare,
    CompareOp,
    Const,
    Dtype,
    Expr,
    Format,
    Implies,
    Neg,
    Not,
    Or,
    Over,
    SetOf,
    flatten,
)

OPPOSITE: dict[CompareOp, CompareOp] = {
    "==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">", "in": "not in", "not in": "in",
}  # fmt: skip
# The operator that says the same with its operands swapped.
MIRRORED: dict[CompareOp, CompareOp] = {"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}

_CATALOG_ORDER = {name: position for position, name in enumerate([*DTYPES, *FORMATS])}


def apply(function: str, *args: Expr) -> Apply:
    return Apply(function, args)


def all_of(parts: Iterable[Expr]) -> Expr:
    return flatten(And, parts)


def any_of(parts: Iterable[Expr]) -> Expr:
    return flatten(Or, parts)


def minus(operand: Expr) -> Expr:
    if isinstance(operand, Const) and not isinstance(operand.value, (str, bool)):
        return Const(-operand.value)
    return Neg(operand)


def set_of(items: Iterable[Expr]) -> SetOf:
    """Literals in catalogue or ascending order, then the other items as given."""

    def order(item: Expr) -> tuple[int, float, str]:
        if isinstance(item, (Dtype, Format)):
            return 0, _CATALOG_ORDER[item.name], ""
        if isinstance(item, Const):
            return (1, 0, item.value) if isinstance(item.value, str) else (0, item.value, "")
        return 2, 0, ""

    return SetOf(tuple(sorted(dict.fromkeys(items), key=order)))


def one_of(value: Expr, options: Iterable[Expr]) -> Expr:
    """`value in {…}`, or `value == …` for a single option."""
    allowed = set_of(options)
    return Compare("==", value, allowed.items[0]) if len(allowed.items) == 1 else Compare("in", value, allowed)


def implies(condition: Expr, then: Expr) -> Expr:
    if isinstance(then, Implies):
        return Implies(all_of([condition, then.condition]), then.then)
    return Implies(condition, then)


def negate(node: Expr) -> Expr:
    """The opposite claim, with the negation pushed as far in as it goes."""
    match node:
        case Compare(op, left, right):
            return Compare(OPPOSITE[op], left, right)
        case Not(operand):
            return operand
        case And(items):
            return any_of(map(negate, items))
        case Or(items):
            return all_of(map(negate, items))
        case Implies(condition, then):
            return all_of([condition, negate(then)])
        case Over("all" | "any" as fold, var, source, body):
            return Over("any" if fold == "all" else "all", var, source, negate(body))
        case Const(value):
            return Const(not value)
    return Not(node)
