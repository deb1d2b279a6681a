"""One phrase: a subject, a verb, and a relation or a quality."""

import re
from typing import Literal, NamedTuple

from opspec.expr.build import all_of, apply, negate
from opspec.expr.nodes import Arg, Arith, Const, Dtype, Expr, Var
from opspec.expr.types import Kind
from opspec.extract.prose import relations
from opspec.extract.prose.aspects import is_axis_name, read_aspects
from opspec.extract.prose.brackets import OPENERS
from opspec.extract.prose.comparisons import OPERATORS, TRUE, compared, equal
from opspec.extract.prose.cursor import Cursor
from opspec.extract.prose.effects import Edit, Effect, Listing, Permitted, Restated, listed_names
from opspec.extract.prose.lexer import NotRead
from opspec.extract.prose.nouns import Group, Nouns, read_nouns
from opspec.extract.prose.operands import DTYPE, SHAPE, VALUE, Aspect, Operand, meaning
from opspec.extract.prose.qualities import BOUNDARIES, Qualities, axis_in_range, multiple_of
from opspec.extract.prose.terms import number, read_term

Mood = Literal["requirement", "failure", "condition"]

MUST = re.compile(
    r"必须|须|需(?!要?满足?$)|(?<![对相响])应|(?<!满足)(?<!符合)要求(?!$)|只能|不得|不允许|不可以?[为是]|不能[为是大小超传同出有存]|保证|确保"
)
_SUBJECT_STARTS = ("param", "role", "aspect", "axis", "last", "ordinal")
_PERMISSIONS = ("null", "void", "empty", "contiguous", "negative", "scalar", "overflow", "repeated")


class Claim(NamedTuple):
    parts: tuple[Expr, ...] = ()  # as worded, one for each subject
    either: bool = False  # as a condition, one part is enough
    demanded: bool = False  # worded as a requirement, so a return-code row does not invert it
    effects: tuple[Effect, ...] = ()


class Verb(NamedTuple):
    kind: str = ""  # "is", "has", "support", "given" or "means"
    negated: bool = False
    only: bool = False
    extra: bool = False
    may: bool = False
    ranged: bool = False
    jointly: bool = False


def read_claim(cursor: Cursor, mood: Mood) -> Claim:
    words = cursor.words
    start, topic, previous, axes = words.at, cursor.topic, cursor.previous, len(cursor.axes_named)
    for read in (_worded, _formula):
        try:
            claim = read(cursor, mood)
            _skip_trailing(cursor)
            if words.kind in BOUNDARIES:
                return claim._replace(demanded=claim.demanded or bool(MUST.search(words.text(start, words.at))))
        except NotRead:
            pass
        words.at, cursor.topic, cursor.previous = start, topic, previous
        del cursor.axes_named[axes:]
    raise NotRead


def _skip_trailing(cursor: Cursor) -> None:
    words = cursor.words
    words.skip("relation", "scenario", "range")
    if words.kind == "(":
        words.skip_remark()
        words.skip("range")


def _formula(cursor: Cursor, mood: Mood) -> Claim:
    """`0 <= dim < rank(x)`, `N为x的维度数`, `2*H能被8整除`."""
    words = cursor.words
    if words.kind == "aspect" and words.peek() in ("is", "number", "colon") or words.ahead("aspect", "aspect", "("):
        words.next()  # shape满足…
    negated = words.take("not")
    words.skip("is", "colon", "relation", "has")
    left = read_term(cursor)
    if words.kind != "compare" or words.spelling(words.at).isalpha():
        operands = [Operand(left)]
        while words.kind in ("and", "comma") and words.peek() == "symbol" and words.peek(-1) == "symbol":
            words.next()
            operands.append(Operand(read_term(cursor)))
        is_noun = isinstance(left, (Const, Arg)) or (isinstance(left, Var) and left.name in cursor.page.each_of)
        if negated or is_noun or words.kind == "adjective":
            raise NotRead
        return _predicate(cursor, Nouns((Group(tuple(operand.owner for operand in operands)),)), mood)
    links = []
    while words.kind == "compare":
        op = OPERATORS[words.next()]
        right = read_term(cursor)
        links.append(compared(op, left, right, cursor.page))
        left = right
    chain = all_of(link for link in links if link != TRUE)
    return Claim((negate(chain) if negated else chain,))


