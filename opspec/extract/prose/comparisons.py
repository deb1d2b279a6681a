"""Comparisons between two meanings, with the allowances that prose makes for operands of different kinds."""

from collections.abc import Iterable

from opspec.catalog.dtypes import DTYPES
from opspec.expr.build import MIRRORED, all_of, any_of, apply, minus, one_of
from opspec.expr.nodes import (
    Apply,
    Arg,
    Arith,
    Compare,
    CompareOp,
    Const,
    Dtype,
    Expr,
    Format,
    Index,
    Not,
    SetOf,
    Slice,
    Var,
)
from opspec.expr.types import NUMBERS, Kind
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.lexer import NotRead
from opspec.extract.prose.terms import INFINITY, whole

OPERATORS: dict[str, CompareOp] = {"==": "==", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">=", "beyond": ">"}
TRUE = Const(True)


def compared(op: CompareOp, left: Expr, right: Expr, page: PageFacts) -> Expr:
    if isinstance(left, Const) and not isinstance(right, Const):
        return compared(MIRRORED[op], right, left, page)
    if isinstance(right, Const) and right.value in (INFINITY.value, -float(INFINITY.value)):
        if op in ("==", "!=") or (op in ("<", "<=")) != (right == INFINITY):
            raise NotRead
        return TRUE
    if op == "==":
        return equal(left, right, page)
    if op == "!=":
        same = equal(left, right, page)
        return Compare("!=", same.left, same.right) if isinstance(same, Compare) else Not(same)
    left = _each_dim(left, page)
    if isinstance(left, Const) or page.kind(left) not in NUMBERS or page.kind(right) not in NUMBERS:
        raise NotRead
    return Compare(op, left, right)


def between(low: Expr, value: Expr, high: Expr, page: PageFacts, closed: tuple[bool, bool] = (True, True)) -> Expr:
    lower = compared(">=" if closed[0] else ">", value, low, page)
    upper = compared("<=" if closed[1] else "<", value, high, page)
    if isinstance(low, Const) and isinstance(high, Const) and float(low.value) > float(high.value):
        raise NotRead
    if low == Const(0) and closed[0] and isinstance(value, Apply) and value.function in ("rank", "len", "numel"):
        return upper
    if TRUE in (lower, upper):
        return upper if lower == TRUE else lower
    return all_of([Compare("<=" if closed[0] else "<", low, value), upper])


def equal(left: Expr, right: Expr, page: PageFacts) -> Expr:
    if INFINITY in (left, right, minus(right)):
        raise NotRead
    left = _each_dim(left, page) if page.kind(right) is Kind.INT and isinstance(right, Const) else left
    kinds = page.kind(left), page.kind(right)
    match left, right:
        case _, Const(value) if kinds[0] is Kind.BOOL and value in (0, 1):
            return left if value else Not(left)
        case _, Dtype(name) if kinds[0] is Kind.INT and isinstance(left, Arg):  # a dtype passed as its enumerator
            return Compare("==", left, Const(DTYPES[name].value))
        case Arg(), Const(int(value)) if kinds[0] is Kind.DTYPE:
            return Compare("==", left, _dtype_numbered(value))
        case Var(each), Index(Apply("shape")) if _is_contents(page.each_of.get(each)):
            raise NotRead  # `bias的值等于x的第一维` is about its length
        case Apply("broadcast" | "promote"), Apply("shape" | "dtype"):
            left, right = right, left
        case Apply("numel"), Arith(_, Apply("len"), _):
            raise NotRead  # this "size" is more likely a rank
        case _, Format(name) if kinds[0] is Kind.STRING:
            return Compare("==", left, Const(name))
        case (Apply("shape", (tensor,)), other) | (other, Apply("shape", (tensor,))) if Kind.INT in kinds:
            if isinstance(other, Const):  # `shape为2` may give the rank
                raise NotRead
            return Compare("==", apply("numel", tensor), whole(other))
        case Apply("dtype", (one,)), Apply("dtype", (other,)) if (page.kind(one) is Kind.SCALAR) != (
            page.kind(other) is Kind.SCALAR
        ):
            return apply("castable", *((left, right) if page.kind(one) is Kind.SCALAR else (right, left)))
    if kinds[0] in NUMBERS and kinds[1] in NUMBERS:
        if Kind.INT in kinds and Kind.SCALAR not in kinds:
            left, right = whole(left), whole(right)
    elif kinds[0] is not kinds[1]:
        raise NotRead
    return Compare("==", left, right)


def _is_contents(source: Expr | None) -> bool:
    return isinstance(source, Apply) and source.function == "values"


def _each_dim(node: Expr, page: PageFacts) -> Expr:
    """Against a number, `后两维` is each of them."""
    return page.each(node) if isinstance(node, Slice) else node


def _dtype_numbered(value: int) -> Dtype:
    for info in DTYPES.values():
        if info.value == value:
            return Dtype(info.name)
    raise NotRead


def either(options: Iterable[Expr]) -> Expr:
    """The disjunction, as `x in {…}` where it only lists values of one thing."""
    claims = list(options)
    if TRUE in claims or any(Not(claim) in claims for claim in claims):
        return TRUE
    values: list[Expr] = []
    for claim in claims:
        if not (
            isinstance(claim, Compare) and claim.op in ("==", "in") and claim.left == getattr(claims[0], "left", 0)
        ):
            return any_of(claims)
        values += claim.right.items if isinstance(claim.right, SetOf) else (claim.right,)
    return one_of(claim.left, values) if isinstance(claim := claims[0], Compare) else any_of(claims)
