"""Pages come from outside contributors: keep their structure, and drop whatever could run or load."""

import re
from collections import Counter

import nh3

from opspec.document.inline import ATTRIBUTES, INLINE_TAGS
from opspec.document.limits import MAX_NESTING

_TAGS = {
    *("a", "abbr", "b", "blockquote", "br", "caption", "center", "code", "col", "colgroup", "dd", "del", "details"),
    *("div", "dl", "dt", "em", "figcaption", "figure", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "i", "img", "ins"),
    *("kbd", "li", "mark", "ol", "p", "pre", "s", "small", "span", "strong", "sub", "summary", "sup", "table"),
    *("tbody", "td", "term", "tfoot", "th", "thead", "tr", "u", "ul"),
    *("math", "mfrac", "mi", "mn", "mo", "mover", "mroot", "mrow", "mspace", "msqrt", "mstyle", "msub", "msubsup"),
    *("msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover"),
    "os-slot",
}
_KNOWN = _TAGS | set(INLINE_TAGS.split("|"))
_NEVER_NESTED = {"br", "col", "hr", "img", "li", "p", "td", "th", "tr"}  # They are empty, or the next one ends them.
_CELL = {"rowspan", "colspan", "align", "scope", "style", "data-columns"}
_ATTRIBUTES = {
    "*": {"id", "title", "data-for"},
    "a": {"href", "name"},
    "col": {"span", "style"},
    "details": {"open"},
    "img": {"src", "alt", "width"},
    "math": {"display"},
    "mi": {"mathvariant"},
    "ol": {"start"},
    "os-slot": {"data-slot"},
    "table": {"data-wide"},
    "td": _CELL,
    "th": _CELL,
    "tr": {"data-continues"},
}
_OWN_ID_PREFIX = "os-"  # The theme's ids: a page must not stand in for one of them.
# The look-ahead only saves time: it passes over the commonest tags.
_ANGLE = re.compile(rf"<(?!/?(?:td|tr|th|li|p)>|col style=\"[^<>]*>)(?:/?([A-Za-z][\w-]*)(?={ATTRIBUTES}>))?")
_CLOSED = re.compile(r"</([A-Za-z][\w-]*)\s*>")
_SLOT = re.compile(r'<os-slot data-slot="(\d{1,9})"></os-slot>')


def _filter_attribute(_tag: str, name: str, value: str) -> str | None:
    if name in ("id", "name") and value.startswith(_OWN_ID_PREFIX):
        return None
    # With no angle bracket in an attribute, later steps can find the tags of clean HTML with a pattern.
    return value.replace("<", "‹").replace(">", "›")


_CLEANER = nh3.Cleaner(
    tags=_TAGS,
    attributes=_ATTRIBUTES,
    attribute_filter=_filter_attribute,
    url_schemes={"http", "https", "mailto"},
    filter_style_properties={"text-align", "width"},
    link_rel=None,
)


def sanitize(html: str) -> str:
    """Well-formed HTML in canonical form, with allowed tags and attributes alone."""
    markup = _KNOWN | {name.lower() for name in _CLOSED.findall(html)}
    depths: Counter[str] = Counter()

    def keep_text(angle: re.Match[str]) -> str:
        """`vector<int>` and `a<b，` are text, which a browser would take for tags and hide."""
        name = (angle[1] or "").lower()
        if name not in _NEVER_NESTED:
            depths[name] = max(depths[name] + (-1 if angle[0].startswith("</") else 1), 0)
        # Parsing HTML takes time that grows with the square of its depth.
        return angle[0] if name in markup and depths[name] <= 2 * MAX_NESTING else "&lt;" + angle[0][1:]

    return _CLEANER.clean(_ANGLE.sub(keep_text, html))


class Slots:
    """Carries HTML that we made (formulas, listings, marks) past the sanitiser."""

    def __init__(self) -> None:
        self._held: dict[int, str] = {}

    def hold(self, html: str) -> str:
        """A placeholder for `html`. It is an element, so it cannot survive inside an attribute."""
        number = len(self._held)
        self._held[number] = html
        return f'<os-slot data-slot="{number}"></os-slot>'

    def fill(self, clean: str) -> str:
        """Put each piece back, once."""
        return _SLOT.sub(lambda slot: self._held.pop(int(slot[1]), ""), clean)
