"""The products that tests name: by chip, by architecture, or by the folder that they lie in."""

import re
from pathlib import Path

from opspec.catalog.products import FIRST_PRODUCTS
from opspec.catalog.series import configured_product
from opspec.sources.cann.functions import ARCHES

BY_ARCH = {
    arch: tuple(product for product, own in ARCHES.items() if own == arch and product in FIRST_PRODUCTS)
    for arch in ARCHES.values()
}
_BY_FOLDER = {"arch20": BY_ARCH[2002], "arch22": BY_ARCH[2201], "arch32": BY_ARCH[2201], "arch35": BY_ARCH[3510]}
_MODEL = re.compile(r"(ascend(?:910_9[35]|910b|310[pb]|950|910(?=a|pro|$)))\w*")


def product_of(chip: str) -> str:
    """The product id for `Ascend910B`, `ASCEND910_95` or `Ascend310P3`. It may be one that no page lists."""
    name = chip.strip().lower()
    return configured_product(found[1] if (found := _MODEL.fullmatch(name)) else name)


def products_by_folder(path: Path) -> tuple[str, ...]:
    """A file in a folder such as `arch35` is built only for that architecture."""
    return _BY_FOLDER.get(path.parent.name, ())
