"""Builds one page of the reference. Worker processes do this side by side."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from opspec.document.parse import Document, parse_document
from opspec.errors import OpspecError
from opspec.files import read_exact_text
from opspec.site.cards.constraints import Constraint, NamedValue, constraints_of, named_values_of
from opspec.site.cards.examples import Example, examples_of
from opspec.site.cards.matrix import Matrix, dtype_matrix
from opspec.site.frame import Frame
from opspec.site.inputs.operators import Operator, page_label
from opspec.site.links import LinkRewriter, SiteMap, relative_url
from opspec.site.search import Entry, plain_text, search_entry
from opspec.site.text.content import Content, render_content
from opspec.spec.files import file_names, to_record
from opspec.spec.model import OpSpec
from opspec.tree.cache import digest

_UNQUOTABLE = re.compile(r"<(pre|math)\b.*?</\1>", re.DOTALL)


class Card(Struct, frozen=True):
    """What a page shows of one spec."""

    spec: OpSpec
    matrix: Matrix
    constraints: list[Constraint]
    examples: list[Example]
    download: str

    @property
    def by_topic(self) -> dict[str, list[Constraint]]:
        topics: defaultdict[str, list[Constraint]] = defaultdict(list)
        for constraint in self.constraints:
            topics[constraint.topic].append(constraint)
        return topics

    @property
    def named_values(self) -> list[NamedValue]:
        return named_values_of(self.spec)

    @property
    def checked(self) -> int:
        return sum(constraint.checked for constraint in self.constraints)


class Relative(Struct, frozen=True):
    """A page of the same operator."""

    title: str
    url: str
    current: bool
    is_readme: bool


class BuiltPage(Struct, frozen=True):
    title: str
    files: dict[str, bytes]  # The page and its specs.
    pictures: set[str]
    entry: Entry
    inputs: list[dict[str, str]]  # `Matrix.inputs` of each spec.
    key: bytes | None  # For the cache; None if the page must be built each time.


class PageBuilder(Struct, frozen=True):
    frame: Frame
    site: SiteMap
    specs: dict[str, list[OpSpec]]
    operators: dict[str, Operator]

    def build(self, page: str) -> BuiltPage:
        """A page that cannot be read still gets its file, so that links to it hold."""
        file = self.site.files[page]
        readable = self._read(page)
        document = readable or parse_document("")
        specs = self.specs.get(page, [])
        cards = [self._card(specs[number], number, name) for number, name in enumerate(file_names(specs, "json"))]
        links = LinkRewriter(self.site, page)
        content = render_content(document, self.frame.catalog, links, [c for card in cards for c in card.constraints])
        title = content.title or " & ".join(spec.name for spec in specs) or page
        summary = self.frame.catalog.with_current_names(specs[0].summary) if specs else ""
        files = {file: self._render(page, title, summary, content, cards, unreadable=readable is None)}
        folder = posixpath.dirname(file)
        files.update((posixpath.join(folder, c.download), msgspec.json.encode(to_record(c.spec))) for c in cards)
        text = plain_text(_UNQUOTABLE.sub(" ", content.html))
        code = " ".join(document.raw(fence.code) for fence in document.fences)
        entry = search_entry(relative_url(file, ""), title, text, summary=summary, code=code)
        key = self.key(page, document.text) if readable and not links.looked_for_pictures else None
        return BuiltPage(title, files, links.pictures, entry, [card.matrix.inputs for card in cards], key)

    def key(self, page: str, text: str) -> bytes:
        """What a built page depends on, besides the frame and the site map."""
        return digest(repr((self._family(page), self.operators.get(page))).encode() + text.encode())

    def _read(self, page: str) -> Document | None:
        """The linter has already reported why a page cannot be read."""
        try:
            return parse_document(read_exact_text(self.site.root / page))
        except OpspecError:
            return None

    def _card(self, spec: OpSpec, number: int, file: str) -> Card:
        constraints = constraints_of(spec, f"os-{number}", self.frame.catalog)
        return Card(spec, dtype_matrix(spec), constraints, examples_of(spec), posixpath.basename(file))

    def _render(
        self, page: str, title: str, summary: str, content: Content, cards: Sequence[Card], unreadable: bool
    ) -> bytes:
        operator = self.operators.get(page)
        return self.frame.render(
            "page",
            self.site.files[page],
            tab="operators" if operator else "guides",
            title=title,
            summary=summary,
            content=content,
            cards=cards,
            operator=operator,
            family=self._family(page),
            source=self.site.source_link(page),
            unreadable=unreadable,
        )

    def _family(self, page: str) -> list[Relative]:
        operator = self.operators.get(page)
        return [self._relative(other, page, operator) for other in operator.pages] if operator else []

    def _relative(self, other: str, page: str, operator: Operator) -> Relative:
        url = relative_url(self.site.files[other], self.site.files[page])
        label = page_label(other, operator, self.specs.get(other, ()))
        return Relative(label, url, other == page, operator.is_readme(other))
