"""Comments and long lines of generated Python."""

import re
import textwrap

WIDTH = 120
INDENT = "    "
_PIECE = re.compile(r'"(?:[^"\\]|\\.)*"|.', re.DOTALL)
_LOOSEST_FIRST = ((" if ", " else "), (" + ", " - "), (" * ", " / ", " @ "))
_STATEMENT = re.compile(r"(\w+ = |return )(.*)")


def comment(text: str, indent: str = "") -> list[str]:
    """Any text as comment lines. Nothing in it can end a line."""
    printable = "".join(each if each.isprintable() else " " for each in text)
    lines = textwrap.wrap(" ".join(printable.split()), WIDTH - 4 - len(indent), break_on_hyphens=False)
    return [f"{indent}# {'  ' * bool(at)}{line}" for at, line in enumerate(lines)]


def folded(line: str) -> list[str]:
    """A line of code, broken at its loosest operator or its last brackets until it fits."""
    code = line.lstrip()
    indent = line[: len(line) - len(code)]
    if len(line) <= WIDTH or code.startswith("#") or len(indent) > WIDTH // 2:
        return [line]
    if (statement := _STATEMENT.fullmatch(code)) and len(_terms(statement[2])) > 1:
        return [f"{indent}{statement[1]}(", *_expression(statement[2], indent + INDENT), f"{indent})"]
    outer = _outermost(code)
    opening = max(outer.rfind(each) for each in "([{")
    if opening < 0:
        return [line]
    closing = opening + 1 + len(outer[opening + 1 :]) - len(outer[opening + 1 :].lstrip("\0"))
    inner = code[opening + 1 : closing]
    items = [inner] if " for " in _outermost(inner) else _cut(inner, (", ",))
    body = [
        each for item in items for each in _expression(item.removeprefix(", "), indent + INDENT, "," * (len(items) > 1))
    ]
    return [indent + code[: opening + 1], *body, indent + code[closing:]]


def _expression(code: str, indent: str, ending: str = "") -> list[str]:
    terms = _terms(code) if len(indent + code + ending) > WIDTH else [code]
    terms[-1] += ending
    return [each for term in terms for each in folded(indent + term.lstrip())]


def _terms(code: str) -> list[str]:
    return next((terms for signs in _LOOSEST_FIRST if len(terms := _cut(code, signs)) > 1), [code])


def _cut(code: str, signs: tuple[str, ...]) -> list[str]:
    """Before each sign that stands in no brackets."""
    starts = [0, *(found.start() for found in re.finditer("|".join(map(re.escape, signs)), _outermost(code)))]
    return [code[start:end] for start, end in zip(starts, [*starts[1:], len(code)], strict=True)]


def _outermost(code: str) -> str:
    """The code with strings, and whatever stands in brackets, blanked out."""
    depth, shown = 0, []
    for piece in _PIECE.findall(code):
        depth -= piece in ")]}"
        shown.append(piece if depth == 0 and len(piece) == 1 else "\0" * len(piece))
        depth += piece in "([{"
    return "".join(shown)