def _worded(cursor: Cursor, mood: Mood) -> Claim:
    words = cursor.words
    nouns = read_nouns(cursor)
    if words.kind == "operator" and words.value != "-" and nouns.groups:
        raise NotRead
    return _predicate(cursor, nouns, mood)


def _predicate(cursor: Cursor, nouns: Nouns, mood: Mood) -> Claim:
    words = cursor.words
    verb = _verb(cursor)
    if words.kind in ("and", "to"):  # 可以与x做broadcast
        return _related_after_verb(cursor, nouns, verb, mood)
    if words.kind in ("same", "broadcast", "promote", "cast", "than"):
        claim = words.attempt(lambda: _related(cursor, nouns, verb, mood))
        if claim:
            return claim
    if verb == Verb() and words.kind in BOUNDARIES and "同" in words.values[: words.at]:  # 同x
        return _same(cursor, nouns, verb, mood)
    if not nouns.groups and verb.kind == "has" and words.ahead("not", "ordinal"):
        return _subject_after_verb(cursor, verb, mood)
    if not nouns.groups and verb.kind in ("support", "given", "has") and words.kind in _SUBJECT_STARTS:
        return _subject_after_verb(cursor, verb, mood)
    return _described(cursor, nouns, verb, mood)


def _verb(cursor: Cursor) -> Verb:
    words = cursor.words
    kind, negated, flags = "", False, set()
    while True:
        word = words.kind
        if word == "not" and words.spelling(words.at) == "非" and words.peek() in ("adjective", "ordinal", "last"):
            break  # 非负, 非连续
        if word == "not":
            negated = not negated
            flags |= {"may"} if words.spelling(words.at) == "无法" else set()
        elif word in ("is", "has", "support"):
            kind = kind if kind in ("support", "has", "means") else words.value or word
        elif word in ("only", "extra", "may", "range", "together"):
            flags.add(word)
        elif word == "listed" and not negated and words.peek() in ("is", "colon", "dtype", *OPENERS):  # 支持的范围为
            kind = "support"
            flags |= set() if words.value == "dtype" else {"range"}
        elif kind and word == "aspect" and words.value == "value" and words.peek() not in ("range", *BOUNDARIES):
            pass  # 支持取值0
        elif kind and word == "aspect" and words.peek() in ("promote", "range"):
            pass
        elif word == "every" and negated:
            raise NotRead  # 不全部为
        elif not (word == "every" or (word == "colon" and words.at and words.peek() != "end")):
            break
        words.next()
    return Verb(kind, negated, "only" in flags, "extra" in flags, "may" in flags, "range" in flags, "together" in flags)


def _subject_after_verb(cursor: Cursor, verb: Verb, mood: Mood) -> Claim:
    """`传入bias`, `支持取值0或1`, `不支持输入为非连续`."""
    words = cursor.words
    nouns = read_nouns(cursor)
    if words.kind in BOUNDARIES and (verb.kind != "support" or verb.negated):
        return _presence(cursor, nouns, verb)
    inner = _verb(cursor)
    if verb.kind == "given" and not verb.negated:
        return _described(cursor, nouns, inner, mood)
    if inner.negated:
        raise NotRead
    return _described(cursor, nouns, verb._replace(ranged=inner.ranged), mood)


def _presence(cursor: Cursor, nouns: Nouns, verb: Verb) -> Claim:
    operands = _subjects(cursor, nouns)
    if any(operand.aspect or operand.blanket or not isinstance(operand.owner, Arg) for operand in operands):
        raise NotRead
    if verb.may and not verb.negated:
        return Claim()
    if verb.kind == "support" and not all((p := cursor.page.param_of(o.owner)) and p.optional for o in operands):
        raise NotRead
    _remember(cursor, operands)
    parts = tuple(apply("present", operand.owner) for operand in operands)
    return Claim(tuple(map(negate, parts)) if verb.negated else parts, nouns.either, verb.kind == "support")


def _related_after_verb(cursor: Cursor, nouns: Nouns, verb: Verb, mood: Mood) -> Claim:
    words = cursor.words
    if words.take("to"):  # 向x做broadcast
        targets = read_nouns(cursor)
        words.expect("broadcast")
        return _broadcast_to(cursor, nouns, targets, verb, mood)
    others = read_nouns(cursor)
    both = nouns._replace(groups=(nouns.groups or (Group(),)) + others.groups[1:])
    second = _verb(cursor)
    return _related(cursor, both, verb._replace(negated=verb.negated != second.negated), mood)


