"""Rewrites the LaTeX of shape formulas as the plain arithmetic that the lexer reads."""

import re

_COMMANDS = {
    "times": "*", "cdot": "*", "ast": "*", "div": "/", "le": "<=", "leq": "<=", "leqslant": "<=", "ge": ">=",
    "geq": ">=", "geqslant": ">=", "ne": "!=", "neq": "!=", "lt": "<", "gt": ">", "in": "∈", "infty": "∞",
    "lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉", "bmod": "%", "mod": "%", "ldots": "...", "sim": "~",
    "dots": "...", "cdots": "...", "min": "min", "max": "max", "left": "", "right": "", "quad": " ", "qquad": " ",
    "big": "", "Big": "", "bigl": "", "bigr": "", "land": "&&", "lor": "||", "displaystyle": "", "_": "_", "%": "%",
    "{": "⦃", "}": "⦄", ",": " ", ";": " ", " ": " ", "!": "", "\\": ";",
}  # fmt: skip
_COMMAND = re.compile(r"\\([A-Za-z]+|.)")
# Rows of an alignment are sentences of their own. Any other environment, such as `cases`, stays unknown.
_ALIGNMENT = re.compile(r"\\(?:begin|end)\{(?:align\w*\*?|gather\w*\*?|split|equation\*?)\}|(?<!&)&(?!&)")
_GROUP = r"\{([^{}]*)\}"
# Tried in this order, again and again, so that inner groups open before the ones around them.
_UNGROUPINGS = (
    (re.compile(rf"\\(?:text\w*|math\w+|operatorname)\s*{_GROUP}"), r"\1"),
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
    text = _COMMAND.sub(lambda command: _COMMANDS.get(command[1], command[0]), text)
    for pattern, plain in _UNGROUPINGS * _MAX_NESTING if "{" in text else ():
        text = pattern.sub(plain, text)
    return (re.sub("[;,:]", " ", text) if has_cases else text).translate(_BRACES)
