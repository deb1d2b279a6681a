"""The many spellings of one axis: `D`, `headDim`, and with its tensor `Q_D` and `queryHeadDim`."""

import re

from opspec.catalog.formats import FORMATS

# Words that spell the axes of an image, and of a tensor in attention.
IMAGE_LAYOUTS = frozenset({name for name, info in FORMATS.items() if info.rank}) | {
    "CHW", "HWC", "CDHW", "DHWC", "NLC", "CL",
}  # fmt: skip
_ATTENTION_LAYOUT = re.compile(r"(?=[BSNHT1]*[BSNT])(?:[BSNT1G]{2,4}[DH]|BNHS|BNSS|TH|[BSNT]{2,3}8)")
# Words for one axis.
SYNONYMS = {
    "B": ("batch", "batchsize", "bs", "b"),
    "batch": ("B", "batchsize", "b"),
    "batchsize": ("B", "batch", "b"),
    "headdim": ("D", "headsize", "d"),
    "headnum": ("N", "numheads", "numhead", "n"),
    "numhead": ("N", "headnum", "numheads"),
    "numheads": ("N", "headnum", "numhead"),
    "seqlen": ("S", "s"),
    "seqlength": ("S", "s"),
    "dsize": ("D", "d"),
    "headsize": ("headdim",),
    "hiddensize": ("H", "h"),
    "channel": ("C", "channels", "c"),
    "channels": ("C", "channel", "c"),
    "C": ("channels", "channel"),
    "H": ("height",),
    "W": ("width",),
}
# `Sq`, `S1` and `Q_S` are the S of the query; `Nkv`, `N2` and `KV_N` the N of the key.
_QUALIFIED = re.compile(r"([bsndth])(q|qk|kv|k|v|1|2)|(q|qk|kv|k|v)([bsndth])")
_SPELT_OUT = re.compile(r"(query|key|value|kv|q|k|v)(headdim|headnum|seqlen)")
_ROLES = {"q": "query", "qk": "query", "1": "query", "k": "key", "kv": "key", "2": "key", "v": "value"}


def spelt_axes(word: str) -> list[str]:
    """The axes that a word such as `BSND` spells; none for any other word."""
    return list(word) if word in IMAGE_LAYOUTS or _ATTENTION_LAYOUT.fullmatch(word) else []


def other_spellings(key: str) -> tuple[str, ...]:
    """The other spellings of a letter."""
    return (*key.swapcase()[: len(key) == 1], *SYNONYMS.get(key, ()))


def axis_in(key: str) -> str | None:
    found = _QUALIFIED.fullmatch(key)
    return found[1] or found[4] if found else None


def role_and_axis(key: str) -> tuple[str, str] | None:
    """`("key", "N")` for `Nkv`."""
    if spelt := _SPELT_OUT.fullmatch(key):
        return _ROLES.get(spelt[1], spelt[1]), SYNONYMS[spelt[2]][0]
    match = _QUALIFIED.fullmatch(key)
    return (_ROLES[match[2] or match[3]], (match[1] or match[4]).upper()) if match else None


def one_letter(key: str) -> str:
    """`D` for `headdim`."""
    return key if len(key) == 1 else SYNONYMS.get(key, (key,))[0]
