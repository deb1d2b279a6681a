"""The words between a subject and what is said of it, and the claim that a phrase makes."""

import re
from typing import Literal

from msgspec import Struct

from opspec.expr.nodes import Expr
from opspec.extract.prose.effects import Effect
from opspec.extract.prose.lexer import BOUNDARIES, OPENERS, NotRead, Words

Mood = Literal["requirement", "failure", "condition"]

# The lexer drops these as noise, so they are looked for in a phrase's text.
MUST = re.compile(
    r"必[须传填]|须|需(?!要?满足?$)|(?<![对相响])应|(?<!满足)(?<!符合)要求(?!$)|只能|不得|不允许|不可以?[为是]|不能[为是大小超传同出有存]|保证|确保"
)
_FLAGS = {"only": "only", "extra": "extra", "may": "may", "range": "ranged", "together": "jointly"}
_STARTS = frozenset({"not", "is", "has", "support", "listed", "every", "colon", *_FLAGS})


class Claim(Struct, frozen=True):
    parts: tuple[Expr, ...] = ()  # as worded, one for each subject
    either: bool = False  # as a condition, one part is enough
    demanded: bool = False  # worded as a requirement, so a return-code row does not invert it
    effects: tuple[Effect, ...] = ()


class Verb(Struct, frozen=True):
    kind: str = ""  # "is", "has", "support", "given" or "means"; empty if the phrase has no verb
    negated: bool = False
    only: bool = False
    extra: bool = False
    may: bool = False
    may_not: bool = False  # 可以不 permits, where 不可以 forbids
    ranged: bool = False  # a word such as 范围 tells that two numbers are the ends of a range
    jointly: bool = False


NO_VERB = Verb()


def read_verb(words: Words) -> Verb:
    if words.kind not in _STARTS:
        return NO_VERB
    kind, negated, flags = "", False, {}
    while True:
        word = words.kind
        if word == "not" and not _negates_next_word(words):
            negated = not negated
            flags["may_not"] = "may" in flags
            if words.spelling(words.at) == "无法":
                flags["may"] = True
        elif word in ("is", "has", "support"):
            kind = kind if kind in ("support", "has", "means") else words.value or word
        elif word in _FLAGS:
            flags[_FLAGS[word]] = True
        elif word == "listed" and not negated and words.peek() in ("is", "colon", "dtype", *OPENERS):  # 支持的范围为
            kind = "support"
            flags["ranged"] = words.value != "dtype"
        elif word == "every" and negated:
            raise NotRead  # 不全部为
        elif not _is_filler(words, after_verb=bool(kind)):
            return Verb(kind, negated, **flags)
        words.next()


def _negates_next_word(words: Words) -> bool:
    """The 非 of 非负, 非连续 and 非尾轴."""
    return words.spelling(words.at) == "非" and words.peek() in ("adjective", "ordinal", "last")


def _is_filler(words: Words, after_verb: bool) -> bool:
    if words.kind == "aspect" and after_verb:  # 支持取值0, 满足数据类型互推导, 支持类型FLOAT
        return words.peek() in ("promote", "range", words.value) or (
            words.value == "value" and words.peek() not in BOUNDARIES
        )
    return words.kind == "every" or (words.kind == "colon" and words.at > 0 and words.peek() != "end")
