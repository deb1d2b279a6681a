"""Phrases that say something of each subject: a quality, that it is given, that it is permitted or as listed."""

from msgspec.structs import replace

from opspec.expr.build import all_of, apply, negate
from opspec.expr.nodes import Arg, Compare, Const, Expr, Var
from opspec.expr.types import Kind
from opspec.extract.prose.aspects import is_axis_name
from opspec.extract.prose.comparisons import TRUE
from opspec.extract.prose.cursor import Cursor
from opspec.extract.prose.effects import Edit, Listing, Permitted, Restated, listed_names
from opspec.extract.prose.lexer import BOUNDARIES, NUMBERS, NotRead
from opspec.extract.prose.nouns import NOBODY, Group, Nouns
from opspec.extract.prose.operands import DTYPE, VALUE, Aspect, Operand, meaning
from opspec.extract.prose.qualities import Qualities, Stance, axis_in_range, multiple_of
from opspec.extract.prose.related import cast_from
from opspec.extract.prose.subjects import reached, remember, subjects_of
from opspec.extract.prose.terms import read_term
from opspec.extract.prose.verbs import Claim, Mood, Verb

_PERMISSIONS = ("null", "void", "empty", "contiguous", "negative", "scalar", "overflow", "repeated")
_OF_SHAPED = ("dims", "rank", "shape", "format")


def presence(cursor: Cursor, nouns: Nouns, verb: Verb, mood: Mood) -> Claim:
    """`bias存在`, `传入bias`, and `不支持bias` for one that may be left out."""
    if nouns.jointly and nouns.groups[:1] == (NOBODY,):  # 与x同时传入
        nouns = replace(nouns, groups=(Group(cursor.implied()), *nouns.groups[1:]))
    operands = subjects_of(cursor, nouns)
    params = [cursor.page.param_of(operand.owner) for operand in operands]
    if any(operand.aspect or operand.blanket for operand in operands) or None in params:
        raise NotRead
    if verb.may_not:
        return Claim(effects=tuple(Permitted(param.name, "null") for param in params if param))
    if verb.may and not verb.negated:
        return Claim()
    if verb.kind == "support" and not all(param and param.optional for param in params):
        raise NotRead
    remember(cursor, operands)
    parts: tuple[Expr, ...] = tuple(apply("present", operand.owner) for operand in operands)
    # 必须同时传入, and the failure 没有同时传入: all of them, or none.
    lacks_some = verb.jointly and verb.negated and not verb.may
    go_together = lacks_some if mood == "failure" else nouns.jointly and not verb.negated
    if go_together and mood != "condition" and len(parts) > 1 and all(param and param.optional for param in params):
        return Claim(tuple(Compare("==", part, parts[0]) for part in parts[1:]), demanded=True)
    if verb.negated and verb.jointly:  # 不能同时传入
        return Claim((negate(all_of(parts)),))
    parts = tuple(map(negate, parts)) if verb.negated else parts
    return Claim((all_of(parts),) if nouns.jointly or verb.jointly else parts, nouns.either, verb.kind == "support")


def described(cursor: Cursor, nouns: Nouns, verb: Verb, mood: Mood) -> Claim:
    words = cursor.words
    if words.kind in BOUNDARIES and verb.kind in ("has", "given") and (nouns.groups or cursor.subject):
        return presence(cursor, nouns, verb, mood)
    subjects = subjects_of(cursor, nouns)
    if verb.kind == "means" and not isinstance(subjects[0].owner, Var):
        raise NotRead  # only a letter is defined so
    special = _restatement(cursor, subjects, verb, mood) or _permission(cursor, subjects, verb)
    if special is None and "cast" in words.kinds:
        special = words.attempt(cast_from, cursor, subjects, verb, mood)
    if special:
        return special
    if words.ahead("adjective", "aspect") and words.value == "distinct":
        raise NotRead  # 唯一元素 is a noun
    if not (verb.kind or nouns.groups or cursor.aspect or verb.ranged or _stands_without_verb(cursor, mood)):
        raise NotRead
    jointly, divides = nouns.jointly or verb.jointly, words.kind in ("by", "divides")
    is_listing = words.kind in ("dtype", "format", "family") and mood == "requirement" and not jointly
    parts = _qualities(cursor, reached(cursor, subjects, is_listing), verb, mood)
    remember(cursor, subjects)
    if verb.may_not or (verb.may and not (verb.negated or verb.only or divides)):
        return Claim()  # 可以为…
    if jointly and parts:
        parts = [negate(all_of(map(negate, parts))) if verb.negated else all_of(parts)]
    effects = _listing(parts, subjects, verb) if is_listing else ()
    return Claim(tuple(parts), nouns.either, verb.kind == "support" or verb.only, effects)


def _stands_without_verb(cursor: Cursor, mood: Mood) -> bool:
    """`标量`, `一维张量`, `大于0` and `非负整数` do; a bare number or name does not."""
    words = cursor.words
    if mood == "condition" and words.kind in ("bool", "string", "dtype", "format"):  # true时, NZ格式下
        return bool(cursor.subject)
    if words.kind in NUMBERS:
        return "axis" in words.kinds[words.at : words.at + 6] or words.peek() == "multiple"
    return words.kind in ("adjective", "compare", "not", "by", "divides")


