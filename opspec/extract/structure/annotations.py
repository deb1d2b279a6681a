"""What HTML comments add to a stretch of a page: the products of an `npu` marker, and `opspec:` directives."""

import re
from bisect import bisect_left, bisect_right

from opspec.catalog.products import Products
from opspec.document.masking import COMMENT
from opspec.document.parse import Document
from opspec.extract.outline import Directive

_DIRECTIVE = re.compile(r"opspec\s*[:：]\s*(.*)", re.DOTALL | re.IGNORECASE)
#: A comment for the formula's reader. Followed by an operator, the word is a parameter in a rule.
FORMULA_COMMENT = re.compile(
    r"opspec\s*[:：]\s*(formula-axis|formula|symbol)(?:\s*[:：]\s*|\s+(?![=<>!*/%+]|(?:not )?in\b|implies\b)|$)", re.I
)
# What may stand between a passage and a comment beside it: closing tags, other comments, but no blank line.
_BESIDE = re.compile(
    rf"(?:[ \t{COMMENT}]|</(?:li|ul|ol|p|td)>|<br\s*/?>|\n(?=[ \t>]*{COMMENT})[ \t>]*)*", re.IGNORECASE
)


class MarkerScopes:
    def __init__(self, document: Document, products: Products) -> None:
        self._offsets = [0]
        self._products: list[tuple[str, ...]] = [()]
        heading_starts = [heading.start for heading in document.headings] + [len(document.text)]
        edges: list[tuple[int, int, tuple[str, ...] | None]] = []
        for number, marker in enumerate(document.markers):
            if marker.opener:
                start = marker.opener.start
                end = marker.closer.start if marker.closer else heading_starts[bisect_left(heading_starts, start)]
                # An unknown id stays as it is written, so that its text applies to no product rather than to all.
                named = {product: None for name in marker.products for product in products.marked(name) or (name,)}
                edges += (start, number, tuple(named)), (end, number, None)
        enclosing: dict[int, tuple[str, ...]] = {}
        for offset, number, named_products in sorted(edges, key=lambda edge: edge[0]):
            if named_products is None:
                del enclosing[number]
            else:
                enclosing[number] = named_products
            self._offsets.append(offset)
            self._products.append(next(reversed(enclosing.values()), ()))

    def at(self, offset: int) -> tuple[str, ...]:
        """The products of the innermost marker around this offset."""
        return self._products[bisect_right(self._offsets, offset) - 1]


class Directives:
    """The directives of a page. Each is handed out once."""

    def __init__(self, document: Document) -> None:
        self._masked = document.masked
        self._waiting = {
            comment.start: Directive(found[1], comment.line)
            for comment in document.comments
            if (found := _DIRECTIVE.match(comment.text)) and not FORMULA_COMMENT.match(comment.text)
        }
        self._starts = list(self._waiting)

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def beside(self, start: int, end: int) -> tuple[Directive, ...]:
        """Those in this stretch, after it on its line, or on the lines straight below."""
        gap = _BESIDE.match(self._masked, end) if self._waiting else None
        return self.within(start, gap.end()) if gap else ()

    def within(self, start: int, end: int) -> tuple[Directive, ...]:
        starts = self._starts[bisect_left(self._starts, start) : bisect_left(self._starts, end)]
        return tuple(self._waiting.pop(offset) for offset in starts if offset in self._waiting)
