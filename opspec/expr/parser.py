"""Text to a rule's tree. Python's `ast` reads the syntax; nothing is ever executed."""

import ast
import keyword
import math
import re
import warnings
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise

from opspec.catalog.dtypes import DTYPES
from opspec.catalog.formats import FORMATS
from opspec.errors import OpspecError, did_you_mean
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
    Named,
    Not,
    Over,
    Slice,
    Var,
    children,
)
from opspec.expr.printer import KEYWORDS

MAX_LENGTH = 100_000
MAX_DEPTH = 40
MAX_DEPTH_WRITTEN_OUT = 100  # With the value of each name in its place.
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
def parse(text: str, named: tuple[Named, ...] = ()) -> Expr:
    """`named` has the named values that the text may use."""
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
    node = _convert(tree.body, {each.name: each for each in named}, frozenset(), 0)
    size, depth = _extent(node) if named else (0, 0)
    if size > MAX_LENGTH or depth > MAX_DEPTH_WRITTEN_OUT:
        limits = f"more than {MAX_LENGTH} parts, or is nested more than {MAX_DEPTH_WRITTEN_OUT} deep"
        raise ExprError(f"with its named values written out, the rule has {limits}")
    return node


@lru_cache(maxsize=1 << 14)
def _extent(node: Expr) -> tuple[int, int]:
    """The number of nodes, and the depth. A few names that each use the one before twice make a huge tree."""
    parts = list(map(_extent, children(node)))
    return 1 + sum(size for size, _ in parts), 1 + max((depth for _, depth in parts), default=0)


def _as_python(match: re.Match[str]) -> str:
    string, word = match.groups()
    if not string and not word:
        raise ExprError("cannot read the rule: '#' is not part of the rule language")
    return string or (f" if {_IMPLIES} else " if word == "implies" else word + _SUFFIX)


def _convert(node: ast.expr, named: Mapping[str, Named], bound: frozenset[str], depth: int) -> Expr:
    if depth > MAX_DEPTH:
        raise ExprError(f"the rule is nested more than {MAX_DEPTH} deep")

    def inner(child: ast.expr) -> Expr:
        return _convert(child, named, bound, depth + 1)

    match node:
        case ast.Name(name):
            return _name(name.removesuffix(_SUFFIX), named, bound)
        case ast.Constant(bool() | int() | float() | str() as value):
            return _constant(value)
        case ast.Call(ast.Name("arg"), [ast.Constant(str() as name)], []):
            return Arg(name)
        case ast.Call(ast.Name("named"), [ast.Constant(str() as name)], []):
            if name not in named:
                raise ExprError(f"there is no named value {name!r}{did_you_mean(name, named)}")
            return named[name]
        case ast.Call(
            ast.Name("all" | "any" | "sum" as fold),
            [ast.GeneratorExp(body, [ast.comprehension(ast.Name(var), source, [], 0)])],
            [],
        ) if var.isascii():
            return Over(fold, var, inner(source), _convert(body, named, bound | {var}, depth + 1))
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
        case ast.BinOp(_, ast.Pow() | ast.BitXor()):
            raise ExprError("write a power as pow(a, b)")
        case ast.IfExp(ast.Name(marker), condition, then) if marker == _IMPLIES:
            return Implies(inner(condition), inner(then))
        case ast.IfExp(condition, then, otherwise):
            return IfElse(inner(condition), inner(then), inner(otherwise))
    raise ExprError(_UNSUPPORTED.get(type(node), "this syntax is not part of the rule language"))


_UNSUPPORTED: dict[type[ast.expr], str] = {
    ast.Attribute: "write a property as a function: shape(x), not x.shape",
    ast.Tuple: "write alternatives as {a, b} and a shape as [a, b], not (a, b)",
}


def _name(name: str, named: Mapping[str, Named], bound: frozenset[str]) -> Expr:
    if name in bound:
        return Var(name)
    if name in DTYPES:
        return Dtype(name)
    return Format(name) if name in FORMATS else named.get(name) or Arg(name)


def _constant(value: bool | int | float | str) -> Const:
    if (isinstance(value, int) and value > INT64_MAX) or (isinstance(value, float) and math.isinf(value)):
        raise ExprError("a number in the rule is too large: integers have 64 bits")
    if isinstance(value, str) and not value.isprintable():
        raise ExprError("a string in the rule holds a character that cannot be printed")
    return Const(value)
