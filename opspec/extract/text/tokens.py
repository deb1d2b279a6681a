"""What the lexer makes of a passage."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

NO_MARKS: frozenset[str] = frozenset()
FILLERS = frozenset({"", "of", "trailing", "needed"})  # the marks that say nothing of a claim


class Token(Struct, eq=False, gc=False):
    """Only the lexer changes a token. Tokens are compared by identity, and shared by equal passages."""

    kind: str  # one of the vocabulary's, or: name, number, string, dtype, format, product, unknown
    value: str
    text: str  # as written, with even characters
    start: int
    end: int
    marks: frozenset[str] = NO_MARKS  # of the modal words and particles before it
    asides: tuple[Aside, ...] = ()  # the bracketed remarks after it


Tokens = tuple[Token, ...]


class Aside(Struct, eq=False, gc=False):
    tokens: Tokens  # with the brackets
    start: int
    end: int

    @property
    def inner(self) -> Tokens:
        return self.tokens[1:-1]


def marks_of(tokens: Sequence[Token]) -> frozenset[str]:
    marks = NO_MARKS
    for token in tokens:
        if token.marks:
            marks |= token.marks
    return marks


def spelling(tokens: Sequence[Token]) -> str:
    """The words alone, without spaces, marks or asides."""
    return "".join([token.text for token in tokens])
