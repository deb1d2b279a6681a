"""Rewrites the LaTeX of shape formulas as the plain arithmetic that the lexer reads."""

import re

_COMMANDS = {
    "times": "*", "cdot": "*", "ast": "*", "div": "/", "le": "<=", "leq": "<=", "leqslant": "<=", "ge": ">=",
    "geq": ">=", "geqslant": ">=", "ne": "!=", "neq": "!=", "lt": "<", "gt": ">", "in": "∈", "infty": "∞",
    "lfloor": " floor(", "rfloor": ")", "lceil": " ceil(", "rceil": ")", "bmod": "%", "mod": "%", "ldots": "...",
    "dots": "...", "cdots": "...", "min": "min", "max": "max", "left": "", "right": "", "quad": " ", "qquad": " ",
    "displaystyle": "", "_": "_", "%": "%", "{": "⦃", "}": "⦄", ",": " ", ";": " ", " ": " ", "!": "", "\\": ",",
}  # fmt: skip
_COMMAND = re.compile(r"\\([A-Za-z]+|.)")
_GROUP = r"\{([^{}]*)\}"
# Tried in this order, again and again, so that inner groups open before the ones around them.
_UNGROUPINGS = (
    (re.compile(rf"\\(?:text\w*|math\w+|operatorname)\s*{_GROUP}"), r"\1"),
    (re.compile(r"_\{\s*([^{}]*)\}"), r"_\1"),
    (re.compile(rf"\^{_GROUP}"), r"^\1"),
    (re.compile(rf"\\[dt]?frac\s*{_GROUP}\s*{_GROUP}"), r"((\1)/(\2))"),
)
_MAX_NESTING = 6
_BRACES = str.maketrans("{}⦃⦄", "(){}")  # those that group, and the escaped ones that make a set


def plain_math(text: str) -> str:
    """`text` with each `$…$` rewritten. A command that is not known keeps its backslash, so its phrase is not read."""
    parts = text.split("$")
    parts[1::2] = map(_formula, parts[1::2])
    return "".join(parts)


def _formula(latex: str) -> str:
    text = _COMMAND.sub(lambda command: _COMMANDS.get(command[1], command[0]), latex)
    for pattern, plain in _UNGROUPINGS * _MAX_NESTING if "{" in text else ():
        text = pattern.sub(plain, text)
    return text.translate(_BRACES)
