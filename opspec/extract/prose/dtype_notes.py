"""Stock notes that edit dtype lists without being claims about a parameter."""

import re

from msgspec.structs import replace

from opspec.catalog.dtypes import dtype_named
from opspec.expr.nodes import Arg
from opspec.extract.outline import Source
from opspec.extract.prose.effects import Listing
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.lexer import PRODUCT_MARK
from opspec.extract.prose.scope import Found, Scope

_CUE = re.compile("自动|角标|仅")
_OPEN = re.compile(r"其他数据类型.{0,30}自动cast")
_FOOTNOTE = re.compile(rf'^(?:{PRODUCT_MARK}:)?\s*上表数据类型列中的角标"?(\d)"?代表该系列不支持')
_EXCLUSIVE = re.compile(
    rf"^(?:{PRODUCT_MARK}:)?([A-Za-z0-9_、 ]+)等?(?:数据)?(?:类型)?"
    rf"仅在?(?:支持)?(?:该产品|该型号|本产品|{PRODUCT_MARK})(?:支持)?$"
)


def read_dtype_note(text: str, named: list[tuple[str, ...]], scope: Scope, page: PageFacts) -> list[Found]:
    """`named` holds the products behind the marks in `text`. Empty if the clause is not such a note."""
    if not _CUE.search(text):
        return []
    subjects = tuple(owner.name for owner in scope.subject if isinstance(owner, Arg))
    products = named[0] if named else scope.products
    if _OPEN.search(text) and subjects:
        return [Found(replace(scope, products=products), (), (Listing("dtype", subjects, "open", frozenset()),))]
    if products and (footnote := _FOOTNOTE.match(text)):
        return [Found(replace(scope, products=products), (), tuple(_marked_dtypes(footnote[1], page)))]
    if products and (exclusive := _EXCLUSIVE.match(text)):
        names = frozenset(filter(None, map(dtype_named, re.split("[、 ]", exclusive[1]))))
        others = tuple(product for product in page.supported if product not in products)
        return [Found(replace(scope, products=others), (), (Listing("dtype", subjects, "remove", names),))] * bool(
            names
        )
    return []


def _marked_dtypes(mark: str, page: PageFacts) -> list[Listing]:
    """`INT32^1` in a cell: the note with that number says which products lack it."""
    marked = re.compile(rf"(\w+)\^(?:\d[,，、])*{mark}", re.ASCII)
    return [
        Listing("dtype", (cell.subject,), "remove", names)
        for cell in page.outline.passages
        if cell.source is Source.DTYPE_CELL
        and cell.subject
        and (names := frozenset(filter(None, map(dtype_named, marked.findall(cell.text)))))
    ]
