"""The small marks in the author's text that say whether a sentence is checked."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from opspec.document.nodes import Cell, Item, Paragraph, Piece, Table
from opspec.document.parse import Document, walk
from opspec.site.text.scope import Scope, Scopes, scope_attribute, union
from opspec.spec.model import OpSpec, Place


class Marks:
    """Finds where a page states each constraint. A mark follows the line, cell or list item."""

    def __init__(self, document: Document, scopes: Scopes, specs: Sequence[OpSpec]) -> None:
        self._scopes = scopes
        lines = {place.line for spec in specs for rule in spec.rules for place in rule.places}
        self._pieces = _pieces_on(document, lines | {clause.line for spec in specs for clause in spec.unread})
        self._stated: defaultdict[int, dict[str, Scope]] = defaultdict(dict)  # By offset, then by constraint id.
        self._quoted: dict[tuple[int, str], int] = {}

    def products_at(self, place: Place) -> Scope:
        """The products that the page speaks of in a place."""
        piece = self._piece(place)
        return self._scopes.noted(place.text) or (self._scopes.at(piece.start) if piece else ())

    def add(self, constraint: str, shown_on: Scope, places: Iterable[Place], quoted: Sequence[Place]) -> None:
        """`quoted` are the places that the constraint's entry quotes, in order."""
        for place in places:
            if piece := self._piece(place):
                self._stated[piece.end][constraint] = shown_on
                if place in quoted:
                    self._quoted[piece.end, constraint] = quoted.index(place)

    def html(self) -> dict[int, str]:
        """Each mark by its offset. `card.js` colours it, and links to it from each quote that `ID*NUMBER` names."""
        return {offset: self._mark(offset) for offset in self._stated}

    def _mark(self, offset: int) -> str:
        stated = self._stated[offset]
        names = (f"{each}*{self._quoted[offset, each]}" if (offset, each) in self._quoted else each for each in stated)
        scope = scope_attribute(union(stated.values()))
        return f'<button class=mark data-rules="{escape(" ".join(names))}"{scope}></button>'

    def _piece(self, place: Place) -> Piece | None:
        """The piece that is the text, or else holds it, or else is the longest part of it, or else ends the line."""
        text, pieces = place.text, self._pieces.get(place.line, [])
        if len(pieces) < 2:
            return next(iter(pieces), None)
        exact = (piece for piece in pieces if piece.text == text)
        holding = (piece for piece in pieces if text in piece.text)
        held = (piece for piece in pieces if piece.text in text)
        return next(exact, None) or next(holding, None) or max(held, key=lambda p: len(p.text), default=pieces[-1])


def _pieces_on(document: Document, lines: set[int]) -> dict[int, list[Piece]]:
    found: defaultdict[int, list[Piece]] = defaultdict(list)
    for node in _text_nodes(document) if lines else ():
        if not lines.isdisjoint(range(node.line, document.line_at(node.end) + 1)):
            for piece in document.pieces(node):
                for line in range(piece.line, document.line_at(piece.end) + 1):
                    found[line].append(piece)
    return found


def _text_nodes(document: Document) -> Iterator[Paragraph | Item | Cell]:
    for block in walk(block for section in document.sections for block in section.blocks):
        if isinstance(block, Table):
            yield from dict.fromkeys(cell for row in block.rows for cell in row.cells if cell.text)
        elif isinstance(block, Paragraph | Item):
            yield block