def _relation(parts: list[Expr], verb: Verb, mood: Mood) -> Claim:
    """No page requires that tensors differ or cannot be combined, so only a condition keeps a relation's negation."""
    if mood == "condition":
        return Claim((negate(all_of(parts)),) if verb.negated else tuple(parts))
    if verb.negated and mood == "requirement":
        raise NotRead
    return Claim(tuple(parts), demanded=True)


def _related(cursor: Cursor, nouns: Nouns, verb: Verb, mood: Mood) -> Claim:
    words = cursor.words
    relation, wording = words.kind, words.next()
    if relation == "same":
        aspects = read_aspects(cursor, ())
        if (
            wording == "match" and len(cursor.page.params) > 2 and DTYPE not in nouns.groups[-1].aspects
            if nouns.groups
            else False
        ):
            raise NotRead  # but for a plain elementwise operator, shapes that "match" need not be equal
        verb = verb._replace(negated=verb.negated != (wording == "differ"))
        return _same(cursor, nouns._replace(groups=nouns.groups + (Group((), aspects),) * bool(aspects)), verb, mood)
    if relation == "than":
        return _offset(cursor, nouns, verb)
    if relation == "cast":
        return _cast(cursor, nouns, verb, mood)
    if relation == "broadcast" and (words.take("to") or words.take("is")):
        return _broadcast_to(cursor, nouns, read_nouns(cursor), verb, mood)
    if relation not in ("broadcast", "promote") or (
        verb.kind == "support" and not verb.negated and len(nouns.groups) < 2
    ):
        raise NotRead
    words.skip("promote", "relation")
    verb = verb._replace(negated=verb.negated != words.take("failed"))
    relate, aspect = (relations.broadcasting, SHAPE) if relation == "broadcast" else (relations.promotion, DTYPE)
    table = relations.columns(_with_subject(cursor, nouns), cursor, aspect)
    return _relation([part for column in table for part in relate(column, cursor)], verb, mood)


def _with_subject(cursor: Cursor, nouns: Nouns) -> tuple[Group, ...]:
    """A relation needs two: a cell that names only one other parameter relates it to its own."""
    groups = nouns.groups or (Group(tuple(operand.owner for operand in cursor.previous)),)
    owners = [owner for group in groups for owner in group.owners]
    if len(groups) == len(owners) == 1 and cursor.subject and owners[0] not in cursor.subject:
        return Group(), *groups
    return groups


def _same(cursor: Cursor, nouns: Nouns, verb: Verb, mood: Mood) -> Claim:
    if (verb.may or verb.kind == "support") and not verb.negated and not verb.only:
        raise NotRead
    default = cursor.aspect or (cursor.previous[0].aspect if cursor.previous else None)
    table = relations.columns(_with_subject(cursor, nouns), cursor, default)
    first = table[0][0]
    if verb.negated and mood == "requirement" and len(table[0]) == 1 and first.about in (None, "value"):
        return Claim((apply("distinct", first.owner),))  # 其中的数据不能相同
    parts = [part for column in table for part in relations.sameness(column, cursor)]
    _remember(cursor, [column[0] for column in table])
    return _relation(parts, verb, mood)


def _offset(cursor: Cursor, nouns: Nouns, verb: Verb) -> Claim:
    """`维度比x少1`."""
    words = cursor.words
    subjects = _subjects(cursor, nouns)
    other = read_term(cursor, subjects[0].aspect)
    expected = Arith("+" if words.expect("more") == "+" else "-", other, number(cursor))
    words.take("count")
    words.take("axis")
    parts = tuple(equal(meaning(subject, cursor.page), expected, cursor.page) for subject in subjects)
    return Claim(tuple(map(negate, parts)) if verb.negated else parts)


def _broadcast_to(cursor: Cursor, nouns: Nouns, targets: Nouns, verb: Verb, mood: Mood) -> Claim:
    page = cursor.page
    sources = [relations.shape_of(operand, page) for operand in _subjects(cursor, nouns)]
    if not targets.groups:
        raise NotRead
    goals = [relations.shape_of(operand, page) for operand in _operands(cursor, targets)]
    return _relation([apply("broadcasts_to", source, goal) for source in sources for goal in goals], verb, mood)


