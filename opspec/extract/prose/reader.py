"""Reads passages clause by clause, handing each one the scope of its parents and of the clauses before it."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from opspec.catalog.products import PRODUCTS, Products
from opspec.expr.build import one_of
from opspec.expr.nodes import Arg, Const, Expr
from opspec.expr.types import TENSORS, Kind
from opspec.extract.outline import Passage, Source
from opspec.extract.prose import remarks
from opspec.extract.prose.clauses import evened, normalised, split_clauses
from opspec.extract.prose.cursor import Cursor
from opspec.extract.prose.dtype_notes import read_dtype_note
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.idioms import read_idiom
from opspec.extract.prose.lexer import PRODUCT_MARK, Words
from opspec.extract.prose.operands import DTYPE, FORMAT, Aspect
from opspec.extract.prose.scope import Found, Scope
from opspec.extract.prose.sentence import Sentence

# Longer clauses are left unread, which bounds the grammar's backtracking and recursion. The longest real one that
# holds a rule has about 400 characters.
MAX_CLAUSE = 600
MAX_BRACKETS = 40

_COLUMN_ASPECTS = {Source.DTYPE_CELL: DTYPE, Source.FORMAT_CELL: FORMAT, Source.RANK_CELL: Aspect("dims")}
_MAY_NAME_PRODUCT = re.compile(r"atla|ascend|kirin|昇腾|产品|处理器|<term", re.IGNORECASE)
_OTHER_PRODUCTS = re.compile(r"(?:其他|其它|其余)(?:支持的?)?(?:产品|型号|平台)(?:型号)?")
_PRODUCT_LIST = re.compile(rf"{PRODUCT_MARK}(?:[\s、,/和及与或以]*{PRODUCT_MARK})*(?:上|中|平台|系列|产品)*")
# In a cell, a sentence on another topic than the one before has left that one's condition behind.
_TOPIC = re.compile(r"不?支持(?:空|非连续)|数据格式|(?:数据)?(shape|类型|dtype)")
_CONTINUES_CASES = re.compile(r"当|若|如果|否则|其[他它余]|.{0,40}时")
_OPTION = re.compile(r"\s*(-?\d{1,9})\s*(?:[:：(（]|-\D|表示|代表)")
_API = re.compile(r"aclnn\w+?(?=GetWorkspaceSize|\b)(?:GetWorkspaceSize)?(?:接口)?", re.ASCII)


class Clause(Struct, eq=False):
    """A clause and what was made of it."""

    passage: Passage
    line: int
    text: str
    found: list[Found] = []  # noqa: RUF012 - msgspec copies an empty default
    unread: bool = False
    strangers: list[str] = []  # noqa: RUF012 - names of no parameter
    rules: list[str] = []  # noqa: RUF012 - ids, filled in by the rule book


class Reader:
    def __init__(self, page: PageFacts, products: Products) -> None:
        self.page = page
        self.products = products
        self._parents = {passage.parent for passage in page.outline.passages} | {g.parent for g in page.outline.grids}
        self._under: dict[Passage | None, Scope] = {}
        self._branches: dict[tuple[Passage | None, str | None, Source], list[Expr | None]] = {}
        self._axes: dict[tuple[Passage | None, str | None, Source], list[Expr]] = {}
        self._axes_named: list[Expr] = []
        self._named_products: set[str] = set()

    def scope_under(self, parent: Passage | None, marked: tuple[str, ...] = ()) -> Scope:
        """The scope of what stands under a passage that has been read, inside a marker for the `marked` products."""
        scope = self._under.get(parent) or Scope(blocked=parent is not None)
        if not marked:
            return scope
        return replace(scope, products=tuple(p for p in marked if scope.products is None or p in scope.products))

    def scope_of(self, passage: Passage) -> Scope:
        scope = self.scope_under(passage.parent, passage.products)
        if passage.parent is None or passage.parent.source is not passage.source:
            failure = passage.source is Source.RETURN_CODE
            scope = replace(scope, failure=failure, aspect=_COLUMN_ASPECTS.get(passage.source))
        if passage.subject in self.page.params and not (passage.parent and passage.parent.subject == passage.subject):
            scope = replace(scope, subject=(Arg(passage.subject),))
        return scope

    def read(self, passage: Passage, scope: Scope | None = None) -> list[Clause]:
        """`scope` overrides the one that the passage inherits, as a table's header and first column do for a cell."""
        start = scope = scope or self.scope_of(passage)
        siblings = passage.parent, passage.subject, passage.source
        branches = self._branches.pop(siblings, []) if _CONTINUES_CASES.match(passage.text) else []
        self._axes_named = self._axes.setdefault(siblings, []) if passage.subject else []
        pieces = list(split_clauses(passage.text, passage.line))
        clauses = []
        carried = start
        for number, (text, line, tied) in enumerate(pieces, 1):
            clause = Clause(passage, line, text)
            clauses.append(clause)
            topic = _TOPIC.match(text) if not tied and scope.subject and carried is not scope else None
            if topic and (topic[1] is None or topic[1] not in pieces[number - 2][0]):
                carried = scope
            is_title = passage in self._parents and len(pieces) == number == 1 and passage.subject is None
            scope, carried = self._read_clause(clause, scope, carried, branches, is_title)
        self._branches[siblings] = branches
        self._add_options(passage, clauses, carried)
        leads_in = passage.text.rstrip().endswith((":", "：")) or len(pieces) == 1
        self._under[passage] = (
            carried if leads_in else replace(scope, blocked=scope.blocked or not scope.subject and carried.blocked)
        )
        return clauses

    def _add_options(self, passage: Passage, clauses: list[Clause], scope: Scope) -> None:
        """`支持的枚举值如下：` over `0：…` and `1：…`."""
        if passage not in self._parents or not clauses or not remarks.INTRODUCES_OPTIONS.search(clauses[-1].text):
            return
        labels = [_OPTION.match(child.text) for child in self.page.outline.passages if child.parent is passage]
        if labels and all(labels) and len(scope.subject) == 1 and self.page.kind(scope.subject[0]) is Kind.INT:
            options = one_of(scope.subject[0], (Const(int(label[1])) for label in labels if label))
            clauses[-1].found, clauses[-1].unread = [Found(scope, (options,))] * (not scope.blocked), scope.blocked

    def _read_clause(
        self, clause: Clause, scope: Scope, carried: Scope, branches: list[Expr | None], is_title: bool
    ) -> tuple[Scope, Scope]:
        """Gives the scope for a next clause that has a condition of its own, and for one that has none."""
        in_description = clause.passage.source is Source.DESCRIPTION
        if scope.informative or (in_description and not remarks.may_constrain(clause.text)):
            return scope, carried
        text, named = self._with_product_marks(normalised(clause.text)) if len(clause.text) <= MAX_CLAUSE else ("", [])
        if len(clause.text) > MAX_CLAUSE or sum(map(text.count, "([{-非不")) > MAX_BRACKETS:
            clause.unread = True
            return scope, replace(carried, blocked=True)
        if remarks.TOPIC_IS_INFO.search(text):
            return scope, replace(carried, informative=is_title or text.endswith(":"))
        if remarks.INTRODUCES_FAILURES.search(text) and not any(name in text for name in self.page.params):
            return scope, replace(scope, failure=True)
        if notes := read_dtype_note(text, named, scope, self.page):
            clause.found = notes * (not scope.blocked)
            return scope, carried
        idiom = None if named else read_idiom(evened(clause.text), self.page, scope.subject)
        text = normalised(idiom[0]) if idiom else text
        text, states_failure = remarks.without_error_ending(text)
        if is_title and not text.endswith(":") and not remarks.is_statement(text):
            text += ":"
        sentence = self._sentence(text, scope, carried, branches, iter(named), in_description)
        if states_failure:
            sentence.base, sentence.scope = replace(sentence.base, failure=True), replace(sentence.scope, failure=True)
        sentence.read()
        if idiom:
            sentence.found.append(Found(sentence.scope if idiom[0] else scope, (idiom[1],)))
        clause.strangers = [name for name in sentence.strangers if name not in self.page.outline.sibling_params]
        enforced = not remarks.CALLERS_DUTY.search(text)
        usable = [found for found in sentence.found if not found.scope.blocked]
        clause.found = usable if enforced else [f._replace(scope=replace(f.scope, enforced=False)) for f in usable]
        for claim in (
            claim
            for found in usable
            if not found.scope.conditions and found.scope.products is None
            for claim in found.claims
        ):
            self.page.learn(claim)
        clause.unread = bool(sentence.unread) or any(f.scope.blocked and f.claims for f in sentence.found)
        after = replace(sentence.scope, failure=scope.failure) if states_failure else sentence.scope
        if not text.endswith(":"):
            after = replace(after, informative=False)
        return replace(sentence.base, failure=scope.failure, informative=False), after

    def _sentence(
        self,
        text: str,
        scope: Scope,
        carried: Scope,
        branches: list[Expr | None],
        named: Iterator[tuple[str, ...]],
        in_description: bool,
    ) -> Sentence:
        page = self.page
        if "aclnn" in text:
            text = _API.sub(
                lambda api: "" if api[0].startswith(page.outline.name) and self._is_own(api[0]) else api[0], text
            )
        of_tensor = bool(carried.subject) and page.kind(carried.subject[0]) in TENSORS
        cursor = Cursor(Words(text, page.param_named, of_tensor), page, carried.subject, carried.aspect)
        cursor.axes_named = self._axes_named
        return Sentence(cursor, scope, carried, branches, named, in_description)

    def _is_own(self, api: str) -> bool:
        return api.removesuffix("接口").removesuffix("GetWorkspaceSize") == self.page.outline.name

    def _with_product_marks(self, text: str) -> tuple[str, list[tuple[str, ...]]]:
        """The text with one mark for each list of product names, and the ids behind the marks."""
        text = text.replace(PRODUCT_MARK, "")
        if self.products == PRODUCTS and not _MAY_NAME_PRODUCT.search(text):
            return text, []
        mentions = [(mention.start, mention.end, mention.ids) for mention in self.products.find(text)]
        self._named_products.update(product for _, _, ids in mentions for product in ids)
        others = tuple(product for product in self.page.outline.products if product not in self._named_products)
        mentions = sorted([*mentions, *((*match.span(), others) for match in _OTHER_PRODUCTS.finditer(text))])
        for start, end, _ in reversed(mentions):
            text = text[:start] + PRODUCT_MARK + text[end:]
        remaining = (ids for _, _, ids in mentions)
        named = [
            tuple(product for _ in range(run.count(PRODUCT_MARK)) for product in next(remaining))
            for run in _PRODUCT_LIST.findall(text)
        ]
        return _PRODUCT_LIST.sub(PRODUCT_MARK, text), named
