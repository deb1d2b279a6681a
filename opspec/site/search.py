"""The full-text index. `assets/search.js` reads it, and must split and shard text in the same way.

Chinese has no spaces, so it is indexed by pairs of neighbouring characters, which needs no dictionary and misses no
phrase. A name is indexed from each of its humps, so `RmsNorm` and `rms_norm` both find `aclnnAddRmsNorm`. Terms are
spread over shards by how they start, and each page's text is a file of its own: a query loads one shard for each term
and the text of the hits on show. The files are scripts, which a browser also loads from `file:` addresses.

One more file lists the names of operators and APIs. They rank before any text, and answer a query with a typo.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import unescape
from math import log2

import msgspec
from msgspec import Struct

from opspec.site.links import SEARCH

_HAN = "\u3400-\u9fff"
_PAIR = re.compile(f"(?=([{_HAN}]{{1,2}}))")  # The last character of a run stands alone.
_WORD = re.compile(r"[A-Za-z0-9_]{1,80}")
_HUMP = re.compile(r"(?<=_)[^_]|(?<=[a-z0-9])[A-Z]|(?<=[A-Z])[A-Z](?=[a-z])")
_INLINE_TAG = re.compile(r"</?(?:a|b|code|em|i|span|strong|sub|sup|term)\b[^>]*>")
_TAG = re.compile(r"<[^>]*>")

_TITLE_WEIGHT = 60
_WHOLE_TITLE_WEIGHT = 150
_SUMMARY_WEIGHT = 8
_PAGES_PER_SHARD = 4
_MOST_SHARDS = 512
_EXPERIMENTAL_SHARE = 0.5
_WEIGHT_BITS = 10


class Entry(Struct, frozen=True):
    """A page as search knows it."""

    url: str  # From the root of the reference.
    title: str
    summary: str
    text: str
    weights: dict[str, int]


class Index:
    """Gathers the terms of one page after another. Only numbers are kept, so a large tree takes little memory."""

    def __init__(self, shards: int) -> None:
        self._shards = shards
        self._pages = 0
        self._postings: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))  # A page and a weight each.
        self._names: list[tuple[str, int, int]] = []
        self._factors: dict[int, float] = {}

    def add(self, entry: Entry, names: Iterable[str] = (), *, experimental: bool = False) -> tuple[str, bytes]:
        """Gives the page's own file, by its path in the reference. Pages are numbered from 0."""
        number = self._pages
        self._pages += 1
        postings, shifted = self._postings, number << _WEIGHT_BITS
        for term, weight in entry.weights.items():
            postings[term].append(shifted | weight)
        self._names += ((name, number, int(experimental)) for name in names)
        if experimental:
            self._factors[number] = _EXPERIMENTAL_SHARE
        shown = {"url": entry.url, "title": entry.title, "summary": entry.summary, "text": entry.text}
        return _script(f"page-{number}", shown | {"experimental": True} if experimental else shown)

    def promote(self, number: int, links: int) -> None:
        """Rank a guide by how many pages link to it. It explains the words, such as return codes, that they all use."""
        if (factor := round(log2(links or 1) / 1.5, 1)) > 1:
            self._factors[number] = factor

    def files(self) -> Iterator[tuple[str, bytes]]:
        """The files that need all pages."""
        yield _script("names", {"names": self._names, "factors": self._factors})
        sharded: list[list[str]] = [[] for _ in range(self._shards)]
        for term in sorted(self._postings):
            sharded[_shard_key(term) % self._shards].append(term)
        for number, terms in enumerate(sharded):
            listed = [(term, _steps(self._postings[term])) for term in terms]
            yield _script(f"terms-{number}", {"pages": self._pages, "terms": listed})


def plain_text(html: str) -> str:
    """The words of well-formed HTML."""
    return " ".join(unescape(_TAG.sub(" ", _INLINE_TAG.sub("", html))).split())


def search_entry(url: str, title: str, text: str, *, summary: str = "", code: str = "") -> Entry:
    """Index one page. Words of its `code` are found, but rank last and are not quoted."""
    weights = dict.fromkeys(_terms(" ".join(set(code.split()))), 1)
    weights.update((term, 1 + count.bit_length()) for term, count in _terms(text).items())
    for part, weight in ((summary, _SUMMARY_WEIGHT), (title, _TITLE_WEIGHT)):
        for term in _terms(part):
            weights[term] = weights.get(term, 0) + weight
    words = (_word_terms(word)[: 2 if word.startswith("aclnn") else 1] for word in _WORD.findall(title))
    for whole in set().union(*words):  # With and without that prefix.
        weights[whole] += _WHOLE_TITLE_WEIGHT
    return Entry(url, title, summary, text, weights)


def shard_count(pages: int) -> int:
    return min(pages // _PAGES_PER_SHARD + 1, _MOST_SHARDS)


def _steps(postings: Iterable[int]) -> list[int]:
    """For each page, how far it lies from the one before, which takes fewer digits than its number; then its weight."""
    listed: list[int] = []
    last = 0
    for posting in postings:
        page, weight = divmod(posting, 1 << _WEIGHT_BITS)
        listed += (page - last, weight)
        last = page
    return listed


def _terms(text: str) -> Counter[str]:
    counts = Counter(_PAIR.findall(text))
    for word, count in Counter(_WORD.findall(text)).items():
        for term in _word_terms(word):
            counts[term] = counts.get(term, 0) + count
    return counts


@lru_cache(maxsize=100_000)
def _word_terms(word: str) -> tuple[str, ...]:
    """`aclnnAddRms` gives `aclnnaddrms`, `addrms` and `rms`."""
    starts = [0, *(hump.start() for hump in _HUMP.finditer(word))]
    return tuple(dict.fromkeys(filter(None, (word[start:].replace("_", "").lower() for start in starts))))


def _shard_key(term: str) -> int:
    """Terms that a query can reach by prefix share a key: one Chinese character, or two letters."""
    return ord(term[0]) * 131 + ord(term[1]) if term.isascii() and len(term) > 1 else ord(term[0])


def _script(name: str, data: object) -> tuple[str, bytes]:
    return f"{SEARCH}/{name}.js", b'opspecSearchData("%b",%b)' % (name.encode(), msgspec.json.encode(data))
