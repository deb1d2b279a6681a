"""HTML tags that do not balance, as written: nothing is repaired first."""

import re
from collections import Counter
from typing import Literal

from msgspec import Struct

from opspec.document.inline import ATTRIBUTES, INLINE_TAGS
from opspec.document.parse import Document

_VOID = frozenset(("br", "col", "hr", "img", "input", "wbr"))
_BLOCK_TAGS = "caption|colgroup|dd|dl|dt|figcaption|figure|h1|h2|h3|h4|h5|h6|tfoot"
_KNOWN = (frozenset(f"{INLINE_TAGS}|{_BLOCK_TAGS}".split("|")) - {"il"}) | _VOID
# An element that holds only text is balanced, and skipping it in the pattern saves most of the loop.
_TAG = re.compile(
    r"<(?:td>[^<]*</td>|th>[^<]*</th>|li>[^<]*</li>|term>[^<]*</term>|col [^<>]*>"
    rf"|(/?)([A-Za-z][A-Za-z0-9]*)({ATTRIBUTES})>)"
)


class TagFault(Struct, frozen=True, gc=False):
    start: int
    end: int
    name: str  # in lower case
    # `unknown` is any name that is not HTML: a misspelt tag, but also `<T>` or `<path>` in prose.
    kind: Literal["unclosed", "stray", "unknown"]


def tag_faults(document: Document) -> list[TagFault]:
    """Faults outside code, math and comments, in page order."""
    text = document.masked
    faults: list[TagFault] = []
    opened: list[tuple[str, re.Match[str]]] = []
    open_count: Counter[str] = Counter()
    for tag in _TAG.finditer(text):
        closing, name, attributes = tag.groups()
        if name is None or text[tag.start() - 1] == "\\":
            continue
        name = name.lower()
        if name not in _KNOWN:
            faults.append(TagFault(*tag.span(), name, "unknown"))
        elif name in _VOID or attributes.endswith("/"):
            continue
        elif not closing:
            opened.append((name, tag))
            open_count[name] += 1
        elif not open_count[name]:
            faults.append(TagFault(*tag.span(), name, "stray"))
        else:
            while True:
                inner, inner_tag = opened.pop()
                open_count[inner] -= 1
                if inner == name:
                    break
                faults.append(TagFault(*inner_tag.span(), inner, "unclosed"))
    faults += (TagFault(*tag.span(), name, "unclosed") for name, tag in opened)
    return sorted(faults, key=lambda fault: fault.start)