def _cast(cursor: Cursor, nouns: Nouns, verb: Verb, mood: Mood) -> Claim:
    words, page = cursor.words, cursor.page
    if words.take("relation"):  # a与b满足转换规则
        (column,) = relations.columns(_with_subject(cursor, nouns), cursor, DTYPE)[:1]
        params = [page.param_of(operand.owner) for operand in column]
        flows = [param and (param.role == "output" or param.kind is Kind.SCALAR) for param in params]
        if len(column) < 2 or not any(flows):
            raise NotRead  # which way?
        at = flows.index(True)
        return _relation(
            [relations.casting(column[at], other, page) for other in column if other != column[at]], verb, mood
        )
    if not verb.may or not (words.take("to") or words.take("is")):
        raise NotRead  # 转换为FLOAT计算 describes the kernel
    sources = _subjects(cursor, nouns)
    targets = [Operand(Dtype(words.next()))] if words.kind == "dtype" else _operands(cursor, read_nouns(cursor))
    words.take("aspect", "dtype")
    return _relation([relations.casting(source, target, page) for source in sources for target in targets], verb, mood)


def _castable_from(cursor: Cursor, subjects: list[Operand], verb: Verb, mood: Mood) -> Claim:
    """`是self与other推导之后可转换的数据类型`."""
    words = cursor.words
    sources = [Operand(Dtype(words.next()))] if words.kind == "dtype" else _operands(cursor, read_nouns(cursor))
    if not (words.take("may") or (verb.may and words.ahead("cast", "after"))):  # 可以由self转换得到
        raise NotRead
    words.expect("cast")
    words.take("after")
    words.take("aspect", "dtype")
    if isinstance(sources[0].owner, Dtype) and any(s.owner in cursor.page.tensors("input") for s in subjects):
        raise NotRead
    parts = [
        relations.casting(*((subject, source) if _is_scalar(subject, cursor) else (source, subject)), cursor.page)
        for source in sources
        for subject in subjects
        if source.owner != subject.owner
    ]
    return _relation(parts, verb, mood)


def _is_scalar(operand: Operand, cursor: Cursor) -> bool:
    return cursor.page.kind(operand.owner) is Kind.SCALAR


def _operands(cursor: Cursor, nouns: Nouns) -> list[Operand]:
    """Each owner with each of its aspects."""
    operands: list[Operand] = []
    owners: tuple[Expr, ...] = ()
    blanket = False
    for group in nouns.groups:
        if group.owners or not owners:
            owners, blanket = (group.owners, group.blanket) if group.owners else _unnamed_owners(cursor)
        aspects: tuple[Aspect | None, ...] = group.aspects or (cursor.aspect if not group.owners else None,)
        operands += [Operand(owner, aspect, blanket) for owner in owners for aspect in aspects]
    if not operands:
        raise NotRead
    return operands


def _unnamed_owners(cursor: Cursor) -> tuple[tuple[Expr, ...], bool]:
    owners = cursor.topic or cursor.subject
    if cursor.lost and not cursor.subject:
        raise NotRead
    return (owners, False) if owners else (cursor.page.tensors("any"), True)


def _subjects(cursor: Cursor, nouns: Nouns) -> list[Operand]:
    if nouns.groups and nouns.groups[0] == Group():
        raise NotRead  # starts with 与
    if not nouns.groups and not _is_about_whole_tensor(cursor):
        if cursor.lost:
            raise NotRead
        if cursor.previous and (cursor.continues or cursor.previous[0].about not in ("dtype", "format")):
            return list(cursor.previous)
    return _operands(cursor, nouns if nouns.groups else Nouns((Group(),)))


def _is_about_whole_tensor(cursor: Cursor) -> bool:
    """Whether the coming quality tells by itself which aspect is meant, as a dtype, a rank or 空Tensor does."""
    words = cursor.words
    at = words.at + (words.kind == "not")
    if words.kinds[at] == "adjective":
        return words.values[at] not in ("even", "odd", "positive", "negative")
    if words.kinds[at] in ("number", "numeral") and "axis" in words.kinds[at : at + 4]:
        return not cursor.previous or cursor.previous[0].about in ("dtype", "format")
    return words.kinds[at] in ("dtype", "format") and not (cursor.continues and cursor.previous)


def _remember(cursor: Cursor, operands: list[Operand]) -> None:
    cursor.previous = tuple(operands)
    named = tuple(dict.fromkeys(o.owner for o in operands if isinstance(o.owner, Arg) and not o.blanket))
    cursor.topic = named or cursor.topic
    cursor.axes_named += [o.aspect.at for o in operands if o.aspect and o.aspect.name == "axis" and o.aspect.at]


def _described(cursor: Cursor, nouns: Nouns, verb: Verb, mood: Mood) -> Claim:
    words = cursor.words
    if words.kind in BOUNDARIES and verb.kind in ("has", "given") and nouns.groups + cursor.subject:
        return _presence(cursor, nouns, verb)
    nouns = nouns._replace(jointly=nouns.jointly or verb.jointly)
    subjects = _subjects(cursor, nouns)
    if verb.kind == "means" and not isinstance(subjects[0].owner, Var):
        raise NotRead
    special = (
        _restatement(cursor, subjects, verb, mood)
        or _permission(cursor, subjects, verb)
        or (words.attempt(lambda: _castable_from(cursor, subjects, verb, mood)) if "cast" in words.kinds else None)
    )
    if special:
        return special
    listed = words.kind in ("dtype", "format", "family") and mood == "requirement" and not nouns.jointly
    if not (verb.kind or nouns.groups or cursor.aspect or verb.ranged) and not _stands_without_verb(cursor, mood):
        raise NotRead
    parts = _qualities(cursor, _reached(cursor, subjects, listed), verb, mood)
    _remember(cursor, subjects)
    if verb.may and not (verb.negated or verb.only or words.peek(-1) == "divides" or "divides" in words.kinds):
        return Claim()  # 可以为…
    if nouns.jointly and mood != "requirement" or (nouns.jointly and verb.negated):
        parts = [negate(all_of(map(negate, parts))) if verb.negated else all_of(parts)]
    effects = _listing(parts, subjects, verb) if listed else ()
    return Claim(tuple(parts), nouns.either, verb.kind == "support" or verb.only, effects)


def _stands_without_verb(cursor: Cursor, mood: Mood) -> bool:
    """`标量`, `一维张量`, `大于0` and `非负整数` do; a bare number or name does not."""
    words = cursor.words
    if mood == "condition" and words.kind in ("bool", "string", "dtype", "format"):  # true时, NZ格式下
        return bool(cursor.subject)
    if words.kind in ("number", "numeral"):
        return "axis" in words.kinds[words.at : words.at + 6]
    return words.kind in ("adjective", "compare", "not", "by", "divides")


def _qualities(cursor: Cursor, subjects: list[Operand], verb: Verb, mood: Mood) -> list[Expr]:
    words = cursor.words
    start = words.at
    inverted = mood == "failure" and verb.kind != "support" and not verb.only
    parts = []
    # `self和other的维度`, where `other` is an aclScalar, is about `self` alone.
    shaped = [s for s in subjects if not (_is_scalar(s, cursor) and s.about in ("dims", "rank", "shape", "format"))]
    for subject in shaped or subjects:
        words.at = start
        if words.kind in ("by", "divides"):
            claim = _divisibility(cursor, subject)
        else:
            if verb.kind == "has" and words.ahead("aspect", "compare"):
                words.next()
            denied = verb.negated != inverted
            claim = Qualities(cursor, subject, verb.ranged, denied, mood == "condition", verb.negated).alternatives()
        if claim != TRUE:
            parts.append(negate(claim) if verb.negated else claim)
        elif verb.negated or mood == "condition":
            raise NotRead
    return parts


def _divisibility(cursor: Cursor, subject: Operand) -> Expr:
    """`能被8整除`. `a整除b` is written both ways round, so it is read only where one of them is a number."""
    words, page = cursor.words, cursor.page
    passive = words.take("by")
    if not passive:
        words.expect("divides")
    other = read_term(cursor)
    if passive:
        words.expect("divides")
    elif not isinstance(other, Const):
        if not (isinstance(subject.owner, Arg) and page.kind(subject.owner) is Kind.INT) or isinstance(other, Arg):
            raise NotRead
        return multiple_of(other, subject.owner, cursor)
    return multiple_of(meaning(subject, page), other, cursor)


def _reached(cursor: Cursor, subjects: list[Operand], listed: bool) -> list[Operand]:
    """Of the tensors under a blanket word, those that the phrase can be about."""
    words, page = cursor.words, cursor.page
    if not any(subject.blanket for subject in subjects):
        return subjects
    rest = words.kinds[words.at : words.kinds.index("end")]
    if words.kind == "dtype":
        names = {value for kind, value in zip(words.kinds, words.values, strict=True) if kind == "dtype"}
        main = next((_dtypes_of(s, cursor) for s in subjects if _dtypes_of(s, cursor) & names), None)
        reached = [s for s in subjects if not s.blanket or _dtypes_of(s, cursor) == main]
        if reached or listed:
            return reached or subjects[:1]
    elif words.kind in ("format", "compare", "adjective", "not") and words.value not in ("==", "scalar", ">=", "<"):
        if words.value == "empty" or "input" in words.values[words.at :]:
            return [s for s in subjects if s.owner in page.tensors("input")] or subjects
        if words.value in ("null", "void") and not {"role", "tensor"} & set(words.kinds[: words.at]):
            raise NotRead
        if words.kind != "compare" or "axis" in rest or subjects[0].about in ("dims", "rank"):
            return subjects
    alike = relations.narrowed([subject.defaulting(SHAPE) for subject in subjects], page)
    if len({subject.owner for subject in alike}) == 1 or "every" in words.kinds[: words.at]:
        return [subject for subject in subjects if subject.owner in {other.owner for other in alike}]
    if "axis" in rest and ("to" in rest or "operator" in rest):  # 支持1到8维
        return [subject for subject in subjects if subject.owner == alike[0].owner]
    raise NotRead


def _dtypes_of(operand: Operand, cursor: Cursor) -> frozenset[str]:
    return cursor.page.dtypes.get(operand.owner.name, frozenset()) if isinstance(operand.owner, Arg) else frozenset()


def _listing(parts: list[Expr], subjects: list[Operand], verb: Verb) -> tuple[Listing, ...]:
    """The claim as a change to the subjects' dtype or format lists, if it says no more than that."""
    found = listed_names(negate(parts[0]) if verb.negated else parts[0]) if parts else None
    if found is None or not all(isinstance(subject.owner, Arg) for subject in subjects):
        return ()
    edit: Edit = "remove" if verb.negated else "add" if verb.extra else "list"
    if edit == "list" and (verb.only or verb.kind not in ("support", "")):
        edit = "only"
    named = (subject.owner.name for subject in subjects if isinstance(subject.owner, Arg) and not subjects[0].blanket)
    return (Listing(found[0], tuple(dict.fromkeys(named)), edit, found[1]),)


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
        words.at = start
        return None
    named = [subject.owner.name for subject in subjects if isinstance(subject.owner, Arg)]
    return Claim(effects=tuple(Permitted(name, what) for name in named for what in granted), demanded=True)


def _restatement(cursor: Cursor, subjects: list[Operand], verb: Verb, mood: Mood) -> Claim | None:
    """`不在支持的范围之内`, which adds nothing unless it is about a promoted type or an axis."""
    words, page = cursor.words, cursor.page
    beyond = words.kind == "compare" and words.value == "beyond" and words.peek() in ("listed", "range")
    bare = verb.negated and (verb.ranged or verb.kind == "support") and words.kind in BOUNDARIES
    if not (beyond and words.peek(2) in (*BOUNDARIES, "range")) and not bare and words.kind != "listed":
        return None
    words.at += beyond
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
        elif _is_axis(subject, cursor):
            parts.append(axis_in_range(subject, page.tensors("input")[0], cursor))
        else:
            effects.append(Restated(subject.owner.name, subject.about or ""))
    _remember(cursor, subjects)
    return Claim(tuple(parts), demanded=True, effects=tuple(effects))


def _is_axis(subject: Operand, cursor: Cursor) -> bool:
    param = cursor.page.param_of(subject.owner)
    return bool(
        param
        and param.kind in (Kind.INT, Kind.INT_LIST)
        and subject.about in ("value", "dims")
        and is_axis_name(param.name)
        and subject.owner not in cursor.page.bounded
        and len(cursor.page.tensors("input")) == 1
    )
