"""What a drafted README and a drafted API page have in common."""

import re
from collections.abc import Iterable, Sequence

from opspec.catalog.dtype_words import usual_spelling
from opspec.catalog.products import Product


def todo(what: str) -> str:
    """A mark for the author, which the linter reports until it is gone."""
    return f"TODO：{what}。"


def literal(text: str) -> str:
    """Text from a source file, made inert in Markdown."""
    return re.sub(r"[|<>&*`$\[\]\\]", lambda match: f"&#{ord(match[0])};", text)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], indent: str = "") -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"{indent}| {' | '.join(cells)} |" for cells in lines)


def dtype_list(dtypes: Iterable[str]) -> str:
    return "、".join(map(usual_spelling, dtypes))


def term(product: Product) -> str:
    return f"<term>{product.name}</term>"


def page(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"
