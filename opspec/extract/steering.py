"""Applies a page's `opspec:` comments to what the reader found."""

import re

from opspec.errors import did_you_mean
from opspec.expr.parser import ExprError
from opspec.extract.directives import Steer, read_directive
from opspec.extract.finishing import with_preconditions
from opspec.extract.outline import Directive, Passage, Source
from opspec.extract.prose.clause import Clause
from opspec.extract.prose.reader import Reader
from opspec.extract.rulebook import RuleBook
from opspec.spec.model import Diagnostic


class Steering:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._steers: list[tuple[Steer, Directive, Passage | None]] = []
        self.diagnostics: list[Diagnostic] = []
        outline = reader.page.outline
        for directive in outline.directives:
            self._read(directive, None)
        for passage in (*outline.passages, *(passage for grid in outline.grids for passage in grid.passages)):
            for directive in passage.directives:
                self._read(directive, passage)
        self.ir_names = {steer.target: steer.ir_name for steer, _, _ in self._steers if steer.action == "name"}
        self._silenced = {passage for steer, _, passage in self._steers if passage and _silences(steer)}

    def _read(self, directive: Directive, passage: Passage | None) -> None:
        page = self._reader.page
        try:
            steer = read_directive(directive.text, page.declared)
        except ExprError as error:
            for_sibling = set(re.findall(r"\w+", directive.text)) & (
                set(page.outline.sibling_params) - set(page.params)
            )
            if not for_sibling:
                self._report(directive, str(error))
            return
        if passage is None and _silences(steer):
            self._report(directive, f"'{steer.action}' must stand in or right after the text that it is about")
        self._steers.append((steer, directive, passage))

    def _report(self, directive: Directive, message: str) -> None:
        self.diagnostics.append(Diagnostic(line=directive.line, code="bad-comment", message=message))

    def silence(self, clauses: list[Clause]) -> None:
        """Drops what was read from text that a comment ignores or replaces, and from everything under it."""
        for clause in clauses if self._silenced else ():
            passage: Passage | None = clause.passage
            while passage and passage not in self._silenced:
                passage = passage.parent
            if passage:
                clause.found, clause.unread = [], False

    def add_rules(self, book: RuleBook, clauses: list[Clause]) -> None:
        by_passage: dict[Passage | None, list[Clause]] = {}
        for clause in clauses if self._steers else ():
            by_passage.setdefault(clause.passage, []).append(clause)
        for steer, directive, passage in self._steers:
            if steer.rule is None:
                continue
            beside = by_passage.get(passage, [])
            stated = [clause for clause in beside if clause.unread] or beside
            for clause in stated:
                clause.unread = False
            comment = Passage(directive.text.strip(), directive.line, Source.CONSTRAINT)
            products = self._reader.scope_under(passage).products if passage else None
            supported = tuple(product for product in self._reader.page.supported if product in (products or ()))
            if products is None or supported:
                for rule in with_preconditions(steer.rule, book.page):
                    places = [*stated, Clause(comment, comment.line, comment.text)]
                    book.add(rule, places, "comment", supported, enforced=steer.action != "duty")

    def drop_rules(self, book: RuleBook) -> None:
        drops = [(steer.target, at) for steer, at, _ in self._steers if steer.action == "ignore" and steer.target]
        by_id = {book.id_of(entry): entry for entry in book.entries} if drops else {}
        for target, directive in drops:
            if target in by_id:
                book.remove(by_id.pop(target))
            elif not book.page.outline.siblings:
                self._report(directive, f"there is no rule {target!r}{did_you_mean(target, by_id)}")


def _silences(steer: Steer) -> bool:
    return steer.action == "replace" or (steer.action == "ignore" and not steer.target)
