"""The records of a parsed page.

`start` and `end` are offsets into the text exactly as it was given, so a fix can splice there. Lines count from 1.
"""

from typing import Literal

from msgspec import Struct


class Span(Struct, frozen=True, gc=False):
    start: int
    end: int


class Comment(Struct, frozen=True, gc=False):
    start: int
    end: int
    line: int
    text: str  # between `<!--` and `-->`, stripped


class Fence(Struct, frozen=True, gc=False):
    start: int  # of the opening backticks
    end: int
    line: int
    info: str
    code: Span
    closed: bool  # an open fence is taken to end at the next heading or fence, or with its list item


class Heading(Struct, frozen=True, gc=False):
    start: int  # of the title, after the `#` signs
    end: int
    line: int
    level: int
    text: str


class Paragraph(Struct, frozen=True, gc=False):
    """Running text. A display formula on lines of its own is one paragraph too."""

    start: int
    end: int
    line: int


class Item(Struct, frozen=True, gc=False):
    """A list item. `start` and `end` cover its first paragraph, without the bullet."""

    start: int
    end: int
    line: int
    bullet: str
    children: "list[Block]"


class Piece(Struct, frozen=True, gc=False):
    """A stretch of a cell or paragraph between `<br>` or `<li>` tags, as plain text."""

    start: int
    end: int
    line: int
    text: str
    depth: int  # how many HTML lists enclose it


class Cell(Struct, frozen=True, gc=False):
    start: int  # of the content, without surrounding space
    end: int
    line: int
    text: str  # plain, with a newline for each `<br>` or `<li>`
    rowspan: int = 1  # as written, or 0 if that is no number; `rowspan="0"` comes as the rows that remain
    colspan: int = 1


class Row(Struct, frozen=True, gc=False):
    start: int
    line: int
    cells: list[Cell]  # one per column, padded with empty cells; a spanning cell is the same object everywhere
    width: int  # the columns that a renderer sees filled, spans included
    ragged: bool  # has too few or too many cells, so they cannot be trusted to sit under their headers

    @property
    def empty(self) -> bool:
        return not any(cell.text for cell in self.cells)


class Table(Struct, frozen=True, gc=False):
    start: int
    end: int
    line: int
    syntax: Literal["pipe", "html"]
    rows: list[Row]  # header rows first; never empty; without the `---` row of a pipe table
    header_rows: int
    width: int  # of the header
    delimiter_width: int = 0  # columns in a pipe table's `---` row

    @property
    def header(self) -> list[Cell]:
        return self.rows[0].cells

    @property
    def body(self) -> list[Row]:
        """The rows under the header that hold any text."""
        return [row for row in self.rows[self.header_rows :] if not row.empty]


Block = Paragraph | Item | Table | Fence


class Section(Struct, frozen=True, gc=False):
    """A heading with the blocks up to the next heading of any level."""

    heading: Heading | None  # None for what precedes the first heading
    blocks: list[Block]


class Marker(Struct, frozen=True, gc=False):
    """`<!-- npu="A3,910b" id7 -->` … `<!-- end id7 -->`. Either half is None where the page lacks it."""

    id: str
    products: tuple[str, ...]  # marker ids as written
    opener: Comment | None
    closer: Comment | None
