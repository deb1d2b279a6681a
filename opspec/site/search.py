"""The full-text index. `assets/search.js` reads it, and must split and shard text in the same way.

Chinese has no spaces, so it is indexed by pairs of neighbouring characters, which needs no dictionary and misses no
phrase. A name is indexed from each of its humps, so `RmsNorm` and `rms_norm` both find `aclnnAddRmsNorm`. Terms are
spread over shards by how they start, and each page's text is a file of its own: a query loads one shard for each term
and the text of the hits on show. The files are scripts, which a browser also loads from `file:` addresses.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import unescape

import msgspec
from msgspec import Struct

from opspec.site.links import OWN_FOLDER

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


class Entry(Struct, frozen=True):
    """A page as search knows it."""

    url: str  # From the root of the reference.
    title: str
    text: str
    weights: dict[str, int]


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
    for word in _WORD.findall(title):
        for whole in _word_terms(word)[: 2 if word.startswith("aclnn") else 1]:  # With and without that prefix.
            weights[whole] += _WHOLE_TITLE_WEIGHT
    return Entry(url, title, f"{summary} {text}".lstrip(), weights)


def shard_count(pages: int) -> int:
    return min(pages // _PAGES_PER_SHARD + 1, _MOST_SHARDS)


def index_files(entries: Sequence[Entry], shards: int) -> Iterator[tuple[str, bytes]]:
    """The files of the index, by their paths in the reference."""
    postings: defaultdict[str, list[int]] = defaultdict(list)  # page, weight, page, weight, ...
    for number, entry in enumerate(entries):
        for term, weight in entry.weights.items():
            postings[term] += (number, weight)
        yield _script(f"page-{number}", {"url": entry.url, "title": entry.title, "text": entry.text})
    sharded: list[dict[str, list[int]]] = [{} for _ in range(shards)]
    for term in sorted(postings):
        sharded[_shard_key(term) % shards][term] = postings[term]
    for number, terms in enumerate(sharded):
        yield _script(f"terms-{number}", {"pages": len(entries), "terms": list(terms.items())})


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
    return f"{OWN_FOLDER}/search/{name}.js", b'opspecSearchData("%b",%b)' % (name.encode(), msgspec.json.encode(data))