def _qualities(cursor: Cursor, subjects: list[Operand], verb: Verb, mood: Mood) -> list[Expr]:
    words, page = cursor.words, cursor.page
    if verb.kind == "has" and words.ahead("aspect", "compare"):  # 存在元素小于0
        words.next()
    if verb.kind == "has" and words.kind == "number" and words.peek() in BOUNDARIES:  # shape中存在0
        subjects = [s.viewed(Aspect("each_axis")) if s.about == "shape" else s for s in subjects]
    start = words.at
    inverted = mood == "failure" and verb.kind != "support" and not verb.only
    stance = Stance(verb.ranged, verb.negated, verb.negated != inverted, mood == "condition")
    # `self和other的维度`, where `other` is an aclScalar, is about `self` alone.
    shaped = [s for s in subjects if not (s.about in _OF_SHAPED and page.kind(s.owner) is Kind.SCALAR)]
    parts = []
    for subject in shaped or subjects:
        words.seek(start)
        if words.kind in ("by", "divides") and "divides" in words.kinds:
            claim = _divisibility(cursor, subject)
        else:
            claim = Qualities(cursor, subject, stance).alternatives()
        if claim != TRUE:
            parts.append(negate(claim) if verb.negated else claim)
        elif verb.negated or mood == "condition":
            raise NotRead
    return parts


def _divisibility(cursor: Cursor, subject: Operand) -> Expr:
    """`能被8整除`. `a整除b` is written both ways round, so it is read only for a dim against a number."""
    words, page = cursor.words, cursor.page
    passive = words.kind == "by"
    words.next()
    other = read_term(cursor)
    if passive:
        words.expect("divides")
    elif not isinstance(other, Const):
        if not isinstance(subject.owner, Arg) or isinstance(other, Arg):
            raise NotRead
        return multiple_of(other, subject.owner, page)
    return multiple_of(meaning(subject, page), other, page)


def _listing(parts: list[Expr], subjects: list[Operand], verb: Verb) -> tuple[Listing, ...]:
    """The claim as a change to the subjects' dtype or format lists, if it says no more than that."""
    found = listed_names(negate(parts[0]) if verb.negated else parts[0]) if parts else None
    named = [subject.owner.name for subject in subjects if isinstance(subject.owner, Arg)]
    if found is None or len(named) < len(subjects):
        return ()
    edit: Edit = "remove" if verb.negated else "add" if verb.extra else "list"
    if edit == "list" and (verb.only or verb.kind not in ("support", "")):
        edit = "only"
    return (Listing(found[0], () if subjects[0].blanket else tuple(dict.fromkeys(named)), edit, found[1]),)


def _permission(cursor: Cursor, subjects: list[Operand], verb: Verb) -> Claim | None:
    """Before 空Tensor or 空指针, 支持 only permits."""
    words = cursor.words
    if verb.negated or verb.only or not (verb.kind == "support" or verb.may):
        return None
    start = words.at
    granted = []
    while words.kind in ("not", "adjective", "tensor", "and", "or", "role", "is", "scenario"):
        if words.kind == "adjective" and words.value in _PERMISSIONS:
            granted.append("strided" if words.peek(-1) == "not" and words.value == "contiguous" else words.value)
        words.next()
    if not granted:
        words.seek(start)
        return None
    named = [subject.owner.name for subject in subjects if isinstance(subject.owner, Arg)]
    return Claim(effects=tuple(Permitted(name, what) for name in named for what in granted), demanded=True)


def _restatement(cursor: Cursor, subjects: list[Operand], verb: Verb, mood: Mood) -> Claim | None:
    """`不在支持的范围之内`, which adds nothing unless it is about a promoted type or an axis."""
    words, page = cursor.words, cursor.page
    beyond = words.value == "beyond" and words.peek() in ("listed", "range") and words.peek(2) in (*BOUNDARIES, "range")
    bare = verb.negated and (verb.ranged or verb.kind == "support") and words.kind in BOUNDARIES
    if not (beyond or bare or words.kind == "listed"):
        return None
    words.take("compare")
    default = DTYPE if words.value == "dtype" else VALUE
    words.skip("listed", "range")
    outside = words.take("outside") or beyond
    if mood == "condition" or (verb.negated != outside) != (mood == "failure"):
        raise NotRead
    parts: list[Expr] = []
    effects = []
    for subject in (subject.defaulting(default) for subject in subjects):
        if not isinstance(subject.owner, Arg):
            parts.append(page.in_listed_dtypes(subject.owner))
        elif _is_unbounded_axis(subject.owner, subject.about, cursor):
            parts.append(axis_in_range(subject, page.tensors("input")[0], page))
        else:
            effects.append(Restated(subject.owner.name, subject.about or ""))
    remember(cursor, subjects)
    return Claim(tuple(parts), demanded=True, effects=tuple(effects))


def _is_unbounded_axis(param: Arg, about: str | None, cursor: Cursor) -> bool:
    page = cursor.page
    is_axis = about in ("value", "dims") and is_axis_name(param.name) and page.kind(param) in (Kind.INT, Kind.INT_LIST)
    return is_axis and param not in page.bounded and len(page.tensors("input")) == 1
