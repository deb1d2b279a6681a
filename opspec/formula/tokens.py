"""LaTeX, and the plain arithmetic that pages mix into it, to tokens. Fonts and spacing end here."""

import re
import unicodedata

from opspec.document.latex import COMMAND, COMMANDS, FONT
from opspec.formula.nodes import Unread

MAX_LENGTH = 4000
GAP, ROW = "␣", "⏎"  # a wide space, which may part two statements; the end of a row
GLUE = "‿"  # `\_` after a subscript: the name goes on
OPENERS = {"(": ")", "[": "]", "{": "}", "⦃": "⦄", "⌊": "⌋", "⌈": "⌉", "⟨": "⟩"}  # the last is `\left|`

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho varsigma sigma tau upsilon"
    " phi chi psi omega"
)
_LETTERS = {chr(0x3B1 + at): name for at, name in enumerate(_GREEK.split())}
_LETTERS |= {letter.upper(): name.title() for letter, name in _LETTERS.items()}
_COMMANDS = COMMANDS | {name: letter for letter, name in _LETTERS.items()} | {
    "varepsilon": "ε", "varphi": "φ", "vartheta": "θ", "ell": " ell ", "quad": GAP, "qquad": GAP, "\\": ROW, ":": " ",
    "_": GLUE, "leftarrow": "←", "gets": "←", "coloneqq": "=", "odot": "⊙", "circ": "⊙", "wedge": "&&", "vee": "||",
    "neg": "¬", "lnot": "¬", "oplus": "⊕", "bigoplus": "⊕", "ll": "<<", "gg": ">>", "&": "∩", "pm": "±", "sum": "∑",
    "prod": "∏", "approx": "≈", "top": " T ", "prime": "'", "lvert": "⟨", "rvert": "⟩", "vert": "|", "mid": "|",
    "dfrac": r"\frac ", "tfrac": r"\frac ", "cfrac": r"\frac ", "widehat": r"\hat ", "overline": r"\bar ",
    "widetilde": r"\tilde ", "lbrace": "⦃", "rbrace": "⦄", "min": " min ", "max": " max ",
}  # fmt: skip
_COMMANDS |= dict.fromkeys(["rm", "bf", "it", "limits", "nolimits", "Bigl", "Bigr", "bigg", "biggl", "biggr"], " ")
_COMMANDS |= dict.fromkeys(
    ["Bigg", "Biggl", "Biggr", "textstyle", "space", "nonumber", "left", "right", "displaystyle"], " "
)
_COMMANDS |= {
    name: f" {name} "
    for name in "exp ln log sin cos tan sinh cosh tanh arcsin arccos arctan det".split()  # noqa: SIM905
}
_CHARACTERS = str.maketrans({
    "×": "*", "·": "*", "⋅": "*", "∗": "*", "÷": "/", "−": "-", "–": "-", "≤": "<=", "≥": ">=", "≠": "!=", "∧": "&&",
    "∨": "||", "∼": "~", "²": "^2 ", "³": "^3 ", "…": "...", "。": ".", "、": ",", "“": "'", "”": "'", "‘": "'",
    "’": "'", "`": "'", '"': "'", "$": " ",
})  # fmt: skip
_WORDS = {
    "如果": "if", "若": "if", "当": "if", "when": "if", "for": "if", "且": "&&", "and": "&&", "或": "||", "or": "||",
    "else": "otherwise", "否则": "otherwise", "其他": "otherwise", "其它": "otherwise", "其他情况": "otherwise",
    "others": "otherwise", "其中": "where", "时": "", "mod": "%", "is": "==", "not": "¬",
}  # fmt: skip
_REWRITES = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"\\(?:tag|label)\*?\s*\{[^{}]*\}", " "),
        (r"\\mathbb\s*\{1\}|\\mathbf\s*\{1\}(?=\s*(?:\\left)?(?:\[|\\\{))", " indicator "),
        (r"\\(?:left|[Bb]igg?l)\s*\|", "⟨"),
        (r"\\(?:right|[Bb]igg?r)\s*\|", "⟩"),
        (r"\\right\s*\.", "⦄"),
        (r"\\not\s*=", "!="),
        (r"~{2,}", " "),
        (r"(?<!\\)\\\n", "\n"),
        (r"(\\[dt]?frac)\s*(\d)(\d)", r"\1{\2}{\3}"),
        (r"\\_\s*(?=\{)", "_"),
        (r"(\\begin\s*\{array\})\s*\{[^{}]*\}", r"\1"),
        (r"\\\\\[[\d.]+\w\w\]", r"\\\\"),
        (r"\^\s*(?:\\prime|\{\s*(?:\\prime|')\s*\})", "'"),
        # After `_` or `^`, and as an argument, the braces of a font also make a group.
        (rf"((?:[_^]|\\[a-z]*frac|\\sqrt)\s*)(?:{FONT}|\\boldsymbol)\s*(?=\{{)", r"\1"),
        (rf"(?:{FONT}|\\boldsymbol|\\bm)\*?\s*\{{([^{{}}]*)\}}", r" \1 "),
        (rf"(?:{FONT}|\\boldsymbol)(?=\s*\{{)|\\text(?=\d)", " "),
    )
]
_TOKEN = re.compile(
    r"\\(?:begin|end)\s*\{\w+\*?\}|\\[A-Za-z]+"
    r"|(?<![A-Za-z0-9)}'])'[\w -]{1,40}'"
    r"|(?:\d+(?:\.(?!\.)\d*)?|\.\d+)(?:[eE][-+]?\d+)?|\.{3,}"
    rf"|[A-Za-z][A-Za-z0-9]*(?:{GLUE} *[A-Za-z0-9]+)*"
    r"|其他情况|如果|否则|其[他它中]|[若当且或时]|[\u4e00-\u9fff]+"
    r"|[-+*/<>=!:]=|<<|>>|&&|\|\||\*\*|//|\n|\S"
)
_IDLE_GAP = {"+", "-", "*", "/", "=", "?", ":", ",", "&&", "||", "&", GAP, ROW}


