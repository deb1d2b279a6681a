"""Cuts a clause into words, and gives the grammar a cursor over them."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import groupby
from typing import ParamSpec, TypeVar

from opspec.catalog.dtypes import SPELLINGS as DTYPE_SPELLINGS
from opspec.catalog.formats import SPELLINGS as FORMAT_SPELLINGS
from opspec.extract.prose.vocabulary import LATIN_WORDS, NOISE, WORDS, Class, Word

P = ParamSpec("P")
T = TypeVar("T")
OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")
NUMBERS = ("number", "numeral")
BOUNDARIES = ("end", "comma", "also", "or", "when", "then", "colon")  # where a phrase may end
PRODUCT_MARK = "\ue000"  # stands in a clause where a list of product names was


class NotRead(Exception):
    """The words at the cursor are not in the grammar, or mean nothing for this page's parameters."""


def _longest_of(words: Iterable[str]) -> str:
    """A pattern for the longest of the words, branching on the first character so that matching stays fast."""
    branches = []
    for first, group in groupby(sorted(words), key=lambda word: word[0]):
        tails = sorted((re.escape(word[1:]) for word in group), key=len, reverse=True)
        branches.append(re.escape(first) + ("" if tails == [""] else f"(?:{'|'.join(tails)})"))
    return "|".join(branches)


_NOISE = Word("unknown", "noise")
_KNOWN = WORDS | dict.fromkeys(NOISE.split(), _NOISE) | {PRODUCT_MARK: Word("product")}
_LATIN = (
    LATIN_WORDS
    | dict.fromkeys(("tensorscalar", "numpy"), _NOISE)
    | {spelling: Word("dtype", name) for spelling, name in DTYPE_SPELLINGS.items()}
    | {spelling: Word("format", name) for spelling, name in FORMAT_SPELLINGS.items() if name != "UNDEFINED"}
)
_WORD = re.compile(
    r"""(?:[Hh]ost|[Dd]evice)侧|[A-Za-z_][A-Za-z0-9_]*|\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|"[^"]{0,40}"|"""
    + _longest_of(word for word in _KNOWN if len(word) > 1)
    + r"|\S",
    re.ASCII,
)
# What may follow the name of a property, which tells `shape为…` from a parameter that is called `shape`.
_OWNERS: tuple[Class, ...] = ("param", ".", "this", "after", "axis")
_PADDING = 6  # "end" words after the last, so that looking ahead needs no bounds check
_END = [Word("end")] * _PADDING


@lru_cache(maxsize=1 << 14)
def _cut(clause: str) -> tuple[list[str], list[int], tuple[Class, ...], tuple[str, ...], list[int]]:
    """The words as written; for those that are not noise, their places, kinds and values; and which are Latin."""
    raw: list[str] = _WORD.findall(clause)
    found = [
        (place, word) for place, text in enumerate(raw) if (word := _KNOWN.get(text) or _other(text)) is not _NOISE
    ]
    kinds, values = zip(*(word for _, word in found), *_END, strict=True)
    places = [place for place, _ in found]
    latin = [at for at, place in enumerate(places) if raw[place].isascii() and raw[place].isidentifier()]
    return [*raw, ""], places + [len(raw)] * _PADDING, kinds, values, latin


def _other(text: str) -> Word:
    if text[0] == '"' and len(text) > 1:
        return Word("string", text[1:-1].strip())
    if not text.isascii() or not (text[0].isalnum() or text[0] == "_"):
        return Word("unknown", text)
    return Word("number", text) if text[0].isdigit() else _LATIN.get(text.lower()) or Word("symbol", text)


class Words:
    """The words of one clause, and a position that the grammar moves; `kind` and `value` are of the word there."""

    __slots__ = ("_raw", "_raw_at", "at", "clause", "count", "kind", "kinds", "value", "values")

    def __init__(self, clause: str, param_named: Callable[[str], str | None], keyword_first: bool) -> None:
        """`keyword_first`: in a tensor's own cell, `shape` is its shape even if a parameter has that name."""
        self.clause = clause
        self._raw, self._raw_at, kinds, values, names = _cut(clause)
        self.kinds, self.values = list(kinds), list(values)
        self.count = len(kinds) - _PADDING
        for at in names:
            raw = self.spelling(at)
            if param := param_named(raw):
                self._name_parameter(at, raw, param, keyword_first)
        self.seek(0)

    def _name_parameter(self, at: int, raw: str, param: str, keyword_first: bool) -> None:
        """Unless the word is meant as the keyword that it also is."""
        kind, before = self.kinds[at], self.kinds[at - 1] if at else "comma"
        if kind not in ("symbol", "channel") and raw != param:
            return
        if kind == "aspect" and self.values[at] == "rank":  # `dim` and `dims` are far more often parameters
            if before == ".":
                return
        elif kind == "aspect" and (before in _OWNERS or (keyword_first and before in ("comma", "also", "when"))):
            return
        self.kinds[at], self.values[at] = "param", param

    def seek(self, at: int) -> None:
        self.at = at
        self.kind: Class = self.kinds[at]
        self.value: str = self.values[at]

    def ahead(self, *kinds: Class) -> bool:
        return self.kind == kinds[0] and tuple(self.kinds[self.at : self.at + len(kinds)]) == kinds

    def peek(self, offset: int = 1) -> Class:
        return self.kinds[self.at + offset]

    def take(self, kind: Class, value: str | None = None) -> bool:
        if self.kind != kind or (value is not None and self.value != value):
            return False
        self.seek(self.at + 1)
        return True

    def next(self) -> str:
        """The value of the word at the cursor, which is then passed."""
        if self.at >= self.count:
            raise NotRead
        value = self.value
        self.seek(self.at + 1)
        return value

    def expect(self, kind: Class, value: str | None = None) -> str:
        if not self.take(kind, value):
            raise NotRead
        return self.values[self.at - 1]

    def skip(self, *kinds: Class) -> None:
        while self.kind in kinds:
            self.seek(self.at + 1)

    def skip_remark(self) -> None:
        """Passes `(…)`, unless it names a product, which would limit what it follows."""
        self.expect("(")
        while not self.take(")"):
            if self.kind == "product":
                raise NotRead
            self.next()

    def attempt(self, read: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T | None:
        """What `read` gives, or None with the cursor back where it was."""
        start = self.at
        try:
            return read(*args, **kwargs)
        except NotRead:
            self.seek(start)
            return None

    def spelling(self, position: int) -> str:
        return self._raw[self._raw_at[position]]

    def text(self, start: int, stop: int) -> str:
        """The words from `start` up to `stop` as they were written, with the noise words around them."""
        first = self._raw_at[start - 1] + 1 if start else 0
        return "".join(self._raw[first : self._raw_at[stop]])
