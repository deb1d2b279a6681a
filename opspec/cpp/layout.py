"""Breaks C++ into lines as upstream's style does: 120 columns, with continuations aligned after the bracket."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from opspec.cpp.spelling import comment_line, one_line, string_literal

WIDTH = 120
INDENT = "    "
_NARROWEST = 40  # Columns; an aligned continuation that would have fewer is indented instead.
_WORD = re.compile(r" *\S+(?: = \{\},?)? *")  # A value stays with its label.
_UNBREAKABLE = re.compile(r" *(?:[!-~]{1,60}|.)[、，。；：）]?")


class Group(NamedTuple):
    """Parts that go on one line if they fit, and otherwise fill as many as they need."""

    opening: str
    parts: Sequence["Code"]
    separator: str = ","
    closing: str = ""


class Prose(NamedTuple):
    """A string literal, which may be broken at its spaces."""

    text: str


Code: TypeAlias = str | Group | Prose


def call(function: str, *arguments: Code) -> Group:
    return Group(f"{function}(", arguments, ",", ")")


def braced(items: Iterable[Code]) -> Group:
    return Group("{", tuple(items), ",", "}")


def flat(code: Code) -> str:
    if isinstance(code, Group):
        return code.opening + f"{code.separator} ".join(map(flat, code.parts)) + code.closing
    return string_literal(code.text) if isinstance(code, Prose) else code


def statement(code: Code, depth: int, before: str = "", after: str = ";") -> str:
    start = INDENT * depth + before
    return start + _fitted(code, len(start), len(after), len(INDENT) * depth) + after


def _fitted(code: Code, column: int, reserved: int, margin: int) -> str:
    """The code from `column` on, leaving `reserved` columns after it. `margin` is where its line's text starts."""
    text = flat(code)
    if isinstance(code, str) or column + len(text) + reserved <= WIDTH:
        return text
    if isinstance(code, Prose):
        width = max(WIDTH - column - reserved - len('""'), _NARROWEST)
        return ("\n" + " " * column).join(f'"{line}"' for line in _wrapped(text[1:-1], width))
    start = column + len(code.opening)
    if WIDTH - start >= _NARROWEST or not code.opening:
        return code.opening + _filled(code, start, reserved)
    start = margin + len(INDENT)
    return f"{code.opening.rstrip()}\n{' ' * start}{_filled(code, start, reserved)}"


def _wrapped(text: str, width: int) -> list[str]:
    return _fill(_WORD.findall(text), width)


def _fill(pieces: Iterable[str], width: int) -> list[str]:
    """Chinese takes two columns a character, as it takes two bytes in GBK."""
    lines, used = [""], 0
    for piece in pieces:
        columns = len(piece) if piece.isascii() else len(piece.encode("gbk", "replace"))
        if used and used + columns > width:
            lines.append("")
            used = 0
        lines[-1] += piece
        used += columns
    return lines


def _filled(group: Group, start: int, reserved: int) -> str:
    text, column = "", start
    for position, part in enumerate(group.parts, 1):
        last = position == len(group.parts)
        after = len(group.closing) + reserved if last else len(group.separator)
        if text:
            fits = column + 1 + len(flat(part)) + after <= WIDTH
            text += " " if fits else "\n" + " " * start
            column = column + 1 if fits else start
        piece = _fitted(part, column, after, start) + ("" if last else group.separator)
        text += piece
        # Nothing follows a broken part on its last line, where it would be easy to miss.
        column = WIDTH if "\n" in piece else column + len(piece)
    return text + group.closing


def comment(text: str, depth: int = 0, bullet: str = "") -> list[str]:
    """Lines of comment. Chinese may break anywhere."""
    room = WIDTH - len(INDENT) * depth - len("// ") - len(bullet)
    lines = _fill(_UNBREAKABLE.findall(" ".join(one_line(text).split())), room)
    leads = [bullet] + [" " * len(bullet)] * len(lines)
    return [INDENT * depth + comment_line(lead + line.strip()) for lead, line in zip(leads, lines, strict=False)]
