"""Text to a rule's tree. Python's `ast` reads the syntax; nothing is ever executed."""

import ast
import keyword
import math
import re
import warnings
from functools import lru_cache
from itertools import pairwise

from opspec.catalog.dtypes import DTYPES
from opspec.catalog.formats import FORMATS
from opspec.errors import OpspecError
from opspec.expr.build import all_of, any_of, minus, set_of
from opspec.expr.nodes import (
    Apply,
    Arg,
    Arith,
    ArithOp,
    Compare,
    CompareOp,
    Const,
    Dtype,
    Expr,
    Format,
    IfElse,
    Implies,
    Index,
    ListOf,
    Not,
    Over,
    Slice,
    Var,
)
from opspec.expr.printer import KEYWORDS

MAX_LENGTH = 100_000
MAX_DEPTH = 40
INT64_MAX = 2**63 - 1

# Two things are not Python. Parameters may be called `from` or `lambda`, so those names get a suffix; and
# `a implies b` is handed to `ast` as `a if <marker> else b`, which binds and associates the same way.
_SUFFIX = "_ǀ"
_IMPLIES = "implies" + _SUFFIX
_RENAMED = "|".join(sorted(set(keyword.kwlist) - KEYWORDS))
_NOT_PYTHON = re.compile(rf"""("(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?)|\b(implies|{_RENAMED})\b|#""", re.DOTALL)

_ARITH: dict[type[ast.operator], ArithOp] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
}  # fmt: skip
_COMPARE: dict[type[ast.cmpop], CompareOp] = {
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.In: "in", ast.NotIn: "not in",
}  # fmt: skip


class ExprError(OpspecError):
    """An expression that is not in the rule language, or whose types do not fit."""


@lru_cache(maxsize=1 << 16)
def parse(text: str) -> Expr:
    if len(text) > MAX_LENGTH:
        raise ExprError(f"the rule is longer than {MAX_LENGTH} characters")
    source = _NOT_PYTHON.sub(_as_python, text)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about odd escapes and literals, which are judged below
            tree = ast.parse(source.strip().replace("\n", " "), mode="eval")
    except (RecursionError, MemoryError):
        raise ExprError(f"the rule is nested more than {MAX_DEPTH} deep") from None
    except (SyntaxError, ValueError) as error:
        raise ExprError(f"cannot read the rule: {error.args[0]}") from None
    return _convert(tree.body, frozenset(), 0)


def _as_python(match: re.Match[str]) -> str:
    string, word = match.groups()
    if not string and not word:
        raise ExprError("cannot read the rule: '#' is not part of the rule language")
    return string or (f" if {_IMPLIES} else " if word == "implies" else word + _SUFFIX)


def _convert(node: ast.expr, bound: frozenset[str], depth: int) -> Expr:
    if depth > MAX_DEPTH:
        raise ExprError(f"the rule is nested more than {MAX_DEPTH} deep")

    def inner(child: ast.expr) -> Expr:
        return _convert(child, bound, depth + 1)

    match node:
        case ast.Name(name):
            return _name(name.removesuffix(_SUFFIX), bound)
        case ast.Constant(bool() | int() | float() | str() as value):
            return _constant(value)
        case ast.Call(ast.Name("arg"), [ast.Constant(str() as name)], []):
            return Arg(name)
        case ast.Call(
            ast.Name("all" | "any" | "sum" as fold),
            [ast.GeneratorExp(body, [ast.comprehension(ast.Name(var), source, [], 0)])],
            [],
        ) if var.isascii():
            return Over(fold, var, inner(source), _convert(body, bound | {var}, depth + 1))
        case ast.Call(ast.Name(function), args, []):
            return Apply(function.removesuffix(_SUFFIX), tuple(map(inner, args)))
        case ast.Compare(left, ops, rest) if all(type(op) in _COMPARE for op in ops):
            pairs = pairwise(map(inner, [left, *rest]))
            return all_of(Compare(_COMPARE[type(op)], *pair) for op, pair in zip(ops, pairs, strict=True))
        case ast.Set(items):
            return set_of(map(inner, items))
        case ast.List(items):
            return ListOf(tuple(map(inner, items)))
        case ast.Subscript(base, ast.Slice(start, stop, None)):
            return Slice(inner(base), inner(start) if start else None, inner(stop) if stop else None)
        case ast.Subscript(base, index):
            return Index(inner(base), inner(index))
        case ast.BoolOp(op, items):
            return (all_of if isinstance(op, ast.And) else any_of)(map(inner, items))
        case ast.UnaryOp(ast.Not(), operand):
            return Not(inner(operand))
        case ast.UnaryOp(ast.USub(), operand):
            return minus(inner(operand))
        case ast.BinOp(left, op, right) if type(op) in _ARITH:
            return Arith(_ARITH[type(op)], inner(left), inner(right))
        case ast.IfExp(ast.Name(marker), condition, then) if marker == _IMPLIES:
            return Implies(inner(condition), inner(then))
        case ast.IfExp(condition, then, otherwise):
            return IfElse(inner(condition), inner(then), inner(otherwise))
    raise ExprError(_UNSUPPORTED.get(type(node), "this syntax is not part of the rule language"))


_UNSUPPORTED: dict[type[ast.expr], str] = {
    ast.Attribute: "write a property as a function: shape(x), not x.shape",
    ast.Tuple: "write alternatives as {a, b} and a shape as [a, b], not (a, b)",
}


def _name(name: str, bound: frozenset[str]) -> Expr:
    if name in bound:
        return Var(name)
    if name in DTYPES:
        return Dtype(name)
    return Format(name) if name in FORMATS else Arg(name)


def _constant(value: bool | int | float | str) -> Const:
    if (isinstance(value, int) and value > INT64_MAX) or (isinstance(value, float) and math.isinf(value)):
        raise ExprError("a number in the rule is too large: integers have 64 bits")
    if isinstance(value, str) and not value.isprintable():
        raise ExprError("a string in the rule holds a character that cannot be printed")
    return Const(value)
