"""Rewrites the LaTeX of shape formulas as the plain arithmetic that the lexer reads."""

import re

from opspec.document.latex import ALIGNMENT, COMMAND, COMMANDS, FONT

# Rows of an alignment are sentences of their own. Any other environment, such as `cases`, stays unknown.
_ALIGNMENT = re.compile(rf"\\(?:begin|end)\{{(?:{ALIGNMENT})\}}|(?<!&)&(?!&)")
_GROUP = r"\{([^{}]*)\}"
# Tried in this order, again and again, so that inner groups open before the ones around them.
_UNGROUPINGS = (
    (re.compile(rf"{FONT}\s*{_GROUP}"), r"\1"),
    (re.compile(r"_\{\s*([^{}]*)\}"), r"_\1"),
    (re.compile(rf"\^{_GROUP}"), r"^(\1)"),
    (re.compile(rf"\\sqrt\s*{_GROUP}"), r" sqrt(\1)"),
    (re.compile(rf"\\[dt]?frac\s*{_GROUP}\s*{_GROUP}"), r"((\1)÷(\2))"),
)
_MAX_NESTING = 6
_BRACES = str.maketrans("{}⦃⦄\n", "(){} ")  # those that group, and the escaped ones that make a set


def plain_math(latex: str) -> str:
    """A command that is not known keeps its backslash, so its phrase is not read."""
    has_cases = "\\begin" in (text := _ALIGNMENT.sub(" ", latex))
    text = COMMAND.sub(lambda command: COMMANDS.get(command[1], command[0]), text)
    for pattern, plain in _UNGROUPINGS * _MAX_NESTING if "{" in text else ():
        text = pattern.sub(plain, text)
    return (re.sub("[;,:]", " ", text) if has_cases else text).translate(_BRACES)
