"""How much of what pages say has been read, and which wordings have not."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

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
    def total(self) -> int:
        return self.rule + self.info + self.unread

    @property
    def percent_read(self) -> float:
        return 100 * (self.rule + self.info) / self.total if self.total else 100.0


class Wording(Struct, frozen=True):
    """Unread clauses that differ only in their names and numbers."""

    pattern: str
    count: int
    doc: str  # This and the next two are of the first such clause.
    line: int
    text: str


def clauses_by_page(specs: Iterable[OpSpec]) -> dict[str, list[Statement]]:
    """Each page's clauses. One that two APIs of a page share counts once, and is unread if either left it so."""
    pages: defaultdict[str, dict[tuple[int, str], Statement]] = defaultdict(dict)
    for spec in specs:
        clauses = pages[spec.doc]
        for statement in spec.statements:
            if statement.status == "unread" or (statement.line, statement.text) not in clauses:
                clauses[statement.line, statement.text] = statement
    return {doc: sorted(clauses.values(), key=lambda clause: clause.line) for doc, clauses in pages.items()}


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
