"""One piece of math to its statements: assignments, and the ranges of indices."""

import re

from msgspec import Struct

from opspec.document.latex import ALIGNMENT
from opspec.formula.functions import function_named
from opspec.formula.nodes import DOTS, TRUE, Call, Const, Node, Op, Symbol, Unread, op, walk
from opspec.formula.parser import parse, parse_list
from opspec.formula.tokens import GAP, ROW, nesting, split, tokenize

_LAYOUT = re.compile(rf"\\(?:begin|end)\{{(?:{ALIGNMENT}|array)\}}")
_UPDATES = ("+=", "-=", "*=", "/=")


class Assignment(Struct, frozen=True):
    targets: tuple[Symbol | Call, ...]  # `y = f(x) = …` has two
    value: Node | Unread  # a definition that nothing needs may stay unread
    condition: Node = TRUE
    in_place: bool = False  # written with `←`


class Range(Struct, frozen=True):
    """`k = 0, 1, …, K - 1`"""

    letter: str
    first: Node
    last: Node


def read_statements(latex: str) -> list[Assignment | Range]:
    statements: list[Assignment | Range] = []
    for row in _rows(tokenize(latex)):
        row, ranges = _without_ranges(row)
        statements += ranges
        for part in _parts(row):
            if found := _statement(part):
                statements.append(found)
    return statements


def _rows(tokens: list[str]) -> list[list[str]]:
    """A row that starts with `=` or `+` goes on from the one above."""
    if tokens[:1] == ["⦃"] and tokens[-1] == "⦄":  # a system of equations
        tokens = tokens[1:-1]
    flat, depth = [], 0
    for token in tokens:
        if depth == 0 and (token == "&" or _LAYOUT.fullmatch(token)) and (token != "&" or _aligns(tokens)):
            continue
        depth += nesting(token)
        flat.append(token)
    rows: list[list[str]] = []
    for row in filter(None, split(flat, ROW)):
        if rows and (row[0] in ("=", "+", "-", "*") or rows[-1][-1] in ("=", "+", "-", "*")):
            rows[-1] += row
        else:
            rows.append(row)
    return rows


def _aligns(tokens: list[str]) -> bool:
    """In a single row with no `&=`, a bare `&` is the operator."""
    return ROW in tokens or any(_LAYOUT.fullmatch(token) for token in tokens)


def _without_ranges(row: list[str]) -> tuple[list[str], list[Range]]:
    """Takes off a closing `(i = 0, 1, …, n - 1)`, with or without its brackets."""
    for at in reversed(range(1, len(row) - 4)):
        if len(row[at]) == 1 and row[at + 1] == "=" and row[at + 2].isdigit() and row[at + 3] == ",":
            start, end = at, len(row)
            while start and row[start - 1] in ("(", "{", ",", GAP):
                start -= 1
                end -= row[start] in "({"
            items = parse_list(row[at + 2 : end - (row[-1] == ".")])
            if start and DOTS in items and (items[1] == DOTS or items[1] == Const(int(row[at + 2]) + 1)):
                rest, ranges = _without_ranges(row[:start])
                return rest, [*ranges, Range(row[at], items[0], items[-1])]
    return row, []


def _parts(row: list[str]) -> list[list[str]]:
    # `where` also names a function.
    row = ["," if token == "where" and row[at + 1 : at + 2] != ["("] else token for at, token in enumerate(row)]
    parts = [part[:-1] if part[-1:] == ["."] else part for part in split(row, ",", ";", GAP)]
    return [part for part in parts if part]


def _statement(tokens: list[str]) -> Assignment | None:
    condition: Node = TRUE
    if tokens[0] == "if" and len(sides := split(tokens[1:], ":")) == 2 and all(sides):
        condition, tokens = parse(sides[0]), sides[1]
    for sign in _UPDATES:
        if len(sides := split(tokens, sign)) == 2 and isinstance(target := parse(sides[0]), Symbol):
            return Assignment((target,), op(sign[0], target, parse(sides[1])), condition)
    members = [_member(each) for each in split(tokens, "=", ":=", "←")]
    if len(members) == 1:
        if len(split(tokens, "∈")) == 2:  # It says where a symbol lies.
            return None
        raise members[0] if isinstance(members[0], Unread) else Unread("this is no assignment")
    if isinstance(members[0], Unread):
        raise members[0]
    if isinstance(members[0], Call) and members[0].head.name in ("shape", "dtype"):
        return None
    targets: list[Symbol | Call] = []
    for member in members[:-1]:
        if not isinstance(member, Symbol | Call) or not _is_target(member):
            break
        targets.append(member)
    if not targets:
        raise Unread("the left side is not a name")
    value = _chosen(members[1:])
    if (listed := _member_of_sequence(value)) is not None:
        if listed.name == getattr(targets[0], "name", None):
            return None
        value = listed
    return Assignment(tuple(each for each in targets if each != value), value, condition, "←" in tokens)


def _member(tokens: list[str]) -> Node | Unread:
    try:
        return parse(tokens)
    except Unread as fault:
        return fault


def _is_target(node: Symbol | Call) -> bool:
    return isinstance(node, Symbol) or all(isinstance(arg, Symbol) for arg in node.args)


def _chosen(members: list[Node | Unread]) -> Node | Unread:
    """Of `a = b = c`, the last is the most explicit. A known function needs no explaining, and is more exact."""
    first = members[0]
    is_known = isinstance(first, Op) and first.name == "abs"
    if isinstance(first, Call) and (function := function_named(first.head.name)):
        is_known = not function.has_variants or isinstance(members[-1], Unread)
    return first if is_known else members[-1]


def _member_of_sequence(node: Node | Unread) -> Symbol | None:
    """The `x` of `[x_0, x_1, …, x_{n-1}]`, which may be transposed."""
    if isinstance(node, Op) and node.name == "**" and node.args[1] == Symbol("T"):
        node = node.args[0]
    if not isinstance(node, Op) or node.name != "list" or DOTS not in walk(node):
        return None
    items = [item for item in node.args if item != DOTS]
    names = {(item.name, item.scripts[:-1]) if isinstance(item, Symbol) and item.scripts else None for item in items}
    only = names.pop() if len(names) == 1 else None
    return only and Symbol(*only)
