"""The C prototypes of a page, from fences and inline code."""

import re
from functools import lru_cache

from msgspec import Struct

from opspec.document.nodes import Span
from opspec.document.parse import Document
from opspec.extract.structure.parts import Part, Topic

FIRST_PHASE_SUFFIX = "GetWorkspaceSize"

_HEAD = re.compile(r"acl(?<!\wacl)(?:\w*Status|Error)\s+(acl\w+)\s*[(（]", re.ASCII)
_FIRST_PHASE_HEAD = re.compile(rf"\b(acl\w+{FIRST_PHASE_SUFFIX})\s*[(（](?=\s*(?:const\b|\w+[\s*]+\w))", re.ASCII)
_COMMENT = re.compile(r"//[^\n]*|/\*(?:[^*]|\*(?!/))*(?:\*/)?")
_LIST_END = re.compile(r"\)|）|;|\{|acl(?<!\wacl)\w*Status\b")
_NAME = re.compile(r"(?<![\w])([A-Za-z_]\w*)\s*(\[\s*\w*\s*\])?\s*(?:=[^=]*)?$", re.ASCII)
_TYPE_TOKEN = re.compile(r"[\w:]+|[^\w\s\\]")
_LONGEST_DECLARATION = 200


class Argument(Struct, frozen=True, gc=False):
    name: str
    ctype: str  # spaced as in `const aclTensor*`
    start: int  # of the name
    line: int
    comma_missing: bool = False  # after it


class Prototype(Struct, frozen=True):
    name: str
    start: int  # of the name
    line: int
    arguments: tuple[Argument, ...]  # `workspaceSize` and `executor` included
    closed: bool  # by its `)`
    unreadable: tuple[Span, ...]  # what stands between commas and is no declaration

    @property
    def api(self) -> str:
        return api_of(self.name)

    @property
    def first_phase(self) -> bool:
        return self.api != self.name


def api_of(function: str) -> str:
    """`aclnnAbs` for `aclnnAbsGetWorkspaceSize` and for itself."""
    return function[: -len(FIRST_PHASE_SUFFIX)] if function.lower().endswith(FIRST_PHASE_SUFFIX.lower()) else function


def read_prototypes(document: Document, parts: list[Part]) -> list[Prototype]:
    """Each function's first declaration. Example programs are not searched."""
    found: dict[tuple[str, bool], Prototype] = {}
    ends = [part.start for part in parts[1:]] + [len(document.text)]
    for part, end in zip(parts, ends, strict=True):
        if part.topic in (Topic.USAGE, Topic.PRODUCTS, Topic.CONSTRAINTS, Topic.RETURNS):
            continue
        if document.even.find("acl", part.start, end) < 0:
            continue
        heads = list(_HEAD.finditer(document.even, part.start, end))
        if part.topic is Topic.PROTOTYPE and not any(api_of(head[1]) != head[1] for head in heads):
            heads[:0] = _FIRST_PHASE_HEAD.finditer(document.even, part.start, end)
            heads.sort(key=lambda head: head.start())
        for head, following in zip(heads, [*heads[1:], None], strict=False):
            prototype = _prototype(document, head, following.start() if following else end)
            found.setdefault((prototype.name, is_second_phase(prototype)), prototype)
    return list(found.values())


def is_second_phase(prototype: Prototype) -> bool:
    return bool(prototype.arguments) and prototype.arguments[0].name.lower() == "workspace"


def _prototype(document: Document, head: re.Match[str], limit: int) -> Prototype:
    offset = head.end()
    text = document.even[offset:limit].partition("`")[0]
    if "/" in text:
        text = _COMMENT.sub(lambda comment: " " * len(comment[0]), text)
    end = _LIST_END.search(text)
    arguments: list[Argument] = []
    unreadable: list[Span] = []
    position = offset
    for declaration in text[: end.start() if end else None].replace("，", ",").split(","):
        if declaration.strip() not in ("", "void"):
            if read := _arguments(document, declaration, position):
                arguments += read
            else:
                unreadable.append(
                    Span(position + len(declaration) - len(declaration.lstrip()), position + len(declaration))
                )
        position += len(declaration) + 1
    closed = end is not None and end[0] in ")）"
    return Prototype(
        head[1], head.start(1), document.line_at(head.start(1)), tuple(arguments), closed, tuple(unreadable)
    )


def _arguments(document: Document, declaration: str, offset: int) -> list[Argument]:
    """One argument, or one a line where commas were forgotten."""
    if "\n" in declaration.strip():
        found = []
        position = offset
        for line in declaration.split("\n"):
            if line.strip():
                found.append(
                    _argument(document, line, position, position + len(line) < offset + len(declaration.rstrip()))
                )
            position += len(line) + 1
        if all(found):
            return [argument for argument in found if argument]
    argument = _argument(document, declaration, offset, False)
    return [argument] if argument else []


def _argument(document: Document, declaration: str, offset: int, comma_missing: bool) -> Argument | None:
    declared = _declared(declaration) if len(declaration) <= _LONGEST_DECLARATION else None
    if declared is None:
        return None
    name, ctype, position = declared
    return Argument(name, ctype, offset + position, document.line_at(offset + position), comma_missing)


@lru_cache(maxsize=4096)
def _declared(declaration: str) -> tuple[str, str, int] | None:
    """Name, C type, and where the name starts."""
    name = _NAME.search(declaration)
    tokens = _TYPE_TOKEN.findall(declaration, 0, name.start()) if name else []
    if name is None or tokens in ([], ["const"]):
        return None
    return name[1], " ".join(tokens).replace(" *", "*") + ("*" if name[2] else ""), name.start()
