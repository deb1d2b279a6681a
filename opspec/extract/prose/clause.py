"""Reads one clause: as a remark, as a stock note or idiom, or with the grammar."""

import re

from msgspec import Struct
from msgspec.structs import replace

from opspec.catalog.products import Products
from opspec.expr.nodes import Expr
from opspec.expr.types import TENSORS
from opspec.extract.outline import Passage, Source
from opspec.extract.prose import remarks
from opspec.extract.prose.cursor import Cursor
from opspec.extract.prose.dtype_notes import read_dtype_note
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.idioms import read_idiom
from opspec.extract.prose.lexer import NotRead, Words
from opspec.extract.prose.nesting import Nesting
from opspec.extract.prose.product_marks import Ids, ProductMarks
from opspec.extract.prose.scope import Found, Scope
from opspec.extract.prose.sentence import Sentence
from opspec.extract.prose.spelling import evened, normalised

# A clause past these limits is left unread, which bounds the grammar's backtracking and recursion.
MAX_CLAUSE = 600
MAX_NESTERS = 40
_NESTER = re.compile(r"[(\[{（【\-非不除]")
_API = re.compile(r"(aclnn[A-Za-z0-9_]+?)(?:GetWorkspaceSize)?(?![A-Za-z0-9_])(?:接口)?")


class Clause(Struct, eq=False):
    """A clause and what was made of it."""

    passage: Passage
    line: int
    text: str
    found: list[Found] = []
    unread: bool = False
    withheld: list[Found] = []
    strangers: list[str] = []
    rules: list[str] = []


class Thread(Struct):
    """What passes from one clause of a passage to the next."""

    start: Scope  # of the passage
    base: Scope  # for a clause that has a condition of its own
    carried: Scope  # for one that has none: a condition can outlive its full stop
    branches: list[Expr | None]
    axes_named: list[Expr]


class ClauseReader:
    def __init__(self, page: PageFacts, products: Products) -> None:
        self._page = page
        self._marks = ProductMarks(products, tuple(page.outline.products))

    def read(self, clause: Clause, thread: Thread, is_title: bool) -> None:
        """`is_title`: the clause is all of a passage that has others under it."""
        source, written = clause.passage.source, clause.text
        if thread.base.informative or (source is Source.DESCRIPTION and not remarks.may_constrain(written)):
            return
        if len(written) > MAX_CLAUSE or (len(written) > MAX_NESTERS and len(_NESTER.findall(written)) > MAX_NESTERS):
            clause.unread, thread.carried = True, thread.carried.under(None)
            return
        text, named = self._marks.mark(normalised(written))
        if remarks.is_information(text) or self._is_for_sibling(text):
            thread.carried = replace(thread.carried, informative=is_title or text.endswith(":"))
        elif remarks.introduces_failures(text) and not any(name in text for name in self._page.params):
            thread.carried = replace(thread.base, failure=True)
        elif notes := read_dtype_note(text, named, thread.base, self._page):
            self._record(clause, notes)
        else:
            self._parse(clause, text + ":" * (is_title and remarks.is_heading(text)), named, thread)

    def _is_for_sibling(self, text: str) -> bool:
        """Two APIs on a page share its constraints, but for those that name one of them."""
        named = set(_API.findall(text)) if "aclnn" in text else set()
        return self._page.outline.name not in named and not named.isdisjoint(self._page.outline.siblings)

    def _parse(self, clause: Clause, text: str, named: list[Ids], thread: Thread) -> None:
        base = thread.base
        idiom = None if named else read_idiom(evened(clause.text), self._page, base.subject)
        text, states_failure = remarks.without_error_ending(normalised(idiom.before) if idiom else text)
        scopes = [replace(scope, failure=True) if states_failure else scope for scope in (base, thread.carried)]
        nesting = Nesting(scopes[0], scopes[1], thread.branches, thread.start)
        source = clause.passage.source
        in_description = source in (Source.DESCRIPTION, Source.OVERVIEW)
        sentence = Sentence(self._cursor(text, thread), nesting, iter(named), in_description, source is Source.OVERVIEW)
        try:
            sentence.read()
        except NotRead:
            sentence.found, sentence.unread = [], True
        found = sentence.found
        if idiom:
            found.append(Found(nesting.scope if idiom.before else base, (idiom.rule,)))
        if found and remarks.CALLERS_DUTY.search(text):
            found = [replace(one, scope=replace(one.scope, enforced=False)) for one in found]
        clause.unread = sentence.unread
        clause.strangers = [name for name in sentence.strangers if name not in self._page.outline.sibling_params]
        self._record(clause, found)
        if nesting.base is not base or nesting.scope is not thread.carried:
            thread.base = replace(nesting.base, failure=base.failure)
            informative = nesting.scope.informative and text.endswith(":")
            failure = base.failure if states_failure else nesting.scope.failure
            thread.carried = replace(nesting.scope, failure=failure, informative=informative)

    def _cursor(self, text: str, thread: Thread) -> Cursor:
        page, scope = self._page, thread.carried
        if "aclnn" in text:  # its own name says nothing
            text = _API.sub(lambda api: "" if api[1] == page.outline.name else api[0], text)
        of_tensor = bool(scope.subject) and page.kind(scope.subject[0]) in TENSORS
        return Cursor(Words(text, page.param_named, of_tensor), page, scope.subject, scope.aspect, thread.axes_named)

    def _record(self, clause: Clause, findings: list[Found]) -> None:
        for found in findings:
            scope = found.scope
            if not scope.blocked:
                clause.found.append(found)
                for claim in found.claims if not scope.conditions and scope.products is None else ():
                    self._page.learn(claim)
            elif scope.scenario:
                clause.withheld.append(found)
            elif found.claims:
                clause.unread = True
