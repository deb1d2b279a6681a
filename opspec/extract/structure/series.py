"""Pages that tell the parts of a series apart.

Such a page is read with the parts in the place of the series, so that products stay a flat set for the reader.
`with_series` then puts the series back.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from opspec.catalog.series import PARTS, listed_parts
from opspec.spec.model import OpSpec, Rule


def with_series(spec: OpSpec) -> OpSpec:
    """Parts that the page treats alike become their series. Otherwise the series gets what its parts share."""
    for series in PARTS:
        if parts := listed_parts(series, spec.products):
            spec = _with_one_series(spec, series, parts)
    return spec


def series_support(products: Mapping[str, bool]) -> dict[str, bool]:
    """A series is supported if a part is, and unsupported if every part is."""
    found = {}
    for product, supported in products.items():
        for series, parts in PARTS.items():
            marks = [products.get(part) for part in parts]
            if product in parts and (any(marks) or None not in marks):
                found[series] = any(marks)
        found[product] = supported
    return found


def _with_one_series(spec: OpSpec, series: str, parts: tuple[str, ...]) -> OpSpec:
    support = series_support(spec.products)
    if series not in support:
        return spec
    supported = tuple(part for part in parts if spec.products[part])
    same_rules = len({spec.rules_for(part) for part in supported}) <= 1
    dropped = parts if same_rules and len(supported) in (0, len(PARTS[series])) else ()

    def ids(products: tuple[str, ...], shared: bool = True) -> tuple[str, ...]:
        whole = shared and bool(supported) and set(supported) <= set(products)
        return tuple(
            each for each in support if each not in dropped and (whole if each == series else each in products)
        )

    def widened(rule: Rule) -> Rule:
        # Where the parts have stricter rules that differ, the general one is all that the series has.
        products = ids(rule.products) or rule.products
        return replace(rule, products=products, replaced_on=ids(rule.replaced_on, same_rules))

    products = {each: support[each] for each in support if each in (series, *spec.products) and each not in dropped}
    lines = spec.product_lines | {series: spec.product_lines[(supported or parts)[0]]}
    return replace(
        spec,
        products=products,
        product_lines={each: lines[each] for each in products},
        rules=tuple(map(widened, spec.rules)),
    )
