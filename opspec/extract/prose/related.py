"""Phrases that relate their subjects: 一致, 满足broadcast关系, 满足推导规则, 可转换为, 比…少1."""

from msgspec.structs import replace

from opspec.expr.build import all_of, apply, negate
from opspec.expr.nodes import Arith, Dtype, Expr
from opspec.expr.types import Kind
from opspec.extract.prose import relations
from opspec.extract.prose.aspects import read_aspects
from opspec.extract.prose.comparisons import equal
from opspec.extract.prose.cursor import Cursor
from opspec.extract.prose.lexer import NotRead
from opspec.extract.prose.nouns import NOBODY, Group, Nouns, read_nouns
from opspec.extract.prose.operands import DTYPE, SHAPE, Operand, meaning
from opspec.extract.prose.subjects import operands_of, remember, subjects_of
from opspec.extract.prose.terms import number, read_term
from opspec.extract.prose.verbs import Claim, Mood, Verb, read_verb

RELATIONS = ("same", "broadcast", "promote", "cast", "than")


def _claim(parts: list[Expr], verb: Verb, mood: Mood) -> Claim:
    """No page requires that tensors differ or cannot be combined, so only a condition keeps a relation's negation."""
    if mood == "condition":
        return Claim((negate(all_of(parts)),) if verb.negated else tuple(parts))
    if verb.negated and mood == "requirement":
        raise NotRead
    return Claim(tuple(parts), demanded=True)


def _flipped(verb: Verb, flip: bool) -> Verb:
    return replace(verb, negated=not verb.negated) if flip else verb


def related_after_verb(cursor: Cursor, nouns: Nouns, verb: Verb, mood: Mood) -> Claim:
    """`可以与x做broadcast` and `不能向x做broadcast`."""
    words = cursor.words
    if words.take("to"):
        targets = read_nouns(cursor)
        words.expect("broadcast")
        return _broadcast_to(cursor, nouns, targets, verb, mood)
    both = replace(nouns, groups=(nouns.groups or (NOBODY,)) + read_nouns(cursor).groups[1:])
    return related(cursor, both, _flipped(verb, read_verb(words).negated), mood)


def related(cursor: Cursor, nouns: Nouns, verb: Verb, mood: Mood) -> Claim:
    words = cursor.words
    relation, wording = words.kind, words.next()
    if relation == "same":
        if aspects := read_aspects(cursor, ()):  # 具有相同的shape
            nouns = replace(nouns, groups=(*nouns.groups, Group((), aspects)))
        is_dtype = bool(nouns.groups) and DTYPE in nouns.groups[-1].aspects
        if wording == "match" and not is_dtype and len(cursor.page.params) > 2:
            raise NotRead  # but for a plain elementwise operator, shapes that "match" need not be equal
        return same(cursor, nouns, _flipped(verb, wording == "differ"), mood)
    if relation == "than":
        return _offset(cursor, nouns, verb)
    if relation == "cast":
        return (
            _cast_between(cursor, nouns, verb, mood) if words.take("relation") else _cast_to(cursor, nouns, verb, mood)
        )
    if relation == "broadcast" and (words.take("to") or words.take("is")):
        return _broadcast_to(cursor, nouns, read_nouns(cursor), verb, mood)
    only_offers = verb.kind == "support" and not verb.negated and not _names_several(nouns)  # 支持广播
    if relation not in ("broadcast", "promote") or only_offers:
        raise NotRead
    words.skip("promote", "relation")
    verb = _flipped(verb, words.take("failed"))
    relate, aspect = (relations.broadcasting, SHAPE) if relation == "broadcast" else (relations.promotion, DTYPE)
    table = relations.columns(_members(cursor, nouns), cursor, aspect)
    return _claim([part for column in table for part in relate(column, cursor)], verb, mood)


def _names_several(nouns: Nouns) -> bool:
    return len(nouns.groups) > 1 or any(len(group.owners) > 1 and not group.blanket for group in nouns.groups)


def _members(cursor: Cursor, nouns: Nouns) -> tuple[Group, ...]:
    """A relation needs two: a cell that names only one other parameter relates it to its own."""
    groups = nouns.groups or (Group(tuple(operand.owner for operand in cursor.previous)),)
    if len(groups) == len(groups[0].owners) == 1 and cursor.subject and groups[0].owners[0] not in cursor.subject:
        return NOBODY, *groups
    return groups


