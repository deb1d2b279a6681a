"""Pair the `npu` comments that show a stretch of a page for some products only."""

import re

from opspec.document.nodes import Comment, Marker

_OPENER = re.compile(r"""npu\s*[=＝]\s*["'“”]?([^"'“”]*?)(?:["'“”]\s*(\S*)|\s(id\S*)|)""", re.IGNORECASE)
_CLOSER = re.compile(r"end(?:\s+(\w*\d\w*))?", re.IGNORECASE)
_PRODUCT = re.compile(r"[^\s,，、;；]+")


def pair_markers(comments: list[Comment]) -> list[Marker]:
    """Markers in page order. A closer pairs with the latest open marker of its id."""
    markers: list[Marker] = []
    open_by_id: dict[str, list[int]] = {}
    for comment in comments:
        if opener := _OPENER.fullmatch(comment.text):
            name = opener[2] or opener[3] or ""
            open_by_id.setdefault(name.lower(), []).append(len(markers))
            markers.append(Marker(name, tuple(_PRODUCT.findall(opener[1])), comment, None))
        elif closer := _CLOSER.fullmatch(comment.text):
            name = closer[1] or ""
            if waiting := open_by_id.get(name.lower()):
                index = waiting.pop()
                opened = markers[index]
                markers[index] = Marker(opened.id, opened.products, opened.opener, comment)
            elif name:
                markers.append(Marker(name, (), None, comment))
    return markers
