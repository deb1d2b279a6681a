"""Swaps the product names in a clause for marks, so that the lexer never sees their many spellings."""

import re
from functools import lru_cache

from opspec.catalog.products import PRODUCTS, Products
from opspec.extract.prose.lexer import PRODUCT_MARK

Ids = tuple[str, ...]

_MAY_NAME_BUILT_IN = re.compile(r"atla|ascend|kirin|昇腾|产品|处理器|型号|平台|<term", re.IGNORECASE)
_OTHERS = re.compile(r"(?:其他|其它|其余)(?:支持的?)?(?:产品|型号|平台)(?:型号)?")
_LIST = re.compile(rf"{PRODUCT_MARK}(?:[\s、,/和及与或以]*{PRODUCT_MARK})*(?:上|中|平台|系列|产品)*")


class ProductMarks:
    """For one page, on which 其他产品 means those that no earlier clause has named."""

    def __init__(self, products: Products, listed: Ids) -> None:
        self._products = products
        self._built_in = products == PRODUCTS
        self._unnamed = listed

    def mark(self, clause: str) -> tuple[str, list[Ids]]:
        """The clause with one mark for each list of names, and the ids behind the marks."""
        if self._built_in and not _MAY_NAME_BUILT_IN.search(clause):
            return clause, []
        text, lists = _marked(clause, self._products)
        named = {product for ids in lists for product in ids or ()}
        self._unnamed = tuple(product for product in self._unnamed if product not in named)
        return text, [self._unnamed if ids is None else ids for ids in lists]


@lru_cache(maxsize=1 << 12)
def _marked(text: str, products: Products) -> tuple[str, tuple[Ids | None, ...]]:
    mentions: dict[tuple[int, int], Ids | None] = {(found.start, found.end): found.ids for found in products.find(text)}
    mentions |= dict.fromkeys(match.span() for match in _OTHERS.finditer(text))
    spans = sorted(mentions)
    spans = [span for before, span in zip([(0, 0), *spans], spans, strict=False) if span[0] >= before[1]]
    for start, end in reversed(spans):
        text = text[:start] + PRODUCT_MARK + text[end:]
    remaining = (mentions[span] for span in spans)
    runs = [[next(remaining) for _ in range(run.count(PRODUCT_MARK))] for run in _LIST.findall(text)]
    lists = tuple(None if None in run else tuple(product for ids in run for product in ids or ()) for run in runs)
    return _LIST.sub(PRODUCT_MARK, text), lists
