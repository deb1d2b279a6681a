"""Reads passages clause by clause, handing each one the scope of its parents and of the clauses before it."""

import re

from msgspec.structs import replace

from opspec.catalog.products import Products
from opspec.expr.build import one_of
from opspec.expr.nodes import Arg, Const, Expr
from opspec.expr.types import Kind
from opspec.extract.outline import Passage, Source
from opspec.extract.prose import remarks
from opspec.extract.prose.clause import Clause, ClauseReader, Thread
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.operands import DTYPE, FORMAT, Aspect
from opspec.extract.prose.scope import Found, Scope
from opspec.extract.prose.spelling import split_clauses

Siblings = tuple[Passage | None, str | None, Source]

_COLUMN_ASPECTS = {Source.DTYPE_CELL: DTYPE, Source.FORMAT_CELL: FORMAT, Source.RANK_CELL: Aspect("dims")}
# In a cell, a sentence on another topic than the one before has left that one's condition behind.
_TOPIC = re.compile(r"不?支持(?:空|非连续)|数据格式|(?:数据)?(shape|类型|dtype)")
_CONTINUES_CASES = re.compile(r"当|若|如果|否则|其[他它余]|.{0,40}时")
_OPTION = re.compile(r"\s*(-?\d{1,9})\s*(?:[:：(（]|-\D|表示|代表)")
SCENARIO_TITLE = re.compile(r"[^,，:：。]{1,40}(?:场景|模式)下?的?(?:约束|限制|要求)?(?:说明|如下)?[:：]?")


class Reader:
    def __init__(self, page: PageFacts, products: Products) -> None:
        self.page = page
        self.products = products
        self._clauses = ClauseReader(page, products)
        self._children: dict[Passage | None, list[Passage]] = {grid.parent: [] for grid in page.outline.grids}
        for passage in page.outline.passages:
            self._children.setdefault(passage.parent, []).append(passage)
        self._under: dict[Passage | None, Scope] = {None: Scope()}
        self._branches: dict[Siblings, list[Expr | None]] = {}
        self._axes: dict[Siblings, list[Expr]] = {}

    def siblings(self, passage: Passage) -> list[Passage]:
        """The parts of its cell or list that are for the same products, itself included."""
        place = passage.source, passage.subject, passage.products
        return [part for part in self._children[passage.parent] if (part.source, part.subject, part.products) == place]

    def scope_under(self, parent: Passage | None, marked: tuple[str, ...] = ()) -> Scope:
        """The scope of what stands under a passage that has been read, inside a marker for the `marked` products."""
        scope = self._under.get(parent) or Scope(blocked=True)
        if not marked:
            return scope
        return replace(scope, products=tuple(p for p in marked if scope.products is None or p in scope.products))

    def scope_of(self, passage: Passage) -> Scope:
        parent = passage.parent
        scope = self.scope_under(parent, passage.products)
        subject, aspect, failure = scope.subject, scope.aspect, scope.failure
        if parent is None or parent.source is not passage.source:
            aspect, failure = _COLUMN_ASPECTS.get(passage.source), passage.source is Source.RETURN_CODE
        if passage.subject in self.page.params and not (parent and parent.subject == passage.subject):
            subject = (Arg(passage.subject),)
        return replace(scope, subject=subject, aspect=aspect, failure=failure)

    def read(self, passage: Passage, scope: Scope | None = None) -> list[Clause]:
        """`scope` overrides the one that the passage inherits, as a table's header and first column do for a cell."""
        start = scope or self.scope_of(passage)
        siblings = passage.parent, passage.subject, passage.source
        branches = self._branches.get(siblings)
        if not branches or not _CONTINUES_CASES.match(passage.text):
            branches = self._branches[siblings] = []
        thread = Thread(start, start, start, branches, self._axes.setdefault(siblings, []) if passage.subject else [])
        pieces = split_clauses(passage.text)
        is_title = len(pieces) == 1 and passage.subject is None and passage in self._children
        clauses: list[Clause] = []
        for text, lines_down, tied in pieces:
            topic = _TOPIC.match(text) if clauses and not tied and start.subject else None
            if topic and (topic[1] is None or topic[1] not in clauses[-1].text):
                thread.carried = thread.base
            clauses.append(Clause(passage, passage.line + lines_down, text))
            self._clauses.read(clauses[-1], thread, is_title)
        self._under[passage] = _scope_for_children(passage, start, thread, len(pieces))
        if clauses and passage in self._children and remarks.INTRODUCES_OPTIONS.search(clauses[-1].text):
            self._add_options(clauses[-1], thread.carried)
        return clauses

    def _add_options(self, lead_in: Clause, scope: Scope) -> None:
        """`支持的枚举值如下：` over `0：…` and `1：…`."""
        labels = [_OPTION.match(child.text) for child in self._children[lead_in.passage]]
        is_number = len(scope.subject) == 1 and self.page.kind(scope.subject[0]) is Kind.INT
        if labels and all(labels) and is_number and not scope.blocked:
            options = one_of(scope.subject[0], (Const(int(label[1])) for label in labels if label))
            lead_in.found, lead_in.unread = [Found(scope, (options,))], False


def _scope_for_children(passage: Passage, start: Scope, thread: Thread, clauses: int) -> Scope:
    carried = thread.carried
    if carried.blocked and not start.blocked and SCENARIO_TITLE.fullmatch(passage.text):
        return replace(carried, scenario=passage)
    if clauses == 1 or passage.text.rstrip().endswith((":", "：")):
        return carried
    return thread.base.under(None) if carried.blocked and not thread.base.subject else thread.base
