"""Inline markup to plain text.

Pages write `a*b*c`, `x_1` and `0<n` without escapes, so only markup that is unmistakable is removed. Formulas come
as `$…$`, `<sup>` becomes `^` and `<sub>` becomes `_`.
"""

import re
from functools import lru_cache

from opspec.document.source import INVISIBLE, ODD_SPACES

INLINE_TAGS = (
    "a|abbr|b|big|blockquote|br|center|code|del|details|div|em|font|i|il|img|ins|kbd|li|mark|ol|p|pre|s|small|span"
    "|strong|sub|summary|sup|term|tt|u|ul|table|thead|tbody|tr|td|th"
)
# Attributes must look like attributes: `a<b and c>d` holds no tag.
ATTRIBUTES = r"""(?:\s+(?:open\b|[\w:-]+\s*=[^<>]*))?\s*/?"""
LINK_TARGET = r"""\(\s*(?P<target><[^<>\n]*>|(?:[^()\s]|\([^()\s]*\))*)(?:\s+(?:"[^"\n]*"|'[^'\n]*'))?\s*\)"""
LINK_TEXT = r"\[(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]*\])*)\]"
# A stray backtick, dollar or star must not swallow the cells after it.
IN_CELL = r"(?!</t[dh]>)"
CODE_SPAN = rf"(?P<ticks>`{{1,3}})(?!`)(?P<code>(?:{IN_CELL}.)+?)(?<!`)(?P=ticks)(?!`)"
INLINE_MATH = rf"\$(?!\{{[A-Za-z_]\w*\}})(?:{IN_CELL}[^$\n])+\$"  # `${name}` is a shell variable.

_ANY_MARKUP = re.compile(rf"[<`\\&*\n\r\t{ODD_SPACES}{INVISIBLE}]|\]\(|__|  |\$\$")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_SPACES = re.compile(r"[^\S\n]+")
_MARKUP = re.compile(
    r"(?=[<`$\\!\[*_&])(?:"
    r"(?P<comment><!--.*?-->)"
    rf"|{CODE_SPAN}"
    rf"|(?P<math>\$\$[^$]+\$\$|{INLINE_MATH})"
    r"|\\(?P<escaped>[!-/:-@\[-`{-~])"
    rf"|(?P<image>!)?{LINK_TEXT}{LINK_TARGET}"
    r"|<(?P<script>su[bp])>(?P<raised>[^<]*)</su[bp]>"
    rf"|</?(?P<tag>{INLINE_TAGS}){ATTRIBUTES}>"
    r"|(?<![A-Za-z0-9)])\*{2,3}(?P<bold>[^*\n](?:[^*\n]|\*(?!\*))*)\*{2,3}"
    r"|(?<!\w)__(?P<underlined>[^\x00-\x7f][^_\n]*)__"
    r"|(?P<entity>&#?\w{1,30};))",
    re.IGNORECASE | re.DOTALL,
)
BREAKING_TAGS = ("br", "li", "il", "p", "div", "ul", "ol", "tr", "summary")


@lru_cache(maxsize=4096)
def plain(raw: str) -> str:
    """The text that a reader sees, with a newline for each line break and list item."""
    if not _ANY_MARKUP.search(raw):
        return raw.strip()
    # An opener after the last `-->` is text. Breaking it up spares a search to the end for each one.
    closed, closer, rest = visible(raw).rpartition("-->")
    text = _MARKUP.sub(_replace, closed + closer + rest.replace("<!--", "<\u200b!--"))
    text = _SPACES.sub(" ", text.replace("\u200b", ""))
    if "\n" not in text:
        return text.strip()
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def _replace(markup: re.Match[str]) -> str:
    kind = markup.lastgroup or ""
    inner = markup[kind]
    if kind == "tag":
        return "\n" if inner.lower() in BREAKING_TAGS else ""
    if kind == "target":
        return "" if markup["image"] else _MARKUP.sub(_replace, markup["label"])
    if kind in ("bold", "underlined"):
        return _MARKUP.sub(_replace, inner)
    if kind == "raised":
        sign = "^" if markup["script"].lower() == "sup" else "_"
        inner = inner.strip()
        return sign + (inner if inner.isalnum() else f"{{{inner}}}")
    if kind == "entity":
        return _character(inner)
    if kind == "math":
        formula = " ".join(inner.strip("$").split())
        return "$" + re.sub(r"&\w+;", lambda entity: _character(entity[0]), formula) + "$"
    return "" if kind == "comment" else inner


def _character(entity: str) -> str:
    from html import unescape

    return unescape(entity).replace("\n", " ")
