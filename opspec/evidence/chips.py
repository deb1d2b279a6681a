"""The products that tests name: by chip, by architecture, or by the folder that they lie in."""

import re
from pathlib import Path

from opspec.catalog.series import configured_product

BY_ARCH = {
    1001: ("ascend910",),
    2002: ("ascend310p",),
    2201: ("ascend910b", "ascend910_93"),
    3002: ("ascend310b",),
    3003: ("kirinx90",),
    3113: ("kirin9030",),
    3510: ("ascend950",),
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
