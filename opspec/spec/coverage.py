"""How much of what pages say has been read, and which wordings have not."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain

from msgspec import Struct

from opspec.catalog.dtypes import dtype_named
from opspec.catalog.formats import format_named
from opspec.spec.model import OpSpec, Statement

_WORD_OR_NUMBER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|\d+(?:\.\d+)?(?:e-?\d+)?")
_REPEATED_SLOT = re.compile(r"(<\w+>)(?:[、,，/和与及或]\1)+")
_FULL_WIDTH = str.maketrans("，：；（）", ",:;()")


class Tally(Struct, frozen=True):
    """Numbers of clauses."""

    rule: int
    info: int
    unread: int

    @property
    def percent_read(self) -> float:
        """Of the clauses that may state a constraint, so without `info`."""
        return 100 * self.rule / (self.rule + self.unread) if self.unread else 100.0


class Wording(Struct, frozen=True):
    """Unread clauses that differ only in their names and numbers."""

    pattern: str
    count: int
    doc: str  # This and the next two are of the first such clause.
    line: int
    text: str


def clauses_by_page(specs: Iterable[OpSpec]) -> dict[str, list[Statement]]:
    """Each page's statements. A clause that two APIs share counts once, as the API that read less of it has it."""
    pages: defaultdict[str, dict[tuple[int, str], list[Statement]]] = defaultdict(dict)
    for spec in specs:
        # A clause that was read in part gives several statements, which may have the same line and text.
        own: defaultdict[tuple[int, str], list[Statement]] = defaultdict(list)
        for statement in spec.statements:
            own[statement.line, statement.text].append(statement)
        clauses = pages[spec.doc]
        for key, parts in own.items():
            clauses[key] = max(clauses[key], parts, key=_gaps_then_rules) if key in clauses else parts
    return {
        doc: sorted(chain.from_iterable(clauses.values()), key=lambda clause: clause.line)
        for doc, clauses in pages.items()
    }


def _gaps_then_rules(statements: list[Statement]) -> tuple[int, int]:
    counts = tally(statements)
    return counts.unread, counts.rule


def tally(statements: Iterable[Statement]) -> Tally:
    counts = Counter(statement.status for statement in statements)
    return Tally(counts["rule"], counts["info"], counts["unread"])


def unread_wordings(specs: list[OpSpec]) -> list[Wording]:
    """The unread wordings, the most frequent first."""
    params: defaultdict[str, set[str]] = defaultdict(set)
    for spec in specs:
        params[spec.doc].update(spec.kinds)
    found: defaultdict[str, list[tuple[str, Statement]]] = defaultdict(list)
    for doc, clauses in clauses_by_page(specs).items():
        for clause in clauses:
            if clause.status == "unread":
                found[_pattern(clause.text, params[doc])].append((doc, clause))
    wordings = [
        Wording(pattern, 1 + len(others), doc, first.line, first.text)
        for pattern, ((doc, first), *others) in found.items()
    ]
    return sorted(wordings, key=lambda wording: (-wording.count, wording.pattern))


def _pattern(text: str, params: set[str]) -> str:
    def slot(match: re.Match[str]) -> str:
        word = match[0]
        if word in params:
            return "<param>"
        if word[0].isdigit():
            return "<n>"
        return "<dtype>" if dtype_named(word) else "<format>" if format_named(word) else word.lower()

    slotted = "".join(_WORD_OR_NUMBER.sub(slot, text).translate(_FULL_WIDTH).split())
    return _REPEATED_SLOT.sub(r"\1", slotted).rstrip("。.;")
