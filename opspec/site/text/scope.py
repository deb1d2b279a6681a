"""Which products a part of a page is for, so that the product selector can hide it from the others."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import escape
from typing import NamedTuple

from opspec.catalog.products import Products
from opspec.catalog.series import with_relatives
from opspec.document.inline import plain
from opspec.document.nodes import Block, Fence, Heading, Item, Marker, Paragraph, Row, Table
from opspec.document.parse import Document, walk

Scope = tuple[str, ...]  # Product ids. An empty one means every product.

_NOTE_GOES_ON = re.compile(r"\s*(?:[:：]|$)")
_DETAILS = re.compile(r"<details\b[^<>]*>(?:\s*<summary>((?:(?!</summary>).){0,400}))?", re.DOTALL)


@lru_cache(maxsize=1024)
def scope_attribute(products: Scope) -> str:
    return f' data-for="{escape(" ".join(with_relatives(products)))}"' if products else ""


def union(scopes: Iterable[Scope]) -> Scope:
    """The scope of something that is wanted wherever one of these is."""
    every = list(scopes)
    return tuple(dict.fromkeys(product for scope in every for product in scope)) if all(every) else ()


class _Range(NamedTuple):
    start: int
    end: int
    products: Scope


class _Placed(NamedTuple):
    block: Block
    depth: int  # Of list items around it.
    text: str
    noted: Scope


class _Nest:
    """Ranges that may lie inside each other."""

    def __init__(self, ranges: Iterable[_Range]) -> None:
        self._ranges = sorted(ranges, key=lambda each: (each.start, -each.end))
        self._starts = [each.start for each in self._ranges]
        self._outer: list[int] = []
        for index, each in enumerate(self._ranges):
            self._outer.append(self._reaching(index - 1, each.end))

    def around(self, start: int, end: int) -> Scope:
        """The products of the innermost range around this one."""
        index = self._reaching(bisect_right(self._starts, start) - 1, end)
        return self._ranges[index].products if index >= 0 else ()

    def _reaching(self, index: int, end: int) -> int:
        while index >= 0 and self._ranges[index].end < end:
            index = self._outer[index]
        return index


class Scopes:
    """The scopes of one page. When in doubt, text stays on show."""

    def __init__(self, document: Document, products: Products) -> None:
        self._document = document
        self._products = products
        self._markers = [
            _Range(marker.opener.start, marker.closer.end, self.of_marker(marker))
            for marker in document.markers
            if marker.opener and marker.closer
        ]
        self._marked = _Nest(self._markers).around
        self._details_ends = [found.start() for found in re.finditer("</details>", document.masked)]
        self._blocks: dict[int, _Range] = {}  # By `id`, as a table and its list item may start at one offset.
        self._columns = {table.start: self._column_scopes(table) for table in document.tables}
        for section in document.sections:
            self._scope_blocks(section.blocks)
        self._everything: _Nest | None = None

    def of_marker(self, marker: Marker) -> Scope:
        return tuple(product.id for name in marker.products if (product := self._products.by_marker(name)))

    def of_block(self, block: Block) -> Scope:
        """For a paragraph that opens a `<details>`, that of the whole element."""
        found = self._blocks.get(id(block))
        return found.products if found else ()

    def of_heading(self, heading: Heading) -> Scope:
        """A heading goes only with all that stands under it."""
        if not self._marked(heading.start, heading.end):
            return ()
        end = heading.end
        for section in self._document.sections:
            if section.heading and section.heading.start >= heading.start:
                if section.heading is not heading and section.heading.level <= heading.level:
                    break
                end = _last_of(section.blocks[-1]).end if section.blocks else section.heading.end
        return self._marked(heading.start, end)

    def of_row(self, table: Table, row: Row) -> Scope:
        if any(cell.rowspan > 1 for cell in row.cells):
            return ()  # Hiding it would shift the cells of the rows below.
        products = _joined(self._marked(row.start, row.cells[0].start), self.noted(row.cells[0].text))
        return () if products == self.of_block(table) else products

    def of_columns(self, table: Table) -> list[Scope]:
        return self._columns[table.start]

    def at(self, offset: int) -> Scope:
        """The products that the text at an offset speaks of."""
        self._everything = self._everything or _Nest((*self._markers, *self._blocks.values(), *self._in_tables()))
        return self._everything.around(offset, offset)

    def of_listing(self, offset: int) -> Scope:
        """The products of what encloses a listing, or else the last that its section names before it."""
        if products := self.at(offset):
            return products
        sections = self._document.sections
        section = next((each for each in sections[::-1] if each.heading and each.heading.start < offset), sections[0])
        before = (block for block in walk(section.blocks) if isinstance(block, Item | Paragraph) and block.end < offset)
        texts = [section.heading.text if section.heading else "", *map(self._document.plain, before)]
        return next(filter(None, (_named_in(self._products, text) for text in reversed(texts))), ())

    def noted(self, text: str) -> Scope:
        """The products of a text that opens with their names and a colon, or is nothing but names."""
        return _noted(self._products, text) if text else ()

    def _scope_blocks(self, blocks: list[Block]) -> None:
        """`blocks` are those of one section."""
        flat = list(self._flattened(blocks, 0))
        positions = {id(each.block): position for position, each in enumerate(flat)}
        for each in reversed(flat):  # A label needs the scope of what follows it.
            block, last = each.block, _last_of(each.block)
            found = self._details(block) or self._own_range(block, last.end, each.noted)
            if found.products and found.end == last.end and isinstance(block, Item | Paragraph):
                end = positions[id(last)]
                has_colon = flat[end].text.endswith((":", "："))
                following = (flat[at] for at in range(end + 1, len(flat)))
                found = found._replace(products=self._of_label(each, found, has_colon, following))
            if found.products:
                self._blocks[id(block)] = found

    def _flattened(self, blocks: list[Block], depth: int) -> Iterator[_Placed]:
        for block in blocks:
            text = self._document.plain(block) if isinstance(block, Item | Paragraph) else ""
            yield _Placed(block, depth, text, self.noted(text))
            if isinstance(block, Item):
                yield from self._flattened(block.children, depth + 1)

    def _own_range(self, block: Block, end: int, noted: Scope) -> _Range:
        products = _joined(self._marked(block.start, end), noted)
        if isinstance(block, Table) and not products:
            products = union(self._columns[block.start][1:])  # Its first column alone would say nothing.
        return _Range(block.start, end, products)

    def _of_label(self, label: _Placed, own: _Range, has_colon: bool, following: Iterator[_Placed]) -> Scope:
        """A label whose content is not nested under it goes with that content, or else stays on show.

        Tables and listings up to the next label or bullet are surely its own. Where its text would end is not known.
        """
        content: list[Block] = []
        depth, has_text = label.depth, False
        for block, own_depth, text, noted in following:
            raw = self._document.raw(block) if isinstance(block, Paragraph) else ""
            is_closer, is_text = raw.startswith("</details>"), bool(text) or "![" in raw or "<img" in raw
            if not (is_closer or is_text or isinstance(block, Table | Fence)):
                continue  # The tags of a wrapper.
            goes_too = self.of_block(block) and set(self.of_block(block)) <= set(own.products)
            if not content and goes_too and self._marked(own.start, block.end):
                return own.products
            if noted or is_closer or is_text:
                is_next_bullet = isinstance(block, Item) and isinstance(label.block, Item) and own_depth == depth
                has_text = not (noted or is_closer or own_depth < depth or is_next_bullet)
                break
            content.append(block)
            depth = min(depth, own_depth)
        if not has_colon:
            return () if label.noted and content else own.products
        if has_text or not content:
            return ()
        for block in content:
            self._blocks[id(block)] = _Range(
                block.start, block.end, self._marked(block.start, block.end) or own.products
            )
        return _joined(own.products, *map(self.of_block, content))

    def _details(self, block: Block) -> _Range | None:
        opener = _DETAILS.match(self._document.masked, block.start) if isinstance(block, Paragraph) else None
        if not opener:
            return None
        index = bisect_left(self._details_ends, block.start)
        if index == len(self._details_ends):
            return _Range(block.start, block.end, ())
        end = self._details_ends[index]
        return _Range(block.start, end, _joined(self._marked(block.start, end), self.noted(plain(opener[1] or ""))))

    def _column_scopes(self, table: Table) -> list[Scope]:
        """A column is for the products that its head names, or for those of a marker around the head alone."""
        scopes: list[Scope] = [()] * max(len(row.cells) for row in table.rows)
        for row in table.rows[: table.header_rows]:
            shared = self._marked(row.start, row.start)
            for column, cell in enumerate(row.cells):
                marked = self._marked(cell.start, cell.end)
                scopes[column] = _joined(() if marked == shared else marked, self.noted(cell.text)) or scopes[column]
        return scopes if len(set(scopes)) > 1 else [()] * len(scopes)

    def _in_tables(self) -> Iterator[_Range]:
        for table in self._document.tables:
            for row in table.rows[table.header_rows :]:
                of_row = self.noted(row.cells[0].text)
                for cell, of_column in zip(row.cells, self.of_columns(table), strict=False):
                    if (of_column or of_row) and cell.colspan <= 1:
                        yield _Range(cell.start, cell.end, of_column or of_row)


@lru_cache(maxsize=4096)  # Most cells and many sentences are the same on every page.
def _noted(products: Products, text: str) -> Scope:
    leading, end = products.leading(text)
    if not leading or not _NOTE_GOES_ON.match(text, end) or "其他产品" in text:
        return ()
    return _named_in(products, text)


def _named_in(products: Products, text: str) -> Scope:
    return _joined(*(mention.ids for mention in products.find(text)))


def _joined(*scopes: Scope) -> Scope:
    return tuple(dict.fromkeys(product for scope in scopes for product in scope))


def _last_of(block: Block) -> Block:
    while isinstance(block, Item) and block.children:
        block = block.children[-1]
    return block
