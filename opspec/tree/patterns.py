"""Path patterns as `.gitignore` writes them.

Git matches a pattern against one file or folder, never against what lies under it, and does not enter a folder that
it ignores. Libraries that match whole paths give other results once `!` or `**` is used.
"""

import os
import re
import string
from collections.abc import Iterable, Iterator

_MEMBER = r"\[:[^\]]*?:\]|(?:\\.|[^\\])(?:-(?:\\.|[^\\\]]))?"
_TOKEN = re.compile(
    r"(?P<folders>(?<![^/])(?:\*{2,}/)+)|(?P<rest>(?<![^/])\*{2,}$)|(?P<star>\*+)"
    r"|\[(?P<set>(?=(?P<members>[!^]?\]?(?:\[:[^\]]*?:\]|\\.|[^\\\]])*))(?P=members))\]|\\?.",
    re.DOTALL,
)
_WILDCARDS = {"folders": "(?:[^/]+/)*", "rest": ".+", "star": "[^/]*"}
_GRAPHIC = string.ascii_letters + string.digits + string.punctuation
_CLASSES = {
    "[:alnum:]": string.ascii_letters + string.digits,
    "[:alpha:]": string.ascii_letters,
    "[:blank:]": " \t",
    "[:cntrl:]": "".join(map(chr, [*range(32), 127])),
    "[:digit:]": string.digits,
    "[:graph:]": _GRAPHIC,
    "[:lower:]": string.ascii_lowercase,
    "[:print:]": _GRAPHIC + " ",
    "[:punct:]": string.punctuation,
    "[:space:]": " \t\r\n",
    "[:upper:]": string.ascii_uppercase,
    "[:xdigit:]": string.hexdigits,
}


class Patterns:
    """A list of patterns, in which the last that matches decides and `!` turns one round."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._rules = [rule for line in lines if (rule := _translated(line))][::-1]
        # Nearly every path matches nothing, which one search over all the patterns shows much sooner.
        self._any = re.compile("|".join(regex for regex, _ in self._rules), re.DOTALL)

    def verdict(self, path: str) -> bool | None:
        """Whether a relative path (a folder's ends in `/`) is itself ignored; None if no pattern speaks of it."""
        if not self._rules or not self._any.search(subject := f"/{_as_bytes(path)}"):
            return None
        return next(ignores for regex, ignores in self._rules if re.search(regex, subject, re.DOTALL))

    def matches(self, path: str) -> bool:
        """Whether the path, or a folder above it, is ignored."""
        return bool(self._rules) and any(map(self.verdict, steps_to(path)))


def steps_to(path: str) -> Iterator[str]:
    """`a/`, `a/b/` and `a/b/c` for `a/b/c`."""
    return (path[: step.end()] for step in re.finditer(r"[^/]+/?", path))


def _as_bytes(text: str) -> str:
    """One character for each byte, since that is what `?` and `[…]` match in git."""
    return text if text.isascii() else os.fsencode(text).decode("latin-1")


def _translated(line: str) -> tuple[str, bool] | None:
    """A regular expression to search `/` and a path with, and whether a match is ignored."""
    pattern = _as_bytes(line.rstrip(" "))
    if (len(pattern) - len(pattern.rstrip("\\"))) % 2 and line.endswith(" "):
        pattern += " "
    ignores, only_folders = not pattern.startswith("!"), pattern.endswith("/")
    glob = pattern.removeprefix("!").removesuffix("/")
    if not glob or pattern.startswith("#"):
        return None
    try:
        body = "".join(map(_regex_of, _TOKEN.finditer(glob.removeprefix("/"))))
    except KeyError:  # For git too, a malformed pattern matches nothing.
        return None
    start = "^/" if "/" in glob else "/"
    return rf"{start}{body}(?<!/){'/' if only_folders else '/?'}\Z", ignores


def _regex_of(token: re.Match[str]) -> str:
    if token["set"] is not None:
        return _set(token["set"])
    if token.lastgroup:
        return _WILDCARDS[token.lastgroup]
    if token[0] in ("[", "\\"):
        raise KeyError(token[0])
    return "[^/]" if token[0] == "?" else re.escape(token[0][-1])


def _set(written: str) -> str:
    negated = written.startswith(("!", "^"))
    members = ""
    for member in re.findall(_MEMBER, written[negated:], re.DOTALL):
        if member.startswith("[:"):
            members += _CLASSES[member]
        else:
            first, last = member[member[0] == "\\"], member[-1]
            members += first + "".join(map(chr, range(ord(first), ord(last) + 1)))
    return f"(?!/)[{'^' * negated}{re.escape(members)}]"
