"""Recognise the claims that a person would put as one clause, such as a range or "the same shape as"."""

from typing import NamedTuple

from opspec.expr.build import MIRRORED, OPPOSITE
from opspec.expr.nodes import (
    And,
    Apply,
    Arg,
    Arith,
    Compare,
    Const,
    Expr,
    Index,
    ListOf,
    Named,
    Neg,
    Not,
    Or,
    SetOf,
    Var,
    walk,
)

_SHARED_PROPERTIES = ("dtype", "format", "shape", "rank", "numel", "len")


class Clause(NamedTuple):
    template: str  # A key of `Phrasebook.claims`.
    operands: tuple[Expr, ...]
    affirmed: bool = True


def as_clause(claim: Expr) -> Clause | None:
    """The claim as one clause; None if it takes several."""
    match claim:
        case Compare():
            return _comparison(claim)
        case Apply(function, args):
            return Clause(function, args)
        case Const(value):
            return Clause("always", (), bool(value))
        case And((first, second)):
            return as_range(first, second)
        case Or((Compare("==", subject, ListOf()), *_) as items):
            return _one_of_shapes(subject, items)
        case Not(Apply(function, args)):
            return Clause(function, args, affirmed=False)
        case Not(operand) if _is_flag(operand):
            return Clause("is", (operand, Const(False)))
    return Clause("is", (claim, Const(True))) if _is_flag(claim) else None


def as_range(first: Expr, second: Expr) -> Clause | None:
    """`low <= x` and `x < high`, however each is turned, as one clause."""
    for one, other in ((first, second), (second, first)):
        match _ascending(one), _ascending(other):
            case Compare(low_op, low, subject), Compare(high_op, same, high) if subject == same and _varies(subject):
                tensor = _tensor_with_axes(low, high, high_op) if low_op == "<=" else None
                if tensor:
                    return Clause("an axis", (subject, tensor))
                return Clause(f"{low_op} {high_op}", (subject, low, high))
    return None


def _one_of_shapes(subject: Expr, claims: tuple[Expr, ...]) -> Clause | None:
    """`shape(x) == [a, b] or shape(x) == [b]`."""
    shapes = tuple(one.right for one in claims if isinstance(one, Compare) and (one.op, one.left) == ("==", subject))
    return Clause("is", (subject, SetOf(shapes))) if len(shapes) == len(claims) else None


def _ascending(claim: Expr) -> Compare | None:
    if not isinstance(claim, Compare) or claim.op not in ("<", "<=", ">", ">="):
        return None
    return claim if claim.op.startswith("<") else Compare(MIRRORED[claim.op], claim.right, claim.left)


def _tensor_with_axes(low: Expr, high: Expr, high_op: str) -> Expr | None:
    """The tensor, if the bounds are those of its axes. A tensor of rank 0 may count as having one."""
    match low:
        case Neg((Apply("rank", (tensor,)) | Apply("max", (Apply("rank", (tensor,)), Const(1)))) as rank):
            if high == (rank if high_op == "<" else Arith("-", rank, Const(1))):
                return tensor
    return None


def _comparison(claim: Compare) -> Clause:
    if claim.op in ("!=", "not in"):
        return _comparison(Compare(OPPOSITE[claim.op], claim.left, claim.right))._replace(affirmed=False)
    if claim.op in MIRRORED and _varies(claim.right) and not _varies(claim.left):
        return _comparison(Compare(MIRRORED[claim.op], claim.right, claim.left))
    return _worded_comparison(claim)


def _worded_comparison(claim: Compare) -> Clause:
    match claim:
        case Compare("==", Apply("numel", subject), Const(0)):
            return Clause("empty", subject)
        case Compare(">", Apply("numel", subject), Const(0)) | Compare(">=", Apply("numel", subject), Const(1)):
            return Clause("empty", subject, affirmed=False)
        case Compare("==", Arith("%", number, divisor), Const(0)):
            return Clause("multiple", (number, divisor))
        case Compare("==", Apply(what, (one,)), Apply(same, (other,))) if what == same and what in _SHARED_PROPERTIES:
            return Clause(f"same {what}", (one, other))
        case Compare("in", left, right):
            return Clause("is" if isinstance(right, SetOf) else "member", (left, right))
        case Compare("==", left, right) if isinstance(right, ListOf) or not _varies(right):
            return Clause("is", (left, right))
    return Clause(claim.op, (claim.left, claim.right))


def _varies(value: Expr) -> bool:
    return any(isinstance(part, (Arg, Var, Named)) for part in walk(value))


def _is_flag(claim: Expr) -> bool:
    """A bool that is looked up, not worked out."""
    return isinstance(claim, (Arg, Var, Named, Index))
