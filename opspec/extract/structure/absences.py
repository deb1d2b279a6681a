"""Each place where a sentence speaks of a parameter as null or left out. The rest need not be understood."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Literal

from msgspec import Struct

from opspec.extract.structure.joining import name_stem
from opspec.extract.text.tokens import Token, Tokens, marks_of

Word = Literal["null", "void", "omitted"]  # a bare `空` is void: a null pointer or an empty value

_BREAKS = frozenset(("comma", "colon"))
_CASE_ENDS = frozenset(("when", "scenario", "then"))
# What may stand between a name and the word for its absence.
_LINKS = frozenset(
    ("is", "give", "not", "non", "if", "support", "compare", "role", "tensor", "quantifier", "default", "both", "lack")
)
_JOINTS = frozenset(("and", "or", "slash"))
# Before any other word, `空` and `不传` are about that word, as in `空行`.
_FOLLOWERS = _BREAKS | _CASE_ENDS | {"or", "also", "but", "means", "close", "thatis"}
_MODALS = frozenset(("may", "must", "only"))
_NOUN = ("scenario", "", frozenset(("of",)))
_REACH = 120  # tokens; bounds the work on a sentence that never ends


class Absence(Struct, frozen=True, kw_only=True):
    names: frozenset[str]
    word: Word
    denied: bool
    offered: bool  # allowed or demanded in so many words
    is_case: bool  # it stands in a condition
    in_case: bool  # a condition stands before it
    fails: bool  # the sentence goes on to say that this is an error
    alone: frozenset[str]  # those for which, as a failure, it needs no other condition and no other null


class _Place(Struct, frozen=True, kw_only=True):
    word: Word
    before: Tokens  # the sentence up to the link, or what follows the last null and its `或`
    head: Tokens  # the clause up to the link
    link: Tokens  # the verbs and negations before the word, and the word
    rest: Tokens


def absences(sentence: Tokens, names: frozenset[str], subject: str | None) -> Iterator[Absence]:
    """`subject` is the parameter whose row the sentence is in."""
    topic = frozenset((subject,) if subject else ())
    start = alternative = 0  # of the clause, and of the failure, where `或` joins several
    for at, token in enumerate(sentence):
        if at == start and not subject and token.text in names and not _has_property(sentence[at : at + 2]):
            topic = _names_from(sentence[at : at + _REACH], names)
        if token.kind in _BREAKS:
            start = at + 1
        elif word := _word_at(sentence, at, names):
            first = at
            while first > max(start, at - _REACH) and _links(sentence[first - 1], names):
                first -= 1
            place = _Place(
                word=word,
                before=sentence[max(alternative, first - _REACH) : first],
                head=sentence[max(start, first - _REACH) : first],
                link=sentence[first : at + 1],
                rest=sentence[at + 1 : at + _REACH],
            )
            yield _absence(place, _owners(place, names, topic, subject))
            if any(each.kind == "or" for each in sentence[at + 1 : at + 3]):
                alternative = at + 1
        for aside in token.asides:
            yield from absences(aside.inner, names, token.text if token.text in names else subject)


def _has_property(tokens: Tokens) -> bool:
    return any(each.kind == "property" for each in tokens)


def _links(token: Token, names: frozenset[str]) -> bool:
    return token.kind in _LINKS and token.text not in names


def _word_at(sentence: Tokens, at: int, names: frozenset[str]) -> Word | None:
    token = sentence[at]
    before = sentence[at - 1] if at else None
    after = sentence[at + 1] if at + 1 < len(sentence) else None
    is_last = after is None or after.kind in _FOLLOWERS
    if token.kind == "adjective" and token.value == "null":
        # `none` is also the name of a mode, and `有空指针` is about the items of a list.
        is_mode = token.text in ("none", "NONE")
        return None if is_mode or (before and before.kind == "has") else "null"
    if token.kind == "adjective" and token.value == "void" and is_last:
        return "null" if before and (before.kind == "give" or before.text.endswith("置为")) else "void"
    if token.kind == "give" and before and before.kind in ("not", "lack"):
        has_object = after is not None and (after.text == "值" or after.text in names)
        return "omitted" if (is_last or has_object) and (token.text != "输出" or "may" in before.marks) else None
    is_demand = token.kind == "give" and "must" in token.marks and token.text != "输出"
    if is_last and (is_demand or token.value == "required"):
        return "omitted"  # and denied
    if token.kind == "has" and token.text == "存在":
        return "omitted" if is_last else None
    return "omitted" if token.text in ("省略", "缺省") and is_last else None


def _owners(place: _Place, names: frozenset[str], topic: frozenset[str], subject: str | None) -> frozenset[str]:
    """The names beside the word. Without any, it is about the row's parameter, or the one that the sentence is on."""
    word, head, link = place.word, place.head, place.link
    if after := _names_from(place.rest, names):
        return after
    if before := _names_before(place.before, names) if head else None:
        return before
    noun = head[-1] if head else None
    offers_null = word == "null" and link[0].kind == "give" and "may" in link[0].marks
    if noun and noun.kind == "name" and not offers_null:
        return topic if subject and name_stem(noun.text) == name_stem(subject) else frozenset()
    if link[-1].kind == "has" or (noun and noun.kind == "value") or (word != "omitted" and link[0].text == "输出"):
        return frozenset()
    is_bare = noun is None or noun.kind in _CASE_ENDS | {"this", "otherwise", "or"}
    # `不用该功能可为空` is about the parameter, and `shape可为空` is not.
    is_offer = "may" in link[0].marks and not (word == "void" and noun and noun.kind == "property")
    has_verb = any(each.kind == "give" or each.marks & _MODALS or each.text.endswith("置为") for each in link)
    return topic if (word == "null" or is_bare or is_offer) and (subject or has_verb) else frozenset()


