"""The author's page as safe HTML, with its title and table of contents."""

import re
from collections.abc import Mapping

from msgspec import Struct

from opspec.catalog.products import Products
from opspec.document.links import heading_anchors
from opspec.document.parse import Document
from opspec.site.links import LinkRewriter
from opspec.site.text.blocks import BlockWriter
from opspec.site.text.inline import Edit, InlineRenderer
from opspec.site.text.sanitize import Slots, sanitize
from opspec.site.text.scope import Scopes

_TABLE = re.compile(r"<table\b([^>]*?)( data-for=\"[^\"]*\")?>")
_LISTED_LEVELS = (2, 3)


class Signpost(Struct, frozen=True):
    """An entry of a page's table of contents."""

    id: str
    title: str
    level: int
    products: tuple[str, ...]


class Content(Struct, frozen=True):
    title: str  # Empty if the page does not open with one. It is not part of `html`.
    title_id: str
    html: str
    headings: list[Signpost]


def render_content(
    document: Document, products: Products, links: LinkRewriter, scopes: Scopes, marks: Mapping[int, str]
) -> Content:
    """`marks` has HTML of our own, by the offset at which it joins the text."""
    slots = Slots()
    edits = [Edit(offset, offset, slots.hold(html)) for offset, html in marks.items()]
    writer = BlockWriter(document, InlineRenderer(document, products, scopes, slots, edits), scopes, slots)
    anchors = dict(zip(document.headings, heading_anchors(document), strict=True))
    title = next((heading for heading in document.headings[:1] if heading.level == 1), None)
    parts: list[str] = []
    for section in document.sections:
        if section.heading and section.heading is not title:
            parts.append(writer.heading(section.heading, anchors[section.heading]))
        parts.append(writer.blocks(section.blocks))
    clean = links.rewrite(sanitize("\n".join(parts)))
    clean = _TABLE.sub(r'<div class="scroll"\2><table\1>', clean).replace("</table>", "</table></div>")
    headings = [
        Signpost(anchor, products.with_current_names(each.text), each.level, scopes.of_heading(each))
        for each, anchor in anchors.items()
        if each.level in _LISTED_LEVELS
    ]
    name, anchor = (products.with_current_names(title.text), anchors[title]) if title else ("", "")
    return Content(name, anchor, slots.fill(clean), headings)
