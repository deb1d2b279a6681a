"""Where a phrase or a condition ends, judged by punctuation and linking words alone."""

from opspec.extract.prose.lexer import CLOSERS, OPENERS, Words
from opspec.extract.prose.verbs import MUST

PHRASE_STOPS = ("comma", "also", "colon")
_CONDITION_STOPS = ("comma", "colon", "when", "then")
_CONDITION_SIGNS = frozenset({"if", "when", "then", "scenario"})


def find_stop(words: Words, stops: tuple[str, ...], start: int) -> int:
    """The first of the stops outside brackets, or the end of the clause."""
    depth = 0
    for at in range(start, words.count):
        kind = words.kinds[at]
        if kind in stops and not depth:
            return at
        if kind in OPENERS:
            depth += 1
        elif depth and kind in CLOSERS:
            depth -= 1
    return words.count


def condition_end(words: Words, in_failure: bool, has_subject: bool, in_description: bool) -> int | None:
    """Where the condition that starts at the cursor ends; None if none starts there."""
    kinds = words.kinds
    if _CONDITION_SIGNS.isdisjoint(kinds[words.at :]):
        return None
    if words.kind == "if" or words.ahead("only", "if"):
        end = _end_after_if(words)
        # In a return-code row, a condition with nothing after it is the failure itself.
        return None if in_failure and end == words.count else _before_comma(words, end)
    end = find_stop(words, _CONDITION_STOPS, words.at)
    while kinds[end - 1 : end + 2] == ["param", "comma", "param"] and kinds[end - 2] in ("comma", "end", "role"):
        end = find_stop(words, _CONDITION_STOPS, end + 1)  # a，b非空时
    while kinds[end - 1 : end + 2] == ["dtype", "comma", "dtype"] and not _demands(words, end):
        end = find_stop(words, _CONDITION_STOPS, end + 1)  # 类型为INT8，INT4时
    later = find_stop(words, ("if", "when", "then", "colon"), end)
    if kinds[later] == "then" or (kinds[later] == "when" and later == end):
        return _before_comma(words, later) if later > words.at else None
    if kinds[later] == "when" and not (has_subject or in_failure) and not _demands(words, later):
        return later  # A，B时
    return _scenario_end(words, end, in_description)


def _end_after_if(words: Words) -> int:
    start = words.at + 1 + (words.kind == "only")
    end = find_stop(words, ("when", "then", "if", "colon"), start)
    if words.kinds[end] not in ("when", "then"):
        end = find_stop(words, ("comma", "colon"), start)
    while words.kinds[end] == "comma" and words.kinds[end + 1] in ("also", "or"):
        end = find_stop(words, ("comma", "colon"), end + 1)
    return end


def _before_comma(words: Words, end: int) -> int:
    return end - (words.kinds[end - 1] == "comma")


def _demands(words: Words, end: int) -> bool:
    return bool({"support", "same"} & set(words.kinds[words.at : end]) or MUST.search(words.text(words.at, end)))


def _scenario_end(words: Words, end: int, in_description: bool) -> int | None:
    """`X场景下…` is a condition, but `支持空Tensor场景`, `"rint"模式` and the noun in `填充模式，支持…` are not."""
    phrase = words.kinds[words.at : end]
    if "scenario" not in phrase or "support" in phrase[: phrase.index("scenario")]:
        return None
    at = words.at + phrase.index("scenario")
    before, after = words.kinds[at - 1], words.kinds[at + 1]
    is_noun = before == "string" or (in_description and after == "comma" and words.at == 0)
    return None if after == "end" or (is_noun and words.spelling(at) == "模式") else at
