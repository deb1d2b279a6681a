"""Which products a page marks as supported, from a table, bullets or a sentence."""

import re
from collections.abc import Iterator

from msgspec import Struct

from opspec.catalog.products import Products
from opspec.catalog.series import listed_parts, series_of
from opspec.document.nodes import Block, Cell, Item, Paragraph, Table
from opspec.document.parse import Document, walk
from opspec.extract.structure.parts import Part, Topic
from opspec.extract.structure.words import folded

_YES = re.compile(r"[√✓✔✅☑]|(已|部分)?支持|是|(v|y|yes|true|supported)\b", re.ASCII)
_NO = re.compile(r"[×✗✘✕✖❌]|[暂尚]?[不未]支持|否|(x|n|no|false|unsupported|notsupported)\b", re.ASCII)
_NEGATION = re.compile(r"[不未]支持|[×✗✘❌]")
_THE_REST = re.compile(r"(其他|其它|其余)(产品|型号|芯片)")
_COLON = re.compile("[:：]")
_LONGEST_MARK = 8
_VERDICT_HEADER = re.compile(r"是否|支持情况|支持状态|^支持$|support")


class Support(Struct, frozen=True, gc=False):
    """One row or bullet of the product section."""

    products: tuple[str, ...]  # empty if it names none that is known
    supported: bool | None  # None if the mark is neither a yes nor a no
    line: int
    text: str  # the product's name as written, or the whole bullet


def read_support(document: Document, parts: list[Part], products: Products) -> list[Support]:
    blocks = [block for part in parts if part.topic is Topic.PRODUCTS for block in walk(part.blocks)]
    # Beside a table or a list, a paragraph is a remark.
    for kinds in ((Table, Item), (Paragraph,)):
        entries: list[Support] = []
        listed: set[str] = set()
        for block in blocks:
            if isinstance(block, kinds):
                found = list(_block_support(document, block, products, listed))
                entries += found
                listed.update(product for entry in found for product in entry.products)
        if listed or any(isinstance(block, Table) for block in blocks):
            return entries
    unlabelled = (block for part in parts if part.topic is Topic.OTHER for block in part.blocks)
    for block in unlabelled:
        if isinstance(block, Table) and {"产品", "是否支持"} <= {cell.text for cell in block.header}:
            return list(_table_support(block, products))
    return []


def support_by_product(entries: list[Support], products: Products) -> dict[str, Support]:
    """Two rows may name halves of one product; it is supported if either is. `其他产品` stands for the unlisted.

    A row for a part of a series outranks the row for the series.
    """
    found: dict[str, Support] = {}
    for entry in entries:
        if entry.supported is not None:
            for product in entry.products:
                if product not in found or _weight(entry, product) > _weight(found[product], product):
                    found[product] = entry
    for entry in entries:
        if entry.supported is not None and stands_for_the_rest(entry):
            named = (each.id for each in products if each.formal_names and series_of(each.id) == each.id)
            found = dict.fromkeys(products.in_text(named), entry) | found
    return {product: found[product] for product in products.ids if product in found}


def _weight(entry: Support, product: str) -> tuple[int, bool]:
    return -len(listed_parts(series_of(product), entry.products)), bool(entry.supported)


def stands_for_the_rest(entry: Support) -> bool:
    return not entry.products and _THE_REST.match(entry.text) is not None


def _verdict(text: str) -> bool | None:
    mark = folded(text).lstrip(":(")
    return False if _NO.match(mark) else True if _YES.match(mark) else None


def _named(text: str, products: Products) -> tuple[str, ...]:
    return tuple(dict.fromkeys(product for mention in products.find(text) for product in mention.ids))


def _block_support(document: Document, block: Block, products: Products, listed: set[str]) -> Iterator[Support]:
    if isinstance(block, Table):
        yield from _table_support(block, products)
    elif isinstance(block, Item | Paragraph):
        for line, text in enumerate(document.plain(block).split("\n"), block.line):
            yield from _text_support(text, line, products, listed)


def _table_support(table: Table, products: Products) -> Iterator[Support]:
    body = table.body
    header = table.header
    if len(body) == 1 and any(_named(cell.text, products) for cell in header):
        for name, mark in zip(header, body[0].cells, strict=False):
            if named := _named(name.text, products):
                yield Support(named, _verdict(mark.text), name.line, name.text)
        return
    mark_column = next((index for index, cell in enumerate(header) if _VERDICT_HEADER.search(folded(cell.text))), None)
    for row in body:
        marks = [row.cells[mark_column]] if mark_column is not None else _marks(row.cells)
        names = [cell for cell in row.cells if cell.text and cell not in marks]
        if names:
            named = next(filter(None, (_named(cell.text, products) for cell in names)), ())
            yield Support(named, _verdict(marks[0].text) if marks else True, row.line, names[0].text)


def _marks(cells: list[Cell]) -> list[Cell]:
    return [cell for cell in cells if _verdict(cell.text) is not None]


def _text_support(text: str, line: int, products: Products, listed: set[str]) -> Iterator[Support]:
    """A sentence about products that are already `listed` only comments on them."""
    named, end = products.leading(text)
    mark = _verdict(_COLON.split(text)[-1])
    if end:
        if len(text) - end <= _LONGEST_MARK or not listed.issuperset(named):
            verdict = mark if mark is not None else _verdict(text[end:])
            yield Support(named, not _NEGATION.search(text, end) if verdict is None else verdict, line, text)
    elif mark is not None and _COLON.search(text[-_LONGEST_MARK:]):
        yield Support(_named(text, products), mark, line, text)
    elif not listed:
        for clause in re.split("[。；;，,]", text):
            if named := _named(clause, products):
                yield Support(named, not _NEGATION.search(clause), line, clause)
