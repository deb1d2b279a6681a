"""As much of the C preprocessor as operator sources use. Every line keeps its number."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from opspec.errors import OpspecError

# Gives a file's text, or None if there is no such file.
Reader = Callable[[Path], str | None]

MAX_EXPANSIONS = 20_000
MAX_DEPTH = 40

_LITERAL = r"""R"(?P<fence>\w*)\((?s:.*?)\)(?P=fence)"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'"""
_COMMENT_OR_LITERAL = re.compile(rf"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|{_LITERAL}")
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:\\\n|[^\n])*)", re.MULTILINE)
_DEFINE = re.compile(r"(\w+)(?:\(([^)]*)\))?(.*)")
_WORD_OR_LITERAL = re.compile(rf"{_LITERAL}|\w+")
_ARGUMENT_MARK = re.compile(rf"{_LITERAL}|[(),]")
_BODY_PIECE = re.compile(rf"{_LITERAL}|\s*##\s*|#?\w+")
_RELATIVE_HEADER = re.compile(r'"[^/"\0][^"\0]{0,200}\.(?:h|hpp|inc)"')
_OPENING = re.compile(r"\s*\(")


class Macro(NamedTuple):
    parameters: tuple[str, ...] | None  # None for a macro that takes no arguments
    body: str


def preprocess(text: str, path: Path, read: Reader) -> str:
    """`text` without comments and directives. A macro or a relative include is expanded on the line that uses it."""
    return _Preprocessor(path, read).run(text, path, 0)


def _drop_comment(match: re.Match[str]) -> str:
    return " " + "\n" * match[0].count("\n") if match[0][0] == "/" else match[0]


class _Preprocessor:
    def __init__(self, path: Path, read: Reader) -> None:
        self.path = path
        self.read = read
        self.included = {path}
        self.macros: dict[str, Macro] = {}
        self.expansions = 0

    def run(self, text: str, path: Path, depth: int) -> str:
        return "".join(self._pieces(_COMMENT_OR_LITERAL.sub(_drop_comment, text.replace("\r\n", "\n")), path, depth))

    def _pieces(self, text: str, path: Path, depth: int) -> Iterator[str]:
        # Build flags are not known, so a conditional's first branch is taken, unless it is `#if 0`.
        taken: list[bool | None] = []  # None once an earlier branch has been taken
        position = 0
        for directive in _DIRECTIVE.finditer(text):
            code, position = text[position : directive.start()], directive.end()
            yield self._expand(code, frozenset()) if all(taken) else "\n" * code.count("\n")
            word, rest = directive[1], directive[2].replace("\\\n", " ").strip()
            if word.startswith("if"):
                taken.append(rest != "0")
            elif word in ("else", "elif") and taken:
                taken[-1] = True if taken[-1] is False else None
            elif word == "endif" and taken:
                taken.pop()
            elif all(taken):
                yield self._obey(word, rest, path, depth)
            yield "\n" * directive[0].count("\n")
        yield self._expand(text[position:], frozenset())

    def _obey(self, word: str, rest: str, path: Path, depth: int) -> str:
        if word == "define" and (match := _DEFINE.match(rest)):
            names = None if match[2] is None else tuple(re.findall(r"\w+", match[2].replace("...", " __VA_ARGS__")))
            self.macros[match[1]] = Macro(names, match[3].strip())
        elif word == "undef":
            self.macros.pop(rest, None)
        elif word == "include" and _RELATIVE_HEADER.fullmatch(rest) and depth < MAX_DEPTH:
            header = Path(os.path.normpath(path.parent / rest.strip('"')))
            if header not in self.included and (text := self.read(header)) is not None:
                self.included.add(header)
                return self.run(text, header, depth + 1).replace("\n", " ")
        return ""

    def _expand(self, code: str, expanding: frozenset[str]) -> str:
        if not any(name in code for name in self.macros):
            return code
        pieces, position = [], 0
        for word in _WORD_OR_LITERAL.finditer(code):
            if word.start() < position or word[0] in expanding or word[0] not in self.macros:
                continue
            if use := _substitute(self.macros[word[0]], code, word.end()):
                self.expansions += 1
                if self.expansions > MAX_EXPANSIONS or len(expanding) > MAX_DEPTH or len(use[0]) > 1 << 20:
                    raise OpspecError(f"{self.path}: the macro {word[0]} expands too far")
                body, end = use
                newlines = "\n" * code.count("\n", word.start(), end)
                pieces += [code[position : word.start()], self._expand(body, expanding | {word[0]}), newlines]
                position = end
        return "".join(pieces) + code[position:]


def _substitute(macro: Macro, code: str, position: int) -> tuple[str, int] | None:
    """The macro's body for the arguments at `position`, and where those end."""
    if macro.parameters is None:
        return macro.body, position
    if not (call := _arguments(code, position)):
        return None
    arguments, end = call
    values = dict(zip(macro.parameters, arguments, strict=False))
    if "__VA_ARGS__" in macro.parameters:
        values["__VA_ARGS__"] = ", ".join(arguments[len(macro.parameters) - 1 :])

    def fill(match: re.Match[str]) -> str:
        piece = match[0].strip()
        if piece == "##":
            return ""
        return f'"{values[piece[1:]]}"' if piece[0] == "#" and piece[1:] in values else values.get(piece, piece)

    return _BODY_PIECE.sub(fill, macro.body), end


def _arguments(code: str, position: int) -> tuple[list[str], int] | None:
    if not (opening := _OPENING.match(code, position)):
        return None
    arguments, start, depth = [], opening.end(), 1
    for mark in _ARGUMENT_MARK.finditer(code, start):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if depth == 0 or (depth == 1 and mark[0] == ","):
            arguments.append(code[start : mark.start()].replace("\n", " ").strip())
            start = mark.end()
        if depth == 0:
            return arguments, start
    return None
