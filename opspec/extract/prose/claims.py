"""One phrase: a noun phrase or a formula, a verb, and a relation or a quality."""

from msgspec.structs import replace

from opspec.expr.build import all_of, negate
from opspec.expr.nodes import Arg, Const, Var
from opspec.extract.prose.comparisons import OPERATORS, TRUE, compared
from opspec.extract.prose.cursor import Cursor
from opspec.extract.prose.described import described, presence
from opspec.extract.prose.lexer import BOUNDARIES, NotRead
from opspec.extract.prose.nouns import Group, Nouns, read_nouns
from opspec.extract.prose.related import RELATIONS, related, related_after_verb, same
from opspec.extract.prose.terms import read_term
from opspec.extract.prose.verbs import MUST, NO_VERB, Claim, Mood, Verb, read_verb

_SUBJECT_STARTS = ("param", "role", "aspect", "axis", "last", "ordinal")
_FORMULA_SIGNS = frozenset({"compare", "symbol", "operator", "function"})


def read_claim(cursor: Cursor, mood: Mood) -> Claim:
    words = cursor.words
    start, topic, previous, axes = words.at, cursor.topic, cursor.previous, len(cursor.axes_named)
    for read in (_worded, _formula) if words.kind != "unknown" else ():
        try:
            claim = read(cursor, mood)
            words.skip("relation", "scenario", "range")
            if words.kind == "(":
                words.skip_remark()
                words.skip("range")
            if words.kind in BOUNDARIES:
                demanded = claim.demanded or bool(MUST.search(words.text(start, words.at)))
                return Claim(claim.parts, claim.either, demanded, claim.effects)
        except NotRead:
            pass
        words.seek(start)
        cursor.topic, cursor.previous = topic, previous
        del cursor.axes_named[axes:]
    raise NotRead


def _worded(cursor: Cursor, mood: Mood) -> Claim:
    words = cursor.words
    if words.kind == "is" and words.peek() in ("param", "role") and words.spelling(words.at) == "满足":
        words.next()
    nouns = read_nouns(cursor)
    if words.kind == "operator" and words.value != "-" and nouns.groups:
        raise NotRead
    return _predicate(cursor, nouns, mood)


def _formula(cursor: Cursor, mood: Mood) -> Claim:
    """`0 <= dim < rank(x)`, `N为x的维度数`, `2*H能被8整除`."""
    words = cursor.words
    if _FORMULA_SIGNS.isdisjoint(words.kinds[words.at :]):
        raise NotRead
    if words.kind == "aspect" and (words.peek() in ("is", "number", "colon") or words.ahead("aspect", "aspect", "(")):
        words.next()  # shape满足…
    if words.kind == "param" and words.spelling(words.at + 1 + (words.peek() == "not")) == "满足":  # p满足0≤p≤1
        words.next()
    negated = words.take("not")
    words.skip("is", "colon", "relation", "has")
    left = read_term(cursor)
    if words.kind == "compare" and not words.spelling(words.at).isalpha():
        links = []
        while words.kind == "compare":
            op, right = OPERATORS[words.next()], read_term(cursor)
            links.append(compared(op, left, right, cursor.page))
            left = right
        chain = all_of(link for link in links if link != TRUE)
        return Claim((negate(chain) if negated else chain,))
    terms = [left]
    while words.kind in ("and", "comma") and words.peek() == "symbol" == words.peek(-1):
        words.next()
        terms.append(read_term(cursor))
    if words.kind == "aspect" and words.value in ("value", "size") and words.peek(-1) == "symbol":  # B的取值
        words.next()
    is_noun = isinstance(left, (Const, Arg)) or (isinstance(left, Var) and left.name in cursor.page.each_of)
    if negated or is_noun or words.kind == "adjective":
        raise NotRead
    return _predicate(cursor, Nouns((Group(tuple(terms)),)), mood)


def _predicate(cursor: Cursor, nouns: Nouns, mood: Mood) -> Claim:
    words = cursor.words
    verb = read_verb(words)
    if words.kind in ("and", "to"):
        return related_after_verb(cursor, nouns, verb, mood)
    if words.kind in RELATIONS and (claim := words.attempt(related, cursor, nouns, verb, mood)):
        return claim
    if verb is NO_VERB and words.kind in BOUNDARIES and "同" in words.values[: words.at]:  # 同x
        return same(cursor, nouns, verb, mood)
    subject_follows = words.kind in _SUBJECT_STARTS or words.ahead("not", "ordinal")
    if subject_follows and not nouns.groups and verb.kind in ("support", "given", "has"):
        return _subject_after_verb(cursor, verb, mood)
    return described(cursor, nouns, verb, mood)


def _subject_after_verb(cursor: Cursor, verb: Verb, mood: Mood) -> Claim:
    """`传入bias`, `支持维度2-8维`, `不支持输入为非连续`."""
    words = cursor.words
    nouns = read_nouns(cursor)
    if words.kind in BOUNDARIES and (verb.kind != "support" or verb.negated):
        return presence(cursor, nouns, verb, mood)
    inner = read_verb(words)
    if verb.kind == "given" and not verb.negated:
        return described(cursor, nouns, inner, mood)
    if inner.negated:
        raise NotRead
    return described(cursor, nouns, replace(verb, ranged=inner.ranged), mood)