def tokenize(latex: str) -> list[str]:
    """A word is a name, a string keeps its quotes, and a command that is not known keeps its backslash."""
    if len(latex) > MAX_LENGTH:
        raise Unread(f"the formula is longer than {MAX_LENGTH:,} characters")
    text = unicodedata.normalize("NFKC", latex.translate(_CHARACTERS))
    for pattern, plain in _REWRITES:
        text = pattern.sub(plain, text)
    text = COMMAND.sub(lambda command: _COMMANDS.get(command[1], command[0]), text)
    tokens: list[str] = []
    found = _TOKEN.findall(text)
    for at, token in enumerate(found):
        if token == "\n":
            token = GAP if _starts_statement(found[at + 1 : at + 9]) else ""
        elif is_word(token) or token[0] == "\\":
            token = token.replace(" ", "").replace(GLUE, "_")
        if "_" not in found[max(at - 1, 0) : at + 2]:  # `is_result`
            token = _WORDS.get(token.lower(), token)
        token = _LETTERS.get(token, token)
        if tokens and tokens[-1] == GAP and token in _IDLE_GAP:
            tokens.pop()
        if token and not (token == GAP and (not tokens or tokens[-1] in _IDLE_GAP)):
            tokens.append(token)
    return tokens


def _starts_statement(line: list[str]) -> bool:
    """Pages put statements on lines of their own and forget the `\\\\`."""
    head = line[: line.index("=")] if "=" in line else []
    return bool(head) and all(token.isalnum() or token in "_{}" or GLUE in token for token in head)


def is_word(token: str) -> bool:
    return token[:1].isalpha() and token not in ("if", "otherwise")


def nesting(token: str) -> int:
    """1 for what opens a group, -1 for what closes one."""
    if token in OPENERS or token.startswith("\\begin"):
        return 1
    return -1 if token in OPENERS.values() or token.startswith("\\end") else 0


def split(tokens: list[str], *separators: str) -> list[list[str]]:
    """Cut at the separators that stand in no group."""
    parts: list[list[str]] = [[]]
    depth = 0
    for token in tokens:
        depth += nesting(token)
        if depth == 0 and token in separators:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts
