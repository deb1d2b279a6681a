"""Cuts a clause into words, and gives the grammar a cursor over them."""

import re
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import TypeVar

from opspec.catalog.dtypes import SPELLINGS as DTYPE_SPELLINGS
from opspec.catalog.formats import SPELLINGS as FORMAT_SPELLINGS
from opspec.extract.prose.vocabulary import LATIN_WORDS, NOISE, WORDS, Class, Word

T = TypeVar("T")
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
_OWNERS: tuple[Class, ...] = ("param", ".", "this")
_PADDING = 6  # "end" words after the last, so that looking ahead needs no bounds check


class Words:
    """The words of one clause, with a position that the grammar moves."""

    __slots__ = ("_raw", "_raw_at", "at", "kinds", "values")

    def __init__(self, text: str, param_named: Callable[[str], str | None], keyword_first: bool) -> None:
        """`keyword_first`: in a tensor's own cell, `shape` is its shape even if a parameter has that name."""
        self._raw: list[str] = _WORD.findall(text)
        self._raw_at: list[int] = []
        self.kinds: list[Class] = []
        self.values: list[str] = []
        self.at = 0
        for position, raw in enumerate(self._raw):
            word = _KNOWN.get(raw) or self._other(raw, param_named, keyword_first)
            if word is not _NOISE:
                self.kinds.append(word.kind)
                self.values.append(word.value)
                self._raw_at.append(position)
        self._raw_at += [len(self._raw)] * _PADDING
        self.kinds += ["end"] * _PADDING
        self.values += [""] * _PADDING

    def _other(self, raw: str, param_named: Callable[[str], str | None], keyword_first: bool) -> Word:
        if raw[0] == '"' and len(raw) > 1:
            return Word("string", raw[1:-1].strip())
        if not raw.isascii() or not (raw[0].isalnum() or raw[0] == "_"):
            return Word("unknown", raw)
        if raw[0].isdigit():
            return Word("number", raw)
        keyword, param = _LATIN.get(raw.lower()), param_named(raw)
        if param is None or (keyword and raw != param and keyword.kind != "channel"):
            return keyword or Word("symbol", raw)
        if keyword and keyword.kind == "aspect":
            before = self.kinds[-1] if self.kinds else "comma"
            if keyword.value == "rank":  # `dim` and `dims` are far more often parameters
                return keyword if before == "." else Word("param", param)
            if before in _OWNERS or before == "after" or (keyword_first and before in ("comma", "also", "when")):
                return keyword
        return Word("param", param)

    @property
    def kind(self) -> Class:
        return self.kinds[self.at]

    @property
    def value(self) -> str:
        return self.values[self.at]

    def ahead(self, *kinds: Class) -> bool:
        return tuple(self.kinds[self.at : self.at + len(kinds)]) == kinds

    def peek(self, offset: int = 1) -> Class:
        return self.kinds[self.at + offset]

    def take(self, kind: Class, value: str | None = None) -> bool:
        if self.kinds[self.at] != kind or (value is not None and self.values[self.at] != value):
            return False
        self.at += 1
        return True

    def next(self) -> str:
        """The value of the word at the cursor, which is then passed."""
        if self.kinds[self.at] == "end":
            raise NotRead
        self.at += 1
        return self.values[self.at - 1]

    def expect(self, kind: Class, value: str | None = None) -> str:
        if not self.take(kind, value):
            raise NotRead
        return self.values[self.at - 1]

    def skip(self, *kinds: Class) -> None:
        while self.kinds[self.at] in kinds:
            self.at += 1

    def skip_remark(self) -> None:
        """Passes `(…)`, unless it names a product, which would limit what it follows."""
        self.expect("(")
        while not self.take(")"):
            if self.kind == "product":
                raise NotRead
            self.next()

    def attempt(self, read: Callable[[], T]) -> T | None:
        """What `read` gives, or None with the cursor back where it was."""
        start = self.at
        try:
            return read()
        except NotRead:
            self.at = start
            return None

    def spelling(self, position: int) -> str:
        return self._raw[self._raw_at[position]]

    def text(self, start: int, stop: int) -> str:
        """The words from `start` up to `stop` as they were written, with the noise words around them."""
        first = self._raw_at[start - 1] + 1 if start else 0
        return "".join(self._raw[first : self._raw_at[stop]])
