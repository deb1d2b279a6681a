"""The LaTeX that both readers of math know: that of constraints, and that of formulas."""

import re

#: Commands that are a sign, a word or only layout, in plain characters. `⦃` and `⦄` are the braces of a set.
COMMANDS = {
    "times": "*", "cdot": "*", "ast": "*", "div": "/", "le": "<=", "leq": "<=", "leqslant": "<=", "ge": ">=",
    "geq": ">=", "geqslant": ">=", "ne": "!=", "neq": "!=", "lt": "<", "gt": ">", "in": "∈", "infty": "∞",
    "lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉", "bmod": "%", "mod": "%", "ldots": "...", "sim": "~",
    "dots": "...", "cdots": "...", "min": "min", "max": "max", "left": "", "right": "", "quad": " ", "qquad": " ",
    "big": "", "Big": "", "bigl": "", "bigr": "", "land": "&&", "lor": "||", "displaystyle": "", "_": "_", "%": "%",
    "{": "⦃", "}": "⦄", ",": " ", ";": " ", " ": " ", "!": "", "\\": ";",
}  # fmt: skip
COMMAND = re.compile(r"\\([A-Za-z]+|.)")
#: A command that only chooses the font of its argument.
FONT = r"\\(?:text\w*|math\w+|operatorname)"
#: The name of an environment whose rows are statements of their own.
ALIGNMENT = r"align\w*\*?|gather\w*\*?|split|equation\*?"