def same(cursor: Cursor, nouns: Nouns, verb: Verb, mood: Mood) -> Claim:
    if (verb.may or verb.kind == "support") and not verb.negated and not verb.only:
        raise NotRead
    default = cursor.aspect or (cursor.previous[0].aspect if cursor.previous else None)
    table = relations.columns(_members(cursor, nouns), cursor, default)
    first = table[0][0]
    if verb.negated and mood == "requirement" and len(table[0]) == 1 and first.about in (None, "value"):
        return Claim((apply("distinct", first.owner),))  # 其中的数据不能相同
    parts = [part for column in table for part in relations.sameness(column, cursor)]
    remember(cursor, [column[0] for column in table])
    return _claim(parts, verb, mood)


def _offset(cursor: Cursor, nouns: Nouns, verb: Verb) -> Claim:
    """`维度比x少1`."""
    words = cursor.words
    subjects = subjects_of(cursor, nouns)
    other = read_term(cursor, subjects[0].aspect)
    expected = Arith("+" if words.expect("more") == "+" else "-", other, number(cursor))
    words.take("count")
    words.take("axis")
    parts = tuple(equal(meaning(subject, cursor.page), expected, cursor.page) for subject in subjects)
    return Claim(tuple(map(negate, parts)) if verb.negated else parts)


def _broadcast_to(cursor: Cursor, nouns: Nouns, targets: Nouns, verb: Verb, mood: Mood) -> Claim:
    sources = [relations.shape_of(operand, cursor.page) for operand in subjects_of(cursor, nouns)]
    goals = [relations.shape_of(operand, cursor.page) for operand in operands_of(cursor, targets)]
    return _claim([apply("broadcasts_to", source, goal) for source in sources for goal in goals], verb, mood)


def _cast_between(cursor: Cursor, nouns: Nouns, verb: Verb, mood: Mood) -> Claim:
    """`a与b满足转换规则` gives no direction, unless one of them is an output or a scalar."""
    page = cursor.page
    column = relations.columns(_members(cursor, nouns), cursor, DTYPE)[0]
    for operand in column if len(column) > 1 else ():
        param = page.param_of(operand.owner)
        if param and (param.role == "output" or param.kind is Kind.SCALAR):
            return _claim([relations.casting(operand, other, page) for other in column if other != operand], verb, mood)
    raise NotRead


def _cast_to(cursor: Cursor, nouns: Nouns, verb: Verb, mood: Mood) -> Claim:
    words = cursor.words
    if not (verb.may or verb.kind == "support") or not (words.take("to") or words.take("is")):
        raise NotRead  # 转换为FLOAT计算 describes the kernel
    sources, targets = subjects_of(cursor, nouns), _types(cursor)
    words.take("aspect", "dtype")
    parts = [relations.casting(source, target, cursor.page) for source in sources for target in targets]
    return _claim(parts, verb, mood)


def _types(cursor: Cursor) -> list[Operand]:
    words = cursor.words
    return [Operand(Dtype(words.next()))] if words.kind == "dtype" else operands_of(cursor, read_nouns(cursor))


def cast_from(cursor: Cursor, subjects: list[Operand], verb: Verb, mood: Mood) -> Claim:
    """`是self与other推导之后可转换的数据类型` and `可以由self转换得到`. A scalar is what gets cast, though."""
    words, page = cursor.words, cursor.page
    sources = _types(cursor)
    if not (words.take("may") or (verb.may and words.ahead("cast", "after"))):
        raise NotRead
    words.expect("cast")
    words.take("after")
    words.take("aspect", "dtype")
    if isinstance(sources[0].owner, Dtype) and any(subject.owner in page.tensors("input") for subject in subjects):
        raise NotRead
    pairs = [(source, subject) for source in sources for subject in subjects if source.owner != subject.owner]
    parts = [
        relations.casting(*(pair[::-1] if page.kind(pair[1].owner) is Kind.SCALAR else pair), page) for pair in pairs
    ]
    return _claim(parts, verb, mood)
