"""Small helpers for comparing what authors type."""

from functools import lru_cache
from unicodedata import normalize

_PLACEHOLDERS = frozenset(("", "-", "--", "—", "——", "–", "－", "/", "\\", "无", "无。", "NA", "N/A", "不涉及", "暂无"))


@lru_cache(maxsize=4096)
def folded(text: str) -> str:
    """Lower case, half width and without spaces."""
    return "".join(normalize("NFKC", text).lower().split())


def is_placeholder(text: str) -> bool:
    return text in _PLACEHOLDERS
