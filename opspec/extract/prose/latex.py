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
_INNERMOST_GROUP = re.compile(r"(\\[dt]?frac\s*\{([^{}]*)\}\s*|\\(?:text\w*|math\w+|operatorname)\s*|_)?\{([^{}]*)\}")
_FRACTION_START = re.compile(r"\\[dt]?frac\s*\Z")
_MAX_NESTING = 8


def plain_math(text: str) -> str:
    """`text` with each `$…$` rewritten. A command that is not known keeps its backslash, so its phrase is not read."""
    parts = text.split("$")
    parts[1::2] = map(_formula, parts[1::2])
    return "".join(parts)


def _formula(latex: str) -> str:
    text = _COMMAND.sub(lambda command: _COMMANDS.get(command[1], command[0]), latex)
    for _ in range(_MAX_NESTING):
        text, changed = _INNERMOST_GROUP.subn(_ungrouped, text)
        if not changed:
            break
    return text.replace("⦃", "{").replace("⦄", "}")


def _ungrouped(group: re.Match[str]) -> str:
    lead, numerator, body = group.groups()
    if numerator is not None:
        return f"(({numerator})/({body}))"
    if lead:
        return "_" + body.strip() if lead == "_" else body
    if _FRACTION_START.search(group.string, max(0, group.start() - 12), group.start()):
        return group[0]  # a numerator whose denominator still has groups inside
    return f"({body})"
