"""Highlighted code."""

import re
from functools import cache
from html import escape
from itertools import groupby

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Generic, Keyword, Name, Number, String, _TokenType
from pygments.util import ClassNotFound

# Pygments' own class names, so that one style sheet also serves a manual that uses `codehilite`.
_CLASSES = (
    (Comment.Preproc, "cp"),
    (Comment.PreprocFile, "s"),
    (Comment, "c"),
    (Keyword.Type, "kt"),
    (Keyword, "k"),
    (String, "s"),
    (Number, "m"),
    (Name.Function, "nf"),
    (Name.Builtin, "nb"),
    (Name.Tag, "nt"),
    (Name.Variable, "nv"),
    (Generic.Inserted, "gi"),
    (Generic.Deleted, "gd"),
)
# A third of a tree's text is C++, on which Pygments alone would take as long as the rest of the rendering.
# Each group is named for its class.
_CPP = re.compile(
    r"""(?P<c>//.*|/\*(?s:.*?)(?:\*/|\Z))
    |(?P<s>"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.{1,4})')
    |(?P<cp>\#[a-z]+)
    |\b(?:(?P<m>\d[\w.]*)
    |(?P<k>auto|break|case|catch|class|const|constexpr|continue|default|delete|do|else|enum|explicit|extern|false|for
        |if|inline|namespace|new|nullptr|override|private|protected|public|return|sizeof|static|struct|switch|template
        |this|throw|true|try|typedef|typename|using|virtual|while|[a-z]+_cast)
    |(?P<kt>bool|char|double|float|half|int|long|short|signed|unsigned|void|[a-z0-9]+_t|acl[A-Z]\w*(?![\w(]))
    |(?P<nf>acl\w+(?=\()))\b""",
    re.VERBOSE | re.ASCII,
)
_CPP_NAMES = ("c", "cc", "cpp", "c++", "cxx", "h", "hpp")
_LONGEST_LEXED = 20_000  # Some of Pygments' patterns take quadratic time, so longer listings stay plain.


def listing_html(code: str, language: str) -> str:
    """A code block, highlighted if the language is known. Its tags are the shortest, as a site has many of them."""
    code, language = code.rstrip(), language.lower()
    if language in _CPP_NAMES:
        html = _CPP.sub(lambda token: f"<i class={token.lastgroup}>{token[0]}</i>", escape(code, quote=False))
    else:
        html = _spans(code, _lexer(language) if len(code) <= _LONGEST_LEXED else None)
    return f'<pre class="codehilite"><code>{html}</code></pre>'


def _spans(code: str, lexer: Lexer | None) -> str:
    if lexer is None:
        return escape(code, quote=False)
    pieces = []
    for name, tokens in groupby(lexer.get_tokens_unprocessed(code + "\n"), key=lambda token: _class_of(token[1])):
        text = escape("".join(token[2] for token in tokens), quote=False)
        pieces.append(f"<i class={name}>{text}</i>" if name else text)
    before, _, after = "".join(pieces).rpartition("\n")  # The line end that lexers need is not the author's.
    return before + after


@cache
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return None


@cache
def _class_of(token: _TokenType) -> str:
    return next((name for kind, name in _CLASSES if token[: len(kind)] == kind), "")
