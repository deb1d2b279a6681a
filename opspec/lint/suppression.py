"""Comments that switch rules off for a line, a stretch or a page."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from msgspec import Struct

from opspec.document.masking import COMMENT
from opspec.document.nodes import Comment
from opspec.document.parse import Document
from opspec.lint.selection import selectors

ACTIONS = ("ignore", "ignore-file", "off", "on")

_COMMENT = re.compile(r"opspec-lint\s*[:：]\s*(\S*)(.*)", re.IGNORECASE | re.DOTALL)
_REASON = re.compile(r"[(（#]")
_CONTENT = re.compile(rf"[^\s{COMMENT}>]")


class Request(Struct, frozen=True):
    comment: Comment
    action: str
    selectors: tuple[str, ...]


def requests(document: Document) -> Iterator[Request]:
    for comment in document.comments:
        if match := _COMMENT.fullmatch(comment.text):
            yield Request(comment, match[1].lower(), selectors(_REASON.split(match[2], maxsplit=1)[:1]))


class Suppressions:
    def __init__(self, document: Document) -> None:
        self._everywhere: set[str] = set()
        self._on_line: set[tuple[int, str]] = set()
        self._switches: dict[str, list[int]] = {}  # By selector: the lines where it goes off, on, off, …
        self._off: set[str] = set()
        content = -1
        for request in requests(document):
            names = request.selectors or ("all",)
            if request.action == "ignore-file":
                self._everywhere.update(_plain(name) for name in names)
            elif request.action == "ignore":
                # Its own line or, if nothing else stands there, the next line that has text.
                start = document.line_starts[request.comment.line - 1]
                content = content if content >= start else _next_content(document, start)
                line = document.line_at(content)
                self._on_line.update((line, _plain(name)) for name in names)
            elif request.action in ("off", "on"):
                self._switch(request)

    def covers(self, rule: str, line: int) -> bool:
        return any(
            name in self._everywhere
            or (line, name) in self._on_line
            or bisect_right(self._switches.get(name, ()), line) % 2
            for name in (rule, rule.partition("/")[0], "all")
        )

    def __bool__(self) -> bool:
        return bool(self._everywhere or self._on_line or self._switches)

    def _switch(self, request: Request) -> None:
        names = {_plain(name) for name in request.selectors}
        changed = (names or {"all"}) - self._off if request.action == "off" else self._off & (names or self._off)
        self._off ^= changed
        for name in changed:
            self._switches.setdefault(name, []).append(request.comment.line)


def _plain(selector: str) -> str:
    return selector.removesuffix("/*")


def _next_content(document: Document, start: int) -> int:
    content = _CONTENT.search(document.masked, start)
    return content.start() if content else len(document.text)
