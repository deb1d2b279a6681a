"""The expression of a condition, from the words that `phrases` has marked off."""

from opspec.expr.build import all_of, any_of, apply, one_of
from opspec.expr.nodes import Apply, Arg, Compare, Const, Dtype, Expr, Format, Not, SetOf, Var
from opspec.expr.types import Kind
from opspec.extract.prose.claims import read_claim
from opspec.extract.prose.comparisons import either
from opspec.extract.prose.cursor import Cursor
from opspec.extract.prose.facts import SYMBOL, PageFacts
from opspec.extract.prose.lexer import NotRead
from opspec.extract.prose.nouns import read_group
from opspec.extract.prose.quantifiers import quantified
from opspec.extract.prose.verbs import Claim

_OPTION_WORDS = frozenset({"symbol", "string", "and", "or", "operator", "scenario"})


def read_condition(cursor: Cursor, end: int) -> Expr | None:
    """The words from the cursor up to `end`, where the cursor then is; None if they are not understood."""
    words = cursor.words
    hidden, words.kinds[end] = words.kinds[end], "when"  # so that the last claim stops there
    condition = _named_option(cursor, end) or words.attempt(_joined_claims, cursor, end)
    words.kinds[end] = hidden
    words.seek(end)
    return condition


def _named_option(cursor: Cursor, end: int) -> Expr | None:
    """`TND场景下`, where TND is a value of a string attribute."""
    words = cursor.words
    if not _OPTION_WORDS.issuperset(words.kinds[words.at : end]):
        return None
    names = [words.values[at] for at in range(words.at, end) if words.kinds[at] in ("symbol", "string")]
    owners = {cursor.page.option_of(name) for name in names}
    owner = owners.pop() if len(owners) == 1 else None
    return one_of(owner, map(Const, names)) if owner else None


def _joined_claims(cursor: Cursor, end: int) -> Expr:
    """且 and commas bind tighter than 或."""
    words = cursor.words
    options: list[list[Expr]] = [[]]
    cursor.continues = False
    while True:
        claim = read_claim(cursor, "condition")
        if claim.demanded:
            raise NotRead
        options[-1].append(as_condition(claim, cursor.page))
        if words.at >= end:
            return either(map(all_of, options))
        words.skip("comma")
        if words.take("or"):
            options.append([])
        words.skip("also", "if", "together")
        cursor.continues = True


def as_condition(claim: Claim, page: PageFacts) -> Expr:
    if not claim.parts:
        raise NotRead
    parts = [quantified(part, page, "any" if claim.either else "all") for part in claim.parts]
    return any_of(parts) if claim.either else all_of(parts)


def rank_of_subject(cursor: Cursor) -> Expr | None:
    """The condition in `三维self不支持空Tensor`. The cursor ends before the subject."""
    words = cursor.words
    rank = words.next()
    words.next()
    start = words.at
    group = words.attempt(read_group, cursor)
    words.seek(start)
    if group and len(group.owners) == 1 and rank.isdigit() and cursor.page.kind(group.owners[0]) is Kind.TENSOR:
        return Compare("==", apply("rank", group.owners[0]), Const(int(rank)))
    return None


def selects_case(claim: Expr, in_failure: bool, page: PageFacts) -> bool:
    """Whether a claim looks like a condition: an argument's value or presence or, in a failure, a dtype or rank."""
    match claim:
        case Arg() | Not(Arg()) | Compare("==" | "!=", Apply("numel"), Const(0)):
            return True
        case Apply("present", (Arg(name),)) | Not(Apply("present", (Arg(name),))):
            return page.params[name].optional
        case Compare("==" | "in", Arg(), Const() | SetOf() | Dtype()):
            return True
        case Compare("==" | "!=", Arg(), Var(word)):  # a value that goes by a name
            return word.startswith(SYMBOL) and len(word) > 3
        case Compare("==" | "in", Apply("dtype" | "format" | "rank"), Const() | SetOf() | Dtype() | Format()):
            return in_failure
    return False
