"""Cuts tokens at punctuation, but never inside brackets."""

from collections.abc import Collection, Iterator, Sequence

from opspec.extract.text.tokens import Token, Tokens


def outside_brackets(tokens: Sequence[Token], kinds: Collection[str]) -> list[int]:
    """The positions of the tokens of these kinds."""
    found, depth = [], 0
    for at, token in enumerate(tokens):
        kind = token.kind
        if kind == "open":
            depth += 1
        elif kind == "close":
            depth -= 1
        elif not depth and kind in kinds:
            found.append(at)
    return found


def cut(tokens: Sequence[Token], positions: Sequence[int]) -> Iterator[tuple[Tokens, Token | None]]:
    """Each stretch between the positions, with the token that ends it. A stretch may be empty."""
    start = 0
    for at in positions:
        yield tuple(tokens[start:at]), tokens[at]
        start = at + 1
    yield tuple(tokens[start:]), None


def clauses_of(tokens: Sequence[Token]) -> Iterator[tuple[Tokens, bool]]:
    """Each clause, and whether a semicolon or a line break ties it to the one before."""
    tied = False
    for clause, stop in cut(tokens, outside_brackets(tokens, ("stop",))):
        if clause:
            yield clause, tied
            tied = True
        tied = tied and stop is not None and bool(stop.value)
