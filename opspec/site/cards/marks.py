"""The small marks in the author's text that say whether a sentence is checked."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import escape

from opspec.document.nodes import Cell, Item, Paragraph, Piece, Table
from opspec.document.parse import Document, walk
from opspec.site.cards.constraints import Constraint
from opspec.site.text.inline import Edit
from opspec.site.text.sanitize import Slots


def place_marks(
    document: Document, constraints: Iterable[Constraint], slots: Slots
) -> tuple[list[Edit], dict[str, str]]:
    """A mark after each line, cell or list item that states constraints, and each constraint's first mark."""
    places = [(constraint, place) for constraint in constraints for place in constraint.places]
    pieces = _pieces_on(document, {place.line for _, place in places})
    stated: defaultdict[int, dict[str, bool]] = defaultdict(dict)
    first_marks: dict[str, str] = {}
    for constraint, place in places:
        if piece := _piece_with(place.text, pieces.get(place.line, [])):
            stated[piece.end][constraint.id] = constraint.checked
            first_marks.setdefault(constraint.id, f"os-mark-{piece.end}")
    return [Edit(end, end, slots.hold(_mark(end, checks))) for end, checks in stated.items()], first_marks


def _mark(offset: int, checks: dict[str, bool]) -> str:
    kind, label = ("mark", "已校验 checked") if all(checks.values()) else ("mark unchecked", "未校验 not checked")
    rules = escape(" ".join(checks))
    return f'<button id="os-mark-{offset}" class="{kind}" data-rules="{rules}" title="{label}"></button>'


def _piece_with(text: str, pieces: list[Piece]) -> Piece | None:
    """The piece that is the text, or else holds it, or else is the longest part of it, or else ends the line."""
    exact = (piece for piece in pieces if piece.text == text)
    holding = (piece for piece in pieces if text in piece.text)
    held = sorted((piece for piece in pieces if piece.text in text), key=lambda piece: -len(piece.text))
    return next(exact, None) or next(holding, None) or next(iter(held + pieces[-1:]), None)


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
