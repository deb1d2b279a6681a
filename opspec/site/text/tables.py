"""A table's grid to HTML. Pipe and HTML tables come out alike, whatever slips their markup had."""

import re

from opspec.document.nodes import Cell, Row, Table
from opspec.document.parse import Document
from opspec.site.text.inline import InlineRenderer
from opspec.site.text.scope import Scopes, scope_attribute

_CAPTION = re.compile(r"<caption\b[^<>]*>(.*?)(?:</caption>|\Z)", re.IGNORECASE | re.DOTALL)
_WIDE = 240  # Characters in the longest cells of all columns; a wider table scrolls on a phone.
_LONG_CELL = 120


def table_html(table: Table, document: Document, inline: InlineRenderer, scopes: Scopes) -> str:
    render = inline.html if table.syntax == "html" else inline.markdown
    spanned: set[Cell] = set()
    lengths = _column_lengths(table)
    wide = ' data-wide=""' if sum(lengths) > _WIDE or len(lengths) > 6 else ""
    parts = [f"<table{wide}{scope_attribute(scopes.of_range(table.start, table.end))}>"]
    if caption := _CAPTION.search(document.masked, table.start, table.rows[0].start):
        parts.append(f"<caption>{render(*caption.span(1))}</caption>")
    parts.append(_columns(lengths))
    for number, row in enumerate(table.rows):
        tag = "th" if number < table.header_rows else "td"
        parts.append(f"<tr{scope_attribute(_row_scope(row, scopes)) if tag == 'td' else ''}>")
        for cell in row.cells:
            spans = _spans(cell)
            if spans and cell in spanned:
                continue
            if spans:
                spanned.add(cell)
            parts.append(f"<{tag}{spans}>{render(cell.start, cell.end)}</{tag}>")
        parts.append("</tr>")
    return "".join(parts) + "</table>"


def _spans(cell: Cell) -> str:
    rows = f' rowspan="{cell.rowspan}"' if cell.rowspan > 1 else ""
    return f'{rows} colspan="{cell.colspan}"' if cell.colspan > 1 else rows


def _row_scope(row: Row, scopes: Scopes) -> tuple[str, ...]:
    if any(cell.rowspan > 1 for cell in row.cells):
        return ()  # Hiding it would shift the cells of the rows below.
    return scopes.of_range(row.start, row.cells[0].start, row.cells[0].text)


def _column_lengths(table: Table) -> list[int]:
    """How much room the longest cell of each column asks for. A Chinese character counts thrice, as in UTF-8."""
    columns = zip(*(row.cells for row in table.rows), strict=False)
    return [
        min(_LONG_CELL, max(len(cell.text.encode()) // max(cell.colspan, 1) for cell in cells)) for cells in columns
    ]


def _columns(lengths: list[int]) -> str:
    """Authors size columns in pixels for one screen. Shares that follow the text suit any."""
    weights = [(length + 2) ** 0.7 for length in lengths]
    total = sum(weights)
    return "".join(f'<col style="width:{100 * weight / total:.0f}%">' for weight in weights)
