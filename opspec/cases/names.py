"""Names for cases, made from what they test."""

import re
from functools import lru_cache
from zlib import crc32

from opspec.expr.nodes import Compare, Const, Expr, Neg, Over, Var, conjuncts, substitute
from opspec.expr.printer import show

_MAX_LENGTH = 56
_PHRASES = (
    (r"not present\((\w+)\)", r"without \1"),
    (r"present\((\w+)\)", r"with \1"),
    (r"numel\((\w+)\) == 0", r"empty \1"),
    (r"contiguous\((\w+)\) == False", r"noncontiguous \1"),
    (r"len\(shape\((\w+)\)\)", r"rank \1"),
    (r"\+ -", "-"),
)
_SIGNS = {"==": "", "!=": "ne", "<=": "le", ">=": "ge", "<": "lt", ">": "gt", "-": "minus", "+": "plus", "%": "mod"}
_TOKEN = re.compile(r"[A-Za-z0-9_.]+|[=!<>]=|[-+%<>]")


class Names:
    """Gives out names, none of them twice."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def new(self, prefix: str, claims: tuple[Expr, ...], named_by: int = 1) -> str:
        """`named_by` says how many of the last claims are spelled out."""
        name = "-".join([prefix, *map(name_for, claims[-named_by:])])
        if name in self._taken:
            name += f"-{_mark(' '.join(map(show, claims)))}"
        while name in self._taken:
            name += "-again"
        self._taken.add(name)
        return name


@lru_cache(maxsize=1 << 14)
def name_for(claim: Expr) -> str:
    """`dtype-x-float16`, `rank-x-9`, `without-bias`: safe in a file name, a test id and a shell."""
    text = show(_point(claim))
    for pattern, phrase in _PHRASES:
        text = re.sub(pattern, phrase, text)
    name = "-".join(filter(None, (_SIGNS.get(token, token) for token in _TOKEN.findall(text))))
    return name if len(name) <= _MAX_LENGTH else f"{name[: _MAX_LENGTH - 5].rstrip('-')}-{_mark(name)}"


def _point(claim: Expr) -> Expr:
    """The part of a claim that says what it is about, subject first."""
    match claim:
        case Over(_, var, source, body):
            return _point(substitute(conjuncts(body)[-1], Var(var), source))
        case Compare("==", Const() | Neg() as value, subject):
            return Compare("==", subject, value)
    return claim


def _mark(text: str) -> str:
    """Four characters that tell similar names apart, the same in every run."""
    return f"{crc32(text.encode()) & 0xFFFF:04x}"
