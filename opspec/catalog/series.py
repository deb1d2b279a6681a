"""Series whose parts may differ in support. A series and each of its parts has a product id."""

from collections.abc import Collection

PARTS = {
    "ascend960": ("ascend960pr", "ascend960dt"),
    "ascend950": ("ascend950pr", "ascend950dt"),
}
_SERIES = {part: series for series, parts in PARTS.items() for part in parts}
_ONE_BUILD = ("ascend950",)  # The parts of these share a build id and a short name. Those of the others do not.
_RENAMED_CHIPS = {"ascend910_95": "ascend950"}


def series_of(product: str) -> str:
    """The product itself, unless it is a part."""
    return _SERIES.get(product, product)


def listed_parts(product: str, listed: Collection[str]) -> tuple[str, ...]:
    return tuple(part for part in PARTS.get(product, ()) if part in listed)


def listed_as(product: str, listed: Collection[str]) -> str:
    """The id that speaks for a product in a list: for a part, its series, unless the list tells the parts apart."""
    series = series_of(product)
    return series if series in listed and not listed_parts(series, listed) else product


def covered_by(product: str, listed: Collection[str]) -> tuple[str, ...]:
    """The narrowest ids of a list that a user means by a product."""
    return listed_parts(product, listed) or (listed_as(product, listed),)


def with_relatives(products: Collection[str]) -> tuple[str, ...]:
    """These products, the series of each part, and the parts of each series that stands whole."""
    related = (
        (series_of(product), product, *(() if listed_parts(product, products) else PARTS.get(product, ())))
        for product in products
    )
    return tuple(dict.fromkeys(each for group in related for each in group))


def build_ids(product: str) -> tuple[str, ...]:
    """What builds and test tools call a product."""
    series = series_of(product)
    return (series,) if series in _ONE_BUILD else PARTS.get(product, (product,))


def configured_product(chip: str) -> str:
    """The product of a chip that an operator's sources configure."""
    return _RENAMED_CHIPS.get(chip, chip)
