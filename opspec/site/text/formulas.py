"""LaTeX to MathML at build time, so that a page needs no script or font to show a formula."""

import re
from html import escape

from math_core import LatexError, LatexToMathML

# math-core recurses for each group and command; some thousand levels crash the process. A macro can add any number.
_MOST_COMMANDS = 1000
_FITS_A_PHONE = 12  # MathML does not wrap, so a longer inline formula gets a box that can scroll.
_MACRO = re.compile(r"\\(?:[a-z]*command|[egx]?def|let)(?![a-zA-Z])")
_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)

_STRUCTURE = re.compile(r"\\begin\b|\\end\b|\\\\|\\.|[{}&]", re.DOTALL)
_TAG = re.compile(r"\\tag\*?\s*\{([^{}]*)\}")
# Authors write a bare `%` for the remainder; as a comment it would swallow the rest of their line.
_REMAINDER = re.compile(r"(?<=[^\\\s])([ \t]*)%")
_TEXT = re.compile(r"\\text\{[^{}]*\}")
# What KaTeX, which authors preview with, accepts and math-core does not.
_LENIENCIES = (
    (re.compile(r"\\(?:no)?limits(?![a-zA-Z])"), ""),
    (re.compile(r"(\\(?!operatorname)[a-zA-Z]+)\*"), r"\1 *"),
    (re.compile(r"\\operatorname(?=\{\\)"), r"\\mathop"),
)


def formula_html(latex: str, *, display: bool) -> str:
    """The formula as MathML or, if it cannot be read, its source."""
    prepared = _REMAINDER.sub(r"\1\\%", _TAG.sub(r"\\qquad\\text{(\1)}", latex))
    mathml = _convert(_laid_out(prepared), display) or _convert(_laid_out(_lenient(prepared)), display)
    shown = mathml or f'<code class="tex">{escape(latex.strip())}</code>'
    if display:
        return f'<span class="formula">{shown}</span>'
    return f'<span class="long">{shown}</span>' if mathml and len(latex) > _FITS_A_PHONE else shown


def _convert(latex: str, display: bool) -> str | None:
    if latex.count("\\") + latex.count("{") > _MOST_COMMANDS or _MACRO.search(latex):
        return None
    try:
        return _CONVERTER.convert_with_local_state(latex, displaystyle=display)
    except LatexError:
        return None


def _laid_out(latex: str) -> str:
    """Give an environment to line breaks and alignment marks outside any: math-core would join the lines."""
    depth, loose = 0, set()
    for mark in _STRUCTURE.findall(latex):
        depth += (mark in ("{", r"\begin")) - (mark in ("}", r"\end"))
        if depth == 0:
            loose.add(mark)
    if "\\\\" not in loose:
        return re.sub(r"(?<!\\)&", r"\\&", latex) if "&" in loose and r"\end" not in loose else latex
    environment = "aligned" if "&" in loose else "gathered"
    return f"\\begin{{{environment}}}{latex}\n\\end{{{environment}}}"


def _lenient(latex: str) -> str:
    for pattern, replacement in _LENIENCIES:
        latex = pattern.sub(replacement, latex)
    return _TEXT.sub(lambda text: re.sub(r"\$([^$]*)\$", r"}\1\\text{", text[0]), latex)
