"""Who a phrase is about, where it names nobody or uses a blanket word such as 输入."""

from opspec.expr.nodes import Arg, Expr
from opspec.extract.prose.cursor import Cursor
from opspec.extract.prose.lexer import NUMBERS, NotRead
from opspec.extract.prose.nouns import NOBODY, Group, Nouns
from opspec.extract.prose.operands import SHAPE, VALUE, Aspect, Operand
from opspec.extract.prose.relations import narrowed

_LISTED = ("dtype", "format")


def operands_of(cursor: Cursor, nouns: Nouns) -> list[Operand]:
    """Each owner with each of its aspects."""
    operands: list[Operand] = []
    owners: tuple[Expr, ...] = ()
    blanket = False
    for group in nouns.groups:
        if group.owners or not owners:
            owners, blanket = (group.owners, group.blanket) if group.owners else _unnamed_owners(cursor)
        aspects: tuple[Aspect | None, ...] = group.aspects or (None if group.owners else cursor.aspect,)
        operands += [Operand(owner, aspect, blanket) for owner in owners for aspect in aspects]
    if not operands:
        raise NotRead
    return operands


def _unnamed_owners(cursor: Cursor) -> tuple[tuple[Expr, ...], bool]:
    if cursor.lost and not cursor.subject:
        raise NotRead
    if owners := cursor.topic or cursor.subject:
        return owners, False
    cursor.page.count_sweep()
    return cursor.page.tensors("any"), True


def subjects_of(cursor: Cursor, nouns: Nouns) -> list[Operand]:
    """The operands of a noun phrase or, if there is none, of the phrase before or of the row."""
    if nouns.groups:
        if nouns.groups[0] == NOBODY:
            raise NotRead  # it starts with 与
        if cursor.lost and cursor.previous and nouns.groups[0] == Group((), (VALUE,)):
            return list(cursor.previous)  # p为概率，取值[0, 1)
        return operands_of(cursor, nouns)
    if not _tells_its_aspect(cursor):
        if cursor.lost:
            raise NotRead
        if cursor.previous and (cursor.continues or cursor.previous[0].about not in _LISTED):
            return list(cursor.previous)
    return operands_of(cursor, Nouns((NOBODY,)))


def _tells_its_aspect(cursor: Cursor) -> bool:
    """Whether the coming quality shows by itself what it is about, as a dtype, a rank or 空Tensor does."""
    words = cursor.words
    at = words.at + (words.kind == "not")
    if words.kinds[at] == "adjective":
        return words.values[at] not in ("even", "odd", "positive", "negative")
    if words.kinds[at] in NUMBERS and "axis" in words.kinds[at : at + 4]:
        return not cursor.previous or cursor.previous[0].about in _LISTED
    return words.kinds[at] in _LISTED and not (cursor.continues and cursor.previous)


def remember(cursor: Cursor, operands: list[Operand]) -> None:
    cursor.previous = tuple(operands)
    named = [operand.owner for operand in operands if type(operand.owner) is Arg and not operand.blanket]
    cursor.topic = tuple(dict.fromkeys(named)) or cursor.topic
    for operand in operands:
        if operand.aspect and operand.aspect.name == "axis" and operand.aspect.at:
            cursor.axes_named.append(operand.aspect.at)


def reached(cursor: Cursor, subjects: list[Operand], is_listing: bool) -> list[Operand]:
    """Of the tensors under a blanket word, those that the coming quality can be about."""
    if not any(subject.blanket for subject in subjects):
        return subjects
    words, page = cursor.words, cursor.page
    if words.kind == "dtype" and ((typed := _with_such_dtypes(cursor, subjects)) or is_listing):
        return typed or subjects[:1]
    if _holds_for_any_tensor(cursor, subjects[0]):
        inputs = [subject for subject in subjects if subject.owner in page.tensors("input")]
        return (inputs or subjects) if words.value == "empty" or "input" in words.values[words.at :] else subjects
    alike = [operand.owner for operand in narrowed([subject.defaulting(SHAPE) for subject in subjects], page)]
    if len(set(alike)) == 1 or "every" in words.kinds[: words.at]:
        return [subject for subject in subjects if subject.owner in alike]
    rest = words.kinds[words.at :]
    is_rank = "axis" in rest and ("to" in rest or "operator" in rest or words.peek(-2) == "only")
    if is_rank:  # 支持1到8维 and 仅支持2维 are about the main input
        return [subject for subject in subjects if subject.owner == alike[0]]
    raise NotRead


def _with_such_dtypes(cursor: Cursor, subjects: list[Operand]) -> list[Operand]:
    """Those with the same list as the first one that may have a dtype which the clause names."""
    words = cursor.words
    named = {value for kind, value in zip(words.kinds, words.values, strict=True) if kind == "dtype"}
    lists = [cursor.page.dtypes_of(subject.owner) for subject in subjects]
    main = next((dtypes for dtypes in lists if dtypes & named), None)
    return [subject for subject, dtypes in zip(subjects, lists, strict=True) if not subject.blanket or dtypes == main]


def _holds_for_any_tensor(cursor: Cursor, subject: Operand) -> bool:
    """A format, a ban on empty or strided tensors and a highest rank suit the small tensors as well as the main one."""
    words = cursor.words
    if words.kind == "compare":
        is_rank = subject.about in ("dims", "rank") or "axis" in words.kinds[words.at :]
        return is_rank and words.value not in ("==", ">=", "<")
    if words.value in ("null", "void") and not {"role", "tensor"} & set(words.kinds[: words.at]):
        raise NotRead  # 需要传入空指针, of something that was not understood
    return words.kind in ("format", "adjective", "not") and words.value != "scalar"