def _absence(place: _Place, owners: frozenset[str]) -> Absence:
    word, link, rest = place.word, place.link, place.rest
    marks = marks_of(link)
    lead = tuple(takewhile(lambda each: each.kind not in _CASE_ENDS, reversed(place.head)))[::-1]
    tail = tuple(takewhile(lambda each: each.kind not in _BREAKS, rest))
    denied = any(each.kind in ("not", "non") for each in link) or any(each.kind == "lack" for each in link[:-1])
    if link[-1].kind in ("give", "has") or link[-1].value == "required":
        denied = not denied  # these words state an absence only with `不`
    is_refused = word != "omitted" and _refuses(link if "may" in marks else lead + link)
    is_refused = is_refused or (word == "null" and [each.kind for each in tail] == ["not", "support"])
    # `…的场景` is a noun, and no condition.
    is_case = any(each.kind in _CASE_ENDS and (each.kind, each.value, each.marks) != _NOUN for each in tail)
    says_all = bool(marks & {"jointly", "wholly", "all"}) or any(each.text == "全部" for each in link)
    is_joint = len(owners) > 1 and says_all
    is_partial = is_joint or _has_condition(place.before) or any(each.kind == "also" for each in rest[:2])
    qualified = {each.text for each in place.before for aside in each.asides if _has_condition(aside.inner)}
    return Absence(
        names=owners,
        word=word,
        denied=denied or is_refused,
        offered=bool(marks & _MODALS)
        or any(each.kind in ("support", "default") or each.value in ("waive", "ban") for each in link),
        is_case=not is_refused and (is_case or any(each.kind == "if" for each in lead + link)),
        in_case=any(each.kind == "when" or (each.kind, each.value) == ("scenario", "in") for each in place.before),
        fails=not marks & _MODALS and not denied and _reports_error(rest[: len(tail) + 4]),
        alone=frozenset() if is_partial else owners - qualified,
    )


def _refuses(tokens: Tokens) -> bool:
    """`不能` and `不支持` reach over the names and the list after them."""
    return any(
        each.kind == "not" and (each.value == "ban" or any(verb.kind == "support" for verb in tokens[at + 1 : at + 2]))
        for at, each in enumerate(tokens)
    )


def _reports_error(tokens: Tokens) -> bool:
    said = takewhile(lambda each: each.kind not in ("otherwise", "not"), tokens)
    return any(each.kind == "error" or each.text.startswith("ACLNN_ERR") for each in said)


def _has_condition(tokens: Tokens) -> bool:
    """Whether they hold a case, or a claim that is not itself about a null."""
    return any(
        (each.kind in ("when", "scenario") and not (at and _is_null(tokens[at - 1])))
        or (each.kind in ("is", "compare") and not any(map(_is_null, tokens[at + 1 : at + 2])))
        or each.kind == "also"
        for at, each in enumerate(tokens)
    )


def _is_null(token: Token) -> bool:
    return token.kind == "adjective" and token.value in ("null", "void")


def _names_from(tokens: Tokens, names: frozenset[str]) -> frozenset[str]:
    run = takewhile(lambda each: each.text.isidentifier() and each.text.isascii(), tokens[::2])
    joints = takewhile(lambda each: each.kind in _JOINTS, tokens[1::2])
    return names.intersection(each.text for each in [*run][: len([*joints]) + 1])


def _names_before(tokens: Tokens, names: frozenset[str]) -> frozenset[str]:
    """The list that ends the tokens. A comma joins two names only where the first does not end a clause."""
    found = _names_from(tokens[::-1], names)
    at = len(tokens) - 1
    while found and at > 1 and tokens[at - 1].kind in _JOINTS | {"comma"} and tokens[at - 2].text in names:
        at -= 2
        if at == 0 or tokens[at - 1].kind in _JOINTS | _BREAKS:
            found |= {tokens[at].text}
    return found
