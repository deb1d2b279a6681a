"""The first page: every operator and API against the products that support it."""

import posixpath
from collections.abc import Iterator, Mapping

from msgspec import Struct

from opspec.site.cards.matrix import ANY_PRODUCT, in_order
from opspec.site.inputs.operators import Operator
from opspec.site.links import CATALOGUE
from opspec.site.pages.page import BuiltPage, PageBuilder


class Row(Struct, frozen=True):
    name: str
    file: str
    is_api: bool
    summary: str
    products: dict[str, bool]
    dtypes: dict[str, str]  # As `Matrix.inputs`.


def catalogue_page(builder: PageBuilder, built: Mapping[str, BuiltPage]) -> bytes:
    operators = {operator.folder: operator for operator in builder.operators.values()}
    groups = [(operator, list(_rows(operator, builder, built))) for operator in operators.values()]
    specs = [spec for on_page in builder.specs.values() for spec in on_page]
    return builder.frame.render(
        "catalogue",
        CATALOGUE,
        tab="operators",
        groups=groups,
        categories=sorted({operator.category for operator in operators.values()} - {""}),
        dtypes=in_order(dtype for _, rows in groups for row in rows for dtype in row.dtypes[ANY_PRODUCT].split()),
        apis=sum(spec.layer == "aclnn" for spec in specs),
        rules=sum(len(spec.rules) for spec in specs),
    )


def _rows(operator: Operator, builder: PageBuilder, built: Mapping[str, BuiltPage]) -> Iterator[Row]:
    """The operator, then its APIs. Where the README has no spec, the operator's row is a heading and no more."""
    first = operator.pages[0]
    specs = [
        (page, spec, inputs)
        for page in operator.pages
        for spec, inputs in zip(builder.specs.get(page, ()), built[page].inputs, strict=True)
    ]
    if specs[0][1].layer == "aclnn":
        name = built[first].title if operator.is_readme(first) else posixpath.basename(operator.folder) or first
        yield Row(name, builder.site.files[first], False, specs[0][1].summary, {}, {ANY_PRODUCT: ""})
    for page, spec, inputs in specs:
        yield Row(spec.name, builder.site.files[page], spec.layer == "aclnn", spec.summary, spec.products, inputs)
