"""`floor` and `ceil` where they need no double, which would be inexact beyond 53 bits."""

from opspec.expr.named import unwrapped
from opspec.expr.nodes import Apply, Arith, Expr
from opspec.expr.typecheck import Kinds, kind_of
from opspec.expr.types import Kind


def in_integers(rounding: Apply, kinds: Kinds) -> Expr | None:
    """The same value by integer arithmetic, if the operand is an int or a quotient of two."""
    (operand,) = rounding.args
    match unwrapped(operand):
        case Arith("/", left, right) if kind_of(left, kinds) is kind_of(right, kinds) is Kind.INT:
            return Arith("//", left, right) if rounding.function == "floor" else Apply("ceil_div", (left, right))
    return operand if kind_of(operand, kinds) is Kind.INT else None
