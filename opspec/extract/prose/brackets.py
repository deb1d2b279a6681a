"""What stands in brackets: a range `[-1, n)`, a set `{0, 1}`, a list `[1, 1, h, w]` or a shape `(N, C, ...)`."""

from typing import NamedTuple

from opspec.expr.build import all_of, apply
from opspec.expr.nodes import Compare, Const, Expr, Index, ListOf, Var
from opspec.expr.types import NUMBER_LISTS, TENSORS, Kind
from opspec.extract.prose.comparisons import between, either, equal
from opspec.extract.prose.cursor import Cursor
from opspec.extract.prose.facts import SYMBOL, Layout
from opspec.extract.prose.lexer import CLOSERS, OPENERS, NotRead
from opspec.extract.prose.literals import read_value
from opspec.extract.prose.operands import Operand, meaning, tensor_of
from opspec.extract.prose.terms import whole

_MAX_ITEMS = 64


class Bracket(NamedTuple):
    ends: str  # such as "[)"
    items: Layout


def read_bracket(cursor: Cursor, operand: Operand) -> Bracket:
    words = cursor.words
    opener = words.kind
    if opener not in OPENERS:
        raise NotRead
    words.next()
    items: list[Expr | None] = []
    while words.kind not in CLOSERS:
        items.append(_item(cursor, operand))
        separated = words.take("comma") or words.take("and") or items[-1] is None
        if len(items) > _MAX_ITEMS or not (separated or words.kind in CLOSERS):
            raise NotRead
    closer = words.kind
    words.next()
    return Bracket(opener + closer, tuple(items))


def _item(cursor: Cursor, operand: Operand) -> Expr | None:
    """A value, or None for `...`, `*` and `B...`, which stand for any number of dims."""
    words = cursor.words
    if words.take("operator", "*"):
        words.skip("number", "symbol")
        return None
    if words.ahead("symbol", "..."):
        words.next()
    return None if words.take("...") else read_value(cursor, operand)


def is_layout(bracket: Bracket, operand: Operand, cursor: Cursor, ranged: bool) -> bool:
    if cursor.page.kind(operand.owner) not in TENSORS or bracket.ends not in ("()", "[]", "{}"):
        return False
    if operand.about == "shape":
        return not ranged
    numbers = all(isinstance(item, Const) for item in bracket.items)
    if operand.about in ("dims", "size", "extent"):  # 维度为[2, 6] is a range of ranks, 维度为(N, C) a shape
        return not ranged and (not numbers or len(bracket.items) < 2 or bracket.ends == "()")
    return operand.about is None and not ranged and (not numbers or len(bracket.items) < 2)


def layout_claim(brackets: list[Bracket], operand: Operand, cursor: Cursor) -> Expr:
    layouts = [_layout(bracket.items, operand, cursor) for bracket in brackets]
    return cursor.page.laid_out(tensor_of(operand, cursor.page), layouts)


def _layout(items: Layout, operand: Operand, cursor: Cursor) -> Layout:
    names = [item.name.removeprefix(SYMBOL) if isinstance(item, Var) else "" for item in items]
    if None in items and (items.count(None) > 1 or any(name[-1:].isdigit() for name in names)):
        raise NotRead  # a series, such as [A1, ..., Ai, R1, ..., Rj]
    param = cursor.page.param_of(operand.owner)
    ranks = cursor.page.ranks.get(param.name, ()) if param else ()
    if names[:1] == ["batch"] and None not in items and set(ranks) != {len(items)}:
        return None, *items[1:]  # in matmul, any number of dims
    dims = tuple(item and whole(item) for item in items)
    if any(dim and cursor.page.kind(dim) is not Kind.INT for dim in dims):
        raise NotRead
    return dims


def bracket_claim(bracket: Bracket, operand: Operand, cursor: Cursor, ranged: bool) -> Expr:
    """`ranged`: the phrase has a word such as 范围, so two numbers are the ends of a range."""
    page = cursor.page
    items = [item for item in bracket.items if item is not None]
    if len(items) < len(bracket.items) or not items:
        raise NotRead
    is_list = page.kind(operand.owner) in NUMBER_LISTS and operand.about in (None, "value")
    if is_list and not ranged and bracket.ends in ("[]", "()"):
        if len(items) < 3:
            raise NotRead  # a range of the elements, or the list itself
        return _list_claim(operand.owner, items, cursor)
    value = meaning(operand, page)
    if len(items) == 2 and "{" not in bracket.ends and page.kind(items[0]) in (Kind.INT, Kind.FLOAT, Kind.SCALAR):
        return between(items[0], value, items[1], page, (bracket.ends[0] == "[", bracket.ends[1] == "]"))
    return either(equal(value, item, page) for item in items)


def _list_claim(owner: Expr, items: list[Expr], cursor: Cursor) -> Expr:
    """Only the length and the numbers of `[1, 1, h, w]` can be checked."""
    numbers = [item.value for item in items if isinstance(item, Const) and isinstance(item.value, int)]
    if len(numbers) == len(items):
        if numbers == sorted(set(numbers)) and cursor.words.kinds.count("[") < 2 and cursor.words.kind != "when":
            raise NotRead  # the list itself, or the values that its elements may take
        return Compare("==", owner, ListOf(tuple(items)))
    fixed = [
        equal(Index(owner, Const(at)), item, cursor.page) for at, item in enumerate(items) if isinstance(item, Const)
    ]
    return all_of([Compare("==", apply("len", owner), Const(len(items))), *fixed])
