"""The links, images and anchors of a page."""

import re
from collections import Counter

from msgspec import Struct

from opspec.document.inline import LINK_TARGET, LINK_TEXT
from opspec.document.parse import Document

_MARKDOWN_LINK = re.compile(LINK_TEXT + LINK_TARGET)
_DEFINITION = re.compile(r"\n {0,3}\[[^\[\]\n^]+\]:[ \t]*(?P<target>[^\s<>]*[./#][^\s<>]*)[ \t]*(?=\n|\Z|\")")
_HTML_LINK = re.compile(r"""<(?:a|(img))\s[^<>]*?\b(?:href|src)\s*=\s*["']?(?P<target>[^"'<>]*)""", re.IGNORECASE)
_ANCHOR = re.compile(r"""<\w+\s(?:[^<>]*?\s)?(?:id|name)\s*=\s*["']?([^"'<>]+)""", re.IGNORECASE)
_NOT_IN_SLUG = re.compile(r"[^\w -]")


class Link(Struct, frozen=True, gc=False):
    start: int  # of the target
    end: int
    target: str  # as written, without angle brackets
    image: bool
    html: bool


def links(document: Document) -> list[Link]:
    """Inline links, link definitions, `<a href>` and `<img src>` outside code, math and comments, in page order."""
    text = document.masked
    found = [_link(document, match, False, False) for match in _DEFINITION.finditer(text)]
    found += (_link(document, match, bool(match[1]), True) for match in _HTML_LINK.finditer(text))
    for outer in _MARKDOWN_LINK.finditer(text):
        # A badge is an image inside a link's text.
        for match in (outer, *_MARKDOWN_LINK.finditer(text, *outer.span("label"))):
            before = text[match.start() - 1 : match.start()]
            if before != "\\":
                found.append(_link(document, match, before == "!", False))
    return sorted(found, key=lambda link: link.start)


def heading_anchors(document: Document) -> list[str]:
    """The anchor of each heading, as the repository hosts form it. A repeated title gets `-1`, `-2` and so on."""
    seen: Counter[str] = Counter()
    anchors = []
    for heading in document.headings:
        anchor = slug(heading.text)
        anchors.append(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
    return anchors


def slug(title: str) -> str:
    return _NOT_IN_SLUG.sub("", title.lower()).replace(" ", "-")


def explicit_anchors(document: Document) -> list[str]:
    """The values of `id` and `name` attributes."""
    return _ANCHOR.findall(document.masked)


def _link(document: Document, match: re.Match[str], image: bool, html: bool) -> Link:
    start, end = match.span("target")
    if match["target"].startswith("<"):
        start, end = start + 1, end - 1
    return Link(start, end, document.text[start:end], image, html)
